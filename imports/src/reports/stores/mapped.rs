//! A row of any other store's report, whose columns are named for their fields.

use events::charity::{Line, Skipped};
use manifests::{Currency, Figure};
use rust_decimal::Decimal;

use super::{BLANK, Meaning, Store};
use crate::import::{ReadError, question};
use crate::reports::cells::{Cells, is_in_bounds};
use crate::reports::kinds::RowKind;
use crate::reports::layout::{currency_beside, which_currency};
use crate::values::{key, numbers};

const SALES: &str = "s sale sales purchase charge order payment verkauf kauf vente venta";
const REFUNDS: &str =
    "r refund refunds return returns chargeback ruckerstattung remboursement reembolso";

const DONE: &str =
    "completed complete paid succeeded success successful settled charged captured abgeschlossen";
const NEVER_PAID: &str = "failed declined denied expired void voided unpaid fehlgeschlagen";

pub const MAPPED: Store = Store {
    dates: "date endDate",
    amounts: "gross tax fee net",
    sku: "sku",
    product: "product",
    order: "order",
    totalled: "net gross",
    ..BLANK
};

/// An amount in whole units of its currency.
struct Money {
    amount: Decimal,
    currency: Currency,
}

/// Reads a row. A refund may be written with or without a minus. The signs of its tax and fee are
/// relative to that of the row.
pub fn read(row: Cells) -> Result<Meaning, ReadError> {
    let period = match row.get("endDate") {
        Some(_) => row.days("date", "endDate")?,
        None => row.moment("date", "time")?,
    };
    let has = |field| row.layout.column(field).is_some();
    let main = if has("net") { "net" } else { "gross" };
    let is_negative = |field| {
        row.get(field).and_then(|cell| row.number(&cell)).map(|amount| amount < Decimal::ZERO)
    };
    let has_minus = is_negative("gross").or(is_negative("net")) == Some(true);
    let kind = kind(row, has_minus || is_negative("units") == Some(true))?;
    if kind == RowKind::LeaveOut {
        return Ok(Meaning::Skipped(
            Skipped::NotASale,
            row.line(period, super::dollars(), "country"),
        ));
    }
    let refund = kind == RowKind::Refund;
    let signed = |amount: Decimal| if refund && !has_minus { -amount } else { amount };
    let needed = |field| match money(row, field)? {
        None if has(field) => Err(ReadError::from(row.wrong(field, "an amount"))),
        money => Ok(money),
    };
    let gross = needed("gross")?;
    let net = needed("net")?;
    let currency = currency_of(row, main)?;
    let paid_in = gross.as_ref().map_or(&currency, |gross| &gross.currency).clone();
    let cost = |field, own: Option<&Currency>| match money(row, field)? {
        None => Ok(Decimal::ZERO),
        Some(cost) if own.is_some_and(|own| *own != cost.currency) => Err(ReadError::from(
            row.wrong(field, &format!("in {paid_in}, as what players paid is")),
        )),
        Some(cost) if row.layout.negated.contains(&field) => Ok(-signed(cost.amount)),
        Some(cost) => Ok(signed(cost.amount)),
    };
    let tax = cost("tax", Some(&paid_in))?;
    // If the row has net receipts, its fee is only used to check them.
    let fee = cost("fee", net.is_none().then_some(&paid_in))?;
    let gross = gross.map(|gross| gross.amount);
    let net = net.map(|net| net.amount);
    if let (Some(gross), Some(net), true) = (gross, net, has("fee"))
        && paid_in == currency
        && currency_of(row, "fee")? == currency
        && [fee, fee + tax]
            .iter()
            .all(|costs| (signed(gross - net) - costs).abs() > Decimal::new(2, 2))
    {
        let number = row.row.number();
        let why =
            format!("row {number} does not add up: {gross} less its tax and its fee is not {net}");
        return Err(why.into());
    }
    let net = net.map(signed).or(gross.map(|gross| signed(gross) - tax - fee)).unwrap_or_default();
    let units = match kind {
        RowKind::Adjustment => 0,
        _ if has("units") => row.units("units")?.abs(),
        _ => 1,
    };
    let line = Line {
        refund,
        units: if refund { -units } else { units },
        paid_in: (paid_in != currency).then_some(paid_in),
        gross: gross.map(|gross| Figure(signed(gross))),
        tax: has("tax").then_some(Figure(tax)),
        net: row.after_share(net),
        ..row.line(period, currency, "country")
    };
    Ok(Meaning::Lines(line, None))
}

