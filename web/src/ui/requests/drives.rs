use api::*;
use events::{DriveId, EnvironmentId};
use manifests::Digest;
use serde::de::IgnoredAny;

use super::{Call, path};

pub fn drive_path(drive: &DriveId, rest: &str) -> String {
    path(&drive.environment, format!("drives/{}/{rest}", drive.id))
}

pub fn drives(environment: &EnvironmentId) -> Call<Page<DriveSummary>> {
    Call::get(path(environment, "drives"))
}

pub fn drive(drive: &DriveId) -> Call<DriveSummary> {
    Call::get(path(&drive.environment, format!("drives/{}", drive.id)))
}

pub fn statement(drive: &DriveId) -> Call<Statement> {
    Call::get(drive_path(drive, "statement"))
}

pub fn ledger_lines(drive: &DriveId, filter: &LineFilter) -> Call<Page<LineView>> {
    Call::get(drive_path(drive, "lines")).params(filter)
}

pub fn record_report(
    drive: &DriveId,
    file: web_sys::File,
    options: ReportOptions,
) -> Call<ReportReading> {
    Call::post(drive_path(drive, "reports"))
        .params(&ReportOptions { filename: Some(file.name()), ..options })
        .body("application/octet-stream", file.into())
}

pub fn read_again(drive: &DriveId, report: Digest, options: &ReportOptions) -> Call<ReportReading> {
    Call::post(drive_path(drive, &format!("reports/{report}/readings"))).params(options)
}

pub fn upload_receipt(drive: &DriveId, file: web_sys::File) -> Call<Uploaded> {
    Call::post(drive_path(drive, "receipts")).body("application/octet-stream", file.into())
}

pub fn erase_file(drive: &DriveId, hash: Digest) -> Call<IgnoredAny> {
    Call::delete(drive_path(drive, &format!("files/{hash}")))
}

/// Records a rate, a remittance, a decision or a reversal as it was typed. The server validates it.
pub fn enter(drive: &DriveId, route: &str, entry: &serde_json::Value) -> Call<IgnoredAny> {
    Call::post(drive_path(drive, route)).json(entry)
}

pub fn sign_off(drive: &DriveId, digest: Digest) -> Call<IgnoredAny> {
    Call::post(drive_path(drive, "sign-off")).json(&StatementSeen { digest })
}
