//! What the editor says outside its fields.

use api::LikeFindings;
use events::ChangeId;
use leptos::prelude::*;
use manifests::{Severity, counted, listed};
use serde_json::Value;

use super::controls::button;
use super::remedies::remedies;
use super::state::{Editor, OTHERS_SHOWN};
use crate::changes::{Words, field_name, sentence};
use crate::editing::{Clash, FormFinding, pointer};
use crate::ui::catalogue::Names;
use crate::ui::changes::Fold;
use crate::ui::parts::Card;

fn in_words(editor: Editor, path: &str, value: &Value) -> String {
    Words::of(editor.kind, path, value).map_or_else(|| "nothing".into(), |words| words.to_string())
}

/// Shows what a colleague's edit changed, and asks about each clash. `taken` holds the paths that
/// were merged in.
pub fn colleague(editor: Editor, taken: RwSignal<Vec<String>>) -> AnyView {
    let work = editor.work;
    let clashes = Memo::new(move |_| work.read().clashes.clone());
    let merged = move |path: String| {
        let now = in_words(editor, &path, pointer::at(&work.read_untracked().base, &path));
        view! { <li><strong>{field_name(&path)}</strong> " is now " {now}</li> }
    };
    let clash = move |Clash { path, theirs }| {
        let resolve_clash = |label: &str, take_theirs| {
            let path = path.clone();
            button(label.into(), "", move || work.write().resolve_clash(&path, take_theirs))
        };
        let own = path.clone();
        let name = field_name(&path);
        let mine = move || in_words(editor, &own, pointer::at(&work.read().value, &own));
        view! {
            <li class="clash">
                <p>"You both changed " <strong>{name}</strong> "."</p>
                <p>"Theirs: " {in_words(editor, &path, &theirs)}</p>
                <p>"Yours: " {mine}</p>
                <div class="buttons">{resolve_clash("Keep mine", false)} {resolve_clash("Use theirs", true)}</div>
            </li>
        }
    };
    let notice = move || {
        let taken = taken.get();
        let clashes = clashes.get();
        (!taken.is_empty() || !clashes.is_empty()).then(|| {
            view! {
                <div class="notice caution stack" role="alert">
                    <p>"This has been changed since you began. What you typed is kept."</p>
                    <ul>{taken.into_iter().map(merged).collect_view()}</ul>
                    <ul class="stack">{clashes.into_iter().map(clash).collect_view()}</ul>
                </div>
            }
        })
    };
    notice.into_any()
}

/// The "Checks" card: the findings that no field shows, a count of those that one does, and buttons
/// that fix them.
pub fn summary(editor: Editor, target: Option<ChangeId>, save: Callback<()>) -> AnyView {
    let names = Names::load(true, move || {
        let others =
            editor.form_findings.get().into_iter().filter(|(_, form_finding)| !form_finding.is_own);
        others.filter_map(|(_, form_finding)| form_finding.finding.reference).collect()
    });
    let line = move |form_finding: FormFinding| {
        let FormFinding { finding, is_own, .. } = &form_finding;
        let about = match (&finding.reference, is_own) {
            (Some(other), false) => names.name(other),
            _ => form_finding.field_name(),
        };
        let class = if finding.severity == Severity::Error { "fault" } else { "fault mild" };
        view! { <li><strong>{about}</strong> <p class=class>{sentence(&finding.message)}</p></li> }
    };
    // What is wrong with this manifest is always spelled out. Like findings about others are folded.
    let folded = move |rest: Vec<FormFinding>| {
        let (own, others): (Vec<_>, Vec<_>) = rest.into_iter().partition(|one| one.is_own);
        let sort = move |LikeFindings { severity, count, findings, .. }| {
            let example =
                findings.first().map(|first| sentence(&first.message)).unwrap_or_default();
            let lines = move || {
                let of_another =
                    |finding| FormFinding { finding, is_own: false, is_unfilled: false };
                findings.iter().cloned().map(of_another).map(line).collect_view()
            };
            if count <= LikeFindings::FEW {
                return lines().into_any();
            }
            let all =
                Callback::new(move |()| view! { <ul class="ruled">{lines()}</ul> }.into_any());
            let count = Signal::stored(count.to_string());
            let example = Signal::stored(example);
            view! { <Fold severity count example all /> }.into_any()
        };
        let sorts = LikeFindings::of(others.into_iter().map(|other| other.finding));
        (own.into_iter().map(line).collect_view(), sorts.into_iter().map(sort).collect_view())
    };
    let content = move || {
        let mut unfilled = Vec::new();
        let mut marked = 0;
        let mut rest = Vec::new();
        for (place, form_finding) in editor.form_findings.get() {
            match place {
                _ if form_finding.is_unfilled => {
                    unfilled.push(form_finding.field_name());
                }
                Some(_) => marked += 1,
                None => rest.push(form_finding),
            }
        }
        unfilled.dedup();
        let mut sentences = Vec::new();
        if !unfilled.is_empty() {
            sentences.push(format!("Still to fill in: {}.", listed(unfilled, "and")));
        }
        if marked > 0 {
            sentences.push(format!("{} marked in the form.", counted(marked, "finding")));
        }
        if rest.len() >= OTHERS_SHOWN {
            sentences.push("The review of the change may list more.".into());
        }
        if editor.findings.problem().is_some() {
            sentences.push("The checks cannot be run just now.".into());
        } else if sentences.is_empty() && rest.is_empty() {
            let is_known = editor.findings.with(|_| ()).is_some();
            sentences
                .push(if is_known { "The checks find nothing wrong." } else { "Checking…" }.into());
        }
        view! {
            <p class="muted">{sentences.join(" ")}</p>
            <ul class="ruled">{folded(rest)}</ul>
        }
    };
    view! {
        <Card title="Checks">
            <div class="stack" aria-live="polite">{content} {remedies(editor, target, save)}</div>
        </Card>
    }
    .into_any()
}
