//! Importing a store's report, after seeing what it would do.

use std::collections::BTreeMap;

use api::{ReportColumn, ReportOptions, ReportReading, Statement};
use events::charity::Column;
use leptos::prelude::*;
use manifests::Digest;
use projections::charity::typed::{self, Unit};
use serde_json::{Value, json};
use web_sys::File;

use super::Drive;
use super::overlap::{self, Overlap};
use crate::ui::parts::{
    Binding, Card, Empty, FileColumn, FileField, Form, Heading, Input, Loading, ProblemNotice,
    column_table, query_value, question_notice, use_go,
};
use crate::ui::requests::{self, Remote, Submission};

/// The user's answers as they were typed, by the name of each option.
#[derive(Clone, Copy, Default)]
struct Answers(RwSignal<BTreeMap<String, String>>);

impl Answers {
    fn give(self, name: &str, value: String) {
        self.0.write().insert(name.into(), value);
    }

    /// Says which field a column holds, and keeps the answers for the other columns.
    fn map_column(self, letter: &str, field: &str) {
        let mut answers = self.0.write();
        let columns = answers.entry("columns".into()).or_default();
        let comma = if columns.is_empty() { "" } else { "," };
        *columns += &format!("{comma}{letter}:{field}");
    }

    fn bind(self, name: &'static str) -> Binding {
        Binding::new(
            move || self.0.read().get(name).cloned().unwrap_or_default(),
            move |answer| self.give(name, answer),
        )
    }

    /// The answers as options for the server. One that cannot be read yet is left out.
    fn options(self) -> ReportOptions {
        let read = |fields: Value| serde_json::from_value::<ReportOptions>(fields).ok();
        let answers = self.0.get().into_iter().filter(|(_, answer)| !answer.trim().is_empty());
        let tidied = answers.map(|(name, answer)| {
            let value = match &*name {
                "currency" => answer.trim().to_uppercase(),
                "storeShare" => typed::plain(&answer, Unit::Percent).unwrap_or(answer),
                _ => answer.trim().into(),
            };
            (name, value)
        });
        let readable = tidied.filter(|(name, answer)| read(json!({ name: answer })).is_some());
        read(readable.collect()).unwrap_or_default()
    }
}

#[component]
pub fn ReportPage() -> impl IntoView {
    Drive::keyed(page)
}

fn page(drive: Drive) -> AnyView {
    let answers = Answers::default();
    let overlap = Overlap::default();
    let file = RwSignal::<Option<File>, _>::new_local(None);
    // If the URL names a recorded report, its stored file is read in place of an upload.
    let again = query_value::<Digest>("again").get_untracked();
    let call = move |preview| {
        let options =
            overlap.applied_to(ReportOptions { preview: Some(preview), ..answers.options() });
        Some(match again {
            Some(report) => requests::read_again(&drive.id(), report, &options),
            None => requests::record_report(&drive.id(), file.get()?, options),
        })
    };
    let before = Remote::new(move || requests::statement(&drive.id()));
    let remote = Remote::new(move || {
        let call = call(true);
        async move {
            match call {
                Some(call) => call.await.map(Some),
                None => Ok(None),
            }
        }
    });
    let reading = Memo::new(move |_| remote.get().flatten().filter(|_| remote.problem().is_none()));
    let is = move |test: fn(&ReportReading) -> bool| reading.read().as_ref().is_some_and(test);
    let is_ready = move || {
        is(|reading| reading.report.is_some() && !reading.duplicate)
            && (overlap.is_chosen() || is(|reading| reading.overlaps.is_empty()))
    };
    let submission = Submission::new();
    let go = use_go();
    let choose = move |chosen| {
        submission.clear_problem();
        remote.forget();
        answers.0.write().clear();
        overlap.clear();
        file.set(Some(chosen));
    };
    let record = move || {
        if let Some(call) = call(false) {
            submission.send(call, move |_| go.run(drive.link()));
        }
    };
    let asked = move |name: &'static str, label: &'static str| {
        let is_answered = move || answers.0.read().contains_key(name);
        let is_asked = move || {
            reading
                .read()
                .iter()
                .flat_map(|reading| &reading.question)
                .any(|question| question.parameter == name)
        };
        // A store's share that was given when the report was first recorded can be corrected.
        let was_given = move || {
            name == "storeShare"
                && again.is_some()
                && is(|reading| reading.report.iter().any(|report| report.store_share.is_some()))
        };
        let is_open = move || is_answered() || was_given() || is_asked();
        view! { <Show when=is_open><Input label optional=true value=answers.bind(name) /></Show> }
    };
    let shown = move || {
        match (reading.get(), remote.problem()) {
        (Some(reading), _) => preview(answers, reading, before.get()),
        (None, Some(problem)) => view! { <ProblemNotice problem /> }.into_any(),
        (None, None) if again.is_some() || file.read().is_some() => view! { <Loading /> }.into_any(),
        (None, None) => view! { <div class="card"><Empty title="Choose a file">"You will see how it is read before anything is recorded."</Empty></div> }.into_any(),
    }
    };
    let source = match again {
        Some(id) => {
            let name = move |statement: &Statement| Some(statement.reports.iter().find(|report| report.id == id)?.filename.clone());
            view! { <p><strong>{move || before.with(name).flatten()}</strong>" is read from its stored file. What you leave empty stays as it was."</p> }.into_any()
        }
        None => view! {
            <FileField label="File" hint="From Apple, Google Play, Steam, Stripe or any other store. It may be zipped." on_choice=choose />
        }
        .into_any(),
    };
    view! {
        <a class="back" href=drive.link()>{move || before.with(|statement| statement.terms.name.clone()).unwrap_or("The drive".into())}</a>
        <Heading title=if again.is_some() { "Read a report again" } else { "Import a store report" } />
        <div class="columns import">
            <aside class="card">
                <Form submission on_submit=record>
                    {source}
                    {[asked("storeShare", "The store’s share, in percent"), asked("store", "Store"), asked("sku", "SKU"), asked("currency", "Currency")]}
                    {[asked("zone", "The report’s time zone"), asked("app", "Apps, by package"), asked("vat", "VAT on top, in percent")]}
                    {[asked("rows", "Types of row"), asked("encoding", "Encoding")]}
                    <div class="pair tight">
                        <Input label="First day" kind="date" optional=true value=answers.bind("from") />
                        <Input label="Last day" kind="date" optional=true value=answers.bind("to") />
                    </div>
                    <p class="hint">"Only if it also covers days with no sales."</p>
                    <div class="pair tight">
                        <Input label="Account" optional=true value=answers.bind("account") />
                        <Input label="Region" optional=true value=answers.bind("region") />
                    </div>
                    <p class="hint">"Only if a store has several reports for the same days."</p>
                    {overlap.ticks(reading, again.is_none())}
                    <button class="primary" disabled=move || !is_ready() || remote.is_reading()>"Record this report"</button>
                </Form>
            </aside>
            <div class="stack">{shown}</div>
        </div>
    }
    .into_any()
}

