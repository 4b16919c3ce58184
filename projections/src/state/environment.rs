use std::collections::{BTreeMap, BTreeSet};

use events::event::{Content, Freeze};
use events::{Actor, EnvironmentId, FreezeId, UserId};
use imbl::OrdMap;
use manifests::kinds::Capacity;
use manifests::time::Instant;
use manifests::{Catalogue, Edit, Ref};

use super::Change;

/// One stage of a game, at its latest release.
#[derive(Debug, Clone, PartialEq)]
pub struct Environment {
    pub id: EnvironmentId,
    /// How many people must approve a change.
    pub approvals: u8,
    /// 0 before the first.
    pub release: u32,
    pub catalogue: Catalogue,
    /// They outlast releases, even one that removes the manifest, until someone lifts them.
    pub stops: OrdMap<Ref, Stop>,
    /// Those that have ended stay until the next is declared.
    pub freezes: BTreeMap<FreezeId, Freeze>,
    pub epoch: u32,
    /// The position of the last event that affects its delivery.
    pub log_position: u64,
    /// The position of the event that created it.
    pub(crate) created_at: u64,
    /// The release that last wrote each manifest.
    pub(crate) versions: OrdMap<Ref, u32>,
    /// Who has written or removed each manifest since a reviewed release last did.
    pub(crate) unreviewed: OrdMap<Ref, BTreeSet<UserId>>,
    /// The events of a release whose `release.published` is still to come.
    pub(crate) staged: Edit,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Stop {
    pub reason: String,
    pub by: Actor,
    pub at: Instant,
}

impl Environment {
    /// Before its first release. `position` is that of the event that creates it.
    pub fn new(id: EnvironmentId, approvals: u8, position: u64) -> Self {
        Self {
            id,
            approvals,
            release: 0,
            catalogue: Catalogue::default(),
            stops: OrdMap::new(),
            freezes: BTreeMap::new(),
            epoch: 0,
            log_position: position,
            created_at: position,
            versions: OrdMap::new(),
            unreviewed: OrdMap::new(),
            staged: Edit::default(),
        }
    }

    /// This environment once `edit` is its next release, closed by the event at `position`.
    #[must_use]
    pub fn released(&self, edit: &Edit, position: u64) -> Self {
        let release = self.release + 1;
        let mut versions = self.versions.clone();
        for (reference, manifest) in edit.entries() {
            match manifest {
                Some(_) => versions.insert(reference.clone(), release),
                None => versions.remove(reference),
            };
        }
        Self {
            id: self.id.clone(),
            release,
            catalogue: self.catalogue.edited(edit),
            stops: self.stops.clone(),
            freezes: self.freezes.clone(),
            log_position: position,
            versions,
            unreviewed: self.unreviewed.clone(),
            staged: Edit::default(),
            ..*self
        }
    }

    /// Notes who stands behind the refs that `change` has published.
    pub(super) fn note_authors(&mut self, change: &Change) {
        for reference in change.content.edit.refs() {
            if change.approvals.is_empty() {
                self.unreviewed.entry(reference.clone()).or_default().extend(&change.authors);
            } else {
                self.unreviewed.remove(reference);
            }
        }
    }

    /// Who made the refs of `edit` what they are here, with nobody's approval.
    pub fn unreviewed_authors(&self, edit: &Edit) -> BTreeSet<UserId> {
        edit.refs()
            .filter_map(|reference| self.unreviewed.get(reference))
            .flatten()
            .copied()
            .collect()
    }

    /// An environment that needs no approval needs no sign-off. So a change that lowers its
    /// approvals to 0 needs every sign-off that its manifests ask for.
    pub fn sign_offs(&self, content: &Content) -> BTreeSet<Capacity> {
        match (self.approvals, content.approvals) {
            (0, _) => BTreeSet::new(),
            (_, Some(0)) => {
                &self.catalogue.sign_offs(&content.edit) | &self.catalogue.all_sign_offs()
            }
            _ => self.catalogue.sign_offs(&content.edit),
        }
    }

    /// The version that each ref that `edit` touches has now.
    pub fn bases(&self, edit: &Edit) -> BTreeMap<Ref, u32> {
        edit.refs()
            .filter_map(|reference| Some((reference.clone(), *self.versions.get(reference)?)))
            .collect()
    }

    /// The refs of `content` that a release has changed since it was written.
    pub fn overtaken(&self, content: &Content) -> Vec<Ref> {
        let moved_on =
            |reference: &&Ref| self.versions.get(*reference) != content.bases.get(*reference);
        content.edit.refs().filter(moved_on).cloned().collect()
    }
}
