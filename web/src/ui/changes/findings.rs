use leptos::prelude::*;
use manifests::{Finding, Severity};
use projections::api::ChangeView;

use crate::changes::{field_name, name_in, sentence};
use crate::ui::parts::{Badge, Card, Tone};

#[component]
pub fn Findings(change: ChangeView) -> impl IntoView {
    let item = |finding: &Finding| {
        let (tone, text, consequence) = match finding.severity {
            Severity::Error => (Tone::Danger, "error", ""),
            Severity::Risk => (Tone::Danger, "risk", " Publishing needs a reason."),
            Severity::Warning => (Tone::Caution, "warning", ""),
        };
        let name = finding.reference.as_ref().map(|reference| name_in(&change, reference));
        let field = (!finding.path.is_empty()).then(|| format!(" · {}", field_name(&finding.path)));
        let message = sentence(&finding.message) + consequence;
        view! {
            <li>
                <p>
                    <Badge tone text /> " " <strong>{name}</strong>
                    <span class="muted">{field}</span>
                </p>
                <p>{message}</p>
            </li>
        }
    };
    let items: Vec<_> = change.findings.iter().map(item).collect();
    let none = items.is_empty().then(|| view! { <p class="muted">"The checks found nothing."</p> });
    let is_open = change.summary.state.is_open();
    is_open.then(
        || view! { <Card title="Findings">{none} <ul class="ruled findings">{items}</ul></Card> },
    )
}
