//! One running Almanac process: all that a request can reach.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use events::{Actor, Command, store};
use serde_json::Value;
use sqlx::PgPool;
use sqlx::postgres::PgConnectOptions;

use crate::charity::rereading::{self, FilesRead};
use crate::delivery::{self, Delivery};
use crate::http::Traffic;
use crate::keys::{self, Keys};
use crate::log_copy::LogCopy;
use crate::people::directory;
use crate::people::token_uses::{self, TokenUses};
use crate::postgres::Heartbeat;
use crate::public::PublicPages;
use crate::settings::Settings;
use crate::tasks::{Importance, Tasks};
use crate::writer::{Order, Part, Writer};
use crate::{demo, hindrances, postgres, timed, webhooks};

pub struct Node {
    pub pool: PgPool,
    pub writer: Writer,
    pub heartbeat: Arc<Heartbeat>,
    pub tasks: Tasks,
    pub keys: Keys,
    pub delivery: Delivery,
    pub public_pages: PublicPages,
    pub files_read: FilesRead,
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
        let pool = postgres::pool(places.database.clone(), if writes { 10 } else { 4 });
        let reached = postgres::reach(&places.database).await;
        if is_demo && reached.is_ok() {
            demo::require_own_database(&pool).await?;
        }
        let (mut copy, mut state) =
            LogCopy::open(&places.data, |it| Keys::of_log(it, &places.keys, writes).is_ok())?;
        let was_reached = reached.is_ok();
        match reached {
            Ok(()) => state = copy.mend(&pool, state).await?,
            Err(error) if is_demo || !postgres::is_outage(&error) => return Err(error),
            Err(error) => match copy.shortfall() {
                Some(why) => return Err(error.context(why)),
                None if state.size() == 0 => return Err(error),
                None => tracing::warn!(
                    error = format!("{error:#}"),
                    "serving from this node's copy of the log"
                ),
            },
        }
        let is_unmended = copy.is_damaged();
        let tasks = Tasks::default();
        let heartbeat = Heartbeat::start(&places.database, places.data, was_reached).await;
        tasks.spawn("heartbeat", Importance::Vital, &heartbeat, Heartbeat::run);
        let writer =
            Writer::start(pool.clone(), (copy, state), part, heartbeat.clone(), &tasks).await?;
        if let Some(why) = writer.halted().filter(|_| is_unmended) {
            bail!("this node's copy of the log is damaged, and it cannot catch up: {why}");
        }
        if writes && writer.state().size() == 0 {
            let start = Command::StartLog(keys::create(&places.keys, is_demo)?);
            writer.execute(Order::new(Actor::System, start, |_| Value::Null)).await?;
        }
        let state = writer.state();
        ensure!(!is_demo || state.identity.as_ref().is_some_and(|it| it.demo), demo::NOT_A_DEMO);
        let keys = Keys::of_log(&state, &places.keys, writes)?;
        let traffic = Traffic::new(settings.rate_limit);
        let (delivery, public_pages, token_uses) = Default::default();
        let node = Arc::new(Self {
            pool,
            writer,
            heartbeat,
            tasks,
            keys,
            delivery,
            public_pages,
            files_read: FilesRead::default(),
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
        use Importance::{Secondary, Vital};
        self.tasks.spawn("snapshots", Vital, self, delivery::keeper::run);
        self.tasks.spawn("fleet", Secondary, self, delivery::fleet::run);
        if self.can_write() {
            self.tasks.spawn("sweep", Secondary, &self.pool, sweep);
            self.tasks.spawn("timed changes", Secondary, self, timed::run);
            self.tasks.spawn("hindrances", Secondary, self, hindrances::run);
            self.tasks.spawn("rereading", Secondary, self, rereading::run);
            self.tasks.spawn("token uses", Secondary, self, token_uses::run);
            self.tasks.spawn("webhook deliveries", Secondary, self, webhooks::courier::run);
            self.tasks.spawn("webhook windows", Secondary, self, webhooks::windows::run);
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
