use leptos::prelude::*;
use manifests::{counted, listed};
use projections::api::ChangeView;

use crate::changes::{Effect, FieldRow, Section, sections};
use crate::ui::parts::{Badge, Card, Tone};

/// A pass has a row for each of a hundred tiers. Those past this many are a click away.
const UNFOLDED: usize = 12;

#[component]
pub fn Diff(change: ChangeView) -> impl IntoView {
    let section = |Section { reference, name, effect, rows }| {
        let title = format!(" {} · {name}", reference.kind.label());
        view! {
            <section class="card">
                <header>
                    <h2><EffectBadge effect /> {title}</h2>
                    <code class="muted">{reference.to_string()}</code>
                </header>
                <FieldTable rows effect />
            </section>
        }
    };
    let sections = sections(&change.diff, &change.put);
    let zones = (!change.adopt_zones.is_empty()).then(|| {
        let zones = listed(&change.adopt_zones, "and");
        let text = format!("It adopts newer daylight-saving rules for {zones}. Windows may move.");
        view! { <Card title="Time zones"><p>{text}</p></Card> }
    });
    let nothing = (sections.is_empty() && zones.is_none()).then(|| {
        view! { <p class="notice">"All of this is the same as what is published."</p> }
    });
    (sections.into_iter().map(section).collect_view(), zones, nothing)
}

#[component]
pub fn EffectBadge(effect: Effect) -> impl IntoView {
    let (tone, text) = match effect {
        Effect::New => (Tone::Good, "new"),
        Effect::Edited => (Tone::Info, "edited"),
        Effect::Removed => (Tone::Danger, "removed"),
    };
    view! { <Badge tone text /> }
}

/// Before and after for an edit. A whole manifest, new or removed, needs only one column.
#[component]
pub fn FieldTable(rows: Vec<FieldRow>, effect: Effect) -> impl IntoView {
    let row = move |FieldRow { field, before, after }| {
        let cells = if effect == Effect::Edited {
            let (before, after) = (
                before.map(|it| view! { <del>{it}</del> }),
                after.map(|it| view! { <ins>{it}</ins> }),
            );
            view! { <td>{before}</td><td>{after}</td> }.into_any()
        } else {
            view! { <td>{after.or(before)}</td> }.into_any()
        };
        view! { <tr><th scope="row">{field}</th>{cells}</tr> }
    };
    let header = (effect == Effect::Edited).then(
        || view! { <thead><tr><th>"Field"</th><th>"Before"</th><th>"After"</th></tr></thead> },
    );
    let folded = rows.len().saturating_sub(UNFOLDED);
    let shown = RwSignal::new(UNFOLDED);
    view! {
        <table class="fields">
            {header}
            <tbody>{move || rows.iter().take(shown.get()).cloned().map(row).collect_view()}</tbody>
        </table>
        <Show when=move || folded != 0 && shown.get() == UNFOLDED>
            <button class="more" on:click=move |_| shown.set(usize::MAX)>
                {format!("Show {}", counted(folded, "more field"))}
            </button>
        </Show>
    }
}
