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
        "INSERT INTO people (id, name, email, password_hash, identity) VALUES ($1, $2, $3, $4, $5)",
        user.0.cast_signed(),
        profile.name.trim(),
        profile.email,
        profile.password_hash,
        profile.identity,
    )
    .execute(&mut *db)
    .await?;
    match profile.invitation {
        Some(secret) => invite(db, Some(user), secret).await,
        None => Ok(()),
    }
}

/// Deletes a person. Their links and sign-ins go with them, and so does the hash of their email
/// that counts guesses.
pub async fn erase(db: &mut PgConnection, user: UserId) -> Result<()> {
    sqlx::query!(
        "WITH erased AS (DELETE FROM people WHERE id = $1 RETURNING email)
         DELETE FROM password_attempts USING erased
         WHERE email_hash = sha256(convert_to(lower(email), 'UTF8'))",
        user.0.cast_signed(),
    )
    .execute(db)
    .await?;
    Ok(())
}

pub fn is_email_taken(error: &sqlx::Error) -> bool {
    error.as_database_error().and_then(|error| error.constraint()) == Some("one_person_per_email")
}

/// Those of `users` who have not been erased, in the order of their ids.
pub async fn people(db: &PgPool, users: &[UserId]) -> Result<Vec<Person>> {
    let ids: Vec<_> = users.iter().map(|user| user.0.cast_signed()).collect();
    let rows = sqlx::query!(
        r#"SELECT id, name, email, password_hash IS NULL AND identity IS NULL AS "invited!"
           FROM people WHERE id = ANY($1) ORDER BY id"#,
        &ids,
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
    Ok(people(db, &[user]).await?.pop())
}

/// Who has this email, with their password's hash if they have one.
pub async fn credentials(db: &PgPool, email: &str) -> Result<Option<(UserId, Option<String>)>> {
    let row =
        sqlx::query!("SELECT id, password_hash FROM people WHERE lower(email) = lower($1)", email);
    Ok(row.fetch_optional(db).await?.map(|row| (UserId(row.id.cast_unsigned()), row.password_hash)))
}

/// Replaces a password, and ends the person's sign-ins, since a stolen one may be the reason for
/// the change.
pub async fn set_password(db: impl PgExecutor<'_>, user: UserId, hash: &str) -> Result<()> {
    sqlx::query!(
        "WITH ended AS (DELETE FROM sessions WHERE person = $1)
         UPDATE people SET password_hash = $2 WHERE id = $1",
        user.0.cast_signed(),
        hash,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Stores a link that sets a new password, good for an hour.
pub async fn offer_recovery(db: &PgPool, user: UserId, secret: Digest) -> Result<()> {
    sqlx::query!(
        "INSERT INTO invitations VALUES ($1, $2, true, now() + interval '1 hour')
         ON CONFLICT (person) DO UPDATE
         SET secret_hash = $1, recovers = true, expires_at = excluded.expires_at",
        &secret.0[..],
        user.0.cast_signed(),
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Stores a one-time link, in place of the person's last. With no person, it is a set-up link.
pub async fn invite(db: impl PgExecutor<'_>, user: Option<UserId>, secret: Digest) -> Result<()> {
    sqlx::query!(
        "INSERT INTO invitations (secret_hash, person) VALUES ($1, $2)
         ON CONFLICT (person) DO UPDATE
         SET secret_hash = excluded.secret_hash, recovers = false, expires_at = excluded.expires_at",
        &secret.0[..],
        user.map(|user| user.0.cast_signed()),
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Whether `join` would take this link.
pub async fn is_open_invitation(db: &PgPool, secret: Digest) -> Result<bool> {
    let row = sqlx::query!(
        "SELECT id FROM invitations JOIN people ON person = id
         WHERE secret_hash = $1 AND expires_at > now()
             AND (recovers OR password_hash IS NULL AND identity IS NULL)",
        &secret.0[..],
    );
    Ok(row.fetch_optional(db).await?.is_some())
}

pub async fn is_setup_link(db: &PgPool, secret: Digest) -> Result<bool> {
    let row = sqlx::query!(
        "SELECT expires_at FROM invitations
         WHERE secret_hash = $1 AND person IS NULL AND expires_at > now()",
        &secret.0[..],
    );
    Ok(row.fetch_optional(db).await?.is_some())
}

/// Spends a link on a password, and says whose it was. An invitation is void once its person has
/// any way in.
pub async fn join(db: &PgPool, secret: Digest, password_hash: &str) -> Result<Option<UserId>> {
    let mut transaction = db.begin().await?;
    let id = sqlx::query_scalar!(
        "DELETE FROM invitations USING people
         WHERE secret_hash = $1 AND person = id AND expires_at > now()
             AND (recovers OR password_hash IS NULL AND identity IS NULL)
         RETURNING id",
        &secret.0[..],
    );
    let Some(id) = id.fetch_optional(&mut *transaction).await? else { return Ok(None) };
    let user = UserId(id.cast_unsigned());
    set_password(&mut *transaction, user, password_hash).await?;
    transaction.commit().await?;
    Ok(Some(user))
}

pub async fn sweep(db: &PgPool) -> Result<()> {
    sqlx::query!(
        "WITH sessions AS (DELETE FROM sessions WHERE expires_at <= now()),
             attempts AS (DELETE FROM password_attempts WHERE not_before < now() - interval '1 day')
         DELETE FROM invitations WHERE expires_at <= now()"
    )
    .execute(db)
    .await?;
    Ok(())
}
