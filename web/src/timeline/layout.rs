//! Packs windows into rows so that no two bars or names overlap.
//!
//! It works in pixels, not time: a one-hour window is a sliver at any zoom, and it is the name
//! beside it that takes up the room.

use std::collections::BTreeMap;

use manifests::{Extent, Kind, PhaseName};
use projections::api::TimelineWindow;

use super::Scale;
use crate::time::WallClock;

/// Wide enough to see and to click.
const NARROWEST_BAR: f64 = 7.0;
/// With this many windows in view, a manifest gets a row to itself and is named once.
const SERIES: usize = 3;
/// The lanes that frame the rest come first. Other kinds follow in their own order.
const LEADING: [Kind; 4] = [Kind::Season, Kind::BattlePass, Kind::Theme, Kind::Event];

#[derive(Debug, Clone, PartialEq)]
pub struct Lane {
    pub kind: Kind,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row {
    /// The name of a series whose bars are too short to carry it.
    pub caption: Option<String>,
    pub bars: Vec<Bar>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Bar {
    pub listed: TimelineWindow,
    /// Absent when only a phase is in view.
    pub body: Option<Stretch>,
    pub phases: Vec<(PhaseName, Stretch)>,
    pub label: Label,
    /// The body and the phases together.
    pub reach: Stretch,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Label {
    Inside,
    Before(Stretch),
    After(Stretch),
    /// The row's caption names it.
    Captioned,
}

/// Pixels from the left edge.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stretch {
    pub left: f64,
    pub right: f64,
}

impl Stretch {
    pub fn width(self) -> f64 {
        self.right - self.left
    }

    fn joined(self, other: Self) -> Self {
        Self { left: self.left.min(other.left), right: self.right.max(other.right) }
    }
}

pub fn lay_out(windows: &[TimelineWindow], scale: Scale, clock: &WallClock) -> Vec<Lane> {
    let mut lanes = BTreeMap::<_, BTreeMap<_, Vec<Bar>>>::new();
    for listed in windows {
        let Some(bar) = Bar::place(listed, scale, clock) else { continue };
        let kind = listed.reference.kind;
        let rank = LEADING.iter().position(|leading| *leading == kind).unwrap_or(LEADING.len());
        let lane = lanes.entry((rank, kind)).or_default();
        lane.entry((&listed.reference, listed.change)).or_default().push(bar);
    }
    let lanes = lanes.into_iter().map(|((_, kind), manifests)| {
        let (series, singles): (Vec<_>, Vec<_>) =
            manifests.into_values().partition(|bars| bars.len() >= SERIES);
        let mut rows: Vec<_> = series.into_iter().map(series_row).collect();
        rows.extend(packed(singles.into_iter().flatten().collect()));
        Lane { kind, rows }
    });
    lanes.collect()
}

/// Windows that touch at this scale become one bar, so that an hourly event costs no more to draw
/// than a weekly one.
fn series_row(mut bars: Vec<Bar>) -> Row {
    bars.dedup_by(|next, kept| match (&mut kept.body, next.body) {
        (Some(body), Some(next_body)) if next_body.left < body.right => {
            *body = body.joined(next_body);
            kept.reach = kept.reach.joined(next.reach);
            true
        }
        _ => false,
    });
    let named = bars.iter().any(Bar::holds_its_name);
    let caption = bars.first().filter(|_| !named).map(|bar| bar.listed.name.clone());
    for bar in &mut bars {
        bar.label = if named { Label::Inside } else { Label::Captioned };
    }
    Row { caption, bars }
}

/// First fit from the left, which for intervals takes the fewest rows.
fn packed(mut bars: Vec<Bar>) -> Vec<Row> {
    bars.sort_by(|a, b| a.footprint().left.total_cmp(&b.footprint().left));
    let mut rows: Vec<Row> = Vec::new();
    for bar in bars {
        let left = bar.footprint().left;
        let has_room = |row: &Row| row.bars.last().is_none_or(|it| it.footprint().right <= left);
        match rows.iter_mut().find(|row| has_room(row)) {
            Some(row) => row.bars.push(bar),
            None => rows.push(Row { caption: None, bars: vec![bar] }),
        }
    }
    rows
}

impl Bar {
    fn place(listed: &TimelineWindow, scale: Scale, clock: &WallClock) -> Option<Self> {
        let in_view = |extent: &Extent| {
            let (start, end) = clock.edges(extent);
            let left = scale.x(start).max(0.0);
            let right = end.map_or(scale.width, |end| scale.x(end).min(scale.width));
            (left < right).then_some(Stretch { left, right })
        };
        let body = in_view(&listed.window.extent).map(|body| {
            let left = body.left.min(scale.width - NARROWEST_BAR);
            Stretch { left, right: body.right.max(left + NARROWEST_BAR) }
        });
        // Ending soon lies within the window, under its name, so it is left to the side panel.
        let phases = listed.window.phases.iter().filter(|it| it.name != PhaseName::EndingSoon);
        let phases: Vec<_> =
            phases.filter_map(|it| Some((it.name, in_view(&it.extent)?))).collect();
        let reach = phases.iter().map(|(_, it)| *it).chain(body).reduce(Stretch::joined)?;
        let mut bar = Self { listed: listed.clone(), body, phases, label: Label::Inside, reach };
        bar.label = bar.label_within(scale.width);
        Some(bar)
    }

    /// The first place that holds the whole name, or failing that the roomiest.
    fn label_within(&self, width: f64) -> Label {
        let wanted = text_width(&self.listed.name);
        let Stretch { left, right } = self.reach;
        let inside = self.body.map_or(0.0, Stretch::width);
        let [inside, after, before] = [inside, width - right, left].map(|room| room.min(wanted));
        if inside >= after.max(before) {
            Label::Inside
        } else if after >= before {
            Label::After(Stretch { left: right, right: right + after })
        } else {
            Label::Before(Stretch { left: left - before, right: left })
        }
    }

    fn holds_its_name(&self) -> bool {
        self.body.is_some_and(|body| body.width() >= text_width(&self.listed.name))
    }

    fn footprint(&self) -> Stretch {
        match self.label {
            Label::Before(label) | Label::After(label) => self.reach.joined(label),
            Label::Inside | Label::Captioned => self.reach,
        }
    }
}

/// An estimate, with padding, for the 12px type of `timeline.css`. Measuring would cost a reflow
/// for each name, and a name that overruns is cut with an ellipsis.
fn text_width(text: &str) -> f64 {
    let glyph = |character| match character {
        ' ' | 'i' | 'j' | 'l' | 't' | 'f' | 'r' | '.' | ',' | ':' | '[' | ']' => 4.4,
        'A'..='Z' | 'm' | 'w' => 9.2,
        '\u{2e80}'.. => 12.5,
        _ => 7.2,
    };
    text.chars().map(glyph).sum::<f64>() + 18.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timeline::{Viewport, Zoom, window};

    /// The week from Monday 4 January 2027, at 100 pixels a day.
    fn week(windows: &[TimelineWindow]) -> Vec<Lane> {
        let viewport = Viewport::starting("2027-01-04".parse().unwrap(), Zoom::Week);
        lay_out(windows, Scale { viewport, width: 700.0 }, &WallClock::berlin())
    }

    #[test]
    fn windows_that_follow_one_another_share_a_row_and_those_that_overlap_do_not() {
        let lanes = week(&[
            window("event/a", "A", "2027-01-04T00:00", 48),
            window("event/b", "B", "2027-01-05T00:00", 48),
            window("event/c", "C", "2027-01-06T00:00", 48),
        ]);
        let names = |row: &Row| row.bars.iter().map(|bar| bar.listed.name.clone()).collect();
        assert_eq!(lanes[0].rows.iter().map(names).collect::<Vec<String>>(), ["AC", "B"]);
    }

    #[test]
    fn a_short_window_is_named_beside_its_bar_and_the_name_takes_up_room() {
        let lanes = week(&[
            window("event/a", "Legendary Raid Hour", "2027-01-04T18:00", 1),
            window("event/b", "Spotlight Hour", "2027-01-05T06:00", 1),
        ]);
        let first = &lanes[0].rows[0].bars[0];
        assert!(matches!(first.label, Label::After(_)));
        assert!(first.reach.width() >= NARROWEST_BAR - 1e-9);
        assert_eq!(lanes[0].rows.len(), 2);
    }

    #[test]
    fn at_the_right_edge_the_name_goes_before_the_bar() {
        let lanes = week(&[window("event/a", "Legendary Raid Hour", "2027-01-10T18:00", 1)]);
        assert!(matches!(lanes[0].rows[0].bars[0].label, Label::Before(_)));
    }

    #[test]
    fn a_dense_series_is_one_captioned_row_of_merged_bars() {
        let starts = (4..7).flat_map(|day| (10..14).map(move |hour| (day, hour)));
        let hourly = |(day, hour)| {
            window("event/rush", "Rush hour", &format!("2027-01-0{day}T{hour}:00"), 1)
        };
        let lanes = week(&starts.map(hourly).collect::<Vec<_>>());
        let [row] = lanes[0].rows.as_slice() else { panic!("{lanes:?}") };
        assert_eq!((row.caption.as_deref(), row.bars.len()), (Some("Rush hour"), 3));
    }

    #[test]
    fn a_player_local_window_is_drawn_at_its_local_time_not_across_the_world() {
        let mut local = window("event/a", "A", "2027-01-04T22:00", 38);
        local.window.extent.local_start = "2027-01-05T12:00".parse().ok();
        local.window.extent.local_end = "2027-01-06T00:00".parse().ok();
        let Stretch { left, right } = week(&[local])[0].rows[0].bars[0].reach;
        assert_eq!((left.round(), right.round()), (150.0, 200.0));
    }

    #[test]
    fn seasons_lead_and_a_kind_with_nothing_in_view_has_no_lane() {
        let lanes = week(&[
            window("event/a", "A", "2027-01-04T00:00", 48),
            window("theme/past", "Past", "2026-12-01T00:00", 48),
            window("season/one", "One", "2026-12-01T00:00", 2400),
        ]);
        assert!(lanes.iter().map(|lane| lane.kind).eq([Kind::Season, Kind::Event]));
    }
}
