//! The light or dark theme. `theme.js` applies the remembered choice before the console has loaded.

use leptos::prelude::*;

use crate::ui::parts::storage;

const STORAGE_KEY: &str = "almanac.theme";
const ATTRIBUTE: &str = "data-theme";

/// Each theme's name in storage and in CSS, and its label.
pub const THEMES: [(&str, &str); 3] = [("light", "Light"), ("dark", "Dark"), ("system", "System")];

#[derive(Clone, Copy)]
pub struct ThemeChoice(RwSignal<&'static str>);

impl ThemeChoice {
    pub fn load() -> Self {
        let applied = document().document_element().and_then(|root| root.get_attribute(ATTRIBUTE));
        let known =
            THEMES.iter().map(|(name, _)| *name).find(|name| Some(*name) == applied.as_deref());
        Self(RwSignal::new(known.unwrap_or("system")))
    }

    pub fn choose(self, name: &'static str) {
        self.0.set(name);
        let _ = document().document_element().map(|root| root.set_attribute(ATTRIBUTE, name));
        // Where storage is forbidden, the choice lasts as long as the tab.
        let _ = storage().map(|storage| storage.set_item(STORAGE_KEY, name));
    }
}

#[component]
pub fn ThemeSwitch() -> impl IntoView {
    let choice = expect_context::<ThemeChoice>();
    let button = move |(name, label): (&'static str, &'static str)| {
        let pressed = move || (choice.0.get() == name).to_string();
        view! { <button aria-pressed=pressed on:click=move |_| choice.choose(name)>{label}</button> }
    };
    view! { <div class="segments" role="group" aria-label="Appearance">{THEMES.map(button)}</div> }
}
