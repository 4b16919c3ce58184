//! A ledger in a terminal.

use api::{DriveSummary, LineView, ReportReading, Statement};
use chrono::Utc;
use manifests::listed;
use projections::charity::words::{self, Stage};

pub fn drives(drives: &[DriveSummary]) -> String {
    let told = |it: &DriveSummary| {
        let stage = Stage::of(&it.terms, it.sign_off, Utc::now()).label();
        format!(
            "{}  {} ({stage}): owes {} {}, and {} is outstanding",
            it.id, it.terms.name, it.owed, it.terms.currency, it.outstanding
        )
    };
    if drives.is_empty() {
        "No charity drive is published here.".into()
    } else {
        drives.iter().map(told).collect::<Vec<_>>().join("\n")
    }
}

pub fn dues(statement: &Statement) -> String {
    let Statement { owed, remitted, outstanding, currency, .. } = statement;
    let state = match (statement.sign_off, statement.complete) {
        (Some(it), _) => format!("signed off by {}", it.by),
        (None, true) => "complete".into(),
        (None, false) => "incomplete".into(),
    };
    format!(
        "Owed {owed} {currency}, remitted {remitted}, outstanding {outstanding}. The statement is {state}."
    )
}

pub fn statement(it: &Statement) -> String {
    let statement = it;
    let mut text = format!(
        "{}: {}, from {}\n{}\n",
        it.terms.name,
        words::promise(&it.terms),
        words::window(&it.terms),
        dues(it)
    );
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            text += &format!("\n{title}\n  {}\n", lines.join("\n  "));
        }
    };
    section(
        "Beneficiaries",
        each(&it.beneficiaries, |it| {
            format!("{} ({}%): owed {}, remitted {}", it.name, it.share, it.owed, it.remitted)
        }),
    );
    section(
        "Net, as reported",
        each(&it.by_currency, |(currency, it)| {
            let noun = if it.units == 1 { "unit" } else { "units" };
            format!("{} {currency} for {} {noun}", it.net, it.units)
        }),
    );
    section(
        "Reports",
        each(&it.reports, |it| {
            let estimate = if it.estimate { ", as an estimate" } else { "" };
            let about = it.about();
            let amounts = it.amounts();
            let relations = statement.relations(it);
            let told = format!(
                "{}  {}: {about}. {amounts}{estimate}. {relations}",
                it.id.short(),
                it.filename
            );
            told.trim_end().into()
        }),
    );
    section(
        "Rates",
        each(&it.rates, |it| {
            format!(
                "{}  1 {} = {} {} ({}, {}){}",
                it.id.short(),
                it.entry.from,
                it.entry.rate,
                it.entry.to,
                it.entry.source,
                it.entry.date,
                statement.scope(&it.entry).map(|scope| format!(", {scope}")).unwrap_or_default()
            )
        }),
    );
    section(
        "Remittances",
        each(&it.remittances, |it| {
            format!(
                "{}  {} to {} on {} ({})",
                it.id.short(),
                it.entry.amount,
                it.entry.beneficiary,
                it.entry.date,
                it.entry.reference
            )
        }),
    );
    section(
        "Questions",
        each(&it.questions, |it| {
            let decision = it.decision.as_ref().map(|it| {
                format!(
                    "\n  {}  Decided: {}%. {}",
                    it.id.short(),
                    it.entry.percent,
                    it.entry.reason
                )
            });
            let how = it.read_again.then(|| {
                format!("\n  almanac drive read-again {} {}", statement.drive.id, it.report.short())
            });
            format!(
                "{}  {} {}{}",
                it.id.short(),
                it.message,
                it.at_stake(),
                decision.or(how).unwrap_or_default()
            )
        }),
    );
    section(
        "Rows left out",
        each(&it.left_out, |it| format!("{}: {}", it.reason.label(), it.rows)),
    );
    section("Before sign-off", each(&it.obstacles, |it| it.message.clone()));
    section("Warnings", it.warnings.clone());
    text + &format!("\nDigest {}", it.digest)
}

pub fn lines(lines: &[LineView]) -> String {
    let told = each(lines, |LineView { filename, line, standing, .. }| {
        let amounts = format!("{} units\t{} {}", line.units, line.net, line.currency);
        format!(
            "{}\t{}\t{}\t{amounts}\t{}\t{filename}:{}",
            line.period,
            line.sku,
            line.country,
            standing.label(),
            line.row
        )
    });
    told.join("\n")
}

pub fn reading(reading: &ReportReading) -> String {
    let columns = reading.columns.iter().map(|it| {
        let unread = if it.asked { "not understood" } else { "left out" };
        format!("{} ({}): {}", it.letter, it.header, it.holds.map_or(unread, |it| it.name()))
    });
    let report = reading.report.iter().map(|it| format!("{}: {}", it.about(), it.amounts()));
    let notes = reading.notes.iter().map(|it| format!("note: {it}"));
    let after = reading.statement.iter().filter(|_| reading.owed_if_added.is_none());
    let after = after.map(|it| format!("With it: {}", dues(it)));
    columns.chain(report).chain(notes).chain(after).map(|line| line + "\n").collect()
}

/// The choice for a report whose days are already in others.
pub fn overlap(reading: &ReportReading) -> String {
    let earlier = listed(reading.overlaps.iter().map(|report| &report.filename), "and");
    let mut text = format!("It covers days that are already in {earlier}.\n");
    if let Some(Statement { owed, currency, .. }) = &reading.statement {
        if let Some(owed) = &reading.owed_if_added {
            text += &format!(
                "  --add        counts it as well, as for corrections: {owed} {currency} would be owed\n"
            );
        }
        text += &format!("  --supersede  replaces those days: {owed} {currency} would be owed\n");
    }
    text + "If they are of different accounts or regions, name that of each.\n"
}

fn each<T>(items: impl IntoIterator<Item = T>, tell: impl Fn(T) -> String) -> Vec<String> {
    items.into_iter().map(tell).collect()
}
