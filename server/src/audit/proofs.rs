//! Proofs against a checkpoint, for those who keep no export.

use api::{ConsistencyProof, InclusionProof};
use axum::Json;
use axum::extract::State;
use events::access::Permission;
use events::{Hash, proof};
use projections::read_models;
use schemars::JsonSchema;
use serde::Deserialize;
use sqlx::PgPool;

use crate::http::{ApiError, Db, Params, Result, Staff, Table};
use crate::log::keys::Keys;

pub fn routes() -> Table<Keys> {
    Table::default()
        .on("GET /v1/log/proofs/inclusion", inclusion, "The proof that an event is in the log")
        .with_its_query_untouched()
        .on(
            "GET /v1/log/proofs/consistency",
            consistency,
            "The proof that the log continues an earlier size",
        )
        .with_its_query_untouched()
}

#[derive(Deserialize, JsonSchema)]
struct Leaf {
    position: u64,
    /// A checkpoint's. By default, the log's now.
    size: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
struct Sizes {
    #[schemars(range(min = 1))]
    from: u64,
    /// By default, the log's now.
    to: Option<u64>,
}

async fn inclusion(
    State(db): Db,
    staff: Staff,
    query: Result<Params<Leaf>>,
) -> Result<Json<InclusionProof>> {
    staff.context().require(Permission::Audit, None)?;
    let Params(Leaf { position, size }) = query?;
    let size = within_the_log(&staff, size, "/size")?;
    if position >= size {
        return Err(ApiError::invalid("/position", format!("expected less than the size, {size}")));
    }
    let (hashes, [leaf, root]) =
        roots(&db, proof::inclusion(position, size), [position..position + 1, 0..size]).await?;
    Ok(Json(InclusionProof { position, size, leaf, root, hashes }))
}

async fn consistency(
    State(db): Db,
    staff: Staff,
    query: Result<Params<Sizes>>,
) -> Result<Json<ConsistencyProof>> {
    staff.context().require(Permission::Audit, None)?;
    let Params(Sizes { from, to }) = query?;
    let to = within_the_log(&staff, to, "/to")?;
    if from > to {
        return Err(ApiError::invalid("/from", format!("expected {to} at most")));
    }
    let whole = 0..to;
    let (hashes, [root]) = roots(&db, proof::consistency(from, to), [whole]).await?;
    Ok(Json(ConsistencyProof { from, to, root, hashes }))
}

fn within_the_log(staff: &Staff, size: Option<u64>, path: &str) -> Result<u64> {
    let most = staff.state.size();
    Some(size.unwrap_or(most))
        .filter(|size| *size <= most)
        .ok_or_else(|| ApiError::invalid(path, format!("the log has only {most} events")))
}

/// The Merkle roots of a proof's `runs` of events and of a few `more`, read in one query.
async fn roots<const N: usize>(
    db: &PgPool,
    mut runs: Vec<std::ops::Range<u64>>,
    more: [std::ops::Range<u64>; N],
) -> Result<(Vec<Hash>, [Hash; N])> {
    runs.extend(more);
    let mut hashes = read_models::roots(db, &runs).await?;
    let more = hashes.split_off(runs.len() - N);
    Ok((hashes, std::array::from_fn(|index| more[index])))
}
