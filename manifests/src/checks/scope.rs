//! Which manifests a change can affect, so that the checks need look at no others.
//!
//! A check that takes its manifests from a [`Scope`] must judge each by itself, reading whatever
//! else it needs from the catalogue. Whatever it reads must be an edge in [`Subjects::of`].

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::overridden::{Layer, Overrides, Stack, Version};
use super::{charity, skus};
use crate::catalogue::Lookup;
use crate::kinds::{OfKind, TieIn};
use crate::loot::Plan;
use crate::time::{Instant, Span};
use crate::{Catalogue, Edit, Id, Kind, Link, Manifest, Ref};

/// The manifests whose findings may name what a change touches, or may differ after it.
pub(super) enum Subjects {
    Everything,
    Only {
        /// These are judged, both plain and with any of their overrides.
        refs: BTreeSet<Ref>,
        /// The overrides and experiments that are judged in all of their targets. An edit of one offer
        /// makes its sale one of `refs`, but not one of these.
        overriders: BTreeSet<Ref>,
        /// The SKUs whose prices are compared under overrides.
        skus: BTreeSet<Lookup>,
    },
}

impl Subjects {
    pub fn of(edit: &Edit, before: &Catalogue, after: &Catalogue) -> Self {
        let touches_settings = edit.refs().any(|touched| touched.kind == Kind::Settings);
        if touches_settings || !before.has_the_zones_of(after) {
            return Self::Everything;
        }
        let versions = |reference: &Ref| [before.get(reference), after.get(reference)];
        let touched = || edit.refs().flat_map(versions).flatten();
        let mut moved = after.with_all_timed_by(before, edit.refs());
        // A segment decides which overrides one player can get together.
        let segments = after.with_all_segments_around(edit.refs()).into_iter();
        moved.extend(
            segments
                .flat_map(|segment| after.mentioning(segment))
                .map(|user| user.reference.clone()),
        );

        // Every override counts here, since too many subjects do no harm.
        let plan = Plan { catalogue: after, now: Span::ALWAYS.from };
        let loot = loot_among(moved.iter().flat_map(versions).flatten(), plan);

        // A licence binds whoever hands out its items, and so does the drive of a cause-led tie-in.
        let drives = edit.refs().filter(|touched| touched.kind == Kind::CharityDrive);
        let giving = drives.flat_map(|drive| after.mentioning(drive));
        let tie_ins = touched().chain(giving).filter_map(Manifest::spec_as::<TieIn>);
        let licensed = tie_ins.flat_map(|tie_in| &tie_in.items).map(|item| item.to_ref());
        let mut named = with_all_sold_around(licensed.chain(loot.iter().cloned()), plan);
        named.extend(moved.iter().cloned());
        let mut affected: Vec<_> = named.iter().flat_map(|name| after.mentioning(name)).collect();

        // A cause-led tie-in answers for whatever sells its items. This is the only step from an offer
        // down to an item, since most offers name the game's currency.
        let sold = touched().flat_map(|seller| charity::items_sold_by(seller, plan));
        for item in sold.chain(plan.with_contents(loot)).collect::<BTreeSet<_>>() {
            let is_cause_led = |holder: &&Manifest| {
                holder.spec_as::<TieIn>().is_some_and(|tie_in| tie_in.drive.is_some())
            };
            affected.extend(after.look_up(Lookup::Licensing(item)).filter(is_cause_led));
        }

        let skus = moved.iter().flat_map(versions).flatten().flat_map(Lookup::skus_of);
        let skus: BTreeSet<_> = skus.collect();
        affected.extend(skus.into_iter().flat_map(|sku| after.look_up(sku)));

        let spellings: BTreeSet<_> = edit.refs().map(Ref::in_lower_case).collect();
        affected.extend(spellings.into_iter().flat_map(|spelling| after.spellings_of(spelling)));

        // An override that is over is judged again once something names it.
        let links = touched()
            .flat_map(|manifest| after.mentions(manifest).chain(before.mentions(manifest)));
        let links = links.filter(|link| link.target.kind.is_of_targeting());
        affected.extend(links.filter_map(|link| after.get(&link.target)));

        let mut refs = moved.clone();
        refs.extend(affected.into_iter().map(|manifest| manifest.reference.clone()));
        let overriders = overriders_affected(&refs, &moved, &named, after);
        let moved: Vec<_> = moved.iter().flat_map(versions).flatten().collect();
        refs.extend(overridden_affected(&moved, after));
        Self::Only { refs, overriders, skus: skus::under_overrides(&moved, [before, after]) }
    }
}

