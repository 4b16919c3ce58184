//! A ledger in a terminal.

use api::{DriveSummary, LineView, ReportReading, Statement};
use chrono::Utc;
use manifests::listed;
use projections::charity::words::{self, Stage};

pub fn drives(drives: &[DriveSummary]) -> String {
    let told = |drive: &DriveSummary| {
        let stage = Stage::of(&drive.terms, drive.sign_off, Utc::now()).label();
        format!(
            "{}  {} ({stage}): owes {} {}, and {} is outstanding",
            drive.id, drive.terms.name, drive.owed, drive.terms.currency, drive.outstanding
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
        (Some(sign_off), _) => format!("signed off by {}", sign_off.by),
        (None, true) => "complete".into(),
        (None, false) => "incomplete".into(),
    };
    format!(
        "Owed {owed} {currency}, remitted {remitted}, outstanding {outstanding}. The statement is {state}."
    )
}

pub fn statement(statement: &Statement) -> String {
    let mut text = format!(
        "{}: {}, from {}\n{}\n",
        statement.terms.name,
        words::promise(&statement.terms),
        words::window(&statement.terms),
        dues(statement)
    );
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            text += &format!("\n{title}\n  {}\n", lines.join("\n  "));
        }
    };
    section(
        "Beneficiaries",
        each(&statement.beneficiaries, |due| {
            format!("{} ({}%): owed {}, remitted {}", due.name, due.share, due.owed, due.remitted)
        }),
    );
    section(
        "Net, as reported",
        each(&statement.by_currency, |(currency, takings)| {
            let noun = if takings.units == 1 { "unit" } else { "units" };
            format!("{} {currency} for {} {noun}", takings.net, takings.units)
        }),
    );
    section(
        "Reports",
        each(&statement.reports, |report| {
            let estimate = if report.estimate { ", as an estimate" } else { "" };
            let about = report.about();
            let amounts = report.amounts();
            let relations = statement.relations(report);
            let told = format!(
                "{}  {}: {about}. {amounts}{estimate}. {relations}",
                report.id.short(),
                report.filename
            );
            told.trim_end().into()
        }),
    );
    section(
        "Rates",
        each(&statement.rates, |rate| {
            format!(
                "{}  1 {} = {} {} ({}, {}){}",
                rate.id.short(),
                rate.entry.from,
                rate.entry.rate,
                rate.entry.to,
                rate.entry.source,
                rate.entry.date,
                statement.scope(&rate.entry).map(|scope| format!(", {scope}")).unwrap_or_default()
            )
        }),
    );
    section(
        "Remittances",
        each(&statement.remittances, |remittance| {
            format!(
                "{}  {} to {} on {} ({})",
                remittance.id.short(),
                remittance.entry.amount,
                remittance.entry.beneficiary,
                remittance.entry.date,
                remittance.entry.reference
            )
        }),
    );
    section(
        "Questions",
        each(&statement.questions, |question| {
            let decision = question.decision.as_ref().map(|decision| {
                format!(
                    "\n  {}  Decided: {}%. {}",
                    decision.id.short(),
                    decision.entry.percent,
                    decision.entry.reason
                )
            });
            let how = question.read_again.then(|| {
                format!(
                    "\n  almanac drive read-again {} {}",
                    statement.drive.id,
                    question.report.short()
                )
            });
            format!(
                "{}  {} {}{}",
                question.id.short(),
                question.message,
                question.at_stake(),
                decision.or(how).unwrap_or_default()
            )
        }),
    );
    section(
        "Rows left out",
        each(&statement.left_out, |left_out| {
            format!("{}: {}", left_out.reason.label(), left_out.rows)
        }),
    );
    section("Before sign-off", each(&statement.obstacles, |obstacle| obstacle.message.clone()));
    section("Warnings", statement.warnings.clone());
    text + &format!("\nDigest {}", statement.digest)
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
    let columns = reading.columns.iter().map(|column| {
        let unread = if column.asked { "not understood" } else { "left out" };
        format!(
            "{} ({}): {}",
            column.letter,
            column.header,
            column.holds.map_or(unread, |field| field.name())
        )
    });
    let report =
        reading.report.iter().map(|report| format!("{}: {}", report.about(), report.amounts()));
    let notes = reading.notes.iter().map(|note| format!("note: {note}"));
    let after = reading.statement.iter().filter(|_| reading.owed_if_added.is_none());
    let after = after.map(|statement| format!("With it: {}", dues(statement)));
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
