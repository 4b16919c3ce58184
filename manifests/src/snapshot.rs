//! What game servers read: a release, resolved for a span of time and an audience.
//!
//! Refs and manifests are plain text and JSON here, so that a reader built today can hold a
//! snapshot with kinds and fields from a later Almanac.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{NaiveTime, TimeDelta};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::time::{Instant, Span};
use crate::{Audience, Build, Id, Kind, PhaseName, Reach, Viewpoint, Window, json};

pub const FORMAT: u32 = 1;

/// How far past the start of the UTC day a snapshot lists windows.
pub const HORIZON: TimeDelta = TimeDelta::days(35);

/// The response header that holds a snapshot's signatures.
pub const SIGNATURE_HEADER: &str = "almanac-signature";

/// The request header by which a game server names itself for the fleet view.
pub const SERVER_HEADER: &str = "almanac-server";

/// The longest that a poll may wait, in seconds.
pub const LONGEST_WAIT: u64 = 120;

/// From the start of the UTC day of `instant` to the horizon.
pub fn outlook(instant: Instant) -> Span {
    let from = instant.date_naive().and_time(NaiveTime::MIN).and_utc();
    Span { from, to: from + HORIZON }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub format: u32,
    pub game: Id,
    pub environment: Id,
    pub audience: Viewpoint,
    /// 0 before the first release.
    pub release: u32,
    pub epoch: u32,
    /// The position of the last event that affects this environment's delivery.
    pub log_position: u64,
    pub valid_from: Instant,
    pub valid_until: Instant,
    pub horizon: Instant,
    pub live: Live,
    /// By start, and then by ref.
    pub windows: Vec<ListedWindow>,
    pub stopped: Vec<String>,
    pub manifests: BTreeMap<String, Value>,
    /// Those of `manifests` that have no schedule and yet are not always available: a rotation
    /// gives them their windows.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub rotating: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListedWindow {
    #[serde(rename = "ref")]
    pub reference: String,
    pub seed: u32,
    /// Whether the game server must still settle who is inside it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conditional: bool,
    /// The rotation that puts it on the air, whose audience applies too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rotation: Option<String>,
    #[serde(flatten)]
    pub window: Window,
}

/// All that a simple game server needs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Live {
    pub season: Option<LiveSeason>,
    /// The id of the live theme with the highest priority.
    pub theme: Option<String>,
    /// The refs that are inside a window for everyone who the poll describes.
    pub active: BTreeSet<String>,
    /// The refs that are inside a window for some of them.
    pub conditional: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LiveSeason {
    pub id: String,
    pub phase: PhaseName,
    /// Null in a preview or a review.
    pub day: Option<u32>,
    pub balance_patch_day: bool,
}

/// What a game server knows of a player, or of all of its players. What it leaves out stays
/// conditional.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Player {
    pub viewpoint: Viewpoint,
    pub build: Option<Build>,
    /// Of their clock, in seconds east of UTC.
    pub utc_offset: Option<i32>,
}

impl Snapshot {
    /// The bytes that are signed, served and replayed.
    pub fn to_json(&self) -> String {
        json::canonical(self)
    }

    /// What is live at any instant from `validFrom` to `horizon`, with no zone data.
    pub fn live_at(&self, instant: Instant) -> Live {
        let running = self.windows.iter().filter(|it| it.window.extent.contains(instant));
        self.live_among(instant, running.map(|it| (it, it.conditional)).collect())
    }

    /// The same, with player-local windows, build limits and audiences settled for `player`.
    pub fn live_for(&self, instant: Instant, player: &Player) -> Live {
        self.live_among(instant, self.running_for(instant, player).collect())
    }

    /// The windows that `player` may be in, each with whether that is still in doubt.
    pub fn running_for(
        &self,
        instant: Instant,
        player: &Player,
    ) -> impl Iterator<Item = (&ListedWindow, bool)> {
        let running = self.windows.iter().filter(move |it| it.window.extent.contains(instant));
        running.filter_map(move |listed| match self.reach(listed, instant, player) {
            Reach::Nobody => None,
            reach => Some((listed, reach == Reach::Some)),
        })
    }

