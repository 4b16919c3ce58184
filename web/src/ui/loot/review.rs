use api::ChangeView;
use leptos::prelude::*;

use super::comparison;
use crate::ui::parts::{Card, ProblemNotice};
use crate::ui::requests::{self, Remote};

const AT_A_TIME: usize = 10;

/// The odds before and after a change. One that touches no loot table shows nothing.
#[component]
pub fn OddsChanges(change: Signal<ChangeView>) -> impl IntoView {
    let id = change.read_untracked().summary.id;
    let wanted = RwSignal::new(AT_A_TIME);
    let remote = Remote::new(move || requests::odds_of_change(id).first(wanted.get()));
    let is_shown = move || {
        remote.problem().is_some() || remote.with(|page| !page.items.is_empty()) == Some(true)
    };
    let tables = move || remote.with(|page| page.items.iter().map(comparison).collect::<Vec<_>>());
    let has_more = move || remote.with(|page| page.next.is_some()) == Some(true);
    view! {
        <Show when=is_shown>
            <Card title="Odds">
                {move || remote.problem().map(|problem| view! { <ProblemNotice problem /> })}
                {tables}
                <Show when=has_more>
                    <button class="more" on:click=move |_| *wanted.write() += AT_A_TIME>"Show more odds"</button>
                </Show>
            </Card>
        </Show>
    }
}
