//! iCalendar (RFC 5545), in and out.

use std::collections::HashMap;

use api::{Descriptions, ImportOptions};
use manifests::{Catalogue, Kind, Ref};
use serde_json::{Value, json};

use self::blocks::Blocks;
use self::properties::Properties;
use self::series::{Series, zone_of};
use self::timezones::Timezones;
use crate::import::{ReadError, excerpt, which_zone};
use crate::{Import, Unreadable, ids, notes, text};

mod blocks;
mod feed;
mod observances;
mod pattern;
mod properties;
mod series;
#[cfg(test)]
mod tests;
mod timezones;

pub use feed::feed;

/// A `VEVENT`, with the line that it starts on.
struct Event {
    line: usize,
    properties: Properties,
}

/// Whether `file` is an iCalendar file.
pub(crate) fn is_calendar(file: &[u8], options: &ImportOptions) -> bool {
    let start = &file[..file.len().min(4096)];
    let encoding = text::named(options.encoding.as_deref(), start).unwrap_or_default();
    let start = text::utf8(start, encoding).to_ascii_uppercase();
    start.split(|byte| b"\r\n".contains(byte)).any(|line| line.trim_ascii() == b"BEGIN:VCALENDAR")
}

pub(crate) fn read(
    file: &[u8],
    options: &ImportOptions,
    published: &Catalogue,
) -> Result<Import, Unreadable> {
    let file = text::utf8(file, text::named(options.encoding.as_deref(), file)?);
    let Blocks { events, zones, own_zone, doubt } = Blocks::of(&file)?;
    if events.is_empty() {
        return Err("this calendar has no events".into());
    }
    let mut import = Import::default();
    import.questions.extend(doubt);
    let mut masters = Vec::new();
    let mut overrides = HashMap::<_, Vec<_>>::new();
    // The line of an occurrence that cannot be read, by the UID of its series.
    let mut unread = HashMap::new();
    for block in events {
        let cut_short = "this event has no END:VEVENT; the file may be cut short";
        let parsed = if block.complete {
            Properties::parse(&block.properties)
        } else {
            Err(cut_short.into())
        };
        match parsed.map(|properties| Event { line: block.line, properties }) {
            Err(why) => {
                let is_link =
                    |line: &String| line.to_ascii_uppercase().starts_with("RECURRENCE-ID");
                if block.properties.iter().any(is_link) {
                    unread.extend(block.text("UID").map(|uid| (uid, block.line)));
                }
                import.reject(block.line, "", &why);
            }
            Ok(event) if event.properties.text("RECURRENCE-ID").is_none() => masters.push(event),
            Ok(event) => overrides.entry(event.uid()).or_default().push(event),
        }
    }
    let timezones = Timezones::new(zones, options.zone.clone());
    let reader = Reader { options, own_zone, timezones, published };
    let mut latest = HashMap::new();
    for event in &masters {
        latest
            .entry(event.uid())
            .and_modify(|edition| *edition = event.edition().max(*edition))
            .or_insert(event.edition());
    }
    for event in &masters {
        if event.uid().is_some() && event.edition() < latest[&event.uid()] {
            import
                .note(format!("Line {}: the file has a later revision of this event.", event.line));
            continue;
        }
        let mut overrides = overrides.remove(&event.uid()).unwrap_or_default();
        if let Some(line) = event.uid().and_then(|uid| unread.get(&uid)) {
            let why =
                format!("one of its occurrences is altered on line {line}, which cannot be read");
            import.reject(event.line, event.name(), &why);
            continue;
        }
        // If two overrides alter one occurrence, the later wins.
        overrides.sort_by_cached_key(|event| (event.revision(), event.stamp()));
        match reader.manifest(event, &overrides, &mut import) {
            Ok(manifest) => import.take(event.line, &manifest, event.written()),
            Err(error) => import.reject_or_ask(event.line, event.name(), error),
        }
    }
    for event in overrides.into_values().flatten() {
        import.reject(
            event.line,
            event.name(),
            "it alters one occurrence of a series that is not in this file",
        );
    }
    reader.timezones.into_notes().into_iter().for_each(|note| import.note(note));
    import.rejected.sort_by_key(|rejection| rejection.row);
    Ok(import)
}

struct Reader<'a> {
    options: &'a ImportOptions,
    /// The zone that the calendar says it is kept in.
    own_zone: Option<String>,
    timezones: Timezones,
    published: &'a Catalogue,
}

