//! Decides what each column holds. A column with content ends up used, left out by agreement, or
//! in doubt.

use std::cmp::Reverse;

use manifests::{Id, listed};

use super::choices::Choices;
use super::columns::{Basis, Column, Columns, Doubt};
use super::fields::Field;
use super::header::{Header, is_date, is_value};
use super::schema::Form;
use super::vocabulary::{Claim, Holds, Vocabulary};
use super::{is_dated, kind_called, neighbours};
use crate::import::excerpt;
use crate::table::Row;
use crate::values::headings::Heading;

impl<'a> Columns<'a> {
    pub fn settled(
        header: &'a Header<'a>,
        rows: Vec<&'a Row>,
        vocabulary: Vocabulary<'a>,
        choices: &Choices,
    ) -> Self {
        let mut columns = Self { header, rows, vocabulary, all: Vec::new() };
        columns.all = (0..header.titles.len()).map(|column| columns.by_heading(column)).collect();
        for (column, name) in &choices.remembered {
            columns.choose(*column, name, Basis::Remembered);
        }
        for (column, name) in &choices.given {
            columns.choose(*column, name, Basis::Chosen);
        }
        neighbours::place_times(&mut columns);
        columns.settle_rivals(choices);
        if header.rows.is_empty() {
            columns.guess_by_content();
        }
        neighbours::pair_quantities(&mut columns);
        neighbours::doubt_dependent_columns(&mut columns);
        columns.weigh_doubts(choices.leaves_out_the_rest);
        columns
    }

    pub fn doubt(&mut self, column: usize, why: impl Into<String>, likely: Vec<Holds>) {
        self.all[column].holds = None;
        self.all[column].doubt = Some(Doubt { why: why.into(), likely, is_firm: false });
    }

    fn by_heading(&self, column: usize) -> Column {
        let is_filled = self.sample(column).next().is_some();
        let title = &self.header.titles[column];
        let in_doubt = |why: String, likely: Vec<Holds>| Column {
            heading: Heading::read(title),
            doubt: Some(Doubt { why, likely, is_firm: false }),
            is_filled,
            ..Column::default()
        };
        let Some(claim) = self.vocabulary.claim(title).and_then(|claim| self.fitted(column, claim))
        else {
            let why = if title.is_empty() { "has no heading" } else { "is not understood" };
            return in_doubt(why.into(), Vec::new());
        };
        let unread = claim.unread();
        if !unread.is_empty() {
            let quoted = unread.iter().map(|aside| format!("“{}”", excerpt(aside)));
            let why = format!("says {}, which is not understood", listed(quoted, "and"));
            return in_doubt(why, vec![claim.holds]);
        }
        // In a table of several kinds, the column may belong to another kind, so it must clear
        // nothing.
        if !is_filled && claim.rank > 0 && self.header.first_cells[column].is_some() {
            return Column::default();
        }
        let Claim { holds, rank, heading } = claim;
        Column { holds: Some(holds), heading, rank, is_filled, ..Column::default() }
    }

    /// Checks a claim against the column's content, since studios use a few of our headings for
    /// other things.
    fn fitted(&self, column: usize, claim: Claim) -> Option<Claim> {
        let holds_json = || self.sample(column).all(|found| found.text().starts_with('{'));
        match claim.holds {
            Holds::Field(Field::Kind) => {
                self.mostly(column, |cell| kind_called(&cell.text).is_some()).then_some(claim)
            }
            Holds::Field(Field::More) if claim.heading.words == "more" => {
                holds_json().then_some(claim)
            }
            Holds::Field(Field::Dates) if self.sample(column).next().is_some() && holds_json() => {
                Some(Claim { holds: self.vocabulary.slot("schedule")?, ..claim })
            }
            Holds::Slot(ref slot) if self.sample(column).next().is_some() => {
                let other = match &*slot.path.to_string() {
                    "audience.rollout.percent" if holds_json() => "audience.rollout",
                    "audience.rollout" if !holds_json() => "audience.rollout.percent",
                    "audience" if !holds_json() => "audience.segments",
                    _ => return Some(claim),
                };
                Some(Claim { holds: self.vocabulary.slot(other)?, ..claim })
            }
            _ => Some(claim),
        }
    }

    /// Assigns the field `name` to a column. A name that this kind lacks changes nothing, since it
    /// may be meant for another kind.
    fn choose(&mut self, column: usize, name: &str, basis: Basis) {
        let claim = self.vocabulary.chosen(name);
        if claim.is_none() && !name.is_empty() {
            return;
        }
        let own = &mut self.all[column];
        let heading =
            claim.as_ref().map(|claim| &claim.heading).filter(|heading| heading.is_qualified());
        *own = Column {
            heading: heading.unwrap_or(&own.heading).clone(),
            holds: claim.map(|claim| claim.holds),
            basis,
            answer: Some(name.into()),
            is_filled: own.is_filled,
            ..Column::default()
        };
    }

