//! The console's sign-ins: a row in Postgres, and a cookie that scripts cannot read.

use axum::http::{HeaderMap, header};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use events::UserId;
use manifests::Digest;
use sqlx::Result;

use super::People;
use crate::secret::Secret;

const SESSION: &str = "almanac_session";

/// Browsers let no other host, and no page on plain HTTP, set a cookie with this prefix.
const OWN_HOST: &str = "__Host-";

pub const WITH_A_PASSWORD: Duration = Duration::days(14);

/// Signs `user` in, and gives the value of `Set-Cookie`.
pub async fn open(
    people: &People,
    user: UserId,
    lifetime: Duration,
    request: &HeaderMap,
) -> Result<String> {
    let secret = Secret::generate();
    sqlx::query!(
        "INSERT INTO sessions VALUES ($1, $2, now() + make_interval(secs => $3))",
        &secret.hash().0[..],
        user.0.cast_signed(),
        lifetime.as_seconds_f64(),
    )
    .execute(&people.db)
    .await?;
    Ok(set_cookie(people, request, SESSION, secret.reveal(), lifetime))
}

/// Signs out whoever sent `request`, and gives the value of `Set-Cookie`.
pub async fn close(people: &People, request: &HeaderMap) -> Result<String> {
    if let Some(secret) = cookie(people, request, SESSION).map(Digest::of) {
        sqlx::query!("DELETE FROM sessions WHERE secret_hash = $1", &secret.0[..])
            .execute(&people.db)
            .await?;
    }
    Ok(set_cookie(people, request, SESSION, String::new(), Duration::ZERO))
}

/// Who the cookie of `request` belongs to.
pub async fn user(people: &People, request: &HeaderMap) -> Result<Option<UserId>> {
    let Some(secret) = cookie(people, request, SESSION).map(Digest::of) else { return Ok(None) };
    let id = sqlx::query_scalar!(
        "SELECT person FROM sessions WHERE secret_hash = $1 AND expires_at > now()",
        &secret.0[..],
    );
    Ok(id.fetch_optional(&people.db).await?.map(|id| UserId(id.cast_unsigned())))
}

pub fn cookie(people: &People, request: &HeaderMap, name: &str) -> Option<String> {
    let headers = request.get_all(header::COOKIE).into_iter();
    let texts = headers.map(|header| String::from_utf8_lossy(header.as_bytes()));
    let mut cookies = texts.flat_map(Cookie::split_parse).flatten();
    let name = full_name(people, name);
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().into())
}

/// Almanac speaks plain HTTP. With no public URL, only the browser's `Origin` shows a proxy's TLS.
pub fn set_cookie(
    people: &People,
    request: &HeaderMap,
    name: &str,
    value: String,
    lifetime: Duration,
) -> String {
    let came_over_tls =
        request.get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
    Cookie::build((full_name(people, name), value))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(came_over_tls || people.public_url.is_behind_tls())
        .max_age(lifetime)
        .to_string()
}

fn full_name(people: &People, name: &str) -> String {
    format!("{}{name}", if people.public_url.is_behind_tls() { OWN_HOST } else { "" })
}

pub async fn close_all(db: &mut sqlx::PgConnection) -> sqlx::Result<()> {
    sqlx::query!("DELETE FROM sessions").execute(db).await.map(drop)
}
