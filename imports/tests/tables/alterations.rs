//! Altering any one cell or heading alters the result, raises a question, or is in a column that was
//! agreed to be left out.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

/// Each column is its heading and then its cells. No two cells of a column mean the same.
struct Sheet {
    kind: &'static str,
    needed: &'static [&'static str],
    optional: &'static [&'static str],
}

const AGREED: &str = "Owner|Art|QA|Legal|Design";

const SHEETS: [Sheet; 4] = [
    Sheet {
        kind: "event",
        needed: &["Name|Gala|Raid|Fair|Hunt", "Start|2031-03-01|2031-03-05|2031-03-09|2031-03-13"],
        optional: &[
            "End (UTC)|2031-04-01|2031-04-07|2031-04-12|2031-04-20",
            "Start time|10:00|11:30|18:00|07:15",
            "Reveal|2031-01-01|2031-01-09|2031-02-01|2031-02-11",
            "Regions|eu|na|eu; na|oce",
            "XP bonus|10%|25%|50%|75%",
            "Name (fr)|Bal|Razzia|Foire|Chasse",
            "params.slot|1|2|3|4",
            "Zone|Asia/Tokyo|UTC|Europe/Paris|America/Lima",
            "Year|2031|2031|2031|2032",
        ],
    },
    Sheet {
        kind: "offer",
        needed: &["id|a|b|c|d", "Item|Gems|Gold|Cape|Hat"],
        optional: &[
            "Qty|5|50|500|7",
            "Price (USD, cents)|99|499|999|1999",
            "Price (EUR)|1.09|4.49|8.99|17.99",
            "Steam SKU|11|12|13|14",
            "Cost|5 Gems|9 Gems|1 Gold|2 Gold",
            "Platforms|pc|xbox|ps5|switch",
        ],
    },
    Sheet {
        kind: "challenge",
        needed: &["Name|Win|Heal|Ride|Dig", "Objective|Win once|Heal a friend|Ride far|Dig deep"],
        optional: &[
            "Target|1|3|10|25",
            "XP|100|250|900|40",
            "Reward|Gems|2 Gold|Cape|Hat",
            "Tags|a|b|c|d",
        ],
    },
    Sheet {
        kind: "battlePass",
        needed: &["Tier|1|2|3|4", "XP (cumulative)|100|300|600|1000"],
        optional: &["Free|Gems|Gold|Cape|Hat", "Premium|9 Gems|Hat|Gold|Cape"],
    },
];

/// Edits that each change what any of the headings above means, or make it unknown.
const HEADING_EDITS: [&str; 8] =
    ["{} (old)", "{} (GBP)", "{} (JST)", "{} (de)", "{} (weeks)", "Former {}", "Status", ""];

fn outcome(kind: &str, columns: &[Vec<String>]) -> Option<(Vec<Value>, usize)> {
    let mut file = csv::Writer::from_writer(Vec::new());
    for row in 0..4 {
        file.write_record(columns.iter().map(|column| &column[row])).unwrap();
    }
    let agreed = columns.iter().position(|column| column[0] == "Owner").map(|_| "Owner:");
    let options = json!({ "kind": kind, "pass": "p", "season": "s", "columns": agreed });
    let items = ["Gems", "Gold", "Cape", "Hat"].map(|name| item(&name.to_lowercase(), name));
    let import = try_onto(&items, file.into_inner().unwrap(), &options).unwrap();
    let manifests = import.taken.iter().map(|taken| taken.manifest.json().clone()).collect();
    import.questions.is_empty().then_some((manifests, import.rejected.len()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_altered_cell_or_heading_goes_unnoticed(
        sheet in 0..SHEETS.len(),
        kept in any::<u16>(),
        turn in any::<Index>(),
        (column, row, edit) in (any::<Index>(), 0..4_usize, any::<Index>()),
    ) {
        let Sheet { kind, needed, optional } = SHEETS[sheet];
        let chosen = (0..).zip(optional.iter().chain([&AGREED])).filter(|(bit, _)| kept >> bit & 1 == 1);
        let all = needed.iter().chain(chosen.map(|(_, column)| column));
        let mut columns: Vec<Vec<String>> = all.map(|column| column.split('|').map(String::from).collect()).collect();
        let by = turn.index(columns.len());
        columns.rotate_left(by);
        let before = outcome(kind, &columns);
        prop_assert!(before.as_ref().is_some_and(|(_, rejected)| *rejected == 0), "{columns:?} is a plain sheet");

        let place = column.index(columns.len());
        let altered = &mut columns[place];
        let is_agreed = altered[0] == "Owner" && row > 0;
        let is_redundant = altered[0] == "Year";
        altered[row] = match (row, edit.index(3)) {
            (0, _) => edit.get(&HEADING_EDITS).replace("{}", &altered[0]),
            // A year that the dates repeat can be left blank.
            (_, 0) if !is_redundant => String::new(),
            (_, 1) => "?!".repeat(2) + "x y",
            _ => altered[4].clone(),
        };
        let after = outcome(kind, &columns);
        prop_assert_eq!(after == before, is_agreed, "{:?}", columns);
    }
}
