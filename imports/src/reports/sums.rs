//! Sums a report's rows into lines, and checks them against any total that it states.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU32;

use chrono::{DateTime, NaiveDate};
use events::charity::{Contents, Line, Payment, Period, ReportFormat, Skipped};
use manifests::{Currency, Figure, counted, listed};
use rust_decimal::Decimal;

use super::cells::Cells;
use super::layout::Layout;
use super::stores::Meaning;
use crate::import::excerpt;
use crate::table::{Passing, within};
use crate::values::key;
use crate::{Unreadable, limits};

/// How many other SKUs a note names.
const NAMED: usize = 10;

pub struct Sums<'a> {
    layout: &'a Layout,
    /// Each order's day, second and SKU, by a hash of its id. There may be a million.
    orders: HashMap<u64, (NaiveDate, Option<NonZeroU32>, &'a String)>,
    lines: BTreeMap<Key, Line>,
    days: Option<Period>,
    rows: u32,
    skipped: BTreeMap<Skipped, u32>,
    other_skus: BTreeSet<String>,
    /// The drive's SKUs, each with one that differs only in its marks.
    near_misses: BTreeMap<&'a String, String>,
    earned: BTreeMap<Currency, Figure>,
    countries: BTreeSet<String>,
    payments: BTreeMap<Currency, Payment>,
    /// Of the column that a total would be of, since the last total.
    sum: Decimal,
    is_checked: bool,
    is_past_the_rows: bool,
}

/// What a line is the sum of. A time counts only by which of the recipe's cuts it comes after.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    days: (NaiveDate, NaiveDate),
    stretch: Option<usize>,
    sku: String,
    country: String,
    currencies: (Currency, Option<Currency>),
    refund: bool,
    sold: Option<(NaiveDate, Option<usize>)>,
    has_gross: bool,
}

