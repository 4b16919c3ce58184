//! A route's pages on their way to one table. The type of its answer decides how they are laid out.

use std::collections::HashSet;

use api::{Comparison, Conflict, ManifestVersion, ManifestView, Page};
use events::EnvironmentId;
use imports::table::Table;
use manifests::Manifest;
use serde_json::Value;
use serde_json::value::RawValue;

use super::names::{Names, Subject};
use super::schema::{self, Schema};
use super::sheet::{self, Sheet};
use super::{differences, records, unfit};
use crate::http::Result;
use crate::http::operation::Output;

pub struct Gathering {
    /// The JSON Schema of a page.
    answer: Value,
    environment: Option<EnvironmentId>,
    sheet: Sheet,
    /// The items, if the list is of manifests. Such a list gets the columns that an import reads back.
    manifests: Vec<Manifest>,
}

impl Gathering {
    pub fn new(answer: Output, environment: Option<EnvironmentId>) -> Self {
        let answer = schema::document(answer);
        Self { answer, environment, sheet: Sheet::default(), manifests: Vec::new() }
    }

    /// A comparison is asked for whole, since a release between two of its pages would void the cursor.
    pub fn is_paged(&self) -> bool {
        !Schema::new(&self.answer).is::<Comparison>()
    }

    /// Adds a page of JSON, and gives the cursor of the next page.
    pub fn add(&mut self, page: &[u8]) -> Result<Option<String>> {
        let answer = Schema::new(&self.answer);
        let environment = self.environment.as_ref();
        if answer.is::<Comparison>() {
            let comparison = serde_json::from_slice(page).map_err(unfit)?;
            differences::of_comparison(&comparison, environment, &mut self.sheet)?;
            return Ok(None);
        }
        let schema = answer.field("items").item();
        let page: Page<&RawValue> = serde_json::from_slice(page).map_err(unfit)?;
        for item in page.items {
            let json = item.get();
            if schema.is::<ManifestView>() {
                let view: ManifestView = serde_json::from_str(json).map_err(unfit)?;
                self.manifests.push(view.manifest);
                sheet::within(self.manifests.len(), imports::limits::ROWS, "rows")?;
            } else if schema.is::<ManifestVersion>() {
                let version = serde_json::from_str(json).map_err(unfit)?;
                differences::of_version(&version, environment, &mut self.sheet)?;
            } else if schema.is::<Conflict>() {
                let conflict = serde_json::from_str(json).map_err(unfit)?;
                differences::of_conflict(&conflict, environment, &mut self.sheet)?;
            } else {
                let rows = records::rows(item, &schema, environment).map_err(unfit)?;
                rows.into_iter().try_for_each(|row| self.sheet.push(row))?;
            }
        }
        Ok(page.next)
    }

    /// The people and manifests whose names the table needs.
    pub fn subjects(&self) -> HashSet<Subject> {
        self.sheet.subjects()
    }

    /// An empty list still has its header.
    pub fn into_table(self, names: &Names) -> Result<Table> {
        let answer = Schema::new(&self.answer);
        let schema = answer.field("items").item();
        if schema.is::<ManifestView>() {
            return Ok(imports::sheet::export(&self.manifests));
        }
        if !self.sheet.is_empty() {
            return Ok(self.sheet.into_table(names));
        }
        let headings = if answer.is::<Comparison>() {
            differences::COMPARISON.map(String::from).into()
        } else if schema.is::<Conflict>() {
            differences::CONFLICT.map(String::from).into()
        } else {
            records::headings(&schema).map_err(unfit)?
        };
        Ok(Table::of([headings.into_iter().map(Into::into).collect()]))
    }
}
