//! What has been entered in a ledger.

use events::access::Permission;
use leptos::prelude::*;
use manifests::Digest;
use projections::api::{Booked, LedgerQuestion, ReportView, Statement, Sum};

use super::Drive;
use super::forms::Entry;
use crate::ui::parts::{Badge, Tone};

type Entering = RwSignal<Option<Entry>>;

pub fn questions(drive: Drive, it: &Statement, entering: Entering) -> Option<AnyView> {
    let one = |question: &LedgerQuestion| {
        let lines = drive.lines(&[("question", &question.id.to_string())]);
        let (answer, action) = match &question.decision {
            Some(Booked { id, entry }) => (
                Some(
                    view! { <p><strong>{format!("{}% counts. ", entry.percent)}</strong>{entry.reason.clone()}</p> },
                ),
                reverse(drive, entering, *id, "this decision".into()),
            ),
            None => (
                None,
                button(
                    drive,
                    Permission::Record,
                    entering,
                    "Decide",
                    Entry::Decision(question.clone()),
                ),
            ),
        };
        let text = view! { <p>{question.message.clone()}</p><p class="muted small">{question.at_stake()} " " <a href=lines>"Lines"</a></p>{answer} };
        item(text.into_any(), action.into_any())
    };
    (!it.questions.is_empty())
        .then(|| card("decisions", "Decisions", None, it.questions.iter().map(one).collect(), ""))
}

pub fn reports(drive: Drive, it: &Statement, entering: Entering) -> AnyView {
    let one = |report: &ReportView| {
        let marks = [
            report
                .checked
                .then(|| view! { <Badge tone=Tone::Good text="adds up to its own total" /> }),
            (!report.superseded_by.is_empty())
                .then(|| view! { <Badge tone=Tone::Plain text="superseded" /> }),
        ];
        let text = view! {
            <p class="chips"><a class="name" href=drive.lines(&[("report", &report.id.to_string())])>{report.filename.clone()}</a>{marks}</p>
            <p class="muted small">{format!("{}. {}. ", report.about(), report.amounts())}{drive.file(report.id, "Source file")}</p>
        };
        let erase = button(
            drive,
            Permission::Administer,
            entering,
            "Erase file",
            Entry::Erasure(report.id),
        );
        item(
            text.into_any(),
            (erase, reverse(drive, entering, report.id, report.filename.clone())).into_any(),
        )
    };
    card(
        "reports",
        "Reports",
        None,
        it.reports.iter().map(one).collect(),
        "None yet. Finance imports each store’s report as it arrives.",
    )
}

pub fn remittances(drive: Drive, it: &Statement, entering: Entering) -> AnyView {
    let items = it.remittances.iter().map(|Booked { id, entry }| {
        let (amount, receipt) = (format!("{} {}", Sum::of(entry.amount.amount), entry.amount.currency), entry.receipt);
        let text = view! {
            <p><strong>{amount}</strong>{format!(" to {}", entry.beneficiary)}</p>
            <p class="muted small">{format!("{} · {} ", entry.date.format("%-d %b %Y"), entry.reference)}{receipt.and_then(|it| drive.file(it, "Receipt"))}</p>
        };
        let erase = receipt.and_then(|it| button(drive, Permission::Administer, entering, "Erase file", Entry::Erasure(it)));
        item(text.into_any(), (erase, reverse(drive, entering, *id, entry.reference.clone())).into_any())
    });
    card("remittances", "Remittances", None, items.collect(), "Nothing has been remitted yet.")
}

pub fn rates(drive: Drive, it: &Statement, entering: Entering) -> AnyView {
    let items = it.rates.iter().map(|Booked { id, entry }| {
        let report = it
            .reports
            .iter()
            .find(|it| Some(it.id) == entry.report)
            .map(|it| format!(" · for {}", it.filename));
        let quote = format!("1 {} = {} {}", entry.from, entry.rate, entry.to);
        let source = format!(
            "{} · {}{}",
            entry.date.format("%-d %b %Y"),
            entry.source,
            report.unwrap_or_default()
        );
        let text =
            view! { <p><strong>{quote.clone()}</strong></p><p class="muted small">{source}</p> };
        item(text.into_any(), reverse(drive, entering, *id, quote).into_any())
    });
    card(
        "rates",
        "Rates",
        button(drive, Permission::Record, entering, "Record rate", Entry::Rate),
        items.collect(),
        "None is recorded.",
    )
}

fn card(
    id: &'static str,
    title: &'static str,
    action: Option<AnyView>,
    items: Vec<AnyView>,
    otherwise: &'static str,
) -> AnyView {
    let content = match items.is_empty() {
        true => view! { <p class="muted">{otherwise}</p> }.into_any(),
        false => view! { <ul class="items entries">{items}</ul> }.into_any(),
    };
    view! { <section class="card" id=id><header class="slim"><h2>{title}</h2>{action}</header>{content}</section> }.into_any()
}

fn item(text: AnyView, actions: AnyView) -> AnyView {
    view! { <li class="slim"><div>{text}</div>{actions}</li> }.into_any()
}

fn reverse(drive: Drive, entering: Entering, entry: Digest, what: String) -> Option<AnyView> {
    button(drive, Permission::Record, entering, "Reverse", Entry::Reversal(entry, what))
}

fn button(
    drive: Drive,
    needs: Permission,
    entering: Entering,
    label: &'static str,
    entry: Entry,
) -> Option<AnyView> {
    drive.may(needs).then(|| {
        view! { <button on:click=move |_| entering.set(Some(entry.clone()))>{label}</button> }
            .into_any()
    })
}
