//! Writes a player's answer straight as JSON text. Most of a manifest's text is the same for every
//! player, so it is made once and copied from then on.

use serde::Serialize;
use serde_json::Value;

use super::{CatalogueAt, clients};
use crate::answer::Recipient;
use crate::time::Instant;
use crate::translations::{has_spec_texts, settle};
use crate::visibility::resolve::{Included, Outline};
use crate::{Kind, Language, Manifest, Ref};

/// The part of an answer that says what the player gets.
pub struct Written {
    /// A JSON object that lacks its closing brace, so that whoever sends it can add fields.
    pub text: Vec<u8>,
    pub valid_until: Instant,
}

const TRANSLATED: [&str; 2] = ["name", "description"];

impl CatalogueAt<'_> {
    /// The fields of a `Resolution` for the player of [`Self::for_player`], but for `release`, `at` and
    /// `validUntil`. A server gets what [`Self::resolve`] gives, and a client only what it may know.
    pub fn written_for(&self, recipient: Recipient, kinds: Option<&[Kind]>) -> Written {
        self.note_reveals();
        let Outline { available, mut windows, season, theme, variants } = self.judge.outline(kinds);
        let mut included = match recipient {
            Recipient::Server => self.judge.with_all_they_name(&available),
            Recipient::Client => {
                let included = self.included_for_a_client(&available);
                // A client must know when to drop what it got only because something refers to it.
                let of_other_kinds = included
                    .iter()
                    .filter(|one| kinds.is_some_and(|kinds| !kinds.contains(&one.reference.kind)));
                self.judge.add_windows(
                    &mut windows,
                    of_other_kinds.map(|one| (one.reference, one.entry)),
                );
                windows.iter_mut().for_each(|listed| self.withhold_from_window(listed));
                included
            }
        };
        included.sort_by_key(|included| included.reference);

        let mut text = Text(Vec::new());
        text.raw(r#"{"season":"#).json(&season);
        text.raw(r#","theme":"#).json(&theme);
        text.raw(r#","variants":"#).json(&variants);
        text.raw(r#","windows":"#).json(&windows);
        text.raw(r#","available":["#);
        for (place, (reference, _)) in available.iter().enumerate() {
            text.comma_before(place).reference(reference);
        }
        text.raw(r#"],"manifests":{"#);
        for (place, included) in included.into_iter().enumerate() {
            text.comma_before(place).reference(included.reference).raw(":");
            self.write_manifest(&mut text, included, recipient);
        }
        text.raw("}");
        let claimable = self.claimable_for(recipient, kinds);
        if !claimable.is_empty() {
            text.raw(r#","claimable":"#).json(&claimable);
        }
        Written { text: text.0, valid_until: self.judge.stands_until() }
    }

    fn write_manifest(&self, text: &mut Text, included: Included<&Manifest>, recipient: Recipient) {
        let Included { reference, entry: manifest, altered } = included;
        let language = self.judge.asked.player.language.as_ref();
        let is_spec_translated =
            language.is_some_and(|language| has_spec_texts(manifest, language));
        if altered.is_none() && !is_spec_translated && !self.judge.runs_offline(reference.kind) {
            return text.plain_manifest(manifest, recipient, language);
        }
        let values = altered.unwrap_or_else(|| plain_values(manifest, recipient, language));
        let mut values = self.judge.fitted(reference.kind, values, language);
        if let (Recipient::Client, Some(fields)) = (recipient, values.as_object_mut()) {
            fields.remove("translations");
        }
        text.json(&values);
    }
}

fn plain_values(manifest: &Manifest, recipient: Recipient, language: Option<&Language>) -> Value {
    let mut values = manifest.delivered();
    if recipient == Recipient::Client {
        settle(&mut values, language);
        clients::withhold(manifest.kind(), &mut values, &|_| true);
    }
    values
}

/// The fields that no language alters, as an object that lacks its closing brace.
fn untranslated(manifest: &Manifest, recipient: Recipient) -> &[u8] {
    manifest.untranslated_text[recipient as usize].get_or_init(|| {
        let mut values = plain_values(manifest, recipient, None);
        if let Some(fields) = values.as_object_mut() {
            fields.retain(|field, _| field != "translations" && !TRANSLATED.contains(&&**field));
        }
        let mut text = values.to_string().into_bytes();
        text.pop();
        text.into()
    })
}

struct Text(Vec<u8>);

impl Text {
    fn raw(&mut self, text: &str) -> &mut Self {
        self.0.extend_from_slice(text.as_bytes());
        self
    }

    fn json(&mut self, value: &impl Serialize) -> &mut Self {
        serde_json::to_writer(&mut self.0, value).expect("an answer's maps have text for keys");
        self
    }

    fn comma_before(&mut self, place: usize) -> &mut Self {
        self.raw(if place == 0 { "" } else { "," })
    }

    /// No character of a ref needs escaping.
    fn reference(&mut self, Ref { kind, id }: &Ref) -> &mut Self {
        self.raw("\"").raw(kind.name()).raw("/").raw(id.as_str()).raw("\"")
    }

    fn plain_manifest(
        &mut self,
        manifest: &Manifest,
        recipient: Recipient,
        language: Option<&Language>,
    ) {
        self.0.extend_from_slice(untranslated(manifest, recipient));
        let written = manifest.json();
        let translations = written.get("translations");
        let choice = language.zip(translations.and_then(Value::as_object));
        for field in TRANSLATED {
            let closest = choice.and_then(|(language, all)| language.closest_in(all, field));
            if let Some(words) = closest.or_else(|| written.get(field)) {
                self.raw(",\"").raw(field).raw("\":").json(words);
            }
        }
        match (recipient, choice, translations) {
            (Recipient::Client, ..) | (_, _, None) => {}
            (Recipient::Server, None, Some(all)) => {
                self.raw(r#","translations":"#).json(all);
            }
            (Recipient::Server, Some((language, all)), _) => {
                self.raw(r#","translations":{"#);
                let serving = all.iter().filter(|(tag, _)| language.is_served_by(tag));
                for (place, (tag, translation)) in serving.enumerate() {
                    self.comma_before(place).json(tag).raw(":").json(translation);
                }
                self.raw("}");
            }
        }
        self.raw("}");
    }
}
