//! The timeline's windows, filtered, sorted into lanes and put on the user's clock. The board is
//! built once for each answer from the server, so that panning has only arithmetic left to do.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use api::{OverriddenStretch, TimelineWindow};
use chrono::{NaiveDate, NaiveDateTime, TimeDelta};
use events::ChangeId;
use manifests::time::Instant;
use manifests::{Extent, Kind, PhaseName, Ref};

use super::{midnight, window_id};
use crate::time::{WallClock, format_range};

/// The kinds that share a lane.
#[derive(Debug, PartialEq)]
pub struct LaneGroup {
    pub title: &'static str,
    /// The first kind gives the lane its colour, and is the kind that a drag on the lane creates.
    pub kinds: &'static [Kind],
}

/// The lanes, from the top. A kind that is not listed goes in the last, and a rotation goes where
/// its members would.
pub const LANE_GROUPS: [LaneGroup; 13] = [
    LaneGroup { title: "Seasons", kinds: &[Kind::Season, Kind::Retrospective] },
    LaneGroup { title: "Battle passes", kinds: &[Kind::BattlePass] },
    LaneGroup { title: "Themes", kinds: &[Kind::Theme] },
    LaneGroup { title: "Events", kinds: &[Kind::Event] },
    LaneGroup { title: "News and goals", kinds: &[Kind::News, Kind::Goal] },
    LaneGroup { title: "Challenges", kinds: &[Kind::Challenge] },
    LaneGroup {
        title: "Shop and DLC",
        kinds: &[Kind::Offer, Kind::Dlc, Kind::Item, Kind::Rotation],
    },
    LaneGroup { title: "Gifts and loot", kinds: &[Kind::Gift, Kind::LootTable] },
    LaneGroup { title: "Overrides", kinds: &[Kind::Override, Kind::Experiment] },
    LaneGroup {
        title: "Modes and ladders",
        kinds: &[Kind::Playlist, Kind::Mode, Kind::SignatureMode, Kind::Ladder],
    },
    LaneGroup { title: "Tie-ins", kinds: &[Kind::TieIn] },
    LaneGroup { title: "Charity", kinds: &[Kind::CharityDrive] },
    LaneGroup { title: "Features and configs", kinds: &[Kind::GameFeature, Kind::Config] },
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    pub kind: Option<Kind>,
    /// Words that must each be in a name or a ref.
    pub text: String,
}

/// A start and an end on some clock. With no end it goes on for ever.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Times {
    pub start: NaiveDateTime,
    pub end: Option<NaiveDateTime>,
}

impl Times {
    pub fn overlaps(self, range: &Range<NaiveDateTime>) -> bool {
        self.start < range.end && self.end.is_none_or(|end| range.start < end)
    }

    pub fn length(self) -> Option<TimeDelta> {
        Some(self.end? - self.start)
    }
}

/// One window, ready to be drawn.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub listed: TimelineWindow,
    pub times: Times,
    pub phases: Vec<(PhaseName, Times)>,
    /// For a player-local window, the time from its start in the first zone to its end in the last.
    pub worldwide: Option<Times>,
    /// For a rotation's window, the ref and name of each manifest that it puts on the air.
    pub members: Vec<(Ref, String)>,
    /// The parts of the window in which it is overridden, or for a rotation, one of its members is.
    pub overridden: Vec<(OverriddenStretch, Times)>,
    pub embargoed: bool,
    /// The text on the window's bar.
    pub label: String,
}

impl Entry {
    pub fn id(&self) -> String {
        window_id(&self.listed)
    }

