//! The stretch of time in view, and how it maps to pixels.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use chrono::{
    Datelike, Days, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Weekday,
};
use manifests::Invalid;
use manifests::time::{Civil, YEARS};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Zoom {
    Day,
    Week,
    Month,
    #[default]
    Quarter,
    Year,
    /// One month as a grid of weeks, in place of lanes.
    Calendar,
}

impl Zoom {
    pub const ALL: [Zoom; 6] =
        [Self::Day, Self::Week, Self::Month, Self::Quarter, Self::Year, Self::Calendar];

    pub fn label(self) -> &'static str {
        match self {
            Self::Day => "Day",
            Self::Week => "Week",
            Self::Month => "Month",
            Self::Quarter => "Quarter",
            Self::Year => "Year",
            Self::Calendar => "Calendar",
        }
    }

    /// What a drag snaps to and an arrow key moves by.
    pub fn step(self) -> TimeDelta {
        match self {
            Self::Day => TimeDelta::minutes(15),
            Self::Week => TimeDelta::hours(1),
            _ => TimeDelta::days(1),
        }
    }

    /// `length`, rounded to a whole number of steps.
    pub fn snapped(self, length: TimeDelta) -> TimeDelta {
        self.step() * (length.as_seconds_f64() / self.step().as_seconds_f64()).round() as i32
    }

    pub fn nearest(self, time: NaiveDateTime) -> NaiveDateTime {
        let day = midnight(time.date());
        day + self.snapped(time - day)
    }

    fn length(self) -> TimeDelta {
        TimeDelta::days(match self {
            Self::Day => 1,
            Self::Week => 7,
            Self::Month => 5 * 7,
            Self::Calendar => 6 * 7,
            Self::Quarter => 13 * 7,
            Self::Year => 52 * 7,
        })
    }

    /// How much time is shown before the day of interest. It is small, since planning mostly looks
    /// ahead.
    fn lead(self) -> TimeDelta {
        TimeDelta::weeks(self.length().num_weeks() / 6)
    }
}

impl fmt::Display for Zoom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.label().to_lowercase())
    }
}

impl FromStr for Zoom {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let zoom = Self::ALL.into_iter().find(|zoom| zoom.label().eq_ignore_ascii_case(text));
        zoom.ok_or_else(|| Invalid::expected("day, week, month, quarter, year or calendar", text))
    }
}

/// Where a view begins. A URL gives the time of day only when it is not midnight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LeftEdge(pub NaiveDateTime);

impl fmt::Display for LeftEdge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Civil(self.0).to_string().trim_end_matches("T00:00"))
    }
}

impl FromStr for LeftEdge {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        text.parse().map(midnight).or_else(|_| text.parse().map(|Civil(time)| time)).map(Self)
    }
}

/// The time in view. It is civil time, so player-local windows have a place in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Viewport {
    pub from: LeftEdge,
    pub zoom: Zoom,
}

impl Viewport {
    /// A viewport that starts at `from`, kept within the years that the server answers for.
    pub fn starting(from: NaiveDateTime, zoom: Zoom) -> Self {
        let from = within_the_years(from);
        let from = match zoom {
            Zoom::Calendar => monday_of(month_of(from.date() + Days::new(6))),
            _ => from,
        };
        Self { from: LeftEdge(from), zoom }
    }

    pub fn around(day: NaiveDate, zoom: Zoom) -> Self {
        let day = within_the_years(midnight(day)).date();
        let from = match zoom {
            Zoom::Day => midnight(day),
            Zoom::Calendar => midnight(month_of(day)),
            _ => monday_of(day - zoom.lead()),
        };
        Self::starting(from, zoom)
    }

    /// The first day of the month that a calendar shows.
    pub fn month(self) -> NaiveDate {
        month_of(self.from.0.date() + Days::new(6))
    }

    /// Moves by whole pages. In the longer views a page is half the view, so that the reader keeps
    /// their place.
    pub fn paged(self, pages: i32) -> Self {
        let page = match self.zoom {
            Zoom::Calendar => {
                let months = Months::new(pages.unsigned_abs());
                let month = if pages < 0 { self.month() - months } else { self.month() + months };
                return Self::around(month, self.zoom);
            }
            Zoom::Day | Zoom::Week => self.zoom.length(),
            _ => TimeDelta::weeks(self.zoom.length().num_weeks() / 2),
        };
        self.panned(page * pages)
    }

