//! Checking manifest files offline.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Finished, almanac, event, said, scratch};

/// Runs `almanac check` in `folder`.
fn check(folder: &Path, arguments: &[&str]) -> Finished {
    said(almanac().current_dir(folder).arg("check").args(arguments))
}

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = scratch();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn the_sample_game_passes() {
    let Finished { code, output } = check(Path::new(".."), &["manifests/sample"]);
    assert!(code == 0 && output.contains("0 errors, 0 risks"), "{output}");
}

#[test]
fn a_fault_is_shown_in_its_line_with_a_suggestion() {
    let text = "{\n  \"kind\": \"event\", \"id\": \"gala\", \"name\": \"Gala\",\n  \"spec\": { \"xpMultipler\": 2 }\n}";
    let folder = folder_of(&[("gala.json", text)]);
    let expected = r#"error[unknown-field]: unknown field "xpMultipler"; did you mean "xpMultiplier"?
 --> gala.json:3:13
  |
3 |   "spec": { "xpMultipler": 2 }
  |             ^^^^^^^^^^^^^ in event/gala

Checked 1 manifest in 1 file: 1 error, 0 risks and 0 warnings.
"#;
    assert_eq!(check(folder.path(), &["gala.json"]), Finished { code: 1, output: expected.into() });
}

#[test]
fn a_folder_is_read_once_and_in_order_past_what_is_broken_hidden_or_not_json() {
    let gala = event("gala").to_string();
    let folder = folder_of(&[
        ("live/b/again.JSON", &gala),
        ("live/a.json", &gala),
        ("live/c.json", "\n[{"),
        ("live/.vscode/settings.json", "{}"),
        ("live/README.md", "Notes"),
    ]);
    for (target, link) in [("nowhere", "live/gone.json"), ("..", "live/b/up")] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let Finished { code, output } = check(folder.path(), &["live", "live/a.json", "--json"]);
    let report: Value = output.parse().unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    let found: Value = findings
        .map(|finding| json!([finding["file"], finding["line"], finding["code"]]))
        .collect();
    let expected = json!([
        ["live/gone.json", null, "unreadable"],
        ["live/b/again.JSON", 1, "duplicate-ref"],
        ["live/c.json", 2, "syntax"],
    ]);
    assert_eq!((code, found, &report["errors"]), (1, expected, &json!(3)));
}

#[test]
fn warnings_are_judged_from_the_given_time_and_do_not_fail() {
    let folder = folder_of(&[("gala.json", &event("gala").to_string())]);
    assert!(check(folder.path(), &["."]).output.contains("0 warnings"));
    let Finished { code, output } = check(folder.path(), &[".", "--at", "2091-01-01T00:00:00Z"]);
    assert!(code == 0 && output.starts_with("warning[in-the-past]"), "{output}");
}

#[test]
fn having_nothing_to_check_is_misuse() {
    let folder = folder_of(&[("docs/README.md", ""), ("none.json", "[]")]);
    for (arguments, why) in [
        (&[][..], "<PATH>"),
        (&["typo"], "could not read typo"),
        (&["docs"], "docs holds no *.json or *.yaml files"),
        (&["none.json"], "no manifests"),
        (&[".", "--at", "soon"], "soon"),
    ] {
        let Finished { code, output } = check(folder.path(), arguments);
        assert!(code == 2 && output.contains(why), "{output}");
    }
}

#[test]
fn a_fault_far_into_a_minified_file_keeps_its_column() {
    let mut manifests: Vec<_> = (0..20).map(|n| event(&format!("gala-{n}"))).collect();
    manifests[10]["tag"] = "x".into();
    let text = Value::from(manifests).to_string();
    let output = check(folder_of(&[("all.json", &text)]).path(), &["all.json"]).output;
    let place = format!("all.json:1:{}\n", text.find("\"tag\"").unwrap() + 1);
    assert!(output.contains(&place) && output.contains("^^^^^ in event/gala-10"), "{output}");
}

#[test]
fn a_file_past_a_limit_is_named_and_the_others_are_still_checked() {
    let dense = format!("[{}0]", r#"{"a":0},"#.repeat(300_001));
    let folder = folder_of(&[("dense.json", &dense), ("gala.json", &event("gala").to_string())]);
    fs::File::create(folder.path().join("huge.yaml")).unwrap().set_len(1 << 40).unwrap();
    let Finished { code, output } = check(folder.path(), &["."]);
    assert_eq!(code, 1);
    for expected in ["more than 300000 JSON objects", "more than 64 MiB", "1 manifest in 3 files"] {
        assert!(output.contains(expected), "{output}");
    }
}
