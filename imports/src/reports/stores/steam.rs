//! Steam's sales, which are before Valve's share.

use events::charity::{Line, ReportFormat, Skipped};
use manifests::Figure;
use rust_decimal::Decimal;

use super::{BLANK, Meaning, PACIFIC, Store, dollars};
use crate::import::ReadError;
use crate::reports::cells::Cells;
use crate::values::key;

const RETURNS: &str = "chargebackreturnsusd chargebacksreturnsusd";

pub const DAILY: Store = Store {
    format: ReportFormat::Steam,
    name: "steam",
    zone: Some(PACIFIC),
    needs: &["date", "productid", "netunitssold", "grosssteamsalesusd", "netsteamsalesusd"],
    // `Currency` and the prices are the buyer's. The amounts that count are in dollars.
    others: "productname type countrycode grossunitssold chargebackreturnsusd \
        chargebacksreturnsusd vattaxusd bundleid bundlename game platform country region \
        chargebackreturns chargebacksreturns baseprice saleprice basepriceusd salepriceusd \
        currency tag",
    dates: "date",
    amounts: "grosssteamsalesusd netsteamsalesusd",
    sku: "productid",
    product: "productname",
    totalled: "netsteamsalesusd",
    read: daily,
    ..BLANK
};

pub const BY_COUNTRY: Store = Store {
    needs: &["country", "sku", "netunitssold", "netsteamsalesusd"],
    others: "platform",
    dates: "",
    amounts: "netsteamsalesusd",
    sku: "sku",
    product: "",
    read: by_country,
    ..DAILY
};

/// A row has a day's sales and returns together, with one figure of tax for both.
fn daily(row: Cells) -> Result<Meaning, ReadError> {
    let line = row.line(row.days("date", "")?, dollars(), "countrycode");
    if row.text("type").eq_ignore_ascii_case("retail") {
        return Ok(Meaning::Skipped(Skipped::KeyActivation, line));
    }
    let gross = row.amount("grosssteamsalesusd")?;
    let net = row.amount("netsteamsalesusd")?;
    let units = row.units("netunitssold")?;
    let returns = row.optional(RETURNS)?.unwrap_or_default().abs();
    let tax = gross - returns - net;
    if let Some(stated) = row
        .optional("vattaxusd")?
        .filter(|stated| (stated.abs() - tax.abs()).abs() > Decimal::new(2, 2))
    {
        return Err(format!(
            "row {} does not add up: {gross} less {returns} of returns and {} of tax is not {net}",
            row.row.number(),
            stated.abs()
        )
        .into());
    }
    let part = |refund, units, gross: Decimal, tax| Line {
        refund,
        units,
        gross: Some(Figure(gross)),
        tax: Some(Figure(tax)),
        net: row.after_share(gross - tax),
        ..line.clone()
    };
    if returns.is_zero() || gross.is_zero() {
        return Ok(Meaning::Lines(part(!returns.is_zero(), units, gross - returns, tax), None));
    }
    // Sales and returns get separate lines, so that a late refund can be decided on. Their sum is
    // exact.
    let rate =
        tax.checked_div(gross - returns).unwrap_or_default().clamp(Decimal::ZERO, Decimal::ONE);
    let returned_tax = -(returns * rate).round_dp(4);
    let sold = if row.get("grossunitssold").is_some() {
        row.units("grossunitssold")?
    } else {
        units.max(0)
    };
    let refund = Line { rows: 0, ..part(true, units - sold, -returns, returned_tax) };
    Ok(Meaning::Lines(part(false, sold, gross, tax - returned_tax), Some(refund.into())))
}

/// A row is for all the report's days, and is net of returns and tax.
fn by_country(row: Cells) -> Result<Meaning, ReadError> {
    if row.get("sku").is_none() || key(&row.text("country")) == "total" {
        return Err(row.wrong("sku", "a product").into());
    }
    let (Some(first), Some(last)) = row.layout.stated_days() else {
        return Err("nothing in this report has a date".into());
    };
    let line = row.line(row.layout.whole_days(first, last), dollars(), "country");
    let units = row.units("netunitssold")?;
    let net = row.amount("netsteamsalesusd")?;
    let refund = net < Decimal::ZERO;
    Ok(Meaning::Lines(Line { refund, units, net: row.after_share(net), ..line }, None))
}
