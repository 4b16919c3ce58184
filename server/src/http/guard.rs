//! What browsers need from every route but the poll: defence against forged requests, and headers
//! that keep answers private and text as text.

use std::time::Duration;

use axum::extract::Request;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use manifests::snapshot::SIGNATURE_HEADER;
use tower_http::cors::{AllowHeaders, Any, CorsLayer};

use super::ApiError;
use super::traffic::Routine;

const POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub async fn guard(request: Request, next: Next) -> Response {
    if !request.method().is_safe() && is_cross_origin(request.headers()) {
        return ApiError::forbidden("a page of another site may not write here").into_response();
    }
    // A calendar's link and the return from single sign-on have secrets in their addresses.
    let referrer =
        if request.uri().path().starts_with("/v1/") { "no-referrer" } else { "same-origin" };
    let mut response = next.run(request).await;
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, referrer),
        (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Stands in for [`guard`] on the routes that any site may call, none of which writes. Another site's
/// page must bring a token: it never acts as the person who is signed in.
pub async fn any_origin(mut request: Request, next: Next) -> Response {
    if is_cross_origin(request.headers()) {
        request.headers_mut().remove(header::COOKIE);
    }
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response.extensions_mut().insert(Routine);
    response
}

/// Answers preflights, and lets any page read an answer or a refusal. Credentials are never allowed.
pub fn cross_origin_rules() -> CorsLayer {
    let signature = HeaderName::from_static(SIGNATURE_HEADER);
    CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::POST])
        // A wildcard would not cover `Authorization`.
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::ETAG, signature, header::RETRY_AFTER])
        .max_age(Duration::from_secs(24 * 3600))
}

/// Browsers say where a request comes from. Scripts say nothing, and have no cookie to misuse.
fn is_cross_origin(headers: &HeaderMap) -> bool {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => !matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => {
            origin.split_once("://").is_none_or(|(_, host)| Some(host) != text("host"))
        }
        (None, None) => false,
    }
}
