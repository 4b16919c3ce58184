use api::NewEnvironment;
use leptos::prelude::*;
use manifests::Id;

use super::approvals::ApprovalsField;
use super::id_findings;
use crate::ui::parts::{Dialog, DialogButtons, Form, Input};
use crate::ui::requests::{self, Submission};

#[component]
pub fn NewEnvironmentDialog(game: Id, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let id = RwSignal::<String>::default();
    let approvals = RwSignal::new("1".to_owned());
    let title = format!("Add an environment to {game}");
    let submission = Submission::new();
    let create = move || {
        let (Ok(id), Ok(approvals)) = (id.read().parse(), approvals.read().parse()) else { return };
        let call = requests::create_environment(&game, &NewEnvironment { id, approvals });
        submission.send(call, move |_| on_close.run(()));
    };
    view! {
        <Dialog title on_close>
            <Form submission on_submit=create findings=id_findings(id)>
                <Input label="Environment id" value=id path="/id" hint="Such as qa or cert. It goes just before prod." />
                <ApprovalsField approvals />
                <DialogButtons confirm="Add" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