    fn reach(&self, listed: &ListedWindow, instant: Instant, player: &Player) -> Reach {
        if !listed.conditional {
            return Reach::Everyone;
        }
        let own = player.viewpoint.clone();
        let asked = self.audience.clone();
        let viewpoint = Viewpoint {
            platform: own.platform.or(asked.platform),
            region: own.region.or(asked.region),
            target: own.target.or(asked.target),
        };
        let of_audience = |reference: &String| match self
            .manifests
            .get(reference)
            .and_then(|it| it.get("audience"))
        {
            None | Some(Value::Null) => Reach::Everyone,
            Some(json) => Audience::deserialize(json)
                .map_or(Reach::Some, |it| it.reach_with(&viewpoint, player.build.as_ref())),
        };
        let extent = listed.window.extent;
        let on_their_clock = match (extent.local_start, player.utc_offset) {
            (None, _) => Reach::Everyone,
            (Some(_), None) => Reach::Some,
            (Some(start), Some(offset)) => {
                let clock = instant.naive_utc() + TimeDelta::seconds(offset.into());
                let is_inside =
                    start.0 <= clock && extent.local_end.is_none_or(|end| clock < end.0);
                if is_inside { Reach::Everyone } else { Reach::Nobody }
            }
        };
        // What is played in a mode reaches no further than the mode.
        let mode = self.manifests.get(&listed.reference).and_then(|it| {
            let id = it["spec"]["mode"].as_str().or(it["spec"]["baseModeId"].as_str())?;
            Some(format!("{}/{id}", Kind::Mode))
        });
        listed
            .rotation
            .iter()
            .chain([&listed.reference])
            .chain(&mode)
            .map(of_audience)
            .fold(on_their_clock, Reach::min)
    }

    fn live_among(&self, instant: Instant, running: Vec<(&ListedWindow, bool)>) -> Live {
        let (doubtful, certain): (Vec<_>, Vec<_>) =
            running.into_iter().partition(|(_, is_in_doubt)| *is_in_doubt);
        let refs = |windows: &[(&ListedWindow, bool)]| {
            windows.iter().map(|it| it.0.reference.clone()).collect::<BTreeSet<_>>()
        };
        let active = refs(&certain);
        Live {
            season: self.season_at(instant),
            theme: self.theme_among(certain.iter().map(|it| it.0)),
            conditional: &refs(&doubtful) - &active,
            active,
        }
    }

    fn season_at(&self, instant: Instant) -> Option<LiveSeason> {
        let seasons = self.windows.iter().filter_map(|listed| {
            let id = id_if_kind(&listed.reference, Kind::Season)?;
            Some((listed.window.phase_at(instant)?, id, &listed.window))
        });
        let (phase, id, window) = seasons.min_by_key(|(phase, ..)| *phase)?;
        let has_days = !matches!(phase, PhaseName::Preview | PhaseName::Review);
        let today = window.days.iter().rfind(|day| has_days && day.start <= instant);
        Some(LiveSeason {
            id: id.into(),
            phase,
            day: today.map(|day| day.day),
            balance_patch_day: today.is_some_and(|day| day.balance_patch),
        })
    }

    /// The highest priority wins, and of equals the one that started last.
    fn theme_among<'a>(&self, running: impl Iterator<Item = &'a ListedWindow>) -> Option<String> {
        let themes = running.filter_map(|listed| {
            let id = id_if_kind(&listed.reference, Kind::Theme)?;
            let priority = self.manifests.get(&listed.reference)?["spec"]["priority"].as_i64();
            Some((priority.unwrap_or(0), listed.window.extent.start, id))
        });
        themes.max().map(|(.., id)| id.into())
    }
}

fn id_if_kind(reference: &str, kind: Kind) -> Option<&str> {
    reference.strip_prefix(kind.name())?.strip_prefix('/')
}
