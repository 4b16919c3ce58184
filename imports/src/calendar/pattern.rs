//! An event's `RRULE`, and the starts that it gives.

use std::sync::Arc;

use chrono::{Datelike, NaiveDate};
use manifests::schedule::{Plan, Schedule};
use manifests::time::{Civil, YEARS, ZoneRules, tzdb};
use serde_json::Value;

use super::properties::Time;

pub struct Pattern {
    schedule: Schedule,
    rules: Option<Arc<ZoneRules>>,
}

impl Pattern {
    /// Returns `None` if `schedule` is invalid. The fault is reported when its manifest is read.
    pub fn of(schedule: &Value) -> Option<Self> {
        let schedule: Schedule = serde_json::from_value(schedule.clone()).ok()?;
        Some(Self { rules: schedule.zone()?.name().and_then(tzdb::rules), schedule })
    }

    fn plan(&self) -> Plan<'_> {
        Plan::new(&self.schedule, self.rules.as_ref(), None)
    }

    pub fn starts(&self) -> impl Iterator<Item = Civil> {
        self.plan().keys().map(Civil)
    }

    pub fn starts_at(&self, key: Civil) -> bool {
        self.schedule.starts_at(key) && self.starts_on(key.0.date()).any(|start| start == key)
    }

    pub fn starts_on(&self, day: NaiveDate) -> impl Iterator<Item = Civil> {
        self.plan().keys_on(day).map(Civil)
    }
}

pub fn until(rule: &str) -> Option<Time> {
    let mut parts = rule.split(';').filter_map(|part| part.split_once('='));
    let (_, value) = parts.find(|(name, _)| name.eq_ignore_ascii_case("UNTIL"))?;
    Time::parse("UNTIL", value, None).ok()
}

/// Repairs a rule's `UNTIL`: drops one that is too far away to schedule, and makes that of an
/// all-day series a date.
pub fn with_repaired_until(rule: &str, is_all_day: bool) -> String {
    let part = |part: &str| match until(part) {
        Some(until) if until.civil.year() >= YEARS.end => None,
        Some(until) if is_all_day && until.is_utc() => {
            Some(format!("UNTIL={}", until.day().format("%Y%m%d")))
        }
        _ => Some(part.to_owned()),
    };
    rule.split(';').filter_map(part).collect::<Vec<_>>().join(";")
}
