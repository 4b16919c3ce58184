//! Writing in a charity drive's ledger.

use api::{Booked, Reversal, Statement, StatementSeen};
use axum::Json;
use axum::extract::State;
use events::access::Permission;
use events::charity::{Decision, Rate, Remittance, entry_id};
use events::{Command, DriveAction, DriveId};
use projections::charity::typed::{self, Unit};
use serde::Serialize;
use serde_json::Value;

use super::{Charity, DrivePath, files, rereading};
use crate::http::{ApiError, Created, Own, Path, Result, Table, Write, read};
use crate::log::{Outcome, Reply};

pub fn routes() -> Table<Charity> {
    Table::default()
        .on("POST E/drives/{id}/rates", rate, "Records an exchange rate")
        .takes::<Rate>()
        .on("POST E/drives/{id}/remittances", remit, "Records a payment to a beneficiary")
        .takes::<Remittance>()
        .on("POST E/drives/{id}/decisions", decide, "Answers one of a statement's questions")
        .takes::<Decision>()
        .on("POST E/drives/{id}/reversals", reverse, "Takes an entry back")
        .takes::<Reversal>()
        .on("POST E/drives/{id}/sign-off", sign_off, "Signs a statement off")
        .takes::<StatementSeen>()
}

async fn rate(Path(path): Path<DrivePath>, mut write: Write) -> Result<Created<Booked<Rate>>> {
    let drive = path.authorise(&mut write, Permission::Record).await?;
    let mut rate = write.value()?;
    let [from, to] = ["/from", "/to"].map(|path| text_at(&rate, path));
    make_plain(&mut rate, "/rate", Unit::Rate(&from, &to))?;
    book(&write, drive, read(&rate)?, DriveAction::Rate).await
}

async fn remit(
    State(charity): Own<Charity>,
    Path(path): Path<DrivePath>,
    mut write: Write,
) -> Result<Created<Booked<Remittance>>> {
    let drive = path.authorise(&mut write, Permission::Record).await?;
    let mut remittance = write.value()?;
    let currency = text_at(&remittance, "/amount/currency");
    make_plain(&mut remittance, "/amount/amount", Unit::Money(&currency))?;
    let remittance: Remittance = read(&remittance)?;
    if let Some(receipt) = remittance.receipt
        && !files::exists(&charity.db, &drive, receipt).await?
    {
        return Err(ApiError::invalid(
            "/receipt",
            "no receipt with that hash has been uploaded for this drive",
        ));
    }
    book(&write, drive, remittance, DriveAction::Remit).await
}

async fn decide(
    Path(path): Path<DrivePath>,
    mut write: Write,
) -> Result<Created<Booked<Decision>>> {
    let drive = path.authorise(&mut write, Permission::Record).await?;
    let mut decision = write.value()?;
    make_plain(&mut decision, "/percent", Unit::Percent)?;
    book(&write, drive, read(&decision)?, DriveAction::Decide).await
}

/// The answer is the statement without that entry.
async fn reverse(
    Path(path): Path<DrivePath>,
    mut write: Write,
) -> Result<Created<Reply<Statement>>> {
    let drive = path.authorise(&mut write, Permission::Record).await?;
    let Reversal { entry, reason } = write.json()?;
    let command = Command::OnDrive { drive, action: DriveAction::Reverse { entry, reason } };
    Ok(Created(write.execute_and_answer(command, statement_after).await?))
}

async fn sign_off(
    State(charity): Own<Charity>,
    Path(path): Path<DrivePath>,
    mut write: Write,
) -> Result<Json<Reply<Statement>>> {
    let drive = path.authorise(&mut write, Permission::Audit).await?;
    let StatementSeen { digest } = write.json()?;
    write.catch_up().await;
    let ledger = write.staff.context().ledger(&drive, Permission::Audit)?.clone();
    rereading::check(&charity, &ledger).await?;
    let command = Command::OnDrive { drive, action: DriveAction::SignOff { digest } };
    Ok(Json(write.execute_and_answer(command, statement_after).await?))
}

fn text_at(entry: &Value, path: &str) -> String {
    entry.pointer(path).and_then(Value::as_str).unwrap_or_default().into()
}

/// Takes a number as pages show it. What is not text is left for the schema to refuse.
fn make_plain(entry: &mut Value, path: &str, unit: Unit) -> Result<()> {
    if let Some(Value::String(text)) = entry.pointer_mut(path) {
        *text = typed::plain(text, unit).map_err(|why| ApiError::invalid(path, why))?;
    }
    Ok(())
}

async fn book<T: Clone + Serialize>(
    write: &Write,
    drive: DriveId,
    entry: T,
    action: fn(T) -> DriveAction,
) -> Result<Created<Booked<T>>> {
    write.execute(Command::OnDrive { drive, action: action(entry.clone()) }).await?;
    Ok(Created(Booked { id: entry_id(&entry), entry }))
}

fn statement_after(outcome: &Outcome) -> Option<Statement> {
    let ledger = outcome.after.ledgers.get(outcome.events.last()?.event.drive()?)?;
    Some(Statement::clone(&ledger.statement()))
}
