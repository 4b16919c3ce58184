//! Controls for one value each. They know nothing of labels or findings.

use chrono::Month;
use leptos::html;
use leptos::prelude::*;
use manifests::time::{Civil, Moment, rfc3339};
use serde_json::Value;

use super::lens::Lens;
use crate::editing::typed::{self, UNITS, text, words};
use crate::editing::{Shape, choice_label};
use crate::ui::clock::{ZoneOptions, use_clock};
use crate::ui::parts::Binding;

const CURRENCIES: [&str; 10] =
    ["USD", "EUR", "GBP", "JPY", "CNY", "KRW", "BRL", "CAD", "AUD", "INR"];

/// `kind` is an input's type, or `decimal` or `currency`.
pub fn input(value: Binding, kind: &'static str, placeholder: String) -> AnyView {
    input_at(NodeRef::new(), value, kind, placeholder)
}

/// An input whose text cannot always be written to the manifest. While `fault` is not empty it is
/// shown, and the browser will not submit the form, which would save the previous value.
pub fn checked_input(value: Binding, kind: &'static str, fault: Signal<&'static str>) -> AnyView {
    let node = NodeRef::<html::Input>::new();
    Effect::new(move || {
        if let Some(input) = node.get() {
            input.set_custom_validity(fault.get());
        }
    });
    let message = move || {
        (!fault.read().is_empty())
            .then(|| view! { <small class="fault" role="alert">{fault.get()}</small> })
    };
    (input_at(node, value, kind, String::new()), message).into_any()
}

/// A `checked_input` that writes to `value` only the text that `accepts` allows. For other text it
/// shows `otherwise`.
pub fn strict_input(
    value: Binding,
    kind: &'static str,
    accepts: fn(&str) -> bool,
    otherwise: &'static str,
) -> AnyView {
    let typed = RwSignal::new(value.get.get_untracked());
    Effect::new(move || typed.set(value.get.get()));
    let write = move |text: String| {
        if accepts(&text) {
            value.set.set(text.clone());
        }
        typed.set(text);
    };
    let fault = Signal::derive(move || if accepts(&typed.read()) { "" } else { otherwise });
    checked_input(Binding::new(move || typed.get(), write), kind, fault)
}

fn input_at(
    node: NodeRef<html::Input>,
    value: Binding,
    kind: &'static str,
    placeholder: String,
) -> AnyView {
    // Writing back what the user typed would wipe a date that they are halfway through.
    Effect::new(move || {
        let text = value.get.get();
        if let Some(input) = node.get().filter(|input| input.value() != text) {
            input.set_value(&text);
        }
    });
    let is_dated = kind == "datetime-local";
    view! {
        <input
            node_ref=node
            type=if matches!(kind, "decimal" | "currency") { "text" } else { kind }
            inputmode=(kind == "decimal").then_some("decimal")
            list=(kind == "currency").then_some("currencies")
            max=is_dated.then_some("2099-12-31T23:59")
            step=(is_dated && value.get.get_untracked().len() > 16).then_some("1")
            placeholder=placeholder
            autocomplete="off"
            on:input=move |event| value.set.set(event_target_value(&event))
        />
    }
    .into_any()
}

pub fn currencies() -> AnyView {
    let options = CURRENCIES.map(|code| view! { <option value=code /> }).to_vec();
    view! { <datalist id="currencies">{options}</datalist> }.into_any()
}

pub fn prose(value: Binding) -> AnyView {
    let write = move |event| value.set.set(event_target_value(&event));
    view! { <textarea rows="2" prop:value=value.get on:input=write /> }.into_any()
}

/// A `<select>` of values with their labels. `name` labels it for screen readers if it has no
/// `<label>` around it.
pub fn select(value: Binding, options: Vec<(String, String)>, name: Option<String>) -> AnyView {
    let options = options.into_iter().map(|(own, label)| value.option(own, label)).collect_view();
    let write = move |event| value.set.set(event_target_value(&event));
    view! { <select aria-label=name on:change=write>{options}</select> }.into_any()
}

