use api::{Activity, Comment};
use events::ChangeId;
use events::access::Permission;
use leptos::prelude::*;

use crate::ui::clock::Ago;
use crate::ui::frame::use_here;
use crate::ui::parts::{Card, Form, Loaded, TextArea};
use crate::ui::requests::{self, Remote, Submission};
use crate::ui::session::use_staff;

#[component]
pub fn ActivityCard(change: ChangeId) -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let remote = Remote::new(move || requests::activity(change).all());
    // A run of saves is one line, with the time of the last.
    let line = move |run: &[Activity]| {
        let Activity { position, time, r#type, actor, comment, capacity } = run.last()?.clone();
        let times = (run.len() > 1).then(|| format!(" {} times", run.len()));
        // Events are named `change.<what was done>`.
        let verb = match r#type.rsplit('.').next().unwrap_or_default() {
            "approvalLapsed" => "withdrew a lapsed approval",
            "returned" => "asked for changes",
            "blocked" if comment.is_some() => "found that it will not be published at its time",
            "blocked" => "found that it will be published after all",
            verb => verb,
        };
        let verb =
            capacity.map_or_else(|| verb.into(), |capacity| format!("signed off for {capacity}"));
        Some(view! {
            <li>
                <strong>{move || staff.name(actor)}</strong> " " {verb} {times}
                <span class="muted">" · " <Ago at=time /> {format!(" · #{position}")}</span>
                {comment.map(|comment| view! { <blockquote>{comment}</blockquote> })}
            </li>
        })
    };
    let text = RwSignal::<String>::default();
    let submission = Submission::new();
    let comment = move || {
        let call = requests::comment(change, &Comment { text: text.get() });
        submission.send(call, move |_| text.set(String::new()));
    };
    view! {
        <Card title="Activity">
            <Loaded remote let:entries>
                <ol class="activity">{entries.chunk_by(are_saves_by_one_person).map(line).collect_view()}</ol>
            </Loaded>
            <Show when=move || here.may(Permission::Comment)>
                <Form submission on_submit=comment>
                    <TextArea label="Add a comment" value=text path="/text" />
                    <div class="buttons"><button>"Comment"</button></div>
                </Form>
            </Show>
        </Card>
    }
}

fn are_saves_by_one_person(one: &Activity, next: &Activity) -> bool {
    one.actor == next.actor && [one, next].iter().all(|step| step.r#type == "change.revised")
}
