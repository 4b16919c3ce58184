use chrono::NaiveDate;
use leptos::prelude::*;
use projections::api::TimelineWindow;

use super::chart::Chart;
use super::controls::Controls;
use super::panel::WindowPanel;
use super::up_next::UpNext;
use crate::address::Address;
use crate::timeline::{Viewport, Zoom, window_id};
use crate::ui::api::{self, Remote};
use crate::ui::clock::use_clock;
use crate::ui::frame::{EditorLink, use_here};
use crate::ui::parts::{Heading, Ready, query};

/// Windows with the viewport that they were read for, so that the chart never draws the one in the
/// other while the next page is on its way.
#[derive(Clone, PartialEq)]
pub(super) struct InView {
    pub viewport: Viewport,
    pub windows: std::sync::Arc<[TimelineWindow]>,
}

#[component]
pub fn TimelinePage() -> impl IntoView {
    let (here, clock) = (use_here(), use_clock());
    let ((from, set_from), (zoom, set_zoom)) = (query::<NaiveDate>("from"), query::<Zoom>("zoom"));
    let (selected, select) = query::<String>("window");
    let viewport = Memo::new(move |_| {
        let zoom = zoom.get().unwrap_or_default();
        match from.get() {
            Some(from) => Viewport::starting(from, zoom),
            None => Viewport::around(clock.today(), zoom),
        }
    });
    let show = move |viewport: Viewport| {
        set_from.set(Some(viewport.from));
        set_zoom.set(Some(viewport.zoom));
    };
    let remote = Remote::new(move || {
        let viewport = viewport.get();
        let windows = api::timeline(&here.id(), viewport.span(&clock.wall()), Some("open")).all();
        async move { Ok(InView { viewport, windows: windows.await?.into() }) }
    });
    let selection = Memo::new(move |_| {
        let id = selected.get()?;
        remote.with(|it| it.windows.iter().find(|it| window_id(it) == id).cloned())?
    });
    let on_select = Callback::new(move |id| select.set(id));
    let panel = move |listed| view! { <WindowPanel listed on_close=move || on_select.run(None) /> };
    view! {
        <Heading title="Timeline">
            <Controls viewport on_change=Callback::new(show) />
            <EditorLink to=Address::Import label="Import" />
            <EditorLink to=Address::New(manifests::Kind::Event) label="+ Schedule" primary=true />
        </Heading>
        <div class="columns">
            <div class="stack">
                <Ready remote let:in_view><Chart in_view selected on_select /></Ready>
            </div>
            <aside class="stack sticky">{move || selection.get().map(panel)} <UpNext /></aside>
        </div>
    }
}
