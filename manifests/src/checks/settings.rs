//! Platforms, regions and cells are spelt as the settings spell them.

use std::collections::HashSet;

use super::{Scope, hints};
use crate::kinds::{Item, Mode, Pricing, Settings, SignatureMode, Spec, TieIn};
use crate::read::affordable_hint;
use crate::{Budget, Catalogue, Finding, Id};

pub(super) const UNDECLARED: &str = "undeclared";

pub(super) fn more_than_one(scope: Scope) -> Vec<Finding> {
    let catalogue = scope.catalogue;
    let mut all = catalogue.of_kind::<Settings>().map(|(manifest, _)| &manifest.reference);
    let Some(first) = all.next() else { return Vec::new() };
    let message = format!("an environment has one settings manifest; merge this with {first}");
    all.map(|duplicate| {
        Finding::error("duplicate-settings", "/id", &message).about(duplicate).with(first)
    })
    .collect()
}

pub(super) fn undeclared(scope: Scope) -> Vec<Finding> {
    let Some((_, settings)) = scope.catalogue.settings() else { return Vec::new() };
    let platforms = &Declared::new(&settings.platforms, "platform");
    let regions = &Declared::new(&settings.regions, "region");
    let cells = &Declared::new(&settings.cells, "cell");
    let mut findings = Vec::new();
    for manifest in scope.current() {
        let mut check = |declared: &Declared, path: &str, index: Option<usize>, id: &Id| {
            let Some(message) = declared.refusal(id) else { return };
            let path = index.map_or(path.into(), |index| format!("{path}/{index}"));
            findings.push(Finding::error(UNDECLARED, path, message).about(&manifest.reference));
        };
        let tie_in = manifest.spec_as::<TieIn>();
        let licensed = tie_in
            .and_then(|tie_in| tie_in.licence.as_ref())
            .map_or(&[][..], |licence| &licence.regions);
        for (declared, path, ids) in [
            (platforms, "/audience/platforms", &manifest.audience.platforms[..]),
            (regions, "/audience/regions", &manifest.audience.regions),
            (regions, "/spec/licence/regions", licensed),
        ] {
            ids.iter().enumerate().for_each(|(index, id)| check(declared, path, Some(index), id));
        }
        let regional = Pricing::of(manifest).map_or(&[][..], |pricing| pricing.regional);
        for (index, price) in regional.iter().enumerate() {
            if let Some(id) = &price.region {
                check(regions, &format!("/spec/regionalPrices/{index}/region"), None, id);
            }
        }
        match manifest.spec() {
            Spec::TieIn(TieIn { platform: Some(id), .. }) => {
                check(platforms, "/spec/platform", None, id);
            }
            Spec::Item(Item { cell: Some(id), .. })
            | Spec::Mode(Mode { cell: Some(id), .. })
            | Spec::SignatureMode(SignatureMode { cell: Some(id), .. }) => {
                check(cells, "/spec/cell", None, id);
            }
            _ => {}
        }
    }
    findings
}

/// A fuller message for a finding of [`undeclared`], if `budget` can pay for it.
pub(super) fn with_what_is_declared(
    catalogue: &Catalogue,
    finding: &Finding,
    budget: &Budget,
) -> Option<String> {
    let (_, settings) = catalogue.settings()?;
    if finding.path.ends_with("/attribute") {
        let declared = settings.attributes.keys().map(Id::as_str);
        let hint = affordable_hint(hints::written(catalogue, finding)?, declared, budget);
        return Some(format!("{}{hint}", finding.message));
    }
    let lists = [
        (&settings.platforms, "platform"),
        (&settings.regions, "region"),
        (&settings.cells, "cell"),
    ];
    // Each field that is checked against a list is named for it.
    let (ids, noun) = lists.into_iter().find(|(_, noun)| finding.path.contains(noun))?;
    let id: Id = hints::written(catalogue, finding)?.parse().ok()?;
    if !budget.spend_on_a_hint(ids.len() as u64) {
        return None;
    }
    let why = Settings::undeclared(ids, noun, &id)?;
    Some(why + &affordable_hint(id.as_str(), ids.iter().map(Id::as_str), budget))
}

/// One of the settings' lists, with a set for look-ups, since it may be long and every manifest is
/// checked against it.
struct Declared<'a> {
    known: HashSet<&'a Id>,
    noun: &'static str,
}

impl<'a> Declared<'a> {
    fn new(ids: &'a [Id], noun: &'static str) -> Self {
        Self { known: ids.iter().collect(), noun }
    }

    fn refusal(&self, id: &Id) -> Option<String> {
        let is_allowed = self.known.is_empty() || self.known.contains(id);
        (!is_allowed).then(|| format!("{id} is not among the {}s in the settings", self.noun))
    }
}
