//! Freezes: periods in which publishing is a risk that has to be accepted.

use api::{FreezeView, IntendedStep};
use events::access::Permission;
use events::event::Freeze;
use leptos::prelude::*;

use super::changes::Hindrances;
use super::clock::{InstantField, Time, now};
use super::frame::use_here;
use super::parts::{Badge, ConfirmButton, Dialog, DialogButtons, Form, Input, Loaded, Tone};
use super::requests::{self, Remote, Submission};

#[component]
pub fn Freezes() -> impl IntoView {
    let here = use_here();
    let declaring = RwSignal::new(false);
    let administers = move || here.may(Permission::Administer);
    let item = move |FreezeView { id, terms: Freeze { name, start, end } }| {
        let (tone, text) =
            if start <= now() { (Tone::Caution, "in force") } else { (Tone::Plain, "to come") };
        let question = format!("Lift “{name}”?");
        let lift = administers().then(|| {
            view! {
                <ConfirmButton
                    label="Lift"
                    question
                    consequence="Publishing in this period will need no reason."
                    confirm="Lift the freeze"
                    call=move || requests::lift_freeze(&here.id(), id)
                />
            }
        });
        view! {
            <li>
                <Badge tone text />
                <div><strong>{name}</strong> <p class="muted small"><Time at=start /> " to " <Time at=end /></p></div>
                {lift}
            </li>
        }
    };
    let list = move |freezes: Vec<FreezeView>| {
        match freezes.is_empty() {
        true => view! { <p class="muted">"None is planned. In a freeze, publishing needs a reason."</p> }.into_any(),
        false => view! { <ul class="items">{freezes.into_iter().map(item).collect_view()}</ul> }.into_any(),
    }
    };
    view! {
        <section class="card">
            <header>
                <h2>"Freezes"</h2>
                <Show when=administers>
                    <button on:click=move |_| declaring.set(true)>"Declare a freeze"</button>
                </Show>
            </header>
            <Loaded remote=Remote::new(move || requests::freezes(&here.id()).all()) children=list />
        </section>
        <Show when=move || declaring.get()><FreezeDialog on_close=move || declaring.set(false) /></Show>
    }
}

#[component]
fn FreezeDialog(#[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let here = use_here();
    let submission = Submission::new();
    let name = RwSignal::<String>::default();
    let start = RwSignal::new(None);
    let end = RwSignal::new(None);
    let declare = move || {
        let Some((start, end)) = start.get().zip(end.get()) else { return };
        let call = requests::declare_freeze(&here.id(), &Freeze { name: name.get(), start, end });
        submission.send(call, move |_| on_close.run(()));
    };
    let step = move || {
        let (start, end) = start.get().zip(end.get())?;
        // A fixed name is sent, or each keystroke in the name would make a request.
        let freeze = Some(Freeze { name: "this freeze".into(), start, end });
        Some(IntendedStep { freeze, ..IntendedStep::within(here.id()) })
    };
    view! {
        <Dialog title=format!("Freeze {}", here.id()) on_close>
            <Form submission on_submit=declare>
                <Input label="What for?" value=name path="/name" hint="Such as a holiday or a tournament." />
                <div class="pair">
                    <InstantField label="From" value=start path="/start" />
                    <InstantField label="Until" value=end path="/end" />
                </div>
                <Hindrances step />
                <DialogButtons confirm="Declare" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