    /// Gives each field to the likeliest of the columns that claim it, and puts the others in
    /// doubt.
    fn settle_rivals(&mut self, choices: &Choices) {
        let mut order: Vec<_> = self.holding(|_| true).collect();
        order.sort_by_key(|place| {
            let column = &self.all[*place];
            let chosen_at = choices.given.iter().rposition(|(chosen, _)| chosen == place);
            (column.basis, Reverse(chosen_at), !column.is_filled, column.rank)
        });
        let mut winners: Vec<usize> = Vec::new();
        for column in order {
            let Some(&winner) = winners.iter().find(|winner| self.are_rivals(**winner, column))
            else {
                winners.push(column);
                continue;
            };
            let [first, own] = [winner, column].map(|place| self.all[place].clone());
            let is_a_copy = first.heading.beyond(&[]) == own.heading.beyond(&[])
                && self.rows.iter().all(|row| row.cell(winner) == row.cell(column));
            if first.basis == Basis::Chosen {
                self.all[column] =
                    Column { holds: None, basis: Basis::Chosen, answer: None, ..own };
            } else if is_a_copy {
                self.all[column].holds = None;
            } else {
                let label = own.holds.as_ref().map(Holds::label).unwrap_or_default();
                let why =
                    format!("claims the same field as column {}: {label}", self.called(winner));
                let is_firm = first.rank == own.rank;
                self.all[column].holds = None;
                self.all[column].doubt =
                    Some(Doubt { why, likely: own.holds.into_iter().collect(), is_firm });
            }
        }
    }

    /// Whether two columns claim the same field, and cannot each hold a part of it.
    fn are_rivals(&self, one: usize, other: usize) -> bool {
        let one = &self.all[one];
        let other = &self.all[other];
        let (Some(first), Some(second)) = (&one.holds, &other.holds) else { return false };
        let is_same = first.is_the_same_as(second);
        let number = |column: &Column| -> String {
            column.heading.words.chars().filter(char::is_ascii_digit).collect()
        };
        let currencies = (one.heading.currency, other.heading.currency);
        let each_holds_a_part = match currencies {
            _ if !is_same || !first.is_repeatable() => false,
            (Some(one), Some(other)) => one != other,
            _ if first.has_form(&[Form::Money]) => false,
            (Some(_), None) | (None, Some(_)) => true,
            _ if one.basis < Basis::Heading || first.is_quantity() => true,
            // Headings may repeat, as in "Item, Qty, Item, Qty".
            _ if first.is_rewards() && one.heading.words == other.heading.words => true,
            _ => number(one) != number(other),
        };
        is_same && !each_holds_a_part
    }

    /// Guesses the essential columns of a table with no header, where its content leaves no choice.
    fn guess_by_content(&mut self) {
        let subject = self.vocabulary.subject;
        let open = (0..self.all.len())
            .filter(|column| self.all[*column].doubt.is_some() && self.all[*column].is_filled);
        let (dated, rest): (Vec<_>, Vec<_>) =
            open.partition(|column| self.mostly(*column, is_date));
        let worded: Vec<_> =
            rest.into_iter().filter(|column| !self.mostly(*column, is_value)).collect();
        let has_start = self.has(Field::Start) || self.has(Field::Dates);
        let has_end = self.has(Field::End) || self.has(Field::Duration);
        let mut guesses = match dated[..] {
            _ if !is_dated(subject.kind) || has_start => Vec::new(),
            [start, end] if !has_end => vec![(start, Field::Start), (end, Field::End)],
            [only] => vec![(only, Field::Start)],
            _ => Vec::new(),
        };
        let holds_ids = |column| {
            let is_id = |text: &str| text.parse::<Id>().is_ok() && text == text.to_lowercase();
            self.sample(column).all(|found| is_id(found.text()))
        };
        // Any text has a column of words. It takes dates to make that a table of events.
        let is_plausible = !is_dated(subject.kind) || has_start || !guesses.is_empty();
        match worded[..] {
            _ if !is_plausible
                || !subject.lists_manifests()
                || self.has(Field::Name)
                || self.has(Field::Id) => {}
            [name] => guesses.push((name, Field::Name)),
            [id, name] if holds_ids(id) && !holds_ids(name) => {
                guesses.extend([(id, Field::Id), (name, Field::Name)]);
            }
            _ => {}
        }
        for (column, field) in guesses {
            let holds = Some(Holds::Field(field));
            self.all[column] =
                Column { holds, basis: Basis::Content, is_filled: true, ..Column::default() };
        }
    }

    /// Drops the doubts about empty columns, and about those that the user has agreed to leave out.
    fn weigh_doubts(&mut self, leaves_out_the_rest: bool) {
        for place in 0..self.all.len() {
            let Some(mut doubt) = self.all[place].doubt.take() else { continue };
            // If the only column of dates, embargoes or audiences were left out, content would
            // reach too many players for too long.
            let is_a_limit = |holds: &Holds| {
                holds.is_dated()
                    || holds.slot().is_some_and(|slot| slot.path.below("audience").is_some())
            };
            doubt.is_firm |=
                doubt.likely.iter().any(|holds| is_a_limit(holds) && !self.holds(holds));
            // Dates could be an end or an embargo, so the next import without the option asks again.
            let basis = if self.mostly(place, is_date) { Basis::Heading } else { Basis::Chosen };
            let column = &mut self.all[place];
            match column.is_filled {
                false => {}
                true if leaves_out_the_rest && !doubt.is_firm => column.basis = basis,
                true => column.doubt = Some(doubt),
            }
        }
    }
}
