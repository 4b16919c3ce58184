use leptos::prelude::*;
use manifests::time::Moment;

use super::dom::px;
use super::view::View;
use crate::timeline::Scale;
use crate::ui::clock::use_clock;

/// The red line, which is the time machine's slider. When it is dragged away, a mark stays at the
/// present.
#[component]
pub fn NowLine(view: View, scale: Memo<Scale>) -> impl IntoView {
    let clock = use_clock();
    let instant = move || view.at.get().map_or_else(|| clock.now(), |Moment(at)| at);
    let x = move |instant| scale.get().x(clock.wall().civil(instant));
    let is_away = move || view.at.get().is_some();
    let label = move || match view.at.get() {
        Some(Moment(at)) => clock.wall().format(at),
        None => "Now".into(),
    };
    // Out of view the handle waits at the nearer edge, so that it can always be reached.
    let left = move || x(instant()).clamp(0.0, scale.get().width);
    let side = move || match x(instant()) {
        ..0.0 => "before",
        x if x > scale.get().width => "after",
        _ => "in",
    };
    let share = move || 100.0 * left() / scale.get().width.max(1.0);
    view! {
        <div class="present" hidden=move || !is_away() style:left=move || px(x(clock.now())) />
        <div class="now-line" data-side=side style:left=move || px(left())>
            <span
                role="slider"
                tabindex="0"
                title="Drag to see any instant as game servers do"
                aria-label="Time machine"
                aria-valuenow=move || format!("{:.0}", share())
                aria-valuetext=label
                style:translate=move || format!("{:.0}%", -share())
            >
                {label}
            </span>
        </div>
    }
}
