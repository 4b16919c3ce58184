//! The tables in which imports leave their answers, and what each file made.

use events::EnvironmentId;
use imports::{Import, Layout, Precedents};
use manifests::Digest;
use sqlx::{PgPool, Result};

/// How many of a game's most recent layouts are recalled. An older one is asked about again.
const LAYOUTS_RECALLED: i64 = 500;

/// What earlier imports left. The caller fills in `drafted`, which only the state knows.
pub async fn recall(db: &PgPool, environment: &EnvironmentId) -> Result<Precedents> {
    let game = environment.game.as_str();
    let name = environment.name.as_str();
    let layouts = sqlx::query_scalar!(
        "SELECT layout FROM import_layouts WHERE game = $1 ORDER BY used_at DESC LIMIT $2",
        game,
        LAYOUTS_RECALLED
    );
    let layouts = layouts.fetch_all(db).await?;
    let layouts = layouts.iter().filter_map(|json| serde_json::from_str(json).ok()).collect();
    let mut precedents = Precedents { layouts, ..Precedents::default() };
    let sources = sqlx::query!(
        r#"SELECT family, file, array_agg(ref) AS "refs!" FROM import_sources
           WHERE game = $1 AND environment = $2 GROUP BY family, file"#,
        game,
        name
    );
    for row in sources.fetch_all(db).await? {
        let refs = row.refs.iter().filter_map(|reference| reference.parse().ok());
        let sources = precedents.sources.entry(row.family).or_default();
        sources.0.extend(refs.map(|reference| (reference, row.file.clone())));
    }
    Ok(precedents)
}

/// What one import leaves for later imports to recall.
pub struct Memo {
    layout: Option<Layout>,
    family: String,
    file: Digest,
    refs: Vec<String>,
}

impl Memo {
    pub fn of(import: &Import, file: &[u8]) -> Self {
        Self {
            layout: import.layout.clone(),
            family: import.family.clone(),
            file: Digest::of(file),
            refs: import.refs().iter().map(ToString::to_string).collect(),
        }
    }
}

pub async fn remember(db: &PgPool, environment: &EnvironmentId, memo: Memo) -> Result<()> {
    let game = environment.game.as_str();
    let name = environment.name.as_str();
    if let Some(layout) = &memo.layout {
        sqlx::query!(
            "INSERT INTO import_layouts VALUES ($1, $2, $3)
             ON CONFLICT (game, headings) DO UPDATE SET layout = excluded.layout, used_at = now()",
            game,
            layout.key(),
            manifests::json::canonical(layout)
        )
        .execute(db)
        .await?;
    }
    // The rows are written in the order of their refs, so that two imports at once cannot deadlock.
    sqlx::query!(
        "INSERT INTO import_sources SELECT $1, $2, $3, ref, $4 FROM unnest($5::text[]) AS ref ORDER BY ref
         ON CONFLICT (game, environment, family, ref) DO UPDATE SET file = excluded.file",
        game,
        name,
        memo.family,
        memo.file.short(),
        &memo.refs
    )
    .execute(db)
    .await?;
    Ok(())
}
