//! Writing in a charity drive's ledger.

use axum::Json;
use axum::http::StatusCode;
use events::access::Permission;
use events::charity::{Decision, Rate, Remittance, entry_id};
use events::{Command, DriveAction, DriveId};
use projections::api::{Booked, Reversal, StatementSeen};
use serde::Serialize;
use serde_json::Value;

use crate::charity::files;
use crate::http::{ApiError, DrivePath, Path, Result, Write, to_json};
use crate::writer::Outcome;

type Created<T> = Result<(StatusCode, Json<T>)>;

pub async fn rate(Path(path): Path<DrivePath>, mut write: Write) -> Created<Booked<Rate>> {
    let drive = admitted(&mut write, path, Permission::Record).await?;
    book(&write, drive, write.json()?, DriveAction::Rate).await
}

pub async fn remit(Path(path): Path<DrivePath>, mut write: Write) -> Created<Booked<Remittance>> {
    let drive = admitted(&mut write, path, Permission::Record).await?;
    let remittance: Remittance = write.json()?;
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
    book(&write, drive, write.json()?, DriveAction::Decide).await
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
