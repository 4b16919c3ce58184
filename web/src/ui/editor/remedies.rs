//! The buttons that fix a finding of the manifest in the form.

use api::Amendment;
use events::ChangeId;
use leptos::prelude::*;
use manifests::{Kind, Ref};

use super::controls::button;
use super::state::{Editor, look_up};
use crate::changes::title;
use crate::editing::typed::text;
use crate::remedies::{keep_ranks, left_behind, ranks_to_keep, retire_label};
use crate::ui::frame::use_draft;
use crate::ui::parts::ProblemNotice;
use crate::ui::requests::{self, Submission};

/// `target` is the change that the form saves to, where that is not the user's draft.
pub fn remedies(editor: Editor, target: Option<ChangeId>, save: Callback<()>) -> AnyView {
    let submission = Submission::new();
    let buttons = match editor.kind {
        Kind::Rotation => retire_button(editor, target, save, submission),
        Kind::Ladder if !editor.is_new => keep_ranks_buttons(editor, submission),
        _ => return ().into_any(),
    };
    let problem = move || submission.problem().map(|problem| view! { <ProblemNotice problem /> });
    (buttons, problem).into_any()
}

/// The button that removes the manifests which the rotation no longer holds. It then saves the
/// rotation, which must stop naming them.
fn retire_button(
    editor: Editor,
    target: Option<ChangeId>,
    save: Callback<()>,
    submission: Submission,
) -> AnyView {
    let draft = use_draft();
    let left = Memo::new(move |_| editor.findings.with(|all| left_behind(all)).unwrap_or_default());
    let retire = move || {
        let amendment = Amendment { remove: left.get_untracked(), ..Amendment::default() };
        let title = title("Edit", &text(&editor.work.read_untracked().value["name"]));
        let removal = async move {
            match target {
                Some(change) => requests::amend(change, &amendment).await,
                None => draft.save(title, amendment).await,
            }
        };
        submission.send(removal, move |_| {
            if editor.work.read_untracked().is_unsaved() {
                save.run(());
            }
        });
    };
    let offer =
        move || (!left.read().is_empty()).then(|| button(retire_label(&left.read()), "", retire));
    offer.into_any()
}

fn keep_ranks_buttons(editor: Editor, submission: Submission) -> AnyView {
    let offers = Memo::new(move |_| {
        let own =
            editor.form_findings.get().into_iter().filter(|(_, form_finding)| form_finding.is_own);
        ranks_to_keep(&own.map(|(_, form_finding)| form_finding.finding).collect::<Vec<_>>())
    });
    let offer = move |(label, seasons): (&str, Vec<Ref>)| {
        button(label.into(), "", move || {
            let seasons = seasons.clone();
            let ladder = format!("ladder/{}", text(&editor.work.read_untracked().value["id"]));
            submission.send(look_up(editor.here.id(), None, ladder), move |published| {
                if let Some(published) = published {
                    keep_ranks(&mut editor.work.write().value, published.manifest.json(), &seasons);
                }
            });
        })
    };
    (move || offers.get().into_iter().map(offer).collect::<Vec<_>>()).into_any()
}
