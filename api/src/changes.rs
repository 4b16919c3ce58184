//! Changes: opening, reviewing, merging and publishing them.

use std::collections::BTreeMap;

use events::access::Grants;
use events::event::{AcceptedRisk, Content, Freeze};
use events::{Actor, ChangeId, EnvironmentId, UserId, ZoneAdoption};
pub use events::{ChangeState, Returned};
use manifests::kinds::Capacity;
use manifests::time::{Instant, Moment, ZoneName};
use manifests::{
    Catalogue, Difference, Digest, Edit, Finding, Id, Manifest, Ref, Severity, Trusted,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// `POST E/changes`, and `PUT /v1/changes/{id}` with the digest in `If-Match`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangeRequest {
    #[schemars(length(min = 1, max = 300))]
    pub title: String,
    /// Whole manifests, new or replacing those with the same ref.
    #[serde(default)]
    pub put: Vec<Value>,
    #[serde(default)]
    pub remove: Vec<Ref>,
    pub adopt_zones: Option<ZoneAdoption>,
    /// For each manifest that was read before it was edited, the `release` that it had then, or 0
    /// if it did not exist. If it has moved on, the change is overtaken from the start.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "almanac-ref" }))]
    pub bases: BTreeMap<Ref, u32>,
}

/// `PATCH /v1/changes/{id}`: alters the entries that it names, and leaves the rest.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Amendment {
    #[schemars(length(min = 1, max = 300))]
    pub title: Option<String>,
    /// One that equals what is published drops out of the change.
    #[serde(default)]
    pub put: Vec<Value>,
    #[serde(default)]
    pub remove: Vec<Ref>,
    /// To take out of the change, so that they stay as they are published.
    #[serde(default)]
    pub restore: Vec<Ref>,
    /// As when opening a change. It counts for the refs that the change does not hold yet.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "almanac-ref" }))]
    pub bases: BTreeMap<Ref, u32>,
}

/// `POST E/checks`: what would be said of these manifests. Nothing is stored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trial {
    #[serde(default)]
    pub put: Vec<Value>,
    #[serde(default)]
    pub remove: Vec<Ref>,
    /// An open change that they would be added to.
    pub change: Option<ChangeId>,
}

/// `POST /v1/changes/{id}/approve`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    /// Of the content that the approver saw.
    pub digest: Digest,
    /// One that the approver holds and the change needs. It makes the approval a sign-off.
    pub capacity: Option<Capacity>,
    #[schemars(length(min = 1, max = 10_000))]
    pub comment: Option<String>,
}

/// `POST /v1/changes/{id}/reject`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Rejection {
    #[schemars(length(min = 1, max = 10_000))]
    pub comment: Option<String>,
}

/// `POST /v1/changes/{id}/request-changes`, which returns it to draft.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RequestedChanges {
    /// What must change.
    #[schemars(length(min = 1, max = 10_000))]
    pub comment: String,
}

/// `POST /v1/changes/{id}/comments`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Comment {
    #[schemars(length(min = 1, max = 10_000))]
    pub text: String,
}

/// `POST /v1/changes/{id}/publish`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Publication {
    /// Of the content that the publisher saw. If the change has been edited since, nothing is published.
    pub digest: Option<Digest>,
    /// One for each code and ref among the change's risks.
    #[serde(default)]
    pub accept: Vec<AcceptedRisk>,
    /// When to publish it, if not now.
    pub at: Option<Moment>,
}

/// An item of `GET E/changes?state=&open=`, newest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangeSummary {
    pub id: ChangeId,
    pub game: Id,
    pub environment: Id,
    pub title: String,
    pub state: ChangeState,
    /// Also its ETag.
    pub digest: Digest,
    /// All who wrote any of it, the opener first. None of them may approve it.
    pub authors: Vec<UserId>,
    /// Who approved this digest.
    pub approvals: Vec<UserId>,
    pub approvals_needed: u8,
    /// What its tie-ins need. Each counts as an approval too.
    #[serde(default)]
    pub sign_offs: Vec<SignOff>,
    /// How many manifests it puts or removes.
    pub manifests: usize,
    pub opened_at: Instant,
    pub updated_at: Instant,
    /// The release that it became.
    pub release: Option<u32>,
    /// When it is to be published.
    pub publish_at: Option<Instant>,
    /// Why it was not published at the time that was set.
    pub suspended: Option<String>,
    /// Why it will not be published at `publishAt`, as things stand.
    #[serde(default)]
    pub blocked: Option<String>,
    /// Who rejected it or asked for changes, until it is submitted again.
    #[serde(default)]
    pub returned: Option<Returned>,
    /// Whether the console keeps its author's other edits out of it: it has been submitted or reopened,
    /// or is a rollback or a promotion.
    #[serde(default)]
    pub standalone: bool,
}

