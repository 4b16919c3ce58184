//! Adds a language to the settings, in the user's draft.

use api::{Amendment, ChangeSummary, ManifestFilter, Problem};
use events::EnvironmentId;
use leptos::prelude::*;
use manifests::Kind;

use super::named_languages;
use crate::editing::first_settings;
use crate::editing::pointer::put;
use crate::ui::frame::{Draft, use_draft, use_here};
use crate::ui::parts::{Binding, Dialog, DialogButtons, Form, Input, Select};
use crate::ui::requests::{self, Submission};

const OTHER: &str = "other";

#[component]
pub fn AddDialog(on_close: Callback<()>) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let submission = Submission::new();
    let chosen = Binding::from(RwSignal::new("de".to_owned()));
    let typed = RwSignal::<String>::default();
    let is_other = Memo::new(move |_| *chosen.get.read() == OTHER);
    let add = move || {
        let tag =
            if is_other.get() { typed.get().trim().replace('_', "-") } else { chosen.get.get() };
        submission.send(declare(here.id(), draft, tag), move |_| on_close.run(()));
    };
    let options = move || {
        let all = named_languages().chain([(OTHER, "Another language")]);
        all.map(|(tag, name)| chosen.option(tag.into(), name.into())).collect_view()
    };
    let tag = move || {
        is_other.get().then(|| view! { <Input label="Its tag" value=typed hint="As BCP 47 has it, such as cy or fr-CA." /> })
    };
    view! {
        <Dialog title="Add a language" on_close>
            <Form submission on_submit=add>
                <Select label="Language to add" value=chosen hint="It is added to the settings, in your draft.">{options()}</Select>
                {tag}
                <DialogButtons confirm="Add" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}

/// Saves the settings with `tag` among their languages. A game that has no settings gets them.
async fn declare(
    environment: EnvironmentId,
    draft: Draft,
    tag: String,
) -> Result<ChangeSummary, Problem> {
    let kind = Some(Kind::Settings.to_string());
    let filter = ManifestFilter { kind, change: draft.fresh_id().await?, ..Default::default() };
    let found = requests::search(&environment, &filter).all().await?.pop();
    let mut settings = match &found {
        Some(view) => view.manifest.json().clone(),
        None => first_settings(),
    };
    let mut languages = settings["spec"]["languages"].as_array().cloned().unwrap_or_default();
    if !languages.iter().filter_map(|own| own.as_str()).any(|own| own.eq_ignore_ascii_case(&tag)) {
        languages.push(tag.into());
    }
    put(&mut settings, "/spec/languages", languages.into());
    let bases = found.map(|view| (view.reference, view.release)).into_iter().collect();
    let amendment = Amendment { put: vec![settings], bases, ..Amendment::default() };
    draft.save("Translations".into(), amendment).await
}
