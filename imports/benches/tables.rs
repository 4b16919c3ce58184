//! Reading a table of 10,000 rows, and one of 100,000.
//!
//! `cargo bench -p almanac-imports`. The sizes take turns, and the medians are compared.
#![expect(clippy::unwrap_used, reason = "a step that fails should end the benchmark")]

use std::time::Instant;

use almanac_imports::table::{Cell, Format, Table};
use api::ImportOptions;
use chrono::{NaiveDate, TimeDelta};
use manifests::Catalogue;

const SIZES: [usize; 2] = [10_000, 100_000];
const ROUNDS: usize = 5;

fn main() {
    let options = ImportOptions { zone: "Europe/Berlin".parse().ok(), ..ImportOptions::default() };
    println!("| Format | 10,000 rows | 100,000 rows | Ratio |\n| --- | --- | --- | --- |");
    for (name, format) in [("CSV", Format::Csv), ("xlsx", Format::Xlsx)] {
        let files = SIZES.map(|rows| events(rows).write(format).unwrap());
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for ((file, rows), times) in files.iter().zip(SIZES).zip(&mut times) {
                let start = Instant::now();
                let import = almanac_imports::read(file, &options, &Catalogue::default()).unwrap();
                times.push(start.elapsed());
                assert_eq!(import.taken.len(), rows);
            }
        }
        let [small, large] = times.map(|mut times| {
            times.sort();
            times[ROUNDS / 2].as_secs_f64()
        });
        println!("| {name} | {small:.2} s | {large:.2} s | {:.1} |", large / small);
    }
}

fn events(count: usize) -> Table {
    let row = |number: usize| {
        let day =
            NaiveDate::from_ymd_opt(2027, 1, 1).unwrap() + TimeDelta::days(number as i64 % 3000);
        let [start, end] =
            [day, day + TimeDelta::days(3)].map(|date| date.format("%d/%m/%Y 10:00").to_string());
        [format!("Event {number}"), start, end, "1.5".into()]
    };
    let header = ["Name", "Start", "End", "XP multiplier"].map(String::from);
    Table::of(
        [header].into_iter().chain((0..count).map(row)).map(|texts| texts.map(Cell::from).into()),
    )
}