fn preview(answers: Answers, reading: ReportReading, before: Option<Statement>) -> AnyView {
    let outcomes = overlap::outcomes(&reading);
    let ReportReading { duplicate, report, question, columns, notes, overlaps, statement, .. } =
        reading;
    let caution = |text: String| view! { <p class="notice caution" role="status">{text}</p> };
    let mut cautions = Vec::new();
    if duplicate {
        cautions
            .push("This file is already recorded, and read in this way it changes nothing.".into());
    }
    for overlap in &overlaps {
        cautions.push(format!(
            "It covers days that are already in {} ({}).",
            overlap.filename, overlap.covers
        ));
    }
    if !duplicate && before.as_ref().is_some_and(|before| before.sign_off.is_some()) {
        cautions.push("This drive is signed off, and a report reopens it.".into());
    }
    let cautions = cautions.into_iter().map(caution).collect_view();
    let read = report.zip(statement).map(|(report, after)| {
        let owed = before.map(|before| {
            format!("What is owed goes from {} to {} {}.", before.owed, after.owed, after.currency)
        });
        let owed = outcomes.or(owed);
        let checked = report.checked.then(|| "Its rows add up to its own total.".to_owned());
        let open = after.obstacles.into_iter().map(|obstacle| obstacle.message).chain(after.warnings);
        let list = |items: Vec<String>| view! { <ul class="notes">{items.into_iter().map(|note| view! { <li>{note}</li> }).collect_view()}</ul> };
        let notes = list(checked.into_iter().chain(notes).collect());
        let open = list(open.collect());
        let amounts = format!("{} rows. For the drive’s SKUs: {}.", report.rows, report.amounts());
        view! {
            <Card title=report.about()><p>{amounts}</p>{notes}</Card>
            <Card title="With this report"><p>{owed}</p>{open}</Card>
        }
    });
    let answer = Callback::new(move |(name, value): (String, String)| answers.give(&name, value));
    (
        question.map(|question| question_notice(question, answer)),
        cautions,
        read,
        (!columns.is_empty()).then(|| mapping(answers, columns)),
    )
        .into_any()
}

fn mapping(answers: Answers, columns: Vec<ReportColumn>) -> AnyView {
    let column = |ReportColumn { letter, header, sample, holds, asked }| FileColumn {
        letter,
        header,
        sample,
        holds: holds.map_or(if asked { "?" } else { "" }, Column::name).into(),
    };
    let choose =
        Callback::new(move |(letter, field): (String, String)| answers.map_column(&letter, &field));
    let table = column_table(
        columns.into_iter().map(column).collect(),
        &Column::ALL.map(|(_, name, label)| (name.into(), label)),
        choose,
    );
    view! {
        <Card title="Columns">
            <p class="muted">"Amounts are for the whole row. The next report with these headings is read the same way."</p>
            {table}
        </Card>
    }
    .into_any()
}
