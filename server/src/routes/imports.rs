use axum::http::StatusCode;
use axum::response::Response;
use events::access::Permission;
use events::{Command, EnvironmentId, Proposal};
use imports::{Import, Options, Unreadable};
use manifests::schedule::Zone;
use manifests::{Finding, Kind};
use projections::api::RejectedRow;
use schemars::JsonSchema;
use serde::Deserialize;

use super::changes::{change_answer, respond};
use crate::http::{ApiError, EnvironmentPath, Params, Path, Result, Write, to_json};

#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    /// For the change's title.
    #[schemars(length(min = 1, max = 255))]
    filename: Option<String>,
    /// `event` by default.
    kind: Option<Kind>,
    /// For dates and times that name no zone.
    zone: Option<Zone>,
}

/// Opens a change from the file in the body.
pub async fn import(
    Path(path): Path<EnvironmentPath>,
    upload: Result<Params<Upload>>,
    mut write: Write,
) -> Result<Response> {
    let environment = EnvironmentId::from(path);
    write.admit(|cx| cx.environment(&environment, Permission::Edit).map(drop)).await?;
    let Params(upload) = upload?;
    let published = write.staff.context().environment(&environment, Permission::Edit)?;
    let options = Options {
        kind: upload.kind.unwrap_or(Kind::Event),
        zone: upload.zone,
        published: published.catalogue.clone(),
    };
    let read = tokio::task::block_in_place(|| imports::read(&write.body, &options));
    let Import { manifests, rejected } = read.map_err(|why| {
        let path = if matches!(why, Unreadable::NeedsZone { .. }) { "/zone" } else { "" };
        ApiError::invalid(path, why.to_string())
    })?;
    let rejected = rejected.into_iter().map(|it| RejectedRow { row: it.line, message: it.message });
    if manifests.is_empty() {
        let fault = |it: RejectedRow| {
            Finding::error("unreadable-row", "", format!("line {}: {}", it.row, it.message))
        };
        return Err(rejected.map(fault).collect::<Vec<_>>().into());
    }
    let title = format!("Import {}", upload.filename.as_deref().unwrap_or("a calendar"));
    let proposal = Proposal { title, put: manifests, ..Proposal::default() };
    let command = Command::OpenChange { environment, proposal };
    let mut answer = write.execute(command, change_answer).await?.answer;
    answer["rejected"] = to_json(&rejected.collect::<Vec<_>>());
    Ok(respond(StatusCode::CREATED, answer))
}
