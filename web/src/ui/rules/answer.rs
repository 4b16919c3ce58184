use leptos::prelude::*;
use manifests::Catalogue;
use manifests::rules::Rule;
use manifests::time::Moment;
use serde_json::Value;

use crate::address::Address;
use crate::rules::in_words;
use crate::ui::frame::use_here;
use crate::ui::parts::{Card, CurlCommand, Loaded};
use crate::ui::requests::{self, Remote};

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
    let remote = Remote::new(move || requests::rule(&here.id(), rule, &query, at.get()));
    let described = move |json: Value| {
        let words = in_words(rule, &json, &catalogue.get()).map(|(verdict, details)| {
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