    pub fn panned(self, by: TimeDelta) -> Self {
        Self::starting(self.from.0 + TimeDelta::minutes(by.num_minutes()), self.zoom)
    }

    /// Pans no further than it takes to have `time` in view.
    pub fn showing(self, time: NaiveDateTime) -> Self {
        let Range { start, end } = self.range();
        let margin = self.zoom.length() / 8;
        match time {
            _ if time < start => self.panned(time - start - margin),
            _ if end < time => self.panned(time - end + margin),
            _ => self,
        }
    }

    /// Changes the zoom. It stays on `day` if that is in view, and otherwise on the day that the
    /// view was opened on.
    pub fn zoomed(self, zoom: Zoom, day: NaiveDate) -> Self {
        let shows_it = (self.from.0.date()..=self.last_day()).contains(&day);
        Self::around(if shows_it { day } else { self.from.0.date() + self.zoom.lead() }, zoom)
    }

    pub fn range(self) -> Range<NaiveDateTime> {
        self.from.0..self.from.0 + self.zoom.length()
    }

    /// The range to fetch: the view and half as much again on each side. The earlier range `before`
    /// is reused until a pan nears its edge.
    pub fn to_load(self, before: Option<&Range<NaiveDateTime>>) -> Range<NaiveDateTime> {
        let Range { start, end } = self.range();
        let length = self.zoom.length();
        let serves = |held: &&Range<NaiveDateTime>| {
            held.end - held.start == length * 2
                && held.start <= start - length / 8
                && end + length / 8 <= held.end
        };
        before.filter(serves).cloned().unwrap_or(start - length / 2..end + length / 2)
    }

    /// "7 Dec 2026 to 7 Mar 2027".
    pub fn in_words(self) -> String {
        let first = self.from.0.date();
        let last = self.last_day();
        match self.zoom {
            Zoom::Calendar => self.month().format("%B %Y").to_string(),
            _ if first == last => first.format("%A %-d %B %Y").to_string(),
            _ => format!("{} to {}", first.format("%-d %b %Y"), last.format("%-d %b %Y")),
        }
    }

    fn last_day(self) -> NaiveDate {
        (self.range().end - TimeDelta::seconds(1)).date()
    }
}

/// A viewport with its width in pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scale {
    pub viewport: Viewport,
    pub width: f64,
}

/// A column of the axis.
#[derive(Debug, Clone, PartialEq)]
pub struct Tick {
    pub left: f64,
    pub width: f64,
    /// The column's heading, which is empty if the column is too narrow.
    pub label: String,
}

impl Scale {
    /// The position of a time, in pixels from the left edge. It is negative, or beyond the width,
    /// for a time out of view.
    pub fn x(self, civil: NaiveDateTime) -> f64 {
        let elapsed = civil - self.viewport.from.0;
        elapsed.as_seconds_f64() / self.viewport.zoom.length().as_seconds_f64() * self.width
    }

    /// The length of time that `pixels` stand for.
    pub fn length(self, pixels: f64) -> TimeDelta {
        let seconds = pixels / self.width.max(1.0) * self.viewport.zoom.length().as_seconds_f64();
        TimeDelta::seconds(seconds as i64)
    }

    pub fn time(self, x: f64) -> NaiveDateTime {
        self.viewport.from.0 + self.length(x)
    }

