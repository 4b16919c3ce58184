use leptos::prelude::*;
use manifests::time::{Civil, Moment};

use super::use_clock;
use crate::ui::parts::{Binding, query};

/// Reads an instant from the URL, where it means the same to a colleague in another zone. Also
/// returns a binding that edits it on the user's own clock.
pub fn moment_in_url(name: &'static str) -> (Memo<Option<Moment>>, Binding) {
    let clock = use_clock();
    let (moment, set) = query::<Moment>(name);
    let shown = move || moment.get().map(|moment| Civil(clock.wall().civil(moment.0)).to_string());
    let typed = move |text: String| match Civil::schedulable(&text) {
        Ok(civil) => set.set(Some(Moment(clock.wall().instant(civil.0)))),
        Err(_) if text.is_empty() => set.set(None),
        // The year is probably still being typed.
        Err(_) => {}
    };
    (moment, Binding::new(move || shown().unwrap_or_default(), typed))
}
