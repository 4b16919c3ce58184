use std::fmt;
use std::str::FromStr;

use chrono::{Datelike, Days, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Weekday};
use manifests::Invalid;
use manifests::time::{Span, YEARS};

use crate::time::WallClock;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Zoom {
    Week,
    Month,
    #[default]
    Quarter,
    Year,
}

impl Zoom {
    pub const ALL: [Zoom; 4] = [Self::Week, Self::Month, Self::Quarter, Self::Year];

    pub fn label(self) -> &'static str {
        match self {
            Self::Week => "Week",
            Self::Month => "Month",
            Self::Quarter => "Quarter",
            Self::Year => "Year",
        }
    }

    /// Whole weeks, so that paging keeps Monday at the left edge.
    fn length(self) -> TimeDelta {
        TimeDelta::weeks(match self {
            Self::Week => 1,
            Self::Month => 5,
            Self::Quarter => 13,
            Self::Year => 52,
        })
    }

    /// How much is shown before the day of interest. Planning mostly looks ahead.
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
        zoom.ok_or_else(|| Invalid::expected("week, month, quarter or year", text))
    }
}

/// The days in view. They are civil days, so player-local windows have a place among them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Viewport {
    pub from: NaiveDate,
    pub zoom: Zoom,
}

impl Viewport {
    /// Stays within the years that the server answers for, whatever a URL says.
    pub fn starting(from: NaiveDate, zoom: Zoom) -> Self {
        let new_year = |year| NaiveDate::from_yo_opt(year, 1).unwrap_or_default();
        Self { from: from.clamp(new_year(YEARS.start + 1), new_year(YEARS.end - 1)), zoom }
    }

    pub fn around(day: NaiveDate, zoom: Zoom) -> Self {
        let day = Self::starting(day, zoom).from;
        Self::starting((day - zoom.lead()).week(Weekday::Mon).first_day(), zoom)
    }

    pub fn paged(self, pages: i32) -> Self {
        Self::starting(self.from + self.zoom.length() * pages, self.zoom)
    }

    /// Keeps today in view if it was, and otherwise the day that the view was opened on.
    pub fn zoomed(self, zoom: Zoom, today: NaiveDate) -> Self {
        let shows_today = (self.from..self.to()).contains(&today);
        Self::around(if shows_today { today } else { self.from + self.zoom.lead() }, zoom)
    }

    pub fn span(self, clock: &WallClock) -> Span {
        Span { from: clock.instant(midnight(self.from)), to: clock.instant(midnight(self.to())) }
    }

    /// "7 Dec 2026 to 7 Mar 2027".
    pub fn in_words(self) -> String {
        let [first, last] = [self.from, self.to() - Days::new(1)].map(|it| it.format("%-d %b %Y"));
        format!("{first} to {last}")
    }

    fn to(self) -> NaiveDate {
        self.from + self.zoom.length()
    }
}

/// A viewport drawn some pixels wide.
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
    /// Empty where the column is too narrow.
    pub label: String,
}

impl Scale {
    /// Pixels from the left edge. It is negative, or beyond the width, for a time out of view.
    pub fn x(self, civil: NaiveDateTime) -> f64 {
        let elapsed = civil - midnight(self.viewport.from);
        elapsed.as_seconds_f64() / self.viewport.zoom.length().as_seconds_f64() * self.width
    }

    pub fn ticks(self) -> Vec<Tick> {
        let Viewport { from, zoom } = self.viewport;
        let to = self.viewport.to();
        let (begins_column, formats): (fn(&NaiveDate) -> bool, &[&str]) = match zoom {
            Zoom::Week => (|_| true, &["%a %-d %b", "%a %-d", "%-d"]),
            Zoom::Month => (|day| day.weekday() == Weekday::Mon, &["%a %-d %b", "%-d %b"]),
            Zoom::Quarter => (|day| day.day() == 1, &["%B %Y", "%B", "%b"]),
            Zoom::Year => (|day| day.day() == 1, &["%b"]),
        };
        let inner = from.iter_days().skip(1).take_while(|day| *day < to).filter(begins_column);
        let edges: Vec<_> = [from].into_iter().chain(inner).chain([to]).collect();
        let column = |(first, next): (&NaiveDate, &NaiveDate)| {
            let left = self.x(midnight(*first));
            let width = self.x(midnight(*next)) - left;
            let mut labels = formats.iter().map(|format| first.format(format).to_string());
            let label = labels.find(|label| label.len() as f64 * 7.0 + 4.0 <= width);
            Tick { left, width, label: label.unwrap_or_default() }
        };
        edges.iter().zip(&edges[1..]).map(column).collect()
    }
}

fn midnight(day: NaiveDate) -> NaiveDateTime {
    day.and_time(NaiveTime::MIN)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day(text: &str) -> NaiveDate {
        text.parse().unwrap()
    }

    #[test]
    fn a_view_opens_on_a_monday_shortly_before_its_day() {
        let from = |zoom| Viewport::around(day("2027-02-25"), zoom).from.to_string();
        assert_eq!(from(Zoom::Week), "2027-02-22");
        assert_eq!(from(Zoom::Quarter), "2027-02-08");
    }

    #[test]
    fn zooming_out_and_in_again_returns_to_the_same_week() {
        let today = day("2030-01-01");
        let week = Viewport::around(day("2027-02-25"), Zoom::Week);
        assert_eq!(week.zoomed(Zoom::Year, today).zoomed(Zoom::Week, today), week);
    }

    #[test]
    fn a_far_date_stays_within_the_years_that_can_be_asked_about() {
        assert_eq!(Viewport::around(NaiveDate::MIN, Zoom::Year).from.year(), 1971);
        assert_eq!(Viewport::starting(NaiveDate::MAX, Zoom::Year).paged(1).from.year(), 2099);
    }

    #[test]
    fn axis_labels_shorten_to_fit_their_columns() {
        let viewport = Viewport::starting(day("2027-01-25"), Zoom::Quarter);
        let labels = |width| Scale { viewport, width }.ticks().into_iter().map(|tick| tick.label);
        assert!(labels(900.0).eq(["January", "February 2027", "March 2027", "April 2027"]));
        assert!(labels(200.0).eq(["", "February", "March", "April"]));
    }
}
