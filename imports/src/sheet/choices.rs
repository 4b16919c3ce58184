//! What the user has said of a table's columns, now or of an earlier file with its headings.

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
    /// Columns with the name of what each holds, or nothing to leave it out. The last counts.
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

    /// Fails if a choice names what no kind in the table has.
    pub fn require_known(&self, parts: &[Part]) -> Result<(), String> {
        let is_known =
            |name: &str| parts.iter().any(|part| part.columns.vocabulary.chosen(name).is_some());
        let unknown = self
            .given
            .iter()
            .find(|(_, name)| !name.is_empty() && !parts.is_empty() && !is_known(name));
        unknown.map_or(Ok(()), |(column, name)| {
            Err(names_no("field", &format!("{}:{name}", table::letter(*column))))
        })
    }
}

fn parse(choice: &str, header: &Header) -> Result<(usize, String), String> {
    let (column, field) = choice.rsplit_once(':').ok_or_else(|| names_no("field", choice))?;
    let is_it = |text: &str| text.eq_ignore_ascii_case(column.trim());
    let by_letter = (0..header.titles.len()).find(|place| is_it(&table::letter(*place)));
    let column = by_letter.or_else(|| header.titles.iter().position(|title| is_it(title)));
    Ok((column.ok_or_else(|| names_no("column", choice))?, field.trim().into()))
}

fn names_no(what: &str, choice: &str) -> String {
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

/// With no answers yet. A table with no header has none, since nothing says that the next is like it.
pub fn layout(header: &Header, kind: Kind) -> Option<Layout> {
    let headings = names(header).into_iter().zip(&header.titles);
    let headings = headings.filter(|(_, title)| !title.is_empty()).map(|(name, _)| name).collect();
    (!header.rows.is_empty()).then(|| Layout { kind, headings, answers: BTreeMap::new() })
}
