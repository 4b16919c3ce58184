//! A backup is a zip of `backup.json`, `keys/`, and under `tables/`, Postgres's `COPY` text of each table.

use events::Hash;
use manifests::time::Instant;
use serde::{Deserialize, Serialize};

mod load;
mod loss;
mod runs;
mod safeguards;
mod save;

pub use load::{load, open};
pub use loss::Loss;
pub use save::save;

const FORMAT: u32 = 1;
const LABEL_FILE: &str = "backup.json";

/// The tables in a backup, each after the tables that it refers to. The others hold only sign-ins, wrong guesses,
/// the fleet view, the pace of webhooks, or what follows from the log.
const TABLES: [&str; 17] = [
    "events",
    "idempotency",
    "people",
    "invitations",
    "token_uses",
    "histograms",
    "artwork",
    "webhooks",
    "webhooks_off",
    "webhook_deliveries",
    "drive_files",
    "import_layouts",
    "import_sources",
    "outcomes",
    "saved_views",
    "templates",
    "codes",
];

#[derive(Serialize, Deserialize)]
pub struct Label {
    format: u32,
    /// The last migration that had been applied.
    migration: i64,
    pub time: Instant,
    pub size: u64,
    root: Hash,
}

#[test]
fn every_table_is_backed_up_or_known_not_to_need_it() {
    let scripts = crate::postgres::MIGRATIONS.iter().map(|migration| migration.sql.as_str());
    let created = scripts
        .flat_map(|script| script.split("CREATE TABLE ").skip(1))
        .filter_map(|definition| definition.split(' ').next());
    let left_out: Vec<_> = created.filter(|table| !TABLES.contains(table)).collect();
    assert_eq!(
        left_out,
        [
            "log_head",
            "sessions",
            "password_attempts",
            "webhook_turns",
            "read_models",
            "code_guesses"
        ]
    );
}
