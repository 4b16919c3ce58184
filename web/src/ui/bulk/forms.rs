//! The forms of the actions that need nothing but a few typed values.

use leptos::prelude::*;
use manifests::bulk::{Action, Priced, Repricing, Retirement, Shift, Tagging};
use manifests::time::{Civil, Moment};
use manifests::{Amount, Figure};

use crate::bulk::{typed_decimal, typed_list};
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

fn texts<const N: usize>() -> [RwSignal<String>; N] {
    std::array::from_fn(|_| RwSignal::default())
}

pub fn reprice() -> ActionForm {
    const WAYS: &[(&str, &str)] = &[
        ("-percent", "Lower by a percentage"),
        ("percent", "Raise by a percentage"),
        ("-amount", "Lower by an amount"),
        ("amount", "Raise by an amount"),
        ("to", "Set to a price"),
    ];
    const PRICES: &[(&str, &str)] =
        &[("money", "Prices in money"), ("costs", "In-game costs"), ("both", "Both")];
    let (way_field, way) = choice("How", WAYS);
    let (which_field, which) = choice("Which prices", PRICES);
    let [number, ending, currencies, regions, items] = texts();
    let of = Memo::new(move |_| match which.read().as_str() {
        "costs" => Priced::Costs,
        "both" => Priced::Both,
        _ => Priced::Money,
    });
    let asked = Signal::derive(move || -> Asked {
        let way = way.get();
        let Figure(size) =
            typed_decimal(&number.read()).ok_or("Enter a number, such as 10 or 4.99.")?;
        let signed = Figure(if way.starts_with('-') { -size } else { size });
        let mut repricing = Repricing {
            percent: way.ends_with("percent").then_some(signed),
            amount: way.ends_with("amount").then_some(signed),
            to: (way == "to").then_some(Amount(size)),
            of: of.get(),
            ..Repricing::default()
        };
        if way != "to" && !ending.read().trim().is_empty() {
            let Figure(ending) =
                typed_decimal(&ending.read()).ok_or("Enter an ending such as .99.")?;
            repricing.ending = Some(Amount(ending));
        }
        if repricing.of != Priced::Costs {
            repricing.currencies = typed_list(&currencies.read().to_uppercase())
                .ok_or("Enter currencies such as USD, EUR.")?;
            repricing.regions =
                typed_list(&regions.read()).ok_or("Enter regions as the settings name them.")?;
        }
        if repricing.of != Priced::Money {
            repricing.items = typed_list(&items.read()).ok_or("Enter items' ids, such as gems.")?;
        }
        Ok(Action::Reprice(repricing))
    });
    let noun = Memo::new(move |_| match way.read().trim_start_matches('-') {
        "percent" => "Percent",
        "amount" => "Amount",
        _ => "New price",
    });
    let fields = view! {
        <div class="field-grid">
            {way_field}
            {move || view! { <Input label=noun.get() value=number optional=true /> }}
            <Show when=move || noun.get() != "New price">
                <Input label="Round to end in" value=ending optional=true hint="Such as .99, or 80 for yen. Leave it empty for the nearest cent." />
            </Show>
        </div>
        <div class="field-grid">
            {which_field}
            <Show when=move || of.get() != Priced::Costs>
                <Input label="Only currencies" value=currencies optional=true hint="Such as USD, EUR. Leave it empty for all." />
                <Input label="Only regions" value=regions optional=true hint="Takes only the regional prices of these." />
            </Show>
            <Show when=move || of.get() != Priced::Money>
                <Input label="Only costs in" value=items optional=true hint="Items' ids, such as gems. Leave it empty for all." />
            </Show>
        </div>
    };
    ActionForm { fields: fields.into_any(), asked }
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
