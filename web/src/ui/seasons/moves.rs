//! Every window that a plan moves, with its dates before and after.

use api::{MoveView, SeasonPlan, WindowMoveView};
use leptos::prelude::*;
use manifests::{Extent, Ref, counted};

use crate::ui::clock::use_clock;
use crate::ui::parts::Card;
use crate::ui::requests::Remote;

/// How many of a manifest's windows show before the rest are asked for.
const SHOWN_AT_FIRST: usize = 2;

#[component]
pub fn Moves(remote: Remote<SeasonPlan>) -> impl IntoView {
    let moves = Memo::new(move |_| remote.with(|plan| plan.moves.clone()).unwrap_or_default());
    // The opened lists are kept here, so that one stays open when the plan is worked out again.
    let opened = RwSignal::new(Vec::new());
    let rows = move || {
        moves.get().into_iter().map(|moved| view! { <Moved moved opened /> }).collect_view()
    };
    view! {
        <Show when=move || !moves.read().is_empty()>
            <Card title="What moves">
                <p class="muted">"Every window that changes for players. Whatever is not here stays as it is."</p>
                <ul class="ruled moves">{rows}</ul>
            </Card>
        </Show>
    }
}

#[component]
fn Moved(moved: MoveView, opened: RwSignal<Vec<Ref>>) -> impl IntoView {
    let MoveView { reference, name, windows, more } = moved;
    let clock = use_clock();
    let kind = reference.kind.label();
    let count = windows.len();
    let reference = StoredValue::new(reference);
    let is_open = Memo::new(move |_| opened.read().contains(&reference.read_value()));
    let rows = move || {
        let dates = |extent: Option<Extent>, otherwise: &str| {
            extent
                .map_or_else(|| otherwise.to_owned(), |extent| clock.wall().format_extent(&extent))
        };
        let row = |window: &WindowMoveView| {
            view! {
                <div class="move">
                    <span class="muted">{dates(window.before, "A new window")}</span>
                    <span role="img" aria-label="becomes">"→"</span>
                    <span class:fault=window.after.is_none()>{dates(window.after, "Dropped")}</span>
                </div>
            }
        };
        // A window that players lose is always shown.
        let shown = windows.iter().enumerate().filter(|(index, window)| {
            is_open.get() || *index < SHOWN_AT_FIRST || window.after.is_none()
        });
        shown.map(|(_, window)| row(window)).collect_view()
    };
    let open = move |_| opened.write().push(reference.get_value());
    view! {
        <li>
            <p><strong>{name}</strong> " " <span class="muted">{kind}</span></p>
            {rows}
            <Show when=move || { count > SHOWN_AT_FIRST && !is_open.get() }>
                <button type="button" class="quiet" on:click=open>{format!("Show all {}", counted(count, "window"))}</button>
            </Show>
            {more.then(|| view! { <p class="muted">"It has too many windows to list. Later ones may move too."</p> })}
        </li>
    }
}
