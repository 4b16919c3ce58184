//! A gift's codes. Each is sent to the server when it is added, and the manifest holds only its id. So
//! no code reaches the browser's storage, or the log.

use api::{CodeView, NewCode};
use leptos::prelude::*;
use manifests::kinds::CodeId;
use serde_json::Value;

use super::controls::{button, checked_input};
use super::field::{Caption, labelled};
use super::lens::Lens;
use crate::editing::typed::text;
use crate::ui::catalogue::GiftCode;
use crate::ui::parts::ProblemNotice;
use crate::ui::requests::{self, Submission};

pub fn list(lens: Lens) -> AnyView {
    let held = Memo::new(move |_| lens.with(|ids| ids.as_array().cloned().unwrap_or_default()));
    let typed = RwSignal::new(String::new());
    let submission = Submission::without_refresh();
    let keep = move |code: Option<String>| {
        let request = requests::keep_code(&lens.editor.here.id().game, &NewCode { code });
        submission.send(request, move |kept: CodeView| {
            let id = Value::from(kept.id.to_string());
            if !held.read_untracked().contains(&id) {
                lens.push(id);
            }
            typed.set(String::new());
        });
    };
    // Saving with a code that was typed and not added would give the gift to everyone.
    let unadded =
        Signal::derive(
            move || {
                if typed.read().is_empty() { "" } else { "Add this code before you save." }
            },
        );
    let chip = move |entry: Value| {
        let code = text(&entry).parse::<CodeId>().ok().map(|id| view! { <GiftCode id /> });
        let remove = button("Remove this code".into(), "cross", move || {
            lens.set(held.get_untracked().into_iter().filter(|other| *other != entry).collect());
        });
        view! { <li class="picked">{code} {remove}</li> }
    };
    let add = button("Add the code".into(), "", move || keep(Some(typed.get_untracked())));
    let generate = button("Generate a code".into(), "quiet", move || keep(None));
    let caption = Caption::new("New code").with_hint(
        "At least 8 letters and digits. Case, spaces and dashes do not matter. Words can be guessed, \
         so generate a code that must stay private.",
    );
    let control = (checked_input(typed.into(), "text", unadded), (add, generate).into_any());
    let none = move || {
        held.read().is_empty().then(|| {
            view! { <p class="muted">"It has no code, so every eligible player can claim it."</p> }
        })
    };
    view! {
        {none}
        <ul class="chips">{move || held.get().into_iter().map(chip).collect_view()}</ul>
        <div class="new-code">{labelled(None, caption, true, control)}</div>
        {move || submission.problem().map(|problem| view! { <ProblemNotice problem /> })}
    }
    .into_any()
}
