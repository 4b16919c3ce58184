//! Turns pointer and keyboard events into gestures. The chart's root element listens and captures
//! the pointer, so a drag goes on even if the bars beneath it are drawn again.

use chrono::{NaiveDateTime, TimeDelta};
use leptos::prelude::*;
use leptos::{ev, html};
use manifests::Kind;
use manifests::schedule::Zone;
use manifests::time::Moment;
use web_sys::{Element, Event, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::dom::{Point, corner, window_of, within};
use super::editing::Editing;
use super::view::View;
use crate::timeline::{Entry, Gesture, Grip, Scale, Subject, Times, Viewport};
use crate::ui::clock::{Clock, now, use_clock, wall_clock};

/// A press that moves less than this many pixels is a click.
const DRAG_THRESHOLD: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct ChartInput {
    view: View,
    editing: Editing,
    clock: Clock,
    scale: Memo<Scale>,
    axis: NodeRef<html::Div>,
    may_edit: Memo<bool>,
    press: StoredValue<Option<Press>>,
}

/// A press of the pointer that has not been released yet.
#[derive(Clone)]
struct Press {
    x: f64,
    time: NaiveDateTime,
    /// The top of the pressed row, in pixels from the top of the chart.
    top: f64,
    target: DragTarget,
    /// The id of the window that a click would select.
    window: Option<String>,
    is_drag: bool,
}

/// What a press drags, as it was before the drag.
#[derive(Clone)]
enum DragTarget {
    View(Viewport),
    NowLine(Option<Moment>),
    Window(Gesture, Grip),
    Lane(Kind),
}

impl ChartInput {
    pub fn new(
        view: View,
        editing: Editing,
        scale: Memo<Scale>,
        axis: NodeRef<html::Div>,
        may_edit: Memo<bool>,
    ) -> Self {
        let input = Self {
            view,
            editing,
            clock: use_clock(),
            scale,
            axis,
            may_edit,
            press: StoredValue::new(None),
        };
        let escape = window_event_listener(ev::keydown, move |event| {
            if event.key() == "Escape" {
                untrack(|| input.cancel());
            }
        });
        on_cleanup(move || escape.remove());
        input
    }

    pub fn press(self, event: &PointerEvent) -> Option<()> {
        if event.button() != 0 || within(event, "header").is_some() {
            return None;
        }
        self.cancel();
        let Point { x, y } = self.pointer_position(event)?;
        let time = self.scale.get().time(x);
        let row = within(event, ".window, .strip");
        let entry = row.as_ref().and_then(|row| self.entry_in(row, time));
        let window = entry.as_ref().map(Entry::id);
        // A touch pans the chart, unless it is on the selected window.
        let is_selected = window.is_some() && window == self.view.selected.get();
        let edits = self.may_edit.get() && (event.pointer_type() != "touch" || is_selected);
        let target = match (&entry, kind_of_lane(event)) {
            _ if within(event, ".now-line").is_some() => DragTarget::NowLine(self.view.at.get()),
            (Some(entry), _) if edits => DragTarget::Window(self.gesture_on(entry), grip_of(event)),
            (None, Some(kind)) if edits => DragTarget::Lane(kind),
            _ => DragTarget::View(self.view.viewport.get()),
        };
        let top = row.and_then(|row| self.top_of(&row)).unwrap_or(y - 12.0);
        self.press.set_value(Some(Press { x, time, top, target, window, is_drag: false }));
        within(event, ".chart")?.set_pointer_capture(event.pointer_id()).ok()
    }

    pub fn drag(self, event: &PointerEvent) -> Option<()> {
        let press = self.press.get_value()?;
        let scale = self.scale.get();
        let x = self.pointer_position(event)?.x;
        if !press.is_drag && (x - press.x).abs() < DRAG_THRESHOLD {
            return None;
        }
        let zoom = scale.viewport.zoom;
        let time = scale.time(x.clamp(0.0, scale.width));
        match &press.target {
            DragTarget::View(viewport) => {
                self.view.show(viewport.panned(scale.length(press.x - x)));
            }
            DragTarget::NowLine(_) => self.set_time_machine(time),
            DragTarget::Window(gesture, grip) => {
                let by = zoom.snapped(scale.time(x) - press.time);
                self.editing.show_gesture(gesture.nudged(*grip, by, zoom.step()), press.top);
            }
            DragTarget::Lane(kind) => {
                self.editing.show_gesture(self.new_between(*kind, [press.time, time]), press.top);
            }
        }
        self.press.set_value(Some(Press { is_drag: true, ..press }));
        Some(())
    }

    pub fn release(self) {
        let press = self.press.write_value().take();
        match press {
            Some(Press {
                is_drag: true,
                target: DragTarget::Window(..) | DragTarget::Lane(_),
                ..
            }) => {
                self.editing.confirm();
            }
            Some(Press { is_drag: false, window: Some(id), .. }) => self.view.toggle(id),
            _ => {}
        }
    }

    pub fn cancel(self) {
        let press = self.press.write_value().take();
        match press.filter(|press| press.is_drag).map(|press| press.target) {
            Some(DragTarget::View(viewport)) => self.view.show(viewport),
            Some(DragTarget::NowLine(at)) => self.view.at.set(at),
            _ => self.editing.cancel(),
        }
    }

    /// Pans on a sideways scroll, or on one with Shift. The plain wheel is left to scroll the page.
    pub fn wheel(self, event: &WheelEvent) {
        let x = event.delta_x();
        let y = event.delta_y();
        if event.shift_key() || x.abs() > y.abs() {
            event.prevent_default();
            let scale = self.scale.get();
            self.view.show(scale.viewport.panned(scale.length(if x == 0.0 { y } else { x })));
        }
    }

    pub fn click(self, event: &MouseEvent) -> Option<()> {
        let kind = kind_of_lane(event)?;
        if within(event, ".fold").is_some() {
            let is_unfolded = self.view.unfolded.get() == Some(kind);
            self.view.unfolded.set((!is_unfolded).then_some(kind));
        } else if let Some(button) = within(event, ".add") {
            if self.editing.ghost.read().is_some() {
                self.editing.confirm();
                return None;
            }
            let scale = self.scale.get();
            let present = self.clock.wall().civil(now());
            let start =
                present.clamp(scale.time(scale.width / 8.0), scale.time(scale.width * 0.75));
            let step = scale.viewport.zoom.step();
            let gesture = self.new_between(kind, [start + step, start + step * 5]);
            self.editing.announce_gesture(gesture, self.top_of(&button)?);
        } else if event.detail() == 0 {
            // This click came from the keyboard. A pointer's click is handled in `release`.
            self.view.toggle(window_of(&within(event, ".window")?)?);
        }
        Some(())
    }

    pub fn key(self, event: &KeyboardEvent) -> Option<()> {
        let key = event.key();
        let steps = match key.as_str() {
            _ if event.alt_key() => return None,
            "ArrowLeft" | "ArrowDown" | "PageDown" => -1,
            "ArrowRight" | "ArrowUp" | "PageUp" => 1,
            _ => 0,
        };
        let step = self.scale.get().viewport.zoom.step();
        if within(event, ".now-line").is_some() {
            let at = self.clock.wall().civil(self.view.at.get().map_or_else(now, |Moment(at)| at));
            match key.as_str() {
                "Home" => self.view.at.set(None),
                _ if steps == 0 => return None,
                _ => self.set_time_machine(
                    at + step * steps * if key.starts_with("Page") { 7 } else { 1 },
                ),
            }
            event.prevent_default();
            return Some(());
        }
        let element = within(event, ".window, .add")?;
        let held = self.editing.ghost.get();
        match key.as_str() {
            "Enter" if held.is_some() => self.editing.confirm(),
            "Tab" => {
                self.editing.cancel();
                return None;
            }
            "ArrowUp" | "ArrowDown" if held.is_none() => {
                let next = self
                    .view
                    .board
                    .read()
                    .neighbour(&window_of(&element)?, -steps as isize)?
                    .clone();
                self.view.reveal(next.times.start);
                self.view.select_and_focus(next.id());
            }
            "ArrowLeft" | "ArrowRight" if self.may_edit.get() => {
                let grip = match (event.shift_key(), event.ctrl_key() || event.meta_key()) {
                    (true, _) => Grip::End,
                    (_, true) => Grip::Start,
                    _ => Grip::Whole,
                };
                let (gesture, top) = held.or_else(|| {
                    let gesture =
                        self.gesture_on(self.view.board.read().find(&window_of(&element)?)?);
                    Some((gesture, self.top_of(&element)?))
                })?;
                let gesture = gesture.nudged(grip, step * steps, step);
                if matches!(gesture.subject, Subject::New(_)) {
                    self.view.reveal(gesture.shown().start);
                }
                self.editing.announce_gesture(gesture, top);
            }
            _ => return None,
        }
        event.prevent_default();
        Some(())
    }

    /// Sets the time machine to `time`, rounded down to the quarter of an hour or the hour.
    fn set_time_machine(self, time: NaiveDateTime) {
        let unit = self.scale.get().viewport.zoom.step().min(TimeDelta::hours(1));
        let time = time - TimeDelta::seconds(time.and_utc().timestamp() % unit.num_seconds());
        let time = time - TimeDelta::nanoseconds(time.and_utc().timestamp_subsec_nanos().into());
        self.view.at.set(Some(Moment(self.clock.wall().instant(time))));
        self.view.reveal(time);
    }

    fn gesture_on(self, entry: &Entry) -> Gesture {
        let clock = entry.listed.zone.name().cloned().map_or_else(|| self.clock.wall(), wall_clock);
        let (start, end) = clock.edges(&entry.listed.window.extent);
        Gesture::on(entry, Times { start, end })
    }

    fn new_between(self, kind: Kind, times: [NaiveDateTime; 2]) -> Gesture {
        let zoom = self.scale.get().viewport.zoom;
        let zone = Zone::Named(self.clock.wall().zone);
        Gesture::between(kind, zone, times.map(|time| zoom.nearest(time)), zoom.step())
    }

    fn entry_in(self, row: &Element, time: NaiveDateTime) -> Option<Entry> {
        let board = self.view.board.read();
        if let Some(id) = window_of(row) {
            return board.find(&id).cloned();
        }
        let run = board.runs.get(row.get_attribute("data-run")?.parse::<usize>().ok()?)?;
        run.near(time, self.scale.get().length(DRAG_THRESHOLD)).cloned()
    }

    /// The pointer's position, in pixels from the top left of the axis.
    fn pointer_position(self, event: &MouseEvent) -> Option<Point> {
        let origin = corner(&*self.axis.get()?);
        Some(Point {
            x: f64::from(event.client_x()) - origin.x,
            y: f64::from(event.client_y()) - origin.y,
        })
    }

    fn top_of(self, element: &Element) -> Option<f64> {
        Some(corner(element).y - corner(&*self.axis.get()?).y)
    }
}

fn kind_of_lane(event: &Event) -> Option<Kind> {
    within(event, ".lane")?.get_attribute("data-kind")?.parse().ok()
}

fn grip_of(event: &Event) -> Grip {
    match within(event, ".grip") {
        Some(grip) if grip.class_list().contains("start") => Grip::Start,
        Some(_) => Grip::End,
        None => Grip::Whole,
    }
}
