use serde_json::{Value, json};

use super::*;

fn items() -> Items {
    let all = [
        ("credits", "Credits"),
        ("boots", "Boots, Muddy"),
        ("gun", "Model 1911"),
        ("a", "Twin"),
        ("b", "Twin"),
        ("sum", "=SUM"),
    ];
    all.map(|(id, name)| (id.into(), name.into())).into_iter().collect()
}

fn paste(tiers: &Value, at: (usize, Column), text: &str) -> Value {
    pasted(tiers.as_array().unwrap(), at, text, &items()).tiers.into()
}

#[test]
fn rewards_are_read_as_people_write_them() {
    let credits = json!({ "item": "credits", "quantity": 1500 });
    for written in
        ["1500 Credits", "1,500x credits", "1.500 × Credits", "Credits x1500", "Credits (1 500)"]
    {
        assert_eq!(items().rewards(written), json!([credits]), "{written}");
    }
    assert_eq!(
        items().rewards("Boots, Muddy; Model 1911"),
        json!([{ "item": "boots" }, { "item": "gun" }])
    );
    assert_eq!(items().rewards("1500 Credits, Model 1911"), json!([credits, { "item": "gun" }]));
}

#[test]
fn what_cannot_be_read_stays_in_its_cell() {
    for (column, typed) in
        [(Column::Xp, "1.5"), (Column::Free, "Twin"), (Column::Free, "3 Cerdits")]
    {
        let mut tier = new_tier();
        column.write(&mut tier, typed, &items());
        assert_eq!(column.text(&tier, &items()), typed);
    }
}

#[test]
fn a_table_with_a_header_is_the_whole_pass_in_any_order_of_columns() {
    let table = "Level\tPaid reward\tQty\tTotal XP\tOwner\r\n1\tCredits\t100\t1,000\tSam\r\n2\t\t\t2,500\t\r\n";
    let before = [json!({ "free": [{ "item": "gun" }] }), json!({}), json!({})];
    let result = pasted(&before, (2, Column::Free), table, &items());
    let first = json!({ "xp": 1000, "free": [{ "item": "gun" }], "premium": [{ "item": "credits", "quantity": 100 }] });
    assert_eq!(result.tiers, [first, json!({ "xp": 1500 })]);
    assert_eq!(result.ignored, ["Owner"]);
}

#[test]
fn bare_cells_go_where_they_are_pasted_and_an_empty_line_is_an_empty_tier() {
    assert_eq!(
        paste(&json!([{ "xp": 5 }]), (0, Column::Premium), "Credits\n\nModel 1911\n"),
        json!([{ "xp": 5, "premium": [{ "item": "credits" }] }, {}, { "premium": [{ "item": "gun" }] }])
    );
    assert_eq!(
        paste(&json!([]), (0, Column::Xp), "1\t700\n2\t800"),
        json!([{ "xp": 700 }, { "xp": 800 }])
    );
}

#[test]
fn a_copied_table_pastes_back_unchanged_and_holds_no_formula() {
    let tiers = json!([
        { "xp": 900, "free": [{ "item": "b" }, { "item": "gun", "quantity": 1 }] },
        { "premium": [{ "item": "sum" }] },
    ]);
    let table = as_table(tiers.as_array().unwrap(), &items());
    assert!(!table.contains("\t="), "{table}");
    assert_eq!(paste(&json!([]), (0, Column::Xp), &table), tiers);
}

#[test]
fn totals_use_the_passs_cost_where_a_tier_has_none() {
    assert_eq!(
        totals(&[json!({}), json!({ "xp": 50 }), json!({})], Some(1000)),
        [1000, 1050, 2050]
    );
    assert_eq!(grouped(1_002_050), "1,002,050");
}

#[test]
fn a_pasted_column_that_starts_with_an_empty_cell_keeps_its_place() {
    let tiers = paste(&json!([]), (0, Column::Free), "\nCredits\n");
    assert_eq!(tiers, json!([{}, { "free": [{ "item": "credits" }] }]));
}
