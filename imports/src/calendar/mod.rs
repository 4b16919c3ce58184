//! The single events of an iCalendar file (RFC 5545).

use std::collections::HashMap;

use chrono::NaiveDateTime;
use manifests::schedule::Zone;
use manifests::time::{Civil, tzdb};
use manifests::{Manifest, Ref, listed, read};
use serde_json::{Value, json};

use crate::{Import, Options, Rejected, Unreadable, ids};

mod blocks;
mod properties;
#[cfg(test)]
mod tests;

use blocks::Block;
use properties::{Properties, Time};

enum Fault {
    /// Of this event alone.
    Event(String),
    /// The importer must answer this for the whole file.
    NeedsZone,
}

impl<T: Into<String>> From<T> for Fault {
    fn from(message: T) -> Self {
        Self::Event(message.into())
    }
}

pub fn read(file: &[u8], options: &Options) -> Result<Import, Unreadable> {
    let blocks = blocks::events(file)?;
    if blocks.is_empty() {
        return Err(Unreadable::Empty);
    }
    let mut import = Import::default();
    let mut taken = HashMap::new();
    for block in blocks {
        let line = block.line;
        let message = match manifest(&block, options) {
            Err(Fault::NeedsZone) => return Err(Unreadable::NeedsZone { line }),
            Err(Fault::Event(message)) => message,
            Ok(manifest) => {
                let id = &manifest.reference.id;
                let first = *taken.entry(id.as_str().to_ascii_lowercase()).or_insert(line);
                if first == line {
                    import.manifests.push(manifest);
                    continue;
                }
                format!("{}: the event on line {first} already has the id {id}", manifest.name)
            }
        };
        import.rejected.push(Rejected { line, message });
    }
    Ok(import)
}

fn manifest(block: &Block, options: &Options) -> Result<Manifest, Fault> {
    if !block.complete {
        return Err("this event has no END:VEVENT; the file may be cut short".into());
    }
    let event = Properties::parse(&block.properties)?;
    let name = event.text("SUMMARY").ok_or("this event has no SUMMARY to name it by")?;
    named(&event, name, options).map_err(|fault| match fault {
        Fault::Event(why) => Fault::Event(format!("{name}: {why}")),
        Fault::NeedsZone => Fault::NeedsZone,
    })
}

fn named(event: &Properties, name: &str, options: &Options) -> Result<Manifest, Fault> {
    let recurrence = ["RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"];
    if let Some(property) = recurrence.into_iter().find(|name| event.text(name).is_some()) {
        return Err(format!("it recurs ({property}), and only single events are imported").into());
    }
    if event.text("STATUS").is_some_and(|status| status.eq_ignore_ascii_case("CANCELLED")) {
        return Err("it is cancelled".into());
    }
    if let Some(property) = event.repeated(&["UID", "SUMMARY", "DTSTART", "DTEND", "DURATION"]) {
        return Err(format!("it has {property} twice").into());
    }
    let id = event.text("UID").map_or_else(|| ids::from_name(name), ids::from_foreign);
    let earlier =
        id.parse().ok().and_then(|id| options.published.get(&Ref { kind: options.kind, id }));
    let mut manifest =
        earlier.map_or_else(|| json!({ "kind": options.kind, "id": id }), |it| it.json().clone());
    let mut schedule = schedule(event, options)?;
    for phase in ["preview", "endingSoon", "review"] {
        if let Some(length) = manifest["schedule"].get(phase) {
            schedule[phase] = length.clone();
        }
    }
    manifest["name"] = name.into();
    manifest["schedule"] = schedule;
    if let Some(description) = event.text("DESCRIPTION") {
        manifest["description"] = description.into();
    }
    read::manifest(&manifest).map_err(|faults| {
        let faults = faults.iter().map(|fault| format!("{} ({})", fault.message, fault.path));
        listed(faults, "and").into()
    })
}

fn schedule(event: &Properties, options: &Options) -> Result<Value, Fault> {
    let start = event.time("DTSTART")?.ok_or("it has no DTSTART")?;
    let zone = start.zone.as_ref().or(options.zone.as_ref()).ok_or(Fault::NeedsZone)?;
    let mut schedule = json!({ "type": "once", "zone": zone, "start": Civil(start.civil) });
    match (event.time("DTEND")?, event.text("DURATION")) {
        (Some(_), Some(_)) => return Err("it has both DTEND and DURATION".into()),
        // An end is never included, so this one-day event is empty. Some tools write it anyway.
        (Some(end), None) if end.all_day && end.civil == start.civil => {
            schedule["duration"] = "P1D".into();
        }
        (Some(end), None) => schedule["end"] = json!(Civil(on_clock_of(zone, &end)?)),
        (None, Some(duration)) => schedule["duration"] = duration.trim_start_matches('+').into(),
        (None, None) if start.all_day => schedule["duration"] = "P1D".into(),
        (None, None) => return Err("it has no DTEND or DURATION, so it takes no time".into()),
    }
    Ok(schedule)
}

/// A schedule has one zone, and an event may end in another than it starts in.
fn on_clock_of(zone: &Zone, end: &Time) -> Result<NaiveDateTime, Fault> {
    let Some(own) = end.zone.as_ref().filter(|own| *own != zone) else { return Ok(end.civil) };
    let rules = |zone: &Zone| zone.name().and_then(tzdb::rules);
    let (Some(own), Some(wanted)) = (rules(own), rules(zone)) else {
        return Err("it starts on the players' own clocks and ends in a zone".into());
    };
    let instant = own.to_instant(end.civil);
    Some(wanted.to_civil(instant))
        .filter(|civil| wanted.to_instant(*civil) == instant)
        .ok_or_else(|| format!("it ends in an hour that {zone} repeats; give a DURATION").into())
}