/// A `<select>` of `choices`. The current value is always among the options, even if it is not a
/// valid choice.
pub fn choice(lens: Lens, choices: Signal<Vec<Value>>, label: fn(&Value) -> String) -> AnyView {
    let value = lens.memo();
    let write = move |picked: String| lens.set(serde_json::from_str(&picked).unwrap_or_default());
    let binding = Binding::new(move || value.read().to_string(), write);
    let all = Memo::new(move |_| {
        let mut all = choices.get();
        let held = value.get();
        if !all.contains(&held) && !text(&held).is_empty() {
            all.push(held);
        }
        all
    });
    let option = move |choice: &Value| binding.option(choice.to_string(), label(choice)).into_any();
    view! {
        <select on:change=move |event| binding.set.set(event_target_value(&event))>
            <option value="null" prop:selected=move || text(&value.read()).is_empty()>"Not set"</option>
            {move || all.read().iter().map(option).collect::<Vec<_>>()}
        </select>
    }
    .into_any()
}

pub fn fixed_choice(lens: Lens, choices: &[Value]) -> AnyView {
    choice(lens, Signal::stored(choices.to_vec()), choice_label)
}

pub fn tick(
    label: String,
    class: &'static str,
    on: Signal<bool>,
    toggle: Callback<bool>,
) -> AnyView {
    let change = move |event: web_sys::Event| {
        toggle.run(event_target_checked(&event));
        // `toggle` may have declined the change, so the box is set to the real value.
        event_target::<web_sys::HtmlInputElement>(&event).set_checked(on.get_untracked());
    };
    view! {
        <label class=class><input type="checkbox" prop:checked=on on:change=change /> {label}</label>
    }
    .into_any()
}

pub fn flag(lens: Lens, shape: &Shape, label: String, required: bool) -> AnyView {
    let default = shape.default.as_bool().unwrap_or_default();
    let on = Signal::derive(move || lens.with(Value::as_bool).unwrap_or(default));
    let toggle = move |on: bool| {
        let goes_unsaid = on == default && !required && !lens.is_kept();
        lens.set(if goes_unsaid { Value::Null } else { on.into() });
    };
    // An empty box looks like "no", but a required field has to say so.
    let is_unset = Memo::new(move |_| required && lens.with(Value::is_null));
    let name = label.clone();
    let answer = move || {
        let label = format!("Set {name} to {}", if default { "yes" } else { "no" });
        is_unset.get().then(|| button(label, "quiet", move || lens.set(default.into())))
    };
    (tick(label, "yes-no", on, Callback::new(toggle)), answer).into_any()
}

pub fn button(label: String, class: &'static str, act: impl Fn() + 'static) -> AnyView {
    fn erased(label: String, class: &'static str, act: Box<dyn Fn()>) -> AnyView {
        // A cross says nothing to a screen reader, so the label becomes its accessible name.
        let (name, shown) =
            if class.starts_with("cross") { (Some(label), "×".into()) } else { (None, label) };
        view! {
            <button type="button" class=class title=name.clone() aria-label=name on:click=move |_| act()>
                {shown}
            </button>
        }
        .into_any()
    }
    erased(label, class, Box::new(act))
}

/// The two controls of a duration: its count and its unit.
pub fn duration(lens: Lens, label: &str) -> (AnyView, AnyView) {
    let value = lens.memo();
    let count = RwSignal::new(String::new());
    let unit = RwSignal::new(typed::DAYS);
    let meant = move || typed::duration(&count.read(), unit.get());
    // The typed text is replaced only if it no longer means the manifest's value.
    Effect::new(move || {
        let value = value.get();
        let stands_for = untrack(meant).map(|meant| text(&meant));
        if stands_for != Ok(text(&value)) {
            let split = value.as_str().and_then(typed::count_and_unit);
            count.set(split.map_or_else(|| text(&value), |(count, _)| count.to_string()));
            unit.set(split.map_or(unit.get_untracked(), |(_, unit)| unit));
        }
    });
    let write = move || untrack(meant).into_iter().for_each(|duration| lens.set(duration));
    let type_count = move |typed: String| {
        count.set(typed);
        write();
    };
    let choose_unit = move |picked: String| {
        unit.set(picked.parse().unwrap_or(typed::DAYS));
        write();
    };
    let fault = Signal::derive(move || meant().err().unwrap_or_default());
    let units = UNITS.iter().enumerate().map(|(index, unit)| (index.to_string(), unit.name.into()));
    let unit = Binding::new(move || unit.get().to_string(), choose_unit);
    (
        checked_input(Binding::new(move || count.get(), type_count), "decimal", fault),
        select(unit, units.collect(), Some(format!("{label}, unit"))),
    )
}