    /// All that the window's bar shows, for a screen reader. `city` names the user's zone.
    pub fn description(&self, city: &str) -> String {
        let TimelineWindow { name, change, replaced_in, .. } = &self.listed;
        let zone = if self.worldwide.is_some() { "local time" } else { city };
        let when = format_range(self.times.start, self.times.end);
        let mut parts = vec![format!("{}: {when} {zone}", self.label)];
        parts.extend(self.members.first().map(|_| format!("in {name}")));
        let audience = self.listed.audience.as_ref().filter(|_| self.listed.targeted);
        parts.extend(audience.map(|audience| format!("only for {audience}")));
        parts.extend(self.overridden.iter().map(|(by, _)| format!("overridden by {}", by.name)));
        parts.extend(change.map(|change| format!("in change {change}")));
        parts.extend(replaced_in.first().map(|change| format!("replaced in change {change}")));
        parts.join(", ")
    }
}

/// The windows of one manifest, as published or as one change has them. There is at least one.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub group: &'static LaneGroup,
    pub entries: Vec<Entry>,
}

impl Run {
    /// The window that `time` is in or nearest to, if that is within `reach`.
    pub fn near(&self, time: NaiveDateTime, reach: TimeDelta) -> Option<&Entry> {
        let distance = |Times { start, end }| (start - time).max(time - end.unwrap_or(time));
        self.entries
            .iter()
            .min_by_key(|entry| distance(entry.times))
            .filter(|entry| distance(entry.times) <= reach)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Board {
    pub runs: Vec<Run>,
}

impl Board {
    pub fn new(
        windows: &[TimelineWindow],
        filter: &Filter,
        clock: &WallClock,
        now: Instant,
    ) -> Self {
        let mut members = BTreeMap::<_, Vec<_>>::new();
        let mut runs = BTreeMap::<_, Vec<_>>::new();
        let refs = windows.iter().map(|listed| &listed.reference);
        let rotations: BTreeSet<_> =
            refs.filter(|reference| reference.kind == Kind::Rotation).collect();
        for listed in windows {
            if let Some(rotation) = &listed.rotation {
                let turn = (rotation, listed.window.extent.start, listed.change);
                members.entry(turn).or_default().push(listed);
            }
            // A rotation's bar stands for its members, unless the filter asks for their kind, or
            // the server has filtered the rotation out.
            let stands_alone =
                listed.rotation.as_ref().is_none_or(|rotation| !rotations.contains(rotation));
            if filter.kind.map_or(stands_alone, |kind| kind == listed.reference.kind) {
                runs.entry((&listed.reference, listed.change)).or_default().push(listed);
            }
        }
        drop_what_changes_leave_alone(&mut runs);

        let mut cached = CachedClock { clock, offsets: BTreeMap::new() };
        let text = filter.text.to_lowercase();
        let runs = runs.into_iter().filter_map(|((reference, change), windows)| {
            let entries = windows.into_iter().map(|listed| {
                let of = |change| members.get(&(reference, listed.window.extent.start, change));
                cached.entry(listed, of(change).or(of(None)).map_or(&[], Vec::as_slice), now)
            });
            let entries: Vec<_> =
                entries.filter(|entry| text.is_empty() || mentions(entry, &text)).collect();
            let member = entries.iter().find_map(|entry| entry.members.first());
            let kind = member.map_or(reference.kind, |(member, _)| member.kind);
            let group = LANE_GROUPS
                .iter()
                .find(|group| group.kinds.contains(&kind))
                .or(LANE_GROUPS.last())?;
            (!entries.is_empty()).then_some(Run { group, entries })
        });
        Self { runs: runs.collect() }
    }

    pub fn find(&self, id: &str) -> Option<&Entry> {
        self.neighbour(id, 0)
    }

    /// The window that comes `places` after the window `id` in the same run.
    pub fn neighbour(&self, id: &str, places: isize) -> Option<&Entry> {
        let mut parts = id.split('@');
        let reference: Ref = parts.next()?.parse().ok()?;
        let key = parts.next()?.parse().ok()?;
        let mut runs = self.runs.iter().filter(|run| run.entries[0].listed.reference == reference);
        runs.find_map(|Run { entries, .. }| {
            let index = entries
                .iter()
                .position(|entry| entry.listed.window.key == key && entry.id() == id)?;
            entries.get(index.checked_add_signed(places)?)
        })
    }
}

/// Drops the windows that an open change shares with the published series, so that a change which
/// moves one window shows as that window alone. A change that moves none keeps them all, or it
/// would not show.
fn drop_what_changes_leave_alone(
    runs: &mut BTreeMap<(&Ref, Option<ChangeId>), Vec<&TimelineWindow>>,
) {
    let proposed: Vec<_> =
        runs.keys().filter_map(|(reference, change)| Some((*reference, (*change)?))).collect();
    for (reference, change) in proposed {
        let Some(published) = runs.get(&(reference, None)) else { continue };
        let kept = published.iter().filter(|listed| !listed.replaced_in.contains(&change));
        let kept: BTreeSet<_> = kept.map(|listed| listed.window.extent.start).collect();
        let replaces_some = kept.len() < published.len();
        let is_new = |listed: &&TimelineWindow| !kept.contains(&listed.window.extent.start);
        let windows = runs.entry((reference, Some(change))).or_default();
        if replaces_some || windows.iter().any(is_new) {
            windows.retain(is_new);
        }
    }
}

fn mentions(entry: &Entry, text: &str) -> bool {
    let TimelineWindow { name, reference, .. } = &entry.listed;
    let all = format!("{name} {reference} {}", entry.label).to_lowercase();
    text.split_whitespace().all(|word| all.contains(word))
}

/// Puts windows on the user's clock. It caches one offset a day, since each costs a call to `Intl`.
struct CachedClock<'a> {
    clock: &'a WallClock,
    offsets: BTreeMap<NaiveDate, TimeDelta>,
}

impl CachedClock<'_> {
    fn civil(&mut self, instant: Instant) -> NaiveDateTime {
        let WallClock { zone, offset } = self.clock;
        let day = instant.date_naive();
        let [before, after] = [day, day + TimeDelta::days(1)].map(|day| {
            *self.offsets.entry(day).or_insert_with(|| offset(zone, midnight(day).and_utc()))
        });
        if before == after { instant.naive_utc() + before } else { self.clock.civil(instant) }
    }

