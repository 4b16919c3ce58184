use events::access::Permission;
use leptos::prelude::*;
use manifests::listed;
use projections::api::ChangeView;

use crate::changes::{name_in, restated};
use crate::ui::api::{self, Submission};
use crate::ui::frame::use_here;
use crate::ui::parts::Form;

#[component]
pub fn Overtaken(change: Signal<ChangeView>) -> impl IntoView {
    let here = use_here();
    let submission = Submission::new();
    let update = move || {
        let change = change.get();
        let call = api::revise(change.summary.id, change.summary.digest, &restated(&change));
        submission.send(call, drop);
    };
    let explanation = move || {
        let change = change.get();
        let names = listed(change.overtaken.iter().map(|it| name_in(&change, it)), "and");
        format!(
            "Another release has changed {names} since this was written. Bringing it up to date \
             keeps this change’s version, and returns it to draft so that it is reviewed against \
             what is live now."
        )
    };
    view! {
        <Show when=move || change.with(|it| it.summary.state.is_open() && !it.overtaken.is_empty())>
            <Form submission on_submit=update>
                <div class="notice caution">
                    <p>{explanation}</p>
                    <Show when=move || here.may(Permission::Edit)>
                        <button>"Bring up to date"</button>
                    </Show>
                </div>
            </Form>
        </Show>
    }
}