impl Reader<'_> {
    fn manifest(
        &self,
        event: &Event,
        overrides: &[Event],
        import: &mut Import,
    ) -> Result<Value, ReadError> {
        let properties = &event.properties;
        let name = properties.text("SUMMARY").ok_or("this event has no SUMMARY to name it by")?;
        let kind = self.options.kind.unwrap_or(Kind::Event);
        let id = properties.text("UID").map_or_else(|| ids::from_name(name), ids::from_foreign);
        let earlier = id.parse().ok().and_then(|id| self.published.get(&Ref { kind, id }));
        if let Some(why) = event.why_withheld() {
            let stays = earlier.map(|manifest| {
                format!("; {} stays published until you remove it", manifest.reference)
            });
            return Err(format!("{why}{}", stays.unwrap_or_default()).into());
        }
        if let Some(property) =
            properties.repeated(&["UID", "SUMMARY", "DTSTART", "DTEND", "DURATION", "RRULE"])
        {
            return Err(format!("it has {property} twice").into());
        }
        let start = properties.time("DTSTART")?.ok_or("it has no DTSTART")?;
        let timezones = &self.timezones;
        let zone = match &start.clock {
            Some(clock) => Some(zone_of(clock, start.civil, timezones)?),
            None => (self.options.zone.clone())
                .or_else(|| timezones.find(self.own_zone.as_deref()?, start.civil).ok()),
        };
        let zone = zone.ok_or_else(|| which_zone(&format!("the event on line {}", event.line)))?;
        let series = Series { event, start: &start, zone: &zone, timezones };
        let mut schedule = series.schedule(overrides, import)?;

        let mut manifest = earlier
            .map_or_else(|| json!({ "kind": kind, "id": id }), |manifest| manifest.json().clone());
        for phase in ["preview", "endingSoon", "review"] {
            if let Some(length) = manifest["schedule"].get(phase) {
                schedule[phase] = length.clone();
            }
        }
        manifest["name"] = name.into();
        manifest["schedule"] = schedule;
        if let Some(description) = properties.text("DESCRIPTION") {
            self.describe(&mut manifest, description, import);
        }
        Ok(manifest)
    }

    /// Puts an event's description where the options say. It often holds a meeting's link and PIN,
    /// so by default it goes to the notes, which only staff see.
    fn describe(&self, manifest: &mut Value, description: &str, import: &mut Import) {
        let wanted = self.options.descriptions;
        match wanted.unwrap_or(Descriptions::Notes) {
            Descriptions::Notes => notes::put_section(manifest, "From the calendar:", description),
            Descriptions::Public => manifest["description"] = description.into(),
            Descriptions::LeaveOut => {}
        }
        if wanted.is_none() {
            import.note("Descriptions go to the notes, which only staff see.");
        }
        // An earlier import made this description public. It is withdrawn only if the user says so.
        if wanted != Some(Descriptions::Public) && manifest["description"] == description {
            match (wanted, manifest.as_object_mut()) {
                (Some(_), Some(fields)) => drop(fields.remove("description")),
                _ => import.note(
                    "Some of these descriptions are public already. To take them back, answer descriptions with notes.",
                ),
            }
        }
    }
}

impl Event {
    fn uid(&self) -> Option<String> {
        self.properties.text("UID").map(String::from)
    }

    fn revision(&self) -> u32 {
        self.properties.text("SEQUENCE").and_then(|sequence| sequence.parse().ok()).unwrap_or(0)
    }

    /// Orders two copies of an event. It includes the time, since not every edit raises `SEQUENCE`.
    fn edition(&self) -> (u32, Option<&str>) {
        (self.revision(), self.properties.text("LAST-MODIFIED"))
    }

    /// When the event was last altered, as text that sorts by time.
    fn stamp(&self) -> Option<String> {
        self.properties.text("LAST-MODIFIED").or(self.properties.text("DTSTAMP")).map(String::from)
    }

    fn name(&self) -> &str {
        self.properties.text("SUMMARY").unwrap_or_default()
    }

    /// Outlook may mark an event as cancelled in its title alone.
    fn is_cancelled(&self) -> bool {
        let title = self.name().to_ascii_lowercase();
        self.properties
            .text("STATUS")
            .is_some_and(|status| status.eq_ignore_ascii_case("CANCELLED"))
            || ["canceled:", "cancelled:"].iter().any(|prefix| title.starts_with(prefix))
    }

    /// Why the event must not be imported: it is cancelled or not public. RFC 5545 counts an
    /// unknown class as private.
    fn why_withheld(&self) -> Option<String> {
        if self.is_cancelled() {
            return Some("it is cancelled".into());
        }
        let class =
            self.properties.text("CLASS").filter(|class| !class.eq_ignore_ascii_case("PUBLIC"))?;
        Some(format!(
            "it is marked {}, and is imported only once the calendar has it as public",
            excerpt(class)
        ))
    }

    fn written(&self) -> String {
        let given = ["DTSTART", "DTEND", "DURATION", "RRULE"]
            .into_iter()
            .filter_map(|property| self.properties.text(property));
        given.map(excerpt).collect::<Vec<_>>().join(" → ")
    }
}
