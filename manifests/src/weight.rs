//! The most that one manifest adds to a snapshot, found without looking at any other.
//!
//! Each length here is that of a sample of the snapshot's JSON, with every value at its longest.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::kinds::Rotation;
use crate::schedule::{Schedule, Zone};
use crate::targeting::DISCOUNTED;
use crate::{Kind, Manifest, Ref, json, snapshot};

const WINDOW: usize =
    r#"{"conditional":true,"key":"2027-01-01T00:00:00","ref":"","seed":2147483647},"#.len();
const INSTANTS: usize = r#""end":"2027-01-01T00:00:00Z","start":"2027-01-01T00:00:00Z","#.len();
const LOCAL_TIMES: usize =
    r#""localEnd":"2027-01-01T00:00:00","localStart":"2027-01-01T00:00:00","#.len();
const PHASE: usize = r#""phases":[{"name":"endingSoon"}],"#.len();
const SLOT: usize = r#""slot":1000000,"#.len();
const IN_ROTATION: usize = r#""rotation":"","#.len();
const DAY: usize = r#"{"balancePatch":true,"day":99999,"start":"2027-01-01T00:00:00Z"},"#.len();
/// A season's days straddle both ends of the snapshot's span, and a clock change can add one.
const DAYS: usize = r#""days":[],"#.len() + (snapshot::HORIZON.num_days() as usize + 2) * DAY;
/// What a mode gains in a snapshot for arcade cabinets.
const OFFLINE: usize = r#""spec":{"requiresOnline":false},"#.len();
const LIMITS: usize = r#":{"needs":[],"rotations":[]}"#.len();
const CLAIM: usize =
    r#"{"from":"2027-01-01T00:00:00Z","ref":"","season":"","until":"2027-01-01T00:00:00Z"},"#.len();
const WAS: usize = r#""was":{},"#.len();

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Weight {
    /// The bytes that any snapshot may spend on naming it as stopped, on its claim periods, or on naming
    /// its members as rotating.
    pub named: usize,
    /// The further bytes while a snapshot holds it.
    pub held: usize,
    /// The further bytes while a snapshot lists its windows, and those of its members.
    pub listed: usize,
    /// How many windows those are.
    pub windows: usize,
    /// The further bytes if who gets it depends on a segment or a rollout.
    pub limited: usize,
    /// The further bytes while an override applies to it, besides what the patches add.
    pub overridden: usize,
}

impl Weight {
    pub(crate) fn of(manifest: &Manifest) -> Self {
        let reference = &manifest.reference;
        let offline = if manifest.kind() == Kind::Mode { OFFLINE } else { 0 };
        // What is stopped is not held, so one mention of the ref serves as either key or entry.
        let held = ":".len() + manifest.delivered_text().len() + offline;
        let unlisted = Self {
            named: entry(reference) + kept_while_stopped(manifest) + claims(manifest),
            held,
            limited: limits(manifest),
            // The second copy has a key, and may be named in a second `rotating`.
            overridden: held + 2 * entry(reference) + WAS + repeated(&manifest.json()["spec"]),
            ..Self::default()
        };
        let (windows, timing) = match &manifest.schedule {
            Some(schedule) => (schedule.most_windows_in_a_snapshot(), timing(schedule, reference)),
            // A pass has its season's one window, which may have every phase but a pre-season.
            None if manifest.kind() == Kind::BattlePass => (1, extents(3, true)),
            None => return unlisted,
        };
        let listed = entry(reference) + windows * (window(reference) + timing);
        let own = Self { listed, windows, ..unlisted };
        let Some(rotation) = manifest.spec_as::<Rotation>() else { return own };

        let turn = |member: &Ref| window(member) + timing + IN_ROTATION + length(reference);
        let slots = rotation.slots.iter().map(|slot| slot.iter().map(turn).sum::<usize>());
        let by_rounds =
            windows.div_ceil(rotation.slots.len().max(1)) * slots.clone().sum::<usize>();
        let turns = by_rounds.min(windows * slots.max().unwrap_or(0));
        // A member is named once in `rotating`, and once in `live`.
        let members: usize = rotation.slots.iter().flatten().map(entry).sum();
        Self {
            named: own.named + members,
            listed: own.listed + windows * SLOT + turns + members,
            windows: windows + rotation.most_members_in(windows),
            ..own
        }
    }

    /// All the bytes that it takes with no targeting and no override.
    pub fn bytes(self) -> usize {
        self.named + self.held + self.listed
    }

