//! Made-up reports in the stores' own formats. Each follows from its days alone.

use std::fmt::Write;

use chrono::{NaiveDate, TimeDelta};
use events::charity::Period;
use manifests::Digest;
use rust_decimal::Decimal;

/// The units sold on `day`: a spike at the start, which fades, and more at weekends.
fn sold(start: NaiveDate, day: NaiveDate, market: &str, peak: f64) -> i64 {
    let age = (day - start).num_days();
    let noise = 0.85 + f64::from(Digest::of(format!("{market} {age}")).0[0]) / 850.0;
    let weekend = if age % 7 >= 5 { 1.35 } else { 1.0 };
    (peak * (0.35 + 0.65 * (-age as f64 / 8.0).exp()) * weekend * noise) as i64
}

fn each_day(days: Period) -> impl Iterator<Item = NaiveDate> {
    days.first.iter_days().take_while(move |day| *day <= days.last)
}

fn cents(cents: i64) -> Decimal {
    Decimal::new(cents, 2)
}

pub fn steam(sku: &str, start: NaiveDate, days: Period) -> String {
    let mut text = format!(
        "sep=,\nSteam Sales data for Vanguard: {} - {}\n\nDate,Product(ID#),Type,Country Code,Gross Units Sold,Net Units Sold,\
         Gross Steam Sales (USD),Chargeback/Returns (USD),VAT/Tax (USD),Net Steam Sales (USD)\n",
        days.first, days.last
    );
    for day in each_day(days) {
        for (country, peak, tax) in [("US", 520.0, 6), ("DE", 210.0, 16), ("BR", 90.0, 0)] {
            let units = sold(start, day, country, peak);
            let gross = cents(499 * units);
            let returns = cents(499 * (units / 45));
            let tax = ((gross - returns) * cents(tax)).round_dp(4);
            let kept = units - units / 45;
            let net = gross - returns - tax;
            let _ = writeln!(
                text,
                "{day},{sku} (900417),Steam,{country},{units},{kept},{gross},{returns},{tax},{net}"
            );
        }
        let _ = writeln!(text, "{day},credits1000 (900112),Steam,US,300,300,2997,0,0,2997");
    }
    text + &format!("{},{sku} (900417),Retail,US,25,25,0,0,0,0\n", days.first)
}

pub fn stripe(sku: &str, start: NaiveDate, days: Period) -> String {
    let mut text = String::from(
        "created_utc,currency,gross,fee,net,reporting_category,charge_id,payment_metadata[sku]\n",
    );
    for day in each_day(days) {
        for order in 0..sold(start, day, "web", 40.0) {
            let currency = if order % 3 == 0 { "eur" } else { "usd" };
            let id = format!("ch_{day}_{order}");
            let _ = writeln!(
                text,
                "{day} {:02}:15:00,{currency},4.99,0.44,4.55,charge,{id},{sku}",
                9 + order % 14
            );
        }
    }
    text
}

/// A Google Play earnings report, with one refund after the last of `days`.
pub fn google(sku: &str, days: Period) -> String {
    let mut text = String::from(
        "Description,Transaction Date,Transaction Time,Transaction Type,Sku Id,Buyer Country,Merchant Currency,Amount (Merchant Currency)\n",
    );
    let mut row = |order: &str, day: NaiveDate, kind: &str, amount: &str| {
        let _ = writeln!(
            text,
            "GPA.{order},\"{}\",2:30:00 PM PST,{kind},{sku},US,USD,{amount}",
            day.format("%b %-d, %Y")
        );
    };
    for day in each_day(days) {
        for order in
            (0..sold(days.first, day, "play", 36.0)).map(|number| format!("{day}-{number}"))
        {
            row(&order, day, "Charge", "4.99");
            row(&order, day, "Google fee", "-0.75");
        }
    }
    let order = format!("{}-0", days.last);
    let later = days.last + TimeDelta::days(2);
    row(&order, later, "Charge refund", "-4.99");
    row(&order, later, "Google fee refund", "0.75");
    text
}

/// `markets` are countries with their units.
pub fn apple(sku: &str, days: Period, currency: &str, markets: &[(&str, i64)]) -> String {
    let mut text = String::from(
        "Start Date\tEnd Date\tVendor Identifier\tQuantity\tPartner Share\tExtended Partner Share\tPartner Share Currency\t\
         Sales or Return\tCountry Of Sale\tCustomer Price\tCustomer Currency\n",
    );
    let [first, last] = [days.first, days.last].map(|day| day.format("%m/%d/%Y"));
    let each = if currency == "USD" { 349 } else { 293 };
    for (country, units) in markets {
        let (kind, price) = if *units < 0 { ("R", "-4.99") } else { ("S", "4.99") };
        let shares = format!("{}\t{}", cents(each), cents(each * units));
        let _ = writeln!(
            text,
            "{first}\t{last}\t{sku}\t{units}\t{shares}\t{currency}\t{kind}\t{country}\t{price}\t{currency}"
        );
    }
    let total = cents(each * markets.iter().map(|(_, units)| *units).sum::<i64>());
    text + &format!("Total_Rows\t{}\nTotal_Amount\t{total}\n", markets.len())
}
