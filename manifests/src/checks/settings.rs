//! Platforms, regions and cells are spelt as the settings spell them.

use std::collections::HashSet;

use crate::kinds::{Item, Mode, Settings, SignatureMode, Spec, TieIn};
use crate::read::affordable_hint;
use crate::time::Instant;
use crate::{Budget, Catalogue, Finding, Id};

pub(super) fn more_than_one(catalogue: &Catalogue, _: Instant) -> Vec<Finding> {
    let mut all = catalogue.of_kind::<Settings>().map(|(manifest, _)| &manifest.reference);
    let Some(first) = all.next() else { return Vec::new() };
    let message = format!("an environment has one settings manifest; merge this with {first}");
    all.map(|duplicate| {
        Finding::error("duplicate-settings", "/id", &message).about(duplicate).with(first)
    })
    .collect()
}

pub(super) fn undeclared(catalogue: &Catalogue, _: Instant) -> Vec<Finding> {
    let Some((_, settings)) = catalogue.settings() else { return Vec::new() };
    let platforms = &Declared::new(&settings.platforms, "platform");
    let regions = &Declared::new(&settings.regions, "region");
    let cells = &Declared::new(&settings.cells, "cell");
    let hints = Budget::default();
    let mut findings = Vec::new();
    for manifest in catalogue.manifests() {
        let mut check = |declared: &Declared, path: &str, index: Option<usize>, id: &Id| {
            let Some(message) = declared.refusal(id, &hints) else { return };
            let path = index.map_or(path.into(), |index| format!("{path}/{index}"));
            findings.push(Finding::error("undeclared", path, message).about(&manifest.reference));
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

/// One of the settings' lists, with a set for look-ups, since it may be long and every manifest is
/// checked against it.
struct Declared<'a> {
    ids: &'a [Id],
    known: HashSet<&'a Id>,
    noun: &'static str,
}

impl<'a> Declared<'a> {
    fn new(ids: &'a [Id], noun: &'static str) -> Self {
        Self { ids, known: ids.iter().collect(), noun }
    }

    fn refusal(&self, id: &Id, hints: &Budget) -> Option<String> {
        if self.ids.is_empty() || self.known.contains(id) {
            return None;
        }
        if !hints.spend_on_a_hint(self.ids.len() as u64) {
            return Some(format!("{id} is not among the {}s in the settings", self.noun));
        }
        let why = Settings::undeclared(self.ids, self.noun, id)?;
        Some(why + &affordable_hint(id.as_str(), self.ids.iter().map(Id::as_str), hints))
    }
}
