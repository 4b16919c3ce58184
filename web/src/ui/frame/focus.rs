//! Keeps the focus on a control while the page is drawn again around it.
//!
//! A redraw may replace the control's element, or reuse it for the control of another row. Either
//! way, the focus goes to the one element with the same `Identity`.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::Element;

const CONTROLS: &str = "a, button, input, select, summary, textarea";

#[wasm_bindgen]
extern "C" {
    type MutationObserver;

    #[wasm_bindgen(constructor)]
    fn new(callback: &JsValue) -> MutationObserver;

    #[wasm_bindgen(method)]
    fn observe(this: &MutationObserver, target: &Element, options: &JsValue);

    #[wasm_bindgen(method)]
    fn disconnect(this: &MutationObserver);

    #[wasm_bindgen(js_namespace = document, js_name = querySelectorAll)]
    fn query_selector_all(selector: &str) -> JsValue;

    type Focusable;

    #[wasm_bindgen(method)]
    fn focus(this: &Focusable, options: &JsValue);
}

/// What distinguishes a control from other elements with the same tag.
#[derive(PartialEq)]
struct Identity {
    page: Option<String>,
    name: Option<String>,
    /// The text of the first cell or line of the row or dialog that holds the control.
    row: Option<String>,
}

impl Identity {
    fn of(control: &Element) -> Self {
        let around = |selector| control.closest(selector).ok().flatten();
        let label = || around("label")?.first_element_child()?.text_content();
        let label = || label().filter(|text| !text.is_empty());
        let words = || around("label").unwrap_or_else(|| control.clone()).text_content();
        Self {
            page: window().location().pathname().ok(),
            name: control.get_attribute("aria-label").or_else(label).or_else(words),
            row: around("tr, li, dialog").and_then(|row| row.first_element_child()?.text_content()),
        }
    }
}

struct Focused {
    control: Element,
    identity: Identity,
}

impl Focused {
    fn now() -> Option<Self> {
        let control = document().active_element()?;
        control.matches(CONTROLS).ok()?.then(|| Self { identity: Identity::of(&control), control })
    }

    fn restore(&self) -> Option<()> {
        let active = document().active_element()?;
        let is_dropped = !self.control.is_connected() && active.tag_name() == "BODY";
        let is_reused = active == self.control && Identity::of(&active) != self.identity;
        if !is_dropped && !is_reused {
            return None;
        }
        let alike = js_sys::Array::from(&query_selector_all(&self.control.tag_name()));
        let mut twins = alike
            .iter()
            .map(Element::unchecked_from_js)
            .filter(|other| Identity::of(other) == self.identity);
        let twin = twins.next().filter(|_| twins.next().is_none())?;
        let options = js_sys::JSON::parse(r#"{"preventScroll": true}"#).ok()?;
        twin.unchecked_ref::<Focusable>().focus(&options);
        Some(())
    }
}

/// Watches the document for as long as the caller is rendered.
pub fn keep_focus() {
    let last = StoredValue::new_local(None::<Focused>);
    let note = move || drop(last.try_set_value(Focused::now()));
    let listener = window_event_listener(ev::focusin, move |_| note());
    let after_a_redraw = Closure::<dyn Fn()>::new(move || {
        // The value is taken out first, since restoring the focus calls the listener, which writes
        // it.
        if let Some(focused) = last.try_update_value(Option::take).flatten() {
            focused.restore();
        }
        note();
    });
    let observer = MutationObserver::new(&after_a_redraw.into_js_value());
    let options = r#"{"subtree": true, "childList": true, "characterData": true}"#;
    if let Some((body, options)) = document().body().zip(js_sys::JSON::parse(options).ok()) {
        observer.observe(&body, &options);
    }
    let observer = StoredValue::new_local(observer);
    on_cleanup(move || {
        listener.remove();
        observer.try_with_value(MutationObserver::disconnect);
    });
}
