//! The shop's recipes, and what a game server that knows only `manifests` sees of them.

use serde_json::{Value, json};

use crate::support::{Almanac, DEV};

#[test]
fn the_shops_recipes_give_the_answers_in_their_tables() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let page = include_str!("../docs/shop.md").replace("2027-", "2083-");
    let (_, recipes) = page.split_once("\n## Recipes\n").unwrap();
    let blocks = recipes.split("```").filter_map(|block| block.strip_prefix("json\n"));
    let manifests = blocks.flat_map(|block| serde_json::from_str::<Vec<Value>>(block).unwrap());
    demo.publish(DEV, &manifests.collect::<Vec<_>>());

    let rows: Vec<_> = recipes.lines().filter(|line| line.starts_with("| `offer=")).collect();
    assert_eq!(rows.len(), 7);
    for row in rows {
        let quoted: Vec<_> = row.split('`').skip(1).step_by(2).collect();
        let [query, path, value] = quoted[..] else { panic!("{row}") };
        let answer = editor.get(&format!("{DEV}/rules/purchase?{query}")).expect(200).json();
        assert_eq!(answer.pointer(path), Some(&value.parse().unwrap()), "{row}");
    }

    let snapshot = editor.get(&format!("{DEV}/snapshot")).expect(200).json();
    assert_eq!(snapshot["manifests"]["offer/gem-pile"]["spec"]["prices"][0]["amount"], "9.99");
    assert!(snapshot["manifests"]["offer/docks-bundle"].is_null());
    let targeted = &snapshot["targeted"];
    assert_eq!(targeted["manifests"]["offer/docks-bundle"]["spec"]["items"], json!([]));
    assert_eq!(targeted["limits"]["offer/docks-bundle"], json!({ "sells": ["dlc/docks"] }));
}
