use leptos::prelude::*;

use super::{Copyable, on_this_server};

/// The `curl` command with which a game server would get `path` with this query.
#[component]
pub fn CurlCommand(path: String, query: Vec<(&'static str, String)>) -> impl IntoView {
    let mut url = on_this_server(&path);
    for (index, (name, value)) in query.iter().enumerate() {
        // A value can come from a link that someone sent. Encoding it keeps a shell from running
        // it.
        let value = js_sys::encode_uri_component(value);
        let value = String::from(value).replace('!', "%21");
        url += &format!("{}{name}={value}", if index == 0 { '?' } else { '&' });
    }
    view! { <Copyable text=format!("curl -H \"Authorization: Bearer $ALMANAC_TOKEN\" \"{url}\"") /> }
}
