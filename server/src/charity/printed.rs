//! The statement on paper.

use std::sync::LazyLock;

use api::{Statement, Sum, Takings};
use askama::Template;
use projections::charity::words;

use crate::public;

/// Also that of an audit's report.
pub const STYLE: &str = include_str!("../../templates/paper/style.css");

pub static POLICY: LazyLock<String> = LazyLock::new(|| public::policy(STYLE));

#[derive(Template)]
#[template(path = "paper/statement.html")]
pub struct Printed<'a> {
    pub statement: &'a Statement,
    /// The name of whoever signed it off.
    pub signer: Option<String>,
}

impl Printed<'_> {
    fn takings(&self) -> Vec<(&str, &Takings)> {
        let stores =
            self.statement.by_store.iter().map(|(store, it)| (words::store_name(store), it));
        stores.chain([("Total", &self.statement.total)]).collect()
    }

    fn count(&self, number: impl std::fmt::Display) -> Sum {
        Sum::of(number)
    }
}
