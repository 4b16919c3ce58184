//! Sums a report's rows into lines.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Seek};

use chrono::NaiveDate;
use events::charity::{
    Contents, EarlierSales, Line, Payment, Period, Recipe, ReportFormat, Skipped,
};
use manifests::{Currency, Figure, listed};

use super::cells::Cells;
use super::columns::remembered_as;
use super::layout::Layout;
use super::refunds::{Refunds, Sources, cuts_passed};
use super::skus::{Found, which_sku};
use super::stores::{self, Meaning};
use super::totals::Totals;
use super::{Halt, notes};
use crate::import::{ReadError, excerpt, question};
use crate::limits;
use crate::table::within;

/// How many SKUs or apps a note or a question names.
const NAMED: usize = 10;

pub struct Sums<'a> {
    layout: &'a Layout,
    lines: BTreeMap<Key, Line>,
    days: Option<Period>,
    rows: u32,
    skipped: BTreeMap<Skipped, u32>,
    other_skus: BTreeSet<String>,
    /// The report's spellings that are much like the drive's, each with the drive's.
    similar_skus: BTreeMap<String, String>,
    /// The apps that have one of the drive's SKUs.
    apps: BTreeSet<String>,
    earned: BTreeMap<Currency, Figure>,
    countries: BTreeSet<String>,
    payments: BTreeMap<Currency, Payment>,
    totals: Totals,
    refunds: Refunds,
    earlier_sales: Vec<EarlierSales>,
}

/// What the rows that are summed into one line have in common. A time counts only by which of the
/// recipe's cuts it comes after.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    days: (NaiveDate, NaiveDate),
    cuts_passed: Option<[usize; 2]>,
    sku: String,
    country: String,
    currencies: (Currency, Option<Currency>),
    refund: bool,
    sold: Option<(NaiveDate, Option<[usize; 2]>)>,
    has_gross: bool,
}

