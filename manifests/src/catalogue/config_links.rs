//! The references in configs' values, which only their types can tell from other text.

use std::collections::HashMap;

use super::Catalogue;
use crate::kinds::Config;
use crate::links::{Follow, Guide};
use crate::{Budget, Link, Manifest, Ref};

#[derive(Debug, Default)]
pub(super) struct ConfigLinks {
    /// The references that snapshots follow, by config.
    delivered: HashMap<Ref, Vec<Link>>,
    /// Every reference, but only for the configs whose type can hold more than snapshots follow.
    all: HashMap<Ref, Vec<Link>>,
    /// How many steps of the budget it took to find them.
    steps: u64,
}

impl ConfigLinks {
    /// Fails with the config at which `allowed` steps ran out.
    fn within(catalogue: &Catalogue, allowed: u64) -> Result<Self, Ref> {
        let budget = Budget::of(allowed);
        let mut links = Self::default();
        let mut guides = HashMap::new();
        for (config, spec) in catalogue.of_kind::<Config>() {
            let Some((config_type, type_spec)) = catalogue.find(&spec.r#type) else { continue };
            let guide = guides
                .entry(&config_type.reference)
                .or_insert_with(|| Guide::pruned(&type_spec.schema));
            let find = |follow| guide.find(&spec.value, "/spec/value", follow, &budget);
            links.delivered.insert(config.reference.clone(), find(Follow::AsSnapshotsDo));
            if guide.hides_some_from_snapshots() {
                links.all.insert(config.reference.clone(), find(Follow::All));
            }
            if budget.is_spent() {
                return Err(config.reference.clone());
            }
        }
        Ok(Self { steps: allowed - budget.left(), ..links })
    }
}

impl Catalogue {
    /// The manifests that `manifest` names, and that a snapshot carries with it.
    pub fn links<'a>(&'a self, manifest: &'a Manifest) -> impl Iterator<Item = &'a Link> {
        let in_value = manifest
            .spec_as::<Config>()
            .and_then(|_| self.config_links().delivered.get(&manifest.reference));
        manifest.links().iter().chain(in_value.into_iter().flatten())
    }

    /// Every manifest that `manifest` names, also in places that snapshots do not follow.
    pub fn mentions<'a>(&'a self, manifest: &'a Manifest) -> impl Iterator<Item = &'a Link> {
        let in_value = manifest.spec_as::<Config>().and_then(|_| {
            let ConfigLinks { all, delivered, .. } = self.config_links();
            all.get(&manifest.reference).or_else(|| delivered.get(&manifest.reference))
        });
        manifest.links().iter().chain(in_value.into_iter().flatten())
    }

    pub fn steps_to_follow_configs(&self) -> u64 {
        self.config_links().steps
    }

    /// Finds the references of a catalogue that is only proposed, before anything asks for them.
    /// Fails with the config at which `allowed` steps ran out.
    pub fn follow_configs_within(&self, allowed: u64) -> Result<(), Ref> {
        if self.config_links.get().is_none() {
            let _ = self.config_links.set(ConfigLinks::within(self, allowed)?);
        }
        Ok(())
    }

    /// Finds the references with no limit on the steps, since what was published must always compile to the same snapshot.
    fn config_links(&self) -> &ConfigLinks {
        self.config_links.get_or_init(|| {
            ConfigLinks::within(self, u64::MAX).expect("no catalogue takes 2^64 steps")
        })
    }
}
