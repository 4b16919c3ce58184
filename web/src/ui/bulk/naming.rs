//! The dialog that names a view or a template.

use std::sync::Arc;

use leptos::prelude::*;
use serde::de::IgnoredAny;

use crate::ui::parts::{Dialog, DialogButtons, Form, Input, Modal, Tick};
use crate::ui::requests::{Call, Submission};

/// An id for a new view or template. A dialog keeps it, so that trying again saves no second one.
pub fn fresh_id() -> String {
    format!("{:016x}", js_sys::Math::random().to_bits())
}

#[derive(Clone)]
pub struct Naming {
    pub title: &'static str,
    pub hint: &'static str,
    pub name: String,
    /// Whether it is shared, for what can also be private.
    pub shared: Option<bool>,
}

impl Naming {
    /// Opens the dialog. `call` makes the request from the name, and whether it is to be shared.
    pub fn open(
        self,
        modal: Modal,
        call: impl Fn(String, bool) -> Call<IgnoredAny> + Send + Sync + 'static,
    ) {
        let call = Arc::new(call);
        modal.open(move |on_close| self.clone().dialog(call.clone(), on_close));
    }

    fn dialog(
        self,
        call: Arc<dyn Fn(String, bool) -> Call<IgnoredAny> + Send + Sync>,
        on_close: Callback<()>,
    ) -> AnyView {
        let Self { title, hint, name, shared } = self;
        let submission = Submission::new();
        let name = RwSignal::new(name);
        let is_shared = RwSignal::new(shared.unwrap_or_default());
        let save = move || {
            let request = call(name.get_untracked(), is_shared.get_untracked());
            submission.send(request, move |_| on_close.run(()));
        };
        let sharing = move || {
            let share = move |ticked: bool| is_shared.set(ticked);
            shared.map(|_| view! { <Tick label="Share with the game's staff" checked=is_shared on_change=share /> })
        };
        view! {
            <Dialog title on_close>
                <Form submission on_submit=save>
                    <Input label="Name" value=name path="/name" hint />
                    {sharing}
                    <DialogButtons confirm="Save" on_cancel=on_close />
                </Form>
            </Dialog>
        }
        .into_any()
    }
}
