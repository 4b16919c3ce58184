use std::collections::BTreeMap;

use api::{ChangeView, Choice, Clash, Conflict, Keep, Problem, Update};
use events::ChangeId;
use events::access::Permission;
use leptos::prelude::*;
use manifests::{Digest, Ref, counted};
use serde_json::Value;

use super::Fields;
use crate::changes::{Effect, Section, Words, field_name, sections};
use crate::ui::catalogue::{InWords, Names};
use crate::ui::frame::use_here;
use crate::ui::parts::{Card, Form, Ready};
use crate::ui::requests::{self, Remote, Submission};

/// Identifies one clash. It includes both sides' versions, so that the user's answer is forgotten
/// if either side changes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Question {
    /// The digest of the change's content.
    digest: Digest,
    reference: Ref,
    /// The release that overtook the change.
    release: u32,
    path: String,
}

type Answers = RwSignal<BTreeMap<Question, Keep>>;

/// An import may be overtaken in thousands of manifests. They are drawn this many at a time.
const AT_A_TIME: usize = 20;

/// Fetches every conflict that needs a choice, and then others until there are `wanted`.
async fn read(change: ChangeId, wanted: usize) -> Result<Vec<Conflict>, Problem> {
    let first = requests::conflicts(change).first(wanted).await?;
    if first.next.is_none() {
        return Ok(first.items);
    }
    let mut conflicts = requests::clashing_conflicts(change).all().await?;
    conflicts.extend(first.items.into_iter().filter(|conflict| conflict.clashes.is_empty()));
    Ok(conflicts)
}

/// Shows what later releases did to the change's manifests, and lets the user merge those edits in.
#[component]
pub fn Overtaken(change: Signal<ChangeView>) -> impl IntoView {
    let id = change.read_untracked().summary.id;
    let shown = RwSignal::new(AT_A_TIME);
    let merging = move |conflicts| view! { <Merging change conflicts shown /> };
    view! {
        <Show when=move || change.with(|change| change.summary.state.is_open() && !change.overtaken.is_empty())>
            <Card title="Another release has overtaken this change">
                <Ready remote=Remote::new(move || read(id, shown.get())) children=merging />
            </Card>
        </Show>
    }
}

#[component]
fn Merging(
    change: Signal<ChangeView>,
    conflicts: Signal<Vec<Conflict>>,
    shown: RwSignal<usize>,
) -> impl IntoView {
    let here = use_here();
    let id = change.read_untracked().summary.id;
    let digest = Memo::new(move |_| change.read().summary.digest);
    let answers = Answers::default();
    let submission = Submission::new();
    let questions = Memo::new(move |_| {
        let of_one = |conflict: &Conflict| -> Vec<Question> {
            conflict.clashes.iter().map(|clash| question(digest.get(), conflict, clash)).collect()
        };
        conflicts.read().iter().flat_map(of_one).collect::<Vec<_>>()
    });
    let unanswered =
        move || questions.read().iter().filter(|asked| !answers.read().contains_key(asked)).count();
    let update = move || {
        let choices = questions.get().into_iter().filter_map(|asked| {
            let keep = *answers.read().get(&asked)?;
            let Question { reference, release, path, .. } = asked;
            Some(Choice { reference, release, path, keep })
        });
        let request = Update { digest: Some(digest.get()), choices: choices.collect() };
        submission.send(requests::update(id, &request), drop);
    };
    let note = move || match unanswered() {
        0 => "It returns to draft, to be reviewed against what is live now.".into(),
        left => format!("{} to make first.", counted(left, "choice")),
    };
    let in_view =
        Memo::new(move |_| conflicts.read().iter().take(shown.get()).cloned().collect::<Vec<_>>());
    let names =
        Names::load_in(change, move || in_view.read().iter().flat_map(references).collect());
    let folded = move || change.read().overtaken.len().saturating_sub(shown.get());
    let answer_the_rest = move |label: &'static str, keep: Keep| {
        let answer = move |_| {
            let mut answers = answers.write();
            for asked in questions.get_untracked() {
                answers.entry(asked).or_insert(keep);
            }
        };
        view! { <button type="button" on:click=answer>{label}</button> }
    };
    let has_many_unanswered = move || questions.read().len() > AT_A_TIME && unanswered() > 0;
    let items = move || {
        let item = |conflict| conflict_item(conflict, digest.get(), answers, names);
        in_view.get().into_iter().map(item).collect_view()
    };
    view! {
        <ul class="ruled">{items}</ul>
        <Show when=move || folded() != 0>
            <button class="more" on:click=move |_| *shown.write() += AT_A_TIME>
                {move || format!("Show more ({} left)", counted(folded(), "manifest"))}
            </button>
        </Show>
        <Show when=move || here.may(Permission::Edit)>
            <Form submission on_submit=update>
                <div class="buttons">
                    <button class="primary" disabled=move || unanswered() != 0>"Bring up to date"</button>
                    <span class="muted">{note}</span>
                    <Show when=has_many_unanswered>
                        {answer_the_rest("Keep mine in the rest", Keep::Mine)}
                        {answer_the_rest("Use theirs in the rest", Keep::Theirs)}
                    </Show>
                </div>
            </Form>
        </Show>
    }
}

