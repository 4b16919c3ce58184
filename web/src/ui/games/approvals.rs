use api::{ApprovalsInForce, IntendedStep};
use events::EnvironmentId;
use leptos::prelude::*;

use crate::address::Address;
use crate::ui::changes::Hindrances;
use crate::ui::parts::{Binding, Dialog, DialogButtons, Form, Select, use_go};
use crate::ui::requests::{self, Submission};

#[component]
pub fn ApprovalsField(approvals: RwSignal<String>) -> impl IntoView {
    let option =
        move |count: u8| Binding::from(approvals).option(count.to_string(), count.to_string());
    view! {
        <Select label="Approvals that a change needs" value=approvals path="/approvals">
            {(0..=10).map(option).collect_view()}
        </Select>
    }
}

#[component]
pub fn ApprovalsDialog(
    environment: EnvironmentId,
    current: u8,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let approvals = RwSignal::new(current.to_string());
    let go = use_go();
    let submission = Submission::new();
    let title = format!("Approvals in {environment}");
    let own = environment.clone();
    let step = move || {
        let approvals = Some(approvals.read().parse().ok()?);
        Some(IntendedStep { approvals, ..IntendedStep::within(own.clone()) })
    };
    let save = move || {
        let Ok(wanted) = approvals.read().parse() else { return };
        let home = environment.clone();
        submission.send(
            requests::set_approvals(&environment, wanted),
            move |ApprovalsInForce { change, .. }| match change {
                Some(change) => go.run(Address::Change(change).within(&home)),
                None => on_close.run(()),
            },
        );
    };
    view! {
        <Dialog title on_close>
            <Form submission on_submit=save>
                <ApprovalsField approvals />
                <p class="muted">
                    "A higher number counts at once, for open changes too. A lower one opens a change, "
                    "which needs the present number."
                </p>
                <Hindrances step />
                <DialogButtons confirm="Set approvals" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
