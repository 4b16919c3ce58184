//! The tables of people and of their one-time links.

use events::UserId;
use manifests::Digest;
use sqlx::{PgConnection, PgExecutor, PgPool, Result};

use super::Profile;

pub struct Person {
    pub id: UserId,
    pub name: String,
    pub email: String,
    pub invited: bool,
}

pub async fn add(db: &mut PgConnection, user: UserId, profile: &Profile) -> Result<()> {
    sqlx::query!(
        "INSERT INTO people (id, name, email, password_hash) VALUES ($1, $2, $3, $4)",
        user.0.cast_signed(),
        profile.name.trim(),
        profile.email,
        profile.password_hash,
    )
    .execute(&mut *db)
    .await?;
    match profile.invitation {
        Some(secret) => invite(db, Some(user), secret).await,
        None => Ok(()),
    }
}

pub fn is_email_taken(error: &sqlx::Error) -> bool {
    error.as_database_error().and_then(|it| it.constraint()) == Some("one_person_per_email")
}

/// Up to `limit` people, from the id `first` on.
pub async fn people(db: &PgPool, first: UserId, limit: i64) -> Result<Vec<Person>> {
    let rows = sqlx::query!(
        r#"SELECT id, name, email, password_hash IS NULL AS "invited!" FROM people
           WHERE id >= $1 ORDER BY id LIMIT $2"#,
        first.0.cast_signed(),
        limit,
    );
    let people = rows.fetch_all(db).await?.into_iter().map(|row| Person {
        id: UserId(row.id.cast_unsigned()),
        name: row.name,
        email: row.email,
        invited: row.invited,
    });
    Ok(people.collect())
}

pub async fn person(db: &PgPool, user: UserId) -> Result<Option<Person>> {
    Ok(people(db, user, 1).await?.pop().filter(|person| person.id == user))
}

/// Who has this email and a password, with the password's hash.
pub async fn credentials(db: &PgPool, email: &str) -> Result<Option<(UserId, String)>> {
    let row =
        sqlx::query!("SELECT id, password_hash FROM people WHERE lower(email) = lower($1)", email);
    let row = row.fetch_optional(db).await?;
    Ok(row.and_then(|row| Some((UserId(row.id.cast_unsigned()), row.password_hash?))))
}

/// Stores a one-time link, in place of the person's last. With no person, it is a set-up link.
pub async fn invite(db: impl PgExecutor<'_>, user: Option<UserId>, secret: Digest) -> Result<()> {
    sqlx::query!(
        "INSERT INTO invitations (secret_hash, person) VALUES ($1, $2)
         ON CONFLICT (person) DO UPDATE
         SET secret_hash = excluded.secret_hash, expires_at = excluded.expires_at",
        &secret.0[..],
        user.map(|user| user.0.cast_signed()),
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn is_setup_link(db: &PgPool, secret: Digest) -> Result<bool> {
    let row = sqlx::query!(
        "SELECT expires_at FROM invitations
         WHERE secret_hash = $1 AND person IS NULL AND expires_at > now()",
        &secret.0[..],
    );
    Ok(row.fetch_optional(db).await?.is_some())
}

/// Spends an invitation on a first password, and says whose it was.
pub async fn join(db: &PgPool, secret: Digest, password_hash: &str) -> Result<Option<UserId>> {
    let id = sqlx::query_scalar!(
        "WITH spent AS (
             DELETE FROM invitations
             WHERE secret_hash = $1 AND person IS NOT NULL AND expires_at > now()
             RETURNING person
         )
         UPDATE people SET password_hash = $2 FROM spent
         WHERE id = spent.person AND password_hash IS NULL RETURNING id",
        &secret.0[..],
        password_hash,
    );
    Ok(id.fetch_optional(db).await?.map(|id| UserId(id.cast_unsigned())))
}

pub async fn sweep(db: &PgPool) -> Result<()> {
    sqlx::query!(
        "WITH sessions AS (DELETE FROM sessions WHERE expires_at <= now())
         DELETE FROM invitations WHERE expires_at <= now()"
    )
    .execute(db)
    .await?;
    Ok(())
}
