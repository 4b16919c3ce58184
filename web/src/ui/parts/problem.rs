use leptos::prelude::*;
use manifests::Finding;
use projections::api::Problem;

use crate::changes::{field_name, sentence};
use crate::ui::session::Staff;

#[component]
pub fn ProblemNotice(
    problem: Problem,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let finding = |finding: Finding| {
        let field = (!finding.path.is_empty()).then(|| format!("{}: ", field_name(&finding.path)));
        view! { <li>{field}{sentence(&finding.message)}</li> }
    };
    // In another tab, so that whatever is typed into this one is still here afterwards.
    let expired = problem.status == 401 && use_context::<Staff>().is_some();
    let sign_in = expired.then(|| view! { <a href="/" target="_blank">"Sign in again"</a> });
    view! {
        <div class="notice danger" role="alert">
            <p>{sentence(&problem.detail)} " " {sign_in}</p>
            <ul>{problem.findings.into_iter().map(finding).collect_view()}</ul>
            {children.map(|children| children())}
        </div>
    }
}
