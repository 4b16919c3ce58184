//! What the rules about news and goals ask of a judge.

use serde_json::Value;

use super::Reach;
use super::judge::Judge;
use super::source::Source;
use crate::{Kind, Language, PhaseName, Ref};

impl<S: Source> Judge<'_, S> {
    /// What [`Self::resolve`] would list as available of one kind, in the order of the refs.
    pub fn available_of(&self, kind: Kind) -> Vec<Ref> {
        let entries = self.source.of_kind(kind);
        let available = entries.filter(|entry| self.on_air(*entry) == Reach::Everyone);
        available.filter_map(|entry| self.source.reference(entry).cloned()).collect()
    }

    /// Whether a window of the manifest has ended, and its review phase has not.
    pub fn is_in_review(&self, reference: &Ref) -> bool {
        let found = self.source.find(reference).filter(|entry| self.reach(*entry).is_anyone());
        let Some(entry) = found else { return false };
        let mut is_in_review = false;
        self.source.each_window(entry, self.rest_of_day, |airtime| {
            is_in_review |= airtime.window.phase_at(self.at()) == Some(PhaseName::Review);
        });
        is_in_review
    }

    /// The manifest with its overrides and in `language`, if the players may know of it.
    pub fn in_language(&self, reference: &Ref, language: Option<&Language>) -> Option<Value> {
        let entry = self.source.find(reference).filter(|entry| self.reach(*entry).is_anyone())?;
        let manifest = self.overridden(entry).unwrap_or_else(|| self.source.delivered(entry));
        Some(self.fitted(reference.kind, manifest, language))
    }
}
