//! How many of the players asked about get a manifest, whether it is in a catalogue or a snapshot.

use std::borrow::Cow;

use chrono::TimeDelta;

use crate::time::Instant;
use crate::{Audience, Extent, Player, Target};

/// How many of those whom a [`Player`] describes meet a condition. The variants are in order, so
/// the reach of several conditions together is their `min`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nobody,
    /// The condition is from a later Almanac. Nothing that is known of a player can settle it, so
    /// the content stays off the air.
    Unreadable,
    /// It depends on something that the [`Player`] leaves open.
    Some,
    Everyone,
}

impl Reach {
    /// Whether some or all of the players meet the condition.
    pub fn is_anyone(self) -> bool {
        self >= Self::Some
    }

    pub(super) fn everyone_if(holds: bool) -> Self {
        if holds { Self::Everyone } else { Self::Nobody }
    }
}

/// Where manifests are found: a catalogue has them typed, and a snapshot as JSON. A source only
/// looks things up, and leaves every judgement to the functions below.
pub(super) trait Source {
    type Manifest;

    fn audience(manifest: &Self::Manifest) -> StatedAudience<'_>;

    fn played_in<'a>(&'a self, manifest: &'a Self::Manifest) -> PlayedIn<'a, Self::Manifest>;

    /// Whether the gate of `mode` admits builds for `target`. None if the source cannot tell.
    fn admits(&self, mode: &Self::Manifest, target: Target) -> Option<bool>;
}

/// A manifest's own `audience`, as far as this version can read it.
pub(super) struct StatedAudience<'a> {
    pub known: Cow<'a, Audience>,
    /// Whether it limits more than `known` says.
    pub has_unknown_limits: bool,
}

/// The mode that a manifest is, or is played in.
pub(super) enum PlayedIn<'a, M> {
    NoMode,
    Mode(&'a M),
    /// The manifest names a mode that the source lacks.
    MissingMode,
}

/// What is played in a mode reaches no further than the mode's audience and its gate. The gate
/// counts only once the player's target is known.
pub(super) fn of_manifest<S: Source>(source: &S, manifest: &S::Manifest, player: &Player) -> Reach {
    let of_mode = match source.played_in(manifest) {
        PlayedIn::NoMode => Reach::Everyone,
        PlayedIn::MissingMode => Reach::Unreadable,
        PlayedIn::Mode(mode) => {
            let of_gate = player.viewpoint.target.map_or(Reach::Everyone, |target| {
                source.admits(mode, target).map_or(Reach::Unreadable, Reach::everyone_if)
            });
            of_audience(&S::audience(mode), player).min(of_gate)
        }
    };
    of_audience(&S::audience(manifest), player).min(of_mode)
}

/// Whether the manifest's own audience lets in builds for `target`, whatever else it limits.
pub(super) fn includes_target<S: Source>(manifest: &S::Manifest, target: Target) -> bool {
    of_list(&S::audience(manifest).known.targets, Some(&target)) == Reach::Everyone
}

/// Who is inside a window at `at`. Only a window on the players' own clocks is open for some.
pub(super) fn of_window(extent: &Extent, at: Instant, player: &Player) -> Reach {
    if !extent.contains(at) {
        return Reach::Nobody;
    }
    match (extent.local_start, player.utc_offset) {
        (None, _) => Reach::Everyone,
        (Some(_), None) => Reach::Some,
        (Some(start), Some(offset)) => {
            let clock = at.naive_utc() + TimeDelta::seconds(offset.into());
            Reach::everyone_if(start.0 <= clock && extent.local_end.is_none_or(|end| clock < end.0))
        }
    }
}

fn of_audience(stated: &StatedAudience, player: &Player) -> Reach {
    // No `..` here, so that a new field of `Audience` does not compile until it is judged.
    let Audience { platforms, regions, targets, min_build, max_build } = &*stated.known;
    let of_builds = match (min_build, max_build, &player.build) {
        (None, None, _) => Reach::Everyone,
        (_, _, None) => Reach::Some,
        (min, max, Some(build)) => Reach::everyone_if(
            min.as_ref().is_none_or(|min| min <= build)
                && max.as_ref().is_none_or(|max| build <= max),
        ),
    };
    let of_unknown = if stated.has_unknown_limits { Reach::Unreadable } else { Reach::Everyone };
    of_list(platforms, player.viewpoint.platform.as_ref())
        .min(of_list(regions, player.viewpoint.region.as_ref()))
        .min(of_list(targets, player.viewpoint.target.as_ref()))
        .min(of_builds)
        .min(of_unknown)
}

/// An empty list limits nothing.
fn of_list<T: PartialEq>(allowed: &[T], own: Option<&T>) -> Reach {
    if allowed.is_empty() {
        return Reach::Everyone;
    }
    own.map_or(Reach::Some, |own| Reach::everyone_if(allowed.contains(own)))
}
