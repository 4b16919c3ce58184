//! Writing in a charity drive's ledger.

use api::{Booked, Reversal, StatementSeen};
use axum::Json;
use axum::http::StatusCode;
use events::access::Permission;
use events::charity::{Decision, Rate, Remittance, entry_id};
use events::{Command, DriveAction, DriveId};
use projections::charity::typed::{self, Unit};
use serde::Serialize;
use serde_json::Value;

use crate::charity::{files, rereading};
use crate::http::{ApiError, DrivePath, Path, Result, Write, read, to_json};
use crate::writer::Outcome;

type Created<T> = Result<(StatusCode, Json<T>)>;

pub async fn rate(Path(path): Path<DrivePath>, mut write: Write) -> Created<Booked<Rate>> {
    let drive = admitted(&mut write, path, Permission::Record).await?;
    let mut rate = write.value()?;
    let [from, to] = ["/from", "/to"].map(|path| text_at(&rate, path));
    make_plain(&mut rate, "/rate", Unit::Rate(&from, &to))?;
    book(&write, drive, read(&rate)?, DriveAction::Rate).await
}

pub async fn remit(Path(path): Path<DrivePath>, mut write: Write) -> Created<Booked<Remittance>> {
    let drive = admitted(&mut write, path, Permission::Record).await?;
    let mut remittance = write.value()?;
    let currency = text_at(&remittance, "/amount/currency");
    make_plain(&mut remittance, "/amount/amount", Unit::Money(&currency))?;
    let remittance: Remittance = read(&remittance)?;
    if let Some(receipt) = remittance.receipt
        && !files::exists(&write.node.pool, &drive, receipt).await?
    {
        return Err(ApiError::invalid(
            "/receipt",
            "no receipt with that hash has been uploaded for this drive",
        ));
    }
    book(&write, drive, remittance, DriveAction::Remit).await
}

pub async fn decide(Path(path): Path<DrivePath>, mut write: Write) -> Created<Booked<Decision>> {
    let drive = admitted(&mut write, path, Permission::Record).await?;
    let mut decision = write.value()?;
    make_plain(&mut decision, "/percent", Unit::Percent)?;
    book(&write, drive, read(&decision)?, DriveAction::Decide).await
}

/// The answer is the statement without that entry.
pub async fn reverse(Path(path): Path<DrivePath>, mut write: Write) -> Created<Value> {
    let drive = admitted(&mut write, path, Permission::Record).await?;
    let Reversal { entry, reason } = write.json()?;
    let reply = write
        .execute(
            Command::OnDrive { drive, action: DriveAction::Reverse { entry, reason } },
            statement,
        )
        .await?;
    Ok((StatusCode::CREATED, Json(reply.answer)))
}

pub async fn sign_off(Path(path): Path<DrivePath>, mut write: Write) -> Result<Json<Value>> {
    let drive = admitted(&mut write, path, Permission::Audit).await?;
    let StatementSeen { digest } = write.json()?;
    write.staff.state = write.node.writer.fresh_state().await;
    let ledger = write.staff.context().ledger(&drive, Permission::Audit)?.clone();
    rereading::check(&write.node, &ledger).await?;
    Ok(Json(
        write
            .execute(Command::OnDrive { drive, action: DriveAction::SignOff { digest } }, statement)
            .await?
            .answer,
    ))
}

pub async fn admitted(
    write: &mut Write,
    path: DrivePath,
    permission: Permission,
) -> Result<DriveId> {
    let drive = DriveId::from(path);
    write.admit(|cx| cx.ledger(&drive, permission).map(drop)).await?;
    Ok(drive)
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
) -> Created<Booked<T>> {
    write
        .execute(Command::OnDrive { drive, action: action(entry.clone()) }, |_| Value::Null)
        .await?;
    Ok((StatusCode::CREATED, Json(Booked { id: entry_id(&entry), entry })))
}

fn statement(outcome: &Outcome) -> Value {
    let ledger = outcome.events.last().and_then(|it| outcome.after.ledgers.get(it.event.drive()?));
    to_json(&ledger.map(|it| it.statement()))
}
