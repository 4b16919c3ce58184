//! One running Almanac process: all that a request can reach.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use events::{Actor, Command, store};
use serde_json::Value;
use sqlx::PgPool;
use sqlx::postgres::PgConnectOptions;

use crate::delivery::{self, Delivery};
use crate::keys::Keys;
use crate::people::directory;
use crate::people::token_uses::{self, TokenUses};
use crate::public::PublicPages;
use crate::settings::Settings;
use crate::writer::{Order, Part, Writer};
use crate::{demo, history, postgres, timed, webhooks};

pub struct Node {
    pub pool: PgPool,
    pub writer: Writer,
    pub keys: Keys,
    pub delivery: Delivery,
    pub public_pages: PublicPages,
    pub token_uses: TokenUses,
    pub settings: Settings,
    /// Whether anyone may sign in with one click.
    pub is_demo: bool,
}

impl Node {
    /// Migrates the database, folds the log, and starts the log if it is empty.
    pub async fn start(
        database: PgConnectOptions,
        keys: &Path,
        settings: Settings,
        is_demo: bool,
    ) -> Result<Arc<Self>> {
        let pool = postgres::connect(database.clone(), 10).await?;
        if is_demo {
            demo::require_own_database(&pool).await?;
        }
        postgres::migrate(&pool).await?;
        let writer =
            Writer::start(postgres::connect(database, 1).await?, pool.clone(), Part::Writer)
                .await?;
        // A halted node cannot fold the whole log, and must leave the tables to those that can.
        if writer.halted().is_none() {
            let replayed = history::rebuild_read_models(&pool, false).await;
            if replayed.context("could not rebuild the read models")? > 0 {
                tracing::info!("rebuilt the read models from the log");
            }
        }
        if writer.state().size() == 0 {
            let start = Command::StartLog(Keys::create(keys, is_demo)?);
            writer.execute(Order::new(Actor::System, start, |_| Value::Null)).await?;
        }
        let Some(identity) = writer.state().identity.clone() else {
            bail!("the log does not begin with log.started");
        };
        ensure!(identity.demo || !is_demo, demo::NOT_A_DEMO);
        tokio::spawn(sweep(pool.clone()));
        let node =
            Self::delivering(pool, writer, Keys::of_log(identity, keys, true)?, settings, is_demo);
        tokio::spawn(timed::run(node.clone()));
        tokio::spawn(token_uses::run(node.clone()));
        tokio::spawn(webhooks::courier::run(node.clone()));
        tokio::spawn(webhooks::windows::run(node.clone()));
        Ok(node)
    }

    /// A node that only reads, from the primary or from a streaming replica.
    pub async fn start_delivery_only(
        database: PgConnectOptions,
        keys: &Path,
        settings: Settings,
    ) -> Result<Arc<Self>> {
        let pool = postgres::connect(database.clone(), 4).await?;
        let no_log = "a delivery node needs a database that a full node has started";
        let writer =
            Writer::start(postgres::connect(database, 1).await?, pool.clone(), Part::Follower)
                .await
                .context(no_log)?;
        let identity = writer.state().identity.clone().context(no_log)?;
        Ok(Self::delivering(pool, writer, Keys::of_log(identity, keys, false)?, settings, false))
    }

    pub fn can_write(&self) -> bool {
        self.keys.log.is_some()
    }

    fn delivering(
        pool: PgPool,
        writer: Writer,
        keys: Keys,
        settings: Settings,
        is_demo: bool,
    ) -> Arc<Self> {
        let (delivery, public_pages, token_uses) = Default::default();
        let node = Arc::new(Self {
            pool,
            writer,
            keys,
            delivery,
            public_pages,
            token_uses,
            settings,
            is_demo,
        });
        tokio::spawn(delivery::keeper::run(node.clone()));
        tokio::spawn(delivery::fleet::run(node.clone()));
        node
    }
}

/// Deletes rows that have expired. Nothing depends on it: readers check the expiry themselves.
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
