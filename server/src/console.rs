//! Serves the console, which `build.rs` compiled into this binary.

use std::collections::HashMap;
use std::io::Read;
use std::sync::LazyLock;

use askama::Template;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use flate2::read::GzDecoder;
use manifests::time::tzdb;

use crate::http::{ApiError, Path, Result, Table, offered_codings};

pub fn routes() -> Table {
    Table::default()
        .on("GET /assets/{version}/{file}", asset, "")
        .with_its_query_untouched()
        .undocumented()
}

pub const VERSION: &str = env!("CONSOLE_VERSION");

/// Stands for the version in the typeface's URLs, so that the public pages' fixed style can name
/// them and browsers keep the files over an upgrade. It must change whenever a font file does.
const TYPEFACE_VERSION: &str = "typeface-1";

/// What `--version` and the console say of this binary. Two builds can place a new zone's windows differently.
pub static BUILD: LazyLock<String> =
    LazyLock::new(|| format!("{} (tz database {})", env!("CARGO_PKG_VERSION"), tzdb::version()));

#[derive(Template)]
#[template(path = "console.html")]
struct Shell {
    version: &'static str,
    build: &'static str,
}

/// The console routes in the browser, so every path outside the API gets the same page.
pub async fn page(method: Method, uri: Uri) -> Result<Html<String>> {
    let first = uri.path().split('/').nth(1).unwrap_or_default();
    if !method.is_safe() || ["v1", "assets", "metrics"].contains(&first) {
        let detail = format!("there is no route {method} {}", uri.path());
        return Err(ApiError::new(StatusCode::NOT_FOUND, "no-route", detail));
    }
    Ok(Html(Shell { version: VERSION, build: &BUILD }.to_string()))
}

/// A file as it is, as Brotli and as gzip. A form that the build did not make is empty.
type Forms = [&'static [u8]; 3];

static ASSETS: &[(&str, Forms)] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// A release build holds its files only compressed. They are unzipped when a client first asks for one plain.
static UNZIPPED: LazyLock<HashMap<&str, Vec<u8>>> = LazyLock::new(|| unzip(ASSETS));

fn unzip<'a>(assets: &[(&'a str, Forms)]) -> HashMap<&'a str, Vec<u8>> {
    let mut unzipped = HashMap::new();
    for &(name, [_, _, gzip]) in assets {
        if !gzip.is_empty() {
            let plain = unzipped.entry(name).or_default();
            GzDecoder::new(gzip).read_to_end(plain).expect("the build wrote valid gzip");
        }
    }
    unzipped
}

async fn asset(
    Path((version, file)): Path<(String, String)>,
    request: HeaderMap,
) -> Result<Response> {
    let is_typeface = file.ends_with(".woff2") || file == "OFL.txt";
    let current = if is_typeface { TYPEFACE_VERSION } else { VERSION };
    let found = ASSETS.iter().find(|(name, _)| version == current && *name == file);
    let Some(&(_, [plain, brotli, gzip])) = found else {
        return Err(ApiError::absent("reload the console"));
    };
    let media_type = match file.rsplit('.').next() {
        Some("wasm") => "application/wasm",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        Some("woff2") => "font/woff2",
        Some("txt") => "text/plain",
        _ => "text/javascript",
    };
    let mut offers = [("br", brotli), ("gzip", gzip)].into_iter();
    let chosen = offers.find(|(coding, bytes)| !bytes.is_empty() && accepts(&request, coding));
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "Accept-Encoding"),
    ];
    let coding = chosen.map(|(coding, _)| [(header::CONTENT_ENCODING, coding)]);
    let body = match chosen {
        Some((_, compressed)) => compressed,
        None => UNZIPPED.get(file.as_str()).map_or(plain, Vec::as_slice),
    };
    Ok((headers, coding, body).into_response())
}

fn accepts(request: &HeaderMap, coding: &str) -> bool {
    offered_codings(request).any(|(name, weight)| name.eq_ignore_ascii_case(coding) && weight > 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_held_only_compressed_is_unzipped() {
        let mut gzip = Vec::new();
        let mut encoder = flate2::read::GzEncoder::new(&b"body {}"[..], Default::default());
        encoder.read_to_end(&mut gzip).unwrap();
        let assets: [(&str, Forms); 2] =
            [("a.css", [&[], &[], gzip.leak()]), ("b.js", [b"b()", &[], &[]])];
        assert_eq!(unzip(&assets), HashMap::from([("a.css", b"body {}".to_vec())]));
    }

    #[tokio::test]
    async fn every_font_that_the_style_names_is_served() {
        let style = include_str!("../../web/style/0-typeface.css");
        let urls: Vec<_> =
            style.split('"').filter_map(|url| url.strip_prefix("/assets/")).collect();
        assert_eq!(urls.len(), 4);
        for url in urls {
            let (version, file) = url.split_once('/').unwrap();
            let answer = asset(Path((version.into(), file.into())), HeaderMap::new()).await;
            assert!(answer.is_ok_and(|font| font.headers()[header::CONTENT_TYPE] == "font/woff2"));
        }
    }

    #[test]
    fn a_coding_is_accepted_if_it_is_listed_with_any_weight_but_zero() {
        let offer = header::HeaderValue::from_static("deflate, GZIP;q=0.5, br; q=0");
        let request = HeaderMap::from_iter([(header::ACCEPT_ENCODING, offer)]);
        assert_eq!(
            ["gzip", "br", "zstd"].map(|coding| accepts(&request, coding)),
            [true, false, false]
        );
    }
}
