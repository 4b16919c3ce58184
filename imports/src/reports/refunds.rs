//! Ties refunds to their sales, in the same file or an earlier one. The log holds no order's id, so
//! the earlier files themselves are read.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Seek};

use chrono::NaiveDate;
use events::charity::{Column, EarlierSales, Line, Period, Recipe, Refunded, Report, ReportFormat};
use manifests::Digest;
use manifests::kinds::Basis;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::cells::Cells;
use super::layout::Layout;
use super::skus::{Found, which_sku};
use super::stores::Meaning;
use super::{Halt, rows};
use crate::import::{ReadError, question};
use crate::limits;
use crate::table::within;

/// The drive's other reports, and a way to open their files.
pub struct Sources<'a> {
    pub reports: Vec<&'a Report>,
    /// Gives `None` for a file that was erased.
    pub open: &'a mut dyn FnMut(&Report) -> Option<File>,
}

#[derive(Default)]
pub struct Refunds {
    waiting: Vec<Refund>,
    /// The orders that refunds name, by a hash of the order's id.
    orders: HashMap<u64, Order>,
    /// A hash of each amount that a SKU was charged at.
    prices: HashSet<u64>,
    /// The earlier reports whose files were needed and could not be read.
    pub unread: Vec<String>,
}

/// A refund that waits for its sale. Its line has no SKU if its row names none of the drive's.
struct Refund {
    line: Line,
    /// Whether the row names no SKU, in which case the sale's SKU wins over `Hints::sku`.
    is_blank: bool,
    order: Option<u64>,
    size: Option<Amounts>,
}

#[derive(Default)]
struct Order {
    /// The order's sales, one for each SKU.
    sales: Vec<Sale>,
    /// The order's refunds in earlier files. It is a set, since files that supersede each other
    /// repeat them.
    earlier_refunds: BTreeSet<(Period, Amounts)>,
}

struct Sale {
    /// The SKU, which is empty if it is not one of the drive's.
    sku: String,
    sold: Period,
    /// The amounts of all the sale's rows, which are one unit each.
    size: Option<Amounts>,
    units: i64,
    /// The earlier report that has the sale, or `None` for this one.
    report: Option<Digest>,
    /// The share of the sale that this file's refunds have given back so far, from 0 to 1.
    refunded: Decimal,
}

/// A row's amounts, in reports where only they tell a whole refund from a partial one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Amounts {
    gross: Decimal,
    /// The amount in the buyer's currency, which no exchange rate changes between a sale and its
    /// refund.
    charged: Option<Decimal>,
}

impl Refunds {
    pub fn note_price(&mut self, line: &Line, row: Cells) {
        if let Some(size) = size(line, row).filter(|_| is_stripes(row.layout)) {
            self.prices.insert(price(line, size));
        }
    }

    /// Whether the line of this refund must wait until every sale has been seen.
    pub fn must_wait(row: Cells) -> bool {
        is_stripes(row.layout) || row.get(row.layout.store.order).is_some()
    }

    pub fn hold(&mut self, line: Line, row: Cells) -> Result<(), Halt> {
        let order = order(row);
        if let Some(order) = order {
            self.orders.entry(order).or_default();
        }
        let is_blank = row.leaves_sku_blank()
            && (line.sku.is_empty() || row.layout.recipe.hints.sku.is_some());
        self.waiting.push(Refund { order, is_blank, size: size(&line, row), line });
        Ok(within(self.waiting.len(), limits::REPORT_REFUNDS, "rows of refunds")?)
    }

    /// The refunds' lines, and the sales in earlier files that they belong to. With no `sources`,
    /// the ties in the recipe are trusted.
    pub fn tied(
        &mut self,
        file: &mut (impl Read + Seek),
        layout: &Layout,
        first_day: NaiveDate,
        sources: Option<Sources>,
    ) -> Result<(Vec<Line>, Vec<EarlierSales>), Halt> {
        if !self.orders.is_empty() {
            self.look_in(file, layout, None)?;
        }
        let has_sources = sources.is_some();
        if let Some(sources) = sources {
            self.look_back(layout, first_day, sources);
        }
        self.waiting.sort_by_key(|refund| (refund.line.period, refund.line.row));
        let found = self.settle(&layout.recipe);
        let earlier = if has_sources { found } else { layout.recipe.earlier_sales.clone() };
        let by_row: HashMap<_, _> = earlier
            .iter()
            .flat_map(|sales| sales.rows.iter().map(move |row| (*row, sales)))
            .collect();
        let mut lines = Vec::new();
        // With no sources, a refund of another product's earlier sale would only seem to have no
        // sale, so it is not asked about.
        let may_ask = has_sources && !layout.accounts_for_blanks();
        for Refund { mut line, size, is_blank, .. } in std::mem::take(&mut self.waiting) {
            match (by_row.get(&line.row), size) {
                _ if line.sold.is_some() => {}
                (Some(sales), _) => {
                    line.sku.clone_from(&sales.sku);
                    line.sold = Some(sales.sold);
                    line.units = sales.units;
                }
                (None, _) if is_blank && may_ask && line.sku.is_empty() => {
                    return Err(which_sku(layout, line.row).into());
                }
                (None, Some(size)) if is_stripes(layout) && !line.sku.is_empty() => {
                    line.units = self.untied_units(&line, size, &layout.recipe)?;
                }
                (None, _) => {}
            }
            lines.push(line);
        }
        Ok((lines, earlier))
    }

