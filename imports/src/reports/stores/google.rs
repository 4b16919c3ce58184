//! Google Play's earnings, and its estimate of sales. Each holds all of an account's apps.

use std::collections::{BTreeSet, HashMap};

use chrono::Datelike;
use events::charity::{Line, Period, Recipe, ReportFormat, Skipped};
use manifests::kinds::Basis;
use manifests::time::tzdb;
use manifests::{Figure, listed};
use rust_decimal::Decimal;

use super::{BLANK, Meaning, PACIFIC, Store};
use crate::import::{ReadError, excerpt, question};
use crate::reports::cells::Cells;
use crate::reports::kinds::RowKind;
use crate::reports::skus::Found;
use crate::values::{key, zones};

const AMOUNT: &str = "amountmerchantcurrency";
const TYPE: &str = "transactiontype";

pub const EARNINGS: Store = Store {
    format: ReportFormat::GoogleEarnings,
    name: "googlePlay",
    zone: Some(PACIFIC),
    needs: &["transactiondate", TYPE, "merchantcurrency", AMOUNT],
    others: "description transactiontime refundtype skuid packageid productid buyercountry taxtype \
        producttitle producttype hardware buyerstate buyerpostalcode buyerpostcode buyercurrency \
        amountbuyercurrency currencyconversionrate baseplanid baseplanorpurchaseoptionid offerid \
        groupid firstusd1meligible servicefeepercent feedescription promotionid saleschannel",
    dates: "transactiondate",
    amounts: AMOUNT,
    sku: "skuid",
    app: "packageid productid",
    order: "description",
    totalled: AMOUNT,
    read: earnings,
    ..BLANK
};

pub const SALES: Store = Store {
    format: ReportFormat::GoogleSales,
    zone: Some("UTC"),
    needs: &[
        "ordernumber",
        "orderchargeddate",
        "financialstatus",
        "currencyofsale",
        "chargedamount",
    ],
    others: "orderchargedtimestamp taxescollected skuid packageid productid countryofbuyer \
        devicemodel producttitle producttype itemprice cityofbuyer stateofbuyer postalcodeofbuyer \
        postcodeofbuyer baseplanid baseplanorpurchaseoptionid offerid groupid firstusd1meligible \
        promotionid couponvalue discountrate featuredproductid priceexperimentid saleschannel",
    dates: "orderchargeddate",
    amounts: "chargedamount taxescollected",
    order: "ordernumber",
    totalled: "",
    read: sales,
    ..EARNINGS
};

/// Reads a row of earnings. One order is several rows, each with its own sign. A rebill charges an
/// order again.
fn earnings(row: Cells) -> Result<Meaning, ReadError> {
    let amount = row.amount(AMOUNT)?;
    let written = key(&row.text(TYPE));
    let period = row.moment("transactiondate", "transactiontime")?;
    let line = row.line(period, row.currency("merchantcurrency")?, "buyercountry");
    let zero = Decimal::ZERO;
    let (kind, refund) = match (written.strip_suffix("refund"), written.strip_suffix("rebill")) {
        (Some(kind), _) => (kind, true),
        (_, Some(kind)) => (kind, kind == "charge" && amount < zero),
        _ => (&*written, false),
    };
    let is_of_the_account = || {
        matches!(row.sku(), Found::Blank)
            || row.layout.column("skuid").is_some() && row.leaves_sku_blank()
    };
    let (kind, refund) = match (row.said_kind(TYPE), kind) {
        (None, "charge" | "googlefee" | "tax") => (kind, refund),
        (None, _) if is_of_the_account() => return Ok(Meaning::Skipped(Skipped::NotASale, line)),
        (None, "adjustment" | "googlefeeadjustment") => ("adjustment", refund),
        (said, _) => match said.map_or_else(|| row.ask_kind(TYPE), Ok)? {
            RowKind::Sale => ("charge", false),
            RowKind::Refund => ("charge", true),
            RowKind::Adjustment => ("adjustment", false),
            RowKind::LeaveOut => return Ok(Meaning::Skipped(Skipped::NotASale, line)),
        },
    };
    let (units, gross, tax, net) = match kind {
        "charge" if !amount.is_zero() && (amount < zero) != refund => {
            return Err(row.wrong(AMOUNT, "of the sign that its type has").into());
        }
        "charge" if refund && key(&row.text("refundtype")) == "partial" => {
            (0, amount, zero, amount)
        }
        "charge" => (if refund { -1 } else { 1 }, amount, zero, amount),
        "tax" if (amount < zero) != refund => (0, zero, -amount, amount),
        // This tax was collected on top of the price, for the studio to hand on.
        "tax" => (0, amount, amount, zero),
        _ => (0, zero, zero, amount),
    };
    let gross = Some(Figure(gross));
    let tax = Some(Figure(tax));
    Ok(Meaning::Lines(Line { refund, units, gross, tax, net: Figure(net), ..line }, None))
}

