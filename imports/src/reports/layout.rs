//! What a report's first rows tell: its format, its columns and its clock.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use api::ReportColumn;
use chrono::{NaiveDate, NaiveTime, TimeDelta};
use events::charity::{Column, Period, Recipe, Report, ReportFormat};
use manifests::time::{ZoneRules, tzdb};
use manifests::{LeaveOut, listed};
use rust_decimal::Decimal;

use super::columns::{self, Columns};
use super::kinds::{self, RowKind};
use super::memory::{self, Memory};
use super::stores::{self, Store};
use super::{mapping, notation, skus, title};
use crate::import::{ReadError, excerpt, question};
use crate::table::{Cell, Row};
use crate::values::headings::Heading;
use crate::values::{key, numbers, zones};

/// How far down a header may be.
pub const TITLE_ROWS: usize = 30;

pub struct Layout {
    pub store: &'static Store,
    /// The store's name in the drive's `skus`.
    pub name: String,
    pub header: Row,
    pub columns: Columns,
    /// The heading of each field, in a mapped report.
    headings: HashMap<&'static str, Heading>,
    /// The zone of the report's dates and times, if it is known.
    pub zone: Option<Arc<ZoneRules>>,
    /// The days that the report's title names.
    pub titled: Option<Period>,
    /// Which of `tax` and `fee` most sales write with a minus, in a mapped report.
    pub negated: Vec<&'static str>,
    /// What `Hints::rows` says of each type or status.
    pub kinds: HashMap<String, RowKind>,
    /// The drive's SKUs as `key` normalises them, in the order of `skus`.
    pub bare_skus: Vec<String>,
    /// The parameters whose answers were taken from an earlier report.
    pub recalled: Vec<&'static str>,
    /// The recipe, completed with all that was worked out or remembered, except the columns.
    pub recipe: Recipe,
}

impl Layout {
    pub fn of(
        rows: &[Row],
        recipe: &Recipe,
        earlier: &[&Report],
        shown: &mut Vec<ReportColumn>,
    ) -> Result<Self, ReadError> {
        let mut recipe = recipe.clone();
        // Columns that the user has mapped are read as they say, whatever the file resembles.
        let known = stores::recognise(rows).filter(|_| !columns::maps_any(&recipe.hints));
        let (place, store) = match known {
            Some(found) => found,
            None => (mapping::header(rows)?, &stores::MAPPED),
        };
        let title = &rows[..place];
        let header = &rows[place];
        let body = &rows[place + 1..];
        let mut columns = Columns::default();
        let (name, memory) = if known.is_some() {
            let name = recipe.hints.store.clone().unwrap_or(store.name.into());
            let memory = Memory::of_format(store.format, &name, earlier);
            columns = Columns::of_store(store, header, &recipe.hints, &memory.left_out())?;
            leave_the_rest_out(&recipe, &mut columns);
            (name, memory)
        } else {
            let like = memory::mapped_like(header, &recipe, earlier);
            let mapped = mapping::map(header, &recipe, like, &mut columns);
            leave_the_rest_out(&recipe, &mut columns);
            *shown = mapping::shown(header, body, &columns);
            mapped?;
            let name = store_of_mapped(&recipe, like)?;
            recipe.hints.store = Some(name.clone());
            (name, Memory::of_mapped(like))
        };
        let heading = |(field, column): (&Column, &usize)| {
            (field.name(), Heading::read(&header.cells[*column].text))
        };
        let mut layout = Self {
            store,
            header: header.clone(),
            headings: columns.fields.iter().map(heading).collect(),
            columns,
            zone: None,
            titled: None,
            negated: Vec::new(),
            recalled: memory.recall(&mut recipe, &name),
            kinds: kinds::said(&recipe.hints)?,
            bare_skus: recipe.skus.get(&name).into_iter().flatten().map(|sku| key(sku)).collect(),
            name,
            recipe,
        };
        layout.require_skus()?;
        layout
            .require_understood(|column| body.iter().find_map(|row| row.cell(column)).cloned())?;
        layout.require_share()?;
        layout.require_sku_and_currency(body)?;
        layout.zone = layout.clock()?;
        layout.recipe.hints.day_order = notation::day_order(&layout, title, body, &memory)?;
        layout.recipe.hints.decimal_mark = notation::decimal_mark(&layout, body, &memory)?;
        layout.titled = title::days(title, store.format, layout.recipe.hints.day_order);
        layout.require_days(body)?;
        layout.negated =
            ["tax", "fee"].into_iter().filter(|cost| layout.is_negated(cost, body)).collect();
        Ok(layout)
    }

