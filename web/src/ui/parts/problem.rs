use api::Problem;
use leptos::prelude::*;
use manifests::Finding;

use crate::problem::explained;
use crate::ui::session::Staff;

#[component]
pub fn ProblemNotice(
    problem: Problem,
    /// The paths of the fields that show their own findings.
    #[prop(optional)]
    marked: Vec<&'static str>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let lines = if problem.status == 401 && use_context::<Staff>().is_some() {
        // In another tab, so that whatever is typed into this one is still here afterwards.
        let link = view! { <a href="/" target="_blank">"Sign in again"</a> };
        view! { <p>"Your sign-in has ended. " {link} ", then retry here."</p> }.into_any()
    } else {
        let is_marked = |finding: &Finding| marked.iter().any(|path| finding.path.ends_with(path));
        let lines = explained(&problem, is_marked).into_iter();
        lines.map(|line| view! { <p>{line}</p> }).collect_view().into_any()
    };
    view! {
        <div class="notice danger" role="alert">{lines} {children.map(|children| children())}</div>
    }
}
