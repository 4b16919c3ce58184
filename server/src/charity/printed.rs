//! The statement on paper.

use api::{Statement, Sum, Takings};
use askama::Template;
use projections::charity::words;

#[derive(Template)]
#[template(path = "paper/statement.html")]
pub struct Printed<'a> {
    pub statement: &'a Statement,
    /// The name of whoever signed it off.
    pub signer: Option<String>,
}

impl Printed<'_> {
    fn takings(&self) -> Vec<(&str, &Takings)> {
        let stores = self
            .statement
            .by_store
            .iter()
            .map(|(store, takings)| (words::store_name(store), takings));
        stores.chain([("Total", &self.statement.total)]).collect()
    }

    fn count(&self, number: impl std::fmt::Display) -> Sum {
        Sum::of(number)
    }
}
