//! What players read is in all of their languages, and says what the source says.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Step;
use super::overridden::Shift;
use crate::text::some_of;
use crate::translations::{Text, TextFinder, Translated, left_behind, translated};
use crate::{Catalogue, Finding, Kind, Language, Manifest, listed};

/// Warns of missing translations. The languages are those of the settings, or if they list none,
/// those that other manifests of the same kind have.
pub(super) fn missing(step: &Step) -> Vec<Finding> {
    let mut finder = TextFinder::new(step.after);
    let declared = step.after.target_languages();
    let lacking = |manifest: &Manifest| {
        let wanted =
            if declared.is_empty() { in_use(step.after, manifest) } else { declared.clone() };
        wanted.first()?;
        let texts = finder.texts(manifest.json());
        let holds = |holder: &Manifest, text: &Text, language: &Language| {
            let translation = holder.json().pointer(&text.path_in(language.as_str()));
            translation.is_some_and(serde_json::Value::is_string)
        };
        let has = |text: &Text, language: &Language| holds(manifest, text, language);
        // A repricing, or the import of one language, is not to blame for what was missing before.
        if let Some(old) = step.before.get(&manifest.reference) {
            let loses = |text: &Text| {
                wanted.iter().any(|language| holds(old, text, language) && !has(text, language))
            };
            if finder.texts(old.json()) == texts && !texts.iter().any(loses) {
                return None;
            }
        }
        let is_whole = |language: &&Language| texts.iter().all(|text| has(text, language));
        let languages: Vec<_> = wanted.iter().filter(|language| !is_whole(language)).collect();
        let lacked =
            texts.iter().filter(|text| !languages.iter().all(|language| has(text, language)));
        warning(manifest, &some_of(lacked.map(Text::label), "and"), &languages)
    };
    step.written().filter_map(lacking).collect()
}

/// The languages of the manifest's kind, or for one that alters others, those of its targets.
fn in_use(catalogue: &Catalogue, manifest: &Manifest) -> Vec<Language> {
    let mut languages: BTreeSet<_> = catalogue.totals().languages_of(manifest.kind()).collect();
    for sourced in manifest.alterations() {
        let targets = sourced.alteration.targets.iter().filter_map(|target| catalogue.get(target));
        languages.extend(targets.flat_map(|target| target.translations.keys()));
    }
    languages.into_iter().cloned().collect()
}

/// Warns of an override that leaves a manifest in fewer languages than it had.
pub(super) fn shifted(shift: &Shift) -> Vec<Finding> {
    let had = shift.old.translations.keys().filter(|language| is_in(shift.old, language));
    let lost: Vec<_> = had.filter(|language| !is_in(shift.new, language)).collect();
    let texts = if shift.new.description.is_some() { "name and description" } else { "name" };
    Vec::from_iter(warning(shift.new, texts, &lost))
}

fn is_in(manifest: &Manifest, language: &Language) -> bool {
    manifest.translations.get(language).is_some_and(|translation| {
        translation.name.is_some()
            && (translation.description.is_some() || manifest.description.is_none())
    })
}

fn warning(manifest: &Manifest, texts: &str, languages: &[&Language]) -> Option<Finding> {
    languages.first()?;
    let message = format!("give the {texts} in {} too", listed(languages, "and"));
    Some(
        Finding::warning("missing-translation", "/translations", message)
            .about(&manifest.reference),
    )
}

/// Warns of the translations that the change makes stale.
pub(super) fn stale(step: &Step) -> Vec<Finding> {
    let made_stale = |manifest: &Manifest| {
        let mut stale = stale_in(step.after, manifest);
        stale.first()?;
        if let Some(old) = step.before.get(&manifest.reference) {
            let already = stale_in(step.before, old);
            let already: HashSet<_> =
                already.iter().map(|text| (text.language, &text.key)).collect();
            stale.retain(|text| !already.contains(&(text.language, &text.key)));
        }
        stale.first()?;
        let languages: BTreeSet<_> = stale.iter().map(|text| text.language).collect();
        let keys: BTreeSet<_> =
            stale.iter().map(|text| text.key.trim_start_matches("spec/")).collect();
        let message = format!(
            "the source of {} has changed since it was translated into {}; translate it again, or confirm that the translation is still right",
            some_of(keys, "and"),
            listed(languages, "and"),
        );
        Some(
            Finding::warning("stale-translation", "/translations", message)
                .about(&manifest.reference),
        )
    };
    step.written().filter_map(made_stale).collect()
}

fn stale_in<'a>(catalogue: &Catalogue, manifest: &'a Manifest) -> Vec<Translated<'a>> {
    let mut texts = translated(manifest.json());
    texts.retain(|text| catalogue.origins.is_stale(manifest, text));
    texts
}

