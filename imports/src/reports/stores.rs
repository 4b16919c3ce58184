//! Each store's format: the columns that it is known by, and what one of its rows means.

use events::charity::{Line, Payment, ReportFormat, Skipped};
use manifests::{Currency, Figure};
use rust_decimal::Decimal;

use super::cells::Cells;
use crate::values::{key, numbers};

/// Columns are named as `values::key` leaves their headings, and lists are parted by spaces.
pub struct Store {
    pub format: ReportFormat,
    /// In a drive's `skus`.
    pub name: &'static str,
    pub needs: &'static [&'static str],
    pub dates: &'static str,
    pub amounts: &'static str,
    pub sku: &'static str,
    /// Ties a refund to its sale.
    pub order: &'static str,
    /// The column that a total is the sum of.
    pub totalled: &'static str,
    pub read: fn(Cells) -> Result<Meaning, String>,
}

pub enum Meaning {
    /// A row can hold both sales and refunds.
    Lines(Line, Option<Box<Line>>),
    /// With its day, which the report still covers.
    Skipped(Skipped, Line),
    Payment(Currency, Payment),
    /// What Apple paid in all.
    Paid(Decimal),
    Nothing,
}

pub const KNOWN: [Store; 6] = [
    Store {
        format: ReportFormat::AppleFinancial,
        name: "apple",
        needs: &[
            "startdate",
            "enddate",
            "vendoridentifier",
            "quantity",
            "extendedpartnershare",
            "partnersharecurrency",
        ],
        dates: "startdate enddate",
        amounts: "extendedpartnershare customerprice",
        sku: "vendoridentifier",
        order: "",
        totalled: "extendedpartnershare",
        read: apple_financial,
    },
    Store {
        format: ReportFormat::AppleSales,
        name: "apple",
        needs: &["sku", "units", "developerproceeds", "begindate", "currencyofproceeds"],
        dates: "begindate enddate",
        amounts: "developerproceeds customerprice",
        sku: "sku",
        order: "",
        totalled: "",
        read: apple_sales,
    },
    Store {
        format: ReportFormat::ApplePayments,
        name: "apple",
        needs: &["earned", "totalowed", "proceeds", "bankaccountcurrency"],
        dates: "",
        amounts: "earned totalowed proceeds exchangerate",
        sku: "",
        order: "",
        totalled: "",
        read: apple_payment,
    },
    Store {
        format: ReportFormat::GoogleEarnings,
        name: "googlePlay",
        needs: &[
            "transactiondate",
            "transactiontype",
            "merchantcurrency",
            "amountmerchantcurrency",
        ],
        dates: "transactiondate",
        amounts: "amountmerchantcurrency",
        sku: "skuid",
        order: "description",
        totalled: "amountmerchantcurrency",
        read: google_earnings,
    },
    Store {
        format: ReportFormat::Steam,
        name: "steam",
        needs: &["date", "productid", "netunitssold", "grosssteamsalesusd", "netsteamsalesusd"],
        dates: "date",
        amounts: "grosssteamsalesusd netsteamsalesusd",
        sku: "productid",
        order: "",
        totalled: "netsteamsalesusd",
        read: steam,
    },
    Store {
        format: ReportFormat::StripeBalance,
        name: "stripe",
        needs: &["createdutc", "currency", "gross", "fee", "net", "reportingcategory"],
        dates: "createdutc",
        amounts: "gross fee net",
        sku: "sku",
        order: "chargeid paymentintentid",
        totalled: "net",
        read: stripe_balance,
    },
];

pub const MAPPED: Store = Store {
    format: ReportFormat::Mapped,
    name: "",
    needs: &[],
    dates: "date endDate",
    amounts: "gross tax fee net",
    sku: "sku",
    order: "order",
    totalled: "net gross",
    read: mapped,
};

fn apple_financial(row: Cells) -> Result<Meaning, String> {
    let (quantity, share) = (row.units("quantity")?, row.amount("extendedpartnershare")?);
    let is_return = row.text("salesorreturn").eq_ignore_ascii_case("r") || quantity < 0;
    if is_return && share > Decimal::ZERO {
        return Err(row.wrong("extendedpartnershare", "negative, as that of a return must be"));
    }
    let line = row.line(
        row.days("startdate", "enddate")?,
        row.currency("partnersharecurrency")?,
        "countryofsale",
    );
    apple(
        row,
        Line {
            units: if is_return { -quantity.abs() } else { quantity },
            net: Figure(share),
            ..line
        },
    )
}