impl<'a> Sums<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
            lines: BTreeMap::new(),
            days: None,
            rows: 0,
            skipped: BTreeMap::new(),
            other_skus: BTreeSet::new(),
            similar_skus: BTreeMap::new(),
            apps: layout.recipe.apps.clone(),
            earned: BTreeMap::new(),
            countries: BTreeSet::new(),
            payments: BTreeMap::new(),
            totals: Totals::default(),
            refunds: Refunds::default(),
            earlier_sales: Vec::new(),
        }
    }

    pub fn add(&mut self, row: Cells) -> Result<(), Halt> {
        if self.totals.add_to_summary(row)? {
            return Ok(());
        }
        let number = row.row.number();
        let meaning = match (self.layout.store.read)(row) {
            Ok(_) if self.totals.is_past_the_rows => {
                let why = format!(
                    "row {number} is below the report's total; import each report by itself"
                );
                return Err(why.into());
            }
            Ok(meaning) => meaning,
            Err(_) if !row.has_date() && self.totals.add_undated(row, self.rows)? => return Ok(()),
            Err(error) => return Err(error.into()),
        };
        if (self.layout.header.cells.len()..row.row.width()).any(|at| row.row.cell(at).is_some()) {
            let why = format!(
                "row {number} has more cells than the header; a cell that holds the delimiter needs quotes, and a column needs a heading"
            );
            return Err(why.into());
        }
        self.layout.require_understood(|column| row.row.cell(column))?;
        self.totals.add(row);
        match meaning {
            Meaning::Nothing => return Ok(()),
            Meaning::Paid(_) if self.totals.is_checked => return Ok(()),
            Meaning::Paid(stated) => {
                let paid = self.payments.values().map(|payment| payment.paid.0).sum();
                return Ok(self.totals.check(stated, paid)?);
            }
            Meaning::Payment(currency, payment) => self.add_payment(currency, payment)?,
            Meaning::Skipped(why, line) => {
                self.cover(&line, row)?;
                self.skip(why, &line);
            }
            Meaning::Lines(line, more) => {
                row.require_currency_of(&line)?;
                self.cover(&line, row)?;
                for line in [line].into_iter().chain(more.map(|line| *line)) {
                    self.add_line(line, row)?;
                }
            }
        }
        self.rows += 1;
        Ok(())
    }

    /// Adds the refunds that have waited for their sales.
    pub fn tie_refunds(
        &mut self,
        file: &mut (impl Read + Seek),
        sources: Option<Sources>,
    ) -> Result<(), Halt> {
        self.require_sure_skus()?;
        let Some(days) = self.days else { return Ok(()) };
        let (lines, earlier) = self.refunds.tied(file, self.layout, days.first, sources)?;
        self.earlier_sales = earlier;
        for line in lines {
            if line.sku.is_empty() {
                self.leave_out(String::new(), &line);
            } else {
                self.sum(line)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self, notes: &mut Vec<String>) -> Result<(Recipe, Contents), Halt> {
        let layout = self.layout;
        self.totals.check_summary(&self.earned)?;
        let covers = self.covers()?;
        let mut lines: Vec<_> = self.lines.into_values().collect();
        if layout.store.format == ReportFormat::GoogleEarnings {
            stores::add_vat(&mut lines, &layout.recipe)?;
        }
        let figures =
            lines.iter().flat_map(|line| [Some(line.net), line.gross, line.tax]).flatten();
        if figures
            .chain(self.earned.values().copied())
            .any(|figure| figure.to_string().parse::<Figure>().is_err())
            || lines.iter().any(|line| line.units.abs() >= 1 << 53)
        {
            return Err("its sums have more than 15 digits".to_owned().into());
        }
        let left_out = layout.columns.left_out.iter();
        let mut recipe = Recipe {
            left_out: left_out.map(|column| remembered_as(&layout.header, *column)).collect(),
            apps: self.apps,
            earlier_sales: self.earlier_sales,
            ..layout.recipe.clone()
        };
        recipe.hints.columns = layout.columns.written();
        let contents = Contents {
            format: layout.store.format,
            store: layout.name.clone(),
            covers,
            checked: self.totals.is_checked,
            rows: self.rows,
            skipped: self.skipped,
            lines,
            earned: self.earned,
            countries: self.countries,
            payments: self.payments,
            headings: layout.written_headings(),
        };
        *notes = notes::of(layout, &recipe, &contents, &self.other_skus, &self.refunds.unread);
        Ok((recipe, contents))
    }

    fn covers(&self) -> Result<Period, String> {
        let (first, last) = self.layout.stated_days();
        let first = first.or(self.days.map(|days| days.first));
        let (first, last) = first
            .zip(last.or(self.days.map(|days| days.last)))
            .ok_or("this report has no rows; give the days that it covers as from and to")?;
        let covers = Period::days(first, last);
        if first > last || self.days.is_some_and(|days| !covers.holds(days)) {
            let days = self.days.map(|days| format!(", and has rows of {days}"));
            return Err(format!(
                "it is said to cover {first} to {last}{}",
                days.unwrap_or_default()
            ));
        }
        Ok(covers)
    }

    /// Asks about near-matches of a SKU, and about SKUs that several apps sell. A typo would cost
    /// the charity its sales, and another app's sales would count as the drive's.
    fn require_sure_skus(&self) -> Result<(), ReadError> {
        if !self.similar_skus.is_empty() {
            let pairs = self.similar_skus.iter().map(|(its, own)| format!("“{its}” for {own}"));
            let message = format!(
                "the report spells a SKU almost as the drive does: {}. Is it the drive's?",
                listed(pairs, "and")
            );
            let answers = [("count", "Yes: count it"), ("leaveOut", "No: leave it out")];
            return Err(ReadError::Question(question("similarSkus", message, &answers)));
        }
        if self.apps.len() > 1 && self.layout.recipe.hints.app.is_none() {
            let apps: Vec<_> = self.apps.iter().map(String::as_str).collect();
            let all = apps.join(",");
            let each = apps.iter().take(NAMED).map(|app| (*app, *app));
            let answers: Vec<_> = each.chain([(&*all, "All of them")]).collect();
            let message = format!(
                "the drive's SKUs are sold in more than one app: {}. Which is the drive for?",
                listed(apps.iter().take(NAMED), "and")
            );
            return Err(ReadError::Question(question("app", message, &answers)));
        }
        Ok(())
    }

    fn add_line(&mut self, mut line: Line, row: Cells) -> Result<(), Halt> {
        if self.layout.store.format == ReportFormat::AppleFinancial {
            self.earned.entry(line.currency.clone()).or_default().0 += line.net.0;
            self.countries.insert(line.country.clone());
            within(self.countries.len(), 1000, "countries")?;
        }
        let must_wait = line.refund && Refunds::must_wait(row);
        match row.sku() {
            Found::Own { sku, is_of_any_app } => {
                line.sku.clone_from(sku);
                if is_of_any_app {
                    self.apps.insert(row.text(self.layout.store.app));
                    within(self.apps.iter().map(String::len).sum(), 9000, "bytes of apps' names")?;
                }
            }
            // The refund's sale may name the SKU.
            Found::Blank if must_wait => {}
            Found::Other if must_wait && row.get(self.layout.store.sku).is_none() => {}
            Found::Other | Found::Blank
                if !self.layout.accounts_for_blanks() && row.leaves_sku_blank() =>
            {
                return Err(which_sku(self.layout, line.row).into());
            }
            Found::Similar(own) => {
                if self.similar_skus.len() < NAMED {
                    self.similar_skus.insert(excerpt(&row.written_sku()), own.clone());
                }
                return Ok(());
            }
            Found::Other | Found::Blank => {
                row.require_whole_sku()?;
                self.leave_out(excerpt(&row.written_sku()), &line);
                return Ok(());
            }
        }
        if must_wait {
            return self.refunds.hold(line, row);
        }
        self.refunds.note_price(&line, row);
        self.sum(line)
    }

    fn sum(&mut self, line: Line) -> Result<(), Halt> {
        let recipe = &self.layout.recipe;
        let sum = Key {
            days: (line.period.first, line.period.last),
            cuts_passed: cuts_passed(recipe, line.period),
            sku: line.sku.clone(),
            country: line.country.clone(),
            currencies: (line.currency.clone(), line.paid_in.clone()),
            refund: line.refund,
            sold: line.sold.map(|sold| (sold.first, cuts_passed(recipe, sold))),
            has_gross: line.gross.is_some(),
        };
        self.lines.entry(sum).and_modify(|sum| sum.absorb(&line)).or_insert(line);
        Ok(within(self.lines.len(), limits::REPORT_LINES, "sums of a day, a SKU and a country")?)
    }

    fn leave_out(&mut self, sku: String, line: &Line) {
        if self.other_skus.len() < NAMED {
            self.other_skus.insert(sku);
        }
        self.skip(Skipped::OtherSku, line);
    }

    fn skip(&mut self, why: Skipped, line: &Line) {
        *self.skipped.entry(why).or_default() += line.rows;
    }

    /// Extends the days that the report covers to include a row. Apple's detailed report covers the
    /// days on which its rows were settled.
    fn cover(&mut self, line: &Line, row: Cells) -> Result<(), ReadError> {
        let is_plays_estimate = self.layout.store.format == ReportFormat::GoogleSales;
        let period = match row.get("settlementdate") {
            Some(_) => row.days("settlementdate", "")?,
            None if is_plays_estimate => Period::days(line.period.last, line.period.last),
            None => line.period,
        };
        let days = Period { times: None, ..period };
        self.days = Some(self.days.map_or(days, |known| known.with(days)));
        Ok(())
    }

    /// Adds to a currency's payment, since several of Apple's regions pay in dollars.
    fn add_payment(&mut self, currency: Currency, payment: Payment) -> Result<(), String> {
        let Some(sum) = self.payments.get_mut(&currency) else {
            self.payments.insert(currency, payment);
            return Ok(());
        };
        if sum.paid_in != payment.paid_in {
            return Err(format!("its earnings in {currency} were paid in two currencies"));
        }
        sum.earned.0 += payment.earned.0;
        sum.owed.0 += payment.owed.0;
        sum.paid.0 += payment.paid.0;
        Ok(())
    }
}
