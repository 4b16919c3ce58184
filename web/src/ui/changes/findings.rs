use std::collections::BTreeSet;

use api::{ChangeTotals, ChangeView, FindingsWanted, LikeFindings, Page};
use events::access::Permission;
use leptos::prelude::*;
use manifests::{Finding, Ref, Severity, counted, listed};

use super::Fold;
use crate::address::Address;
use crate::changes::{field_name, refs_in};
use crate::ui::catalogue::Names;
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Loaded, Tone};
use crate::ui::requests::{self, Remote};

/// A change may have thousands of like findings. They are read this many at a time.
const AT_A_TIME: usize = 20;

#[component]
pub fn SeverityBadge(severity: Severity) -> impl IntoView {
    let (tone, text) = match severity {
        Severity::Error => (Tone::Danger, "error"),
        Severity::Risk => (Tone::Danger, "risk"),
        Severity::Warning => (Tone::Caution, "warning"),
    };
    view! { <Badge tone text /> }
}

/// Every finding of a change, with like ones folded.
#[component]
pub fn Findings(change: Signal<ChangeView>) -> impl IntoView {
    view! {
        <Show when=move || change.read().summary.state.is_open()>
            <Card title="Findings"><Sorts change /></Card>
        </Show>
    }
}

#[component]
fn Sorts(change: Signal<ChangeView>) -> impl IntoView {
    let id = change.read_untracked().summary.id;
    let remote = Remote::new(move || requests::like_findings(id, &FindingsWanted::default()));
    let names = Names::load_in(change, move || {
        let refs = remote.with(|page| refs_of(page.items.iter().flat_map(|like| &like.findings)));
        refs.unwrap_or_default()
    });
    let sort = move |LikeFindings { severity, code, count, findings }| {
        let Some(first) = findings.first().filter(|_| count > LikeFindings::FEW) else {
            let items = findings.into_iter().map(|finding| item(change, names, finding));
            return items.collect_view().into_any();
        };
        let message = first.message.clone();
        let example = Signal::derive(move || names.in_sentence(&message));
        let count = Signal::stored(count.to_string());
        let all = Callback::new(move |()| {
            let code = code.clone();
            view! { <AllAlike change severity code /> }.into_any()
        });
        view! { <Fold severity count example all /> }.into_any()
    };
    let list = move |page: Page<LikeFindings>| {
        let items = page.items.into_iter().map(sort).collect_view();
        view! { <ul class="ruled close long" tabindex="0" aria-label="Findings">{items}</ul> }
    };
    let tally = move || {
        let ChangeTotals { errors, risks, warnings, .. } = change.read().totals?;
        let counts =
            [counted(errors, "error"), counted(risks, "risk"), counted(warnings, "warning")];
        let text = match errors + risks + warnings {
            0 => "The checks found nothing.".into(),
            all if all > LikeFindings::FEW => format!("{}.", listed(counts, "and")),
            _ => return None,
        };
        Some(view! { <p class="muted">{text}</p> })
    };
    view! { {tally} <Loaded remote children=list /> }
}

/// The findings of a change that have one severity and code, a page at a time.
#[component]
fn AllAlike(change: Signal<ChangeView>, severity: Severity, code: String) -> impl IntoView {
    let id = change.read_untracked().summary.id;
    let skip = RwSignal::new(0_usize);
    let remote = Remote::new(move || {
        let wanted = FindingsWanted {
            severity: Some(severity),
            code: Some(code.clone()),
            skip: Some(skip.get()),
            limit: Some(AT_A_TIME),
        };
        requests::like_findings(id, &wanted)
    });
    let names = Names::load_in(change, move || {
        let refs = remote.with(|page| refs_of(page.items.iter().flat_map(|like| &like.findings)));
        refs.unwrap_or_default()
    });
    let list = move |page: Page<LikeFindings>| {
        let findings = page.items.into_iter().flat_map(|like| like.findings);
        let items = findings.map(|finding| item(change, names, finding)).collect_view();
        view! { <ul class="ruled close">{items}</ul> }
    };
    let count = move || {
        remote.with(|page| page.items.iter().map(|like| like.count).sum()).unwrap_or(0_usize)
    };
    let end = move || count().min(skip.get() + AT_A_TIME);
    let is_whole = move || skip.get() == 0 && end() == count();
    let is_first = move || skip.get() == 0;
    let is_last = move || end() == count();
    view! {
        <div class="pager slim" hidden=is_whole>
            <button type="button" disabled=is_first on:click=move |_| skip.set(skip.get().saturating_sub(AT_A_TIME))>"Earlier"</button>
            <span class="muted small" role="status">{move || format!("{} to {}", skip.get() + 1, end())}</span>
            <button type="button" disabled=is_last on:click=move |_| skip.set(skip.get() + AT_A_TIME)>"Later"</button>
        </div>
        <Loaded remote children=list />
    }
}

fn item(change: Signal<ChangeView>, names: Names, finding: Finding) -> AnyView {
    let Finding { severity, reference, path, message, .. } = finding;
    let here = use_here();
    let id = change.read_untracked().summary.id;
    let name = reference.map(|reference| {
        let editor = Address::EditIn(id, reference.clone());
        let own = reference.clone();
        let href = move || {
            let is_kept = names.view(&own).is_some();
            (is_kept && here.may(Permission::Edit)).then(|| here.link(&editor))
        };
        view! { <a class="reference" href=href><strong>{move || names.name(&reference)}</strong></a> }
    });
    let field = (!path.is_empty()).then(|| format!(" · {}", field_name(&path)));
    let consequence = move || {
        let is_awaited = severity == Severity::Risk && change.read().summary.publish_at.is_none();
        is_awaited.then_some(" Publishing needs a reason.")
    };
    view! {
        <li>
            <p><SeverityBadge severity /> " " {name} <span class="muted">{field}</span></p>
            <p>{move || names.in_sentence(&message)} {consequence}</p>
        </li>
    }
    .into_any()
}

/// The manifests that `findings` are about, or that their messages mention.
fn refs_of<'a>(findings: impl Iterator<Item = &'a Finding>) -> BTreeSet<Ref> {
    findings
        .flat_map(|finding| finding.reference.clone().into_iter().chain(refs_in(&finding.message)))
        .collect()
}
