use std::sync::Arc;

use api::TimelineWindow;
use leptos::prelude::*;
use manifests::snapshot::outlook;

use super::kept_windows::KeptWindows;
use crate::timeline::{Transition, transitions};
use crate::ui::clock::{Ago, now, use_clock};
use crate::ui::frame::use_here;
use crate::ui::parts::{Card, Loaded};
use crate::ui::requests::{self, Remote};

const SHOWN: usize = 6;

/// What players will notice next, whichever days are in view.
#[component]
pub fn UpNext() -> impl IntoView {
    let here = use_here();
    let clock = use_clock();
    let kept = KeptWindows::new();
    let remote = Remote::new(move || {
        kept.read(here.id(), requests::timeline(&here.id(), outlook(now()), None::<&str>))
    });
    let table = move |windows: Arc<[TimelineWindow]>| {
        let next = transitions(&windows, clock.now());
        if next.is_empty() {
            let text = "Nothing starts or ends in the next five weeks.";
            return view! { <p class="muted">{text}</p> }.into_any();
        }
        let row = |Transition { at, what }| {
            view! { <tr><td>{what}</td><td class="muted end"><Ago at /></td></tr> }
        };
        let rows = next.into_iter().take(SHOWN).map(row).collect_view();
        view! { <table><tbody>{rows}</tbody></table> }.into_any()
    };
    view! { <Card title="Up next"><Loaded remote children=table /></Card> }
}
