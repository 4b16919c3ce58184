//! What has been entered in a ledger.

use api::{Booked, LedgerQuestion, ReportView, Statement, Sum};
use events::access::Permission;
use events::charity::Decision;
use leptos::prelude::*;
use manifests::Digest;

use super::Drive;
use super::forms::LedgerAction;
use crate::address::Address;
use crate::ui::parts::{Badge, Tone};

type OpenDialog = RwSignal<Option<LedgerAction>>;

pub fn questions(drive: Drive, statement: &Statement, open_dialog: OpenDialog) -> Option<AnyView> {
    let one = |question: &LedgerQuestion| {
        let lines = match question.net.is_empty() {
            true => drive.lines(&[("report", &question.report.to_string())]),
            false => drive.lines(&[("question", &question.id.to_string())]),
        };
        let (answer, action) = match &question.decision {
            Some(Booked { id, entry }) => (
                Some(
                    view! { <p><strong>{verdict(question, entry)}</strong>{entry.reason.clone()}</p> },
                ),
                reverse(drive, open_dialog, *id, "this decision".into()),
            ),
            None if question.read_again => (None, read_again(drive, question.report)),
            None => (
                None,
                button(
                    drive,
                    Permission::Record,
                    open_dialog,
                    "Decide",
                    LedgerAction::Decision(question.clone()),
                ),
            ),
        };
        let text = view! { <p>{question.message.clone()}</p><p class="muted small">{question.at_stake()} " " <a href=lines>"Lines"</a></p>{answer} };
        item(text.into_any(), action.into_any())
    };
    (!statement.questions.is_empty()).then(|| {
        card("decisions", "Decisions", None, statement.questions.iter().map(one).collect(), "")
    })
}

pub fn reports(drive: Drive, statement: &Statement, open_dialog: OpenDialog) -> AnyView {
    let one = |report: &ReportView| {
        let checked = report.checked.then_some((Tone::Good, "adds up to its own total"));
        let marks =
            checked.into_iter().chain(report.marks().into_iter().map(|mark| (Tone::Plain, mark)));
        let marks = marks.map(|(tone, text)| view! { <Badge tone text /> }).collect_view();
        let about =
            format!("{}. {}. {} ", report.about(), report.amounts(), statement.relations(report));
        let address = drive.here.link(&Address::DriveRereading(drive.id().id, report.id));
        let again =
            drive.may(Permission::Record).then(|| view! { " · " <a href=address>"Read again"</a> });
        let links = (!report.erased).then(|| (drive.file(report.id, "Source file"), again));
        let text = view! {
            <p class="chips"><a class="name" href=drive.lines(&[("report", &report.id.to_string())])>{report.filename.clone()}</a>{marks}</p>
            <p class="muted small">{about}{links}</p>
        };
        let erase = button(
            drive,
            Permission::Administer,
            open_dialog,
            "Erase file",
            LedgerAction::Erasure(report.id, report.filename.clone()),
        )
        .filter(|_| !report.erased);
        item(
            text.into_any(),
            (erase, reverse(drive, open_dialog, report.id, report.filename.clone())).into_any(),
        )
    };
    card(
        "reports",
        "Reports",
        None,
        statement.reports.iter().map(one).collect(),
        "None yet. Finance imports each store’s report as it arrives.",
    )
}

pub fn remittances(drive: Drive, statement: &Statement, open_dialog: OpenDialog) -> AnyView {
    let items = statement.remittances.iter().map(|Booked { id, entry }| {
        let amount = format!("{} {}", Sum::of(entry.amount.amount), entry.amount.currency);
        let receipt = entry.receipt;
        let text = view! {
            <p><strong>{amount}</strong>{format!(" to {}", entry.beneficiary)}</p>
            <p class="muted small">{format!("{} · {} ", entry.date.format("%-d %b %Y"), entry.reference)}{receipt.and_then(|hash| drive.file(hash, "Receipt"))}</p>
        };
        let erase = receipt.and_then(|hash| {
        let erasure = LedgerAction::Erasure(hash, format!("the receipt of {}", entry.reference));
        button(drive, Permission::Administer, open_dialog, "Erase file", erasure)
        });
        let reverse = reverse(drive, open_dialog, *id, entry.reference.clone());
        item(text.into_any(), (erase, reverse).into_any())
    });
    card("remittances", "Remittances", None, items.collect(), "Nothing has been remitted yet.")
}

pub fn rates(drive: Drive, statement: &Statement, open_dialog: OpenDialog) -> AnyView {
    let items = statement.rates.iter().map(|Booked { id, entry }| {
        let report = statement.scope(entry).map(|scope| format!(" · {scope}"));
        let quote = format!("1 {} = {} {}", entry.from, entry.rate, entry.to);
        let source = format!(
            "{} · {}{}",
            entry.date.format("%-d %b %Y"),
            entry.source,
            report.unwrap_or_default()
        );
        let text =
            view! { <p><strong>{quote.clone()}</strong></p><p class="muted small">{source}</p> };
        item(text.into_any(), reverse(drive, open_dialog, *id, quote).into_any())
    });
    card(
        "rates",
        "Rates",
        button(drive, Permission::Record, open_dialog, "Record rate", LedgerAction::Rate),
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

fn verdict(question: &LedgerQuestion, decision: &Decision) -> String {
    match (question.only_zero, question.only_all) {
        (true, _) => "Nothing is missing. ".into(),
        (_, true) => "It stays as it is. ".into(),
        _ => format!("{}% counts. ", decision.percent),
    }
}

fn read_again(drive: Drive, report: Digest) -> Option<AnyView> {
    let address = drive.here.link(&Address::DriveRereading(drive.id().id, report));
    drive
        .may(Permission::Record)
        .then(|| view! { <a class="button" href=address>"Read it again"</a> }.into_any())
}

fn reverse(drive: Drive, open_dialog: OpenDialog, entry: Digest, what: String) -> Option<AnyView> {
    button(drive, Permission::Record, open_dialog, "Reverse", LedgerAction::Reversal(entry, what))
}

fn button(
    drive: Drive,
    needs: Permission,
    open_dialog: OpenDialog,
    label: &'static str,
    entry: LedgerAction,
) -> Option<AnyView> {
    drive.may(needs).then(|| {
        view! { <button on:click=move |_| open_dialog.set(Some(entry.clone()))>{label}</button> }
            .into_any()
    })
}
