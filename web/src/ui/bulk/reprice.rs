//! The form that reprices a selection.

use std::collections::BTreeSet;

use api::BulkSelection;
use leptos::prelude::*;
use manifests::bulk::{Action, Priced, PricedIn, Repricing};
use manifests::{Amount, Currency, Figure, Id, Kind, Ref};

use super::forms::{ActionForm, Asked, choice, texts};
use crate::bulk::typed_decimal;
use crate::ui::catalogue::Names;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Input, Tick};
use crate::ui::requests::{self, Remote};

pub fn form(selected: &[Ref]) -> ActionForm {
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
    let [number, ending] = texts();
    let currencies = RwSignal::new(BTreeSet::<Currency>::new());
    let regions = RwSignal::new(BTreeSet::<Id>::new());
    let items = RwSignal::new(BTreeSet::<Id>::new());

    let here = use_here();
    let draft = use_draft();
    let refs = selected.to_vec();
    let remote: Remote<PricedIn> = Remote::new(move || {
        requests::priced_in(&here.id(), &BulkSelection { refs: refs.clone(), change: draft.id() })
    });
    let priced_in = move || remote.get().unwrap_or_default();
    let item = |id: &Id| Ref { kind: Kind::Item, id: id.clone() };
    let names = Names::load(true, move || priced_in().items.iter().map(item).collect());
    let item_name = move |id: &Id| names.name(&item(id));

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
            repricing.currencies = currencies.get().into_iter().collect();
            repricing.regions = regions.get().into_iter().collect();
        }
        if repricing.of != Priced::Money {
            repricing.items = items.get().into_iter().collect();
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
            {which_field}
        </div>
        <Show when=move || of.get() != Priced::Costs>
            {ticks("Only currencies", move || priced_in().currencies, Currency::to_string, currencies)}
            {ticks("Only the prices for regions", move || priced_in().regions, Id::to_string, regions)}
        </Show>
        <Show when=move || of.get() != Priced::Money>
            {ticks("Only costs in", move || priced_in().items, item_name, items)}
        </Show>
    };
    ActionForm { fields: fields.into_any(), asked }
}

/// A tick for each of `options`, and for what is ticked and no longer among them.
fn ticks<T: Clone + Ord + Send + Sync + 'static>(
    legend: &'static str,
    options: impl Fn() -> BTreeSet<T> + Send + Sync + 'static,
    label: impl Fn(&T) -> String + Copy + Send + Sync + 'static,
    ticked: RwSignal<BTreeSet<T>>,
) -> AnyView {
    let shown =
        Memo::new(move |_| options().into_iter().chain(ticked.get()).collect::<BTreeSet<T>>());
    let tick = move |option: T| {
        let text = label(&option);
        let own = option.clone();
        let checked = Signal::derive(move || ticked.read().contains(&own));
        let toggle = move |is_ticked: bool| {
            if is_ticked {
                ticked.write().insert(option.clone());
            } else {
                ticked.write().remove(&option);
            }
        };
        view! { <Tick label=text checked on_change=toggle /> }.into_any()
    };
    view! {
        <fieldset class="narrowing" hidden=move || shown.read().is_empty()>
            <legend>{legend}</legend>
            <div class="chips">{move || shown.get().into_iter().map(tick).collect_view()}</div>
        </fieldset>
    }
    .into_any()
}
