use api::ChangeView;
use events::access::Permission;
use leptos::prelude::*;
use manifests::{Finding, Severity};

use crate::address::Address;
use crate::changes::field_name;
use crate::ui::catalogue::Names;
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Tone};

#[component]
pub fn SeverityBadge(severity: Severity) -> impl IntoView {
    let (tone, text) = match severity {
        Severity::Error => (Tone::Danger, "error"),
        Severity::Risk => (Tone::Danger, "risk"),
        Severity::Warning => (Tone::Caution, "warning"),
    };
    view! { <Badge tone text /> }
}

#[component]
pub fn Findings(change: ChangeView, names: Names) -> impl IntoView {
    let here = use_here();
    let edits = untrack(|| here.may(Permission::Edit));
    let item = |Finding { severity, reference, path, message, .. }| {
        let name = reference.map(|reference| {
            let editable = edits && !change.remove.contains(&reference);
            let editor = Address::EditIn(change.summary.id, reference.clone());
            let href = editable.then(|| here.link(&editor));
            view! { <a class="reference" href=href><strong>{move || names.name(&reference)}</strong></a> }
        });
        let field = (!path.is_empty()).then(|| format!(" · {}", field_name(&path)));
        let consequence = (severity == Severity::Risk && change.summary.publish_at.is_none())
            .then_some(" Publishing needs a reason.");
        view! {
            <li>
                <p><SeverityBadge severity /> " " {name} <span class="muted">{field}</span></p>
                <p>{move || names.in_sentence(&message)} {consequence}</p>
            </li>
        }
    };
    let items: Vec<_> = change.findings.iter().cloned().map(item).collect();
    let list = match items.is_empty() {
        true => view! { <p class="muted">"The checks found nothing."</p> }.into_any(),
        false => {
            view! { <ul class="ruled close long" tabindex="0" aria-label="Findings">{items}</ul> }
                .into_any()
        }
    };
    change.summary.state.is_open().then(|| view! { <Card title="Findings">{list}</Card> })
}
