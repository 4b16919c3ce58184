//! Cuts a calendar into its events and its zones, so that each has a line number and one broken
//! event does not take the rest with it.

use std::collections::HashMap;

use api::Question;

use crate::{Unreadable, limits, text};

#[derive(Default)]
pub struct Blocks {
    pub events: Vec<Block>,
    /// Each `VTIMEZONE`, by its `TZID`.
    pub zones: HashMap<String, Block>,
    /// The zone that the calendar says it is kept in.
    pub own_zone: Option<String>,
    /// The question to ask if the file's encoding is unknown.
    pub doubt: Option<Question>,
}

/// A component's own properties, unfolded.
#[derive(Debug, Default)]
pub struct Block {
    pub line: usize,
    pub properties: Vec<String>,
    /// The properties of each of a zone's observances. An event's alarms are left out: their
    /// descriptions and durations are not the event's.
    pub parts: Vec<Vec<String>>,
    /// Whether the component's `END` was found.
    pub complete: bool,
}

impl Blocks {
    /// Cuts `file`, which should be UTF-8, into blocks.
    pub fn of(file: &[u8]) -> Result<Self, Unreadable> {
        let line_end = if file.contains(&b'\n') { b'\n' } else { b'\r' };
        within(file.iter().filter(|byte| **byte == line_end).count(), limits::LINES, "lines")?;
        let mut blocks = Self::default();
        let mut zones = Vec::new();
        let mut is_in_zone = false;
        let mut depth = 0_usize;
        for (line, bytes) in unfolded(file, line_end) {
            blocks.doubt = blocks.doubt.or_else(|| text::doubt(line, &bytes));
            let content = String::from_utf8_lossy(&bytes);
            let content = content.trim();
            let (name, value) = content.split_once(':').unwrap_or_default();
            let is = |word: &str, expected: &str| word.eq_ignore_ascii_case(expected);
            if is(name, "BEGIN") && (is(value, "VEVENT") || is(value, "VTIMEZONE")) {
                is_in_zone = is(value, "VTIMEZONE");
                depth = 1;
                let list = if is_in_zone { &mut zones } else { &mut blocks.events };
                list.push(Block { line, ..Block::default() });
                within(list.len(), limits::ROWS, if is_in_zone { "zones" } else { "events" })?;
                continue;
            }
            let open = if is_in_zone { zones.last_mut() } else { blocks.events.last_mut() };
            match open.filter(|_| depth > 0) {
                None if is(name, "X-WR-TIMEZONE") => blocks.own_zone = Some(value.into()),
                None => {}
                Some(block) if is(name, "BEGIN") => {
                    depth += 1;
                    block.parts.extend(is_in_zone.then(Vec::new));
                }
                Some(block) if is(name, "END") => {
                    depth -= 1;
                    block.complete = depth == 0 && (is_in_zone || is(value, "VEVENT"));
                }
                Some(block) if depth == 1 => block.properties.push(content.into()),
                Some(block) => {
                    block.parts.last_mut().into_iter().for_each(|part| part.push(content.into()));
                }
            }
        }
        for zone in zones.into_iter().filter(|zone| zone.complete) {
            if let Some(id) = zone.text("TZID") {
                blocks.zones.entry(id).or_insert(zone);
            }
        }
        Ok(blocks)
    }
}

impl Block {
    /// The value of a property that has no parameters, without escapes or quotes, so that it
    /// compares equal to a parameter's value.
    pub fn text(&self, name: &str) -> Option<String> {
        let mut all = self.properties.iter().filter_map(|line| line.split_once(':'));
        let (_, value) = all.find(|(own, _)| own.eq_ignore_ascii_case(name))?;
        Some(value.replace(['\\', '"'], "").trim().into())
    }
}

fn within(count: usize, most: usize, noun: &str) -> Result<(), Unreadable> {
    let too_large = || Unreadable::TooLarge(format!("this calendar has more than {most} {noun}"));
    (count <= most).then_some(()).ok_or_else(too_large)
}

/// Each content line with the number of the line that it starts on. Folds are joined as bytes,
/// because a writer may fold in the middle of a character.
fn unfolded(file: &[u8], line_end: u8) -> Vec<(usize, Vec<u8>)> {
    let mut lines: Vec<(usize, Vec<u8>)> = Vec::new();
    for (index, mut line) in file.split(|byte| *byte == line_end).enumerate() {
        while let [rest @ .., b'\r'] = line {
            line = rest;
        }
        match (line, lines.last_mut()) {
            ([b' ' | b'\t', rest @ ..], Some((_, last))) => last.extend(rest),
            _ if line.trim_ascii().is_empty() => {}
            _ => lines.push((index + 1, line.into())),
        }
    }
    lines
}
