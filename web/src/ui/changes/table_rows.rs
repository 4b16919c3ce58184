//! The rows of one group of the review's table. Each opens its manifest's card.

use api::{ChangeGroup, ChangeView};
use leptos::prelude::*;
use manifests::Severity;

use super::SeverityBadge;
use super::diff::ManifestCard;
use super::review::names;
use crate::changes::{Effect, FieldRow, Section, TableCell, TableLine, Words, table_lines};
use crate::ui::catalogue::{InWords, Names};
use crate::ui::parts::Thumbnail;

#[component]
pub fn Rows(change: Signal<ChangeView>, group: ChangeGroup) -> impl IntoView {
    let lines = table_lines(&group);
    let sections: Vec<Section> = lines.iter().map(|line| line.section.clone()).collect();
    let names = names(change, Memo::new(move |_| sections.clone()));
    let rows = lines.into_iter().map(|line| row(change, line, names)).collect_view();
    view! {
        <table class="change-rows">
            <thead class="unseen"><tr><th>"Manifest"</th><th>"What changes"</th></tr></thead>
            <tbody>{rows}</tbody>
        </table>
    }
}

fn row(change: Signal<ChangeView>, line: TableLine, names: Names) -> AnyView {
    let TableLine { section, picture, cells, cells_left_out, remark } = line;
    let is_open = RwSignal::new(false);
    let is_unusual = remark.is_some();
    let name = section.name.clone();
    let title = section.reference.to_string();
    let reference = section.reference.clone();
    let worst = Memo::new(move |_| {
        let change = change.read();
        let own =
            change.findings.iter().filter(|finding| finding.reference.as_ref() == Some(&reference));
        own.map(|finding| finding.severity).min().filter(|worst| *worst != Severity::Warning)
    });
    let cells = cells.into_iter().map(|one| cell(one, section.effect, names)).collect_view();
    let more = (cells_left_out > 0).then(|| {
        let text = format!("and {cells_left_out} more");
        view! { <button class="quiet" on:click=move |_| is_open.set(true)>{text}</button> }
    });
    let card = move || {
        let section = is_open.get().then(|| section.clone())?;
        Some(
            view! { <tr class="opened"><td colspan="2"><ManifestCard change section names /></td></tr> },
        )
    };
    view! {
        <tr class:unusual=is_unusual>
            <th scope="row">
                <button
                    class="disclosure"
                    title=title
                    aria-expanded=move || is_open.get().to_string()
                    on:click=move |_| is_open.set(!is_open.get())
                >
                    {picture.map(|picture| view! { <Thumbnail picture /> })}
                    {name}
                </button>
            </th>
            <td>
                <div class="cells">
                    {cells}
                    {more}
                    {move || worst.get().map(|severity| view! { <SeverityBadge severity /> })}
                    {remark.map(|remark| view! { <strong class="oddity">{remark}</strong> })}
                </div>
            </td>
        </tr>
        {card}
    }
    .into_any()
}

fn cell(cell: TableCell, effect: Effect, names: Names) -> AnyView {
    let TableCell { row: FieldRow { field, before, after }, percent, is_unusual } = cell;
    let described = move |words: Option<Words>| {
        let words = words.unwrap_or_else(|| Words::plain("nothing"));
        view! { <InWords words names /> }
    };
    let value = match effect {
        Effect::Edited => {
            view! { <del>{described(before)}</del> " → " <ins>{described(after)}</ins> }.into_any()
        }
        Effect::New | Effect::Removed => described(after.or(before)).into_any(),
    };
    view! {
        <p class:unusual=is_unusual>
            {(!field.is_empty()).then(|| view! { <span class="muted">{field} " "</span> })}
            {value}
            {percent.map(|percent| view! { " " <span class="percent">{percent}</span> })}
        </p>
    }
    .into_any()
}
