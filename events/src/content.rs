//! What a change holds, and how one save alters it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use manifests::time::{ZoneName, ZoneRules};
use manifests::{Digest, Edit, Manifest, Ref};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::encoding::Bulky;
use crate::event::ChangeRevised;
use crate::{ChangeId, EnvironmentId};

/// All that an approval covers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Content {
    pub environment: EnvironmentId,
    pub title: String,
    pub edit: Edit,
    /// The release that had last written each touched ref. A ref that did not exist is absent.
    pub bases: BTreeMap<Ref, u32>,
    /// A lower number of approvals for the environment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approvals: Option<u8>,
}

/// How one save alters a change's content. What it does not name stays as it was.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alteration {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Manifests that the change now puts, in place of any entry that it had for their refs.
    pub put: Vec<Manifest>,
    /// Refs that the change now removes, in place of any entry that it had for them.
    pub remove: Vec<Ref>,
    /// Refs that the change no longer touches.
    pub drop: Vec<Ref>,
    /// The bases that differ. 0 takes a ref's base away.
    pub bases: BTreeMap<Ref, u32>,
    /// All the zone rules that the change adopts, if those differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zones: Option<BTreeMap<ZoneName, Arc<ZoneRules>>>,
}

impl Content {
    /// The SHA-256 of the content as RFC 8785 JSON.
    pub fn digest(&self) -> Digest {
        Digest::of(self.canonical())
    }

    /// Whether the two are logged as the same bytes, and so have the same digest.
    fn is_logged_like(&self, other: &Self) -> bool {
        let mut puts = self.edit.put.iter().zip(&other.edit.put);
        self.edit.put.len() == other.edit.put.len()
            && puts.all(|(one, other)| are_logged_alike(one, other))
            && self.bases == other.bases
            && self.hollow() == other.hollow()
    }
}

/// `2.0` and `2` are different JSON values, and the log writes both as `2`.
fn are_logged_alike(one: &Manifest, other: &Manifest) -> bool {
    one == other || one.canonical() == other.canonical()
}

impl Alteration {
    /// The alteration that turns `before` into exactly `after`. There is none if, for example, the
    /// entries of `after` are not in the order of their refs.
    pub fn between(before: &Content, after: &Content) -> Option<Self> {
        let mut alteration = Self {
            title: (after.title != before.title).then(|| after.title.clone()),
            zones: (after.edit.zones != before.edit.zones).then(|| after.edit.zones.clone()),
            ..Self::default()
        };
        let mut unmatched: BTreeMap<_, _> = before.edit.entries().collect();
        for (reference, now) in after.edit.entries() {
            match (unmatched.remove(reference), now) {
                (Some(Some(was)), Some(now)) if are_logged_alike(was, now) => {}
                (_, Some(now)) => alteration.put.push(now.clone()),
                (Some(None), None) => {}
                (_, None) => alteration.remove.push(reference.clone()),
            }
        }
        alteration.drop = unmatched.into_keys().cloned().collect();
        if after.bases != before.bases {
            let base_in =
                |content: &Content, reference: &Ref| *content.bases.get(reference).unwrap_or(&0);
            alteration.bases = (before.bases.keys().chain(after.bases.keys()))
                .filter(|reference| base_in(before, reference) != base_in(after, reference))
                .map(|reference| (reference.clone(), base_in(after, reference)))
                .collect();
        }

        let mut altered = before.clone();
        alteration.apply(&mut altered);
        altered.is_logged_like(after).then_some(alteration)
    }

    /// Alters `content`, and leaves its entries in the order of their refs.
    pub fn apply(&self, content: &mut Content) {
        let put = self.put.iter().map(|manifest| &manifest.reference);
        let named: BTreeSet<_> = put.chain(&self.remove).chain(&self.drop).collect();
        let edit = &mut content.edit;
        edit.put.retain(|manifest| !named.contains(&manifest.reference));
        edit.put.extend(self.put.iter().cloned());
        edit.put.sort_by(|one, other| one.reference.cmp(&other.reference));
        edit.remove.retain(|reference| !named.contains(reference));
        edit.remove.extend(self.remove.iter().cloned());
        edit.remove.sort();
        if let Some(zones) = &self.zones {
            edit.zones.clone_from(zones);
        }
        for (reference, &release) in &self.bases {
            match release {
                0 => content.bases.remove(reference),
                _ => content.bases.insert(reference.clone(), release),
            };
        }
        if let Some(title) = &self.title {
            content.title.clone_from(title);
        }
    }
}

impl ChangeRevised {
    /// The event of a save. It holds the alteration, unless the whole content is no larger.
    pub fn between(change: ChangeId, before: &Content, after: Content) -> Self {
        let whole = after.canonical();
        let alteration = Alteration::between(before, &after)
            .filter(|alteration| alteration.canonical().len() < whole.len());
        let content = alteration.is_none().then(|| after.into());
        Self { change, digest: Digest::of(whole), content, alteration: alteration.map(Arc::new) }
    }

    /// The change's content after this save. `None` if the event holds both forms, or neither.
    pub fn content_after(&self, mut before: Arc<Content>) -> Option<Arc<Content>> {
        match (&self.content, &self.alteration) {
            (Some(whole), None) => Some(whole.clone()),
            (None, Some(alteration)) => {
                alteration.apply(Arc::make_mut(&mut before));
                Some(before)
            }
            (Some(_), Some(_)) | (None, None) => None,
        }
    }
}

/// Raises `change.revised` from schema 1, in which every save held the whole content.
pub(crate) fn always_whole(data: &mut Map<String, Value>) -> Result<(), String> {
    let is_whole = data.contains_key("content") && !data.contains_key("alteration");
    is_whole.then_some(()).ok_or_else(|| "that schema holds the whole content".into())
}
