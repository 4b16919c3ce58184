//! Acting on many manifests at once.

use events::ChangeId;
use manifests::bulk::Action;
use manifests::schedule::Zone;
use manifests::time::Civil;
use manifests::{Digest, Extent, Id, Ref};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{LikeFindings, ManifestFilter, NamedRef, Page};

/// `POST E/bulk`. Give one of `refs`, `filter` and `template`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BulkRequest {
    #[schemars(length(max = 20_000))]
    pub refs: Option<Vec<Ref>>,
    /// All that `GET E/manifests` would list.
    pub filter: Option<ManifestFilter>,
    /// A template to copy from.
    pub template: Option<Id>,
    pub action: Action,
    /// The open change to build on and to add to. By default it is the caller's draft, which is
    /// opened if there is none.
    pub change: Option<ChangeId>,
    /// The `digest` of the preview. With it the edits are saved, if they are still the same. Without
    /// it the answer is the preview.
    pub confirm: Option<Digest>,
}

/// `POST E/bulk/priced-in`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BulkSelection {
    #[schemars(length(max = 20_000))]
    pub refs: Vec<Ref>,
    /// An open change to apply first.
    pub change: Option<ChangeId>,
}

/// What an action would do. Its items are a page of the manifests that it affects.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BulkPreview {
    /// Covers each manifest that would be written or removed, as it is and as it would be.
    pub digest: Digest,
    /// How many manifests would be written or removed.
    pub edits: usize,
    /// How many of those have the same fields altered by the change already. The action adds to that.
    pub altered_already: usize,
    #[serde(flatten)]
    pub rows: Page<BulkRow>,
    pub skipped: Vec<SkippedManifests>,
    /// The findings that the whole change would then have, with the first 3 of each sort.
    pub findings: Vec<LikeFindings>,
    /// For a copy: what leads it.
    pub lead: Option<LeadingCopy>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BulkRow {
    /// The manifest as it is now, or for a copy, the one that is copied.
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    pub effect: BulkEffect,
    /// The copy, if it is one.
    pub copy: Option<NamedRef>,
    /// The fields that differ, apart from the schedule.
    pub fields: Vec<BulkField>,
    /// When it runs, if that differs.
    pub timing: Option<BulkTiming>,
    /// Sentences on what its fields do not show.
    pub notes: Vec<String>,
}

/// What happens to one manifest. One that `follows` moves with another, and needs no edit. One that
/// is `offered` could be copied, and is not chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum BulkEffect {
    Edited,
    Removed,
    Follows,
    Copied,
    Offered,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BulkField {
    /// A JSON Pointer.
    pub path: String,
    /// Null where there is nothing.
    pub before: Value,
    /// Null where there will be nothing.
    pub after: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BulkTiming {
    pub before: WhenItRuns,
    /// Null for a copy that is not chosen.
    pub after: Option<WhenItRuns>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WhenItRuns {
    /// Its schedule in plain words.
    pub when: String,
    /// Its first window, or if it has always recurred, its next.
    pub window: Option<Extent>,
}

/// The manifests that an action leaves alone for one reason.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SkippedManifests {
    pub why: String,
    pub manifests: Vec<NamedRef>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LeadingCopy {
    /// The manifest that it is a copy of.
    pub source: NamedRef,
    pub name: String,
    pub start: Civil,
    /// Whose clock `start` is on.
    pub zone: Option<Zone>,
}

/// A new title for a draft called `old` that gains an edit called `added`, so that the title does
/// not mislead an approver. `None` if `old` already covers the edit. Both titles start with a verb.
pub fn widened_title(old: &str, added: &str) -> Option<String> {
    const MORE: &str = ", and more";
    let subject = added.split_once(' ').map_or(added, |(_, subject)| subject);
    // A count names no manifest: "Retire 200 offers" is more than "Reprice 200 offers".
    let is_a_count = subject.starts_with(|letter: char| letter.is_ascii_digit());
    let is_told = old.ends_with(MORE) || old == added || !is_a_count && old.ends_with(subject);
    (!is_told).then(|| old.chars().take(300 - MORE.len()).collect::<String>() + MORE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_action_on_as_many_manifests_widens_the_title() {
        let old = "Reprice 200 offers";
        assert_eq!(
            widened_title(old, "Retire 200 offers").unwrap(),
            "Reprice 200 offers, and more"
        );
        assert_eq!(widened_title(old, old), None);
    }
}
