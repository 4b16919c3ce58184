//! One running Almanac process: all that a request can reach.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use events::{Actor, Command, store};
use serde_json::Value;
use sqlx::PgPool;
use sqlx::postgres::PgConnectOptions;

use crate::delivery::{self, Delivery};
use crate::http::Traffic;
use crate::keys::{self, Keys};
use crate::log_copy::LogCopy;
use crate::people::directory;
use crate::people::token_uses::{self, TokenUses};
use crate::public::PublicPages;
use crate::settings::Settings;
use crate::writer::{Order, Part, Writer};
use crate::{demo, postgres, timed, webhooks};

pub struct Node {
    pub pool: PgPool,
    pub writer: Writer,
    pub keys: Keys,
    pub delivery: Delivery,
    pub public_pages: PublicPages,
    pub token_uses: TokenUses,
    pub traffic: Traffic,
    pub settings: Settings,
    /// Whether anyone may sign in with one click.
    pub is_demo: bool,
}

/// Where a node keeps things.
pub struct Places {
    pub database: PgConnectOptions,
    pub data: PathBuf,
    pub keys: PathBuf,
}

impl Node {
    /// Migrates the database, folds the log, and starts the log if it is empty.
    pub async fn start(
        places: Places,
        settings: Settings,
        part: Part,
        is_demo: bool,
    ) -> Result<Arc<Self>> {
        let writes = part == Part::Writer;
        let [own, pool] = [1, if writes { 10 } else { 4 }]
            .map(|size| postgres::pool(places.database.clone(), size));
        let reached = postgres::reach(&places.database).await;
        if is_demo && reached.is_ok() {
            demo::require_own_database(&pool).await?;
        }
        let (copy, state) =
            LogCopy::open(&places.data, |it| Keys::of_log(it, &places.keys, writes).is_ok())?;
        let reaches_postgres = match reached {
            Err(error) if !is_demo && state.size() > 0 && postgres::is_outage(&error) => {
                tracing::warn!(
                    error = format!("{error:#}"),
                    "serving from this node's copy of the log"
                );
                false
            }
            other => other.map(|()| true)?,
        };
        let writer =
            Writer::start([own, pool.clone()], (copy, state), part, reaches_postgres).await?;
        if writes && writer.state().size() == 0 {
            let start = Command::StartLog(keys::create(&places.keys, is_demo)?);
            writer.execute(Order::new(Actor::System, start, |_| Value::Null)).await?;
        }
        let state = writer.state();
        ensure!(!is_demo || state.identity.as_ref().is_some_and(|it| it.demo), demo::NOT_A_DEMO);
        let (keys, traffic) =
            (Keys::of_log(&state, &places.keys, writes)?, Traffic::new(settings.rate_limit));
        let (delivery, public_pages, token_uses) = Default::default();
        let node = Arc::new(Self {
            pool,
            writer,
            keys,
            delivery,
            public_pages,
            token_uses,
            traffic,
            settings,
            is_demo,
        });
        node.start_tasks();
        Ok(node)
    }

    pub fn can_write(&self) -> bool {
        self.keys.log.is_some()
    }

    fn start_tasks(self: &Arc<Self>) {
        tokio::spawn(delivery::keeper::run(self.clone()));
        tokio::spawn(delivery::fleet::run(self.clone()));
        if self.can_write() {
            tokio::spawn(sweep(self.pool.clone()));
            tokio::spawn(timed::run(self.clone()));
            tokio::spawn(token_uses::run(self.clone()));
            tokio::spawn(webhooks::courier::run(self.clone()));
            tokio::spawn(webhooks::windows::run(self.clone()));
        }
    }
}

/// Deletes rows that have expired. Sign-ins and links do not wait for it: their readers check the expiry.
async fn sweep(pool: PgPool) {
    loop {
        if let Err(error) = tokio::try_join!(
            store::sweep_answers(&pool),
            directory::sweep(&pool),
            delivery::fleet::sweep(&pool),
            webhooks::store::sweep(&pool)
        ) {
            tracing::warn!(%error, "could not delete expired rows");
        }
        tokio::time::sleep(Duration::from_secs(3600)).await;
    }
}
