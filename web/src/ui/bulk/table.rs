//! A preview: each manifest before and after, what is skipped, and what the checks would find.

use std::collections::{BTreeMap, BTreeSet};

use api::{
    BulkEffect, BulkField, BulkPreview, BulkRow, LikeFindings, NamedRef, SkippedManifests,
    WhenItRuns,
};
use leptos::prelude::*;
use manifests::{Finding, Kind, Ref, counted, listed};

use crate::changes::{Words, field_name, refs_in};
use crate::passes::grouped;
use crate::ui::catalogue::{InWords, Names};
use crate::ui::changes::SeverityBadge;
use crate::ui::clock::{Clock, use_clock};
use crate::ui::parts::{Badge, Card, Tone};

/// How many of the manifests that are skipped for one reason are named, and how many reasons are given.
const SKIPPED_NAMED: usize = 30;
const REASONS_GIVEN: usize = 100;

#[component]
pub fn PreviewCards(
    preview: Memo<Option<BulkPreview>>,
    /// The ticks of a copy.
    choices: RwSignal<BTreeMap<Ref, bool>>,
    /// The cursors that led to the page in view.
    cursors: RwSignal<Vec<String>>,
) -> impl IntoView {
    let mentioned = Memo::new(move |_| preview.read().as_ref().map(mentioned).unwrap_or_default());
    let names = Names::load(true, move || mentioned.get());
    let rows = Memo::new(move |_| {
        preview.read().as_ref().map(|preview| preview.rows.items.clone()).unwrap_or_default()
    });
    let lead = Memo::new(move |_| {
        preview.with(|preview| Some(preview.as_ref()?.lead.as_ref()?.source.reference.clone()))
    });
    let next = Memo::new(move |_| preview.with(|preview| preview.as_ref()?.rows.next.clone()));
    // Until the page has arrived, `next` is still the cursor that led to it.
    let onward = move || next.get().filter(|next| !cursors.read().contains(next));
    let is_first = move || cursors.read().is_empty();
    let on_top = move || {
        let count = preview.with(|preview| Some(preview.as_ref()?.altered_already))?;
        let text = format!(
            "Your draft alters this in {} of them already. “Before” is what your draft has, and this adds to it.",
            grouped(count as u64)
        );
        (count > 0).then(|| view! { <p class="notice caution" role="status">{text}</p> })
    };
    let skipped = move || {
        let skipped = preview.with(|preview| Some(preview.as_ref()?.skipped.clone()))?;
        (!skipped.is_empty()).then(|| skipped_card(&skipped))
    };
    let findings = move || {
        let findings = preview.with(|preview| Some(preview.as_ref()?.findings.clone()))?;
        (!findings.is_empty()).then(|| findings_card(&findings, names))
    };
    view! {
        {on_top}
        {findings}
        {skipped}
        <Show when=move || !rows.read().is_empty()>
            <Card title="Before and after">
                <table class="listing bulk-preview" aria-label="Before and after">
                    <thead><tr><th>"Name"</th><th>"Before"</th><th>"After"</th></tr></thead>
                    <tbody>
                        <For each=move || rows.get() key=|row| row.reference.clone() let:first>
                            <Row first rows lead choices names />
                        </For>
                    </tbody>
                </table>
                <div class="pager" hidden=move || is_first() && next.read().is_none()>
                    <button disabled=is_first on:click=move |_| { cursors.write().pop(); }>"Previous page"</button>
                    <span class="muted" role="status">{move || format!("Page {}", cursors.read().len() + 1)}</span>
                    <button disabled=move || onward().is_none() on:click=move |_| { let onward = onward(); cursors.write().extend(onward); }>"Next page"</button>
                </div>
            </Card>
        </Show>
    }
}

/// The manifests that a preview refers to, and does not name.
fn mentioned(preview: &BulkPreview) -> BTreeSet<Ref> {
    let mut refs = BTreeSet::new();
    for row in &preview.rows.items {
        for BulkField { path, before, after } in &row.fields {
            let words = [before, after].map(|value| Words::of(row.reference.kind, path, value));
            refs.extend(words.iter().flatten().flat_map(Words::references).cloned());
        }
    }
    for finding in preview.findings.iter().flat_map(|like| &like.findings) {
        refs.extend(finding.reference.iter().cloned().chain(refs_in(&finding.message)));
    }
    refs
}

