//! Asks Postgres the time every second, on a connection that does nothing else. So a node knows
//! whether Postgres answers even while its writer waits, and whether their clocks agree.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, PgConnection};
use tokio::sync::{Mutex, watch};

use super::timeouts::within;
use crate::clock;

const INTERVAL: Duration = Duration::from_secs(1);
const SILENCE_SECONDS: u32 = 5;

#[derive(Clone, Copy, PartialEq)]
enum Contact {
    /// Postgres answered the most recent query.
    Answers,
    /// The most recent query failed, as happens when Postgres is down or has no connection to spare.
    Refuses,
    /// The most recent query got no answer at all, so queries on other connections will get none either.
    Silent,
}

pub struct Heartbeat {
    options: PgConnectOptions,
    /// The node's data folder, where a wrong clock is noted.
    data: PathBuf,
    connection: Mutex<Option<PgConnection>>,
    contact: watch::Sender<Contact>,
}

impl Heartbeat {
    /// If Postgres `was_reached`, this compares the two clocks once before it returns.
    pub async fn start(options: &PgConnectOptions, data: PathBuf, was_reached: bool) -> Arc<Self> {
        clock::recall(&data);
        let heartbeat = Self {
            options: options.clone().disable_statement_logging(),
            data,
            connection: Mutex::default(),
            contact: watch::Sender::new(if was_reached {
                Contact::Answers
            } else {
                Contact::Refuses
            }),
        };
        if was_reached {
            heartbeat.beat().await;
        }
        heartbeat.into()
    }

    pub async fn run(self: Arc<Self>) {
        let mut clock_was_wrong = false;
        loop {
            match clock::fault() {
                Some(why) if !clock_was_wrong => tracing::error!(why, "going by the earlier clock"),
                None if clock_was_wrong => tracing::info!("the clocks agree again"),
                _ => {}
            }
            clock_was_wrong = clock::fault().is_some();
            if let Err(error) = clock::remember(&self.data) {
                tracing::debug!(%error, "could not note how the clocks differ");
            }
            tokio::time::sleep(INTERVAL).await;
            self.beat().await;
        }
    }

    /// Whether Postgres answered the most recent heartbeat.
    pub fn is_answered(&self) -> bool {
        *self.contact.borrow() == Contact::Answers
    }

    /// The outcome of `work`, unless Postgres is silent or falls silent first.
    pub async fn unless_silent<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut contact = self.contact.subscribe();
        tokio::select! {
            biased;
            _ = contact.wait_for(|contact| *contact == Contact::Silent) => None,
            outcome = work => Some(outcome),
        }
    }

    async fn beat(&self) {
        let (contact, why) = match within(SILENCE_SECONDS, self.ask_the_time()).await {
            Some(Ok(())) => (Contact::Answers, String::new()),
            Some(Err(error)) => (Contact::Refuses, error.to_string()),
            None => (Contact::Silent, format!("no answer for {SILENCE_SECONDS} seconds")),
        };
        match (self.contact.send_replace(contact) == Contact::Answers, contact == Contact::Answers)
        {
            (true, false) => tracing::warn!(error = why, "Postgres cannot be reached"),
            (false, true) => tracing::info!("reached Postgres"),
            _ => {}
        }
    }

    /// Tells `clock` what time Postgres has. A connection that fails is dropped, and the next beat opens another.
    async fn ask_the_time(&self) -> sqlx::Result<()> {
        let mut kept = self.connection.lock().await;
        let mut connection = match kept.take() {
            Some(connection) => connection,
            None => self.options.connect().await?,
        };
        let asked = Instant::now();
        let time = sqlx::query_scalar!(r#"SELECT clock_timestamp() AS "time!""#);
        clock::hear(time.fetch_one(&mut connection).await?, asked);
        *kept = Some(connection);
        Ok(())
    }
}
