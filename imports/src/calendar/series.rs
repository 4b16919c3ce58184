//! An event's times as a schedule, with its rule, its exceptions and its moved occurrences.

use std::collections::{BTreeMap, HashSet};

use chrono::{NaiveDateTime, TimeDelta};
use manifests::read;
use manifests::schedule::Zone;
use manifests::time::{Civil, Duration, tzdb};
use serde_json::{Value, json};

use super::Event;
use super::properties::{Properties, Time};
use crate::Import;
use crate::import::excerpt;
use crate::values::zones;

pub struct Series<'a> {
    pub event: &'a Event,
    pub start: &'a Time,
    pub zone: &'a Zone,
}

/// What becomes of an occurrence: a new start and end, or nothing.
type Fate = Option<(Civil, Civil)>;

impl Series<'_> {
    pub fn schedule(&self, overrides: &[Event], import: &mut Import) -> Result<Value, String> {
        let properties = &self.event.properties;
        if properties.text("EXRULE").is_some() {
            return Err("it has an EXRULE, which RFC 5545 has dropped; use EXDATE".into());
        }
        let (start, end) = (Civil(self.start.civil), self.end(properties, self.start)?);
        let end = end.ok_or("it has no DTEND or DURATION, so it takes no time")?;
        let length = self.length(end)?;
        let mut fates = self.fates(overrides, length, import)?;
        let mut added = BTreeMap::new();
        for (time, period) in properties.times("RDATE")? {
            let at = self.key(&time)?;
            let end = period
                .map(|it| self.period_end(&time, &it))
                .transpose()?
                .unwrap_or(End::After(length));
            added.insert(at, self.resolved(at, end)?);
        }

        let mut schedule = json!({ "type": "once", "zone": self.zone, "start": start });
        match (properties.text("RRULE"), end) {
            (Some(rule), _) => {
                (schedule["type"], schedule["rule"], schedule["duration"]) =
                    ("rrule".into(), rule.into(), json!(length));
                // The first occurrence counts even if the rule would not give it.
                if occurring(&schedule, &[start]).is_empty() && read::schedule(&schedule).is_ok() {
                    if rule.to_ascii_uppercase().contains("COUNT=") {
                        return Err(
                            "its DTSTART is not one of its rule's days, so its COUNT is ambiguous"
                                .into(),
                        );
                    }
                    added.insert(start, self.resolved(start, end)?);
                }
                let ruled = occurring(
                    &schedule,
                    &fates.keys().chain(added.keys()).copied().collect::<Vec<_>>(),
                );
                added.retain(|at, _| !ruled.contains(at));
                let own: Vec<_> = fates.extract_if(.., |key, _| ruled.contains(key)).collect();
                let moved = own.iter().filter_map(|(key, fate)| {
                    fate.map(|(start, end)| json!({ "key": key, "start": start, "end": end }))
                });
                set(&mut schedule, "moved", moved.collect());
                set(
                    &mut schedule,
                    "except",
                    own.iter()
                        .filter(|(_, fate)| fate.is_none())
                        .map(|(key, _)| json!(key))
                        .collect(),
                );
            }
            (None, _) if fates.contains_key(&start) => {
                added.insert(start, self.resolved(start, end)?);
                schedule["start"] = Value::Null;
            }
            (None, End::At(end)) => schedule["end"] = json!(end),
            (None, End::After(length)) => schedule["duration"] = json!(length),
        }
        if schedule["type"] == "once" && !schedule["start"].is_null() {
            added.remove(&start);
        }
        let mut also: Vec<_> = added
            .into_iter()
            .filter_map(|(at, end)| fates.remove(&at).unwrap_or(Some((at, end))))
            .collect();
        if schedule["start"].is_null() {
            let (start, end) = (!also.is_empty())
                .then(|| also.remove(0))
                .ok_or("its only occurrence is taken out")?;
            (schedule["start"], schedule["end"]) = (json!(start), json!(end));
        }
        set(
            &mut schedule,
            "also",
            also.into_iter().map(|(start, end)| json!({ "start": start, "end": end })).collect(),
        );
        for key in fates.keys() {
            import.note(format!(
                "{}: it has no occurrence at {key}, so what the file says of that is left out.",
                excerpt(self.event.name())
            ));
        }
        Ok(schedule)
    }

    fn fates(
        &self,
        overrides: &[Event],
        length: Duration,
        import: &mut Import,
    ) -> Result<BTreeMap<Civil, Fate>, String> {
        let mut fates = BTreeMap::new();
        for event in overrides {
            let (properties, about) =
                (&event.properties, |why| format!("on line {}, {why}", event.line));
            if properties.parameter("RECURRENCE-ID", "RANGE").is_some() {
                return Err(about(
                    "it is altered from one occurrence onwards; split the series there".into(),
                ));
            }
            let original = properties
                .time("RECURRENCE-ID")
                .map_err(about)?
                .ok_or("a RECURRENCE-ID is empty")?;
            let key = self.key(&original)?;
            let start = properties.time("DTSTART").map_err(about)?.unwrap_or(original);
            let at = self.on_own_clock(&start)?;
            let window = (
                at,
                self.resolved(
                    at,
                    self.end(properties, &start).map_err(about)?.unwrap_or(End::After(length)),
                )?,
            );
            if event.is_cancelled() {
                fates.insert(key, None);
            } else if window != (key, self.resolved(key, End::After(length))?) {
                fates.insert(key, Some(window));
            }
            if !["", self.event.name()].contains(&event.name()) && !event.is_cancelled() {
                import.note(format!(
                    "Line {}: “{}” keeps the name of its series.",
                    event.line,
                    excerpt(event.name())
                ));
            }
        }
        for (time, _) in self.event.properties.times("EXDATE")? {
            fates.insert(self.key(&time)?, None);
        }
        Ok(fates)
    }

    fn end(&self, properties: &Properties, start: &Time) -> Result<Option<End>, String> {
        Ok(match (properties.time("DTEND")?, properties.text("DURATION")) {
            (Some(_), Some(_)) => return Err("it has both DTEND and DURATION".into()),
            // An end is never included, so this one-day event is empty. Some tools write it anyway.
            (Some(end), None) if end.all_day && end.civil == start.civil => {
                Some(End::After(Duration::days(1)))
            }
            (Some(end), None) => Some(End::At(self.on_own_clock(&end)?)),
            (None, Some(duration)) => Some(End::After(
                duration
                    .trim_start_matches('+')
                    .parse()
                    .map_err(|why| format!("DURATION: {why}"))?,
            )),
            (None, None) => start.all_day.then_some(End::After(Duration::days(1))),
        })
    }

    /// The second half of `19970101T180000Z/PT5H30M`.
    fn period_end(&self, start: &Time, end: &str) -> Result<End, String> {
        match end.parse() {
            Ok(length) => Ok(End::After(length)),
            Err(_) => {
                Ok(End::At(self.on_own_clock(&Time::parse("RDATE", end, start.zone.clone())?)?))
            }
        }
    }

    /// Every occurrence lasts as many days as the first, or with a time of day, exactly as long.
    fn length(&self, end: End) -> Result<Duration, String> {
        let end = match end {
            End::At(Civil(end)) => end,
            End::After(length) => return Ok(length),
        };
        let backwards =
            |_| format!("the end, {}, must come after the start, and within 20 years", Civil(end));
        if self.start.all_day {
            return (end - self.start.civil)
                .num_days()
                .try_into()
                .map(Duration::days)
                .map_err(backwards);
        }
        let seconds = (self.instant(end) - self.instant(self.start.civil)).num_seconds();
        Ok(Duration { seconds: seconds.try_into().map_err(backwards)?, ..Duration::default() })
    }

    fn resolved(&self, Civil(start): Civil, end: End) -> Result<Civil, String> {
        let length = match end {
            End::At(end) => return Ok(end),
            End::After(length) => length,
        };
        let later = start
            .checked_add_months(chrono::Months::new(length.months))
            .and_then(|it| it.checked_add_signed(TimeDelta::days(length.days.into())));
        let end = self.instant(later.ok_or("it lasts too long")?)
            + TimeDelta::seconds(length.seconds.into());
        Ok(Civil(
            self.zone
                .name()
                .and_then(tzdb::rules)
                .map_or(end.naive_utc(), |rules| rules.to_civil(end)),
        ))
    }

    /// For the players' own clocks, as if they were UTC.
    fn instant(&self, civil: NaiveDateTime) -> manifests::time::Instant {
        self.zone
            .name()
            .and_then(tzdb::rules)
            .map_or(civil.and_utc(), |rules| rules.to_instant(civil))
    }

    /// The occurrence that `time` names. A date alone names that day's.
    fn key(&self, time: &Time) -> Result<Civil, String> {
        if time.all_day || self.start.all_day {
            return Ok(Civil(time.civil.date().and_time(self.start.civil.time())));
        }
        self.on_own_clock(time)
    }

    /// A schedule has one zone, and an event's other times may be in others.
    fn on_own_clock(&self, time: &Time) -> Result<Civil, String> {
        match time
            .zone
            .as_ref()
            .filter(|own| *own != self.zone)
            .and_then(Zone::name)
            .and_then(tzdb::rules)
        {
            Some(own) => zones::on_clock_of(self.zone, own.to_instant(time.civil)).map(Civil),
            None => Ok(Civil(time.civil)),
        }
    }
}

#[derive(Clone, Copy)]
enum End {
    At(Civil),
    After(Duration),
}

/// Those of `keys` at which `schedule` has a window.
fn occurring(schedule: &Value, keys: &[Civil]) -> HashSet<Civil> {
    let Ok(schedule) = serde_json::from_value::<manifests::schedule::Schedule>(schedule.clone())
    else {
        return HashSet::new();
    };
    keys.iter().copied().filter(|key| schedule.starts_at(*key)).collect()
}

fn set(schedule: &mut Value, field: &str, items: Vec<Value>) {
    if !items.is_empty() {
        schedule[field] = items.into();
    }
}
