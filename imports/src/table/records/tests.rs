use api::{ImportOptions, LeaveOut};
use serde_json::json;

use crate::table::{Sort, read};

/// Each row's cells between bars, with the header first.
fn rows(json: impl std::fmt::Display) -> Vec<String> {
    let table = read(json.to_string().as_bytes(), &ImportOptions::default()).unwrap();
    assert_eq!(table.doubt, None);
    let texts = table.rows.iter().map(|row| row.cells.iter().map(|cell| &*cell.text));
    texts.map(|cells| cells.collect::<Vec<_>>().join("|").trim_end_matches('|').into()).collect()
}

#[test]
fn keys_that_differ_in_case_share_a_column_only_where_no_value_is_lost() {
    assert_eq!(rows(r#"[{"Name":"A","x":1},{"name":"B","y":2}]"#), ["Name|x|y", "A|1", "B||2"]);
    assert_eq!(rows(r#"[{"ID":7},{"id":"b","ID":8}]"#), ["ID|id", "7", "8|b"]);
    assert_eq!(rows(r#"[{"end":"May","end":"June"}]"#), ["end|end", "May|June"]);
}

#[test]
fn a_databases_wrappers_give_what_they_hold() {
    for (wrapped, text) in [
        (json!({ "$date": { "$numberLong": "1798761600000" } }), "2027-01-01T00:00:00Z"),
        (json!({ "$date": 86_400_000 }), "1970-01-02T00:00:00Z"),
        (json!({ "$date": "2027-01-01T09:30:00Z" }), "2027-01-01T09:30:00Z"),
        (json!({ "_seconds": 1_798_761_600, "_nanoseconds": 0 }), "2027-01-01T00:00:00Z"),
        (json!({ "$oid": "65f0" }), "65f0"),
        (json!([{ "$numberInt": "3" }, { "$numberLong": "4" }]), "[3,4]"),
    ] {
        assert_eq!(rows(json!([{ "a": wrapped }])), ["a", text]);
    }
    let price = read(br#"[{"a":{"$numberDecimal":"1.500"}}]"#, &ImportOptions::default()).unwrap();
    assert_eq!(price.rows[1].cells[0].sort, Sort::Number);
}

#[test]
fn a_list_stays_json_so_that_its_items_keep_their_types() {
    assert_eq!(rows(json!([{ "tags": ["a;b", "c"] }]))[1], r#"["a;b","c"]"#);
    assert_eq!(rows(json!([{ "tags": ["1,000"] }]))[1], r#"["1,000"]"#);
}

#[test]
fn each_value_of_a_nested_object_has_a_column() {
    let file = r#"[{"name":"A","price":{"amount":"4.99","tax":{"rate":7}},"more":{"b":1}}]"#;
    assert_eq!(rows(file), ["name|price.amount|price.tax.rate|more", r#"A|4.99|7|{"b":1}"#]);
}

#[test]
fn what_stands_beside_the_records_holds_for_each_unless_it_is_paging() {
    let file = r#"{"total":2,"zone":"Asia/Tokyo","events":[{"name":"A"},{"name":"B"}]}"#;
    assert_eq!(rows(file), ["name|zone", "A|Asia/Tokyo", "B|Asia/Tokyo"]);
    let alone = r#"{"name":"A","rewards":[{"item":"hat"}]}"#;
    assert_eq!(rows(alone), ["name|rewards", r#"A|[{"item":"hat"}]"#]);

    let arrays = br#"{"zone":"Asia/Tokyo","values":[["Name"],["A"]]}"#;
    let asked = read(arrays, &ImportOptions::default()).unwrap().doubt.unwrap();
    assert!(asked.parameter == "leaveOut" && asked.message.contains("“zone”"), "{asked:?}");
    let agreed = ImportOptions { leave_out: Some(LeaveOut::Rest), ..ImportOptions::default() };
    assert_eq!(read(arrays, &agreed).unwrap().doubt, None);
}

#[test]
fn json_lines_are_records_and_a_comment_is_refused_as_json() {
    assert_eq!(rows("{\"name\":\"A\"}\r\n{\"name\":\"B\"}\n"), ["name", "A", "B"]);
    let commented = read(b"// Spring\n[{\"name\":\"A\"}]", &ImportOptions::default());
    let refusal = commented.unwrap_err().to_string();
    assert!(
        refusal.starts_with("this is not a JSON table") && refusal.contains("line 1"),
        "{refusal}"
    );
}

#[test]
fn an_object_keyed_by_id_is_a_table() {
    let guns = r#"{"ak":{"damage":1},"mp5":{"id":"mp5","damage":2},"x7":{"id":"uzi"}}"#;
    let table = ["id|damage|key", "ak|1", "mp5|2", "uzi||x7"];
    assert_eq!(rows(guns), table);
    assert_eq!(rows(format!(r#"{{"$schema":"guns.json","guns":{guns}}}"#)), table);
    assert_eq!(
        rows(r#"{"$schema":"s","next":{"a":1},"page":{"a":2}}"#),
        ["id|a", "next|1", "page|2"]
    );

    let translated = r#"{"id":"a","translations":{"fr":{"name":"B"},"de":{"name":"C"}}}"#;
    assert_eq!(rows(translated), ["id|translations.fr.name|translations.de.name", "a|B|C"]);
    assert_eq!(
        rows(r#"{"price":{"amount":1},"art":{"slot":2}}"#),
        ["price.amount|art.slot", "1|2"]
    );
}

#[test]
fn a_games_own_json_keeps_its_empty_values_and_its_keys_with_dots() {
    let params = [
        json!({ "a.b": 1, "text": "", "list": [], "art": { "none": {}, "slot": 3 }, "size (px)": 4 }),
        json!({ "text": "x", "list": [1], "a": { "b": 2 } }),
    ];
    let records =
        (0..).zip(&params).map(|(n, params)| json!({ "name": format!("E{n}"), "params": params }));
    let file = records.collect::<serde_json::Value>().to_string();
    let import =
        crate::read(file.as_bytes(), &ImportOptions::default(), &Default::default()).unwrap();
    assert_eq!((&import.questions, &import.rejected), (&Vec::new(), &Vec::new()));
    let read: Vec<_> =
        import.taken.iter().map(|taken| taken.manifest.json()["params"].clone()).collect();
    assert_eq!(read, params);
}
