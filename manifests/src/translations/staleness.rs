//! Which translations were made from another source text than today's.
//!
//! Two records tell. A **mark** in the manifest names the source of one translation. An import or a
//! confirmation writes it, so it is reviewed and promoted with the rest. For any other translation, the
//! catalogue remembers the source that an edit replaced while it left the translation alone. That
//! follows from the releases, so it covers older logs too, and no author's manifest is rewritten. A
//! promotion turns what is remembered into marks, since the next environment has other releases.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use imbl::OrdMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::keys::{Translated, put, translated};
use crate::{Catalogue, Digest, Edit, Manifest, Ref};

/// The field of a manifest that holds its marks, by language and key. Only staff get it.
pub const MARKS: &str = "translatedFrom";

/// The start of a text's SHA-256.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Fingerprint(u32);

impl Fingerprint {
    fn of(text: &str) -> Self {
        let [first, second, third, fourth, ..] = Digest::of(text).0;
        Self(u32::from_be_bytes([first, second, third, fourth]))
    }
}

/// Records in a manifest's JSON that `translation` was made from `source`. The mark names both, so it
/// lapses when someone rewrites the translation.
pub fn mark(manifest: &mut Value, language: &str, key: &str, source: &str, translation: &str) {
    put(manifest, &[MARKS, language, key], written_mark(Fingerprint::of(source), translation));
}

/// Whether a manifest's JSON records that `translation` was made from `source`.
pub fn is_confirmed(
    manifest: &Value,
    language: &str,
    key: &str,
    source: &str,
    translation: &str,
) -> bool {
    manifest[MARKS][language][key] == written_mark(Fingerprint::of(source), translation)
}

fn written_mark(source: Fingerprint, translation: &str) -> Value {
    format!("{:08x}:{:08x}", source.0, Fingerprint::of(translation).0).into()
}

fn mark_of<'a>(manifest: &'a Manifest, text: &Translated) -> Option<&'a str> {
    manifest.json()[MARKS][text.language][&text.key].as_str()
}

fn marked_origin(manifest: &Manifest, text: &Translated) -> Option<Fingerprint> {
    let read = |hex: &str| u32::from_str_radix(hex, 16).ok().map(Fingerprint);
    let (source, translation) = mark_of(manifest, text)?.split_once(':')?;
    read(source).filter(|_| read(translation) == Some(Fingerprint::of(text.translation)))
}

/// The replaced sources in one manifest, by language and key.
type Replaced = BTreeMap<String, BTreeMap<String, Fingerprint>>;

/// What a catalogue remembers of the sources of its translations.
#[derive(Debug, Clone, Default)]
pub struct Origins(OrdMap<Ref, Arc<Replaced>>);

impl Serialize for Origins {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().map(|(reference, replaced)| (reference, &**replaced)))
    }
}

impl<'de> Deserialize<'de> for Origins {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let all = BTreeMap::<Ref, Replaced>::deserialize(from)?.into_iter();
        Ok(Self(all.map(|(reference, replaced)| (reference, Arc::new(replaced))).collect()))
    }
}

impl Origins {
    /// Whether `text`, a translation in `manifest`, was made from another source than it has now.
    pub fn is_stale(&self, manifest: &Manifest, text: &Translated) -> bool {
        let known = self.origin(manifest, text).zip(text.source);
        known.is_some_and(|(origin, source)| origin != Fingerprint::of(source))
    }

    /// The source that `text` was made from, if there is a record of it.
    fn origin(&self, manifest: &Manifest, text: &Translated) -> Option<Fingerprint> {
        marked_origin(manifest, text).or_else(|| self.remembered(manifest, text))
    }

    fn remembered(&self, manifest: &Manifest, text: &Translated) -> Option<Fingerprint> {
        self.0.get(&manifest.reference)?.get(text.language)?.get(&text.key).copied()
    }

    /// `manifest` with a mark for each translation that only this catalogue knows to be stale.
    fn written_into(&self, manifest: &Manifest) -> Manifest {
        if !self.0.contains_key(&manifest.reference) {
            return manifest.clone();
        }
        let mut json = manifest.json().clone();
        for text in translated(manifest.json()) {
            let origin = self.origin(manifest, &text).filter(|_| self.is_stale(manifest, &text));
            if let Some(origin) = origin {
                let mark = written_mark(origin, text.translation);
                put(&mut json, &[MARKS, text.language, &text.key], mark);
            }
        }
        Manifest::from_json(json).unwrap_or_else(|_| manifest.clone())
    }

    pub(crate) fn forget(&mut self, reference: &Ref) {
        self.0.remove(reference);
    }

    /// Notes that `new` takes the place of `old`.
    pub(crate) fn note(&mut self, old: &Manifest, new: &Manifest) {
        let before = translated(old.json());
        if before.is_empty() {
            return;
        }
        let after = translated(new.json());
        let mut replaced = Replaced::new();
        for (was, text) in survivors(&before, &after) {
            let origin = if was.source == text.source && mark_of(old, was) == mark_of(new, text) {
                self.remembered(old, was)
            } else {
                let origin = self.origin(old, was).or_else(|| was.source.map(Fingerprint::of));
                origin.filter(|origin| Some(*origin) != text.source.map(Fingerprint::of))
            };
            if let Some(origin) = origin {
                replaced.entry(text.language.into()).or_default().insert(text.key.clone(), origin);
            }
        }
        if replaced.is_empty() {
            self.forget(&new.reference);
        } else {
            self.0.insert(new.reference.clone(), replaced.into());
        }
    }
}

/// The translations that an edit left as they were, each before and after it. One that has moved with
/// its row is found by its wording.
fn survivors<'a>(
    before: &'a [Translated<'a>],
    after: &'a [Translated<'a>],
) -> Vec<(&'a Translated<'a>, &'a Translated<'a>)> {
    let [earlier, later] = [before, after].map(|texts| {
        let keyed = texts.iter().map(|text| ((text.language, text.key.as_str()), text));
        keyed.collect::<HashMap<_, _>>()
    });
    let departed = before.iter().filter(|was| {
        let now = later.get(&(was.language, was.key.as_str()));
        now.is_none_or(|now| now.source != was.source && now.translation != was.translation)
    });
    let departed: HashMap<_, _> =
        departed.map(|was| ((was.language, was.translation), was)).collect();
    let pairs = after.iter().filter_map(|text| {
        let in_place = earlier.get(&(text.language, text.key.as_str()));
        let in_place = in_place.filter(|was| was.translation == text.translation);
        Some((*in_place.or_else(|| departed.get(&(text.language, text.translation)))?, text))
    });
    pairs.collect()
}

impl Catalogue {
    /// `edit`, which brings manifests from `source`, with marks that keep their stale translations
    /// stale here.
    pub fn keeping_staleness(&self, source: &Self, mut edit: Edit) -> Edit {
        edit.put.retain(|theirs| !self.differs_only_by_marks(source, theirs));
        edit.put = edit.put.iter().map(|theirs| source.origins.written_into(theirs)).collect();
        edit
    }

    /// Whether this catalogue has `theirs` of `source`, but for marks that say what the other remembers.
    pub fn differs_only_by_marks(&self, source: &Self, theirs: &Manifest) -> bool {
        self.get(&theirs.reference).is_some_and(|ours| {
            self.origins.written_into(ours) == source.origins.written_into(theirs)
        })
    }
}
