//! The reference that is generated from the code: the OpenAPI document, and a page of it for people.

use std::sync::LazyLock;

use askama::Template;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::Value;

use super::router;
use crate::http::pages::{HTML, PAPER_POLICY};
use crate::http::{Fixed, Table};

mod markdown;
mod openapi;

pub use markdown::markdown;

pub static OPENAPI: LazyLock<Value> = LazyLock::new(|| openapi::document(router::operations()));

pub fn routes() -> Table {
    Table::default()
        .on("GET /v1/openapi.json", document, "The OpenAPI document")
        .on("GET /reference", page, "This reference")
        .with_its_query_untouched()
        .sends(200, &[HTML])
}

#[derive(Template)]
#[template(path = "paper/reference.html")]
struct Page {
    html: String,
}

async fn document() -> Fixed<Value> {
    static DOCUMENT: LazyLock<Fixed<Value>> = LazyLock::new(|| Fixed::new(&*OPENAPI));
    DOCUMENT.clone()
}

async fn page() -> Response {
    static PAGE: LazyLock<String> = LazyLock::new(|| Page { html: html(&markdown()) }.to_string());
    ([(header::CONTENT_SECURITY_POLICY, PAPER_POLICY.as_str())], Html(PAGE.as_str()))
        .into_response()
}

/// Renders the page, giving headings the same anchors as a repository's viewer does.
fn html(markdown: &str) -> String {
    let mut events: Vec<_> = Parser::new_ext(markdown, Options::ENABLE_TABLES).collect();
    for next in 1..events.len() {
        if let [Event::Start(Tag::Heading { id, .. }), Event::Text(title)] =
            &mut events[next - 1..=next]
        {
            // A kind and an answer may differ only in case, and links are to the answer.
            *id = title
                .starts_with(char::is_uppercase)
                .then(|| title.to_lowercase().replace(' ', "-").into());
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

#[cfg(test)]
mod tests {
    use crate::http::assert_built_once;

    #[tokio::test]
    async fn the_document_and_the_page_are_built_once() {
        assert_built_once(super::document).await;
        assert_built_once(super::page).await;
    }
}
