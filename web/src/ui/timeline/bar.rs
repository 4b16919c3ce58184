//! Draws windows as elements. There may be hundreds, so they hold no signals and no listeners: the
//! chart handles their events and draws them again.

use leptos::prelude::*;
use manifests::PhaseName;

use super::dom::px;
use crate::timeline::{Bar, Entry, Label, PixelSpan, Strip};

/// The least width, in pixels, of a bar with resize grips. A narrower one would have no middle to
/// move it by.
const ROOM_FOR_GRIPS: f64 = 20.0;

/// One window: a single button that holds its body, its phases and its name.
pub fn window_bar(
    bar: &Bar,
    width: f64,
    city: &str,
    selected: Option<&str>,
) -> impl IntoView + use<> {
    let Bar { entry, top, body, worldwide, label, reach, .. } = *bar;
    // Each piece is a CSS class, a place and a text. Later pieces are drawn over earlier ones.
    let mut pieces = Vec::new();
    if let Some(span) = worldwide {
        pieces.push(("worldwide", span, ""));
    }
    for &(name, span) in &bar.phases {
        let class = if name == PhaseName::EndingSoon { "ending" } else { "phase" };
        pieces.push((class, span, ""));
    }
    if let Some(span) = body {
        let text = if label == Label::Inside { entry.label.as_str() } else { "" };
        pieces.push(("body", span, text));
    }
    match label {
        Label::Before(span) => pieces.push(("name before", span, &entry.label)),
        Label::After(span) => pieces.push(("name", span, &entry.label)),
        Label::Inside | Label::Captioned => {}
    }
    if let Some(PixelSpan { left, right }) = body.filter(|body| body.width() >= ROOM_FOR_GRIPS) {
        if left > 0.0 {
            pieces.push(("grip start", PixelSpan { left, right: left + 6.0 }, ""));
        }
        if right < width {
            pieces.push(("grip finish", PixelSpan { left: right - 6.0, right }, ""));
        }
    }
    let piece = |(class, span, text): (&'static str, PixelSpan, &str)| {
        let left = px(span.left - reach.left);
        let width = px(span.width());
        let text = text.to_owned();
        view! { <span class=class style:left=left style:width=width><span>{text}</span></span> }
    };
    let pieces: Vec<_> = pieces.into_iter().map(piece).collect();
    let id = entry.id();
    let description = entry.description(city);
    let is_selected = (selected == Some(&id)).to_string();
    let class = classes("window", entry);
    let tab_index = if bar.is_tab_stop { "0" } else { "-1" };
    view! {
        <button
            class=class
            style:top=px(top)
            style:left=px(reach.left)
            style:width=px(reach.width())
            data-window=id
            tabindex=tab_index
            title=description.clone()
            aria-label=description
            aria-describedby="timeline-keys"
            aria-pressed=is_selected
        >
            {pieces}
        </button>
    }
}

pub fn window_strip(Strip { run, top, path }: Strip) -> impl IntoView + use<> {
    let class = run.map_or_else(|| "strip folded".into(), |(_, first)| classes("strip", first));
    let run = run.map(|(index, _)| index.to_string());
    view! {
        <div class=class style:top=px(top) data-run=run>
            <svg aria-hidden="true"><path d=path /></svg>
        </div>
    }
}

pub fn classes(base: &str, entry: &Entry) -> String {
    let marks = [
        (" proposed", entry.listed.change.is_some()),
        (" replaced", !entry.listed.replaced_in.is_empty()),
        (" stopped", entry.listed.stopped),
        (" embargoed", entry.embargoed),
    ];
    [base]
        .into_iter()
        .chain(marks.into_iter().filter_map(|(mark, is)| is.then_some(mark)))
        .collect()
}
