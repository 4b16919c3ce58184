use leptos::prelude::*;
use manifests::Digest;

use crate::ui::frame::use_here;
use crate::ui::requests;

/// A small copy of an uploaded picture, which is fetched once it is near the screen. It has no
/// words of its own, so put it beside the name of what it shows.
#[component]
pub fn Thumbnail(picture: Digest) -> impl IntoView {
    let address = requests::thumbnail_address(&use_here().id().game, picture);
    // `loading` comes first, since a browser may begin to fetch as soon as it has `src`.
    view! { <img class="thumbnail" loading="lazy" alt="" src=address /> }
}
