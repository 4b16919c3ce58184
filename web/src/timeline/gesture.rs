//! A window that is being moved, resized or drawn, with the pointer or the keys.

use std::sync::Arc;

use chrono::{NaiveDateTime, TimeDelta};
use manifests::Kind;
use manifests::schedule::Zone;

use super::{Entry, Times};
use crate::time::format_range;

/// The part of a window that is being moved.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grip {
    Whole,
    Start,
    End,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Subject {
    Window(Arc<Entry>),
    New(Kind),
}

/// Both ends move in civil time on the schedule's own clock, so that 10:00 in Los Angeles stays
/// 10:00 there when it is dragged across anyone's clock change.
#[derive(Debug, Clone, PartialEq)]
pub struct Gesture {
    pub subject: Subject,
    pub zone: Zone,
    /// Where the window was before the gesture, on the clock of `zone`.
    pub from: Times,
    pub to: Times,
    /// How far the user's clock is ahead of the clock of `zone`.
    ahead: TimeDelta,
}

impl Gesture {
    /// Starts a gesture on an existing window. `own` is the window's times on its schedule's clock.
    pub fn on(entry: &Entry, own: Times) -> Self {
        let zone = entry.listed.zone.clone();
        let ahead = entry.times.start - own.start;
        Self { subject: Subject::Window(Arc::new(entry.clone())), zone, from: own, to: own, ahead }
    }

    /// A new window between two times in either order, and no shorter than `step`.
    pub fn between(kind: Kind, zone: Zone, [a, b]: [NaiveDateTime; 2], step: TimeDelta) -> Self {
        let times = Times { start: a.min(b), end: Some(a.max(b).max(a.min(b) + step)) };
        Self { subject: Subject::New(kind), zone, from: times, to: times, ahead: TimeDelta::zero() }
    }

    /// Moves the gripped part by `by`. An edge moves in whole steps, and stops before it meets the
    /// other edge.
    #[must_use]
    pub fn nudged(&self, grip: Grip, by: TimeDelta, step: TimeDelta) -> Self {
        let Times { start, end } = self.to;
        let steps = |length: TimeDelta| ((length.num_seconds() - 1) / step.num_seconds()) as i32;
        let slack = self.to.length().map_or(TimeDelta::MAX, |length| step * steps(length));
        let to = match grip {
            Grip::Whole => Times { start: start + by, end: end.map(|end| end + by) },
            Grip::Start => Times { start: start + by.min(slack), end },
            Grip::End => Times { start, end: end.map(|end| end + by.max(-slack)) },
        };
        Self { to, ..self.clone() }
    }

    /// Where to draw the window, on the user's clock.
    pub fn shown(&self) -> Times {
        Times { start: self.to.start + self.ahead, end: self.to.end.map(|end| end + self.ahead) }
    }

    /// "Fri 12 Mar 2027, 18:00 to 19:00 Los Angeles".
    pub fn in_words(&self) -> String {
        let zone = self.zone.name().map_or_else(|| "local time".into(), |name| name.city());
        format!("{} {zone}", format_range(self.to.start, self.to.end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_can_be_drawn_backwards_and_never_turned_inside_out() {
        let times =
            ["2027-01-08T00:00:00", "2027-01-05T00:00:00"].map(|time| time.parse().unwrap());
        let day = TimeDelta::days(1);
        let drawn = Gesture::between(Kind::Event, Zone::Local, times, day);
        let described = |grip, days| drawn.nudged(grip, day * days, day).in_words();
        assert_eq!(
            described(Grip::Whole, 1),
            "Wed 6 Jan 2027, 00:00 to Sat 9 Jan 2027, 00:00 local time"
        );
        assert_eq!(
            described(Grip::End, -9),
            "Tue 5 Jan 2027, 00:00 to Wed 6 Jan 2027, 00:00 local time"
        );
        assert_eq!(
            described(Grip::Start, 9),
            "Thu 7 Jan 2027, 00:00 to Fri 8 Jan 2027, 00:00 local time"
        );
    }
}
