use leptos::prelude::*;

#[derive(Clone, Copy)]
pub enum Tone {
    Plain,
    Info,
    Good,
    Caution,
    Danger,
}

#[component]
pub fn Badge(tone: Tone, #[prop(into)] text: String) -> impl IntoView {
    let class = match tone {
        Tone::Plain => "badge",
        Tone::Info => "badge info",
        Tone::Good => "badge good",
        Tone::Caution => "badge caution",
        Tone::Danger => "badge danger",
    };
    view! { <span class=class>{text}</span> }
}
