//! Finds the IANA zone that a `TZID` stands for. A schedule needs one, since it outlives the file's
//! rules.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use manifests::listed;
use manifests::schedule::Zone;
use manifests::time::{Span, YEARS, ZoneRules, tzdb};
use strum::IntoEnumIterator;
use windows_timezones::WindowsTimezone;

use super::blocks::Block;
use super::observances::Observed;
use crate::import::{ReadError, excerpt, question};
use crate::limits::ZONE_STEPS;
use crate::values::zones;

/// The zones to prefer when several have the same rules, because people know them.
const BEST_KNOWN: &str = "UTC Europe/London Europe/Berlin Europe/Athens America/New_York \
    America/Chicago America/Denver America/Los_Angeles Australia/Sydney Pacific/Auckland Asia/Kolkata";

/// How long two zones' rules may disagree. Programs often misstate the hour at which the clocks
/// change.
const LEEWAY: TimeDelta = TimeDelta::hours(3);

pub struct Timezones {
    blocks: HashMap<String, Block>,
    /// The `zone` parameter.
    given: Option<Zone>,
    observed: RefCell<HashMap<String, Option<Rc<Observed>>>>,
    /// A cache of the zone that matches each `TZID`'s rules from a given year on.
    matching_zones: RefCell<HashMap<(String, i32), Option<Zone>>>,
    steps: Cell<usize>,
    notes: RefCell<BTreeSet<String>>,
}

impl Timezones {
    pub fn new(blocks: HashMap<String, Block>, given: Option<Zone>) -> Self {
        Self {
            blocks,
            given,
            observed: RefCell::default(),
            matching_zones: RefCell::default(),
            steps: Cell::default(),
            notes: RefCell::default(),
        }
    }

    /// The notes that say which zones were found by their rules.
    pub fn into_notes(self) -> BTreeSet<String> {
        self.notes.into_inner()
    }

    /// The zone of a time that has this `TZID`.
    pub fn find(&self, id: &str, civil: NaiveDateTime) -> Result<Zone, ReadError> {
        let named = zones::zone(id);
        let Some(observed) = self.observed(id)? else { return Ok(named?) };
        // "GMT" and "EST" are labels that programs put on any rules.
        let is_a_place = id.contains(['/', ' ']);
        let year = civil.year().clamp(YEARS.start, YEARS.end - 2);
        let named = match named {
            Ok(zone) if confirms(&observed, &zone, is_a_place.then_some(civil), year) => {
                return Ok(zone);
            }
            other => other.ok(),
        };
        let matching_zone = self.matching_zone(id, &observed, year)?;
        let id = excerpt(id);
        if let Some(named) = named.filter(|_| is_a_place) {
            let given = self.given.as_ref();
            let chosen =
                given.filter(|zone| **zone == named || Some(*zone) == matching_zone.as_ref());
            return chosen
                .cloned()
                .ok_or_else(|| self.which_is_meant(&id, civil, &named, matching_zone));
        }
        let matching_zone = matching_zone.ok_or_else(|| {
            format!("the file's rules for “{id}” are those of no zone in {year}; choose another zone in the calendar")
        })?;
        let note = format!("By the file's own rules, the zone “{id}” is read as {matching_zone}.");
        self.notes.borrow_mut().insert(note);
        Ok(matching_zone)
    }

    /// The error for a place whose name and rules disagree: either the rules are out of date, or
    /// the name is wrong. If `zone` is already given and is neither, it was given for something
    /// else and cannot be asked for again, so the event is rejected.
    fn which_is_meant(
        &self,
        id: &str,
        civil: NaiveDateTime,
        named: &Zone,
        matching_zone: Option<Zone>,
    ) -> ReadError {
        let day = civil.date();
        let doubt = format!("on {day}, the file's rules for “{id}” are not those of {named}");
        let by_name = (named.to_string(), format!("{named}, by its name"));
        let by_rules =
            matching_zone.map(|zone| (zone.to_string(), format!("{zone}, by the file's rules")));
        let answers = [Some(&by_name), by_rules.as_ref()].into_iter().flatten();
        let answers: Vec<_> = answers.map(|(value, label)| (&**value, &**label)).collect();
        if self.given.is_none() {
            return ReadError::Question(question(
                "zone",
                format!("{doubt}. Which zone is meant?"),
                &answers,
            ));
        }
        let zones = listed(answers.iter().map(|(zone, _)| zone), "or");
        format!("{doubt}; say which is meant by giving the zone {zones}").into()
    }