/// The loot tables and boxes among `moved`, and the tables that the overrides among them alter.
fn loot_among<'a>(moved: impl Iterator<Item = &'a Manifest>, plan: Plan) -> BTreeSet<Ref> {
    let mut loot = BTreeSet::new();
    for manifest in moved {
        if manifest.kind() == Kind::LootTable || plan.opened_by(&manifest.reference).is_some() {
            loot.insert(manifest.reference.clone());
        } else if manifest.kind().is_of_targeting() {
            let named = manifest.links().iter().map(|link| &link.target);
            loot.extend(named.filter(|named| named.kind == Kind::LootTable).cloned());
        }
    }
    loot
}

/// `inner`, and what an offer can sell them in: loot boxes with their tables, passes and DLC.
fn with_all_sold_around(inner: impl Iterator<Item = Ref>, plan: Plan) -> BTreeSet<Ref> {
    let mut all = plan.with_containers(inner);
    let sellers = all.iter().flat_map(|sold| plan.catalogue.look_up(Lookup::Selling(sold.clone())));
    let holders = sellers.filter(|seller| seller.kind() != Kind::Offer);
    let holders: Vec<_> = holders.map(|holder| holder.reference.clone()).collect();
    all.extend(holders);
    all
}

/// The overrides and experiments that have moved, and those whose patches name something in `named`.
fn overriders_affected(
    affected: &BTreeSet<Ref>,
    moved: &BTreeSet<Ref>,
    named: &BTreeSet<Ref>,
    after: &Catalogue,
) -> BTreeSet<Ref> {
    let is_in_a_patch = |link: &Link| link.path.contains("/patch/") && named.contains(&link.target);
    let overriders = affected.iter().filter(|overrider| {
        overrider.kind.is_of_targeting()
            && (moved.contains(overrider)
                || after
                    .get(overrider)
                    .is_some_and(|found| found.links().iter().any(is_in_a_patch)))
    });
    let ids: HashSet<_> = named.iter().map(|reference| reference.id.as_str()).collect();
    let of_configs = after
        .look_up(Lookup::Patching("value".into()))
        .filter(|overrider| ids_in_configs_of(overrider, after).iter().any(|id| ids.contains(id)));
    overriders.chain(of_configs.map(|overrider| &overrider.reference)).cloned().collect()
}

/// The manifests whose overridden results are judged against what has `moved`, though they do not
/// name it.
fn overridden_affected(moved: &[&Manifest], after: &Catalogue) -> BTreeSet<Ref> {
    let links = || moved.iter().flat_map(|manifest| manifest.links()).map(|link| &link.target);
    // An item must not be made exclusive while it is sold, nor a mode lose a feature that is required.
    let rulesets = links().filter(|named| named.kind == Kind::SignatureMode);
    let bases = rulesets.filter_map(|ruleset| after.mode_of(after.get(ruleset)?));
    let relied_on = links().filter(|named| matches!(named.kind, Kind::Item | Kind::Mode));
    let relied_on: BTreeSet<_> = relied_on.chain(bases.map(|base| &base.reference)).collect();
    // A ladder's ranks hold in seasons that it does not name.
    let moves_a_season = moved.iter().any(|manifest| manifest.kind() == Kind::Season);
    let ladders = after.all(Kind::Ladder).take_while(|_| moves_a_season);
    let suspects = relied_on.into_iter().chain(ladders.map(|ladder| &ladder.reference));
    let is_overridden =
        |suspect: &&Ref| after.look_up(Lookup::Altering((*suspect).clone())).next().is_some();
    suspects.filter(is_overridden).cloned().collect()
}

