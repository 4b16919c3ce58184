use leptos::prelude::*;
use manifests::rules::Rule;
use manifests::time::Moment;
use manifests::{Catalogue, Edit, Manifest};
use serde_json::Value;

use crate::address::Address;
use crate::rules::{in_words, items_rewarded};
use crate::ui::catalogue::look_up;
use crate::ui::frame::use_here;
use crate::ui::parts::{Card, CurlCommand, Loaded};
use crate::ui::requests::{self, Remote};

#[derive(Clone, PartialEq)]
struct Answered {
    json: Value,
    /// The items that the answer rewards. The page's catalogue leaves items out, since they are many.
    items: Vec<Manifest>,
}

#[component]
pub fn Answer(
    rule: Rule,
    query: Vec<(&'static str, String)>,
    at: Memo<Option<Moment>>,
    catalogue: Signal<Catalogue>,
) -> impl IntoView {
    let here = use_here();
    let path = requests::path(&here.id(), format!("rules/{rule}"));
    let command = view! { <CurlCommand path query=query.clone() /> };
    let remote = Remote::new(move || {
        let environment = here.id();
        let call = requests::rule(&environment, rule, &query, at.get());
        async move {
            let json = call.await?;
            let items = look_up(environment, items_rewarded(&json), None).await?;
            Ok(Answered { json, items: items.into_values().map(|view| view.manifest).collect() })
        }
    });
    let described = move |Answered { json, items }| {
        let named = catalogue.get().edited(&Edit { put: items, ..Edit::default() });
        let words = in_words(rule, &json, &named).map(|(verdict, details)| {
            let details = details.into_iter().map(|line| view! { <p>{line}</p> }).collect_view();
            view! { <Card title="Answer"><p class="verdict">{verdict}</p>{details}</Card> }
        });
        view! { {words} <Card title="As JSON"><pre class="answer">{format!("{json:#}")}</pre></Card> }
    };
    view! {
        <Loaded remote children=described />
        <Card title="Ask from a game server">
            <p class="muted">
                "With a " <a href=here.link(&Address::People)>"server token"</a>
                ", it gets the answer for the moment at which it asks."
            </p>
            {command}
        </Card>
    }
}
