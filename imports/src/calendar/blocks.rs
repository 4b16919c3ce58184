//! Cuts a calendar into its events, so that each has a line number and one broken event does not
//! take the rest with it.

use crate::{Unreadable, limits, text};

/// One `VEVENT`'s own properties, unfolded. Its alarms are left out: their descriptions and
/// durations are not the event's.
#[derive(Debug)]
pub struct Block {
    pub line: usize,
    pub properties: Vec<String>,
    /// Whether its `END:VEVENT` was found.
    pub complete: bool,
}

/// With the zone that the calendar says it is kept in.
pub fn events(file: &[u8]) -> Result<(Vec<Block>, Option<String>), Unreadable> {
    let mut blocks: Vec<Block> = Vec::new();
    let (mut zone, mut depth) = (None, 0_usize);
    let file = text::ascii_compatible(file);
    let line_end = if file.contains(&b'\n') { b'\n' } else { b'\r' };
    if file.iter().filter(|it| **it == line_end).count() > limits::LINES {
        return Err(Unreadable::TooLarge(format!(
            "this calendar has more than {} lines",
            limits::LINES
        )));
    }
    for (line, bytes) in unfolded(&file, line_end) {
        let content = text::decode(&bytes);
        let (name, value) = content.trim().split_once(':').unwrap_or_default();
        let is = |word: &str, expected: &str| word.eq_ignore_ascii_case(expected);
        match blocks.last_mut() {
            _ if depth == 0 && is(name, "X-WR-TIMEZONE") => zone = Some(value.into()),
            _ if is(name, "BEGIN") && is(value, "VEVENT") => {
                blocks.push(Block { line, properties: Vec::new(), complete: false });
                depth = 1;
                if blocks.len() > limits::ROWS {
                    return Err(Unreadable::TooLarge(format!(
                        "this calendar has more than {} events",
                        limits::ROWS
                    )));
                }
            }
            _ if depth == 0 => {}
            _ if is(name, "BEGIN") => depth += 1,
            Some(block) if is(name, "END") => {
                depth -= 1;
                block.complete = depth == 0 && is(value, "VEVENT");
            }
            Some(block) if depth == 1 => block.properties.push(content.trim().into()),
            _ => {}
        }
    }
    Ok((blocks, zone))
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
