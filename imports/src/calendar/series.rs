//! An event's times as a schedule, with its rule, its exceptions and its moved occurrences.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Datelike, NaiveDateTime, NaiveTime, TimeDelta};
use manifests::schedule::Zone;
use manifests::time::{Civil, Duration, YEARS, tzdb};
use serde_json::{Value, json};

use super::Event;
use super::pattern::{self, Pattern};
use super::properties::{Clock, Properties, Time};
use super::timezones::Timezones;
use crate::Import;
use crate::import::{ReadError, excerpt};
use crate::values::zones;

/// The most occurrences that a schedule can skip.
const MOST_SKIPPED: usize = 1000;

pub struct Series<'a> {
    pub event: &'a Event,
    pub start: &'a Time,
    pub zone: &'a Zone,
    pub timezones: &'a Timezones,
}

/// What becomes of an occurrence: a new start and end, or `None` if it is skipped.
type Alteration = Option<(Civil, Civil)>;

#[derive(Clone, Copy)]
enum End {
    At(Civil),
    After(Duration),
}

impl Series<'_> {
    pub fn schedule(&self, overrides: &[Event], import: &mut Import) -> Result<Value, ReadError> {
        let properties = &self.event.properties;
        if properties.text("EXRULE").is_some() {
            return Err("it has an EXRULE, which RFC 5545 has dropped; use EXDATE".into());
        }
        let start = Civil(self.start.civil);
        let mut schedule = json!({ "type": "once", "zone": self.zone, "start": start });
        if self.is_open_ended()? {
            let recurs =
                ["RRULE", "RDATE", "EXDATE"].iter().any(|name| properties.text(name).is_some());
            if recurs || !overrides.is_empty() {
                return Err("it ends after 2099, so it is open-ended and cannot recur".into());
            }
            return Ok(schedule);
        }
        let end = self.end(properties, self.start)?;
        let end = end.ok_or("it has no DTEND or DURATION, so it takes no time")?;
        let length = self.length(end)?;
        let rule = properties
            .text("RRULE")
            .map(|rule| pattern::with_repaired_until(rule, self.start.all_day));
        let until = rule.as_deref().and_then(pattern::until);
        if until
            .is_some_and(|until| self.key(&until).is_ok_and(|last| last.0.date() < start.0.date()))
        {
            return Err("its rule ends before its start, so it has no occurrence".into());
        }
        let mut series = json!({
            "type": "rrule", "zone": self.zone, "start": start, "rule": rule, "duration": length,
        });
        let pattern = match Pattern::of(&series) {
            None if rule.is_some() => return Ok(series),
            pattern => pattern,
        };
        let is_from_rule =
            |key: Civil| pattern.as_ref().is_some_and(|pattern| pattern.starts_at(key));

        // The occurrences that no rule gives. The first counts even if the rule would not give it.
        let mut added = self.added(length)?;
        if !is_from_rule(start)
            && rule.is_some_and(|rule| rule.to_ascii_uppercase().contains("COUNT="))
        {
            return Err(
                "its DTSTART is not one of its rule's days, so its COUNT is ambiguous".into()
            );
        }
        added.insert(start, self.resolved(start, end)?);
        added.retain(|key, _| !is_from_rule(*key));

        let mut alterations = self.alterations(overrides, pattern.as_ref(), length, import)?;
        alterations
            .extend(self.skipped(pattern.as_ref(), &added)?.into_iter().map(|key| (key, None)));
        let own: BTreeMap<_, _> = alterations.extract_if(.., |key, _| is_from_rule(*key)).collect();
        let is_untouched = pattern.is_none() && !alterations.contains_key(&start);
        let mut also: Vec<_> = (added.into_iter())
            .filter_map(|(key, end)| alterations.remove(&key).unwrap_or(Some((key, end))))
            .collect();
        if pattern.is_some_and(|pattern| pattern.starts().any(|key| own.get(&key) != Some(&None))) {
            let moved = own.iter().filter_map(|(key, fate)| {
                fate.map(|(start, end)| json!({ "key": key, "start": start, "end": end }))
            });
            set(&mut series, "moved", moved);
            let skipped = own.iter().filter(|(_, fate)| fate.is_none());
            set(&mut series, "except", skipped.map(|(key, _)| json!(key)));
            schedule = series;
        } else if is_untouched {
            also.retain(|(key, _)| *key != start);
            match end {
                End::At(end) => schedule["end"] = json!(end),
                End::After(length) => schedule["duration"] = json!(length),
            }
        } else if also.is_empty() {
            return Err("each of its occurrences is taken out".into());
        } else {
            let (start, end) = also.remove(0);
            schedule["start"] = json!(start);
            schedule["end"] = json!(end);
        }
        let also = also.into_iter().map(|(start, end)| json!({ "start": start, "end": end }));
        set(&mut schedule, "also", also);
        for key in alterations.keys() {
            import.note(format!(
                "{}: it has no occurrence at {key}, so what the file says of that is left out.",
                excerpt(self.event.name())
            ));
        }
        Ok(schedule)
    }

    /// Whether the event ends after the last year that can be scheduled. Calendars need an end, so
    /// people give a distant one to mean "never".
    fn is_open_ended(&self) -> Result<bool, String> {
        let properties = &self.event.properties;
        let by_duration = || {
            let duration =
                properties.text("DURATION")?.trim_start_matches('+').strip_prefix('P')?;
            let (count, unit) = duration.split_at(duration.find(['D', 'W'])?);
            let days = i64::from(count.parse::<u32>().ok()?) * if unit == "W" { 7 } else { 1 };
            let end = self.start.civil.checked_add_signed(TimeDelta::days(days));
            Some(end.unwrap_or(NaiveDateTime::MAX))
        };
        let end = properties.time("DTEND")?.map(|time| time.civil).or_else(by_duration);
        Ok(end.is_some_and(|end| end.year() >= YEARS.end))
    }

    /// The starts and ends in `RDATE`.
    fn added(&self, length: Duration) -> Result<BTreeMap<Civil, Civil>, ReadError> {
        let mut added = BTreeMap::new();
        for (time, period) in self.event.properties.times("RDATE")? {
            let key = self.key(&time)?;
            let end = period.map(|period| self.period_end(&time, &period)).transpose()?;
            added.insert(key, self.resolved(key, end.unwrap_or(End::After(length)))?);
        }
        Ok(added)
    }

    /// The occurrences in `EXDATE`. A date alone names all of that day's.
    fn skipped(
        &self,
        pattern: Option<&Pattern>,
        added: &BTreeMap<Civil, Civil>,
    ) -> Result<BTreeSet<Civil>, ReadError> {
        let mut skipped = BTreeSet::new();
        for (time, _) in self.event.properties.times("EXDATE")? {
            let day = time.civil.date();
            let mut keys = Vec::new();
            if time.all_day {
                keys.extend(pattern.into_iter().flat_map(|pattern| pattern.starts_on(day)));
                keys.extend(added.keys().filter(|key| key.0.date() == day));
            }
            if keys.is_empty() {
                keys.push(self.key(&time)?);
            }
            skipped.extend(keys);
            if skipped.len() > MOST_SKIPPED {
                return Err(format!("it skips more than {MOST_SKIPPED} occurrences").into());
            }
        }
        Ok(skipped)
    }

    /// What `overrides` do to the occurrences that they name. A later one replaces an earlier.
    fn alterations(
        &self,
        overrides: &[Event],
        pattern: Option<&Pattern>,
        length: Duration,
        import: &mut Import,
    ) -> Result<BTreeMap<Civil, Alteration>, ReadError> {
        let mut alterations = BTreeMap::new();
        for event in overrides {
            let properties = &event.properties;
            let about = |why: String| ReadError::from(format!("on line {}, {why}", event.line));
            if properties.parameter("RECURRENCE-ID", "RANGE").is_some() {
                return Err(about(
                    "it is altered from one occurrence onwards; split the series there".into(),
                ));
            }
            let original = properties
                .time("RECURRENCE-ID")
                .map_err(about)?
                .ok_or("a RECURRENCE-ID is empty")?;
            let key = self.altered(&original, pattern)?;
            let start = properties.time("DTSTART").map_err(about)?.unwrap_or(original);
            let at = self.on_own_clock(&start)?;
            let end = self.end(properties, &start).map_err(|error| match error {
                ReadError::Fault(why) => about(why),
                open => open,
            })?;
            let window = (at, self.resolved(at, end.unwrap_or(End::After(length)))?);
            if event.is_cancelled() {
                alterations.insert(key, None);
            } else if window != (key, self.resolved(key, End::After(length))?) {
                alterations.insert(key, Some(window));
            } else {
                alterations.remove(&key);
            }
            if !["", self.event.name()].contains(&event.name()) && !event.is_cancelled() {
                import.note(format!(
                    "Line {}: “{}” keeps the name of its series.",
                    event.line,
                    excerpt(event.name())
                ));
            }
        }
        Ok(alterations)
    }

    /// The occurrence that a `RECURRENCE-ID` names. Outlook can give the midnight of its day.
    fn altered(&self, original: &Time, pattern: Option<&Pattern>) -> Result<Civil, ReadError> {
        let key = self.key(original)?;
        let that_day = pattern.filter(|_| key.0.time() == NaiveTime::MIN).into_iter();
        let starts: Vec<_> =
            that_day.flat_map(|pattern| pattern.starts_on(key.0.date())).take(2).collect();
        Ok(if let [only] = starts[..] { only } else { key })
    }

    fn end(&self, properties: &Properties, start: &Time) -> Result<Option<End>, ReadError> {
        let duration = properties.text("DURATION").map(|text| text.trim_start_matches('+').parse());
        let duration: Option<Duration> =
            duration.transpose().map_err(|why| format!("DURATION: {why}"))?;
        Ok(match (properties.time("DTEND")?, duration) {
            // An end is never included, so this one-day event is empty. Some tools write it anyway.
            (Some(end), _) if end.all_day && end.civil == start.civil => {
                Some(End::After(Duration::days(1)))
            }
            (Some(end), duration) => {
                let end = self.on_own_clock(&end)?;
                // Thunderbird writes a zero duration beside the end of a moved occurrence.
                if let Some(length) = duration.filter(|duration| !duration.is_zero())
                    && self.resolved(self.on_own_clock(start)?, End::After(length))? != end
                {
                    return Err("its DTEND and its DURATION disagree".into());
                }
                Some(End::At(end))
            }
            (None, Some(length)) => Some(End::After(length)),
            (None, None) => start.all_day.then_some(End::After(Duration::days(1))),
        })
    }

    /// Parses the second half of a period, such as `19970101T180000Z/PT5H30M`.
    fn period_end(&self, start: &Time, end: &str) -> Result<End, ReadError> {
        match end.parse() {
            Ok(length) => Ok(End::After(length)),
            Err(_) => {
                Ok(End::At(self.on_own_clock(&Time::parse("RDATE", end, start.clock.clone())?)?))
            }
        }
    }

    /// The length of every occurrence: the first one's number of days if the event is all-day, and
    /// otherwise its exact length.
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
            .and_then(|date| date.checked_add_signed(TimeDelta::days(length.days.into())));
        let end = self.instant(later.ok_or("it lasts too long")?)
            + TimeDelta::seconds(length.seconds.into());
        Ok(Civil(
            self.zone
                .name()
                .and_then(tzdb::rules)
                .map_or(end.naive_utc(), |rules| rules.to_civil(end)),
        ))
    }

    /// The instant of `civil` in the series' zone. The players' own clocks are treated as UTC.
    fn instant(&self, civil: NaiveDateTime) -> manifests::time::Instant {
        self.zone
            .name()
            .and_then(tzdb::rules)
            .map_or(civil.and_utc(), |rules| rules.to_instant(civil))
    }

    /// The occurrence that `time` names. A date alone names that day's.
    fn key(&self, time: &Time) -> Result<Civil, ReadError> {
        if time.all_day || self.start.all_day {
            return Ok(Civil(time.day().and_time(self.start.civil.time())));
        }
        self.on_own_clock(time)
    }

    /// Converts `time` to the series' zone. A schedule has one zone, but an event's times may be in
    /// several.
    fn on_own_clock(&self, time: &Time) -> Result<Civil, ReadError> {
        let other = time.clock.as_ref().filter(|_| time.clock != self.start.clock);
        let zone = other.map(|clock| zone_of(clock, time.civil, self.timezones)).transpose()?;
        match zone
            .as_ref()
            .filter(|other| *other != self.zone)
            .and_then(Zone::name)
            .and_then(tzdb::rules)
        {
            Some(own) => Ok(Civil(zones::on_clock_of(self.zone, own.to_instant(time.civil))?)),
            None => Ok(Civil(time.civil)),
        }
    }
}

pub fn zone_of(
    clock: &Clock,
    civil: NaiveDateTime,
    timezones: &Timezones,
) -> Result<Zone, ReadError> {
    match clock {
        Clock::Utc => Ok(zones::zone("UTC")?),
        Clock::Named(id) => timezones.find(id, civil),
    }
}

fn set(schedule: &mut Value, field: &str, items: impl Iterator<Item = Value>) {
    let items: Vec<_> = items.collect();
    if !items.is_empty() {
        schedule[field] = items.into();
    }
}
