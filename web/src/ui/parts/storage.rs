/// The browser's local storage, or `None` where that is forbidden.
pub fn storage() -> Option<web_sys::Storage> {
    leptos::prelude::window().local_storage().ok()?
}
