//! What the user has said about a table's columns, in this import or in an earlier one with the
//! same headings.

use std::collections::{BTreeMap, HashMap};

use api::{ImportOptions, LeaveOut};
use manifests::Kind;

use super::header::Header;
use super::parts::Part;
use crate::import::excerpt;
use crate::precedents::Layout;
use crate::table;

#[derive(Default)]
pub struct Choices {
    /// Each chosen column with the name of its field, which is empty to leave the column out. The
    /// last choice for a column wins.
    pub given: Vec<(usize, String)>,
    pub remembered: BTreeMap<usize, String>,
    pub leaves_out_the_rest: bool,
}

impl Choices {
    pub fn of(
        header: &Header,
        options: &ImportOptions,
        earlier: Option<&Layout>,
    ) -> Result<Self, String> {
        let written = options.columns.as_deref().unwrap_or_default().split(',');
        let given = written.filter(|choice| !choice.trim().is_empty());
        let recalled =
            |(column, name): (usize, String)| Some((column, earlier?.answers.get(&name)?.clone()));
        Ok(Self {
            given: given.map(|choice| parse(choice, header)).collect::<Result<_, _>>()?,
            remembered: names(header).into_iter().enumerate().filter_map(recalled).collect(),
            leaves_out_the_rest: options.leave_out == Some(LeaveOut::Rest),
        })
    }

    /// Whether the user has said nothing about any column.
    pub fn is_empty(&self) -> bool {
        self.given.is_empty() && self.remembered.is_empty() && !self.leaves_out_the_rest
    }

    /// Fails if a choice names a field that no kind in the table has.
    pub fn require_known(&self, parts: &[Part]) -> Result<(), String> {
        let is_known =
            |name: &str| parts.iter().any(|part| part.columns.vocabulary.chosen(name).is_some());
        let unknown = self
            .given
            .iter()
            .find(|(_, name)| !name.is_empty() && !parts.is_empty() && !is_known(name));
        unknown.map_or(Ok(()), |(column, name)| {
            Err(unknown_in_choice("field", &format!("{}:{name}", table::letter(*column))))
        })
    }
}

fn parse(choice: &str, header: &Header) -> Result<(usize, String), String> {
    let (column, field) =
        choice.rsplit_once(':').ok_or_else(|| unknown_in_choice("field", choice))?;
    let is_match = |text: &str| text.eq_ignore_ascii_case(column.trim());
    let by_letter = (0..header.titles.len()).find(|place| is_match(&table::letter(*place)));
    let column = by_letter.or_else(|| header.titles.iter().position(|title| is_match(title)));
    Ok((column.ok_or_else(|| unknown_in_choice("column", choice))?, field.trim().into()))
}

fn unknown_in_choice(what: &str, choice: &str) -> String {
    format!("in columns, “{}” names no {what}; write it as A:name,B:start", excerpt(choice))
}

/// A name for each column that does not depend on its place: its title, numbered if that repeats.
pub fn names(header: &Header) -> Vec<String> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let name = |title: &String| {
        let start = &title[..title.floor_char_boundary(200)];
        let title = start.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let count = seen.entry(title.clone()).or_default();
        *count += 1;
        if *count == 1 { title } else { format!("{title} #{count}") }
    };
    header.titles.iter().map(name).collect()
}

/// The table's layout, with no answers yet. A table with no header has no layout, since nothing
/// would show that the next file is like it.
pub fn layout(header: &Header, kind: Kind) -> Option<Layout> {
    let headings = names(header).into_iter().zip(&header.titles);
    let headings = headings.filter(|(_, title)| !title.is_empty()).map(|(name, _)| name).collect();
    (!header.rows.is_empty()).then(|| Layout { kind, headings, answers: BTreeMap::new() })
}