/// Reads a row of the estimate. Its amounts are in the buyer's currency, with tax and before
/// Google's fee. A refund may have a minus or not.
fn sales(row: Cells) -> Result<Meaning, ReadError> {
    const STATUS: &str = "financialstatus";
    let mut period = row.days("orderchargeddate", "")?;
    if row.get("orderchargedtimestamp").is_some() {
        // A spreadsheet may have rounded the timestamp, so it counts only if it is on the row's day.
        let stamped = row.moment("orderchargedtimestamp", "").ok();
        let stamped = stamped.filter(|stamped| stamped.first == period.first);
        period = stamped.map_or(period, from_its_month_of_earnings);
    }
    let line = row.line(period, row.currency("currencyofsale")?, "countryofbuyer");
    let (refund, units) = match (row.said_kind(STATUS), &*key(&row.text(STATUS))) {
        (None, "charged") => (false, 1),
        (None, "refund" | "refunded") => (true, -1),
        (None, "partialrefund" | "partiallyrefunded") => (true, 0),
        (said, _) => match said.map_or_else(|| row.ask_kind(STATUS), Ok)? {
            RowKind::Sale => (false, 1),
            RowKind::Refund => (true, -1),
            RowKind::Adjustment => (false, 0),
            RowKind::LeaveOut => return Ok(Meaning::Skipped(Skipped::NotASale, line)),
        },
    };
    let signed = |amount: Decimal| if refund { -amount.abs() } else { amount };
    let gross = signed(row.amount("chargedamount")?);
    let tax = row.optional("taxescollected")?.map(signed);
    let net = row.after_share(gross - tax.unwrap_or_default());
    let tax = row.layout.column("taxescollected").map(|_| Figure(tax.unwrap_or_default()));
    Ok(Meaning::Lines(Line { refund, units, gross: Some(Figure(gross)), tax, net, ..line }, None))
}

/// A month's first hours in UTC are in the earnings of the month before, whose days are Pacific.
/// Such a sale has both days, so that the right month's earnings supersede it.
fn from_its_month_of_earnings(sale: Period) -> Period {
    let pacific = sale.times.filter(|_| sale.first.day() == 1).and_then(|[instant, _]| {
        let rules = zones::zone(PACIFIC).ok()?.name().and_then(tzdb::rules)?;
        Some(rules.to_civil(instant).date())
    });
    Period { first: pacific.map_or(sale.first, |day| day.min(sale.first)), ..sale }
}

/// Adds back the tax that Google collects and pays itself, which the earnings leave out. A drive
/// that gives a share of what players paid needs it.
pub fn add_vat(lines: &mut [Line], recipe: &Recipe) -> Result<(), ReadError> {
    let said = recipe.hints.vat.as_deref();
    let mut rates = HashMap::new();
    for entry in said.into_iter().flat_map(|said| said.split(',')) {
        let (country, percent) = entry.split_once(':').unwrap_or(("", entry));
        let percent = Decimal::from_str_exact(percent.trim().trim_end_matches('%').trim_end()).ok();
        let is_rate = |rate: &Decimal| {
            (Decimal::ZERO..Decimal::ONE_HUNDRED).contains(rate) && rate.scale() <= 3
        };
        let percent = percent.filter(is_rate).ok_or_else(|| {
            format!("in vat, “{}” gives no percent; write it as DE:19,FR:20,0", excerpt(entry))
        })?;
        let country = Some(country.trim().to_uppercase()).filter(|code| code != "UK");
        let country = country.unwrap_or("GB".into());
        let is_written = || lines.iter().any(|line| line.country.to_uppercase() == country);
        if ![0, 2].contains(&country.len()) && !is_written() {
            let why =
                format!("in vat, “{}” names no country by its code, such as DE", excerpt(entry));
            return Err(why.into());
        }
        let is_for_the_rest = country.is_empty();
        if rates.insert(country, percent / Decimal::ONE_HUNDRED).is_some() && is_for_the_rest {
            return Err("in vat, two numbers have no country; write a fraction as FI:25.5".into());
        }
    }
    let mut open = BTreeSet::new();
    for line in lines {
        let (Some(gross), Some(tax)) = (&mut line.gross, &mut line.tax) else { continue };
        match rates.get(&line.country.to_uppercase()).or(rates.get("")) {
            Some(rate) if rate.is_zero() => {}
            Some(rate) => {
                let vat = (gross.0 * rate).round_dp(4).normalize();
                gross.0 += vat;
                tax.0 += vat;
            }
            None if gross.0.is_zero() => {}
            None => drop(open.insert(line.country.clone())),
        }
    }
    if open.is_empty() || recipe.basis != Some(Basis::Gross) {
        return Ok(());
    }
    let named =
        |country: String| if country.is_empty() { "rows with no country".into() } else { country };
    let message = format!(
        "the drive counts what players paid, and Google's amounts leave out the VAT that it collects itself. What percent did players pay on top in {}? Write it as DE:19,FR:20,0, where the last is for all others.",
        listed(open.into_iter().map(named), "and")
    );
    let none = said.map_or("0".into(), |said| format!("{said},0"));
    Err(ReadError::Question(question(
        "vat",
        message,
        &[(&none, "Nothing: the amounts are what they paid")],
    )))
}
