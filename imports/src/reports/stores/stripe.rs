//! Stripe's balance, a row for each movement of money.

use events::charity::{Line, ReportFormat, Skipped};
use manifests::Figure;

use super::{BLANK, Meaning, Store};
use crate::import::ReadError;
use crate::reports::cells::Cells;
use crate::reports::kinds::RowKind;
use crate::values::key;

const CREATED: &str = "createdutc created";
const CATEGORY: &str = "reportingcategory type";

/// The prefixes of the categories that are the account's own business, and no part of a sale.
const OF_THE_ACCOUNT: &str = "fee stripe payout transfer topup tax network advance contribution \
    risk reserve connect platform applicationfee issuing anticipation climate unreconciled";

/// The itemised report, whose columns are chosen at Stripe.
pub const BALANCE: Store = Store {
    format: ReportFormat::StripeBalance,
    name: "stripe",
    needs: &[CREATED, "currency", "gross", "fee", "net", "reportingcategory"],
    others: "sku refundsku chargeid paymentintentid cardcountry customerfacingamount id source \
        balancetransactionid availableon availableonutc description sourceid regulatorytag \
        customerfacingcurrency customerid customeremail customername customerdescription \
        chargecreated chargecreatedutc invoiceid invoicenumber subscriptionid orderid refundid \
        paymentmethodtype islink cardbrand cardfunding statementdescriptor disputereason \
        transfer transferdate transferdateutc transfergroup traceid traceidstatus \
        destinationplatformfee destinationplatformfeecurrency",
    dates: CREATED,
    amounts: "gross amount fee net",
    sku: "sku",
    product: "refundsku",
    order: "chargeid paymentintentid source",
    totalled: "net",
    read,
    ..BLANK
};

/// The export of the dashboard's list of transactions.
pub const HISTORY: Store = Store {
    needs: &["id", "type", "source", "amount", "fee", "net", "currency", CREATED],
    ..BALANCE
};

/// Whether a column can be ignored: addresses, payouts, and the studio's own metadata unless it
/// could say what was sold or how many.
pub fn is_ignored(name: &str) -> bool {
    let starts = ["shippingaddress", "cardaddress", "customeraddress", "automaticpayout"];
    let telling = ["sku", "quantity", "qty", "units", "product", "item", "amount", "tax"];
    starts.iter().any(|start| name.starts_with(start))
        || name.contains("metadata") && !telling.iter().any(|word| name.contains(word))
}

/// Reads a row. A refund takes off a whole unit here, which `refunds` restores if the refund is
/// partial.
fn read(row: Cells) -> Result<Meaning, ReadError> {
    let line = row.line(row.moment(CREATED, "")?, row.currency("currency")?, "cardcountry");
    let gross = row.amount("gross amount")?;
    let fee = row.amount("fee")?;
    let net = row.amount("net")?;
    if gross - fee != net && gross + fee != net {
        let number = row.row.number();
        return Err(format!(
            "row {number} does not add up: {gross} less a fee of {fee} is not {net}"
        )
        .into());
    }
    let category = key(&row.text(CATEGORY));
    let (refund, units) = match (row.said_kind(CATEGORY), &*category) {
        (None, "charge" | "payment") => (false, 1),
        (None, "refund" | "paymentrefund" | "dispute") => (true, -1),
        (None, "chargefailure" | "paymentfailurerefund") => (true, -1),
        (None, "partialcapturereversal") => (true, 0),
        (None, "disputereversal" | "refundfailure") => (true, 1),
        (None, _) if OF_THE_ACCOUNT.split(' ').any(|start| category.starts_with(start)) => {
            return Ok(Meaning::Skipped(Skipped::NotASale, line));
        }
        (said, _) => match said.map_or_else(|| row.ask_kind(CATEGORY), Ok)? {
            RowKind::Sale => (false, 1),
            RowKind::Refund => (true, if gross.is_sign_negative() { -1 } else { 1 }),
            RowKind::Adjustment => (false, 0),
            RowKind::LeaveOut => return Ok(Meaning::Skipped(Skipped::NotASale, line)),
        },
    };
    let line = Line { refund, units, gross: Some(Figure(gross)), net: Figure(net), ..line };
    Ok(Meaning::Lines(line, None))
}