impl ChangeSummary {
    pub fn environment_id(&self) -> EnvironmentId {
        EnvironmentId { game: self.game.clone(), name: self.environment.clone() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SignOff {
    pub capacity: Capacity,
    /// Null while it is awaited.
    pub by: Option<UserId>,
}

/// `POST E/rollback`, which opens a change.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Rollback {
    /// The release to return to.
    pub release: u32,
    /// Only these. Without them, everything.
    #[schemars(length(min = 1))]
    pub refs: Option<Vec<Ref>>,
}

/// `POST E/promote`, which opens a change in `E`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Promotion {
    /// Another environment of the game.
    pub from: Id,
    /// Only these, with what they name. One that `from` lacks is removed. Without them, all that
    /// `from` has, and nothing is removed.
    #[schemars(length(min = 1))]
    pub refs: Option<Vec<Ref>>,
}

/// The query that asks for one page of a change, a comparison or what differs since a review. With
/// none of these parameters, the answer is whole.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    /// The most manifests on the page: 100 by default, and 0 for the totals alone.
    #[schemars(range(max = 1000))]
    pub limit: Option<usize>,
    /// The `next` of the page before. It is refused with 409 once what it pages has changed.
    pub cursor: Option<String>,
    /// One kind, or several with commas between.
    pub kind: Option<String>,
    /// Words that must each be in a manifest's ref, name, description or tags, in any case.
    #[schemars(length(max = 300))]
    pub q: Option<String>,
    /// Only the manifests that are written, or only those that are removed.
    pub only: Option<Only>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Only {
    Put,
    Remove,
}

/// How many manifests all the pages hold, as `kind`, `q` and `only` narrow them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Totals {
    pub put: usize,
    pub remove: usize,
    /// How many of them are on earlier pages.
    pub earlier: usize,
}

impl Totals {
    pub fn manifests(self) -> usize {
        self.put + self.remove
    }
}

/// The totals of a change. Its findings and overtaken refs are counted however it is narrowed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ChangeTotals {
    #[serde(flatten)]
    pub entries: Totals,
    pub errors: usize,
    pub risks: usize,
    pub warnings: usize,
    pub overtaken: usize,
}

impl ChangeTotals {
    pub fn new(entries: Totals, findings: &[Finding], overtaken: &[Ref]) -> Self {
        let count =
            |severity| findings.iter().filter(|finding| finding.severity == severity).count();
        Self {
            entries,
            errors: count(Severity::Error),
            risks: count(Severity::Risk),
            warnings: count(Severity::Warning),
            overtaken: overtaken.len(),
        }
    }
}

/// `GET /v1/changes/{id}`, and the answer to every command on a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangeView {
    #[serde(flatten)]
    pub summary: ChangeSummary,
    #[serde(deserialize_with = "Trusted::list")]
    pub put: Vec<Manifest>,
    pub remove: Vec<Ref>,
    /// The pinned zones whose rules it replaces.
    pub adopt_zones: Vec<ZoneName>,
    /// The number of approvals that the environment needs once this is published.
    pub lowers_approvals_to: Option<u8>,
    /// The refs that another release has changed since it was written. Revising brings it up to
    /// date.
    pub overtaken: Vec<Ref>,
    /// Worst first. A closed change has none. Every page has all the errors and risks, and only its
    /// own warnings.
    pub findings: Vec<Finding>,
    pub diff: Vec<Difference>,
    /// The `cursor` of the next page, if this is a page and another follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// Present if this is a page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub totals: Option<ChangeTotals>,
}

impl ChangeView {
    /// The view of a change against `before`, with no findings and not overtaken.
    pub fn new(summary: ChangeSummary, content: &Content, before: &Catalogue) -> Self {
        Self::of_part(summary, content, &content.edit, before)
    }

