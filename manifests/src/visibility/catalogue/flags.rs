//! Manifests as feature flags: whether a player has one, with which value, and why.

use serde_json::Value;

use super::CatalogueAt;
use crate::time::Instant;
use crate::visibility::Reach;
use crate::visibility::source::Source;
use crate::{Id, Kind, Manifest, Ref};

/// A manifest that is available to the player.
#[derive(Debug, PartialEq)]
pub struct Flag<'a> {
    pub reference: &'a Ref,
    /// A config's value with its overrides and in the player's language, and true for any other kind.
    pub value: Value,
    pub cause: Cause,
}

/// Why a flag has its value.
#[derive(Debug, PartialEq)]
pub enum Cause {
    /// Every player has it, at all times.
    Plain,
    /// It depends on the time or on the player.
    Conditional,
    /// The player is in its rollout.
    RolledOut,
    /// An override sets a config's value.
    Overridden,
    /// A config is a target of this experiment, which the player is in.
    Variant { experiment: Id, variant: Id },
}

impl<'a> CatalogueAt<'a> {
    /// The flag of `reference`, if that is available to the player of [`Self::for_player`].
    pub fn flag(&self, reference: &Ref) -> Option<Flag<'a>> {
        let manifest = self.judge.source.find(reference).filter(|_| reference.kind.is_content());
        self.flag_of(manifest?)
    }

    /// The flags of all that is available, in the order of their refs, and until when they stand.
    pub fn flags(&self) -> (Vec<Flag<'a>>, Instant) {
        self.note_reveals();
        let kinds = Kind::ALL.iter().filter(|kind| kind.is_content());
        let manifests = kinds.flat_map(|kind| self.judge.source.of_kind(*kind));
        let flags = manifests.filter_map(|manifest| self.flag_of(manifest)).collect();
        (flags, self.judge.stands_until())
    }

    /// Whether `reference` exists and is not under embargo.
    pub fn is_revealed(&self, reference: &Ref) -> bool {
        self.judge.source.find(reference).is_some()
    }

    fn flag_of(&self, manifest: &'a Manifest) -> Option<Flag<'a>> {
        if self.judge.on_air(manifest) != Reach::Everyone {
            return None;
        }
        let reference = &manifest.reference;
        if reference.kind != Kind::Config {
            return Some(Flag { reference, value: true.into(), cause: self.cause_of(manifest) });
        }
        let overridden = self.judge.overridden(manifest);
        let values = overridden.as_ref().unwrap_or(manifest.json());
        let value = match &self.judge.asked.player.language {
            Some(language) if values.get("translations").is_some() => {
                self.judge.fitted(Kind::Config, values.clone(), Some(language))["spec"]["value"]
                    .take()
            }
            _ => values["spec"]["value"].clone(),
        };
        let cause = self.variant_for(reference).unwrap_or_else(|| match overridden {
            Some(_) => Cause::Overridden,
            None => self.cause_of(manifest),
        });
        Some(Flag { reference, value, cause })
    }

    fn cause_of(&self, manifest: &'a Manifest) -> Cause {
        let has_an_audience = |limited: &Manifest| !limited.json()["audience"].is_null();
        if manifest.audience.rollout.is_some() {
            Cause::RolledOut
        } else if self.judge.source.needs_a_window(manifest)
            || self.catalogue().is_targeted(&manifest.reference)
            || has_an_audience(manifest)
            || self.catalogue().mode_of(manifest).is_some_and(has_an_audience)
        {
            Cause::Conditional
        } else {
            Cause::Plain
        }
    }

    /// A control group has no alteration of its own, so this goes by those of every variant.
    fn variant_for(&self, config: &Ref) -> Option<Cause> {
        let targeted = self.judge.source.targeted();
        targeted.altering(config).iter().rev().find_map(|place| {
            let overrider = targeted.alterations[*place].overrider;
            let variant = self.judge.variant_in(overrider)?.clone();
            Some(Cause::Variant {
                experiment: targeted.overriders[overrider].reference.id.clone(),
                variant,
            })
        })
    }
}