/// Every text that could be the id of a reference in a config that `overrider` patches. Only the
/// config's type can tell which are, and that is too costly to ask for every change.
pub(super) fn ids_in_configs_of<'a>(
    overrider: &'a Manifest,
    catalogue: &'a Catalogue,
) -> Vec<&'a str> {
    let targets = overrider.links().iter().filter(|link| link.target.kind == Kind::Config);
    let manifests = targets.filter_map(|link| catalogue.get(&link.target)).chain([overrider]);
    let mut values: Vec<_> = manifests.map(|manifest| &manifest.json()["spec"]).collect();
    let mut texts = Vec::new();
    while let Some(value) = values.pop() {
        match value {
            Value::String(text) => texts.push(text.as_str()),
            Value::Array(items) => values.extend(items),
            Value::Object(fields) => {
                texts.extend(fields.keys().map(String::as_str));
                values.extend(fields.values());
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    texts.into_iter().filter_map(|text| text.rsplit('/').next()).collect()
}

/// A catalogue at an instant, with the manifests of it that are to be judged.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub catalogue: &'a Catalogue,
    pub subjects: &'a Subjects,
    pub overrides: &'a Overrides,
    /// An overridden result, which is then the only subject.
    pub version: Option<&'a Version>,
    pub now: Instant,
}

impl<'a> Scope<'a> {
    pub fn includes(self, reference: &Ref) -> bool {
        match self.subjects {
            Subjects::Everything => true,
            Subjects::Only { refs, .. } => refs.contains(reference),
        }
    }

    /// The subjects, in the order of their refs.
    pub fn manifests(self) -> impl Iterator<Item = &'a Manifest> {
        let kinds = if self.version.is_some() { &[] } else { Kind::ALL };
        let version = self.version.map(|version| &version.manifest);
        kinds.iter().flat_map(move |kind| self.all(*kind)).chain(version)
    }

    /// The subjects, less the overrides and experiments that are history, and so must not block a change.
    pub fn current(self) -> impl Iterator<Item = &'a Manifest> {
        self.manifests().filter(move |manifest| !self.overrides.is_history(manifest))
    }

    /// The subjects of one kind.
    pub fn all(self, kind: Kind) -> Box<dyn Iterator<Item = &'a Manifest> + 'a> {
        if let Some(Version { manifest, .. }) = self.version {
            return Box::new((manifest.kind() == kind).then_some(manifest).into_iter());
        }
        let Subjects::Only { refs, .. } = self.subjects else {
            return Box::new(self.catalogue.all(kind));
        };
        let from_first = refs.range(Ref { kind, id: Id::least() }..);
        let of_kind = from_first.take_while(move |reference| reference.kind == kind);
        Box::new(of_kind.filter_map(move |reference| self.catalogue.get(reference)))
    }

    /// The subjects of one kind, each with its spec.
    pub fn of_kind<S: OfKind + 'static>(self) -> impl Iterator<Item = (&'a Manifest, &'a S)> {
        self.all(S::KIND).filter_map(|manifest| Some((manifest, manifest.spec_as()?)))
    }

    /// The references of a subject. Of an overridden result, these are the ones that its patches bring.
    pub fn mentions(self, subject: &'a Manifest) -> impl Iterator<Item = &'a Link> {
        let plain = self.version.is_none().then(|| self.catalogue.mentions(subject));
        plain
            .into_iter()
            .flatten()
            .chain(self.version.into_iter().flat_map(|version| &version.mentions))
    }

    /// Those of [`Self::mentions`] that are not also references of an override, where they are judged.
    pub fn own_mentions(self, subject: &'a Manifest) -> impl Iterator<Item = &'a Link> {
        let is_own = self.version.is_none() || subject.kind() == Kind::Config;
        self.mentions(subject).filter(move |_| is_own)
    }

    /// This scope with `version` as its only subject.
    pub fn only(self, version: &'a Version) -> Self {
        Self { version: Some(version), ..self }
    }

    /// The manifests of which some overridden result is to be judged, in the order of their refs.
    pub fn overridden(self) -> Vec<(&'a Manifest, Rc<Stack>)> {
        let catalogue = self.catalogue;
        let (mut targets, overriders): (BTreeSet<Ref>, Vec<&Manifest>) = match self.subjects {
            Subjects::Everything => {
                let all = catalogue.all(Kind::Experiment).chain(catalogue.all(Kind::Override));
                (BTreeSet::new(), all.collect())
            }
            Subjects::Only { refs, overriders, .. } => {
                (refs.clone(), overriders.iter().filter_map(|own| catalogue.get(own)).collect())
            }
        };
        for overrider in overriders {
            let layers = self.overrides.layers_of(overrider);
            targets.extend(layers.iter().flat_map(Layer::targets).cloned());
        }
        let stacks = targets.iter().filter_map(|target| {
            let stack = self.overrides.on(target)?;
            Some((catalogue.get(target)?, stack))
        });
        stacks.collect()
    }

    /// Whether `target` is to be judged with these `layers`.
    pub fn judges<'l>(
        self,
        target: &Manifest,
        mut layers: impl Iterator<Item = &'l Layer>,
    ) -> bool {
        let Subjects::Only { overriders, .. } = self.subjects else { return true };
        self.includes(&target.reference)
            || layers.any(|layer| overriders.contains(&layer.source.reference))
    }
}
