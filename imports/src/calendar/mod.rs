//! iCalendar (RFC 5545), in and out.

use std::collections::HashMap;

use manifests::schedule::Zone;
use manifests::{Catalogue, Kind, Ref};
use projections::api::ImportOptions;
use serde_json::{Value, json};

use self::properties::Properties;
use self::series::Series;
use crate::import::{Snag, excerpt, which_zone};
use crate::values::zones;
use crate::{Import, Unreadable, ids, text};

mod blocks;
mod feed;
mod properties;
mod series;
#[cfg(test)]
mod tests;

pub use feed::feed;

/// A `VEVENT`, with the line that it starts on.
struct Event {
    line: usize,
    properties: Properties,
}

pub(crate) fn is_one(file: &[u8]) -> bool {
    let start = text::ascii_compatible(&file[..file.len().min(4096)]).to_ascii_uppercase();
    start.split(|it| b"\r\n".contains(it)).any(|line| line.trim_ascii() == b"BEGIN:VCALENDAR")
}

pub(crate) fn read(
    file: &[u8],
    options: &ImportOptions,
    published: &Catalogue,
) -> Result<Import, Unreadable> {
    let (blocks, own_zone) = blocks::events(file)?;
    if blocks.is_empty() {
        return Err("this calendar has no events".into());
    }
    let mut import = Import::default();
    let zone = options.zone.clone().or_else(|| zones::zone(&own_zone?).ok());
    let (mut masters, mut overrides) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for block in blocks {
        let cut_short = "this event has no END:VEVENT; the file may be cut short";
        let parsed = if block.complete {
            Properties::parse(&block.properties)
        } else {
            Err(cut_short.into())
        };
        match parsed.map(|properties| Event { line: block.line, properties }) {
            Err(why) => import.reject(block.line, "", &why),
            Ok(event) if event.properties.text("RECURRENCE-ID").is_none() => masters.push(event),
            Ok(event) => overrides.entry(event.uid()).or_default().push(event),
        }
    }
    let reader = Reader { kind: options.kind.unwrap_or(Kind::Event), zone, published };
    let mut latest = HashMap::new();
    for event in &masters {
        latest
            .entry(event.uid())
            .and_modify(|it| *it = event.revision().max(*it))
            .or_insert(event.revision());
    }
    for event in masters {
        if event.uid().is_some() && event.revision() < latest[&event.uid()] {
            import
                .note(format!("Line {}: the file has a later revision of this event.", event.line));
            continue;
        }
        let overrides = overrides.remove(&event.uid()).unwrap_or_default();
        match reader.manifest(&event, &overrides, &mut import) {
            Ok(manifest) => import.take(event.line, &manifest, event.written()),
            Err(snag) => import.stumble(event.line, event.name(), snag),
        }
    }
    for event in overrides.into_values().flatten() {
        import.reject(
            event.line,
            event.name(),
            "it alters one occurrence of a series that is not in this file",
        );
    }
    import.rejected.sort_by_key(|it| it.row);
    Ok(import)
}

struct Reader<'a> {
    kind: Kind,
    /// For times that name none.
    zone: Option<Zone>,
    published: &'a Catalogue,
}

impl Reader<'_> {
    fn manifest(
        &self,
        event: &Event,
        overrides: &[Event],
        import: &mut Import,
    ) -> Result<Value, Snag> {
        let properties = &event.properties;
        let name = properties.text("SUMMARY").ok_or("this event has no SUMMARY to name it by")?;
        if event.is_cancelled() {
            return Err("it is cancelled".into());
        }
        if let Some(property) =
            properties.repeated(&["UID", "SUMMARY", "DTSTART", "DTEND", "DURATION", "RRULE"])
        {
            return Err(format!("it has {property} twice").into());
        }
        let start = properties.time("DTSTART")?.ok_or("it has no DTSTART")?;
        let zone = start.zone.as_ref().or(self.zone.as_ref());
        let zone = zone.ok_or_else(|| which_zone(&format!("the event on line {}", event.line)))?;
        let mut schedule = Series { event, start: &start, zone }.schedule(overrides, import)?;

        let id = properties.text("UID").map_or_else(|| ids::from_name(name), ids::from_foreign);
        let earlier =
            id.parse().ok().and_then(|id| self.published.get(&Ref { kind: self.kind, id }));
        let mut manifest =
            earlier.map_or_else(|| json!({ "kind": self.kind, "id": id }), |it| it.json().clone());
        for phase in ["preview", "endingSoon", "review"] {
            if let Some(length) = manifest["schedule"].get(phase) {
                schedule[phase] = length.clone();
            }
        }
        (manifest["name"], manifest["schedule"]) = (name.into(), schedule);
        if let Some(description) = properties.text("DESCRIPTION") {
            manifest["description"] = description.into();
        }
        Ok(manifest)
    }
}

impl Event {
    fn uid(&self) -> Option<String> {
        self.properties.text("UID").map(String::from)
    }

    fn revision(&self) -> u32 {
        self.properties.text("SEQUENCE").and_then(|it| it.parse().ok()).unwrap_or(0)
    }

    fn name(&self) -> &str {
        self.properties.text("SUMMARY").unwrap_or_default()
    }

    fn is_cancelled(&self) -> bool {
        self.properties.text("STATUS").is_some_and(|it| it.eq_ignore_ascii_case("CANCELLED"))
    }

    fn written(&self) -> String {
        let given = ["DTSTART", "DTEND", "DURATION", "RRULE"]
            .into_iter()
            .filter_map(|it| self.properties.text(it));
        given.map(excerpt).collect::<Vec<_>>().join(" → ")
    }
}
