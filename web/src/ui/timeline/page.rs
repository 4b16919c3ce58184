use leptos::prelude::*;
use manifests::Kind;
use manifests::time::{Moment, Span};

use super::calendar::Calendar;
use super::chart::{Chart, Legend};
use super::controls::{Controls, Filters};
use super::editing::Editing;
use super::panel::WindowPanel;
use super::question::{EditNotice, QuestionDialog};
use super::up_next::UpNext;
use super::view::View;
use crate::address::Address;
use crate::timeline::{Entry, Zoom};
use crate::ui::clock::use_clock;
use crate::ui::frame::{EditorLink, use_here};
use crate::ui::parts::{Heading, Ready, export_links_for};
use crate::ui::requests;
use crate::ui::servers::{TimeMachineCard, viewpoint_in_url};

#[component]
pub fn TimelinePage() -> impl IntoView {
    let clock = use_clock();
    let view = View::from_url();
    let editing = Editing::new(view);
    let is_calendar = Memo::new(move |_| view.viewport.get().zoom == Zoom::Calendar);
    let drawing = move || match is_calendar.get() {
        true => view! { <Calendar view /> }.into_any(),
        false => view! { <Chart view editing /> <Legend /> }.into_any(),
    };
    let range = move || format!("{}, {}", view.viewport.get().in_words(), clock.wall().zone.city());
    let panel = move |entry: Entry| {
        view! { <WindowPanel entry editing on_close=move || view.selected.set(None) /> }.into_any()
    };
    let here = use_here();
    let viewpoint = viewpoint_in_url();
    let exports = move || {
        let shown = view.viewport.get().range();
        let wall = clock.wall();
        let span = Span { from: wall.instant(shown.start), to: wall.instant(shown.end) };
        let windows = requests::timeline_for(&here.id(), span, &viewpoint.get());
        export_links_for("these windows", &windows.narrowed(view.kind.get(), view.text.get()))
    };
    // An instant that is typed in should be seen on the chart too.
    Effect::watch(
        move || view.at.get(),
        move |at, _, _| {
            if let Some(Moment(at)) = at {
                untrack(|| view.reveal(clock.wall().civil(*at)));
            }
        },
        false,
    );
    view! {
        <Heading title="Timeline">
            <Controls view />
            <EditorLink to=Address::Import label="Import" />
            <EditorLink to=Address::New(Kind::Event) label="+ Schedule" primary=true />
        </Heading>
        <div class="columns">
            <div class="stack">
                <div class="timeline-bar"><strong>{range}</strong> <Filters view /></div>
                <Ready remote=view.windows children=move |_| drawing />
                {exports}
            </div>
            <aside class="stack timeline-side" aria-label="Details">
                {move || view.selection.get().map(panel)}
                <TimeMachineCard />
                <UpNext />
            </aside>
        </div>
        <QuestionDialog editing />
        <EditNotice editing />
    }
}
