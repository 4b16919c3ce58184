//! A gift that has codes is on the air only for a player who has entered one of them.

use super::judge::Judge;
use super::source::Source;
use crate::Kind;
use crate::kinds::Gift;

impl<S: Source> Judge<'_, S> {
    /// Whether this is a gift whose code the players lack. No override can alter a gift's codes, so
    /// its plain values decide.
    pub fn is_locked(&self, entry: S::Entry) -> bool {
        if self.source.reference(entry).is_none_or(|reference| reference.kind != Kind::Gift) {
            return false;
        }
        let gift = self.source.json(entry);
        let is_opened = self.code.is_some_and(|entered| {
            let entered = entered.to_string();
            let codes = gift["spec"]["codes"].as_array();
            codes.is_some_and(|codes| codes.iter().any(|code| *code == entered))
        });
        Gift::needs_a_code(gift) && !is_opened
    }
}
