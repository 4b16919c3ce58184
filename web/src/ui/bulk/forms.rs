//! The forms of the actions that need nothing but a few typed values.

use leptos::prelude::*;
use manifests::bulk::{Action, Retirement, Shift, Tagging};
use manifests::time::{Civil, Moment};

use crate::bulk::typed_list;
use crate::ui::clock::use_clock;
use crate::ui::parts::{Binding, Input, Select};

/// What a form asks for, or else a sentence on what it lacks.
pub type Asked = Result<Action, &'static str>;

pub struct ActionForm {
    pub fields: AnyView,
    pub asked: Signal<Asked>,
}

/// A choice among `options`, which are values with their labels, and what it holds. The first is chosen.
pub fn choice(
    label: &'static str,
    options: &'static [(&'static str, &'static str)],
) -> (AnyView, RwSignal<String>) {
    let chosen = RwSignal::new(options.first().map_or("", |(value, _)| *value).to_owned());
    let value = Binding::from(chosen);
    let option = move |(own, label): &(&str, &str)| value.option((*own).into(), (*label).into());
    let options = options.iter().map(option).collect_view().into_any();
    (view! { <Select label value>{options}</Select> }.into_any(), chosen)
}

pub fn texts<const N: usize>() -> [RwSignal<String>; N] {
    std::array::from_fn(|_| RwSignal::default())
}

pub fn tag() -> ActionForm {
    let [add, remove] = texts();
    let asked = Signal::derive(move || -> Asked {
        let [add, remove] =
            [add, remove].map(|typed| typed_list::<String>(&typed.read()).unwrap_or_default());
        if add.is_empty() && remove.is_empty() {
            return Err("Enter a tag to add or to remove.");
        }
        Ok(Action::Tag(Tagging { add, remove }))
    });
    let fields = view! {
        <div class="pair">
            <Input label="Add tags" value=add optional=true hint="Put commas between several." />
            <Input label="Remove tags" value=remove optional=true />
        </div>
    };
    ActionForm { fields: fields.into_any(), asked }
}

pub fn move_in_time() -> ActionForm {
    const WAYS: &[(&str, &str)] =
        &[("later", "Later"), ("earlier", "Earlier"), ("to", "To a date")];
    let (way_field, way) = choice("How", WAYS);
    let [days, date] = texts();
    let is_to_a_date = Memo::new(move |_| *way.read() == "to");
    let asked = Signal::derive(move || -> Asked {
        if is_to_a_date.get() {
            let to = date.read().parse().map_err(|_| "Enter a date.")?;
            return Ok(Action::Move(Shift { days: None, to: Some(to) }));
        }
        let days: u16 = days.read().trim().parse().map_err(|_| "Enter a whole number of days.")?;
        let days = i32::from(days) * if *way.read() == "earlier" { -1 } else { 1 };
        Ok(Action::Move(Shift { days: Some(days), to: None }))
    });
    let distance = move || {
        match is_to_a_date.get() {
        true => view! { <Input label="The earliest starts on" kind="date" value=date optional=true hint="The others keep their distance from it." /> }.into_any(),
        false => view! { <Input label="Days" kind="number" value=days optional=true /> }.into_any(),
    }
    };
    let fields = view! {
        <div class="pair">{way_field} {distance}</div>
        <p class="muted">"Each keeps its times of day. Reveals and the steps of rollouts move along."</p>
    };
    ActionForm { fields: fields.into_any(), asked }
}

pub fn retire() -> ActionForm {
    const WAYS: &[(&str, &str)] =
        &[("end", "End at a time"), ("remove", "Remove from the catalogue")];
    let clock = use_clock();
    let (way_field, way) = choice("How", WAYS);
    let [end] = texts();
    let removes = Memo::new(move |_| *way.read() == "remove");
    let asked = Signal::derive(move || -> Asked {
        if removes.get() {
            return Ok(Action::Retire(Retirement { at: None, remove: true }));
        }
        let Civil(end) = end.read().parse::<Civil>().map_err(|_| "Enter when they end.")?;
        let at = Moment(clock.wall().instant(end));
        Ok(Action::Retire(Retirement { at: Some(at), remove: false }))
    });
    let fields = view! {
        <div class="pair">
            {way_field}
            <Show when=move || !removes.get()>
                <Input label="Ends" kind="datetime-local" value=end optional=true hint="In the time zone that the top bar shows." />
            </Show>
        </div>
    };
    ActionForm { fields: fields.into_any(), asked }
}
