//! Platforms, regions and cells are spelt as the settings spell them.

use crate::kinds::{Item, Mode, Settings, SignatureMode, Spec, TieIn};
use crate::read::did_you_mean;
use crate::time::Instant;
use crate::{Catalogue, Finding, Id};

pub(super) fn more_than_one(catalogue: &Catalogue, _: Instant) -> Vec<Finding> {
    let mut all = catalogue.of_kind::<Settings>().map(|(manifest, _)| &manifest.reference);
    let Some(first) = all.next() else { return Vec::new() };
    let message = format!("an environment has one settings manifest; merge this with {first}");
    all.map(|it| Finding::error("duplicate-settings", "/id", &message).about(it).with(first))
        .collect()
}

pub(super) fn undeclared(catalogue: &Catalogue, _: Instant) -> Vec<Finding> {
    let Some((_, settings)) = catalogue.settings() else { return Vec::new() };
    let (platforms, regions) = ((&settings.platforms, "platform"), (&settings.regions, "region"));
    let mut findings = Vec::new();
    for manifest in catalogue.manifests() {
        let mut check =
            |(declared, noun): (&Vec<Id>, &str), path: &str, index: Option<usize>, id: &Id| {
                let Some(why) = Settings::undeclared(declared, noun, id) else { return };
                let hint = did_you_mean(id.as_str(), declared.iter().map(Id::as_str));
                let path = index.map_or(path.into(), |index| format!("{path}/{index}"));
                findings.push(
                    Finding::error("undeclared", path, why + &hint).about(&manifest.reference),
                );
            };
        let tie_in = manifest.spec_as::<TieIn>();
        let licensed = tie_in.and_then(|it| it.licence.as_ref()).map_or(&[][..], |it| &it.regions);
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
                check((&settings.cells, "cell"), "/spec/cell", None, id);
            }
            _ => {}
        }
    }
    findings
}
