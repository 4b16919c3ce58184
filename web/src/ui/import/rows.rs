use leptos::prelude::*;
use manifests::counted;
use projections::api::{ImportPreview, PreviewRow, RejectedRow, RowOutcome};

use crate::changes::sentence;
use crate::ui::parts::{Badge, Card, Tone};

#[component]
pub fn RowsCard(preview: ImportPreview) -> impl IntoView {
    let ImportPreview {
        rows,
        notes,
        new,
        edited,
        unchanged,
        rejected,
        rejected_count,
        questions,
        ..
    } = preview;
    if !questions.is_empty() {
        return ().into_any();
    }
    let row = |PreviewRow { row, reference, name, written, when, outcome, .. }| {
        let (tone, text) = match outcome {
            RowOutcome::New => (Tone::Good, "new"),
            RowOutcome::Edited => (Tone::Info, "edited"),
            RowOutcome::Unchanged => (Tone::Plain, "unchanged"),
        };
        view! {
            <tr>
                <td class="main">
                    <span class="muted number">{row}</span> <strong>{name}</strong> " " <Badge tone text />
                    <p class="muted small">{reference.to_string()}</p>
                </td>
                <td class="muted" data-label="In the file:">{written}</td>
                <td data-label="Read as:">{when}</td>
            </tr>
        }
    };
    let unseen = (new + edited + unchanged).saturating_sub(rows.len());
    let rows = rows.into_iter().map(row).collect_view();
    view! {
        <Card title=format!("{new} new, {edited} edited, {unchanged} unchanged")>
            <ul class="notes">{notes.into_iter().map(|note| view! { <li>{note}</li> }).collect_view()}</ul>
            <LeftOut rejected count=rejected_count />
            <table class="listing">
                <thead><tr><th>"Row"</th><th>"In the file"</th><th>"Read as"</th></tr></thead>
                <tbody>{rows}</tbody>
            </table>
            {(unseen > 0).then(|| view! { <p class="muted">{format!("And {}.", counted(unseen, "more row"))}</p> })}
        </Card>
    }
    .into_any()
}

/// `count` is how many there are in all.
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
