use events::EnvironmentId;
use events::access::Permission;
use leptos::prelude::*;
use projections::api::{GameView, NewToken};

use super::secret::Secret;
use crate::ui::api::{self, Submission};
use crate::ui::frame::use_here;
use crate::ui::parts::{Binding, Dialog, DialogButtons, Form, Input, Select};
use crate::ui::session::use_staff;

#[component]
pub fn IssueDialog(
    reveal: Callback<Option<Secret>>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let (here, staff) = (use_here(), use_staff());
    let name = RwSignal::<String>::default();
    // An environment, or nothing for a personal token.
    let likeliest = untrack(|| here.may(Permission::Administer)).then(|| here.id().to_string());
    let bearer = Binding::from(RwSignal::new(likeliest.unwrap_or_default()));
    let submission = Submission::new();
    let issue = move || {
        let servers = bearer.get.read().parse::<EnvironmentId>().ok();
        let (game, environment) = servers.map(|it| (it.game, it.name)).unzip();
        let call = api::issue_token(&NewToken { name: name.get(), game, environment });
        submission.send(call, move |issued| {
            reveal.run(Secret::token(issued));
            on_close.run(());
        });
    };
    let options = move |GameView { id: game, environments, .. }| {
        environments.into_iter().map(move |environment| {
            let id = EnvironmentId { game: game.clone(), name: environment.id };
            bearer.option(id.to_string(), format!("Game servers of {id}"))
        })
    };
    view! {
        <Dialog title="Issue a token" on_close>
            <Form submission on_submit=issue>
                <Input label="Name" value=name path="/name" hint="Say where it will be used." />
                <Select
                    label="For"
                    value=bearer
                    hint="A server token only reads the snapshot. Yours can do all that you can."
                >
                    {bearer.option(String::new(), "My own scripts".into())}
                    {move || staff.administered().into_iter().flat_map(options).collect_view()}
                </Select>
                <DialogButtons confirm="Issue" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
