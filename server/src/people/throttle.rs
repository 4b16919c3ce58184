//! Slows the guessing of a password, on all nodes together.
//!
//! Five attempts in a row are free. The wait then starts at 15 seconds and doubles up to 15 minutes.

use sqlx::{PgPool, Result};

/// Counts an attempt before it is judged, so that guesses sent at once cannot share a turn. If it
/// is too soon, gives the seconds to wait instead.
pub async fn take_turn(db: &PgPool, email: &str) -> Result<Result<(), u32>> {
    let wait = sqlx::query_scalar!(
        r#"WITH email AS (SELECT sha256(convert_to(lower($1), 'UTF8')) AS hash),
           turn AS (
               INSERT INTO password_attempts AS old SELECT hash, 1, now() FROM email
               ON CONFLICT (email_hash) DO UPDATE
               SET attempts = old.attempts + 1, not_before = now() + interval '1 second' *
                   CASE WHEN old.attempts < 4 THEN 0
                        ELSE least(900, 15 * 2 ^ least(old.attempts - 4, 6)) END
               WHERE old.not_before <= clock_timestamp()
               RETURNING 1
           )
           SELECT greatest(1, ceil(extract(epoch FROM not_before - now())))::integer AS "wait!"
           FROM email LEFT JOIN password_attempts ON email_hash = hash
           WHERE NOT EXISTS (SELECT FROM turn)"#,
        email,
    );
    Ok(wait.fetch_optional(db).await?.map_or(Ok(()), |wait| Err(wait.unsigned_abs())))
}

pub async fn forget(db: &PgPool, email: &str) -> Result<()> {
    sqlx::query!(
        "DELETE FROM password_attempts WHERE email_hash = sha256(convert_to(lower($1), 'UTF8'))",
        email
    )
    .execute(db)
    .await?;
    Ok(())
}
