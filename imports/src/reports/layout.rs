//! What a report's first rows tell: its format, its columns, and how it writes dates and numbers.

use std::collections::{BTreeMap, HashMap};

use chrono::{Months, NaiveDate};
use events::charity::{Column, Period, Recipe, Report, ReportFormat};
use manifests::{DayOrder, DecimalMark, listed};
use projections::api::ReportColumn;
use rust_decimal::Decimal;

use super::mapping;
use super::stores::{self, Store};
use crate::import::{DAY_ORDERS, DECIMAL_MARKS, Snag, excerpt, question};
use crate::table::{self, Cell, Row, Sort};
use crate::values::dates::{self, Day};
use crate::values::key;
use crate::values::numbers::{self, Marks};

/// How far down a header may be.
pub const TITLE_ROWS: usize = 30;

pub struct Layout {
    pub store: &'static Store,
    pub name: String,
    pub header: Row,
    /// By the names that the store's reader asks for.
    pub columns: HashMap<String, usize>,
    pub headings: BTreeMap<Column, String>,
    /// The days that its title names.
    pub titled: Option<Period>,
    /// Those of a mapped report's tax and fee that most sales write with a minus.
    pub negated: Vec<&'static str>,
    pub recipe: Recipe,
}

impl Layout {
    pub fn of(
        rows: &[Row],
        recipe: &Recipe,
        earlier: &[&Report],
        shown: &mut Vec<ReportColumn>,
    ) -> Result<Self, Snag> {
        let mut recipe = recipe.clone();
        let known = rows.iter().take(TITLE_ROWS).enumerate().find_map(|(place, row)| {
            let columns = by_name(row);
            let fits = |store: &&Store| store.needs.iter().all(|it| columns.contains_key(*it));
            Some((place, stores::KNOWN.iter().find(fits)?, columns))
        });
        // Columns that the user has mapped are read as they say, whatever the file resembles.
        let (place, store, columns, headings) = match known
            .filter(|_| recipe.hints.columns.is_none())
        {
            Some((place, store, columns)) => (place, store, columns, BTreeMap::new()),
            None => {
                let (place, mapped) = mapping::map(rows, &mut recipe, earlier, shown)?;
                let columns = mapped.iter().map(|(field, at)| (field.name().into(), *at)).collect();
                let headings =
                    mapped.iter().map(|(field, at)| (*field, rows[place].cells[*at].text.clone()));
                (place, &stores::MAPPED, columns, headings.collect())
            }
        };
        let name = recipe.hints.store.clone().unwrap_or(store.name.into());
        let titled = titled(&rows[..place], store.format);
        let mut layout = Self {
            store,
            name,
            header: rows[place].clone(),
            columns,
            headings,
            titled,
            negated: Vec::new(),
            recipe,
        };
        layout.require_hints(&rows[place + 1..])?;
        layout.settle_notation(&rows[place + 1..])?;
        layout.negated = ["tax", "fee"]
            .into_iter()
            .filter(|it| layout.is_negated(it, &rows[place + 1..]))
            .collect();
        Ok(layout)
    }

    pub fn skus(&self) -> &[String] {
        self.recipe.skus.get(&self.name).map_or(&[], Vec::as_slice)
    }

    /// The first of several names that it has a column for.
    pub fn column(&self, names: &str) -> Option<usize> {
        names.split(' ').find_map(|name| self.columns.get(name).copied())
    }

    pub fn has_orders(&self) -> bool {
        self.column(self.store.order).is_some()
    }

    fn is_negated(&self, cost: &str, rows: &[Row]) -> bool {
        let sign = |row: &Row, names| {
            let text = &row.cell(self.column(names)?)?.text;
            text.contains(|it| ('1'..='9').contains(&it)).then(|| text.contains(['-', '−', '(']))
        };
        let of_sales = rows
            .iter()
            .filter(|row| sign(row, "gross net") == Some(false))
            .filter_map(|row| sign(row, cost));
        of_sales.map(|is_negative| if is_negative { 1 } else { -1 }).sum::<i32>() > 0
    }

    fn require_hints(&self, rows: &[Row]) -> Result<(), Snag> {
        let (hints, format) = (&self.recipe.hints, self.store.format);
        let ask = |parameter, message: &str, answers: &[(&str, &str)]| {
            Err(Snag::Open(question(parameter, message.into(), answers)))
        };
        if self.skus().is_empty() {
            return Err(format!(
                "this is a report of {}, and the drive has SKUs only in {}",
                excerpt(&self.name),
                listed(self.recipe.skus.keys(), "and")
            )
            .into());
        }
        if hints
            .store_share
            .is_some_and(|it| it.0 >= Decimal::ONE_HUNDRED || it.0.normalize().scale() > 2)
        {
            return Err(
                "the store's share is a percent below 100, with two decimal places at most".into(),
            );
        }
        let is_before_share = format == ReportFormat::Steam
            || format == ReportFormat::Mapped && self.column("net fee").is_none();
        if is_before_share && hints.store_share.is_none() {
            let answers = [("30", "30%"), ("25", "25%"), ("20", "20%"), ("0", "Nothing")];
            return ask(
                "storeShare",
                "this report is before the store's own share. What percent does it keep?",
                &answers,
            );
        }
        if hints.store_share.is_some()
            && ![ReportFormat::Steam, ReportFormat::Mapped].contains(&format)
        {
            return Err("this report is already net of the store's share; give none".into());
        }
        if format != ReportFormat::ApplePayments
            && self.column(self.store.sku).is_none()
            && hints.sku.is_none()
        {
            let answers: Vec<_> =
                self.skus().iter().take(12).map(|it| (it.as_str(), it.as_str())).collect();
            return ask("sku", "no column names a SKU. Which are all its rows for?", &answers);
        }
        if format == ReportFormat::Mapped
            && self.column("currency").is_none()
            && hints.currency.is_none()
        {
            return ask("currency", "no column names a currency. Which is it, such as USD?", &[]);
        }
        if (rows.is_empty() || format == ReportFormat::ApplePayments) && self.titled.is_none() {
            for (parameter, given, edge) in
                [("from", hints.from, "first"), ("to", hints.to, "last")]
            {
                if given.is_none() {
                    return ask(
                        parameter,
                        &format!(
                            "nothing in this report has a date. What is the {edge} day that it covers?"
                        ),
                        &[],
                    );
                }
            }
        }
        Ok(())
    }

