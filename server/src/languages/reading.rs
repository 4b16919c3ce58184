//! How far the texts are translated, and one language as a file for translators.

use api::{Coverage, CoverageQuery, Page, TextFilter, TextView, TranslationFormat};
use axum::Json;
use axum::response::Response;
use imports::table::Format;
use imports::translations;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::task::block_in_place;

use crate::clock;
use crate::http::files::attachment;
use crate::http::{ApiError, CSV, Paging, Params, Result, Scope, Table, XLSX, spreadsheet};
use crate::importing::FILE_READERS;

const XLIFF: &str = "application/xliff+xml";

pub fn routes() -> Table {
    Table::default()
        .on("GET E/languages", coverage, "How many texts each language has, by kind")
        .on("GET E/texts", texts, "Lists the texts that players read, in one language")
        .on("GET E/translations", export, "One language as a file for translators")
        .with_its_query_untouched()
        .sends(200, &[XLIFF, CSV, XLSX])
}

async fn coverage(scope: Scope, Params(query): Params<CoverageQuery>) -> Result<Json<Coverage>> {
    block_in_place(|| {
        let catalogue = scope.staff.context().catalogue(&scope.environment, query.change)?;
        Ok(Json(translations::coverage(&catalogue, clock::now())))
    })
}

#[derive(Deserialize, JsonSchema)]
struct TextSearch {
    #[serde(flatten)]
    filter: TextFilter,
    #[serde(flatten)]
    paging: Paging,
}

async fn texts(
    scope: Scope,
    Params(TextSearch { filter, paging }): Params<TextSearch>,
) -> Result<Json<Page<TextView>>> {
    block_in_place(|| {
        let catalogue = scope.staff.context().catalogue(&scope.environment, filter.change)?;
        let numbered = translations::listing(&catalogue, &filter, clock::now()).enumerate();
        let page = paging.page_of_sorted(numbered, |(place, _)| *place)?;
        Ok(Json(page.map(|(_, text)| text)))
    })
}

#[derive(Deserialize, JsonSchema)]
struct TextExport {
    #[serde(flatten)]
    filter: TextFilter,
    /// XLIFF 1.2 if left out.
    format: Option<TranslationFormat>,
    /// Whether the file has the texts that are under embargo too.
    embargoed: Option<bool>,
}

async fn export(
    scope: Scope,
    Params(TextExport { filter, format, embargoed }): Params<TextExport>,
) -> Result<Response> {
    // A workbook of a large catalogue takes as much memory to write as to read.
    let _turn = FILE_READERS.acquire().await;
    block_in_place(|| {
        let id = &scope.environment.id;
        let catalogue = scope.staff.context().catalogue(&scope.environment, filter.change)?;
        let source = catalogue.source_language();
        let target = translations::spelt_as_declared(&filter.language, &catalogue);
        if source == target {
            let message = format!("{source} is the source language; choose another");
            return Err(ApiError::invalid("/language", message));
        }
        let texts = translations::listing(&catalogue, &filter, clock::now())
            .filter(|text| !text.embargoed || embargoed == Some(true));
        let name = format!("{}-{}-{target}", id.game, id.name);
        let format = match format.unwrap_or_default() {
            TranslationFormat::Csv => Format::Csv,
            TranslationFormat::Xlsx => Format::Xlsx,
            TranslationFormat::Xliff => {
                let file = translations::xliff_of(texts, &id.to_string(), &source, &target);
                return Ok(attachment(&format!("{name}.xlf"), XLIFF, file));
            }
        };
        spreadsheet(&name, &translations::table_of(texts, &source, &target), format)
    })
}