/// An input for an instant on the user's clock, and the name of that clock's zone.
pub fn instant(lens: Lens) -> (AnyView, AnyView) {
    let clock = use_clock();
    let show = move |value: &Value| {
        let moment = text(value).parse::<Moment>();
        moment
            .map(|moment| clock.wall().civil(moment.0).format("%Y-%m-%dT%H:%M").to_string())
            .unwrap_or_default()
    };
    let read = move |typed: &str| match typed.parse::<Civil>() {
        Ok(civil) => rfc3339(clock.wall().instant(civil.0)).into(),
        Err(_) => words(typed),
    };
    let zone = view! { <span class="unit">{move || clock.wall().zone.city()}</span> };
    (input(lens.typed(show, read), "datetime-local", String::new()), zone.into_any())
}

/// The two controls of a day of the year: its day and its month.
pub fn month_day(lens: Lens, label: &str) -> (AnyView, AnyView) {
    let month_and_day = move || {
        let held = lens.with(text);
        let (month, day) = held.split_once('-').unwrap_or(("01", "01"));
        [month, day].map(String::from)
    };
    let chosen_month = move || {
        let [month, _] = month_and_day();
        month
    };
    let chosen_day = move || {
        let [_, day] = month_and_day();
        day
    };
    let day = Binding::new(chosen_day, move |day| {
        lens.set(format!("{}-{day}", untrack(chosen_month)).into());
    });
    let month = Binding::new(chosen_month, move |month| {
        lens.set(format!("{month}-{}", untrack(chosen_day)).into());
    });
    let days = (1..=31).map(|day| (format!("{day:02}"), day.to_string()));
    let months = (1..=12).filter_map(|month: u8| {
        Some((format!("{month:02}"), Month::try_from(month).ok()?.name().into()))
    });
    (
        select(day, days.collect(), None),
        select(month, months.collect(), Some(format!("{label}, month"))),
    )
}

pub fn zone(lens: Lens) -> AnyView {
    let value = lens.typed(text, words);
    view! {
        <select on:change=move |event| value.set.set(event_target_value(&event))>
            {value.option("local".into(), "Each player’s local time".into())}
            <ZoneOptions chosen=value.get />
        </select>
    }
    .into_any()
}

/// A text area for raw JSON. While the text does not parse, the browser will not submit the form.
pub fn json(lens: Lens) -> AnyView {
    let node = NodeRef::<html::Textarea>::new();
    let parse = |typed: &str| match typed.trim() {
        "" => Ok(Value::Null),
        typed => manifests::json::parse(typed.as_bytes()),
    };
    let value = lens.memo();
    let fault = RwSignal::new(String::new());
    Effect::new(move || {
        let value = value.get();
        let Some(area) = node.get() else { return };
        if parse(&area.value()).ok().as_ref() != Some(&value) {
            area.set_value(&if value.is_null() { String::new() } else { format!("{value:#}") });
            fault.set(String::new());
        }
    });
    Effect::new(move || {
        if let Some(area) = node.get() {
            area.set_custom_validity(&fault.read());
        }
    });
    let write = move |event| match parse(&event_target_value(&event)) {
        Ok(value) => {
            fault.set(String::new());
            lens.set(value);
        }
        Err(error) => fault.set(format!("This is not JSON yet: {error}.")),
    };
    view! {
        <textarea class="json" rows="6" spellcheck="false" node_ref=node on:input=write />
        <small class="fault">{fault}</small>
    }
    .into_any()
}
