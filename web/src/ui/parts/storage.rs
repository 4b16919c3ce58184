/// `None` where the browser forbids it.
pub fn storage() -> Option<web_sys::Storage> {
    leptos::prelude::window().local_storage().ok()?
}
