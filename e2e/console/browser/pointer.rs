//! Dragging, and keys on whatever has the focus.

use std::time::Duration;

use fantoccini::actions::{InputSource, MOUSE_BUTTON_LEFT, MouseActions, PointerAction};

use super::Browser;

impl Browser {
    /// Presses the middle of an element and moves sideways, without letting go.
    pub fn start_drag(&self, xpath: &str, pixels: f64) {
        self.with_element(xpath, async |element| {
            let duration = Some(Duration::from_millis(100));
            let mouse = MouseActions::new("mouse".into())
                .then(PointerAction::MoveToElement { element, duration: None, x: 0.0, y: 0.0 })
                .then(PointerAction::Down { button: MOUSE_BUTTON_LEFT })
                .then(PointerAction::MoveBy { duration, x: pixels, y: 0.0 });
            self.client.perform_actions(mouse).await
        });
    }

    pub fn end_drag(&self) {
        let mouse =
            MouseActions::new("mouse".into()).then(PointerAction::Up { button: MOUSE_BUTTON_LEFT });
        self.runtime.block_on(self.client.perform_actions(mouse)).unwrap();
    }

    pub fn drag(&self, xpath: &str, pixels: f64) {
        self.start_drag(xpath, pixels);
        self.end_drag();
    }

    pub fn width_of(&self, xpath: &str) -> f64 {
        self.with_element(xpath, async |element| {
            let (_, _, width, _) = element.rectangle().await?;
            Ok(width)
        })
    }

    pub fn keys_at(&self, xpath: &str, keys: &str) {
        self.with_element(xpath, async |element| element.send_keys(keys).await);
    }

    pub fn keys_at_the_focus(&self, keys: &str) {
        let typing = async { self.client.active_element().await?.send_keys(keys).await };
        self.runtime.block_on(typing).unwrap();
    }

    pub fn address(&self) -> String {
        self.runtime.block_on(self.client.current_url()).unwrap().into()
    }
}
