use events::access::Permission;
use leptos::prelude::*;
use manifests::listed;
use projections::api::{ChangeView, Conflict};

use super::Fields;
use crate::changes::{Effect, brought_up_to_date, clashes, name_in, sections};
use crate::ui::api::{self, Remote, Submission};
use crate::ui::catalogue::Names;
use crate::ui::frame::use_here;
use crate::ui::parts::{Card, Form, Loaded};

/// What other releases have done to the change's manifests, and the way on.
#[component]
pub fn Overtaken(change: Signal<ChangeView>, names: Names) -> impl IntoView {
    let (here, id) = (use_here(), change.read_untracked().summary.id);
    let one = move |conflict: Conflict| {
        let change = change.read_untracked();
        let name = name_in(&change, &conflict.reference);
        let what = match conflict.release {
            0 => format!("A release has removed {name}."),
            release => format!("Release {release} has written {name}."),
        };
        let outcome = match clashes(&change, &conflict) {
            Some(fields) if fields.is_empty() => {
                "That edit and this change’s are both kept.".into()
            }
            Some(fields) => {
                format!("Both changed {}, where this change’s value stays.", listed(fields, "and"))
            }
            None => "What this change does to it stands.".into(),
        };
        let section = sections(&conflict.diff, conflict.published.as_slice()).pop();
        let edits = section.filter(|it| it.effect != Effect::Removed);
        view! {
            <li>
                <p><strong>{what}</strong> " " {outcome}</p>
                {edits.map(|section| view! { <Fields section names /> })}
            </li>
        }
    };
    let all = move |conflicts: Vec<Conflict>| {
        let (submission, listed) =
            (Submission::new(), conflicts.iter().cloned().map(one).collect_view());
        let update = move || {
            let change = change.get();
            let request = brought_up_to_date(&change, &conflicts);
            submission.send(api::revise(id, change.summary.digest, &request), drop);
        };
        view! {
            <ul class="ruled">{listed}</ul>
            <Show when=move || here.may(Permission::Edit)>
                <Form submission on_submit=update.clone()>
                    <div class="buttons">
                        <button class="primary">"Bring up to date"</button>
                        <span class="muted">"It returns to draft, to be reviewed against what is live now."</span>
                    </div>
                </Form>
            </Show>
        }
    };
    view! {
        <Show when=move || change.with(|it| it.summary.state.is_open() && !it.overtaken.is_empty())>
            <Card title="Another release has overtaken this change">
                <Loaded remote=Remote::new(move || api::conflicts(id).all()) children=all />
            </Card>
        </Show>
    }
}
