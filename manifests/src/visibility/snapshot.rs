//! Visibility in a snapshot, which is how a game server asks.
//!
//! The server judged each window only for the audience of the poll. A player can be narrower than
//! that, so every window is judged again here, including those that are not `conditional`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::reach::{self, PlayedIn, Source, StatedAudience};
use super::{Availability, Reach};
use crate::kinds::Mode;
use crate::snapshot::{self, ListedWindow, Live, Running, Snapshot};
use crate::time::Instant;
use crate::{Audience, Kind, Player, Ref, Target};

/// A snapshot as some players see it at an instant from its `validFrom` to its `horizon`.
pub struct SnapshotAt<'a> {
    snapshot: &'a Snapshot,
    at: Instant,
    /// All whom the poll described.
    polled: Player,
    /// Those who are asked about.
    player: Player,
}

impl<'a> SnapshotAt<'a> {
    /// For all whom the poll described.
    pub fn new(snapshot: &'a Snapshot, at: Instant) -> Self {
        let polled = Player { viewpoint: snapshot.audience.clone(), ..Player::default() };
        Self { snapshot, at, player: polled.clone(), polled }
    }

    /// Narrows the players to `player`. What it leaves open is as the poll had it.
    #[must_use]
    pub fn for_player(self, player: &Player) -> Self {
        let viewpoint = player.viewpoint.or(&self.snapshot.audience);
        Self { player: Player { viewpoint, ..player.clone() }, ..self }
    }

    /// The windows that these players are in, or may be in.
    pub fn running(&self) -> impl Iterator<Item = Running<'a>> {
        self.snapshot.windows.iter().filter_map(|listed| match self.window_reach(listed) {
            Reach::Nobody => None,
            reach => Some(Running { listed, is_certain: reach == Reach::Everyone }),
        })
    }

    pub fn live(&self) -> Live {
        // A season is for everyone today, but a later Almanac may limit one.
        let is_theirs =
            |season: &ListedWindow| self.reach(&season.reference, &self.player) == Reach::Everyone;
        self.snapshot.live_among(self.at, self.running(), is_theirs)
    }

    /// The manifest, unless it is absent or meant only for others.
    pub fn get(&self, reference: &Ref) -> Option<&'a Value> {
        let manifest = self.snapshot.manifests.get(&reference.to_string())?;
        let reach = reach::of_manifest(self.snapshot, manifest, &self.player);
        (reach != Reach::Nobody).then_some(manifest)
    }

    /// Whether who gets `manifest` depends on something that this version cannot read.
    pub fn is_unreadable(&self, manifest: &Value) -> bool {
        reach::of_manifest(self.snapshot, manifest, &self.player) == Reach::Unreadable
    }

    /// A snapshot does not say whom a stopped manifest is for, so it is stopped for every player.
    pub fn availability(&self, reference: &Ref) -> Availability {
        let name = reference.to_string();
        if self.snapshot.stopped.contains(&name) {
            return Availability::Stopped;
        }
        let Some(manifest) = self.get(reference) else { return Availability::Unknown };
        if self.is_unreadable(manifest) {
            return Availability::Unreadable;
        }
        // A pass with no schedule has its season's windows.
        let needs_a_window = !manifest["schedule"].is_null()
            || self.snapshot.rotating.contains(&name)
            || reference.kind == Kind::BattlePass;
        let mut windows = self.snapshot.windows.iter().filter(|listed| listed.reference == name);
        Availability::on_air_if(
            !needs_a_window || windows.any(|listed| self.window_reach(listed).is_anyone()),
        )
    }

    /// Whether the manifest is here, and its own audience includes builds for `target`.
    pub fn includes_target(&self, reference: &Ref, target: Target) -> bool {
        self.get(reference)
            .is_some_and(|manifest| reach::includes_target::<Snapshot>(manifest, target))
    }

    fn window_reach(&self, listed: &ListedWindow) -> Reach {
        let reach_for = |player: &Player| {
            let of_window = reach::of_window(&listed.window.extent, self.at, player);
            if of_window == Reach::Nobody {
                return Reach::Nobody;
            }
            let needed = listed.rotation.iter().chain([&listed.reference]);
            needed.map(|reference| self.reach(reference, player)).fold(of_window, Reach::min)
        };
        let reach = reach_for(&self.player);
        // If this version sees nothing that the poll left open, the server had a reason of its own
        // to call the window conditional.
        if listed.conditional && reach.is_anyone() && reach_for(&self.polled) == Reach::Everyone {
            return Reach::Unreadable;
        }
        reach
    }

    /// With no manifest to read, a window's `conditional` is all that is known of its audience.
    fn reach(&self, reference: &str, player: &Player) -> Reach {
        let manifest = self.snapshot.manifests.get(reference);
        manifest.map_or(Reach::Everyone, |json| reach::of_manifest(self.snapshot, json, player))
    }
}

/// An `audience` that a later Almanac may have written.
#[derive(Deserialize)]
struct DeliveredAudience {
    /// As text, since a later Almanac may have more targets.
    #[serde(default)]
    targets: Vec<String>,
    #[serde(flatten)]
    known: Audience,
    #[serde(flatten)]
    unknown: BTreeMap<String, Value>,
}

impl Source for Snapshot {
    type Manifest = Value;

    fn audience(manifest: &Value) -> StatedAudience<'_> {
        let stated = |known, has_unknown_limits| StatedAudience {
            known: Cow::Owned(known),
            has_unknown_limits,
        };
        let written = &manifest["audience"];
        if written.is_null() {
            return stated(Audience::default(), false);
        }
        let Ok(delivered) = DeliveredAudience::deserialize(written) else {
            return stated(Audience::default(), true);
        };
        // An unknown target only lets others in, unless the list would be empty without it.
        let targets: Vec<Target> = delivered.targets.iter().flat_map(|name| name.parse()).collect();
        let has_only_unknown_targets = targets.is_empty() && !delivered.targets.is_empty();
        let has_unknown_field = delivered.unknown.values().any(|limit| !limit.is_null());
        let known = Audience { targets, ..delivered.known };
        stated(known, has_unknown_field || has_only_unknown_targets)
    }

    fn played_in<'a>(&'a self, manifest: &'a Value) -> PlayedIn<'a, Value> {
        if manifest["kind"] == Kind::Mode.name() {
            return PlayedIn::Mode(manifest);
        }
        let spec = &manifest["spec"];
        let Some(id) = spec["mode"].as_str().or(spec["baseModeId"].as_str()) else {
            return PlayedIn::NoMode;
        };
        let mode = self.manifests.get(&format!("{}/{id}", Kind::Mode));
        mode.map_or(PlayedIn::MissingMode, PlayedIn::Mode)
    }

    fn admits(&self, mode: &Value, target: Target) -> Option<bool> {
        // The server has left out every mode that refuses the target of the poll.
        if self.audience.target == Some(target) {
            return Some(true);
        }
        let (is_admitted, _reason) = snapshot::spec_of::<Mode>(mode).ok()?.gate(target);
        Some(is_admitted)
    }
}