    pub fn skus(&self) -> &[String] {
        self.recipe.skus.get(&self.name).map_or(&[], Vec::as_slice)
    }

    /// Whether the user has said what rows with no SKU are for. A mistyped SKU does not count as an
    /// answer.
    pub fn accounts_for_blanks(&self) -> bool {
        self.recipe.hints.sku.as_deref().is_some_and(|said| {
            let is_own = self.skus().iter().any(|sku| sku.eq_ignore_ascii_case(said));
            is_own || said.eq_ignore_ascii_case(skus::ANOTHER) || !self.recipe.asked
        })
    }

    /// The column of the first of `names` that the report has.
    pub fn column(&self, names: &str) -> Option<usize> {
        names.split(' ').find_map(|name| self.columns.named.get(name).copied())
    }

    /// The heading of a field, in a mapped report.
    pub fn heading(&self, field: &str) -> Option<&Heading> {
        self.headings.get(field)
    }

    /// Each mapped field's heading, as it is written.
    pub fn written_headings(&self) -> BTreeMap<Column, String> {
        let fields = self.columns.fields.iter();
        fields.map(|(field, column)| (*field, self.header.cells[*column].text.clone())).collect()
    }

    /// A period of whole days. It has its first and last instants if the report's zone is known,
    /// since the drive may be in another zone.
    pub fn whole_days(&self, first: NaiveDate, last: NaiveDate) -> Period {
        let times = self.zone.as_ref().map(|zone| {
            let end = last.and_time(NaiveTime::MIN) + TimeDelta::days(1);
            let start = zone.to_instant(first.and_time(NaiveTime::MIN));
            [start, zone.to_instant(end) - TimeDelta::seconds(1)]
        });
        Period { first, last, times }
    }

    /// The days that the user or the title gives.
    pub fn stated_days(&self) -> (Option<NaiveDate>, Option<NaiveDate>) {
        let hints = &self.recipe.hints;
        (
            hints.from.or(self.titled.map(|days| days.first)),
            hints.to.or(self.titled.map(|days| days.last)),
        )
    }

    /// Asks about the columns that are not understood and for which `content` gives a cell.
    pub fn require_understood(
        &self,
        content: impl Fn(usize) -> Option<Cell>,
    ) -> Result<(), ReadError> {
        let unknown = self.columns.unknown.iter();
        let filled: Vec<_> = unknown.filter_map(|at| Some((*at, content(*at)?))).collect();
        if filled.is_empty() {
            return Ok(());
        }
        Err(self.columns.ask_about(&self.header, &self.recipe.hints, &filled))
    }

    fn is_negated(&self, cost: &str, rows: &[Row]) -> bool {
        let sign = |row: &Row, names| {
            let text = &row.cell(self.column(names)?)?.text;
            text.contains(|character| ('1'..='9').contains(&character))
                .then(|| text.contains(['-', '−', '(']))
        };
        let of_sales = rows
            .iter()
            .filter(|row| sign(row, "gross net") == Some(false))
            .filter_map(|row| sign(row, cost));
        of_sales.map(|is_negative| if is_negative { 1 } else { -1 }).sum::<i32>() > 0
    }

    /// The report's zone: that of a heading, or else the user's, or else the store's own.
    fn clock(&self) -> Result<Option<Arc<ZoneRules>>, ReadError> {
        let rules = |name: &str| {
            let zone = zones::zone(name)?;
            zone.name().and_then(tzdb::rules).ok_or("a report's zone cannot be local".to_owned())
        };
        let headed = ["time", "date", "endDate"]
            .iter()
            .find_map(|field| self.heading(field)?.zone.as_deref())
            .or(self.column("createdutc").map(|_| "UTC"));
        if let Some(Ok(zone)) = headed.map(rules) {
            return Ok(Some(zone));
        }
        match (self.recipe.hints.zone.as_deref().or(self.store.zone), headed) {
            (Some(name), _) => Ok(Some(rules(name)?)),
            (None, Some(name)) => Err(which_zone(&format!("{} names no one zone", excerpt(name)))),
            (None, None) if self.column("created").is_some() => Err(which_zone(
                "the times under “created” are in the zone that was chosen at Stripe",
            )),
            (None, None) => Ok(None),
        }
    }

    fn require_skus(&self) -> Result<(), ReadError> {
        if !self.skus().is_empty() {
            return Ok(());
        }
        let stores = listed(self.recipe.skus.keys(), "and");
        let name = excerpt(&self.name);
        Err(format!("this is a report of {name}, and the drive has SKUs only in {stores}").into())
    }

