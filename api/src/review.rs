//! A large change summed up: its manifests grouped by what changed, and its findings by their sort.

use manifests::{Difference, Finding, Kind, Manifest, Ref, Severity, Trusted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Totals;

/// `GET /v1/changes/{id}/groups`. Removals come first, and then the smallest groups.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChangeGroups {
    pub items: Vec<ChangeGroup>,
    /// How many groups all the pages hold.
    pub groups: usize,
    /// How many of them are on earlier pages.
    pub earlier: usize,
    pub next: Option<String>,
}

/// The manifests of one kind to which a change does the same sort of thing, with a page of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChangeGroup {
    /// Names it in `GET /v1/changes/{id}/groups/{group}`.
    pub id: String,
    pub kind: Kind,
    pub effect: GroupEffect,
    /// The fields that are edited in each of them.
    pub fields: Vec<EditedField>,
    pub totals: Totals,
    /// How many of all its manifests depart from its pattern. They come first.
    pub unusual: usize,
    pub rows: Vec<GroupRow>,
    /// The differences of `rows`, in their order.
    pub diff: Vec<Difference>,
    /// The manifests of `rows`, as the change leaves them.
    #[serde(deserialize_with = "Trusted::list")]
    pub put: Vec<Manifest>,
    /// The `cursor` of the group's next page.
    pub next: Option<String>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum GroupEffect {
    Removed,
    Edited,
    Added,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EditedField {
    /// A JSON Pointer, with `*` for each place in a list.
    pub path: String,
    /// The least and the greatest percentage by which it moves in the whole group, if it is a number.
    pub percent: Option<[f64; 2]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroupRow {
    #[serde(rename = "ref")]
    pub reference: Ref,
    /// JSON Pointers to where it departs from the group's pattern. An empty one means that it has
    /// other entries or fields than the rest.
    pub unusual: Vec<String>,
    /// Those of its differences that take one number to another.
    pub numbers: Vec<MovedNumber>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MovedNumber {
    /// That of its difference.
    pub path: String,
    /// The currency or the item that it counts.
    pub unit: Option<String>,
    /// Null if it was 0.
    pub percent: Option<f64>,
}

/// The query of `GET /v1/changes/{id}/findings`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FindingsWanted {
    pub severity: Option<Severity>,
    #[schemars(length(max = 100))]
    pub code: Option<String>,
    /// How many findings of each sort to pass over.
    pub skip: Option<usize>,
    /// The most findings of each sort: 3 by default.
    #[schemars(range(max = 1000))]
    pub limit: Option<usize>,
}

/// An item of `GET /v1/changes/{id}/findings`: the findings of one severity and code.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LikeFindings {
    pub severity: Severity,
    pub code: String,
    /// How many there are, in `findings` or not.
    pub count: usize,
    pub findings: Vec<Finding>,
}

impl LikeFindings {
    /// So many like findings are listed one by one. More are folded into a line.
    pub const FEW: usize = 3;

    /// Sorts `findings`, worst first, and otherwise keeps their order.
    pub fn of(findings: impl IntoIterator<Item = Finding>) -> Vec<Self> {
        let mut sorts: Vec<Self> = Vec::new();
        for finding in findings {
            let is_like =
                |sort: &Self| sort.severity == finding.severity && sort.code == finding.code;
            if let Some(place) = sorts.iter().position(is_like) {
                sorts[place].count += 1;
                sorts[place].findings.push(finding);
            } else {
                let place = sorts.partition_point(|sort| sort.severity <= finding.severity);
                let sort = Self {
                    severity: finding.severity,
                    code: finding.code.clone(),
                    count: 1,
                    findings: vec![finding],
                };
                sorts.insert(place, sort);
            }
        }
        sorts
    }
}
