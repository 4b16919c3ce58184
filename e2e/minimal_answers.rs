//! `Prefer: return=minimal`, and repeats of commands whose whole answer was never stored.

use serde_json::json;

use crate::support::{Almanac, DEV, event};

#[test]
fn a_minimal_answer_is_the_summary_and_a_repeat_gives_the_change_as_it_was_then() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let once = editor.header("idempotency-key", "once");
    let draft = json!({ "title": "Gala", "put": [event("gala")] });
    let opened = once
        .header("prefer", "wait=5, return=minimal")
        .post(&format!("{DEV}/changes"), &draft)
        .expect(201);
    let path = opened.header("location");
    assert_eq!(opened.json(), editor.list(&format!("{DEV}/changes"))[0]);
    assert_eq!(opened.header("etag"), editor.get(&path).header("etag"));

    // Only the summary is stored, just as when a node dies between its commit and its answer.
    let whole = editor.get(&path).json();
    editor
        .send("PATCH", &path, json!({ "put": [event("parade")] }).to_string().as_bytes())
        .expect(200);
    let size = demo.log_size();
    for _ in 0..2 {
        let repeated = once.post(&format!("{DEV}/changes"), &draft).expect(201);
        assert_eq!((repeated.json(), repeated.header("location")), (whole.clone(), path.clone()));
    }
    let minimal = once.header("prefer", "return=minimal").post(&format!("{DEV}/changes"), &draft);
    assert_eq!(minimal.text, opened.text);
    assert_eq!(demo.log_size(), size);
}
