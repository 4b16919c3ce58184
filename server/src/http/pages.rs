//! What the pages that the server renders share.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use manifests::Digest;

pub const HTML: &str = "text/html";

/// The style of pages that are made to be printed: a statement, an audit's report and the reference.
pub const PAPER_STYLE: &str = include_str!("../../templates/paper/style.css");

pub static PAPER_POLICY: LazyLock<String> = LazyLock::new(|| policy(PAPER_STYLE));

/// The Content-Security-Policy of a page with this style. Whatever text it holds, it can run nothing, and
/// load nothing but this server's pictures and typeface.
pub fn policy(style: &str) -> String {
    format!(
        "default-src 'none'; style-src 'sha256-{}'; img-src 'self' data:; font-src 'self'; \
         base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'",
        BASE64_STANDARD.encode(Digest::of(style).0)
    )
}
