use manifests::kinds::CodeId;

use super::*;

const SHEET: &str = "Name,Item,Quantity,Start,End,Promo code\n\
    Creators,Gems,300,2031-06-01,2031-06-07,winter-27\n";

#[test]
fn a_column_of_codes_becomes_their_ids() {
    let published = [item("gems", "Gems")];
    let options = json!({ "kind": "gift" });
    let first = try_onto(&published, SHEET, &options).unwrap();
    assert!(first.codes.iter().map(|code| code.key()).eq(["WINTER27"]));

    let known =
        Precedents { codes: [("WINTER27".into(), CodeId(9))].into(), ..Precedents::default() };
    let second = after(&known, &published, SHEET, &options).unwrap();
    let spec = json!({ "rewards": [{ "item": "gems", "quantity": 300 }], "codes": [CodeId(9)] });
    assert_eq!(whole(&second)[0]["spec"], spec);
    // The table's samples go back to whoever sent the file, and are not kept.
    let kept = (&second.taken, &second.notes, &second.family, &second.layout);
    assert!(!format!("{kept:?}").to_lowercase().contains("winter"));
}

#[test]
fn a_weak_code_or_one_that_the_row_gives_away_rejects_the_row_unquoted() {
    for (sheet, why) in [
        (SHEET.replace("winter-27", "winter"), "short enough to guess"),
        (SHEET.replace("Creators", "Winter 27"), "gives its code away"),
    ] {
        let import = try_onto(&[item("gems", "Gems")], sheet, &json!({ "kind": "gift" })).unwrap();
        let message = import.rejected[0].message.to_lowercase();
        assert!(message.contains(why) && !message.contains("winter"), "{message}");
        assert!(import.taken.is_empty() && import.codes.is_empty());
    }
}

#[test]
fn what_may_be_a_column_of_codes_is_never_offered_as_an_id_or_a_parameter() {
    let read = |heading| {
        let sheet = SHEET.replace("Promo code", heading);
        try_onto(&[item("gems", "Gems")], sheet, &json!({ "kind": "gift" })).unwrap()
    };
    assert_eq!(read("Redemption code").codes.len(), 1);
    let asking = read("Streamer's code");
    let answers = asking.questions[0].answers.iter().map(|answer| &answer.value[..]);
    assert_eq!(Vec::from_iter(answers), ["F:codes", "F:"]);
}