/// Its amounts are for one unit, and a refund negates both the units and the price.
fn apple_sales(row: Cells) -> Result<Meaning, String> {
    let units = row.units("units")?;
    let net = row.times("developerproceeds", units)?.unwrap_or_default();
    // An update or a free download, which may name no currency.
    if net.is_zero() && row.optional("customerprice")?.unwrap_or_default().is_zero() {
        let line = row.line(row.days("begindate", "enddate")?, dollars(), "countrycode");
        return Ok(Meaning::Skipped(Skipped::NotASale, line));
    }
    let line = row.line(
        row.days("begindate", "enddate")?,
        row.currency("currencyofproceeds")?,
        "countrycode",
    );
    apple(row, Line { units, net: Figure(net), ..line })
}

fn apple(row: Cells, line: Line) -> Result<Meaning, String> {
    let gross = row.times("customerprice", line.units)?.map(Figure);
    let paid_in =
        row.get("customercurrency").map(|_| row.currency("customercurrency")).transpose()?;
    let paid_in = paid_in.filter(|it| *it != line.currency);
    Ok(Meaning::Lines(Line { refund: line.units < 0, gross, paid_in, ..line }, None))
}

fn apple_payment(row: Cells) -> Result<Meaning, String> {
    const REGION: &str = "regioncurrency territorycurrency countryorregioncurrency";
    let region =
        row.row.cell(row.layout.column(REGION).unwrap_or(0)).map(|it| it.text).unwrap_or_default();
    let currency =
        region.rsplit_once('(').and_then(|(_, it)| numbers::currency(it.trim_end_matches(')')));
    let Some(currency) = currency.and_then(|it| it.code().parse().ok()) else {
        let total =
            (0..row.row.width()).filter_map(|it| row.row.cell(it)).find_map(|it| row.number(&it));
        return Ok(total.filter(|_| region.is_empty()).map_or(Meaning::Nothing, Meaning::Paid));
    };
    // Earnings that are too small to pay are carried forward, with no proceeds.
    let Some(paid) = row.optional("proceeds")? else { return Ok(Meaning::Nothing) };
    let payment = Payment {
        earned: Figure(row.amount("pretaxsubtotal earned")?),
        owed: Figure(row.amount("totalowed")?),
        paid: Figure(paid),
        paid_in: row.currency("bankaccountcurrency")?,
    };
    Ok(Meaning::Payment(currency, payment))
}

/// One order is several rows, each with its own sign.
fn google_earnings(row: Cells) -> Result<Meaning, String> {
    let (amount, kind) = (row.amount("amountmerchantcurrency")?, key(&row.text("transactiontype")));
    let line = row.line(
        row.moment("transactiondate", "transactiontime", None)?,
        row.currency("merchantcurrency")?,
        "buyercountry",
    );
    let (kind, refund) = kind.strip_suffix("refund").map_or((&*kind, false), |it| (it, true));
    let zero = Decimal::ZERO;
    let (units, gross, tax, net) = match kind {
        "charge" if !amount.is_zero() && (amount < zero) != refund => {
            return Err(row.wrong("amountmerchantcurrency", "of the sign that its type has"));
        }
        "charge" if refund && key(&row.text("refundtype")) == "partial" => {
            (0, amount, zero, amount)
        }
        "charge" => (if refund { -1 } else { 1 }, amount, zero, amount),
        "googlefee" => (0, zero, zero, amount),
        "tax" if (amount < zero) != refund => (0, zero, -amount, amount),
        // Collected on top of the price, for the studio to hand on.
        "tax" => (0, amount, amount, zero),
        _ if line.sku.is_empty() => return Ok(Meaning::Skipped(Skipped::NotASale, line)),
        "adjustment" | "googlefeeadjustment" => (0, zero, zero, amount),
        _ => {
            return Err(
                row.wrong("transactiontype", "Charge, Google fee or Tax, or a refund of one")
            );
        }
    };
    let (gross, tax) = (Some(Figure(gross)), Some(Figure(tax)));
    Ok(Meaning::Lines(Line { refund, units, gross, tax, net: Figure(net), ..line }, None))
}

