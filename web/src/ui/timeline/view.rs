//! What the timeline shows. All of it comes from the URL.

use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use api::{Problem, TimelineWindow};
use chrono::{NaiveDate, NaiveDateTime};
use leptos::prelude::*;
use leptos::reactive::wrappers::write::SignalSetter;
use manifests::Kind;
use manifests::time::{Civil, Moment, Span};

use super::dom::{focus_window, window_of};
use super::kept_windows::KeptWindows;
use crate::timeline::{Board, Entry, Filter, LeftEdge, Viewport, Zoom};
use crate::ui::clock::{now, use_clock};
use crate::ui::frame::use_here;
use crate::ui::parts::query;
use crate::ui::requests::{self, Remote};
use crate::ui::servers::viewpoint_in_url;

#[derive(Clone, Copy)]
pub struct View {
    pub viewport: Memo<Viewport>,
    from: DebouncedQuery<LeftEdge>,
    zoom: DebouncedQuery<Zoom>,
    pub kind: DebouncedQuery<Kind>,
    pub text: DebouncedQuery<String>,
    /// The time machine's instant.
    pub at: DebouncedQuery<Moment>,
    /// The id of the selected window.
    pub selected: DebouncedQuery<String>,
    /// The lane that is unfolded to show all its rows, named by its first kind.
    pub unfolded: DebouncedQuery<Kind>,
    pub windows: Remote<Arc<[TimelineWindow]>>,
    pub board: Memo<Board>,
    pub selection: Memo<Option<Entry>>,
    /// The window to focus as soon as it is drawn.
    to_focus: StoredValue<Option<String>>,
}

impl View {
    pub fn from_url() -> Self {
        let here = use_here();
        let clock = use_clock();
        let viewpoint = viewpoint_in_url();
        let from = DebouncedQuery::<LeftEdge>::new("from");
        let zoom = DebouncedQuery::<Zoom>::new("zoom");
        let kind = DebouncedQuery::new("kind");
        let text = DebouncedQuery::<String>::new("q");
        let at = DebouncedQuery::new("at");
        let selected = DebouncedQuery::<String>::new("window");
        let viewport = Memo::new(move |_| {
            let zoom = zoom.get().unwrap_or_default();
            match from.get() {
                Some(LeftEdge(from)) => Viewport::starting(from, zoom),
                None => Viewport::around(clock.today(), zoom),
            }
        });
        let loaded: Memo<Range<NaiveDateTime>> =
            Memo::new(move |before| viewport.get().to_load(before));
        let filter =
            Memo::new(move |_| Filter { kind: kind.get(), text: text.get().unwrap_or_default() });
        // The browser filters, which needs no request. At a zoom that the server has refused for
        // holding too many windows, the server must.
        let crowded_zoom = RwSignal::new(None);
        let server_filter = Memo::new(move |_| {
            if crowded_zoom.get() == Some(viewport.get().zoom) {
                filter.get()
            } else {
                Filter::default()
            }
        });
        let kept = KeptWindows::new();
        let windows: Remote<Arc<[TimelineWindow]>> = Remote::new(move || {
            let Range { start, end } = loaded.get();
            let wall = clock.wall();
            let span = Span { from: wall.instant(start), to: wall.instant(end) };
            let Filter { kind, text } = server_filter.get();
            let call = requests::timeline_for(&here.id(), span, &viewpoint.get())
                .narrowed(kind, Some(text).filter(|text| !text.is_empty()));
            let reading = kept.read(here.id(), call);
            let zoom = viewport.get_untracked().zoom;
            async move {
                let windows = reading.await;
                if let Err(Problem { status: 422, .. }) = windows {
                    crowded_zoom.try_set(Some(zoom));
                }
                windows
            }
        });
        let board = Memo::new(move |_| {
            Board::new(&windows.get().unwrap_or_default(), &filter.get(), &clock.wall(), now())
        });
        let selection = Memo::new(move |_| board.read().find(&selected.get()?).cloned());
        let unfolded = DebouncedQuery::new("unfold");
        let to_focus = StoredValue::new(None);
        Self {
            viewport,
            from,
            zoom,
            kind,
            text,
            at,
            selected,
            unfolded,
            windows,
            board,
            selection,
            to_focus,
        }
    }

    pub fn show(self, viewport: Viewport) {
        self.from.set(Some(viewport.from));
        self.zoom.set(Some(viewport.zoom));
    }

    pub fn reveal(self, time: NaiveDateTime) {
        let viewport = self.viewport.get_untracked();
        if viewport.showing(time) != viewport {
            self.show(viewport.showing(time));
        }
    }

    /// The day on which the selected window starts. A window that was just moved has not been
    /// fetched yet, so its day is taken from its id.
    pub fn selected_day(self) -> Option<NaiveDate> {
        if let Some(entry) = self.selection.get() {
            return Some(entry.times.start.date());
        }
        let id =
            self.selected.get().filter(|id| self.to_focus.read_value().as_ref() == Some(id))?;
        Some(id.split('@').nth(1)?.parse::<Civil>().ok()?.0.date())
    }

    pub fn is_filtered(self) -> bool {
        self.kind.get().is_some() || self.text.get().is_some()
    }

    pub fn toggle(self, id: String) {
        let is_selected = self.selected.get().as_ref() == Some(&id);
        self.selected.set((!is_selected).then_some(id));
    }

    pub fn select_and_focus(self, id: String) {
        self.to_focus.set_value(Some(id.clone()));
        self.selected.set(Some(id));
    }

    /// Call this before drawing bars. A redraw replaces the element of a bar that has changed, so the
    /// focus has to be handed back to the window that had it.
    pub fn keep_focus(self) {
        let focused = || document().active_element().as_ref().and_then(window_of);
        let before = focused();
        queue_microtask(move || {
            let Some(to_focus) = self.to_focus.try_get_value() else { return };
            if to_focus.is_some_and(|id| focus_window(&id)) {
                self.to_focus.set_value(None);
            } else if let Some(id) = before.filter(|id| focused().as_ref() != Some(id)) {
                focus_window(&id);
            }
        });
    }
}

/// A parameter of the query that takes effect at once, but reaches the URL only when it stops
/// changing. Browsers limit how often a page may rewrite its address, and a drag would exceed that.
pub struct DebouncedQuery<T: Send + Sync + 'static> {
    value: Memo<Option<T>>,
    pending: RwSignal<Option<Option<T>>>,
    write: SignalSetter<Option<T>>,
    timer: StoredValue<Option<TimeoutHandle>>,
}

impl<T: FromStr + ToString + Clone + PartialEq + Send + Sync> DebouncedQuery<T> {
    const DELAY: Duration = Duration::from_millis(120);

    fn new(name: &'static str) -> Self {
        let (in_url, write) = query::<T>(name);
        let pending = RwSignal::new(None);
        Effect::new(move || {
            if Some(in_url.get()) == pending.get() {
                pending.set(None);
            }
        });
        let value = Memo::new(move |_| pending.get().unwrap_or_else(|| in_url.get()));
        Self { value, pending, write, timer: StoredValue::new(None) }
    }

    pub fn get(self) -> Option<T> {
        self.value.get()
    }

    pub fn set(self, value: Option<T>) {
        self.pending.set(Some(value.clone()));
        self.timer.get_value().inspect(TimeoutHandle::clear);
        let settle = move || {
            if !self.timer.is_disposed() {
                self.write.set(value);
            }
        };
        self.timer.set_value(set_timeout_with_handle(settle, Self::DELAY).ok());
    }
}

impl<T: Send + Sync> Clone for DebouncedQuery<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Send + Sync> Copy for DebouncedQuery<T> {}
