use leptos::prelude::*;

use crate::ui::parts::Heading;

/// The layout of the pages that come before there is a game to show.
#[component]
pub fn StandalonePage(title: &'static str, children: Children) -> impl IntoView {
    view! {
        <main class="doorway">
            <p class="brand">"Almanac"</p>
            <div class="card stack"><Heading title />{children()}</div>
        </main>
    }
}
