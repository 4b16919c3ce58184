//! Serves the console, which `build.rs` compiled into this binary.

use askama::Template;
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};

use crate::http::{ApiError, Path, Result};

const VERSION: &str = env!("CONSOLE_VERSION");

#[derive(Template)]
#[template(path = "console.html")]
struct Shell {
    version: &'static str,
}

/// The console routes in the browser, so every path outside the API gets the same page.
pub async fn page(method: Method, uri: Uri) -> Result<Html<String>> {
    let first = uri.path().split('/').nth(1).unwrap_or_default();
    if !method.is_safe() || ["v1", "assets", "metrics"].contains(&first) {
        let detail = format!("there is no route {method} {}", uri.path());
        return Err(ApiError::new(StatusCode::NOT_FOUND, "no-route", detail));
    }
    Ok(Html(Shell { version: VERSION }.to_string()))
}

pub async fn asset(Path((version, file)): Path<(String, String)>) -> Result<Response> {
    macro_rules! built {
        ($file:literal) => {
            include_bytes!(concat!(env!("OUT_DIR"), "/", $file))
        };
    }
    let (media_type, bytes): (_, &'static [u8]) = match (version.as_str(), file.as_str()) {
        // A file and not an inline script, which the content security policy forbids.
        (VERSION, "start.js") => ("text/javascript", b"import start from './console.js'; start();"),
        (VERSION, "console.js") => ("text/javascript", built!("console.js")),
        (VERSION, "console_bg.wasm") => ("application/wasm", built!("console_bg.wasm")),
        (VERSION, "console.css") => ("text/css", built!("console.css")),
        (VERSION, "icon.svg") => ("image/svg+xml", include_bytes!("../../web/icon.svg")),
        _ => return Err(ApiError::new(StatusCode::NOT_FOUND, "not-found", "reload the console")),
    };
    let for_ever = "public, max-age=31536000, immutable";
    Ok(([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, for_ever)], bytes)
        .into_response())
}
