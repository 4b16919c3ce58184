use leptos::prelude::*;
use manifests::counted;

use crate::changes::{Effect, FieldRow, Grid, Section, Words};
use crate::ui::catalogue::{InWords, Names};

/// How many rows show before the user asks for more. A pass can have a hundred tiers.
const UNFOLDED: usize = 12;

/// A section's fields. An edit has columns for before and after, and a new or removed manifest has
/// one column.
#[component]
pub fn Fields(section: Section, names: Names) -> impl IntoView {
    let Section { effect, rows, grids, .. } = section;
    let described = move |words: Words| view! { <InWords words names /> };
    let none = (rows.is_empty() && grids.is_empty())
        .then(|| view! { <p class="muted">"It has nothing but its name."</p> });
    let count = rows.len();
    let row = move |index: usize| {
        let FieldRow { field, before, after } = rows[index].clone();
        let cells = if effect == Effect::Edited {
            let before = before.map(|words| view! { <del>{described(words)}</del> });
            let after = after.map(|words| view! { <ins>{described(words)}</ins> });
            view! { <td>{before}</td><td>{after}</td> }.into_any()
        } else {
            view! { <td>{after.or(before).map(described)}</td> }.into_any()
        };
        view! { <tr><th scope="row">{field}</th>{cells}</tr> }.into_any()
    };
    let grid = move |Grid { title, columns, rows }| {
        let count = rows.len();
        let row = move |index: usize| {
            let cells =
                rows[index].iter().cloned().map(|cell| view! { <td>{cell.map(described)}</td> });
            view! { <tr><th scope="row">{index + 1}</th>{cells.collect_view()}</tr> }.into_any()
        };
        let columns = ["#".to_owned()].into_iter().chain(columns).collect();
        view! {
            <h3>{format!("{title} · {count}")}</h3>
            <FoldedTable class="records" columns count row=Callback::new(row) noun="more row" />
        }
    };
    let columns = match effect {
        Effect::Edited => ["Field", "Before", "After"].map(String::from).to_vec(),
        _ => Vec::new(),
    };
    view! {
        {none}
        <FoldedTable class="fields" columns count row=Callback::new(row) noun="more field" />
        {grids.into_iter().map(grid).collect_view()}
    }
}

#[component]
fn FoldedTable(
    class: &'static str,
    columns: Vec<String>,
    count: usize,
    row: Callback<usize, AnyView>,
    noun: &'static str,
) -> impl IntoView {
    let shown = RwSignal::new(count.min(UNFOLDED));
    let header = (!columns.is_empty()).then(|| {
        let columns = columns.into_iter().map(|name| view! { <th>{name}</th> });
        view! { <thead><tr>{columns.collect_view()}</tr></thead> }
    });
    let more = move || {
        let folded = count - shown.get();
        let label = format!("Show {}", counted(folded, noun));
        (folded > 0).then(
            || view! { <button class="more" on:click=move |_| shown.set(count)>{label}</button> },
        )
    };
    view! {
        <table class=class>
            {header}
            <tbody>{move || (0..shown.get()).map(|index| row.run(index)).collect_view()}</tbody>
        </table>
        {more}
    }
}
