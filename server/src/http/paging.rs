//! `limit` and `cursor`, which every list takes.

use std::fmt::Display;
use std::str::FromStr;

use api::{Narrowing, Page};
use projections::read_models::Slice;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ApiError, Result};

/// `MOST` is the largest `limit`, and a tenth of it is the default.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Paging<const MOST: usize = 1000> {
    #[schemars(range(min = 1, max = MOST))]
    limit: Option<usize>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

/// The query of a list that can be searched.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct Narrowed {
    #[serde(flatten)]
    pub narrowing: Narrowing,
    #[serde(flatten)]
    pub paging: Paging,
}

impl<const MOST: usize> Paging<MOST> {
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(MOST / 10)
    }

    /// Whether the page that is asked for is the whole of a list this long.
    pub fn holds_all(&self, length: usize) -> bool {
        self.cursor.is_none() && length <= self.limit()
    }

    pub fn cursor<K: FromStr>(&self) -> Result<Option<K>> {
        let message = "this is not a cursor of this list; send the \"next\" of an earlier page";
        let cursor = self.cursor.as_deref().map(str::parse).transpose();
        cursor.map_err(|_| ApiError::invalid("/cursor", message))
    }

    /// What to ask a read model for: one row more than a page, to tell whether another follows.
    pub fn slice(&self) -> Result<Slice> {
        Ok(Slice { cursor: self.cursor()?, limit: self.limit() as i64 + 1 })
    }

    /// A page of `items`, which start after the cursor.
    pub fn page<T, K: Display>(
        &self,
        items: impl IntoIterator<Item = T>,
        key: impl Fn(&T) -> K,
    ) -> Page<T> {
        let mut items = items.into_iter();
        let page: Vec<T> = items.by_ref().take(self.limit()).collect();
        Page { next: items.next().and(page.last()).map(|last| key(last).to_string()), items: page }
    }

    /// A page of a whole list that is in the order of `key`.
    pub fn page_of_sorted<T, K: Display + FromStr + Ord>(
        &self,
        all: impl IntoIterator<Item = T>,
        key: impl Fn(&T) -> K,
    ) -> Result<Page<T>> {
        let cursor = self.cursor::<K>()?;
        let is_seen = |item: &T| cursor.as_ref().is_some_and(|cursor| key(item) <= *cursor);
        Ok(self.page(all.into_iter().skip_while(is_seen), &key))
    }

    /// A page of a whole list whose items have no key but their place in it.
    pub fn page_by_place<T>(&self, all: Vec<T>) -> Result<Page<T>> {
        let numbered = self.page_of_sorted(all.into_iter().enumerate(), |(place, _)| *place)?;
        Ok(numbered.map(|(_, listed)| listed))
    }
}
