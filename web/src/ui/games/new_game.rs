use api::NewGame;
use leptos::prelude::*;

use super::id_findings;
use crate::ui::editor::follow_name;
use crate::ui::parts::{Binding, Form, Input};
use crate::ui::requests::{self, Submission};

#[component]
pub fn NewGameForm() -> impl IntoView {
    let name = RwSignal::<String>::default();
    let id = RwSignal::<String>::default();
    let submission = Submission::new();
    let create = move || {
        let Ok(parsed) = id.read().parse() else { return };
        submission.send(
            requests::create_game(&NewGame { id: parsed, name: name.get() }),
            move |_| {
                name.set(String::new());
                id.set(String::new());
            },
        );
    };
    let naming: Binding = follow_name(name.into(), id.into());
    view! {
        <Form submission on_submit=create findings=id_findings(id)>
            <p class="muted">
                "It starts with dev and staging, which need no approval, and prod, which needs one."
            </p>
            <Input label="Game name" value=naming path="/name" />
            <Input
                label="Game id"
                value=id
                path="/id"
                hint="What game servers call it. It cannot be changed later."
            />
            <div class="buttons"><button class="primary">"Create game"</button></div>
        </Form>
    }
}
