use events::access::Permission;
use leptos::prelude::*;
use manifests::kinds::CodeId;

use crate::ui::frame::use_here;
use crate::ui::requests::{self, Remote};

/// The code that `id` stands for, to those who may read it.
#[component]
pub fn GiftCode(id: CodeId) -> impl IntoView {
    let here = use_here();
    if !untrack(|| here.may(Permission::Edit) || here.may(Permission::Review)) {
        return view! { <span class="muted">"a code that editors and approvers can read"</span> }
            .into_any();
    }
    let kept = Remote::new(move || requests::code(&here.id().game, id));
    let draw = move || match (kept.get(), kept.problem()) {
        (Some(kept), _) => view! { <code class="gift-code">{kept.code}</code> }.into_any(),
        (None, Some(problem)) if problem.status == 404 => {
            view! { <span class="fault">"a code that this game does not have"</span> }.into_any()
        }
        (None, Some(_)) => {
            view! { <span class="fault">"a code that could not be read"</span> }.into_any()
        }
        (None, None) => view! { <span class="muted">"…"</span> }.into_any(),
    };
    draw.into_any()
}