    /// Searches earlier files, the latest first, until every order has its sale.
    fn look_back(&mut self, layout: &Layout, first_day: NaiveDate, sources: Sources) {
        let Sources { mut reports, open } = sources;
        let last_day = self.waiting.iter().map(|refund| refund.line.period.last).max();
        reports.retain(|Report { contents, .. }| {
            let is_mapped = contents.format == ReportFormat::Mapped;
            contents.store == layout.name
                && Some(contents.covers.first) <= last_day
                && (!is_mapped || contents.headings.contains_key(&Column::Order))
        });
        reports.sort_by_key(|report| std::cmp::Reverse((report.contents.covers, report.hash)));
        for report in reports {
            if self.orders.values().all(|order| !order.sales.is_empty()) {
                break;
            }
            let read = open(report).and_then(|mut file| {
                let recipe = rows::with_encoding(&mut file, &report.recipe);
                let recipe = Recipe { skus: layout.recipe.skus.clone(), ..recipe };
                let surveyed = rows::survey(&mut file, &recipe.hints).ok()?;
                let its = Layout::of(&surveyed, &recipe, &[], &mut Vec::new()).ok()?;
                self.look_in(&mut file, &its, Some((report.hash, first_day))).ok()
            });
            self.unread.extend(read.is_none().then(|| report.filename.clone()));
        }
    }

    /// Collects the sales of the wanted orders from one file. For an earlier file, `earlier` has
    /// its hash, and the day before which its own refunds count.
    fn look_in(
        &mut self,
        file: &mut (impl Read + Seek),
        layout: &Layout,
        earlier: Option<(Digest, NaiveDate)>,
    ) -> Result<(), Halt> {
        rows::each(file, layout, |row| {
            let Some(order) = order(row).and_then(|id| self.orders.get_mut(&id)) else {
                return Ok(());
            };
            let Ok(Meaning::Lines(line, _)) = (layout.store.read)(row) else { return Ok(()) };
            let size = size(&line, row);
            if line.refund {
                let is_before = earlier.is_some_and(|(_, day)| line.period.last < day);
                let refund = size.filter(|_| is_before).map(|size| (line.period, size));
                order.earlier_refunds.extend(refund);
                return Ok(());
            }
            let sku = match row.sku() {
                Found::Own { sku, .. } => sku.as_str(),
                Found::Other => "",
                Found::Similar(_) | Found::Blank => return Ok(()),
            };
            let report = earlier.map(|(report, _)| report);
            match order.sales.iter_mut().find(|sale| sale.sku == sku) {
                // Only rows of the same file add up. A row in another file is the same sale again.
                Some(sale) if sale.report == report && line.units > 0 => sale.add(size),
                Some(_) => {}
                None => order.sales.push(Sale {
                    sku: sku.into(),
                    sold: line.period,
                    size,
                    units: 1,
                    report,
                    refunded: Decimal::ZERO,
                }),
            }
            Ok(())
        })
    }

