//! SQL against a node's private Postgres, as an operator or an analyst would run it.

use std::path::{Path, PathBuf};

use events::{Actor, Event, Hash, store};
use projections::State;
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row};
use tokio::runtime::{Builder, Runtime};

/// One connection, so that a test can hold a transaction open.
pub struct Database {
    url: String,
    connection: PgConnection,
    runtime: Runtime,
}

impl Database {
    pub fn at(socket_folder: &Path) -> Self {
        let folder = socket_folder.display();
        Self::connect(&format!("postgres://almanac@localhost:5432/postgres?host={folder}"))
    }

    pub fn connect(url: &str) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let connection = runtime.block_on(PgConnection::connect(url)).unwrap();
        Self { url: url.into(), connection, runtime }
    }

    pub fn url(&self) -> String {
        self.url.clone()
    }

    pub fn socket(&self) -> PathBuf {
        Path::new(self.url.split_once("?host=").unwrap().1).join(".s.PGSQL.5432")
    }

    /// Runs `sql`, and gives the first column of each row as text.
    pub fn try_run(&mut self, sql: &str) -> sqlx::Result<Vec<String>> {
        let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut self.connection);
        Ok(self.runtime.block_on(rows)?.iter().map(|row| row.get_unchecked(0)).collect())
    }

    #[track_caller]
    pub fn run(&mut self, sql: &str) -> Vec<String> {
        self.try_run(sql).unwrap()
    }

    /// Appends an event as another version of Almanac would.
    pub fn append(&self, event: &Event) {
        self.runtime.block_on(async {
            let mut connection = PgConnection::connect(&self.url).await.unwrap();
            let (mut transaction, head) = store::lock(&mut connection).await.unwrap();
            let mut state = State::default();
            while state.size() < head.size {
                for record in store::read(&mut *transaction, state.size()..head.size).await.unwrap()
                {
                    state.fold(&record.open().unwrap()).unwrap();
                }
            }
            let record = state.seal(event, Actor::System, head.clock, Hash([0; 32]));
            state.fold(&record.open().unwrap()).unwrap();
            store::append(&mut transaction, &[record], &state.tree).await.unwrap();
            transaction.commit().await.unwrap();
        });
    }

    /// Waits until a node is queueing for the head of the log.
    pub fn wait_for_a_blocked_writer(&mut self) {
        let blocked = "SELECT pid FROM pg_locks WHERE NOT granted";
        super::eventually("a writer waits for the head", || self.run(blocked).pop());
    }
}