    /// Like `new`, but it holds and compares only the entries of `part`.
    pub fn of_part(
        summary: ChangeSummary,
        content: &Content,
        part: &Edit,
        before: &Catalogue,
    ) -> Self {
        Self {
            summary,
            put: part.put.clone(),
            remove: part.remove.clone(),
            adopt_zones: content.edit.zones.keys().cloned().collect(),
            lowers_approvals_to: content.approvals,
            overtaken: Vec::new(),
            findings: Vec::new(),
            diff: part.diff(before),
            next: None,
            totals: None,
        }
    }

    /// Whether another release has overtaken it, even if this holds only its totals.
    pub fn is_overtaken(&self) -> bool {
        self.totals.map_or(self.overtaken.len(), |totals| totals.overtaken) > 0
    }
}

/// An item of `GET /v1/changes/{id}/conflicts`: a manifest that has overtaken the change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conflict {
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// What the change was written against.
    #[serde(deserialize_with = "Trusted::optional")]
    pub base: Option<Manifest>,
    #[serde(deserialize_with = "Trusted::optional")]
    pub published: Option<Manifest>,
    /// The release that wrote `published`, or 0 if one removed it.
    pub release: u32,
    /// From the one to the other.
    pub diff: Vec<Difference>,
    /// Where both changed the same thing. All other edits of both are kept.
    pub clashes: Vec<Clash>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Clash {
    /// A JSON Pointer into the merged manifest. It is empty where the choice is of the whole.
    pub path: String,
    /// What the change would have there, or null for nothing.
    pub mine: Value,
    /// What the release would have there.
    pub theirs: Value,
}

/// `POST /v1/changes/{id}/update`: takes in the releases that have overtaken a change.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Update {
    /// Of the content that the choices were made for.
    pub digest: Option<Digest>,
    /// One for each clash of each conflict.
    #[serde(default)]
    pub choices: Vec<Choice>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// That of the conflict. A choice does not count against a later release.
    pub release: u32,
    pub path: String,
    pub keep: Keep,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Keep {
    Mine,
    Theirs,
}

/// `GET /v1/changes/{id}/since-review`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SinceReview {
    /// Null if the change is closed, or has not been edited or submitted since a review.
    pub review: Option<EarlierReview>,
    /// From what the change would have published then to what it would now.
    pub diff: Vec<Difference>,
    /// On a page, the manifests of `diff` as the change would now leave them.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "Trusted::list")]
    pub put: Vec<Manifest>,
    /// The `cursor` of the next page, if this is a page and another follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// Present if this is a page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub totals: Option<Totals>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EarlierReview {
    /// The caller, if they have reviewed it.
    pub by: Actor,
    pub at: Instant,
}

/// `POST /v1/hindrances`: a step that an administrator is about to take. Nothing is stored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct IntendedStep {
    pub game: Option<Id>,
    /// With `game`, and with `freeze` or `approvals`.
    pub environment: Option<Id>,
    pub freeze: Option<Freeze>,
    pub approvals: Option<u8>,
    /// With `grants`, the roles that they would be left with.
    pub user: Option<UserId>,
    pub grants: Option<Grants>,
}

impl IntendedStep {
    pub fn within(EnvironmentId { game, name }: EnvironmentId) -> Self {
        Self { game: Some(game), environment: Some(name), ..Self::default() }
    }
}

/// The query of `GET E/compare`. A release that is left out is the latest.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sides {
    /// Of `E`.
    pub release: Option<u32>,
    /// The environment to compare it with: `E` itself by default.
    pub base: Option<Id>,
    pub base_release: Option<u32>,
}

/// `GET E/compare`: what would make the base as `E` is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub release: u32,
    pub base: Id,
    pub base_release: u32,
    #[serde(deserialize_with = "Trusted::list")]
    pub put: Vec<Manifest>,
    pub remove: Vec<Ref>,
    pub diff: Vec<Difference>,
    /// The `cursor` of the next page, if this is a page and another follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// Present if this is a page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub totals: Option<Totals>,
}

/// An item of `GET /v1/changes/{id}/activity`, oldest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Activity {
    pub position: u64,
    pub time: Instant,
    /// The event's type, such as `change.approved`.
    pub r#type: String,
    pub actor: Actor,
    pub comment: Option<String>,
    /// Of a sign-off.
    pub capacity: Option<Capacity>,
}
