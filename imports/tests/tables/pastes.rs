//! Cells that are pasted into a pass's grid.

use api::{PastedTiers, TierColumn, TierPaste};

use super::*;

/// Pastes into a pass of 20 tiers that cost 1,000 XP each.
fn try_paste(text: &str, tier: u16, column: TierColumn) -> Result<PastedTiers, Unreadable> {
    let items =
        [("credits", "Credits"), ("boost", "XP Boost"), ("gold", "Premium"), ("sum", "=SUM")];
    let put = items.map(|(id, name)| read::manifest(&item(id, name)).unwrap()).into();
    let catalogue = Catalogue::default().edited(&Edit { put, ..Edit::default() });
    let totals = (1..=20).map(|tier| tier * 1000).collect();
    let paste = TierPaste { text: text.into(), tier: Some(tier), column, totals, change: None };
    almanac_imports::sheet::pasted_tiers(&paste, &catalogue)
}

/// The cells by tier, and by column within that.
fn by_tier(pasted: &PastedTiers) -> Value {
    let mut tiers = json!({});
    for cell in &pasted.cells {
        tiers[cell.tier.to_string()][json!(cell.column).as_str().unwrap()] = cell.value.clone();
    }
    tiers
}

#[track_caller]
fn pasted(text: &str, tier: u16, column: TierColumn) -> Value {
    let pasted = try_paste(text, tier, column).unwrap();
    assert_eq!(pasted.left_out, [""; 0]);
    by_tier(&pasted)
}

#[test]
fn rows_go_to_the_tiers_that_they_name() {
    let expected = json!({ "1": { "xp": 100 }, "5": { "xp": 500 }, "10": { "xp": 1500 } });
    for text in [
        "Tier\tXP\n1\t100\n5\t500\n10\t1,500\n",
        "1\t100\r\n5\t500\r\n10\t1,500",
        "XP;Level\n1.500;10\n100;1\n500;5",
    ] {
        assert_eq!(pasted(text, 3, TierColumn::Xp), expected, "{text}");
        assert!(!try_paste(text, 3, TierColumn::Xp).unwrap().is_whole);
    }
    let credits = json!({ "free": [{ "item": "credits" }] });
    let rewards = pasted("11\tCredits\n12\tCredits", 1, TierColumn::Xp);
    assert_eq!(rewards, json!({ "11": credits, "12": credits }));
}

#[test]
fn running_totals_count_on_from_the_tiers_that_are_not_pasted() {
    let costs = pasted("Tier\tTotal XP\n11\t10,500\n12\t11,200\n14\t13,000", 1, TierColumn::Xp);
    assert_eq!(costs, json!({ "11": { "xp": 500 }, "12": { "xp": 700 }, "14": { "xp": 800 } }));
}

#[test]
fn a_total_is_no_tier_and_all_that_is_left_out_is_listed() {
    let text = "Our pass\nLevel\tPaid reward\tQty\tXP\tNotes\n1\tCredits\t100\t700\tfine\n2\t\t5\t800\nTotal\t\t\t1500\n";
    let pasted = try_paste(text, 7, TierColumn::Free).unwrap();
    let first = json!({ "xp": 700, "premium": [{ "item": "credits", "quantity": 100 }] });
    assert_eq!(by_tier(&pasted), json!({ "1": first, "2": { "xp": 800, "premium": null } }));
    assert_eq!(
        pasted.left_out,
        [
            "Row 1 (“Our pass”), which is above the header.",
            "Column E (“Notes”).",
            "Row 4: C4 (“5”) is the quantity of no item.",
            "Row 5: it is a total, and not a tier.",
        ]
    );
    assert!(pasted.is_whole);

    for text in ["Tier\tXP\n1\t700\n2\t800\n\t1500", "XP\tFree\n700\n800\n1500\tTotal"] {
        let pasted = try_paste(text, 1, TierColumn::Xp).unwrap();
        let tiers = by_tier(&pasted);
        assert_eq!((&tiers["2"]["xp"], &tiers["3"]), (&json!(800), &Value::Null), "{text}");
        assert!(pasted.left_out[0].starts_with("Row 4: "), "{text}");
    }
}

#[test]
fn a_first_row_of_rewards_is_no_header() {
    let one = |id: &str| json!([{ "item": id }]);
    for (first, id) in [("XP Boost", "boost"), ("xp boost", "boost"), ("Premium", "gold")] {
        assert_eq!(
            pasted(&format!("{first}\nCredits"), 4, TierColumn::Free),
            json!({ "4": { "free": one(id) }, "5": { "free": one("credits") } })
        );
    }
}

#[test]
fn bare_cells_go_where_they_are_pasted_and_an_empty_line_is_an_empty_cell() {
    assert_eq!(
        pasted("\n1,000\n\n2,500\n", 2, TierColumn::Xp),
        json!({ "2": { "xp": null }, "3": { "xp": 1000 }, "4": { "xp": null }, "5": { "xp": 2500 } })
    );
    assert_eq!(
        pasted("500\t =SUM\n900\t", 1, TierColumn::Xp),
        json!({ "1": { "xp": 500, "free": [{ "item": "sum" }] }, "2": { "xp": 900, "free": null } })
    );
}

#[test]
fn what_cannot_be_read_stays_in_its_cell() {
    assert_eq!(
        pasted("Tier\tXP\tFree\n1\tlots\t3 Cerdits", 1, TierColumn::Xp),
        json!({ "1": { "xp": "lots", "free": [{ "item": "3 Cerdits" }] } })
    );
}

#[test]
fn what_could_mean_two_things_is_refused() {
    for (text, why) in [
        ("1\tCredits\n5\tCredits\n10\tCredits", "tier numbers or XP"),
        ("Pass\tTier\tXP\nA\t1\t5\nB\t1\t5", "several passes"),
        ("\t\n\n", "nothing"),
        (&format!("{}5\n", "\n".repeat(10_000)), "past tier 10000"),
    ] {
        let refusal = try_paste(text, 1, TierColumn::Xp).unwrap_err().to_string();
        assert!(refusal.contains(why), "{refusal}");
    }
}
