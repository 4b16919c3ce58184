//! What rules need that go through all of a kind, such as a player's news.

use serde_json::Value;

use super::Reach;
use super::judge::Judge;
use super::source::Source;
use crate::{Kind, Language, Ref, Window};

impl<S: Source> Judge<'_, S> {
    /// What [`Self::resolve`] would list as available of one kind, in the order of the refs.
    pub fn available_of(&self, kind: Kind) -> Vec<Ref> {
        let entries = self.source.of_kind(kind);
        let available = entries.filter(|entry| self.on_air(*entry) == Reach::Everyone);
        available.filter_map(|entry| self.source.reference(entry).cloned()).collect()
    }

    /// Of the manifest's windows that all of the players are inside, the one that started last.
    pub fn newest_window(&self, reference: &Ref) -> Option<Window> {
        let mut running = Vec::new();
        self.on_air_in(self.source.find(reference)?, |airtime| {
            running.push(airtime.window.clone())
        });
        running.into_iter().max_by_key(|window| window.extent.start)
    }

    /// The manifest with its overrides and in `language`, if the players may know of it.
    pub fn in_language(&self, reference: &Ref, language: Option<&Language>) -> Option<Value> {
        let entry = self.source.find(reference).filter(|entry| self.reach(*entry).is_anyone())?;
        let manifest = self.overridden(entry).unwrap_or_else(|| self.source.delivered(entry));
        Some(self.fitted(reference.kind, manifest, language))
    }
}
