//! Bringing in a spreadsheet, a calendar or a zip of plugins, after seeing how it is read.

mod choices;
mod columns;
mod rows;

use api::{Answer, ImportOutcome, ImportPreview, Imported, Question};
use leptos::prelude::*;
use manifests::counted;
use web_sys::File;

use self::choices::{Choices, ChoicesCard};
use self::columns::ColumnsCard;
use self::rows::{GoneCard, LeftOut, RowsCard};
use super::clock::use_clock;
use super::frame::use_here;
use super::parts::{
    Card, Empty, FileField, Form, Heading, ProblemNotice, query_value, question_notice,
};
use super::requests::{self, Remote, Submission};
use crate::address::Address;

#[component]
pub fn ImportPage() -> impl IntoView {
    let here = use_here();
    let choices = Choices::new(query_value("kind").get_untracked());
    let clock = use_clock();
    let file = RwSignal::<Option<File>, _>::new_local(None);
    let imported = RwSignal::new(None);
    let remote = Remote::new(move || {
        let call = file
            .get()
            .map(|file| requests::import::<ImportPreview>(&here.id(), file, choices.options(true)));
        async move {
            match call {
                Some(call) => call.await.map(Some),
                None => Ok(None),
            }
        }
    });
    let preview = Memo::new(move |_| remote.get().flatten().filter(|_| remote.problem().is_none()));
    let submission = Submission::new();
    let choose = move |chosen| {
        submission.clear_problem();
        remote.forget();
        choices.forget_the_file();
        imported.set(None);
        file.set(Some(chosen));
    };
    let import = move || {
        let Some(file) = file.get() else { return };
        submission.send(
            requests::import(&here.id(), file, choices.options(false)),
            move |outcome| {
                imported.set(Some(outcome));
            },
        );
    };
    let count = move || match &*preview.read() {
        Some(preview) if preview.questions.is_empty() && preview.repeats.is_none() => {
            preview.new + preview.edited
        }
        _ => 0,
    };
    let answer = Callback::new(move |(name, value): (String, String)| choices.answer(&name, value));
    let question = move |mut question: Question| {
        let own = clock.wall().zone.to_string();
        question.answers.extend(
            (question.parameter == "zone")
                .then(|| Answer { label: own.replace('_', " "), value: own }),
        );
        question_notice(question, answer)
    };
    let reading = move || {
        match (imported.get(), preview.get()) {
        (Some(ImportOutcome::Opened(imported)), _) => view! { <Outcome imported=*imported /> }.into_any(),
        (Some(ImportOutcome::Previewed(preview)), _) => nothing_to_import(&preview).into_any(),
        (None, Some(preview)) => view! {
            {nothing_to_import(&preview)}
            {preview.questions.iter().cloned().map(question).collect_view()}
            {preview.table.clone().map(|table| view! { <ColumnsCard table choices /> })}
            <RowsCard preview choices />
        }
        .into_any(),
        (None, None) => (remote.problem())
            .map_or_else(
                || view! { <div class="card"><Empty title="Choose a file">"You will see how it is read before anything is changed."</Empty></div> }.into_any(),
                |problem| view! { <ProblemNotice problem /> }.into_any(),
            ),
    }
    };
    view! {
        <Heading title="Import" />
        <div class="columns import">
            <aside class="card">
                <Form submission on_submit=import>
                    <FileField label="File" hint="CSV, TSV, xlsx, xls, ods, JSON, iCalendar, or a zip of an Unreal Plugins folder." on_choice=choose />
                    <ChoicesCard choices preview />
                    <button
                        class="primary"
                        disabled=move || count() == 0 || remote.is_reading() || imported.read().is_some()
                    >
                        {move || if count() == 0 { "Import".into() } else { format!("Import {}", counted(count(), "manifest")) }}
                    </button>
                    <p class="muted small">"This goes into your draft. Nothing is live yet."</p>
                </Form>
            </aside>
            <div class="stack">{reading}</div>
        </div>
    }
}

/// A notice that says why the file needs no import, if that is so.
fn nothing_to_import(preview: &ImportPreview) -> Option<AnyView> {
    let is_published = preview.new + preview.edited == 0 && preview.unchanged > 0;
    let why = match preview.repeats {
        _ if !preview.questions.is_empty() => return None,
        Some(change) => {
            let review = use_here().link(&Address::Change(change));
            view! { <a href=review>{format!("Change {change}")}</a> " is open and already holds all this." }.into_any()
        }
        None if is_published => {
            "All this is already published, so there is nothing to import.".into_any()
        }
        None => return None,
    };
    Some(view! { <p class="notice" role="status">{why}</p> }.into_any())
}

#[component]
fn Outcome(imported: Imported) -> impl IntoView {
    let Imported { change, rejected, gone, .. } = imported;
    let id = change.summary.id;
    let manifests = counted(change.summary.manifests, "manifest");
    let count = rejected.len();
    let review = use_here().link(&Address::Change(id));
    view! {
        <Card title=format!("Your draft holds {manifests}")>
            <div class="buttons"><a class="button primary" href=review>"Review the change"</a></div>
            <p class="muted">"Or choose another file. It can name what is in your draft."</p>
            <LeftOut rejected count />
        </Card>
        <GoneCard count=gone.len() gone />
    }
}
