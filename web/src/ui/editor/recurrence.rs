//! The controls of a daily, weekly or monthly schedule.

use std::num::NonZeroU16;

use chrono::{NaiveDate, NaiveTime, Weekday};
use leptos::prelude::*;
use manifests::time::Civil;

use super::controls::{select, strict_input, tick};
use super::field::{Caption, labelled, plain_field};
use super::lens::Lens;
use crate::editing::recurrence::{Days, Recurrence, WEEKDAYS, written};
use crate::editing::schedule::Repeat;
use crate::ui::clock::{Clock, use_clock};
use crate::ui::parts::Binding;

const DAY_NAMES: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const ORDINALS: [(i8, &str); 5] =
    [(1, "first"), (2, "second"), (3, "third"), (4, "fourth"), (-1, "last")];

#[derive(Clone, Copy)]
struct Series {
    schedule: Lens,
    held: Memo<Option<Recurrence>>,
    clock: Clock,
}

impl Series {
    fn edit(self, change: &dyn Fn(&mut Recurrence)) {
        let Some(mut recurrence) = self.held.get_untracked() else { return };
        change(&mut recurrence);
        self.schedule.edit(|schedule| recurrence.write(schedule, untrack(|| self.clock.today())));
    }

    /// A binding for one part of the recurrence. Typed text takes effect once `write` can read it.
    fn part(
        self,
        show: fn(&Recurrence) -> String,
        write: fn(&mut Recurrence, &str) -> Option<()>,
    ) -> Binding {
        let shown = Memo::new(move |_| self.held.read().as_ref().map(show).unwrap_or_default());
        Binding::new(
            move || shown.get(),
            move |typed| self.edit(&|recurrence| write(recurrence, &typed).unwrap_or_default()),
        )
    }
}

pub fn fields(schedule: Lens, repeat: Repeat) -> Vec<AnyView> {
    let held = Memo::new(move |_| schedule.with(Recurrence::read));
    let series = Series { schedule, held, clock: use_clock() };
    let (days, unit) = match repeat {
        Repeat::Weekly => (weekdays(series), "weeks"),
        Repeat::Monthly => (day_of_month(series), "months"),
        _ => (().into_any(), "days"),
    };
    let every = series.part(
        |recurrence| recurrence.every.to_string(),
        |recurrence, typed| typed.parse().ok().map(|every| recurrence.every = every),
    );
    let every = (
        strict_input(
            every,
            "number",
            |typed| typed.parse::<NonZeroU16>().is_ok(),
            "Enter a whole number from 1 to 65,535.",
        ),
        view! { <span class="unit">{unit}</span> }.into_any(),
    );
    let time = series.part(
        |recurrence| recurrence.time.format("%H:%M").to_string(),
        |recurrence, typed| {
            NaiveTime::parse_from_str(typed, "%H:%M").ok().map(|time| recurrence.time = time)
        },
    );
    let is_counted = Memo::new(move |_| schedule.with(|schedule| schedule["type"] == "rrule"));
    vec![
        days,
        labelled(None, Caption::new("Every"), false, every),
        (move || is_counted.get().then(|| untrack(|| first_day(schedule)))).into_any(),
        plain_field(
            "Starts at",
            strict_input(time, "time", |typed| !typed.is_empty(), "Enter a time."),
        ),
    ]
}

fn first_day(schedule: Lens) -> AnyView {
    let start = schedule.child("start");
    let day = Memo::new(move |_| {
        start.with(Civil::time_in).map(|start| start.date().to_string()).unwrap_or_default()
    });
    let write = move |typed: String| {
        let day = typed.parse::<NaiveDate>().ok().zip(Civil::time_in(&start.peek()));
        let moved = day.map(|(day, old)| written(day.and_time(old.time())));
        if let Some(moved) = moved.filter(|start| Civil::time_in(start).is_some()) {
            start.set(moved);
        }
    };
    let is_a_day = |typed: &str| Civil::time_in(&format!("{typed}T00:00").into()).is_some();
    let control =
        strict_input(Binding::new(move || day.get(), write), "date", is_a_day, "Enter a date.");
    labelled(Some(start.claim()), Caption::new("Counted from"), false, (control, ().into_any()))
}

fn weekdays(series: Series) -> AnyView {
    let one = |day: Weekday| {
        let on = move || matches!(series.held.get(), Some(Recurrence { days: Days::Weekdays(days), .. }) if days.contains(&day));
        let toggle = Callback::new(move |_| series.edit(&|recurrence| recurrence.toggle(day)));
        tick(day.to_string(), "chip", Signal::derive(on), toggle)
    };
    view! { <div class="chips wide" role="group" aria-label="On">{WEEKDAYS.map(one).into_iter().collect::<Vec<_>>()}</div> }
        .into_any()
}

fn day_of_month(series: Series) -> AnyView {
    let day = series.part(
        |recurrence| match recurrence.days {
            Days::Nth(nth, day) => format!("{nth} {day}"),
            Days::Date(date) => date.to_string(),
            _ => String::new(),
        },
        |recurrence, picked| {
            recurrence.days = match picked.split_once(' ') {
                Some((nth, day)) => Days::Nth(nth.parse().ok()?, day.parse().ok()?),
                None => Days::Date(picked.parse().ok()?),
            };
            Some(())
        },
    );
    let mut options: Vec<_> =
        (1..=31).map(|date| (date.to_string(), format!("Day {date}"))).collect();
    options.push(("-1".into(), "The last day".into()));
    for (nth, ordinal) in ORDINALS {
        let days = WEEKDAYS.iter().zip(DAY_NAMES);
        options.extend(
            days.map(|(day, name)| (format!("{nth} {day}"), format!("The {ordinal} {name}"))),
        );
    }
    plain_field("On", select(day, options, None))
}
