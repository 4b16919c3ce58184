//! What players read is in all of their languages.

use super::Step;
use crate::{Finding, Kind, Language, Manifest, listed};

/// Warns of missing translations. The languages are those of the settings, or if they list none,
/// those that other manifests of the same kind have.
pub(super) fn missing(step: &Step) -> Vec<Finding> {
    let declared = step.after.settings().map_or(&[][..], |(_, settings)| &settings.languages);
    let findings = step
        .written()
        .filter(|manifest| is_shown_to_players(manifest.kind()))
        .filter_map(|manifest| {
            let in_use = step.after.totals().languages_of(manifest.kind());
            let wanted = declared.iter().chain(in_use.filter(|_| declared.is_empty()));
            let lacking: Vec<_> = wanted.filter(|language| !is_in(manifest, language)).collect();
            let texts =
                if manifest.description.is_some() { "name and description" } else { "name" };
            let message = format!("give the {texts} in {} too", listed(&lacking, "and"));
            (!lacking.is_empty()).then(|| {
                Finding::warning("missing-translation", "/translations", message)
                    .about(&manifest.reference)
            })
        });
    findings.collect()
}

fn is_shown_to_players(kind: Kind) -> bool {
    !matches!(
        kind,
        Kind::Config | Kind::ConfigType | Kind::GameFeature | Kind::Rotation | Kind::Settings
    )
}

fn is_in(manifest: &Manifest, language: &Language) -> bool {
    manifest.translations.get(language).is_some_and(|translation| {
        translation.name.is_some()
            && (translation.description.is_some() || manifest.description.is_none())
    })
}
