use leptos::prelude::*;

/// Says why there is nothing here, and what to do next.
#[component]
pub fn Empty(title: &'static str, children: Children) -> impl IntoView {
    view! {
        <div class="empty">
            <strong>{title}</strong>
            <p>{children()}</p>
        </div>
    }
}

#[component]
pub fn NotFound() -> impl IntoView {
    document().set_title("No such page · Almanac");
    view! {
        <Empty title="There is no such page">
            "The link may be wrong, or lead to a game that you have no role on. "
            <a href="/">"Go to the overview"</a>
        </Empty>
    }
}