    fn instants(&mut self, extent: &Extent) -> Times {
        Times { start: self.civil(extent.start), end: extent.end.map(|end| self.civil(end)) }
    }

    fn times(&mut self, extent: &Extent) -> Times {
        match extent.local_start {
            Some(start) => Times { start: start.0, end: extent.local_end.map(|end| end.0) },
            None => self.instants(extent),
        }
    }

    fn entry(
        &mut self,
        listed: &TimelineWindow,
        members: &[&TimelineWindow],
        now: Instant,
    ) -> Entry {
        let extent = &listed.window.extent;
        let embargo = listed.reveal_at.filter(|at| now < *at);
        let names: Vec<_> = members.iter().map(|member| member.name.as_str()).collect();
        let mut label = if names.is_empty() { listed.name.clone() } else { names.join(", ") };
        if listed.targeted {
            label += " · some players";
        }
        if listed.stopped {
            label += " · stopped";
        } else if let Some(at) = embargo {
            label += &format!(" · embargoed until {}", self.civil(at).format("%-d %b"));
        }
        let stretches = members.iter().copied().chain([listed]).flat_map(|own| &own.overridden_by);
        let stretches: BTreeMap<_, _> = stretches.map(|by| (&by.reference, by)).collect();
        let overridden = stretches.into_values().map(|by| {
            let times =
                Times { start: self.civil(by.start), end: by.end.map(|end| self.civil(end)) };
            (by.clone(), times)
        });
        Entry {
            overridden: overridden.collect(),
            listed: listed.clone(),
            times: self.times(extent),
            phases: listed
                .window
                .phases
                .iter()
                .map(|phase| (phase.name, self.times(&phase.extent)))
                .collect(),
            worldwide: extent.is_local().then(|| self.instants(extent)),
            members: members
                .iter()
                .map(|member| (member.reference.clone(), member.name.clone()))
                .collect(),
            embargoed: embargo.is_some(),
            label,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timeline::{board, window};

    fn labels(board: &Board) -> Vec<&str> {
        board.runs.iter().flat_map(|run| &run.entries).map(|entry| entry.label.as_str()).collect()
    }

    #[test]
    fn a_rotation_stands_for_its_members_in_their_lane_until_their_kind_is_asked_for() {
        let mut windows =
            [("challenge/a", "Aim"), ("challenge/b", "Brawl"), ("rotation/r", "Weekly")]
                .map(|(reference, name)| window(reference, name, "2027-01-04T00:00", 168));
        windows[..2].iter_mut().for_each(|window| window.rotation = "rotation/r".parse().ok());
        let filtered = |kind, text: &str| {
            let filter = Filter { kind, text: text.into() };
            Board::new(&windows, &filter, &WallClock::berlin(), Instant::UNIX_EPOCH)
        };
        assert_eq!(board(&windows).runs[0].group.title, "Challenges");
        assert_eq!(labels(&filtered(None, "BRAWL week")), ["Aim, Brawl"]);
        assert_eq!(labels(&filtered(Some(Kind::Challenge), "")), ["Aim", "Brawl"]);
        assert!(filtered(None, "raid").runs.is_empty());
        assert_eq!(labels(&board(&windows[1..2])), ["Brawl"]);
    }

    #[test]
    fn a_rotations_bar_tells_once_of_a_sale_on_its_members_and_of_its_audience() {
        let mut windows = [("offer/a", "Axe"), ("offer/b", "Bow"), ("rotation/r", "Shop")]
            .map(|(reference, name)| window(reference, name, "2027-01-04T00:00", 168));
        let Extent { start, end, .. } = windows[0].window.extent;
        for member in &mut windows[..2] {
            member.rotation = "rotation/r".parse().ok();
            let reference = "override/sale".parse().unwrap();
            let name = "Sale".into();
            member.overridden_by.push(OverriddenStretch {
                reference,
                name,
                start,
                end,
                intermittent: false,
            });
        }
        windows[2].targeted = true;
        windows[2].audience = Some("players in Veterans".into());
        let board = board(&windows);
        assert_eq!(labels(&board), ["Axe, Bow · some players"]);
        let description = board.runs[0].entries[0].description("Berlin");
        assert!(
            description.ends_with("in Shop, only for players in Veterans, overridden by Sale"),
            "{description}"
        );
    }

    #[test]
    fn a_change_shows_only_the_windows_that_it_moves() {
        let mut windows = ["04", "11", "04", "12"]
            .map(|day| window("event/a", "A", &format!("2027-01-{day}T00:00"), 1));
        windows[1].replaced_in = vec![ChangeId(3)];
        windows[2..].iter_mut().for_each(|window| window.change = Some(ChangeId(3)));
        let board = board(&windows);
        assert_eq!(board.runs[1].entries.len(), 1);
        assert!(board.find(&window_id(&windows[3])).is_some());
    }

    #[test]
    fn stops_and_embargoes_that_still_hold_are_named() {
        let mut windows =
            ["a", "b", "c"].map(|id| window(&format!("event/{id}"), id, "2027-04-01T00:00", 1));
        windows[0].stopped = true;
        windows[1].reveal_at = "2027-03-11T12:00:00Z".parse().ok();
        windows[2].reveal_at = "2026-03-11T12:00:00Z".parse().ok();
        assert_eq!(labels(&board(&windows)), ["a · stopped", "b · embargoed until 11 Mar", "c"]);
    }

    #[test]
    fn remembered_offsets_agree_with_the_clock_across_a_change() {
        let clock = WallClock::berlin();
        let mut cached = CachedClock { clock: &clock, offsets: BTreeMap::new() };
        let first: Instant = "2027-03-27T00:00:00Z".parse().unwrap();
        for instant in (0..72).map(|hours| first + TimeDelta::hours(hours)) {
            assert_eq!(cached.civil(instant), clock.civil(instant));
        }
    }
}