/// The manifests that a conflict's edits and choices name.
fn references(conflict: &Conflict) -> Vec<Ref> {
    let edits = sections(&conflict.diff, conflict.published.as_slice());
    let choices = conflict.clashes.iter().flat_map(|clash| {
        [&clash.mine, &clash.theirs]
            .map(|value| Words::of(conflict.reference.kind, &clash.path, value))
    });
    let choices: Vec<_> = choices.flatten().collect();
    let in_edits = edits.iter().flat_map(Section::references);
    in_edits.chain(choices.iter().flat_map(Words::references)).cloned().collect()
}

fn question(digest: Digest, conflict: &Conflict, clash: &Clash) -> Question {
    Question {
        digest,
        reference: conflict.reference.clone(),
        release: conflict.release,
        path: clash.path.clone(),
    }
}

#[expect(clippy::needless_pass_by_value, reason = "a list hands its items over")]
fn conflict_item(conflict: Conflict, digest: Digest, answers: Answers, names: Names) -> AnyView {
    let manifest = conflict.base.as_ref().or(conflict.published.as_ref());
    let name = manifest
        .map_or_else(|| conflict.reference.id.to_string(), |manifest| manifest.name.clone());
    let what = match conflict.release {
        0 => format!("A release has removed {name}."),
        release => format!("Release {release} has written {name}."),
    };
    let outcome = match conflict.clashes.is_empty() {
        true => "That edit and this change’s are both kept.",
        false => "Both edits are kept, but for what you choose below.",
    };
    let section = sections(&conflict.diff, conflict.published.as_slice()).pop();
    let edits = section.filter(|section| section.effect != Effect::Removed);
    let choices = conflict
        .clashes
        .iter()
        .map(|clash| choice(question(digest, &conflict, clash), clash, answers, names));
    view! {
        <li>
            <p><strong>{what}</strong> " " {outcome}</p>
            {edits.map(|section| view! { <Fields section names /> })}
            {choices.collect_view()}
        </li>
    }
    .into_any()
}

fn choice(asked: Question, clash: &Clash, answers: Answers, names: Names) -> AnyView {
    let Question { reference, path, .. } = &asked;
    let option = |keep: Keep, label: &'static str, value: &Value| {
        let described = match (path.is_empty(), Words::of(reference.kind, path, value)) {
            (true, None) => "Remove it".into_any(),
            (true, Some(_)) if keep == Keep::Mine => "Have it as this change does".into_any(),
            (true, Some(_)) => "Leave it as it is published".into_any(),
            (false, None) => "Nothing".into_any(),
            (false, Some(words)) => view! { <InWords words names /> }.into_any(),
        };
        let read = asked.clone();
        let written = asked.clone();
        view! {
            <div class="chips">
                <label class="chip">
                    <input
                        type="radio"
                        name=format!("{reference}{path}")
                        prop:checked=move || answers.read().get(&read) == Some(&keep)
                        on:change=move |_| { answers.write().insert(written.clone(), keep); }
                    />
                    {label}
                </label>
                <span>{described}</span>
            </div>
        }
    };
    let subject = if path.is_empty() { "all of it".into() } else { field_name(path) };
    view! {
        <fieldset class="notice caution stack">
            <legend class="unseen">{subject.clone()}</legend>
            <p>"You both changed " <strong>{subject.clone()}</strong> "."</p>
            {option(Keep::Mine, "Keep mine", &clash.mine)}
            {option(Keep::Theirs, "Use theirs", &clash.theirs)}
        </fieldset>
    }
    .into_any()
}
