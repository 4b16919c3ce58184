//! `almanac migrate`.

use anyhow::Result;

use super::report::print;
use super::storage::Storage;
use crate::log::rebuild;
use crate::postgres;

#[tokio::main]
pub async fn run(storage: &Storage) -> Result<()> {
    let (pool, _closer) = storage.open_existing().await?;
    postgres::migrate(&pool).await?;
    rebuild::if_outdated(&pool).await?;
    Ok(print("The database is ready for this version.")?)
}
