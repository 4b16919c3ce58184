use leptos::prelude::*;

/// A page's title, which is also its tab's, and its controls.
#[component]
pub fn Heading(
    #[prop(into)] title: String,
    /// Shown next to the title.
    #[prop(optional, into)]
    aside: ViewFn,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    document().set_title(&format!("{title} · Almanac"));
    view! {
        <header class="heading">
            <div class="title"><h1>{title}</h1>{aside.run()}</div>
            <div class="buttons">{children.map(|children| children())}</div>
        </header>
    }
}