impl<'a> Sums<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
            orders: HashMap::new(),
            lines: BTreeMap::new(),
            days: None,
            rows: 0,
            skipped: BTreeMap::new(),
            other_skus: BTreeSet::new(),
            near_misses: BTreeMap::new(),
            earned: BTreeMap::new(),
            countries: BTreeSet::new(),
            payments: BTreeMap::new(),
            sum: Decimal::ZERO,
            is_checked: false,
            is_past_the_rows: false,
        }
    }

    /// What cannot be read is left for `add` to tell.
    pub fn note_order(&mut self, row: &Passing) {
        let row = Cells { layout: self.layout, row };
        if let Some(order) = order(row)
            && !self.orders.contains_key(&order)
            && let Ok(Meaning::Lines(line, _)) = (self.layout.store.read)(row)
            && !line.refund
            && let Some(sku) = self.own_sku(&line.sku)
        {
            let second = line
                .period
                .times
                .and_then(|[at, _]| NonZeroU32::new(at.timestamp().try_into().ok()?));
            self.orders.insert(order, (line.period.first, second, sku));
        }
    }

    pub fn add(&mut self, row: &Passing) -> Result<(), Unreadable> {
        let row = Cells { layout: self.layout, row };
        let meaning = match (self.layout.store.read)(row) {
            Ok(_) if self.is_past_the_rows => {
                return Err(format!(
                    "row {} is below the report's total; import each report by itself",
                    row.row.number()
                )
                .into());
            }
            Ok(meaning) => meaning,
            Err(why) if row.has_date() => return Err(why.into()),
            Err(why) => return self.add_undated(row, why),
        };
        let width = self.layout.header.cells.len();
        if (width..row.row.width()).any(|it| row.row.cell(it).is_some()) {
            return Err(format!("row {} has more cells than the header; a cell that holds the delimiter needs quotes", row.row.number()).into());
        }
        let total = row.optional(self.layout.store.totalled).ok().flatten();
        self.sum += total.unwrap_or_default();
        match meaning {
            Meaning::Nothing => return Ok(()),
            Meaning::Paid(stated) => return self.check_payment(stated),
            Meaning::Payment(currency, payment) => self.add_payment(currency, payment)?,
            Meaning::Skipped(why, line) => self.skip(why, &line),
            Meaning::Lines(line, more) => {
                row.require_currency_of(&line)?;
                for line in [line].into_iter().chain(more.map(|it| *it)) {
                    self.add_line(line, row)?;
                }
            }
        }
        self.rows += 1;
        Ok(())
    }

    pub fn finish(self) -> Result<(Contents, Vec<String>), Unreadable> {
        let (layout, hints) = (self.layout, &self.layout.recipe.hints);
        let known = layout.titled.or(self.days);
        let edges =
            hints.from.or(known.map(|it| it.first)).zip(hints.to.or(known.map(|it| it.last)));
        let (first, last) =
            edges.ok_or("this report has no rows; give the days that it covers as from and to")?;
        let covers = Period::days(first, last);
        if first > last || self.days.is_some_and(|days| !covers.holds(days)) {
            let days = self.days.map(|it| format!(", and has rows of {it}")).unwrap_or_default();
            return Err(format!("it is said to cover {first} to {last}{days}").into());
        }
        let figures = self.lines.values().flat_map(|it| [Some(it.net), it.gross, it.tax]).flatten();
        if figures
            .chain(self.earned.values().copied())
            .any(|it| it.to_string().parse::<Figure>().is_err())
            || self.lines.values().any(|it| it.units.abs() >= 1 << 53)
        {
            return Err("its sums have more than 15 digits".into());
        }
        let notes = self.notes(covers);
        let contents = Contents {
            format: layout.store.format,
            store: layout.name.clone(),
            covers,
            checked: self.is_checked,
            rows: self.rows,
            skipped: self.skipped,
            lines: self.lines.into_values().collect(),
            earned: self.earned,
            countries: self.countries,
            payments: self.payments,
            headings: layout.headings.clone(),
        };
        Ok((contents, notes))
    }

    fn notes(&self, covers: Period) -> Vec<String> {
        let (layout, format) = (self.layout, self.layout.store.format);
        let is_by_rows = layout.titled.is_none()
            && layout.recipe.hints.to.is_none()
            && format != ReportFormat::AppleFinancial;
        let others = self.skipped.get(&Skipped::OtherSku).map(|rows| {
            let names = self
                .other_skus
                .iter()
                .map(|it| if it.is_empty() { "a blank one".into() } else { format!("“{it}”") });
            format!(
                "Left out: {} of other SKUs, such as {}.",
                counted(*rows, "row"),
                listed(names, "and")
            )
        });
        let notes = [
            is_by_rows.then(|| format!("By its rows, it covers {covers}. If it also covers days with no sales, give its first and last.")),
            (format == ReportFormat::AppleFinancial && !self.is_checked).then(|| "It has no Total_Amount, so it may be cut short.".into()),
            (format == ReportFormat::AppleSales).then(|| "It is an estimate, which Apple's financial report will supersede.".into()),
            (format == ReportFormat::Mapped && layout.column("units").is_none()).then(|| "No column holds units, so each row is one.".into()),
            others,
        ];
        let near_misses = self.near_misses.iter().map(|(own, other)| {
            format!("“{other}” is left out, though it is much like the drive's {own}.")
        });
        notes.into_iter().flatten().chain(near_misses).collect()
    }

    fn add_line(&mut self, mut line: Line, row: Cells) -> Result<(), Unreadable> {
        if self.layout.store.format == ReportFormat::AppleFinancial {
            self.earned.entry(line.currency.clone()).or_default().0 += line.net.0;
            self.countries.insert(line.country.clone());
            within(self.countries.len(), 1000, "countries")?;
        }
        let sale = line.refund.then(|| self.orders.get(&order(row)?).copied()).flatten();
        let of_its_sale = sale.filter(|_| line.sku.is_empty()).map(|(.., sku)| sku);
        let Some(sku) = self.own_sku(&line.sku).or(of_its_sale) else {
            // It would be left out for a slip, and the charity would lose by it.
            if !self.other_skus.contains(&line.sku)
                && let Some(own) = self.layout.skus().iter().find(|it| key(it) == key(&line.sku))
            {
                self.near_misses.entry(own).or_insert_with(|| excerpt(&line.sku));
            }
            if self.other_skus.len() < NAMED {
                self.other_skus.insert(excerpt(&line.sku));
            }
            self.skip(Skipped::OtherSku, &line);
            return Ok(());
        };
        self.cover(&line);
        line.sku.clone_from(sku);
        line.sold = sale.map(|(day, second, _)| {
            let instant = second.and_then(|it| DateTime::from_timestamp(it.get().into(), 0));
            Period { first: day, last: day, times: instant.map(|it| [it, it]) }
        });
        let stretch = |period: Period| {
            period
                .times
                .map(|[at, _]| self.layout.recipe.cuts.iter().filter(|cut| **cut <= at).count())
        };
        let sum = Key {
            days: (line.period.first, line.period.last),
            stretch: stretch(line.period),
            sku: line.sku.clone(),
            country: line.country.clone(),
            currencies: (line.currency.clone(), line.paid_in.clone()),
            refund: line.refund,
            sold: line.sold.map(|it| (it.first, stretch(it))),
            has_gross: line.gross.is_some(),
        };
        self.lines.entry(sum).and_modify(|sum| sum.absorb(&line)).or_insert(line);
        within(self.lines.len(), limits::REPORT_LINES, "sums of a day, a SKU and a country")
    }

    /// The drive's name for it. Steam writes `Name (123456)`, and the drive may have either part.
    fn own_sku(&self, written: &str) -> Option<&'a String> {
        let parts = written.strip_suffix(')').and_then(|it| it.rsplit_once('('));
        let parts = parts.filter(|_| self.layout.store.format == ReportFormat::Steam);
        let mut names = [written]
            .into_iter()
            .chain(parts.into_iter().flat_map(|(name, id)| [id.trim(), name.trim()]));
        let skus = self.layout.skus();
        names.find_map(|name| {
            skus.iter()
                .find(|it| *it == name)
                .or_else(|| skus.iter().find(|it| it.eq_ignore_ascii_case(name)))
        })
    }

    fn skip(&mut self, why: Skipped, line: &Line) {
        self.cover(line);
        *self.skipped.entry(why).or_default() += line.rows;
    }

    fn cover(&mut self, line: &Line) {
        let days = Period { times: None, ..line.period };
        self.days = Some(self.days.map_or(days, |known| known.with(days)));
    }

    /// Several of Apple's regions pay in dollars.
    fn add_payment(&mut self, currency: Currency, payment: Payment) -> Result<(), Unreadable> {
        let Some(sum) = self.payments.get_mut(&currency) else {
            self.payments.insert(currency, payment);
            return Ok(());
        };
        if sum.paid_in != payment.paid_in {
            return Err(format!("its earnings in {currency} were paid in two currencies").into());
        }
        sum.earned.0 += payment.earned.0;
        sum.owed.0 += payment.owed.0;
        sum.paid.0 += payment.paid.0;
        Ok(())
    }

    fn check_payment(&mut self, stated: Decimal) -> Result<(), Unreadable> {
        if self.is_checked {
            return Ok(());
        }
        self.check(stated, self.payments.values().map(|it| it.paid.0).sum())
    }

    /// A row with no date may only be a total, the header again, or what Apple has below its total.
    fn add_undated(&mut self, row: Cells, why: String) -> Result<(), Unreadable> {
        let whole = row.row.to_row();
        let mut filled = whole.filled();
        let (label, beside) =
            (filled.next().map(|it| key(&it.text)).unwrap_or_default(), filled.next());
        let stated = |cell: Option<&crate::table::Cell>| {
            cell.and_then(|it| row.number(it))
                .ok_or(format!("row {} is a total with no number", whole.number))
        };
        let is_apples = self.layout.store.format == ReportFormat::AppleFinancial;
        match &*label {
            "totalrows" if is_apples && stated(beside)? != self.rows.into() => {
                return Err(format!(
                    "it says that it has {} rows, and has {}",
                    stated(beside)?,
                    self.rows
                )
                .into());
            }
            "totalamount" if is_apples => self.check(stated(beside)?, self.sum)?,
            // Total_Units leaves returns out.
            "totalrows" | "totalunits" if is_apples => {}
            "total" | "totals" | "grandtotal" | "sum" => {
                self.check(stated(row.get(self.layout.store.totalled).as_ref())?, self.sum)?;
            }
            _ if self.is_past_the_rows && is_apples || whole.cells == self.layout.header.cells => {
                return Ok(());
            }
            _ => return Err(why.into()),
        }
        self.is_past_the_rows = true;
        Ok(())
    }

    fn check(&mut self, stated: Decimal, sum: Decimal) -> Result<(), Unreadable> {
        if stated != sum {
            return Err(format!(
                "it gives its total as {stated}, and its rows add up to {}",
                sum.normalize()
            )
            .into());
        }
        self.is_checked = true;
        Ok(())
    }
}

fn order(row: Cells) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    row.get(row.layout.store.order)?.text.hash(&mut hasher);
    Some(hasher.finish())
}
