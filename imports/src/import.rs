//! The result of reading a file: its manifests, its rejected rows, and questions for the user.

use std::collections::{HashMap, HashSet};

use api::{Answer, Question, RejectedRow, TableReading};
use manifests::kinds::Code;
use manifests::{Budget, Catalogue, Finding, Kind, Manifest, Ref, json, limits, listed, read};
use serde_json::Value;

use crate::Unreadable;
use crate::limits::VALUES;
use crate::players::hash_plain_ids;
use crate::precedents::Layout;

#[derive(Debug, Default)]
pub struct Import {
    pub taken: Vec<Taken>,
    pub rejected: Vec<RejectedRow>,
    pub questions: Vec<Question>,
    pub notes: Vec<String>,
    pub table: Option<TableReading>,
    /// Identifies files that may be versions of each other, by their headings or their format.
    pub family: String,
    /// The answers to remember, if the file's columns needed any.
    pub layout: Option<Layout>,
    /// The published manifests that an earlier version of the file had, and this version lacks.
    pub gone: Vec<Manifest>,
    /// The plain codes of the gifts that were taken. Their manifests have only ids.
    pub codes: Vec<Code>,
    /// For each row with no id, the value of the option `rows` that would match it the other way.
    pub(crate) alternatives: HashMap<usize, Answer>,
    /// The names and ids of the rejected rows, which are still in the file.
    pub(crate) unread: HashSet<String>,
    /// The row that has each ref. Ids that differ only in case count as the same.
    claimed: HashMap<(Kind, String), usize>,
    budget: Budget,
    /// The size of the JSON that has been parsed from the file's text.
    parsed: json::Tally,
    /// How many JSON values the rows' manifests have in all.
    values: usize,
    /// The message for a limit that the file has exceeded. No more rows are taken once it is set.
    excess: Option<String>,
}

#[derive(Debug)]
pub struct Taken {
    pub row: usize,
    pub manifest: Manifest,
    /// The row's dates as the file has them.
    pub written: String,
}

impl Import {
    pub fn manifests(&self) -> Vec<Manifest> {
        self.taken.iter().map(|taken| taken.manifest.clone()).collect()
    }

    /// The manifests that differ from what is published.
    pub fn changed(&self, published: &Catalogue) -> Vec<Manifest> {
        let all = self.taken.iter().map(|taken| &taken.manifest);
        all.filter(|manifest| published.get(&manifest.reference) != Some(manifest))
            .cloned()
            .collect()
    }

    pub fn refs(&self) -> HashSet<Ref> {
        self.taken.iter().map(|taken| taken.manifest.reference.clone()).collect()
    }

    /// Counts JSON that is about to be parsed, and says whether the file is still within the limits.
    pub(crate) fn may_parse(&mut self, json: &[u8]) -> bool {
        if self.excess.is_none() {
            self.excess = self.parsed.add(json).err().map(|why| why.0);
        }
        self.excess.is_none()
    }

    pub(crate) fn unless_too_large(mut self) -> Result<Self, Unreadable> {
        self.excess.take().map_or(Ok(self), |why| Err(Unreadable::TooLarge(why)))
    }

    /// Takes `json` if it is a manifest whose ref no earlier row has, and else rejects the row.
    pub(crate) fn take(&mut self, row: usize, json: &Value, written: String) {
        self.values += values_in(json);
        if self.values > VALUES {
            self.excess.get_or_insert(format!("its manifests have more than {VALUES} values"));
        }
        if self.excess.is_some() {
            return;
        }
        let name = json["name"].as_str().unwrap_or_default();
        let manifest = match read_manifest(json, &self.budget) {
            Ok(manifest) => manifest,
            Err(faults) => {
                // Quote the dates as written, since the schedule's times may have been converted
                // from another zone.
                let told = |fault: &Finding| match fault.path.starts_with("/schedule")
                    && !written.is_empty()
                {
                    true => format!("{}, as read from “{written}”", fault.message),
                    false => format!("{} ({})", fault.message, fault.path),
                };
                return self.reject(row, name, &listed(faults.iter().take(5).map(told), "and"));
            }
        };
        let kind = manifest.kind();
        let id = &manifest.reference.id;
        match self.claimed.get(&(kind, id.as_str().to_ascii_lowercase())) {
            Some(first) => self.reject(row, name, &format!("row {first} already has the id {id}")),
            None => {
                self.claimed.insert((kind, id.as_str().to_ascii_lowercase()), row);
                self.taken.push(Taken { row, manifest, written });
            }
        }
    }

