use std::sync::Arc;

use leptos::prelude::*;

type Draw = Arc<dyn Fn(Callback<()>) -> AnyView + Send + Sync>;

/// The frame's place for a dialog that a row opens. A row is drawn afresh when its list changes, and a
/// dialog inside it would vanish with whatever had been typed.
#[derive(Clone, Copy, Default)]
pub struct Modal(RwSignal<Option<Draw>>);

pub fn use_modal() -> Modal {
    expect_context()
}

impl Modal {
    /// Opens `dialog`, which is given the callback that closes it. It outlives the row, so it must
    /// hold none of the row's signals.
    pub fn open<V: IntoView + 'static>(
        self,
        dialog: impl Fn(Callback<()>) -> V + Send + Sync + 'static,
    ) {
        self.0.set(Some(Arc::new(move |on_close| dialog(on_close).into_any())));
    }

    pub fn close(self) {
        self.0.set(None);
    }

    pub fn outlet(self) -> impl IntoView {
        let on_close = Callback::new(move |()| self.close());
        move || self.0.get().map(|dialog| untrack(|| dialog(on_close)))
    }
}