/// One manifest. The row stays as later previews come, so that its tick keeps the focus.
#[component]
fn Row(
    first: BulkRow,
    rows: Memo<Vec<BulkRow>>,
    lead: Memo<Option<Ref>>,
    choices: RwSignal<BTreeMap<Ref, bool>>,
    names: Names,
) -> impl IntoView {
    let clock = use_clock();
    let kind = first.reference.kind;
    let source = StoredValue::new(first.reference.clone());
    let label = format!("Copy {}", first.name);
    let can_be_ticked = matches!(first.effect, BulkEffect::Copied | BulkEffect::Offered);
    let row = Memo::new(move |_| {
        let latest = rows.read().iter().find(|row| row.reference == first.reference).cloned();
        latest.unwrap_or_else(|| first.clone())
    });
    let tick = can_be_ticked.then(|| {
        let is_ticked = move || {
            let chosen = choices.read().get(&source.get_value()).copied();
            chosen.unwrap_or(row.read().effect == BulkEffect::Copied)
        };
        let choose = move |event| {
            choices.write().insert(source.get_value(), event_target_checked(&event));
        };
        let is_the_lead = move || lead.get() == Some(source.get_value());
        view! { <input type="checkbox" class="select" aria-label=label prop:checked=is_ticked disabled=is_the_lead on:change=choose /> }
    });
    let before = move || {
        let BulkRow { fields, timing, .. } = row.get();
        let fields = fields.iter().map(|field| value(kind, &field.path, &field.before, names));
        (timing.map(|timing| when(timing.before, clock)), fields.collect_view())
    };
    let after = move || {
        let BulkRow { effect, copy, fields, timing, notes, .. } = row.get();
        let outcome = match effect {
            BulkEffect::Removed => view! { <Badge tone=Tone::Danger text="removed" /> }.into_any(),
            BulkEffect::Offered => view! { <p class="muted">"Not copied"</p> }.into_any(),
            _ => copy.map(|copy| view! { <p><strong>{copy.name}</strong></p> }).into_any(),
        };
        let timing = timing.and_then(|timing| timing.after).map(|after| when(after, clock));
        let fields = fields.iter().map(|field| value(kind, &field.path, &field.after, names));
        let notes = notes.into_iter().map(|note| view! { <p class="muted small">{note}</p> });
        (outcome, timing, fields.collect_view(), notes.collect_view())
    };
    view! {
        <tr data-kind=kind.name()>
            <td class="main">{tick} <span>{move || row.read().name.clone()}</span> " " <span class="muted small">{kind.label()}</span></td>
            <td class="before" data-label="Before">{before}</td>
            <td class="after" data-label="After">{after}</td>
        </tr>
    }
}

fn value(kind: Kind, path: &str, value: &serde_json::Value, names: Names) -> AnyView {
    let words = Words::of(kind, path, value).unwrap_or_else(|| Words::plain("not set"));
    let label = format!("{}: ", field_name(path));
    view! { <p><span class="muted">{label}</span><InWords words names /></p> }.into_any()
}

fn when(WhenItRuns { when, window }: WhenItRuns, clock: Clock) -> AnyView {
    let window =
        window.map(|window| view! { <p>{move || clock.wall().format_extent(&window)}</p> });
    view! { {window} <p class="muted small">{when}</p> }.into_any()
}

fn skipped_card(skipped: &[SkippedManifests]) -> AnyView {
    let reason = |SkippedManifests { why, manifests }: &SkippedManifests| {
        let names = manifests.iter().take(SKIPPED_NAMED).map(|NamedRef { name, .. }| name.clone());
        let more = manifests.len().saturating_sub(SKIPPED_NAMED);
        let names = listed(names.chain((more > 0).then(|| format!("{more} more"))), "and");
        view! { <li><p>{why.clone()}</p><p class="muted small">{names}</p></li> }.into_any()
    };
    let count: usize = skipped.iter().map(|skipped| skipped.manifests.len()).sum();
    let reasons = skipped.iter().take(REASONS_GIVEN).map(reason).collect_view();
    let rest = skipped.len().saturating_sub(REASONS_GIVEN);
    let rest = (rest > 0).then(|| format!("And {}.", counted(rest, "more reason")));
    let title = format!("{} skipped", grouped(count as u64));
    view! { <Card title><ul class="ruled close long" tabindex="0" aria-label="Skipped">{reasons}</ul> {rest}</Card> }.into_any()
}

/// Many like findings are a line, with the first as an example. The draft's review opens to them all.
fn findings_card(sorts: &[LikeFindings], names: Names) -> AnyView {
    let row = |finding: &Finding, others: usize| {
        let Finding { severity, reference, message, .. } = finding.clone();
        let name = move || reference.as_ref().map(|reference| names.name(reference));
        let others = (others > 0).then(|| format!(" and {} more", grouped(others as u64)));
        view! { <li><p><SeverityBadge severity /> " " <strong>{name} {others}</strong> " " {move || names.in_sentence(&message)}</p></li> }
            .into_any()
    };
    let mut rows = Vec::new();
    for LikeFindings { count, findings, .. } in sorts {
        match findings.first().filter(|_| *count > findings.len()) {
            Some(first) => rows.push(row(first, count - 1)),
            None => rows.extend(findings.iter().map(|finding| row(finding, 0))),
        }
    }
    view! { <Card title="Findings in your draft, with this added"><ul class="ruled close long" tabindex="0" aria-label="Findings">{rows}</ul></Card> }
        .into_any()
}
