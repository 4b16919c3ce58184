use super::*;

const HAT: &str = r#"{"kind": "item", "id": "hat", "name": "Hat", "spec": {"type": "cosmetic"}}"#;
const SALE: &str = r#"{"kind": "offer", "id": "sale", "name": "Sale",
"spec": {"items": [{"item": "hat"}]}}"#;

/// Each fault as `file:line:column code`, with the files numbered from 0.
fn faults(files: &[&[u8]]) -> Vec<String> {
    let files = files.iter().enumerate();
    let mut files: Vec<_> =
        files.map(|(n, bytes)| ManifestFile::read(n.to_string(), bytes)).collect();
    assert_eq!(check(&mut files, "2027-01-01T00:00:00Z".parse().unwrap()), []);
    let placed = files.iter().flat_map(|file| {
        file.faults.iter().map(|Fault { finding, span }| {
            let Position { line, column } = file.source.position(span.start);
            format!("{}:{line}:{column} {}", file.name, finding.code)
        })
    });
    placed.collect()
}

fn faults_in<const N: usize>(files: [&str; N]) -> Vec<String> {
    faults(&files.map(str::as_bytes))
}

#[test]
fn a_fault_points_at_its_value_an_unknown_field_at_its_key_and_a_missing_one_at_its_parent() {
    let file = r#"[
{"kind": "item", "id": "a", "name": "Ünï", "spec": {"type": "cosmetik"}},
{"kind": "event", "id": "b", "name": "B", "a/b": 1},
{"kind": "item", "id": "c", "name": "C", "spec": {}},
{"kind": "event", "id": "d"}, 7
]"#;
    assert_eq!(
        faults_in([file, SALE]),
        [
            "0:2:61 invalid-value",
            "0:3:43 unknown-field",
            "0:4:42 missing-field",
            "0:5:1 missing-field",
            "0:5:31 invalid-value",
            "1:2:29 missing-reference",
        ]
    );
}

#[test]
fn files_are_one_catalogue_in_which_a_ref_is_defined_once() {
    assert_eq!(faults_in([SALE, HAT]), [""; 0]);
    assert_eq!(faults_in([HAT, SALE, HAT]), ["2:1:24 duplicate-ref"]);
}

#[test]
fn a_manifest_that_fails_to_read_is_not_also_missing() {
    for (from, to, fault) in [
        ("cosmetic", "cosmetik", "0:1:63 invalid-value"),
        ("item", "itme", "0:1:10 invalid-value"),
        ("}}", "}", "0:1:1 syntax"),
        ("\"", "'", "0:1:2 syntax"),
    ] {
        assert_eq!(faults_in([&HAT.replace(from, to), SALE]), [fault]);
    }
    let other = HAT.replace("hat", "cap").replace("}}", "}");
    assert_eq!(faults_in([&other, SALE]), ["0:1:1 syntax", "1:2:29 missing-reference"]);
}