    /// Applies `combine` to each field of the two.
    #[must_use]
    pub fn combined(self, other: Self, combine: fn(usize, usize) -> usize) -> Self {
        Self {
            named: combine(self.named, other.named),
            held: combine(self.held, other.held),
            listed: combine(self.listed, other.listed),
            windows: combine(self.windows, other.windows),
            limited: combine(self.limited, other.limited),
            overridden: combine(self.overridden, other.overridden),
        }
    }
}

/// What its ledger adds to a manifest's text. A [`Weight`] leaves that out.
#[cfg(feature = "authoring")]
pub(crate) fn of_the_ledger(manifest: &Manifest) -> usize {
    let held = || ":".len() + manifest.delivered_text().len();
    manifest.ledger().map_or(0, |_| held().saturating_sub(manifest.weight().held))
}

/// The bytes of the manifest's entries in `claims`: one for each season that it pays for.
fn claims(manifest: &Manifest) -> usize {
    let spec = &manifest.json()["spec"];
    let paying = match manifest.kind() {
        Kind::BattlePass => std::slice::from_ref(spec),
        Kind::Ladder if !spec["claimDays"].is_null() => {
            spec["rewards"].as_array().map_or(&[][..], Vec::as_slice)
        }
        _ => &[],
    };
    let seasons: BTreeSet<_> = paying.iter().filter_map(|own| own["season"].as_str()).collect();
    seasons.iter().map(|season| CLAIM + length(&manifest.reference) + season.len()).sum()
}

/// The most that a merge patch adds to each of its targets.
#[cfg(feature = "authoring")]
pub(crate) fn of_a_patch(patch: &Value) -> usize {
    json::canonical(patch).len() + repeated(&patch["spec"])
}

/// The bytes that delivering an overridden spec can add. A discount repeats the prices in `was`, and
/// gives each more decimal places. A DLC repeats its plugin in `pluginUrl`.
fn repeated(spec: &Value) -> usize {
    let fields =
        DISCOUNTED.iter().chain(&["plugin"]).filter_map(|field| Some((field, spec.get(field)?)));
    let copy: usize =
        fields.map(|(field, value)| field.len() + 4 + json::canonical(value).len()).sum();
    copy + copy / 4
}

/// The bytes of the manifest's entry in `targeted.limits`, and of its ref in those of others.
fn limits(manifest: &Manifest) -> usize {
    let own = entry(&manifest.reference);
    let links = manifest.links();
    let of_links = match manifest.kind() {
        Kind::Rotation | Kind::TieIn => links.len() * own,
        kind if kind.is_of_targeting() => 0,
        _ => links.iter().map(|link| entry(&link.target)).sum(),
    };
    let audience =
        manifest.audience.is_targeted().then(|| json::canonical(&manifest.json()["audience"]));
    own + LIMITS + audience.map_or(0, |text| text.len()) + of_links
}

/// A patch can free its target of what a stop took down. Such a target is both named as stopped and
/// held, so its ref comes twice.
fn kept_while_stopped(manifest: &Manifest) -> usize {
    let alterations = manifest.alterations().into_iter().map(|sourced| sourced.alteration);
    let patching =
        alterations.filter(|alteration| alteration.patches_any(&["items", "cost", "pass"]));
    patching.flat_map(|alteration| alteration.targets).map(|target| entry(&target)).sum()
}

fn length(reference: &Ref) -> usize {
    reference.kind.name().len() + "/".len() + reference.id.as_str().len()
}

/// The bytes of a ref in a list.
fn entry(reference: &Ref) -> usize {
    length(reference) + r#""","#.len()
}

/// The bytes of a window, apart from its times and phases.
fn window(of: &Ref) -> usize {
    WINDOW + length(of) + if of.kind == Kind::Season { DAYS } else { 0 }
}

/// The bytes of the times and phases of one window of `schedule`.
fn timing(schedule: &Schedule, of: &Ref) -> usize {
    let extras = schedule.extras();
    let written = [extras.preview, extras.ending_soon, extras.review].iter().flatten().count();
    let pre_season = usize::from(of.kind == Kind::Season);
    // A relative schedule has no zone, and may take the players' clocks from its anchor.
    extents(written + pre_season, schedule.zone().and_then(Zone::name).is_none())
}

fn extents(phases: usize, may_be_local: bool) -> usize {
    let extent = INSTANTS + if may_be_local { LOCAL_TIMES } else { 0 };
    extent + phases * (PHASE + extent)
}
