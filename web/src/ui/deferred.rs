//! Pages whose code is fetched when one of them is first opened, to keep the first load small.
//! The server's build script moves that code out of the main module.

use std::pin::Pin;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_split_helpers::SplitLoaderError;

use super::parts::Loading;

pub type Fetched = Result<fn() -> AnyView, SplitLoaderError>;

/// A route's view of `$page`, whose code is in the WebAssembly file named for `$part`.
macro_rules! deferred {
    ($part:ident, $page:path) => {{
        #[wasm_split_helpers::wasm_split($part, fallible)]
        fn fetch() -> $crate::ui::deferred::Fetched {
            Ok(|| $page().into_any())
        }
        || $crate::ui::deferred::once_fetched(|| Box::pin(fetch()))
    }};
}
pub(super) use deferred;

pub fn once_fetched(fetch: fn() -> Pin<Box<dyn Future<Output = Fetched>>>) -> AnyView {
    let page = RwSignal::new(None);
    let load = move || {
        spawn_local(async move {
            page.try_set(Some(fetch().await.ok()));
        });
    };
    load();
    let draw = move || match page.get() {
        None => view! { <Loading /> }.into_any(),
        Some(Some(page)) => untrack(page),
        Some(None) => view! {
            <div class="notice danger" role="alert">
                <p>"This page could not be fetched. If Almanac has been upgraded, reload."</p>
                <button on:click=move |_| load()>"Try again"</button>
            </div>
        }
        .into_any(),
    };
    draw.into_any()
}
