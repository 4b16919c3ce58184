//! A manifest's picture, and a tie-in's artwork. Each file is uploaded when it is chosen, and the
//! manifest holds its hash.

use leptos::prelude::*;
use serde_json::Value;
use web_sys::HtmlInputElement;

use super::controls::button;
use super::lens::Lens;
use crate::editing::typed::text;
use crate::ui::parts::{Field, ProblemNotice};
use crate::ui::requests::{self, Submission};
use crate::ui::tie_ins::Picture;

/// The control for a list of pictures.
pub fn uploader(lens: Lens) -> AnyView {
    let held = Memo::new(move |_| lens.with(|list| list.as_array().cloned().unwrap_or_default()));
    let add = Callback::new(move |hash: Value| {
        if !held.read_untracked().contains(&hash) {
            lens.push(hash);
        }
    });
    let one = move |entry: Value| {
        let picture = shown(&entry);
        let take_out =
            move || lens.set(held.get().into_iter().filter(|picture| *picture != entry).collect());
        view! { <li>{picture} {button("Take out".into(), "quiet", take_out)}</li> }
    };
    view! {
        <ul class="gallery">{move || held.get().into_iter().map(one).collect_view()}</ul>
        {file_chooser(lens, "Add a picture", add)}
    }
    .into_any()
}

/// The control for one picture. Choosing another file replaces it.
pub fn single(lens: Lens) -> AnyView {
    let held = lens.memo();
    let picture = move || {
        let picture = shown(&held.get())?;
        let take_out = button("Take out".into(), "quiet", move || lens.set(Value::Null));
        Some(view! { <li>{picture} {take_out}</li> })
    };
    let replace = Callback::new(move |hash: Value| lens.set(hash));
    view! {
        <ul class="gallery">{picture}</ul>
        {file_chooser(lens, "Choose a picture", replace)}
    }
    .into_any()
}

fn shown(written: &Value) -> Option<AnyView> {
    text(written).parse().ok().map(|hash| view! { <Picture hash /> }.into_any())
}

/// Uploads the file that the user chooses, and hands its hash to `on_upload`.
fn file_chooser(lens: Lens, label: &'static str, on_upload: Callback<Value>) -> AnyView {
    let submission = Submission::new();
    let uploading = lens.editor.uploading;
    Effect::new(move || uploading.set(submission.is_pending()));
    on_cleanup(move || {
        uploading.try_set(false);
    });
    let upload = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        input.set_value("");
        submission.send(
            requests::upload_artwork(&lens.editor.here.id().game, file),
            move |uploaded| {
                on_upload.run(uploaded.hash.to_string().into());
            },
        );
    };
    view! {
        <Field label hint="PNG, JPEG, GIF or WebP, up to 10 MiB.">
            <input
                type="file"
                accept="image/png,image/jpeg,image/gif,image/webp"
                disabled=move || submission.is_pending()
                on:change=upload
            />
        </Field>
        {move || submission.problem().map(|problem| view! { <ProblemNotice problem /> })}
    }
    .into_any()
}
