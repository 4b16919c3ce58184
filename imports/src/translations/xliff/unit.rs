//! One `<trans-unit>` of XLIFF 1.2, or one `<unit>` of 2.0.

use std::collections::HashMap;

use super::Tag;
use super::inline::{HALF_DONE, Inline};
use crate::Unreadable;
use crate::translations::{Progress, Unit};

/// The sentences, and the pieces of markup, that one text may have.
const MOST_PARTS: usize = 20_000;

#[derive(Default)]
pub(super) struct OpenUnit {
    id: String,
    /// That of its least advanced part.
    progress: Option<Progress>,
    is_approved: bool,
    may_be_wrapped: bool,
    /// The game's own markup, to which tags refer by id.
    pub data: HashMap<String, String>,
    /// The id of the `<data>` that is open.
    data_id: String,
    /// XLIFF 2 has a part for each sentence and for each space between. XLIFF 1.2 has just one.
    parts: Vec<Part>,
}

#[derive(Default)]
struct Part {
    source: Option<Inline>,
    target: Option<Inline>,
    is_ignorable: bool,
    /// Its place in the target, from 1, if that is not its place in the source.
    order: Option<usize>,
}

impl OpenUnit {
    pub fn at(tag: &Tag) -> Self {
        // A tool that numbers the units anew moves our id to one of the other two.
        let ids: Vec<_> =
            ["resname", "name", "id"].into_iter().filter_map(|name| tag.get(name)).collect();
        let id =
            ids.iter().find(|id| id.contains('#')).or(ids.first()).cloned().unwrap_or_default();
        let parts = Vec::from_iter((tag.name() == "trans-unit").then(Part::default));
        Self {
            id,
            parts,
            is_approved: tag.get("approved").as_deref() == Some("yes"),
            ..Self::default()
        }
    }

    pub fn enter(&mut self, tag: &Tag, preserves_space: bool) -> Result<(), Unreadable> {
        if self.parts.len() + self.data.len() > MOST_PARTS {
            return Err(format!("a text of this file has more than {MOST_PARTS} parts").into());
        }
        let state = match tag.name() {
            name @ ("segment" | "ignorable") => {
                self.parts.push(Part { is_ignorable: name == "ignorable", ..Part::default() });
                tag.get("state")
            }
            "target" => {
                self.may_be_wrapped |= !preserves_space;
                if let Some(part) = self.parts.last_mut() {
                    part.order = tag.get("order").and_then(|order| order.parse().ok());
                }
                tag.get("state")
            }
            // Trados keeps the state of each sentence here.
            "seg" => tag.get("conf"),
            "data" => {
                self.data_id = tag.get("id").unwrap_or_default();
                None
            }
            _ => None,
        };
        self.progress = self.progress.into_iter().chain(state.as_deref().map(Progress::of)).min();
        Ok(())
    }

    /// Takes the text of the element `name`, which has just ended.
    pub fn keep(&mut self, name: &str, inline: Inline) {
        match (name, self.parts.last_mut()) {
            ("data", _) => drop(self.data.insert(std::mem::take(&mut self.data_id), inline.text)),
            // Phrase TMS numbers its units, and keeps the key in their metadata.
            ("meta", _) if !self.id.contains('#') => self.id = inline.text.trim().into(),
            ("source", Some(part)) => part.source = Some(inline),
            ("target", Some(part)) => part.target = Some(inline),
            _ => {}
        }
    }

    pub fn finished(self, number: usize) -> Unit {
        fn text_of(inline: Option<&Inline>) -> &str {
            inline.map_or("", |inline| &inline.text)
        }
        let source: String = self.parts.iter().map(|part| text_of(part.source.as_ref())).collect();
        let mut ordered: Vec<(usize, &Part)> = (1..).zip(&self.parts).collect();
        ordered.sort_by_key(|(place, part)| part.order.unwrap_or(*place));
        let targets = ordered.iter().map(|(_, part)| {
            text_of(part.target.as_ref().or(part.source.as_ref().filter(|_| part.is_ignorable)))
        });
        let sentences = || self.parts.iter().filter(|part| !part.is_ignorable);
        let is_done = |part: &Part| !text_of(part.target.as_ref()).trim().is_empty();
        let is_skipped =
            |part: &Part| !is_done(part) && !text_of(part.source.as_ref()).trim().is_empty();
        let is_started = sentences().any(is_done);
        let fault = sentences().find_map(|part| part.target.as_ref()?.fault);
        let fault = fault.or(sentences().any(is_skipped).then_some(HALF_DONE));
        Unit {
            place: format!("unit {number}"),
            id: self.id.clone(),
            source: Some(source).filter(|source| !source.is_empty()),
            target: if is_started { targets.collect() } else { String::new() },
            progress: if self.is_approved {
                Progress::Done
            } else {
                self.progress.unwrap_or_default()
            },
            may_be_wrapped: self.may_be_wrapped,
            fault: fault.filter(|_| is_started),
        }
    }
}
