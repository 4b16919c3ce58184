//! The console's sign-ins: a row in Postgres, and a cookie that scripts cannot read.

use axum::http::{HeaderMap, header};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use events::UserId;
use manifests::Digest;
use sqlx::{PgPool, Result};

use crate::secret::Secret;

const COOKIE: &str = "almanac_session";
const LIFETIME_DAYS: i32 = 14;

/// Signs `user` in, and gives the value of `Set-Cookie`.
pub async fn open(db: &PgPool, user: UserId, request: &HeaderMap) -> Result<String> {
    let secret = Secret::generate();
    sqlx::query!(
        "INSERT INTO sessions VALUES ($1, $2, now() + make_interval(days => $3))",
        &secret.hash().0[..],
        user.0.cast_signed(),
        LIFETIME_DAYS,
    )
    .execute(db)
    .await?;
    Ok(cookie(secret.reveal(), Duration::days(LIFETIME_DAYS.into()), request))
}

/// Signs out whoever sent `request`, and gives the value of `Set-Cookie`.
pub async fn close(db: &PgPool, request: &HeaderMap) -> Result<String> {
    if let Some(secret) = presented(request) {
        sqlx::query!("DELETE FROM sessions WHERE secret_hash = $1", &secret.0[..])
            .execute(db)
            .await?;
    }
    Ok(cookie(String::new(), Duration::ZERO, request))
}

/// Who the cookie of `request` belongs to.
pub async fn user(db: &PgPool, request: &HeaderMap) -> Result<Option<UserId>> {
    let Some(secret) = presented(request) else { return Ok(None) };
    let id = sqlx::query_scalar!(
        "SELECT person FROM sessions WHERE secret_hash = $1 AND expires_at > now()",
        &secret.0[..],
    );
    Ok(id.fetch_optional(db).await?.map(|id| UserId(id.cast_unsigned())))
}

fn presented(request: &HeaderMap) -> Option<Digest> {
    let headers = request.get_all(header::COOKIE).into_iter();
    let texts = headers.map(|header| String::from_utf8_lossy(header.as_bytes()));
    let mut cookies = texts.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == COOKIE).map(|cookie| Digest::of(cookie.value()))
}

/// Almanac speaks plain HTTP, so only the browser's own `Origin` shows that a proxy adds TLS.
fn cookie(value: String, lifetime: Duration, request: &HeaderMap) -> String {
    let origin = request.get(header::ORIGIN);
    Cookie::build((COOKIE, value))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(origin.is_some_and(|origin| origin.as_bytes().starts_with(b"https:")))
        .max_age(lifetime)
        .to_string()
}
