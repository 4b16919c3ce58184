//! The demo's ledgers: a drive that is signed off, and one that is running.

use std::io::Write;

use anyhow::{Context, Result, anyhow};
use chrono::{NaiveDate, TimeDelta};
use events::charity::{Decision, Hints, Period, Rate, Recipe, Remittance, Report};
use events::{Actor, Command, DriveAction, DriveId, EnvironmentId, OnOverlap, UserId};
use manifests::{Digest, Money};
use projections::charity::Ledger;
use sqlx::PgPool;

use super::files;
use crate::log::WriteRequest;

mod reports;

const FINANCE: Actor = Actor::User(UserId(7));
const AUDITOR: Actor = Actor::User(UserId(8));

/// The next entry that either drive lacks.
pub async fn next_step(
    db: &PgPool,
    state: &projections::State,
    prod: &EnvironmentId,
    today: NaiveDate,
) -> Result<Option<WriteRequest>> {
    for (id, is_closed) in [("clean-water", true), ("light-the-way", false)] {
        let drive = DriveId { environment: prod.clone(), id: id.parse()? };
        let ledger = state.ledgers.get(&drive).context("the sample game has no such drive")?;
        let mut sources =
            if is_closed { closed_drive_files(ledger) } else { running_drive_files(ledger, today) };
        sources.retain(|(_, text)| !ledger.holds(&Digest::of(text)));
        let action = match sources.first() {
            Some((name, text)) => Some(report(db, ledger, name, text).await?),
            None => next_entry(db, ledger, is_closed, today).await?,
        };
        if let Some(action) = action {
            let actor =
                if matches!(action, DriveAction::SignOff { .. }) { AUDITOR } else { FINANCE };
            return Ok(Some(WriteRequest::new(actor, Command::OnDrive { drive, action })));
        }
    }
    Ok(None)
}

/// The name and the text of each report of the drive that is signed off.
fn closed_drive_files(ledger: &Ledger) -> Vec<(String, String)> {
    let start = ledger.terms.start.civil.0.date();
    let sku = "vanguard.wellspring";
    let days =
        |first, last| Period::days(start + TimeDelta::days(first), start + TimeDelta::days(last));
    vec![
        ("steam-sales.csv".into(), reports::steam("wellspring-pack", start, days(0, 27))),
        ("play-earnings.csv".into(), reports::google(sku, days(0, 27))),
        (
            "apple-financial-US.txt".into(),
            reports::apple(sku, days(-1, 33), "USD", &[("US", 1480), ("US", -19)]),
        ),
        (
            "apple-financial-EU.txt".into(),
            reports::apple(sku, days(0, 27), "EUR", &[("DE", 412), ("FR", 333), ("DE", -6)]),
        ),
    ]
}

/// The reports of the running drive: Steam's weeks that have ended, and the web shop's days up to
/// yesterday.
fn running_drive_files(ledger: &Ledger, today: NaiveDate) -> Vec<(String, String)> {
    let start = ledger.terms.start.civil.0.date();
    let sku = "lamplighter-cape";
    let weeks = start
        .iter_weeks()
        .map(|first| Period::days(first, first + TimeDelta::days(6)))
        .take_while(|week| week.last < today);
    let steam =
        weeks.map(|week| (format!("steam-{}.csv", week.first), reports::steam(sku, start, week)));
    let so_far = Period::days(start, today - TimeDelta::days(1));
    steam.chain([("stripe-balance.csv".into(), reports::stripe(sku, start, so_far))]).collect()
}

async fn report(db: &PgPool, ledger: &Ledger, name: &str, text: &str) -> Result<DriveAction> {
    let hints = Hints {
        store_share: name.starts_with("steam").then(|| "30".parse()).transpose()?,
        ..Hints::default()
    };
    let recipe = Recipe::of(&ledger.terms, hints);
    let reading = imports::reports::read(&mut std::io::Cursor::new(text), &recipe, &[])?;
    let (recipe, contents) = reading.outcome.map_err(|question| anyhow!(question.message))?;
    let report = Report {
        hash: keep(db, ledger, text).await?,
        filename: name.into(),
        account: None,
        region: None,
        recipe,
        contents,
    };
    Ok(DriveAction::Report { report: report.into(), on_overlap: OnOverlap::Refuse })
}

async fn next_entry(
    db: &PgPool,
    ledger: &Ledger,
    is_closed: bool,
    today: NaiveDate,
) -> Result<Option<DriveAction>> {
    let statement = ledger.statement();
    let start = ledger.terms.start.civil.0.date();
    if ledger.rates.is_empty() {
        let from = "EUR".parse()?;
        let to = "USD".parse()?;
        let rate = "1.0825".parse()?;
        return Ok(Some(DriveAction::Rate(Rate {
            from,
            to,
            rate,
            date: start,
            source: "The studio's bank".into(),
            report: None,
            inherited: None,
        })));
    }
    if let Some(question) = statement.questions.iter().find(|question| question.decision.is_none())
    {
        let reason =
            "The pack was on sale only during the drive, so all of the fiscal month counts.".into();
        return Ok(Some(DriveAction::Decide(Decision {
            question: question.id,
            percent: "100".parse()?,
            reason,
        })));
    }
    let Some(due) = statement.beneficiaries.iter().find(|due| due.remitted.is_zero()) else {
        return Ok((is_closed && ledger.sign_off.is_none())
            .then_some(DriveAction::SignOff { digest: statement.digest }));
    };
    let (amount, date) =
        if is_closed { (&*due.owed.0, start + TimeDelta::days(75)) } else { ("5000.00", today) };
    let amount = Money { amount: amount.parse()?, currency: statement.currency.clone() };
    let reference = format!("TX-{}", 4100 + ledger.events);
    let receipt = keep(
        db,
        ledger,
        &format!("Sample receipt\n{reference}: {amount} to {} on {date}\n", due.name),
    )
    .await?;
    Ok(Some(DriveAction::Remit(Remittance {
        beneficiary: due.name.clone(),
        amount,
        date,
        reference,
        receipt: Some(receipt),
    })))
}

async fn keep(db: &PgPool, ledger: &Ledger, text: &str) -> Result<Digest> {
    let mut file = tempfile::tempfile()?;
    let hash = Digest::of(text);
    file.write_all(text.as_bytes())?;
    files::keep(db, &ledger.drive, hash, &mut file)
        .await
        .map_err(|why| anyhow!(why.detail().to_owned()))?;
    Ok(hash)
}
