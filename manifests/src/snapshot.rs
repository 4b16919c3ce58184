//! What game servers read: a release, resolved for a span of time and an audience.
//!
//! Refs and manifests are plain text and JSON here, so that a reader built today can hold a
//! snapshot with kinds and fields from a later Almanac.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{NaiveTime, TimeDelta};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::kinds::{Gift, OfKind, Settings};
use crate::payouts::Claim;
use crate::preview::Preview;
use crate::time::{Instant, Span};
use crate::visibility::SnapshotAt;
use crate::{Id, Kind, Language, PhaseName, Player, Viewpoint, Window, json};

pub const FORMAT: u32 = 1;

/// How far past the start of the UTC day a snapshot lists windows.
pub const HORIZON: TimeDelta = TimeDelta::days(35);

/// The response header that holds a snapshot's signatures.
pub const SIGNATURE_HEADER: &str = "almanac-signature";

/// The request header by which a game server names itself for the fleet view.
pub const SERVER_HEADER: &str = "almanac-server";

/// The longest that a poll may wait, in seconds.
pub const LONGEST_WAIT: u64 = 120;

/// The span whose windows a snapshot lists: from the start of the UTC day of `instant` to the horizon.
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
    /// The language that the poll named. Each manifest then has only the translations that serve it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Language>,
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
    /// The claim periods of the passes and the ladders that the snapshot holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Claim>,
    /// What depends on who the player is. Absent if nothing does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub targeted: Option<Targeted>,
    /// Only in a preview for test builds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preview: Option<Preview>,
}

/// What only a reader that knows of segments, rollouts and overrides may see. A reader that does not
/// would give it to everyone.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Targeted {
    /// For each ref whose availability depends on the player, what it depends on.
    pub limits: BTreeMap<String, Value>,
    /// Plain values: of what is not in the snapshot's own `manifests`, and of what is overridden there.
    pub manifests: BTreeMap<String, Value>,
    pub rotating: BTreeSet<String>,
    pub windows: Vec<ListedWindow>,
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

/// A window that is open for the players asked about, or that may be.
#[derive(Debug, Clone, Copy)]
pub struct Running<'a> {
    pub listed: &'a ListedWindow,
    /// Whether it is open for all of them.
    pub is_certain: bool,
}

impl Snapshot {
    /// The bytes that are signed, served and replayed.
    pub fn to_json(&self) -> String {
        json::canonical(self)
    }

    /// What is live at any instant from `validFrom` to `horizon`. It needs no zone data.
    pub fn live_at(&self, instant: Instant) -> Live {
        SnapshotAt::new(self, instant).live()
    }

    /// Like [`Self::live_at`], with player-local windows, build limits, audiences and the gates of
    /// modes settled for `player`.
    pub fn live_for(&self, instant: Instant, player: &Player) -> Live {
        SnapshotAt::new(self, instant).for_player(player).live()
    }

    /// The windows that `player` may be in, each with whether that is still in doubt.
    pub fn running_for(
        &self,
        instant: Instant,
        player: &Player,
    ) -> impl Iterator<Item = (&ListedWindow, bool)> {
        let running: Vec<_> = SnapshotAt::new(self, instant).for_player(player).running().collect();
        running.into_iter().map(|Running { listed, is_certain }| (listed, !is_certain))
    }

    /// Whether the snapshot has all that `player` could get, in their language.
    pub fn serves(&self, player: &Player) -> bool {
        let languages = self.language.as_ref().zip(player.language.as_ref());
        !player.viewpoint.contradicts(&self.audience)
            && languages.is_none_or(|(polled, own)| polled.is_served_by(own.as_str()))
    }

    /// Whom the snapshot is for, in words: "platform pc in de".
    pub fn readership(&self) -> String {
        let language = self.language.iter().map(|language| format!(" in {language}"));
        [self.audience.to_string()].into_iter().chain(language).collect()
    }

    /// Every window, those of `targeted` last.
    pub fn all_windows(&self) -> impl Iterator<Item = &ListedWindow> {
        self.windows.iter().chain(self.targeted.iter().flat_map(|targeted| &targeted.windows))
    }

