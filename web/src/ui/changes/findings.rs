use std::collections::BTreeSet;

use api::{ChangeTotals, ChangeView};
use events::access::Permission;
use leptos::prelude::*;
use manifests::{Finding, Ref, Severity, counted, listed};

use crate::address::Address;
use crate::changes::{field_name, refs_in};
use crate::ui::catalogue::Names;
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Tone};

/// A change may have thousands of errors or risks. They are drawn this many at a time.
const AT_A_TIME: usize = 40;

#[component]
pub fn SeverityBadge(severity: Severity) -> impl IntoView {
    let (tone, text) = match severity {
        Severity::Error => (Tone::Danger, "error"),
        Severity::Risk => (Tone::Danger, "risk"),
        Severity::Warning => (Tone::Caution, "warning"),
    };
    view! { <Badge tone text /> }
}

/// All the errors and risks of a change, and the warnings of the page in view.
#[component]
pub fn Findings(change: Signal<ChangeView>) -> impl IntoView {
    let here = use_here();
    let id = change.read_untracked().summary.id;
    let most = RwSignal::new(AT_A_TIME);
    let shown = Memo::new(move |_| {
        change.read().findings.iter().take(most.get()).cloned().collect::<Vec<_>>()
    });
    let names = Names::load_in(change, move || refs_of(shown.read().iter()));
    let is_scheduled = Memo::new(move |_| change.read().summary.publish_at.is_some());
    let item = move |Finding { severity, reference, path, message, .. }| {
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
        let consequence = (severity == Severity::Risk && !is_scheduled.get())
            .then_some(" Publishing needs a reason.");
        view! {
            <li>
                <p><SeverityBadge severity /> " " {name} <span class="muted">{field}</span></p>
                <p>{move || names.in_sentence(&message)} {consequence}</p>
            </li>
        }
    };
    let list = move || {
        let items: Vec<_> = shown.get().into_iter().map(item).collect();
        (!items.is_empty())
            .then(|| view! { <ul class="ruled close long" tabindex="0" aria-label="Findings">{items}</ul> })
    };
    let tally = move || {
        let ChangeTotals { errors, risks, warnings, .. } = change.read().totals?;
        let all = errors + risks + warnings;
        let elsewhere = all.saturating_sub(change.read().findings.len());
        let counts = listed(
            [counted(errors, "error"), counted(risks, "risk"), counted(warnings, "warning")],
            "and",
        );
        let text = match all {
            0 => "The checks found nothing.".into(),
            _ if elsewhere > 0 => {
                format!("{counts}. Other pages have {}.", counted(elsewhere, "warning"))
            }
            _ if all > AT_A_TIME => format!("{counts}."),
            _ => return None,
        };
        Some(view! { <p class="muted">{text}</p> })
    };
    let folded = move || change.read().findings.len().saturating_sub(most.get());
    view! {
        <Show when=move || change.read().summary.state.is_open()>
            <Card title="Findings">
                {tally}
                {list}
                <Show when=move || folded() != 0>
                    <button class="more" on:click=move |_| *most.write() += AT_A_TIME>
                        {move || format!("Show more ({} left)", counted(folded(), "finding"))}
                    </button>
                </Show>
            </Card>
        </Show>
    }
}

/// The manifests that `findings` are about, or that their messages mention.
fn refs_of<'a>(findings: impl Iterator<Item = &'a Finding>) -> BTreeSet<Ref> {
    findings
        .flat_map(|finding| finding.reference.clone().into_iter().chain(refs_in(&finding.message)))
        .collect()
}
