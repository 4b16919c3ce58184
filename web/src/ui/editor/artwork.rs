//! A tie-in's pictures. Each is uploaded when it is chosen, and the manifest holds its hash.

use leptos::prelude::*;
use serde_json::Value;
use web_sys::HtmlInputElement;

use super::controls::button;
use super::lens::Lens;
use crate::editing::typed::text;
use crate::ui::parts::{Field, ProblemNotice};
use crate::ui::requests::{self, Submission};
use crate::ui::tie_ins::Picture;

pub fn uploader(lens: Lens) -> AnyView {
    let held = Memo::new(move |_| lens.with(|list| list.as_array().cloned().unwrap_or_default()));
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
                let hash = Value::from(uploaded.hash.to_string());
                if !held.read_untracked().contains(&hash) {
                    lens.push(hash);
                }
            },
        );
    };
    let one = move |entry: Value| {
        let picture = text(&entry).parse().ok().map(|hash| view! { <Picture hash /> });
        let take_out =
            move || lens.set(held.get().into_iter().filter(|picture| *picture != entry).collect());
        view! { <li>{picture} {button("Take out".into(), "quiet", take_out)}</li> }
    };
    view! {
        <ul class="gallery">{move || held.get().into_iter().map(one).collect_view()}</ul>
        <Field label="Add a picture" hint="PNG, JPEG, GIF or WebP, up to 10 MiB.">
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