    /// A manifest with no override applied, wherever the snapshot holds it.
    pub fn plain(&self, reference: &str) -> Option<&Value> {
        let targeted =
            self.targeted.as_ref().and_then(|targeted| targeted.manifests.get(reference));
        targeted.or_else(|| self.manifests.get(reference))
    }

    /// What is live by the windows' own `conditional`. This is for the compiler, which has just
    /// judged them. A reader must use [`Self::live_at`], which also heeds what it cannot read.
    pub fn live_as_listed(&self, instant: Instant) -> Live {
        let open = self.windows.iter().filter(|listed| listed.window.extent.contains(instant));
        let is_locked = |name: &str| self.manifests.get(name).is_some_and(Gift::needs_a_code);
        let open = open.filter(|listed| !is_locked(&listed.reference));
        let running = open.map(|listed| Running { listed, is_certain: !listed.conditional });
        self.live_among(
            instant,
            running,
            |_| true,
            |theme| self.manifests.get(theme).map(theme_priority),
        )
    }

    /// The environment's settings, if it has any that this version can read.
    pub fn settings(&self) -> Option<Settings> {
        let (reference, manifest) =
            self.manifests.range(format!("{}/", Kind::Settings)..).next()?;
        id_if_kind(reference, Kind::Settings).and_then(|_| spec_of(manifest).ok())
    }

    /// Sums up the `running` windows. A season is live in its phases too, outside its window, so
    /// seasons are picked by `season_counts`.
    pub(crate) fn live_among<'a>(
        &self,
        instant: Instant,
        running: impl Iterator<Item = Running<'a>>,
        season_counts: impl Fn(&ListedWindow) -> bool,
        priority_of: impl Fn(&str) -> Option<i64>,
    ) -> Live {
        let (certain, doubtful): (Vec<_>, Vec<_>) = running.partition(|window| window.is_certain);
        let refs = |windows: &[Running]| {
            windows.iter().map(|window| window.listed.reference.clone()).collect::<BTreeSet<_>>()
        };
        let active = refs(&certain);
        let seasons = self.windows.iter().filter_map(|listed| {
            let id =
                id_if_kind(&listed.reference, Kind::Season).filter(|_| season_counts(listed))?;
            Some((id, &listed.window))
        });
        let themes = certain.iter().filter_map(|Running { listed, .. }| {
            Some(RunningTheme {
                id: id_if_kind(&listed.reference, Kind::Theme)?,
                priority: priority_of(&listed.reference)?,
                start: listed.window.extent.start,
            })
        });
        Live {
            season: LiveSeason::among(seasons, instant),
            theme: themes.max().map(|theme| theme.id.into()),
            conditional: &refs(&doubtful) - &active,
            active,
        }
    }
}

impl LiveSeason {
    /// The season that is live at `instant`, among pairs of a season's id and its window.
    pub(crate) fn among<'a>(
        seasons: impl Iterator<Item = (&'a str, &'a Window)>,
        instant: Instant,
    ) -> Option<Self> {
        let live = seasons.filter_map(|(id, window)| Some((window.phase_at(instant)?, id, window)));
        let (phase, id, window) =
            live.min_by_key(|(phase, id, window)| (*phase, window.extent.start, *id))?;
        let has_days = !matches!(phase, PhaseName::Preview | PhaseName::Review);
        let today = window.days.iter().rfind(|day| has_days && day.start <= instant);
        Some(Self {
            id: id.into(),
            phase,
            day: today.map(|day| day.day),
            balance_patch_day: today.is_some_and(|day| day.balance_patch),
        })
    }
}

/// The greatest is the game's theme: the highest priority, and of equals the one that started last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RunningTheme<'a> {
    pub priority: i64,
    pub start: Instant,
    pub id: &'a str,
}

pub(crate) fn theme_priority(theme: &Value) -> i64 {
    theme["spec"]["priority"].as_i64().unwrap_or(0)
}

/// The spec of a delivered manifest, ignoring unknown fields. A missing spec reads as an empty one.
pub(crate) fn spec_of<S: OfKind>(manifest: &Value) -> serde_json::Result<S> {
    match &manifest["spec"] {
        Value::Null => S::deserialize(&Value::Object(Map::new())),
        spec => S::deserialize(spec),
    }
}

fn id_if_kind(reference: &str, kind: Kind) -> Option<&str> {
    reference.strip_prefix(kind.name())?.strip_prefix('/')
}