/// Classifies a row by its type, its sign and its status.
fn kind(row: Cells, is_negative: bool) -> Result<RowKind, ReadError> {
    let has = |field| row.layout.column(field).is_some();
    let is_one_of = |field, words: &str| {
        let word = key(&row.text(field));
        words.split(' ').any(|own| own == word)
    };
    let typed = match row.said_kind("type") {
        _ if !has("type") => RowKind::Sale,
        Some(said) => said,
        None if is_one_of("type", SALES) => RowKind::Sale,
        None if is_one_of("type", REFUNDS) => RowKind::Refund,
        None => row.ask_kind("type")?,
    };
    let typed = if typed == RowKind::Sale && is_negative { RowKind::Refund } else { typed };
    let by_status = match row.said_kind("status") {
        _ if !has("status") || typed == RowKind::LeaveOut => return Ok(typed),
        Some(said) => said,
        None if is_one_of("status", DONE) => return Ok(typed),
        None if is_one_of("status", NEVER_PAID) => RowKind::LeaveOut,
        None if typed == RowKind::Refund && is_one_of("status", "refund refunded") => typed,
        // "Refunded" may mark a sale that came to nothing, or be the refund of another row.
        None => row.ask_kind("status")?,
    };
    Ok(if by_status == RowKind::Sale { typed } else { by_status })
}

fn money(row: Cells, field: &str) -> Result<Option<Money>, ReadError> {
    let Some(written) = row.optional(field)? else { return Ok(None) };
    let currency = currency_of(row, field)?;
    let own = numbers::currency(currency.as_str());
    if row.get(field).as_ref().and_then(currency_beside).is_some_and(|named| Some(named) != own) {
        return Err(row.wrong(field, &format!("in {currency}")).into());
    }
    let scale = row.layout.heading(field).and_then(|heading| heading.scale);
    let factor = match scale.map_or(0, |scale| scale.power(own)) {
        power @ 0.. => Decimal::from(10_i64.pow(power.unsigned_abs())),
        power => Decimal::new(1, power.unsigned_abs()),
    };
    let amount = Some((written * factor).normalize()).filter(|amount| is_in_bounds(*amount));
    Ok(Some(Money { amount: amount.ok_or_else(|| row.wrong(field, "an amount"))?, currency }))
}

/// The currency of an amount. Under the heading `Net ($)`, a currency column that says JPY gives
/// only the buyer's currency.
fn currency_of(row: Cells, field: &str) -> Result<Currency, ReadError> {
    let heading = row.layout.column(field).and_then(|column| row.layout.header.cell(column));
    let sign =
        ["$", "¥"].into_iter().find(|sign| heading.is_some_and(|cell| cell.text.contains(sign)));
    let named = named_currency(row, field)?;
    let Some(sign) = sign else { return Ok(named) };
    let fits = |currency: &Currency| {
        numbers::currency(currency.as_str()).is_some_and(|own| numbers::is_sign_of(sign, own))
    };
    let said = row.layout.recipe.hints.currency.clone();
    [named].into_iter().chain(said).find(fits).ok_or_else(|| {
        let message = format!("{}, is in {sign}. Which currency is that?", row.place(field));
        ReadError::Question(question("currency", message, &[]))
    })
}

/// The currency that the report names for an amount. The amount's heading comes first, since a
/// currency column may be the buyer's. A code or sign beside the row's amounts comes last.
fn named_currency(row: Cells, field: &str) -> Result<Currency, ReadError> {
    let headed = |field: &str| row.layout.heading(field)?.currency;
    let named = |field: &str| headed(field).or_else(|| currency_beside(&row.get(field)?));
    let is_said = row.get("currency").is_some() || row.layout.recipe.hints.currency.is_some();
    let found = match headed(field) {
        None if is_said => return Ok(row.currency("currency")?),
        _ => [field, "gross", "net"].into_iter().find_map(named),
    };
    match found.and_then(|currency| currency.code().parse().ok()) {
        Some(currency) => Ok(currency),
        None if row.layout.column("currency").is_some() => Ok(row.currency("currency")?),
        None => Err(which_currency()),
    }
}
