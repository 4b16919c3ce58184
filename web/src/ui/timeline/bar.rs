use leptos::prelude::*;

use crate::time::WallClock;
use crate::timeline::{Bar, Label, Stretch, window_id};

pub(super) fn px(length: f64) -> String {
    format!("{length:.1}px")
}

/// One window: a single button that holds its body, its phases and its name.
#[component]
pub fn WindowBar(
    bar: Bar,
    clock: WallClock,
    selected: Memo<Option<String>>,
    on_select: Callback<Option<String>>,
) -> impl IntoView {
    let Bar { listed, body, phases, label, reach } = bar;
    let piece = |class: &'static str, stretch: Stretch, text: String| {
        let (left, width) = (px(stretch.left - reach.left), px(stretch.width()));
        view! { <span class=class style:left=left style:width=width><span>{text}</span></span> }
    };
    let name = || listed.name.clone();
    let phases = phases.into_iter().map(|(_, stretch)| piece("phase", stretch, String::new()));
    let inside = if label == Label::Inside { name() } else { String::new() };
    let beside = match label {
        Label::Before(stretch) => Some(piece("name before", stretch, name())),
        Label::After(stretch) => Some(piece("name", stretch, name())),
        Label::Inside | Label::Captioned => None,
    };
    let when = clock.tell_extent(&listed.window.extent);
    let proposed = listed.change.map(|change| format!(", in change {change}")).unwrap_or_default();
    let description = format!("{}: {when}{proposed}", listed.name);
    let id = window_id(&listed);
    let is_selected = Memo::new({
        let id = id.clone();
        move |_| selected.read().as_ref() == Some(&id)
    });
    view! {
        <button
            class="window"
            class:proposed=listed.change.is_some()
            style:left=px(reach.left)
            style:width=px(reach.width())
            title=description.clone()
            aria-label=description
            aria-pressed=move || is_selected.get().to_string()
            on:click=move |_| on_select.run((!is_selected.get()).then(|| id.clone()))
        >
            {phases.collect_view()}
            {body.map(|body| piece("body", body, inside))}
            {beside}
        </button>
    }
}