/// A row has a day's sales and returns together, with one figure of tax for both.
fn steam(row: Cells) -> Result<Meaning, String> {
    let line = row.line(row.days("date", "")?, dollars(), "countrycode");
    if row.text("type").eq_ignore_ascii_case("retail") {
        return Ok(Meaning::Skipped(Skipped::KeyActivation, line));
    }
    let (gross, net, units) = (
        row.amount("grosssteamsalesusd")?,
        row.amount("netsteamsalesusd")?,
        row.units("netunitssold")?,
    );
    let returns =
        row.optional("chargebackreturnsusd chargebacksreturnsusd")?.unwrap_or_default().abs();
    let tax = gross - returns - net;
    if let Some(stated) =
        row.optional("vattaxusd")?.filter(|it| (it.abs() - tax.abs()).abs() > Decimal::new(2, 2))
    {
        return Err(format!(
            "row {} does not add up: {gross} less {returns} of returns and {} of tax is not {net}",
            row.row.number(),
            stated.abs()
        ));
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
    // The two are parted so that a late refund can be decided on. Together they are exact.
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

fn stripe_balance(row: Cells) -> Result<Meaning, String> {
    let line =
        row.line(row.moment("createdutc", "", Some(0))?, row.currency("currency")?, "cardcountry");
    let (gross, fee, net) = (row.amount("gross")?, row.amount("fee")?, row.amount("net")?);
    if gross - fee != net && gross + fee != net {
        return Err(format!(
            "row {} does not add up: {gross} less a fee of {fee} is not {net}",
            row.row.number()
        ));
    }
    let (refund, units) = match &*key(&row.text("reportingcategory")) {
        "charge" => (false, 1),
        "refund" | "dispute" | "chargefailure" => (true, -1),
        "partialcapturereversal" => (true, 0),
        "disputereversal" | "refundfailure" => (true, 1),
        _ => return Ok(Meaning::Skipped(Skipped::NotASale, line)),
    };
    Ok(Meaning::Lines(
        Line { refund, units, gross: Some(Figure(gross)), net: Figure(net), ..line },
        None,
    ))
}

/// A refund may be written with or without a minus. Tax and fees keep their signs against the row's.
fn mapped(row: Cells) -> Result<Meaning, String> {
    const SALES: &str = "s sale sales purchase charge order payment verkauf kauf vente venta";
    const REFUNDS: &str =
        "r refund refunds return returns chargeback ruckerstattung remboursement reembolso";
    let period = if row.get("endDate").is_some() {
        row.days("date", "endDate")?
    } else {
        row.moment("date", "", None)?
    };
    let has = |name| row.layout.column(name).is_some();
    let needed = |name| has(name).then(|| row.amount(name)).transpose();
    let (gross, net, units) =
        (needed("gross")?, needed("net")?, has("units").then(|| row.units("units")).transpose()?);
    let kind = key(&row.text("type"));
    let is_one_of = |words: &str| words.split(' ').any(|it| it == kind);
    if has("type") && !is_one_of(SALES) && !is_one_of(REFUNDS) {
        return Err(
            row.wrong("type", "“sale” or “refund”; take that row out, or leave the column out")
        );
    }
    let is_negative = gross.or(net).is_some_and(|it| it < Decimal::ZERO);
    let refund = is_one_of(REFUNDS) || is_negative || units.is_some_and(|it| it < 0);
    let signed = |amount: Decimal| if refund && !is_negative { -amount } else { amount };
    let cost = |name| {
        row.optional(name).map(|it| {
            signed(it.unwrap_or_default())
                * Decimal::from(if row.layout.negated.contains(&name) { -1 } else { 1 })
        })
    };
    let (tax, fee) = (cost("tax")?, cost("fee")?);
    if let (Some(gross), Some(net), true) = (gross, net, has("fee"))
        && [fee, fee + tax]
            .iter()
            .all(|costs| (signed(gross - net) - costs).abs() > Decimal::new(2, 2))
    {
        return Err(format!(
            "row {} does not add up: {gross} less its tax and its fee is not {net}",
            row.row.number()
        ));
    }
    let net = net.map(signed).or(gross.map(|it| signed(it) - tax - fee)).unwrap_or_default();
    let line = Line {
        refund,
        units: units.unwrap_or(1).abs() * if refund { -1 } else { 1 },
        gross: gross.map(|it| Figure(signed(it))),
        tax: has("tax").then_some(Figure(tax)),
        net: row.after_share(net),
        ..row.line(period, row.currency("currency")?, "country")
    };
    Ok(Meaning::Lines(line, None))
}

fn dollars() -> Currency {
    "USD".parse().expect("a currency")
}
