use leptos::context::Provider;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use manifests::Finding;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::ProblemNotice;
use super::dialog::hand_focus_back;
use crate::ui::requests::Submission;

/// Hands each finding to the field that it is about.
#[derive(Clone, Copy)]
pub(super) struct Faults {
    findings: Signal<Vec<Finding>>,
    /// The paths of the fields on screen.
    claimed: RwSignal<Vec<&'static str>>,
}

impl Faults {
    /// The messages for the field at `path`. A manifest's fields are also found under `/put/0`.
    pub(super) fn claim(self, path: &'static str) -> Signal<Vec<String>> {
        self.claimed.write().push(path);
        on_cleanup(move || {
            self.claimed.try_update(|claimed| {
                let index = claimed.iter().position(|field| *field == path);
                index.map(|index| claimed.remove(index))
            });
        });
        Signal::derive(move || {
            let own =
                self.findings.get().into_iter().filter(|finding| finding.path.ends_with(path));
            let mut messages: Vec<_> = own.map(|finding| finding.message).collect();
            messages.dedup();
            messages
        })
    }
}

/// A form that is disabled while its command is pending. A refusal leaves what was typed in place.
#[component]
pub fn Form(
    submission: Submission,
    #[prop(into)] on_submit: Callback<()>,
    /// Findings that are known before anything is submitted.
    #[prop(optional, into)]
    findings: Signal<Vec<Finding>>,
    children: Children,
) -> impl IntoView {
    let all = Signal::derive(move || {
        let refused = submission.problem().into_iter().flat_map(|problem| problem.findings);
        refused.chain(findings.get()).collect()
    });
    let faults = Faults { findings: all, claimed: RwSignal::default() };
    let notice = move || {
        let problem = submission.problem()?;
        Some(view! { <ProblemNotice problem marked=faults.claimed.get() /> })
    };
    // Disabling the fields takes the focus out of them, so it is handed back afterwards.
    let focused = StoredValue::new_local(None::<HtmlElement>);
    Effect::new(move || {
        if !submission.is_pending() {
            focused.write_value().take().into_iter().for_each(hand_focus_back);
        }
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        focused.set_value(document().active_element().and_then(|active| active.dyn_into().ok()));
        on_submit.run(());
    };
    view! {
        <form on:submit=submit>
            <fieldset class="stack" disabled=move || submission.is_pending()>
                <Provider value=faults>{children()}</Provider>
                {notice}
            </fieldset>
        </form>
    }
}