    pub fn ticks(self) -> Vec<Tick> {
        let Range { start, end } = self.viewport.range();
        let zoom = self.viewport.zoom;
        let (begins_column, formats): (fn(&NaiveDateTime) -> bool, &[&str]) = match zoom {
            Zoom::Day => (|time| time.hour() % 3 == 0, &["%a %H:%M", "%H:%M", "%H"]),
            Zoom::Week => (|_| true, &["%a %-d %b", "%a %-d", "%-d"]),
            Zoom::Month | Zoom::Calendar => {
                (|day| day.weekday() == Weekday::Mon, &["%a %-d %b", "%-d %b"])
            }
            Zoom::Quarter => (|day| day.day() == 1, &["%B %Y", "%B", "%b"]),
            Zoom::Year => (|day| day.day() == 1, &["%b"]),
        };
        let unit = TimeDelta::hours(if zoom == Zoom::Day { 1 } else { 24 });
        let times = (1..).map(|n| midnight(start.date()) + unit * n).take_while(|time| *time < end);
        let inner = times.filter(|time| start < *time && begins_column(time));
        let edges: Vec<_> = [start].into_iter().chain(inner).chain([end]).collect();
        let column = |(first, next): (&NaiveDateTime, &NaiveDateTime)| {
            let left = self.x(*first);
            let width = self.x(*next) - left;
            let mut labels = formats.iter().map(|format| first.format(format).to_string());
            let label = labels.find(|label| label.len() as f64 * 7.0 + 4.0 <= width);
            Tick { left, width, label: label.unwrap_or_default() }
        };
        edges.iter().zip(&edges[1..]).map(column).collect()
    }
}

pub fn midnight(day: NaiveDate) -> NaiveDateTime {
    day.and_time(NaiveTime::MIN)
}

fn monday_of(day: NaiveDate) -> NaiveDateTime {
    midnight(day.week(Weekday::Mon).first_day())
}

fn month_of(day: NaiveDate) -> NaiveDate {
    day - Days::new(day.day0().into())
}

fn within_the_years(time: NaiveDateTime) -> NaiveDateTime {
    let new_year = |year| midnight(NaiveDate::from_yo_opt(year, 1).unwrap_or_default());
    time.clamp(new_year(YEARS.start + 1), new_year(YEARS.end - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around(day: &str, zoom: Zoom) -> Viewport {
        Viewport::around(day.parse().unwrap(), zoom)
    }

    #[test]
    fn a_view_opens_on_a_monday_shortly_before_its_day() {
        let from = |zoom| around("2027-02-25", zoom).from.to_string();
        assert_eq!(from(Zoom::Day), "2027-02-25");
        assert_eq!(from(Zoom::Week), "2027-02-22");
        assert_eq!(from(Zoom::Quarter), "2027-02-08");
    }

    #[test]
    fn zooming_out_and_in_again_returns_to_the_same_week() {
        let today = "2030-01-01".parse().unwrap();
        let week = around("2027-02-25", Zoom::Week);
        assert_eq!(week.zoomed(Zoom::Year, today).zoomed(Zoom::Week, today), week);
    }

    #[test]
    fn a_far_date_stays_within_the_years_that_can_be_asked_about() {
        assert_eq!(Viewport::around(NaiveDate::MIN, Zoom::Year).from.0.year(), 1971);
        assert_eq!(Viewport::starting(NaiveDateTime::MAX, Zoom::Year).paged(1).from.0.year(), 2099);
    }

    #[test]
    fn a_calendar_turns_by_months_and_survives_its_url() {
        let mut calendar = around("2027-01-31", Zoom::Calendar);
        for month in 2..=12 {
            calendar = calendar.paged(1);
            assert_eq!(calendar.month().month(), month);
            let LeftEdge(from) = calendar.from.to_string().parse().unwrap();
            assert_eq!(Viewport::starting(from, Zoom::Calendar), calendar);
        }
    }

    #[test]
    fn a_small_pan_needs_no_new_reading() {
        let week = around("2027-02-25", Zoom::Week);
        let loaded = week.to_load(None);
        assert_eq!(week.panned(TimeDelta::days(2)).to_load(Some(&loaded)), loaded);
        assert_ne!(week.panned(TimeDelta::days(3)).to_load(Some(&loaded)), loaded);
    }

    #[test]
    fn axis_labels_shorten_to_fit_their_columns() {
        let viewport = around("2027-02-08", Zoom::Quarter);
        let labels = |width| Scale { viewport, width }.ticks().into_iter().map(|tick| tick.label);
        assert!(labels(900.0).eq(["January", "February 2027", "March 2027", "April 2027"]));
        assert!(labels(200.0).eq(["", "February", "March", "April"]));
    }
}
