use chrono::Month;
use leptos::prelude::*;
use leptos::slice;

use crate::scheduling::{EventFields, Repeat, UNITS, WEEKDAYS};
use crate::ui::clock::ZoneField;
use crate::ui::parts::{Binding, Input, Select};

#[component]
pub fn TimingFields(fields: RwSignal<EventFields>) -> impl IntoView {
    let (repeat, set_repeat) = slice!(fields.timing.repeat);
    let choice = move |(choice, label): (Repeat, &'static str)| {
        view! {
            <label class="chip">
                <input
                    type="radio"
                    name="repeat"
                    prop:checked=move || repeat.get() == choice
                    on:change=move |_| set_repeat.set(choice)
                />
                {label}
            </label>
        }
    };
    let as_it_is = Some((Repeat::AsItIs, "As it is")).filter(|it| it.0 == repeat.get_untracked());
    let choices = as_it_is.into_iter().chain([
        (Repeat::Once, "Once"),
        (Repeat::Daily, "Daily"),
        (Repeat::Weekly, "Weekly"),
        (Repeat::Yearly, "Yearly"),
    ]);
    let own_fields = move || match repeat.get() {
        Repeat::Once => view! { <Once fields /> }.into_any(),
        Repeat::Daily => view! { <TimeOfDay fields /> <Bounds fields /> }.into_any(),
        Repeat::Weekly => {
            view! { <Weekdays fields /> <TimeOfDay fields /> <Bounds fields /> }.into_any()
        }
        Repeat::Yearly => view! { <Yearly fields /> <Bounds fields /> }.into_any(),
        Repeat::AsItIs => ().into_any(),
    };
    view! {
        <div class="chips" role="radiogroup" aria-label="Repeats">
            {choices.map(choice).collect_view()}
        </div>
        <Show when=move || repeat.get() != Repeat::AsItIs>
            <div class="pair">
                <ZoneField
                    value=slice!(fields.timing.zone)
                    path="/schedule/zone"
                    hint="The times below are on this clock, and follow its daylight saving."
                />
            </div>
        </Show>
        {own_fields}
    }
}

#[component]
fn Once(fields: RwSignal<EventFields>) -> impl IntoView {
    let kind = "datetime-local";
    view! {
        <div class="pair">
            <Input label="Starts" kind value=slice!(fields.timing.start) path="/schedule/start" />
            <Input
                label="Ends"
                kind
                value=slice!(fields.timing.end)
                path="/schedule/end"
                hint="Leave it empty for no end."
                optional=true
            />
        </div>
    }
}

#[component]
fn Weekdays(fields: RwSignal<EventFields>) -> impl IntoView {
    let day = move |(index, name): (usize, &'static str)| {
        let tick =
            move |event| fields.write().timing.weekdays[index] = event_target_checked(&event);
        let ticked = move || fields.read().timing.weekdays[index];
        view! {
            <label class="chip">
                <input type="checkbox" prop:checked=ticked on:change=tick />
                {name}
            </label>
        }
    };
    view! {
        <div class="chips" role="group" aria-label="Starts on">
            {WEEKDAYS.into_iter().enumerate().map(day).collect_view()}
        </div>
    }
}

#[component]
fn TimeOfDay(fields: RwSignal<EventFields>) -> impl IntoView {
    let (length, unit) = (slice!(fields.timing.length), Binding::from(slice!(fields.timing.unit)));
    view! {
        <div class="pair">
            <Input label="Starts at" kind="time" value=slice!(fields.timing.time) />
            <div class="pair tight">
                <Input label="Lasts" kind="number" value=length path="/schedule/duration" />
                <Select label="Unit" value=unit>
                    {UNITS.map(|name| unit.option(name.into(), name.into()))}
                </Select>
            </div>
        </div>
    }
}

#[component]
fn Yearly(fields: RwSignal<EventFields>) -> impl IntoView {
    let (first, last) = (slice!(fields.timing.first).into(), slice!(fields.timing.last).into());
    view! {
        <div class="pair">
            <DayOfYear labels=["First day", "First month"] value=first path="/schedule/first" />
            <DayOfYear labels=["Last day", "Last month"] value=last path="/schedule/last" />
        </div>
    }
}

/// Edits `MM-DD` as a day and a month.
#[component]
fn DayOfYear(labels: [&'static str; 2], value: Binding, path: &'static str) -> impl IntoView {
    let part = move |range: std::ops::Range<usize>| {
        let shown = range.clone();
        let write = move |part: String| {
            let mut whole = value.get.get_untracked();
            whole.replace_range(range.clone(), &part);
            value.set.set(whole);
        };
        Binding::new(move || value.get.read().get(shown.clone()).unwrap_or_default().into(), write)
    };
    let (month, day) = (part(0..2), part(3..5));
    let day_option = move |number: u8| day.option(format!("{number:02}"), number.to_string());
    let month_option = move |number: u8| {
        Some(month.option(format!("{number:02}"), Month::try_from(number).ok()?.name().into()))
    };
    view! {
        <div class="pair tight">
            <Select label=labels[0] value=day path>
                {(1..=31).map(day_option).collect_view()}
            </Select>
            <Select label=labels[1] value=month>{(1..=12).map(month_option).collect_view()}</Select>
        </div>
    }
}

#[component]
fn Bounds(fields: RwSignal<EventFields>) -> impl IntoView {
    view! {
        <div class="pair">
            <Input
                label="From"
                kind="datetime-local"
                value=slice!(fields.timing.from)
                path="/schedule/from"
                hint="No window starts before this."
                optional=true
            />
            <Input
                label="Until"
                kind="datetime-local"
                value=slice!(fields.timing.until)
                path="/schedule/until"
                hint="Leave it empty to repeat for ever."
                optional=true
            />
        </div>
    }
}