    pub(crate) fn reject(&mut self, row: usize, name: &str, why: &str) {
        let message =
            if name.is_empty() { why.into() } else { format!("{}: {why}", excerpt(name)) };
        self.unread.insert(name.to_lowercase());
        self.rejected.push(RejectedRow { row, message });
    }

    /// Adds a question, unless one about the same option is already asked. Each column gets its own
    /// question.
    pub(crate) fn ask(&mut self, question: Question) {
        let is_the_same = |asked: &Question| {
            asked.parameter == question.parameter
                && (asked.parameter != "columns" || asked.answers == question.answers)
        };
        if !self.questions.iter().any(is_the_same) {
            self.questions.push(question);
        }
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if self.notes.len() < limits::FAULTS_LISTED && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Handles a row that gave no manifest, by rejecting it or by asking its question.
    pub(crate) fn reject_or_ask(&mut self, row: usize, name: &str, error: ReadError) {
        match error {
            ReadError::Fault(why) => self.reject(row, name, &why),
            ReadError::Question(question) => self.ask(question),
        }
    }
}

/// Reads a manifest of a file, in which a segment may list plain ids.
pub fn read_manifest(json: &Value, budget: &Budget) -> Result<Manifest, Vec<Finding>> {
    let hashed = hash_plain_ids(json).map_err(|fault| {
        let reference = format!("segment/{}", json["id"].as_str().unwrap_or_default());
        vec![Finding { reference: reference.parse().ok(), ..fault }]
    })?;
    read::manifest_within(&hashed, budget)
}

/// Whether an import that would put `changed` repeats a change that puts `drafted`.
pub fn are_all_among(changed: &[Manifest], drafted: &[Manifest]) -> bool {
    let drafted: HashMap<_, _> =
        drafted.iter().map(|manifest| (&manifest.reference, manifest)).collect();
    !changed.is_empty()
        && changed.iter().all(|manifest| drafted.get(&manifest.reference) == Some(&manifest))
}

fn values_in(json: &Value) -> usize {
    1 + match json {
        Value::Array(items) => items.iter().map(values_in).sum(),
        Value::Object(fields) => fields.values().map(values_in).sum(),
        _ => 0,
    }
}

/// Why a row, or a part of a report, could not be read.
#[derive(Debug, Clone)]
pub enum ReadError {
    /// The content is wrong, for this reason.
    Fault(String),
    /// The user must answer this question, once for the whole file.
    Question(Question),
}

impl<T: Into<String>> From<T> for ReadError {
    fn from(why: T) -> Self {
        Self::Fault(why.into())
    }
}

pub const DAY_ORDERS: &[(&str, &str)] = &[("dayFirst", "The day"), ("monthFirst", "The month")];
pub const DECIMAL_MARKS: &[(&str, &str)] =
    &[("point", "A point: 1,500.25"), ("comma", "A comma: 1.500,25")];

/// A question for the user. `answers` are values of the option `parameter`, each with its label.
pub fn question(parameter: &str, message: String, answers: &[(&str, &str)]) -> Question {
    let answer =
        |&(value, label): &(&str, &str)| Answer { value: value.into(), label: label.into() };
    Question { parameter: parameter.into(), message, answers: answers.iter().map(answer).collect() }
}

pub fn which_zone(what: &str) -> ReadError {
    let message = format!(
        "{what} names no time zone. Which is meant, such as Europe/Berlin, or local for each player's own clock?"
    );
    ReadError::Question(question("zone", message, &[]))
}

/// The start of someone's text, enough to find it by in a message.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let start: String = text
        .chars()
        .take(LONGEST)
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect();
    if text.chars().nth(LONGEST).is_some() { start + "…" } else { start }
}
