use api::ManifestFilter;
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use leptos_router::params::ParamsMap;
use manifests::rules::Rule;
use manifests::time::Moment;
use manifests::{Catalogue, Edit, Kind, Player};

use super::answer::Answer;
use super::field::ParameterField;
use crate::rules::{FormValues, kinds_asked_about, parameters, title};
use crate::ui::clock::{moment_in_url, now, use_clock};
use crate::ui::frame::use_here;
use crate::ui::parts::{Binding, Empty, Heading, Input, Ready, Select, query, query_value};
use crate::ui::player::PlayerForm;
use crate::ui::requests::{self, Remote};

#[component]
pub fn RulesPage() -> impl IntoView {
    let here = use_here();
    let rule = query_value::<Rule>("rule");
    let is_a_purchase = Memo::new(move |_| rule.get() == Some(Rule::Purchase));
    let remote = Remote::new(move || {
        let kinds = kinds_asked_about(is_a_purchase.get())
            .into_iter()
            .map(Kind::name)
            .collect::<Vec<_>>()
            .join(",");
        let filter = ManifestFilter { kind: Some(kinds), ..Default::default() };
        let published = requests::search(&here.id(), &filter).all();
        async {
            let put = published.await?.into_iter().map(|view| view.manifest).collect();
            Ok(Catalogue::default().edited(&Edit { put, ..Edit::default() }))
        }
    });
    view! {
        <Heading title="Rules" />
        <Ready remote let:catalogue><RuleForm catalogue /></Ready>
    }
}

/// The signals that the form is filled from. Whatever reads them is worked out again when the URL
/// changes.
#[derive(Clone, Copy)]
pub(super) struct Inputs {
    catalogue: Signal<Catalogue>,
    at: Memo<Option<Moment>>,
    address: Memo<ParamsMap>,
}

impl Inputs {
    pub(super) fn with<T>(self, look: impl FnOnce(FormValues) -> T) -> T {
        let catalogue = self.catalogue.get();
        let address = self.address.get();
        let at = self.at.get().map_or_else(now, |Moment(at)| at);
        look(FormValues { catalogue: &catalogue, at, given: &|name| address.get(name) })
    }
}

#[component]
fn RuleForm(catalogue: Signal<Catalogue>) -> impl IntoView {
    let clock = use_clock();
    let (at, at_field) = moment_in_url("at");
    let inputs = Inputs { catalogue, at, address: use_query_map() };
    let (chosen, choose) = query::<Rule>("rule");
    let rule = Memo::new(move |_| chosen.get().unwrap_or(Rule::PassProgress));
    let rule_field =
        Binding::new(move || rule.get().to_string(), move |name| choose.set(name.parse().ok()));

    let form = PlayerForm::load();
    let query = move || {
        let mut query = inputs.with(|values| values.query(rule.get()))?;
        let player = form.player.get().transpose()?.filter(|player| *player != Player::default());
        query.extend(player.map(|player| ("player", manifests::json::canonical(&player))));
        Ok::<_, String>(query)
    };
    let asked = Memo::new(move |_| (rule.get(), query()));
    let answer = move || match asked.get() {
        (rule, Ok(query)) => view! { <Answer rule query at catalogue /> }.into_any(),
        (_, Err(lacking)) => {
            view! { <div class="card"><Empty title="Nothing to ask yet">{lacking}</Empty></div> }
                .into_any()
        }
    };
    view! {
        <div class="columns rules">
            <div class="stack">
                <section class="card">
                    <Select label="Rule" value=rule_field>
                        {Rule::ALL.map(|rule| rule_field.option(rule.to_string(), title(rule).into()))}
                    </Select>
                    <For each=move || parameters(rule.get()) key=|parameter| parameter.name let:parameter>
                        <ParameterField parameter inputs />
                    </For>
                </section>
                <section class="card">
                    <h2>{move || format!("Another moment, {} time", clock.wall().zone.city())}</h2>
                    <Input
                        label="At"
                        kind="datetime-local"
                        value=at_field
                        hint="Empty means now. What is still embargoed then does not exist."
                        optional=true
                    />
                </section>
                {form.card()}
            </div>
            <div class="stack" aria-live="polite">{answer}</div>
        </div>
    }
}
