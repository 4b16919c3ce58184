//! Gives any list as a table, for `?format=csv` or `xlsx`. It pages through the list's own route, so
//! an export holds what that caller's pages would, and besides only the names that they may see.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{FromRequestParts, Request, State};
use axum::http::Method;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use events::{ChangeId, EnvironmentId};
use imports::table::Format;
use sqlx::PgPool;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

use crate::http::operation::{JSON, Operation};
use crate::http::{ApiError, Common, EnvironmentPath, Path, Result, spreadsheet};
use crate::log::Reader;

mod differences;
mod gathering;
mod names;
mod records;
mod schema;
mod sheet;

use gathering::Gathering;
use names::Names;

/// Each export holds its whole list in memory, so few run at once.
static EXPORTS: Semaphore = Semaphore::const_new(2);

type Query = Vec<(String, String)>;

/// The state of the `export` middleware on one route.
pub struct Exporter {
    pub common: Arc<Common>,
    pub db: PgPool,
    pub log: Reader,
    /// The route's operation, if it gives a list.
    pub list: Option<Operation>,
}

pub async fn export(
    State(exporter): State<Arc<Exporter>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let mut query: Query =
        form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes())
            .into_owned()
            .collect();
    let asked = query
        .iter()
        .position(|(name, _)| name == "format")
        .filter(|_| request.method() == Method::GET);
    let Some((_, extension)) = asked.map(|at| query.remove(at)) else {
        return Ok(next.run(request).await);
    };
    let format = match &*extension {
        "csv" => Format::Csv,
        "xlsx" => Format::Xlsx,
        _ => return Err(unfit("expected csv or xlsx")),
    };
    let mut parts = request.into_parts().0;
    let no_list = || unfit("this route gives no list");
    let route = exporter.list.as_ref().ok_or_else(no_list)?;
    let answer = route.answers.get(&200).and_then(|forms| *forms.get(JSON)?).ok_or_else(no_list)?;
    query.retain(|(name, _)| name != "limit" && name != "cursor");

    let _turn = EXPORTS.acquire().await;
    let mut gathering = Gathering::new(answer, environment(&mut parts, &exporter.log).await);
    let limit = longest_page(route).filter(|_| gathering.is_paged());
    query.extend(limit.map(|limit| ("limit".into(), limit.to_string())));
    let mut cursor = None;
    loop {
        let response = next.clone().run(page_request(&parts, &query, cursor)?).await;
        if !response.status().is_success() {
            return Ok(response);
        }
        let page = to_bytes(response.into_body(), usize::MAX).await.map_err(unfit)?;
        cursor = block_in_place(|| gathering.add(&page))?;
        if cursor.is_none() {
            break;
        }
    }
    let subjects = gathering.subjects();
    // The list of kinds needs no sign-in, and names nobody.
    let names = if subjects.is_empty() {
        Names::default()
    } else {
        let staff = exporter.common.staff(&parts).await?;
        Names::of(subjects, &exporter.db, &staff).await?
    };
    let file_name = route.path.rsplit('/').next().unwrap_or_default();
    block_in_place(|| spreadsheet(file_name, &gathering.into_table(&names)?, format))
}

/// The largest `limit` that a route takes. Some routes work out their whole list for each page, so
/// an export asks for as few pages as it can.
fn longest_page(route: &Operation) -> Option<u64> {
    route.query.iter().find_map(|schema| schema()["properties"]["limit"]["maximum"].as_u64())
}

/// Where the manifests are that a list names: in the path's environment, or in its open change's.
async fn environment(parts: &mut Parts, log: &Reader) -> Option<EnvironmentId> {
    if let Ok(Path(path)) = Path::<EnvironmentPath>::from_request_parts(parts, &()).await {
        return Some(path.into());
    }
    let Path(change) = Path::<ChangeId>::from_request_parts(parts, &()).await.ok()?;
    log.state().changes.get(&change).map(|change| change.content.environment.clone())
}

fn page_request(parts: &Parts, query: &Query, cursor: Option<String>) -> Result<Request> {
    let mut written = form_urlencoded::Serializer::new(String::new());
    written.extend_pairs(query).extend_pairs(cursor.map(|cursor| ("cursor", cursor)));
    let mut request = Request::from_parts(parts.clone(), Body::empty());
    *request.uri_mut() = format!("{}?{}", parts.uri.path(), written.finish())
        .parse()
        .map_err(|_| unfit("this query is too long"))?;
    Ok(request)
}

fn unfit(why: impl std::fmt::Display) -> ApiError {
    ApiError::invalid("/format", why.to_string())
}
