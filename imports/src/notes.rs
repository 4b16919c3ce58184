//! A manifest's `notes`, which staff and an import both write in.

use serde_json::Value;

/// The characters that a manifest's notes may have.
const LONGEST: usize = 20_000;

/// Puts `text` at the end of the notes, under `heading`, in place of what an earlier import put
/// there. What staff have written above the heading stays. What they have written below it stays as
/// long as `text` is unchanged.
pub fn put_section(manifest: &mut Value, heading: &str, text: &str) {
    let notes = manifest["notes"].as_str().unwrap_or_default();
    let own = notes.split_once(heading).map_or(notes, |(own, _)| own).trim_end();
    let section = format!("{heading}\n{}", text.trim());
    if text.trim().is_empty() || notes.contains(&format!("{section}\n")) {
        return;
    }
    let gap = if own.is_empty() { "" } else { "\n\n" };
    let mut whole = format!("{own}{gap}{section}");
    if whole.chars().count() > LONGEST {
        // The cut never reaches what staff have written.
        let kept = (LONGEST - 1).max(own.chars().count());
        whole = whole.chars().take(kept).chain(['…']).take(LONGEST).collect();
    }
    manifest["notes"] = whole.into();
}
