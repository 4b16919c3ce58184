//! The emergency switch.

use events::access::Permission;
use leptos::prelude::*;
use manifests::{Ref, listed};
use projections::api::{Casualty, NewStop, StopView};

use super::api::{self, Remote, Submission};
use super::clock::Time;
use super::frame::use_here;
use super::parts::{Dialog, DialogButtons, Form, Loaded, TextArea, use_modal};
use super::session::use_staff;

/// For a published manifest: "Stop", or if it is stopped, "Lift the stop".
#[component]
pub fn StopButton(reference: Ref, name: String) -> impl IntoView {
    let (here, modal, target) = (use_here(), use_modal(), reference.clone());
    let stops = Remote::new(move || api::stops(&here.id()).all());
    let own = Memo::new(move |_| {
        stops.with(|all| all.iter().find(|it| it.reference == target).cloned()).flatten()
    });
    let dialog = move |on_close| {
        view! { <StopDialog reference=reference.clone() name=name.clone() on_close /> }
    };
    let ask = Callback::new(move |()| modal.open(dialog.clone()));
    move || {
        match own.get() {
        Some(stop) => view! { <LiftButton stop /> }.into_any(),
        None => here.may(Permission::Stop).then(|| view! {
            <button type="button" class="danger" on:click=move |_| ask.run(())>"Stop"</button>
        }).into_any(),
    }
    }
}

/// Says who stopped a manifest, or what it needs, and why.
#[component]
pub fn StopNotice(reference: Ref) -> impl IntoView {
    let here = use_here();
    let stops = Remote::new(move || api::stops(&here.id()).all());
    move || {
        let notice = |stop: StopView| {
            let is_casualty = stop.takes_down.iter().any(|it| it.reference == reference);
            let cause = is_casualty.then(|| format!("This cannot work without {}. ", stop.name));
            (is_casualty || stop.reference == reference)
                .then(|| view! { <p class="notice caution">{cause} <WhoStoppedIt stop /></p> })
        };
        stops.get().into_iter().flatten().filter_map(notice).collect_view()
    }
}

#[component]
fn WhoStoppedIt(stop: StopView) -> impl IntoView {
    let (staff, StopView { reason, stopped_by, stopped_at, .. }) = (use_staff(), stop);
    view! { {move || staff.name(stopped_by)} " stopped it on " <Time at=stopped_at /> ": “" {reason} "”" }
}

#[component]
fn StopDialog(reference: Ref, name: String, on_close: Callback<()>) -> impl IntoView {
    let (here, reference) = (use_here(), StoredValue::new(reference));
    let dependents =
        Remote::new(move || api::dependents(&here.id(), &reference.read_value()).all());
    let (reason, submission) = (RwSignal::<String>::default(), Submission::new());
    let stop = move || {
        let request = NewStop { reference: reference.get_value(), reason: reason.get() };
        submission.send(api::stop(&here.id(), &request), move |_| on_close.run(()));
    };
    let spread = |casualties: Vec<Casualty>| {
        let (class, text) = match casualties.as_slice() {
            [] => ("muted", "Nothing else depends on it.".into()),
            some => ("notice caution", format!("This also takes down {}.", names(some))),
        };
        view! { <p class=class>{text}</p> }
    };
    view! {
        <Dialog title=format!("Stop “{name}”?") on_close>
            <Form submission on_submit=stop>
                <p>{format!("It goes off the air in {} at once, with no approval, and stays off until an approver lifts the stop.", here.id())}</p>
                <Loaded remote=dependents children=spread />
                <TextArea label="Why?" value=reason path="/reason" hint="The log keeps this." />
                <DialogButtons confirm="Stop it now" danger=true on_cancel=on_close />
            </Form>
        </Dialog>
    }
}

#[component]
pub fn LiftButton(stop: StopView) -> impl IntoView {
    let (here, modal) = (use_here(), use_modal());
    let dialog = move |on_close| view! { <LiftDialog stop=stop.clone() on_close /> };
    let barred = move || (!here.may(Permission::Review)).then_some("An approver must lift it.");
    view! {
        <button type="button" disabled=move || barred().is_some() title=barred on:click=move |_| modal.open(dialog.clone())>"Lift the stop"</button>
    }
}

#[component]
fn LiftDialog(stop: StopView, on_close: Callback<()>) -> impl IntoView {
    let (here, submission) = (use_here(), Submission::new());
    let StopView { reference, name, takes_down, .. } = stop.clone();
    let lift =
        move || submission.send(api::lift_stop(&here.id(), &reference), move |_| on_close.run(()));
    let others = (!takes_down.is_empty()).then(|| format!(" So does {}.", names(&takes_down)));
    view! {
        <Dialog title=format!("Lift the stop of “{name}”?") on_close>
            <Form submission on_submit=lift>
                <p><WhoStoppedIt stop /></p>
                <p>"It goes back on the air at once." {others}</p>
                <DialogButtons confirm="Lift it now" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}

/// With their kinds, since an item and its offer often share a name.
fn names(casualties: &[Casualty]) -> String {
    let name = |it: &Casualty| format!("the {} “{}”", it.reference.kind.noun(), it.name);
    listed(casualties.iter().map(name), "and")
}