/// Refuses to move the rows of a list from under their translations.
fn misplaced(step: &Step) -> Vec<Finding> {
    let fault = |manifest: &Manifest| {
        let old = step.before.get(&manifest.reference)?;
        let mut wrong = left_behind(old.json(), manifest.json());
        wrong.retain(|one| one.misleads);
        let path = &wrong.first()?.path;
        let languages: BTreeSet<_> = wrong.iter().map(|one| &one.language).collect();
        let keys: BTreeSet<_> =
            wrong.iter().map(|one| one.key.trim_start_matches("spec/")).collect();
        let message = format!(
            "rows have moved, so in {} players would read another row's text at {}; move the translations too, as the form's arrows do",
            listed(languages, "and"),
            some_of(keys, "and"),
        );
        Some(Finding::error("misplaced-translation", path, message).about(&manifest.reference))
    };
    step.written().filter_map(fault).collect()
}

/// Refuses a translation of what is not a text, since a game would then act differently in one
/// language. Warns of one that a game could not show, and of one whose source is gone.
pub(super) fn unfit(step: &Step) -> Vec<Finding> {
    let catalogue = step.after;
    let mut finder = TextFinder::new(catalogue);
    let mut findings = misplaced(step);
    // What counts as a text also turns on a config's type, and on what a patch is applied to.
    let mut subjects: BTreeSet<_> = step.written().map(|manifest| &manifest.reference).collect();
    let types = step.written().filter(|manifest| manifest.kind() == Kind::ConfigType);
    let configs = types.flat_map(|own| catalogue.mentioning(&own.reference));
    subjects.extend(configs.filter(|user| user.kind() == Kind::Config).map(|user| &user.reference));
    let alters = |user: &&Manifest| matches!(user.kind(), Kind::Override | Kind::Experiment);
    let users = subjects.iter().flat_map(|target| catalogue.mentioning(target)).filter(alters);
    let users: Vec<_> = users.map(|user| &user.reference).collect();
    subjects.extend(users);
    for manifest in subjects.into_iter().filter_map(|subject| catalogue.get(subject)) {
        let mut found = not_texts(&mut finder, manifest);
        for sourced in manifest.alterations() {
            let patch = sourced.alteration.patch.as_ref();
            if patch.is_some_and(|patch| patch["translations"].is_object()) {
                let targets =
                    sourced.alteration.targets.iter().filter_map(|one| catalogue.get(one));
                let results =
                    targets.filter_map(|target| target.altered([&sourced.alteration]).ok());
                let faults = results.flat_map(|result| not_texts(&mut finder, &result));
                found.extend(
                    faults.take(1).map(|fault| fault.under(&format!("{}/patch", sourced.path))),
                );
            }
        }
        findings.extend(found.into_iter().map(|fault| fault.about(&manifest.reference)));
    }
    for manifest in step.written() {
        let found = unshowable(&mut finder, manifest, step.before.get(&manifest.reference));
        findings.extend(found.into_iter().map(|fault| fault.about(&manifest.reference)));
    }
    findings
}

fn is_of_own_spec(text: &Translated) -> bool {
    text.path.starts_with("/translations/") && text.key.starts_with("spec/")
}

fn not_texts(finder: &mut TextFinder, manifest: &Manifest) -> Vec<Finding> {
    if manifest.translations.values().all(|translation| translation.spec.is_empty()) {
        return Vec::new();
    }
    let keys: HashSet<_> = finder.texts(manifest.json()).into_iter().map(|text| text.key).collect();
    let mut wrong = translated(manifest.json());
    wrong.retain(|text| is_of_own_spec(text) && text.source.is_some() && !keys.contains(&text.key));
    let fault = |Translated { key, path, .. }: Translated| {
        let message = format!("{key} is not a text that players read; remove its translation");
        Finding::error("not-a-text", path, message)
    };
    wrong.into_iter().map(fault).collect()
}

/// The faults of those translations in `manifest` that are not as they were in `old`.
fn unshowable(
    finder: &mut TextFinder,
    manifest: &Manifest,
    old: Option<&Manifest>,
) -> Vec<Finding> {
    let before = old.map(|old| translated(old.json())).unwrap_or_default();
    let before: HashMap<_, _> = before.iter().map(|text| (&text.path, text)).collect();
    let mut written = translated(manifest.json());
    written.retain(|text| before.get(&text.path).copied() != Some(text));
    if written.is_empty() {
        return Vec::new();
    }
    let texts = finder.texts(manifest.json());
    let texts: HashMap<_, _> = texts.iter().map(|text| (&text.key, text)).collect();
    let fault = |one: &Translated| {
        if one.source.is_none() && is_of_own_spec(one) {
            let message = format!("there is no {} to translate; remove its translation", one.key);
            return Some(Finding::warning("unused-translation", &one.path, message));
        }
        let message = texts.get(&one.key)?.fault(one.translation)?;
        Some(Finding::warning("unfit-translation", &one.path, message))
    };
    written.iter().filter_map(fault).collect()
}
