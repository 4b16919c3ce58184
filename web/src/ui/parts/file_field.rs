use leptos::prelude::*;
use web_sys::{File, HtmlInputElement};

use super::Field;

/// A field for one file. Choosing the same file again calls `on_choice` again, since the file may
/// have been corrected.
#[component]
pub fn FileField(
    label: &'static str,
    #[prop(optional)] path: &'static str,
    #[prop(optional)] hint: &'static str,
    on_choice: impl Fn(File) + Send + 'static,
) -> impl IntoView {
    let name = RwSignal::new(None);
    let choose = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        // Clears the input, since a browser fires no change event if the same name is chosen again.
        input.set_value("");
        name.set(Some(file.name()));
        on_choice(file);
    };
    view! {
        <Field label path hint>
            <input class="file" type="file" title="" on:change=choose />
            <output class="file">{move || name.get().unwrap_or("No file chosen".into())}</output>
        </Field>
    }
}