#[test]
fn schedules_that_hang_on_an_unread_manifest_are_not_blamed() {
    let after = |id: &str, to: &str| {
        let schedule = format!(r#"{{"type": "relative", "to": "event/{to}", "startDay": 1}}"#);
        format!(r#"{{"kind": "event", "id": "{id}", "name": "x", "schedule": {schedule}}}"#)
    };
    let nameless = r#"{"kind": "event", "id": "a"}"#;
    assert_eq!(faults_in([nameless, &after("b", "a"), &after("c", "b")]), ["0:1:1 missing-field"]);
}

#[test]
fn a_comment_or_a_stray_comma_hides_no_other_fault() {
    let file = format!("// Shop\n[{SALE},\n]");
    assert_eq!(faults_in([&file]), ["0:1:1 syntax", "0:3:29 missing-reference", "0:3:38 syntax"]);
}

#[test]
fn a_repeated_key_is_a_fault_at_its_second_place() {
    let file =
        "{\"kind\": \"event\", \"id\": \"a\", \"name\": \"A\",\n\"name\": \"B\", \"tag\": []}";
    assert_eq!(faults_in([file]), ["0:2:1 repeated-key", "0:2:14 unknown-field"]);
}

#[test]
fn marks_utf16_and_line_ends_change_no_position() {
    let windows = format!("\u{feff}{}", SALE.replace('\n', "\r\n"));
    let wide = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect();
    let files: [Vec<u8>; 4] = [
        windows.clone().into(),
        SALE.replace('\n', "\r").into(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ];
    for file in files {
        assert_eq!(faults(&[&file]), ["0:2:29 missing-reference"]);
    }
}

#[test]
fn a_code_page_is_not_guessed() {
    let file = b"{\"kind\": \"event\", \"id\": \"a\",\r\n\"name\": \"Caf\xe9\"}";
    assert_eq!(faults(&[file]), ["0:2:13 encoding"]);
    let unmarked: Vec<_> = HAT.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(faults(&[&unmarked])[0], "0:1:1 encoding");
}

#[test]
fn a_number_that_should_be_text_is_quoted_as_the_file_has_it() {
    for number in ["2.10", "3.0", "1e3"] {
        let yaml = format!("kind: event\nid: a\nname: A\naudience: {{ maxBuild: {number} }} # Old");
        let json = format!(r#"{{"kind":"event","id":"a","name":{number}}}"#);
        for (name, text) in [("a.yaml", yaml), ("a.json", json)] {
            let file = ManifestFile::read(name, text.as_bytes());
            let message = &file.faults[0].finding.message;
            assert!(message.ends_with(&format!("found {number}; write \"{number}\"")), "{message}");
        }
    }
}

#[test]
fn empty_deep_and_unrepresentable_json_each_get_one_fault() {
    let with = |params: &str| {
        faults_in([&format!(r#"{{"kind": "event", "id": "a", "name": "A", "params": {params}}}"#)])
    };
    assert_eq!(faults_in([" \n", "[]"]), ["0:1:1 empty-file"]);
    assert_eq!(faults_in([&"[".repeat(100_000)]), ["0:1:513 syntax"]);
    assert_eq!(with(&("[".repeat(200) + &"]".repeat(200))), ["0:1:85 invalid-value"]);
    assert_eq!(with("1e999"), ["0:1:53 syntax"]);
}

#[test]
fn a_file_of_one_manifest_may_name_its_schema() {
    let named = HAT.replacen('{', r#"{"$schema": "manifest.json", "#, 1);
    let file = ManifestFile::read("hat.json", named.as_bytes());
    let manifest = file.entries[0].manifest.as_ref().unwrap();
    assert_eq!(*manifest.json(), HAT.parse::<Value>().unwrap());
    assert_eq!(faults_in([&format!("[{named}]")]), ["0:1:3 unknown-field"]);
}

#[test]
fn a_file_cut_off_anywhere_has_a_fault_that_can_be_shown() {
    let whole = format!("[\n{},\n{SALE}]", HAT.replace("Hat", "帽子 \\u00e9 “x”"));
    for end in 0..whole.len() {
        let file = ManifestFile::read("cut.json", &whole.as_bytes()[..end]);
        assert!(!file.faults.is_empty(), "{end}");
        for Fault { span, .. } in &file.faults {
            let (line, marked) = file.source.excerpt(span);
            let column = line[..marked.start].chars().count() + 1;
            assert_eq!(file.source.position(span.start).column, column);
        }
    }
}

#[test]
fn what_other_programs_leave_in_json_is_named() {
    for (file, cause) in [("[“a”]", "curly quote"), ("```json\n[]", "Markdown"), ("[NaN]", "NaN")]
    {
        let faults = ManifestFile::read("pasted.json", file.as_bytes()).faults;
        assert!(faults[0].finding.message.contains(cause), "{faults:?}");
    }
}

#[test]
fn yaml_reads_as_json_does_and_its_faults_have_places() {
    let text = "# A comment\nkind: event\nid: gala\nname: Gala\naudience: { regions: [no] }\n---\n- kind: event\n  id: raid\n  name: Raid\n  spec:\n    xpMultipler: 2\n";
    let file = ManifestFile::read("plan.yaml", text.as_bytes());
    assert_eq!(file.entries[0].manifest.as_ref().unwrap().json()["audience"]["regions"][0], "no");
    let position = file.source.position(file.faults[0].span.start);
    assert_eq!(
        (&*file.faults[0].finding.code, position.line, position.column),
        ("unknown-field", 11, 5)
    );
    for broken in ["id: a\nid: b\n", "name: [open\n"] {
        assert_eq!(ManifestFile::read("a.yml", broken.as_bytes()).faults[0].finding.code, "syntax");
    }
}

#[test]
fn a_manifest_is_spelled_in_a_fixed_order_and_reads_back() {
    let params = serde_json::json!(["yes", "1e3", "007", "~", "a: b", " x\n", 1.5, null, {}]);
    let manifest =
        serde_json::json!({ "params": params, "name": "Gala", "id": "12", "kind": "event" });
    for (name, syntax, start) in [
        ("a.json", Syntax::Json, "{\n  \"kind\": \"event\",\n  \"id\""),
        ("a.yaml", Syntax::Yaml, "kind: event\nid:"),
    ] {
        let text = syntax.spell(&manifest);
        assert!(text.starts_with(start), "{text}");
        assert_eq!(
            ManifestFile::read(name, text.as_bytes()).entries[0].manifest.as_ref().unwrap().json(),
            &manifest
        );
    }
}

fn codes(name: &str, text: &str) -> Vec<String> {
    let file = ManifestFile::read(name, text.as_bytes());
    file.faults.into_iter().map(|fault| fault.finding.code).collect()
}

#[test]
fn yaml_may_have_a_document_for_each_manifest_and_use_one_anchor_often() {
    let documents: String =
        (0..1100).map(|n| format!("---\n{{kind: event, id: e{n}, name: E}}\n")).collect();
    assert_eq!(codes("a.yaml", &documents), [""; 0]);
    let shared = format!("{{kind: event, id: e, name: &n E, tags: [{}]}}", "*n, ".repeat(200));
    assert_eq!(codes("a.yaml", &shared), [""; 0]);
}

#[test]
fn what_an_alias_stands_for_counts_each_time() {
    let text = format!("- &big {}\n- [{}]", "x".repeat(1 << 20), "*big, ".repeat(90));
    assert_eq!(codes("a.yaml", &text), ["too-large"]);
}

#[test]
fn a_file_is_read_no_further_than_its_thousandth_fault() {
    let found = codes("a.json", &format!("[{}0]", "0,".repeat(5000)));
    assert_eq!((found.len(), found[1000].as_str()), (1001, "too-many-errors"));
}

#[test]
fn a_place_in_yaml_is_right_after_letters_of_several_bytes() {
    let file = ManifestFile::read("a.yaml", "{name: Ünï, kind: event, id: a, tag: x}".as_bytes());
    assert_eq!(file.source.position(file.faults[0].span.start), Position { line: 1, column: 33 });
}

#[test]
fn comments_stay_by_their_values_when_a_file_is_rewritten() {
    let old = "\
# Spring
- name: 'Gala #1' # Not final
  kind: event
  id: gala
  notes: |
    # Not a comment
  params:
    # Ask design # first
    size: 1
    colour: red # Goes away
# About the raid
- { kind: event, id: raid, name: Raid }
";
    let new = "\
- kind: event
  id: gala
  name: Ball
  params:
    size: 2
";
    let expected = "\
# Spring
- kind: event
  id: gala
  name: Ball # Not final
  params: # Goes away
    # Ask design # first
    size: 2
# About the raid
";
    assert_eq!(
        ManifestFile::read("a.yaml", old.as_bytes()).with_its_comments(new.into()),
        expected
    );
}

#[test]
fn a_comment_follows_its_item_through_a_list() {
    let file = |tags: &str| format!("kind: event\nid: a\nname: A\ntags:{tags}");
    let old = file("\n- pvp # Dropped\n- eu # For the cup\n- old # Renamed\n");
    let new = file("\n- eu\n- added\n- new\n");
    assert_eq!(
        ManifestFile::read("a.yaml", old.as_bytes()).with_its_comments(new),
        file(" # Dropped\n- eu # For the cup\n- added\n- new # Renamed\n")
    );
}

#[test]
fn a_comment_that_ends_a_block_stays_in_it() {
    let old = "kind: event\nid: a\nname: A\nspec:\n    xpMultiplier: 2\n    # was 3\nparams:\n    list:\n        - 1\n    # other: 4\n";
    let file = ManifestFile::read("a.yaml", old.as_bytes());
    let text = Syntax::Yaml.spell(file.entries[0].manifest.as_ref().unwrap().json());
    let expected = "kind: event\nid: a\nname: A\nparams:\n  list:\n  - 1\n  # other: 4\nspec:\n  xpMultiplier: 2\n  # was 3\n";
    assert_eq!(file.with_its_comments(text), expected);
}
