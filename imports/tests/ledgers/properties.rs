use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rust_decimal::Decimal;

use super::*;

/// A day, a number of units, and an amount in ten-thousandths.
type Row = (usize, i64, i64);

/// Up to six reports, each for four days of its own.
fn reports() -> impl Strategy<Value = Vec<String>> {
    let report =
        (select(&["USD", "EUR", "JPY"][..]), vec((1..5_usize, -3..40_i64, 1..9_000_000_i64), 1..5));
    vec(report, 1..7).prop_map(|reports| {
        let file = |(place, (currency, rows)): (usize, (&str, Vec<Row>))| {
            let rows: Vec<_> = rows
                .iter()
                .map(|(day, units, net)| {
                    (
                        format!("2027-03-{:02}", 4 * place + day),
                        *units,
                        Decimal::new(*net, 4).to_string(),
                    )
                })
                .collect();
            shop(
                currency,
                &rows
                    .iter()
                    .map(|(day, units, net)| (day.as_str(), *units, net.as_str()))
                    .collect::<Vec<_>>(),
            )
        };
        reports.into_iter().enumerate().map(file).collect()
    })
}

/// Beneficiaries whose shares, in hundredths of a percent, add up to the whole.
fn beneficiaries() -> impl Strategy<Value = Value> {
    vec(1..1400_i64, 0..7).prop_map(|mut shares| {
        shares.push(10_000 - shares.iter().sum::<i64>());
        shares.iter().enumerate().map(|(name, share)| json!({ "name": name.to_string(), "share": Decimal::new(*share, 2).to_string() })).collect()
    })
}

fn ledger(spec: &Value, reports: &[String]) -> Drive {
    let mut drive = drive("shop", spec);
    drive.rate("EUR", "1.0873", "2027-03-01", None);
    reports.iter().for_each(|file| _ = drive.record(file, &json!({})));
    drive.rate("JPY", "0.006713", "2027-03-01", None);
    drive
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn shares_add_up_to_what_is_owed_and_each_is_within_a_cent(reports in reports(), beneficiaries in beneficiaries(), percent in 1..=100_u8) {
        let statement = ledger(&json!({ "beneficiaries": beneficiaries, "percent": percent.to_string() }), &reports).ledger.statement();
        let decimal = |sum: &api::Sum| sum.0.parse::<Decimal>().unwrap();
        let owed = decimal(&statement.owed);
        let pledged = decimal(&statement.pledged).max(Decimal::ZERO);
        let cent = Decimal::new(1, 2);
        prop_assert!(pledged <= owed && owed <= pledged + cent);
        prop_assert_eq!(statement.beneficiaries.iter().map(|beneficiary| decimal(&beneficiary.owed)).sum::<Decimal>(), owed);
        for due in &statement.beneficiaries {
            prop_assert!((decimal(&due.owed) - owed * due.share.0 * cent).abs() < cent);
        }
    }

    #[test]
    fn the_order_of_reports_does_not_change_the_statement((reports, shuffled) in reports().prop_flat_map(|reports| (Just(reports.clone()), Just(reports).prop_shuffle()))) {
        prop_assert_eq!(ledger(&json!({}), &reports).statement(), ledger(&json!({}), &shuffled).statement());
    }
}