    /// A spreadsheet that saves a store's file again may rewrite both.
    fn settle_notation(&mut self, rows: &[Row]) -> Result<(), Snag> {
        let cells = |names: &'static str| {
            let columns: Vec<_> = names.split(' ').filter_map(|it| self.column(it)).collect();
            let place = move |row: &Row| {
                columns
                    .iter()
                    .filter_map(|at| {
                        Some((
                            format!("{}{}", table::letter(*at), row.number),
                            row.cell(*at)?.clone(),
                        ))
                    })
                    .collect::<Vec<_>>()
            };
            rows.iter().flat_map(place).filter(|(_, cell)| cell.sort == Sort::Text)
        };
        let days = cells(self.store.dates).filter_map(|(place, cell)| {
            let day = dates::read(&cell, false)?.0.day;
            let evidence = day.proves().map_or(Evidence::None, Evidence::For);
            let is_dotted = matches!(day, Day::Either { is_dotted: true, .. });
            Some((
                place,
                cell,
                match day.is_ambiguous() {
                    true if is_dotted => Evidence::For(DayOrder::DayFirst),
                    true => Evidence::Either,
                    false => evidence,
                },
            ))
        });
        let marks = cells(self.store.amounts).filter_map(|(place, cell)| {
            let evidence = match numbers::marks(numbers::split_price(&cell.text)?.0) {
                Marks::Only(mark) => Evidence::For(mark),
                Marks::Either(_) => Evidence::Either,
                Marks::Plain => Evidence::None,
            };
            Some((place, cell, evidence))
        });
        let (hints, is_known) = (&self.recipe.hints, self.store.format != ReportFormat::Mapped);
        let order = settle(hints.day_order, days, is_known.then_some(DayOrder::MonthFirst))
            .map_err(|cell| {
                Snag::Open(question(
                    "dayOrder",
                    format!("{cell} can be read either way. Which comes first?"),
                    DAY_ORDERS,
                ))
            })?;
        let mark = settle(hints.decimal_mark, marks, is_known.then_some(DecimalMark::Point))
            .map_err(|cell| {
                Snag::Open(question(
                    "decimalMark",
                    format!("{cell} can be read either way. Which is the decimal mark?"),
                    DECIMAL_MARKS,
                ))
            })?;
        (self.recipe.hints.day_order, self.recipe.hints.decimal_mark) = (order, mark);
        Ok(())
    }
}

enum Evidence<T> {
    None,
    Either,
    For(T),
}

/// What is said, or shown, or usual. Otherwise, the first cell that depends on it.
fn settle<T: Copy>(
    said: Option<T>,
    cells: impl Iterator<Item = (String, Cell, Evidence<T>)>,
    usual: Option<T>,
) -> Result<Option<T>, String> {
    let mut doubt = None;
    for (place, cell, evidence) in cells.take_while(|_| said.is_none()) {
        match evidence {
            Evidence::For(shown) => return Ok(Some(shown)),
            Evidence::Either => {
                doubt = doubt.or_else(|| Some(format!("{place} (“{}”)", excerpt(&cell.text))));
            }
            Evidence::None => {}
        }
    }
    match (said.or(usual), doubt) {
        (None, Some(cell)) => Err(cell),
        (settled, _) => Ok(settled),
    }
}

fn by_name(row: &Row) -> HashMap<String, usize> {
    let mut columns = HashMap::new();
    for (column, cell) in row.cells.iter().enumerate() {
        let name = key(&cell.text);
        if name.is_empty() {
            continue;
        }
        // Stripe heads it `payment_metadata[sku]`, or `sku (metadata)`.
        let is_sku = name.contains("metadata") && name.contains("sku");
        columns.entry(if is_sku { "sku".into() } else { name }).or_insert(column);
    }
    columns
}

/// Steam's `2027-02-01 - 2027-02-28`, or Apple's `(February, 2027)`.
fn titled(rows: &[Row], format: ReportFormat) -> Option<Period> {
    let title =
        rows.iter().flat_map(Row::filled).map(|it| it.text.as_str()).collect::<Vec<_>>().join(" ");
    match format {
        ReportFormat::Steam => {
            let mut days =
                title.split([' ', ':', '(', ')']).filter_map(|it| it.parse::<NaiveDate>().ok());
            Some(Period::days(days.next()?, days.next()?))
        }
        ReportFormat::ApplePayments => {
            let month = title.rsplit_once('(')?.1.split(')').next()?;
            let (first, _) = dates::read(&Cell::tidy(&format!("1 {month}")), false)?;
            let first = first.day.in_year(first.year?, DayOrder::DayFirst)?;
            Some(Period::days(first, first.checked_add_months(Months::new(1))?.pred_opt()?))
        }
        _ => None,
    }
}
