use api::{GoneRow, ImportPreview, PreviewRow, RejectedRow, RowOutcome};
use leptos::prelude::*;
use manifests::counted;

use super::choices::Choices;
use crate::address::Address;
use crate::changes::sentence;
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Tone};

#[component]
pub fn RowsCard(preview: ImportPreview, choices: Choices) -> impl IntoView {
    if !preview.questions.is_empty() {
        return ().into_any();
    }
    let ImportPreview {
        rows,
        notes,
        new,
        edited,
        moved,
        unchanged,
        gone,
        gone_count,
        rejected,
        rejected_count,
        ..
    } = preview;
    let unseen = (new + edited + unchanged).saturating_sub(rows.len());
    let rows = rows.into_iter().map(|row| table_row(row, choices)).collect_view();
    let moves = if moved > 0 { format!("{moved} moved, ") } else { String::new() };
    view! {
        <Card title=format!("{new} new, {moves}{} edited, {unchanged} unchanged", edited - moved)>
            <ul class="notes">{notes.into_iter().map(|note| view! { <li>{note}</li> }).collect_view()}</ul>
            <LeftOut rejected count=rejected_count />
            <table class="listing">
                <thead><tr><th>"Row"</th><th>"In the file"</th><th>"Read as"</th></tr></thead>
                <tbody>{rows}</tbody>
            </table>
            {(unseen > 0).then(|| view! { <p class="muted">{format!("And {}.", counted(unseen, "more row"))}</p> })}
        </Card>
        <GoneCard gone count=gone_count />
    }
    .into_any()
}

fn table_row(row: PreviewRow, choices: Choices) -> impl IntoView {
    let PreviewRow {
        row, reference, name, written, when, outcome, moved_from, alternative, ..
    } = row;
    let (tone, text) = match outcome {
        RowOutcome::New => (Tone::Good, "new"),
        RowOutcome::Edited if moved_from.is_some() => (Tone::Info, "moved"),
        RowOutcome::Edited => (Tone::Info, "edited"),
        RowOutcome::Unchanged => (Tone::Plain, "unchanged"),
    };
    let other_way = alternative.map(|answer| {
        view! { <button class="small" on:click=move |_| choices.answer("rows", answer.value.clone())>{answer.label}</button> }
    });
    view! {
        <tr>
            <td class="main">
                <span class="muted number">{row}</span> <strong>{name}</strong> " " <Badge tone text />
                <p class="muted small">{reference.to_string()}</p>
                {other_way}
            </td>
            <td class="muted written" data-label="In the file:">{written}</td>
            <td data-label="Read as:">{when} {moved_from.map(|was| view! { <p class="muted small">"It was: " {was}</p> })}</td>
        </tr>
    }
}

/// The manifests that are no longer in the file. `count` is the total, of which `gone` may be a
/// part.
#[component]
pub fn GoneCard(gone: Vec<GoneRow>, count: usize) -> impl IntoView {
    let here = use_here();
    let item = move |GoneRow { reference, name, when }| {
        view! { <li><p><a href=here.link(&Address::Manifest(reference))>{name}</a> " " <span class="muted">{when}</span></p></li> }
    };
    (count > 0).then(|| {
        view! {
            <Card title=format!("{count} no longer in the file")>
                <p class="muted">"An import removes nothing. Open one to remove it."</p>
                <ul class="ruled close long" tabindex="0" aria-label="No longer in the file">
                    {gone.into_iter().map(item).collect_view()}
                </ul>
            </Card>
        }
    })
}

/// The rows that cannot be imported. `count` is the total, of which `rejected` may be a part.
#[component]
pub fn LeftOut(rejected: Vec<RejectedRow>, count: usize) -> impl IntoView {
    let item = |RejectedRow { row, message }| view! { <li><p><strong>{format!("Row {row}. ")}</strong> {sentence(&message)}</p></li> };
    (count > 0).then(|| {
        view! {
            <p class="notice caution">{counted(count, "row")} " cannot be imported. The rest can go on."</p>
            <ul class="ruled close long" tabindex="0" aria-label="Rows that are left out">
                {rejected.into_iter().take(1000).map(item).collect_view()}
            </ul>
        }
    })
}
