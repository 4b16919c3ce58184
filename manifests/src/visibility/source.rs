//! What the judge needs from a catalogue or a snapshot. A source only looks things up, and leaves
//! every judgement to the judge.

use serde_json::Value;

use super::targeted::{Limits, TargetedContent};
use crate::payouts::Claim;
use crate::time::Span;
use crate::{Audience, Kind, Ref, Target, Viewpoint, Window, links};

pub(super) trait Source {
    /// One manifest of the source.
    type Entry: Copy;

    fn targeted(&self) -> &TargetedContent;

    /// The manifest, if it exists and is revealed. It may be stopped.
    fn find(&self, reference: &Ref) -> Option<Self::Entry>;

    /// What [`Self::find`] finds of one kind, in the order of the refs.
    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Self::Entry>;

    /// None for a kind from a later Almanac.
    fn reference(&self, entry: Self::Entry) -> Option<&Ref>;

    /// The manifest's plain values. A catalogue's include the fields that are only for staff.
    fn json(&self, entry: Self::Entry) -> &Value;

    /// The manifest's plain values, as game servers get them.
    fn delivered(&self, entry: Self::Entry) -> Value;

    /// The manifest's own audience, as far as this version can read it.
    fn audience(&self, entry: Self::Entry) -> &Audience;

    /// Whether its own audience limits more than [`Self::audience`] says.
    fn has_unknown_limits(&self, entry: Self::Entry) -> bool;

    /// The manifest's entry in the `limits` of [`Self::targeted`].
    fn limits(&self, entry: Self::Entry) -> Option<&Limits> {
        self.targeted().limits.get(self.reference(entry)?)
    }

    fn played_in(&self, entry: Self::Entry) -> PlayedIn<Self::Entry>;

    /// Whether the plain gate of `mode` admits builds for `target`. None if the source cannot tell.
    fn admits(&self, mode: Self::Entry, target: Target) -> Option<bool>;

    /// How the stops bear on the manifest with its plain values.
    fn stopping(&self, entry: Self::Entry) -> Stopping;

    /// Whether the stops take down `reference`, which the source may lack for that very reason.
    fn is_down(&self, reference: &Ref) -> bool;

    /// Whether a segment of [`Self::targeted`] is revealed and not stopped.
    fn is_in_force(&self, segment: &Ref) -> bool;

    fn needs_a_window(&self, entry: Self::Entry) -> bool;

    /// Visits the manifest's windows that overlap `span`, or whose phases do. The span lies within
    /// one UTC day.
    fn each_window(&self, entry: Self::Entry, span: Span, visit: impl FnMut(Airtime<Self::Entry>));

    /// Visits what the manifest refers to with its plain values.
    fn each_link(&self, entry: Self::Entry, visit: impl FnMut(&Ref));

    /// The claim periods of the passes and the ladders, whoever those are for.
    fn claims(&self) -> &[Claim];

    /// For whom the windows' `is_conditional` was worked out.
    fn polled(&self) -> Option<&Viewpoint>;

    /// Why there is no such entry, as a sentence.
    fn absence(&self, reference: &Ref) -> String;

    /// When the manifest is on the air, in words, if the source can say.
    fn when(&self, entry: Self::Entry) -> Option<String>;

    /// What a manifest of this `kind` with these values refers to.
    fn links_in(&self, kind: Kind, manifest: &Value) -> Vec<Ref> {
        let mut found = links::find(kind, manifest);
        let config_type =
            found.iter().find(|link| kind == Kind::Config && link.path == "/spec/type");
        if let Some(config_type) = config_type.and_then(|link| self.find(&link.target)) {
            found.extend(links::in_config(&self.json(config_type)["spec"]["schema"], manifest));
        }
        found.into_iter().map(|link| link.target).collect()
    }
}

/// The mode that a manifest is, or is played in.
#[derive(Debug, Clone, Copy)]
pub(super) enum PlayedIn<Entry> {
    NoMode,
    Mode(Entry),
    /// The manifest names a mode that the source lacks.
    MissingMode,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stopping {
    NotStopped,
    Itself,
    /// An override that replaces what it needs can put it back on the air.
    ThroughItsNeeds,
}

/// One window of a manifest.
#[derive(Clone, Copy)]
pub(super) struct Airtime<'a, Entry> {
    pub window: &'a Window,
    /// The rotation that puts the manifest on the air.
    pub rotation: Option<Entry>,
    /// Whether a snapshot lists the window as `conditional`.
    pub is_conditional: bool,
}
