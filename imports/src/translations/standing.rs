//! How far each text of a catalogue is translated.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use api::{Coverage, KindCoverage, LanguageCoverage, TextCounts, TextFilter, TextState, TextView};
use manifests::time::Instant;
use manifests::translations::{Text, TextFinder, Translated, translated};
use manifests::{Catalogue, Kind, Language, Manifest, Ref};

/// The translations that one manifest holds.
pub(super) struct Held<'a> {
    catalogue: &'a Catalogue,
    manifest: &'a Manifest,
    /// By language, and then by key.
    translations: HashMap<&'a str, HashMap<String, Translated<'a>>>,
}

impl<'a> Held<'a> {
    pub fn by(manifest: &'a Manifest, catalogue: &'a Catalogue) -> Self {
        let mut translations = HashMap::<_, HashMap<_, _>>::new();
        for text in translated(manifest.json()) {
            translations.entry(text.language).or_default().insert(text.key.clone(), text);
        }
        Self { catalogue, manifest, translations }
    }

    /// The state of `text` in `language`, with its translation.
    pub fn of(&self, text: &Text, language: &str) -> (TextState, Option<&'a str>) {
        let held = self.translations.get(language).and_then(|texts| texts.get(&text.key));
        match held.filter(|held| !held.translation.is_empty()) {
            None => (TextState::Missing, None),
            Some(held) if self.catalogue.origins.is_stale(self.manifest, held) => {
                (TextState::Stale, Some(held.translation))
            }
            Some(held) => (TextState::Translated, Some(held.translation)),
        }
    }
}

/// What is under embargo at `now`, with all that could give it away: whatever names it, such as an
/// override of it or the pass of a season, and the members of an embargoed rotation.
fn embargoed(catalogue: &Catalogue, now: Instant) -> HashSet<&Ref> {
    let mut wanted: Vec<_> = catalogue.embargoed().filter(|own| !own.is_revealed(now)).collect();
    let rotations = wanted.iter().filter(|own| own.kind() == Kind::Rotation);
    let members =
        rotations.flat_map(|own| own.links()).filter_map(|link| catalogue.get(&link.target));
    let members: Vec<_> = members
        .filter(|member| {
            let rotations = catalogue.rotations(member);
            !rotations.is_empty() && rotations.iter().all(|own| !own.is_revealed(now))
        })
        .collect();
    wanted.extend(members);
    let mut hidden = HashSet::new();
    while let Some(manifest) = wanted.pop() {
        if hidden.insert(&manifest.reference) {
            wanted.extend(catalogue.mentioning(&manifest.reference));
        }
    }
    hidden
}

pub fn coverage(catalogue: &Catalogue, now: Instant) -> Coverage {
    let source = catalogue.source_language();
    let declared = catalogue.target_languages();
    let in_use = catalogue.manifests().flat_map(|manifest| manifest.translations.keys());
    let others: BTreeSet<_> =
        in_use.filter(|own| **own != source && !declared.contains(own)).collect();
    let unmeasured = |language: &Language| LanguageCoverage {
        language: language.clone(),
        declared: declared.contains(language),
        total: TextCounts::default(),
        kinds: Vec::new(),
    };
    let mut languages: Vec<_> = declared.iter().chain(others).map(unmeasured).collect();
    let mut by_kind = vec![BTreeMap::<Kind, TextCounts>::new(); languages.len()];

    let hidden = embargoed(catalogue, now);
    let mut embargoed = 0;
    let mut finder = TextFinder::new(catalogue);
    for manifest in catalogue.manifests() {
        let texts = finder.texts(manifest.json());
        let held = Held::by(manifest, catalogue);
        if hidden.contains(&manifest.reference) {
            embargoed += texts.len();
        }
        for (own, kinds) in languages.iter_mut().zip(&mut by_kind) {
            for text in &texts {
                let (state, _) = held.of(text, own.language.as_str());
                own.total.count(state);
                kinds.entry(manifest.kind()).or_default().count(state);
            }
        }
    }
    for (own, kinds) in languages.iter_mut().zip(by_kind) {
        own.kinds = kinds.into_iter().map(|(kind, counts)| KindCoverage { kind, counts }).collect();
    }
    Coverage { source, languages, embargoed }
}

/// The texts that `filter` picks, in the order of their refs. Each manifest is read when it is reached.
pub fn listing<'a>(
    catalogue: &'a Catalogue,
    filter: &'a TextFilter,
    now: Instant,
) -> impl Iterator<Item = TextView> + 'a {
    let language = super::spelt_as_declared(&filter.language, catalogue);
    let hidden = embargoed(catalogue, now);
    let mut finder = TextFinder::new(catalogue);
    let manifests = catalogue.manifests().filter(move |manifest| {
        filter.kind.is_none_or(|kind| kind == manifest.kind())
            && filter.reference.as_ref().is_none_or(|own| *own == manifest.reference)
    });
    let views = manifests.flat_map(move |manifest| {
        let held = Held::by(manifest, catalogue);
        let view = |text: Text| {
            let (state, translation) = held.of(&text, language.as_str());
            filter.only.is_none_or(|only| only.includes(state)).then(|| TextView {
                reference: manifest.reference.clone(),
                name: manifest.name.clone(),
                label: text.label(),
                key: text.key,
                about: text.about,
                source: text.source,
                translation: translation.map(String::from),
                state,
                longest: text.longest,
                embargoed: hidden.contains(&manifest.reference),
            })
        };
        finder.texts(manifest.json()).into_iter().filter_map(view).collect::<Vec<_>>()
    });
    let sought = filter.q.as_deref().map(str::to_lowercase);
    views.filter(move |view| {
        sought.as_deref().is_none_or(|sought| {
            let reference = view.reference.to_string();
            let mut texts = [&reference, &view.source].into_iter().chain(&view.translation);
            texts.any(|text| text.to_lowercase().contains(sought))
        })
    })
}
