//! When each token was last used. A request only notes it in memory, so a poll costs no query.

use std::collections::{HashMap, HashSet};
use std::sync::{PoisonError, RwLock};

use events::TokenId;
use manifests::time::Instant;
use sqlx::{PgPool, Result};

/// The tokens that have been used since the last flush.
#[derive(Default)]
pub struct TokenUses(RwLock<HashSet<TokenId>>);

impl TokenUses {
    pub fn note(&self, token: TokenId) {
        let is_noted = self.0.read().unwrap_or_else(PoisonError::into_inner).contains(&token);
        if !is_noted {
            self.0.write().unwrap_or_else(PoisonError::into_inner).insert(token);
        }
    }

    /// When each token was last used, on any node.
    pub async fn latest(&self, db: &PgPool) -> Result<HashMap<TokenId, Instant>> {
        self.flush(db).await?;
        let rows = sqlx::query!("SELECT token, last_used_at FROM token_uses").fetch_all(db).await?;
        Ok(rows
            .into_iter()
            .map(|row| (TokenId(row.token.cast_unsigned()), row.last_used_at))
            .collect())
    }

    pub async fn flush(&self, db: &PgPool) -> Result<()> {
        let used = std::mem::take(&mut *self.0.write().unwrap_or_else(PoisonError::into_inner));
        let ids: Vec<_> = used.iter().map(|token| token.0.cast_signed()).collect();
        if ids.is_empty() {
            return Ok(());
        }
        // The rows are written in order, so that two nodes cannot deadlock.
        let upsert = sqlx::query!(
            "INSERT INTO token_uses SELECT token, now() FROM unnest($1::bigint[]) AS token
             ORDER BY token ON CONFLICT (token) DO UPDATE SET last_used_at = now()",
            &ids,
        );
        upsert
            .execute(db)
            .await
            .map(drop)
            .inspect_err(|_| used.iter().for_each(|token| self.note(*token)))
    }
}
