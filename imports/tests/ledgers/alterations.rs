//! No cell of a report can be altered unnoticed, unless its column is left out.

use std::sync::LazyLock;

use events::charity::Line;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

struct Sample {
    store: &'static str,
    hints: &'static str,
    rows: &'static str,
    /// The headings that are agreed or known to be left out, and those that only tie rows together.
    left_out: &'static [&'static str],
    /// The columns that only check the others. Without them, the lines are the same.
    checks: &'static [&'static str],
}

/// A report of each format. Every row is of the drive's SKU, on a day of its own.
fn samples() -> Vec<Sample> {
    vec![
        Sample {
            store: "shop",
            hints: r#"{ "columns": "Batch:" }"#,
            rows: "Date (UTC),SKU,Country,Currency,Units,Gross,Tax,Fee,Net,Type,Status,Batch,Notes\n\
                2027-03-09 10:00,hat,DE,EUR,2,24.00,4.00,6.00,14.00,Sale,Paid,B1,First\n\
                2027-03-19 10:00,hat,US,USD,1,10.00,1.00,3.00,6.00,Refund,Paid,B2,Second",
            left_out: &["Batch", "Notes"],
            checks: &["Fee"],
        },
        Sample {
            store: "shop",
            hints: "{}",
            rows: "Day,Item,Qty,Net (USD cents)\n2027-03-09,hat,2,1400\n2027-03-19,hat,3,2100",
            left_out: &[],
            checks: &[],
        },
        Sample {
            store: "steam",
            hints: r#"{ "storeShare": "30" }"#,
            rows: "Date,Product(ID#),Platform,Country Code,Net Units Sold,Gross Steam Sales (USD),Chargeback/Returns (USD),VAT/Tax (USD),Net Steam Sales (USD)\n\
                2027-03-09,hat,Mac,DE,9,119.00,11.90,17.10,90.00\n2027-03-19,hat,Linux,US,2,20.00,0,1.00,19.00",
            left_out: &["Platform"],
            checks: &["VAT/Tax (USD)"],
        },
        Sample {
            store: "googlePlay",
            hints: "{}",
            rows: "Description,Transaction Date,Transaction Time,Transaction Type,Package ID,SKU ID,Hardware,Buyer Country,Merchant Currency,Amount (Merchant Currency)\n\
                GPA.1,2027-03-09,1:00:00 PM PST,Charge,org.orbit,hat,a54,DE,EUR,10.00\n\
                GPA.2,2027-03-19,2:00:00 PM PDT,Google fee,org.orbit,hat,a54,US,EUR,-1.50",
            left_out: &["Description", "Hardware"],
            checks: &["Package ID"],
        },
        Sample {
            store: "stripe",
            hints: "{}",
            rows: "created_utc,currency,gross,fee,net,reporting_category,description,payment_metadata[sku]\n\
                2027-03-09 10:00:00,usd,10.00,0.59,9.41,charge,One,hat\n2027-03-19 10:00:00,eur,5.00,0.40,4.60,charge,Two,hat",
            left_out: &["description"],
            checks: &[],
        },
        Sample {
            store: "apple",
            hints: "{}",
            rows: "Start Date,End Date,Vendor Identifier,Title,Quantity,Extended Partner Share,Partner Share Currency,Sales or Return,Country Of Sale,Customer Price,Customer Currency\n\
                03/01/2027,03/27/2027,hat,Hat,2,12.20,EUR,S,DE,9.99,EUR\n03/01/2027,03/27/2027,hat,Hat,3,18.30,EUR,S,FR,9.99,EUR",
            left_out: &["Title"],
            checks: &["Sales or Return", "Customer Currency"],
        },
    ]
}

/// A sample, with the lines that it gives unaltered.
struct Read {
    sample: Sample,
    drive: Drive,
    hints: Value,
    lines: Vec<Line>,
}

static READ: LazyLock<Vec<Read>> = LazyLock::new(|| {
    let read = |sample: Sample| {
        let drive = drive(sample.store, &json!({}));
        let hints = serde_json::from_str(sample.hints).unwrap();
        let lines = drive.read(sample.rows, &hints).unwrap().contents.lines;
        Read { sample, drive, hints, lines }
    };
    samples().into_iter().map(read).collect()
});

/// Replacements for a cell. Each changes what the cell says, and not only how it is written.
const CELLS: [&str; 9] =
    ["", "37", "-41.25", "12%", "CHF", "Failed", "Retail", "2027-03-25", "something else"];

/// Replacements for a heading, in which `{}` stands for the original.
const HEADINGS: [&str; 8] = [
    "{} (old)",
    "{} (CHF)",
    "{} (thousands)",
    "{} (JST)",
    "{} (%)",
    "{} (cumulative)",
    "Other {}",
    "",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_altered_cell_or_heading_changes_the_lines_or_is_asked_about_or_is_left_out(
        place in 0..READ.len(),
        row in any::<Index>(),
        column in any::<Index>(),
        cell in select(&CELLS[..]),
        heading in select(&HEADINGS[..]),
    ) {
        let Read { sample, drive, hints, lines } = &READ[place];
        let mut rows: Vec<Vec<String>> =
            sample.rows.lines().map(|line| line.split(',').map(String::from).collect()).collect();
        let row = row.index(rows.len());
        let column = column.index(rows[0].len());
        let is_left_out = sample.left_out.contains(&&*rows[0][column]);
        let is_a_check = sample.checks.contains(&&*rows[0][column]);
        let was = rows[row][column].clone();
        rows[row][column] = if row == 0 { heading.replace("{}", &was) } else { cell.into() };
        let is_blanked = row > 0 && cell.is_empty();
        let cannot_check = is_blanked || row == 0 && heading.contains("CHF");
        let is_the_same = is_a_check && cannot_check || is_blanked && was == "0";
        let altered: String = rows.iter().map(|cells| cells.join(",") + "\n").collect();

        if let Ok(after) = drive.read(&altered, hints) {
            let is_noticed = after.contents.lines != *lines;
            prop_assert!(is_noticed || is_left_out || is_the_same, "{was} became {}", rows[row][column]);
            prop_assert!(!(is_noticed && is_left_out && row > 0), "{was} is not left out");
        }
    }
}
