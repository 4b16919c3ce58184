use std::ops::Range;

use chrono::{Datelike, NaiveDate};
use leptos::prelude::*;

use super::bar::classes;
use super::view::View;
use crate::timeline::{Chip, Entry, LaneGroup, Month, Viewport, Week, Zoom};
use crate::ui::clock::use_clock;

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/// The month view.
#[component]
pub fn Calendar(view: View) -> impl IntoView {
    let clock = use_clock();
    let chip = move |group: &LaneGroup, entry: &Entry, area: String, days: Option<String>| {
        let id = entry.id();
        let description = entry.description(&clock.wall().zone.city());
        let is_selected = (view.selected.get().as_ref() == Some(&id)).to_string();
        let is_short = entry.times.length().is_some_and(|length| length.num_days() == 0);
        let time =
            if is_short { entry.times.start.format("%H:%M ").to_string() } else { String::new() };
        let description = format!("{time}{description}");
        let class = classes("booking", entry);
        let kind = group.kinds[0].name();
        let label = time + &entry.label;
        view! {
            <button
                class=class
                data-kind=kind
                data-window=id.clone()
                style=("--area", area)
                title=description.clone()
                aria-label=description
                aria-pressed=is_selected
                on:click=move |_| view.toggle(id.clone())
            >
                <span class="days">{days}</span>
                <span class="body">{label}</span>
            </button>
        }
    };
    let day = move |(column, (day, more)): (usize, (NaiveDate, usize))| {
        let open = move |_| view.show(Viewport::around(day, Zoom::Day));
        let number = day.format(if day.day() == 1 { "%-d %b" } else { "%-d" }).to_string();
        let more = (more > 0).then(|| format!("+{more} more"));
        let is_outside = day.month() != view.viewport.get().month().month();
        view! {
            <div class="day" class:outside=is_outside style:grid-column=(column + 1).to_string()>
                <button class="quiet" aria-current=(day == clock.today()).then_some("date") title=day.format("Open %A %-d %B").to_string() on:click=open>
                    <b>{number}</b> " " <small>{more}</small>
                </button>
            </div>
        }
    };
    let week = move |Week { monday, mut chips, more }: Week| {
        chips.sort_by_key(|chip| chip.days.start);
        let days: Vec<_> = monday.iter_days().zip(more).enumerate().map(day).collect();
        let chips = chips.into_iter().map(|Chip { group, entry, row, days }| {
            chip(
                group,
                entry,
                format!("{} / {} / auto / {}", row + 2, days.start + 1, days.end + 1),
                Some(weekdays(&days)),
            )
        });
        let chips: Vec<_> = chips.collect();
        view! { <div class="week">{days}{chips}</div> }
    };
    move || {
        let board = view.board.read();
        let Month { throughout, weeks, windows } = Month::of(&board, view.viewport.get());
        view.keep_focus();
        let throughout: Vec<_> = throughout
            .into_iter()
            .map(|(group, entry)| chip(group, entry, "auto".into(), None))
            .collect();
        let is_bare = throughout.is_empty();
        let weeks = weeks.into_iter().map(week).collect::<Vec<_>>();
        let names = WEEKDAYS.map(|name| view! { <span>{name}</span> });
        view! {
            <div class="month" data-windows=windows.to_string()>
                <section class="throughout" hidden=is_bare><h2>"All month"</h2>{throughout}</section>
                <div class="weekdays">{names}</div>
                {weeks}
            </div>
        }
    }
}

/// "Fri–Sun". A phone lists a week's windows under its days, since a column has no room for a name.
fn weekdays(days: &Range<usize>) -> String {
    match days.len() {
        1 => WEEKDAYS[days.start].into(),
        _ => format!("{}–{}", WEEKDAYS[days.start], WEEKDAYS[days.end - 1]),
    }
}