    /// Ties the refunds whose sales are in the same file, and gives the ties of the others.
    fn settle(&mut self, recipe: &Recipe) -> Vec<EarlierSales> {
        let mut earlier = BTreeMap::new();
        for Refund { line, is_blank, order, size } in &mut self.waiting {
            let Some(order) = order.and_then(|id| self.orders.get_mut(&id)) else { continue };
            let fits = |sale: &&mut Sale| *is_blank || line.sku.is_empty() || sale.sku == line.sku;
            // In an order of several products, a refund with a blank SKU is taken for the drive's
            // product, and one with another name is not.
            let fitting = order.sales.iter_mut().filter(fits);
            let Some(sale) = fitting.min_by_key(|sale| sale.sku.is_empty() == *is_blank) else {
                continue;
            };
            let units = size.and_then(|size| sale.refund(size, &order.earlier_refunds));
            let units = units.unwrap_or(line.units);
            // Another product's refund is left out either way, so the recipe need not record its
            // tie.
            let is_another_products = sale.sku.is_empty() && line.sku.is_empty();
            let Some(report) = sale.report.filter(|_| !is_another_products) else {
                line.sku.clone_from(&sale.sku);
                line.sold = Some(sale.sold);
                line.units = units;
                continue;
            };
            let sku = sale.sku.clone();
            let sold = sale.sold;
            let alike = (report, sku.clone(), sold.first, cuts_passed(recipe, sold), units);
            let none = || EarlierSales { report, sku, sold, units, rows: Vec::new() };
            let sales = earlier.entry(alike).or_insert_with(none);
            sales.sold = sales.sold.with(sold);
            sales.rows.push(line.row);
        }
        earlier.into_values().collect()
    }

    /// The units of a refund that names no charge. It counts as whole if some charge has the same
    /// amount.
    fn untied_units(&self, line: &Line, size: Amounts, recipe: &Recipe) -> Result<i64, ReadError> {
        if line.units == 0 || self.prices.contains(&price(line, size)) {
            return Ok(line.units);
        }
        match recipe.hints.refunds {
            Some(Refunded::Whole) => Ok(line.units),
            Some(Refunded::Partial) => Ok(0),
            None if recipe.basis == Some(Basis::PerUnit) => {
                let message = format!(
                    "the drive counts units, and row {} refunds {} {}, which no charge in this file is for. Are such refunds whole? Stripe's column charge_id would tell.",
                    line.row,
                    size.gross.abs(),
                    line.currency
                );
                let answers = [
                    ("partial", "In part: the unit stays"),
                    ("whole", "Whole: each takes off a unit"),
                ];
                Err(ReadError::Question(question("refunds", message, &answers)))
            }
            None if self.prices.is_empty() => Ok(line.units),
            None => Ok(0),
        }
    }
}

impl Sale {
    fn add(&mut self, row: Option<Amounts>) {
        self.units += 1;
        self.size = self.size.zip(row).map(|(size, row)| Amounts {
            gross: size.gross + row.gross,
            charged: size.charged.zip(row.charged).map(|(one, other)| one + other),
        });
    }

    /// Applies a refund and returns its units: -1 for each unit that is now fully refunded, and 1
    /// for each whose refund is undone.
    fn refund(&mut self, refund: Amounts, earlier: &BTreeSet<(Period, Amounts)>) -> Option<i64> {
        let whole = self.size?;
        let part = |refund: Amounts| {
            let (part, whole) =
                refund.charged.zip(whole.charged).unwrap_or((refund.gross, whole.gross));
            (-part).checked_div(whole).map(|part| part.clamp(-Decimal::ONE, Decimal::ONE))
        };
        let carried: Decimal = earlier.iter().filter_map(|(_, refund)| part(*refund)).sum();
        let units = Decimal::from(self.units);
        let gone = |refunded: Decimal| {
            ((carried + refunded).clamp(Decimal::ZERO, Decimal::ONE) * units).round_dp(12).floor()
        };
        let before = gone(self.refunded);
        self.refunded += part(refund)?;
        (before - gone(self.refunded)).to_i64()
    }
}

/// How many of the recipe's cuts a period's first and last instants come after.
pub fn cuts_passed(recipe: &Recipe, period: Period) -> Option<[usize; 2]> {
    let after = |instant| recipe.cuts.iter().filter(|cut| **cut <= instant).count();
    period.times.map(|times| times.map(after))
}

fn is_stripes(layout: &Layout) -> bool {
    layout.store.format == ReportFormat::StripeBalance
}

/// The row's amounts, or `None` if the report counts units itself.
fn size(line: &Line, row: Cells) -> Option<Amounts> {
    let is_mapped = row.layout.store.format == ReportFormat::Mapped;
    let gross = line.gross?.0;
    let charged = row
        .optional("customerfacingamount")
        .ok()
        .flatten()
        .map(|charged| if gross < Decimal::ZERO { -charged.abs() } else { charged.abs() });
    (is_stripes(row.layout) || is_mapped && row.layout.column("units").is_none())
        .then_some(Amounts { gross, charged })
}

fn price(line: &Line, size: Amounts) -> u64 {
    hash((&line.sku, line.currency.as_str(), size.charged.unwrap_or(size.gross).abs()))
}

fn order(row: Cells) -> Option<u64> {
    Some(hash(row.get(row.layout.store.order)?.text))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