    fn require_share(&self) -> Result<(), ReadError> {
        let format = self.store.format;
        let is_before_share = [ReportFormat::Steam, ReportFormat::GoogleSales].contains(&format);
        let is_mapped = format == ReportFormat::Mapped;
        match self.recipe.hints.store_share.map(|share| share.0) {
            Some(share) if share >= Decimal::ONE_HUNDRED || share.normalize().scale() > 2 => {
                Err("the store's share is a percent below 100, with two decimal places at most"
                    .into())
            }
            Some(_) if !is_before_share && !is_mapped => {
                Err("this report is already net of the store's share; give none".into())
            }
            None if is_before_share || is_mapped && self.column("net fee").is_none() => {
                let answers: &[_] = match format {
                    ReportFormat::GoogleSales => &[("15", "15%"), ("30", "30%")],
                    _ => &[("30", "30%"), ("25", "25%"), ("20", "20%"), ("0", "Nothing")],
                };
                let message =
                    "this report is before the store's own share. What percent does it keep?";
                Err(ReadError::Question(question("storeShare", message.into(), answers)))
            }
            _ => Ok(()),
        }
    }

    fn require_sku_and_currency(&self, rows: &[Row]) -> Result<(), ReadError> {
        let store = self.store;
        let hints = &self.recipe.hints;
        let names_none = [store.sku, store.product, store.app].map(|names| self.column(names));
        if store.format != ReportFormat::ApplePayments
            && names_none == [None; 3]
            && hints.sku.is_none()
        {
            let answers: Vec<_> = self.skus().iter().take(12).map(|sku| (&**sku, &**sku)).collect();
            let message = "no column names a SKU. Which are all its rows for?";
            return Err(ReadError::Question(question("sku", message.into(), &answers)));
        }
        let names_currency = |field: &str| {
            let first = self.column(field).and_then(|at| rows.iter().find_map(|row| row.cell(at)));
            self.heading(field).is_some_and(|heading| heading.currency.is_some())
                || first.and_then(currency_beside).is_some()
        };
        if store.format == ReportFormat::Mapped
            && self.column("currency").is_none()
            && hints.currency.is_none()
            && !["net", "gross"].into_iter().any(names_currency)
        {
            return Err(which_currency());
        }
        Ok(())
    }

    fn require_days(&self, rows: &[Row]) -> Result<(), ReadError> {
        if !rows.is_empty() && !self.store.dates.is_empty() {
            return Ok(());
        }
        let (parameter, edge) = match self.stated_days() {
            (None, _) => ("from", "first"),
            (_, None) => ("to", "last"),
            _ => return Ok(()),
        };
        let message =
            format!("nothing in this report has a date. What is the {edge} day that it covers?");
        Err(ReadError::Question(question(parameter, message, &[])))
    }
}

/// The currency that an amount names for certain, as `4.99 EUR` does and `$4.99` does not.
pub fn currency_beside(cell: &Cell) -> Option<iso_currency::Currency> {
    let (_, around) = numbers::split_price(&cell.text)?;
    numbers::currency(&around.replace(['-', '−', '+', '(', ')', ' '], ""))
}

pub fn which_currency() -> ReadError {
    let message = "no column names a currency. Which is it, such as USD?";
    ReadError::Question(question("currency", message.into(), &[]))
}

pub fn which_zone(why: &str) -> ReadError {
    let message = format!("{why}. Which zone is the report in, such as Europe/Berlin?");
    ReadError::Question(question("zone", message, &[("UTC", "UTC")]))
}

fn leave_the_rest_out(recipe: &Recipe, columns: &mut Columns) {
    if recipe.hints.leave_out == Some(LeaveOut::Rest) {
        columns.left_out.extend(columns.unknown.drain(..));
    }
}

fn store_of_mapped(recipe: &Recipe, like: Option<&Report>) -> Result<String, ReadError> {
    if let Some(name) = recipe.hints.store.as_ref().or(like.map(|report| &report.contents.store)) {
        return Ok(name.clone());
    }
    let names: Vec<_> = recipe.skus.keys().map(|name| (&**name, &**name)).collect();
    match names[..] {
        [(only, _)] if stores::KNOWN.iter().all(|store| store.name != only) => Ok(only.into()),
        _ => {
            let message = "this is no report that Almanac knows. Which store is it of?";
            Err(ReadError::Question(question("store", message.into(), &names)))
        }
    }
}
