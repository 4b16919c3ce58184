use leptos::prelude::*;
use manifests::counted;
use projections::api::ChangeSummary;

use crate::address::Address;
use crate::overview::{Turn, turn};
use crate::ui::api::Remote;
use crate::ui::clock::Ago;
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Loaded, Tone};
use crate::ui::session::use_staff;

#[component]
pub fn Waiting(open: Remote<Vec<ChangeSummary>>) -> impl IntoView {
    let (here, staff) = (use_here(), use_staff());
    let item = move |(turn, change): (Turn, ChangeSummary)| {
        let (tone, text) = match turn {
            Turn::Approve => (Tone::Caution, "to approve"),
            Turn::Publish => (Tone::Info, "to publish"),
            Turn::Finish => (Tone::Plain, "your draft"),
        };
        let about =
            format!("{} by {}, ", counted(change.manifests, "edit"), staff.names(&change.authors));
        view! {
            <li>
                <Badge tone text />
                <div>
                    <a class="name" href=here.link(&Address::Change(change.id))>{change.title}</a>
                    <p class="muted small">{about} <Ago at=change.updated_at /></p>
                </div>
            </li>
        }
    };
    let list = move |open: Vec<ChangeSummary>| {
        let all = open.len();
        let mine = open.into_iter().filter_map(|it| Some((turn(&it, &staff.user.read())?, it)));
        let mut mine: Vec<_> = mine.collect();
        mine.sort_by_key(|(turn, _)| *turn);
        let none = mine.is_empty().then_some("Nothing waits for you.");
        let others = (all > mine.len()).then(|| {
            let text = format!("{} with colleagues", counted(all - mine.len(), "open change"));
            view! { <p><a href=here.link(&Address::Changes) + "?state=open">{text}</a></p> }
        });
        view! {
            <ul class="items">{mine.into_iter().map(item).collect_view()}</ul>
            {none.map(|text| view! { <p class="muted">{text}</p> })}
            {others}
        }
    };
    view! { <Card title="Waiting for you"><Loaded remote=open children=list /></Card> }
}
