//! The sample game, Vanguard. Everything in it is invented.

use chrono::{NaiveDate, TimeDelta};
use serde_json::Value;

use crate::time::{Civil, Instant, rfc3339};
use crate::{Finding, Manifest, json, read};

/// One file of `manifests/sample/`, which the demo proposes as one change.
pub struct Chapter {
    pub title: &'static str,
    /// A JSON array of manifests.
    file: &'static str,
}

/// What the demo publishes, in order.
pub const RELEASED: &[Chapter] = &[
    Chapter { title: "Launch Season 1", file: include_str!("../sample/launch.json") },
    Chapter { title: "The yearly calendar", file: include_str!("../sample/calendar.json") },
];

/// What the demo leaves waiting for approval.
pub const IN_REVIEW: Chapter =
    Chapter { title: "Plan Season 2", file: include_str!("../sample/season-02.json") };

/// The day that the files are written around.
const WRITTEN_AROUND: NaiveDate = NaiveDate::from_ymd_opt(2027, 2, 18).expect("a real date");

impl Chapter {
    /// Its manifests, with their dates moved to lie around `today`. They move by whole weeks, so
    /// that a weekend stays a weekend.
    pub fn manifests(&self, today: NaiveDate) -> Result<Vec<Manifest>, Vec<Finding>> {
        let mut written = json::parse(self.file.as_bytes())
            .map_err(|error| vec![Finding::invalid("", error.to_string())])?;
        let weeks = (today - WRITTEN_AROUND).num_days().div_euclid(7);
        shift(&mut written, TimeDelta::weeks(weeks));
        written.as_array().into_iter().flatten().map(read::manifest).collect()
    }
}

fn shift(value: &mut Value, by: TimeDelta) {
    match value {
        Value::String(text) => {
            if let Ok(Civil(civil)) = text.parse() {
                *text = Civil(civil + by).to_string();
            } else if let Ok(instant) = text.parse::<Instant>() {
                *text = rfc3339(instant + by);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| shift(item, by)),
        Value::Object(fields) => fields.values_mut().for_each(|field| shift(field, by)),
        _ => {}
    }
}
