//! JSON Schemas for editors. They hold nothing of any game, so they need no token.

use std::sync::{LazyLock, OnceLock};

use api::{KindView, Page};
use manifests::{Kind, schema};
use serde_json::Value;

use crate::http::{ApiError, Fixed, Paging, Params, Path, Result, Table};

pub fn routes() -> Table {
    Table::default().on("GET /v1/schemas", list, "Lists the kinds").on(
        "GET /v1/schemas/{name}",
        read,
        "The JSON Schema of a kind, or of a file of manifests",
    )
}

/// Lists the kinds.
async fn list(Params(paging): Params<Paging>) -> Result<Fixed<Page<KindView>>> {
    static WHOLE: LazyLock<Fixed<Page<KindView>>> =
        LazyLock::new(|| Fixed::new(&Page { items: views().collect(), next: None }));
    if paging.holds_all(Kind::ALL.len()) {
        return Ok(WHOLE.clone());
    }
    Ok(Fixed::new(&paging.page_of_sorted(views(), |view| view.kind)?))
}

fn views() -> impl Iterator<Item = KindView> {
    Kind::ALL.iter().map(|kind| KindView {
        kind: *kind,
        title: kind.label().into(),
        description: kind.schema()["description"].as_str().unwrap_or_default().into(),
        schema: format!("/v1/schemas/{kind}"),
    })
}

/// The schema of one kind, or as `manifest`, of a file that holds any manifest or a list of them.
async fn read(Path(name): Path<String>) -> Result<Fixed<Value>> {
    static OF_A_FILE: LazyLock<Fixed<Value>> = LazyLock::new(|| Fixed::new(&schema::of_a_file()));
    static OF_KIND: [OnceLock<Fixed<Value>>; Kind::ALL.len()] = [const { OnceLock::new() }; _];
    let name = name.strip_suffix(".json").unwrap_or(&name);
    if name == "manifest" {
        return Ok(OF_A_FILE.clone());
    }
    let kind: Kind = name.parse().map_err(|_| ApiError::not_found(format!("kind {name:?}")))?;
    Ok(OF_KIND[kind as usize].get_or_init(|| Fixed::new(kind.schema())).clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::http::assert_built_once;

    #[tokio::test]
    async fn the_schemas_and_their_list_are_built_once() {
        for name in ["manifest", "manifest.json", "event", "battlePass"] {
            assert_built_once(async || read(Path(name.into())).await).await;
        }
        assert_built_once(async || list(Params(Params::parse(None).unwrap())).await).await;
    }
}
