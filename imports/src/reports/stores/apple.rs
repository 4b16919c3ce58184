//! Apple's financial reports, its estimate, and its summary of a payment.

use events::charity::{Line, Payment, Period, ReportFormat, Skipped};
use manifests::Figure;
use rust_decimal::Decimal;

use super::{BLANK, Meaning, Store, dollars};
use crate::import::ReadError;
use crate::reports::cells::Cells;
use crate::values::{key, numbers};

const REGION: &str = "regioncurrency territorycurrency countryorregioncurrency";

pub const FINANCIAL: Store = Store {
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
    others: "salesorreturn saleorreturn countryofsale customerprice customercurrency upc isrcisbn \
        partnershare appleidentifier artistshowdeveloperauthor title developername grid \
        labelstudionetworkdeveloperpublisher producttypeidentifier isanotheridentifier \
        preorderflag promocode ordertype region",
    dates: "startdate enddate",
    amounts: "extendedpartnershare customerprice",
    sku: "vendoridentifier",
    totalled: "extendedpartnershare",
    read: financial,
    ..BLANK
};

/// The financial report for all regions at once, with a row for each day.
pub const DETAILED: Store = Store {
    needs: &[
        "transactiondate",
        "settlementdate",
        "sku",
        "quantity",
        "extendedpartnershare",
        "partnersharecurrency",
    ],
    dates: "transactiondate settlementdate",
    sku: "sku",
    read: detailed,
    ..FINANCIAL
};

pub const SALES: Store = Store {
    format: ReportFormat::AppleSales,
    needs: &["sku", "units", "developerproceeds", "begindate", "currencyofproceeds"],
    others: "enddate countrycode customerprice customercurrency provider providercountry developer \
        title version producttypeidentifier appleidentifier promocode parentidentifier \
        subscription period category cmb device supportedplatforms proceedsreason \
        preservedpricing client ordertype",
    dates: "begindate enddate",
    amounts: "developerproceeds customerprice",
    sku: "sku",
    totalled: "",
    read: sales,
    ..FINANCIAL
};

pub const PAYMENTS: Store = Store {
    format: ReportFormat::ApplePayments,
    needs: &["earned", "totalowed", "proceeds", "bankaccountcurrency"],
    others: "regioncurrency territorycurrency countryorregioncurrency pretaxsubtotal exchangerate \
        units unitssold balance beginningbalance inputtax adjustments withholdingtax",
    dates: "",
    amounts: "earned totalowed proceeds exchangerate",
    sku: "",
    totalled: "",
    read: payment,
    ..FINANCIAL
};

fn financial(row: Cells) -> Result<Meaning, ReadError> {
    settled(row, row.days("startdate", "enddate")?)
}

/// A row has the day of its purchase, which can be before the month that settles it.
fn detailed(row: Cells) -> Result<Meaning, ReadError> {
    let has_purchase = row.get("transactiondate").is_some();
    settled(row, row.days(if has_purchase { "transactiondate" } else { "settlementdate" }, "")?)
}

fn settled(row: Cells, period: Period) -> Result<Meaning, ReadError> {
    const KIND: &str = "salesorreturn saleorreturn";
    let quantity = row.units("quantity")?;
    let share = row.amount("extendedpartnershare")?;
    let is_return = match &*key(&row.text(KIND)) {
        "" | "s" => quantity < 0,
        "r" => true,
        _ => return Err(row.wrong(KIND, "S or R").into()),
    };
    if is_return && share > Decimal::ZERO {
        let what = "negative, as that of a return must be";
        return Err(row.wrong("extendedpartnershare", what).into());
    }
    let line = row.line(period, row.currency("partnersharecurrency")?, "countryofsale");
    let units = if is_return { -quantity.abs() } else { quantity };
    priced(row, Line { units, net: Figure(share), ..line })
}

/// Reads a row of the estimate. Its amounts are for one unit, and a refund negates both the units
/// and the price.
fn sales(row: Cells) -> Result<Meaning, ReadError> {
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
    priced(row, Line { units, net: Figure(net), ..line })
}

fn priced(row: Cells, line: Line) -> Result<Meaning, ReadError> {
    let gross = row.times("customerprice", line.units)?.map(Figure);
    let paid_in =
        row.get("customercurrency").map(|_| row.currency("customercurrency")).transpose()?;
    let paid_in = paid_in.filter(|currency| *currency != line.currency);
    Ok(Meaning::Lines(Line { refund: line.units < 0, gross, paid_in, ..line }, None))
}

fn payment(row: Cells) -> Result<Meaning, ReadError> {
    let region = row
        .row
        .cell(row.layout.column(REGION).unwrap_or(0))
        .map(|cell| cell.text)
        .unwrap_or_default();
    let currency =
        region.rsplit_once('(').and_then(|(_, code)| numbers::currency(code.trim_end_matches(')')));
    let Some(currency) = currency.and_then(|currency| currency.code().parse().ok()) else {
        let total = (0..row.row.width())
            .filter_map(|column| row.row.cell(column))
            .find_map(|cell| row.number(&cell));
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
