//! The DOM calls that the chart makes.

use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

#[wasm_bindgen]
extern "C" {
    type Rect;

    #[wasm_bindgen(method, getter)]
    fn left(this: &Rect) -> f64;

    #[wasm_bindgen(method, getter)]
    fn top(this: &Rect) -> f64;

    type DomElement;

    #[wasm_bindgen(method, js_name = getBoundingClientRect)]
    fn rect(this: &DomElement) -> Rect;

    #[wasm_bindgen(method)]
    fn focus(this: &DomElement, options: &JsValue);
}

pub fn px(length: f64) -> String {
    format!("{length:.1}px")
}

/// A position in pixels.
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// The element's top left corner in the browser's window.
pub fn corner(element: &Element) -> Point {
    let rect = element.unchecked_ref::<DomElement>().rect();
    Point { x: rect.left(), y: rect.top() }
}

/// The nearest element around the event's target that `selector` matches.
pub fn within(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_ref::<Element>()?.closest(selector).ok()?
}

pub fn window_of(element: &Element) -> Option<String> {
    element.get_attribute("data-window")
}

/// Gives a window's bar the focus without scrolling, and says whether it is drawn.
pub fn focus_window(id: &str) -> bool {
    let Ok(Some(bar)) = document().query_selector(&format!("[data-window='{id}']")) else {
        return false;
    };
    let options = js_sys::JSON::parse(r#"{"preventScroll": true}"#).unwrap_or_default();
    bar.unchecked_ref::<DomElement>().focus(&options);
    true
}

/// Lets the browser draw and handle input before the caller goes on.
pub async fn next_task() {
    let timeout = js_sys::Promise::new(&mut |resolve, _| {
        let _ = window().set_timeout_with_callback(&resolve);
    });
    let _ = wasm_bindgen_futures::JsFuture::from(timeout).await;
}

/// The element's width in pixels, which is 0 until it is on the page.
pub fn width_of(element: NodeRef<html::Div>) -> Memo<f64> {
    let width = RwSignal::new(0);
    let measure = move || width.set(element.get().map_or(0, |element| element.client_width()));
    Effect::new(measure);
    let listener = window_event_listener(ev::resize, move |_| untrack(measure));
    on_cleanup(move || listener.remove());
    Memo::new(move |_| width.get().into())
}
