use std::collections::HashSet;
use std::fmt;

use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{CharityDrive, Item, KindSpec};
use crate::time::Instant;
use crate::{Digest, Finding, Id, IdOf, Manifest, Ref};

/// Cosmetics made with a partner. Its ticket, licence, artwork and sign-offs are for staff only.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TieIn {
    #[schemars(length(min = 1))]
    pub partner: String,
    #[schemars(length(min = 1))]
    pub items: Vec<IdOf<Item>>,
    /// Where the partner's approval is recorded.
    #[schemars(length(min = 1))]
    pub approval_ticket: String,
    /// The one platform that its items may appear on.
    pub platform: Option<Id>,
    /// Whether it changes how the game plays. A tie-in must not.
    #[serde(default)]
    pub gameplay_stats_affected: bool,
    pub licence: Option<Licence>,
    /// The pictures that reviewers see. An approval covers exactly these files.
    #[serde(default)]
    pub artwork: Vec<Digest>,
    /// The capacities in which it must be signed off, besides those in the settings.
    #[serde(default)]
    pub sign_offs: Vec<Capacity>,
    /// The drive that gets its proceeds, which makes it cause-led.
    pub drive: Option<IdOf<CharityDrive>>,
}

impl TieIn {
    /// Whether `refs` hold `manifest`, whose spec this is, or one of its items.
    pub fn is_touched(&self, manifest: &Manifest, refs: &HashSet<&Ref>) -> bool {
        refs.contains(&manifest.reference)
            || self.items.iter().any(|item| refs.contains(&item.to_ref()))
    }
}

/// When and where the items may be offered or awarded. What is left out is not limited.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Licence {
    pub start: Option<Instant>,
    /// Not included.
    pub end: Option<Instant>,
    #[serde(default)]
    pub regions: Vec<Id>,
}

impl Licence {
    /// How long before its end staff are warned.
    const NOTICE: TimeDelta = TimeDelta::days(30);

    pub fn has_expired(&self, now: Instant) -> bool {
        self.end.is_some_and(|end| end <= now)
    }

    pub fn expires_soon(&self, now: Instant) -> bool {
        !self.has_expired(now) && self.has_expired(now + Self::NOTICE)
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Capacity {
    Legal,
    Brand,
    Platform,
}

impl Capacity {
    pub const ALL: [Self; 3] = [Self::Legal, Self::Brand, Self::Platform];
}

impl fmt::Display for Capacity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl KindSpec for TieIn {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        match self.licence {
            Some(Licence { start: Some(start), end: Some(end), .. }) if end <= start => {
                vec![Finding::invalid("/spec/licence/end", "the end must come after the start")]
            }
            _ => Vec::new(),
        }
    }

    fn deliver(&self, spec: &mut Map<String, Value>) {
        for staff_only in ["approvalTicket", "licence", "artwork", "signOffs"] {
            spec.remove(staff_only);
        }
    }
}