    fn observed(&self, id: &str) -> Result<Option<Rc<Observed>>, String> {
        let Some(block) = self.blocks.get(id.replace('\\', "").trim()) else { return Ok(None) };
        if let Some(known) = self.observed.borrow().get(id) {
            return Ok(known.clone());
        }
        self.spend(block.parts.len())?;
        let observed = Observed::of(&block.parts).map(Rc::new);
        self.observed.borrow_mut().insert(id.into(), observed.clone());
        Ok(observed)
    }

    /// The likeliest zone whose clocks follow `observed` in `year` and the next, or else in `year`.
    fn matching_zone(
        &self,
        id: &str,
        observed: &Observed,
        year: i32,
    ) -> Result<Option<Zone>, String> {
        if let Some(known) = self.matching_zones.borrow().get(&(id.into(), year)) {
            return Ok(known.clone());
        }
        self.spend(1)?;
        let location = self.blocks.get(id).and_then(|block| block.text("X-LIC-LOCATION"));
        let hinted = [self.given.as_ref().map(Zone::to_string), location];
        // Fixed offsets are tried before places, since the file names no place.
        let fixed = tzdb::names().filter(|name| name.starts_with("Etc/GMT"));
        let of_windows = WindowsTimezone::iter().map(WindowsTimezone::tzdb_id);
        let others =
            BEST_KNOWN.split_whitespace().chain(fixed).chain(of_windows).chain(tzdb::names());
        let names = hinted.into_iter().flatten().chain(others.map(String::from));
        let candidates: Vec<Zone> = names.filter_map(|name| name.parse().ok()).collect();
        let known = |span: Span| {
            Some(common(span, observed.known)).filter(|shared| shared.from < shared.to)
        };
        let mut spans = [2, 1].map(|count| years(year, count)).into_iter();
        let matching_zone = spans.find_map(|span| {
            let span = known(span).unwrap_or(span);
            candidates.iter().find(|zone| agree(&observed.rules, zone, span)).cloned()
        });
        self.matching_zones.borrow_mut().insert((id.into(), year), matching_zone.clone());
        Ok(matching_zone)
    }

    fn spend(&self, steps: usize) -> Result<(), String> {
        self.steps.set(self.steps.get() + steps);
        let too_many =
            || format!("the calendar's zones have more than {ZONE_STEPS} rules; split it");
        (self.steps.get() <= ZONE_STEPS).then_some(()).ok_or_else(too_many)
    }
}

/// Whether the file's rules agree with the zone that it names. For a place, they need only agree
/// `at` the time in question.
fn confirms(observed: &Observed, zone: &Zone, at: Option<NaiveDateTime>, year: i32) -> bool {
    let around = |civil: NaiveDateTime| {
        let instant = observed.rules.to_instant(civil);
        Span { from: instant - LEEWAY, to: instant + LEEWAY }
    };
    let span = common(at.map_or(years(year, 1), around), observed.known);
    // Outlook gives today's rules for all of the past too.
    let future = years(YEARS.end - 2, 1);
    let are_current = observed.known.to >= future.to && agree(&observed.rules, zone, future);
    span.from >= span.to || are_current || agree(&observed.rules, zone, span)
}

fn agree(rules: &ZoneRules, zone: &Zone, span: Span) -> bool {
    zone.name().and_then(tzdb::rules).is_some_and(|own| {
        own.disagreements(rules, span).iter().all(|part| part.to - part.from <= LEEWAY)
    })
}

fn years(first: i32, count: i32) -> Span {
    let new_year =
        |year| NaiveDate::from_yo_opt(year, 1).unwrap_or_default().and_time(NaiveTime::MIN);
    Span { from: new_year(first).and_utc(), to: new_year(first + count).and_utc() }
}

fn common(a: Span, b: Span) -> Span {
    Span { from: a.from.max(b.from), to: a.to.min(b.to) }
}
