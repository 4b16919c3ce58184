//! Notices a table that is being read as events only because nobody gave its kind.

use api::Question;
use manifests::{Kind, listed};

use super::Context;
use super::columns::Columns;
use super::fields::Field;
use super::vocabulary::{Holds, Style, Subject, Vocabulary};
use crate::import::question;

/// Asks for the table's kind if another fits better. `events` has its columns as read for events.
pub fn ask(events: &Columns, context: &Context) -> Option<Question> {
    let others = Kind::ALL.iter().copied().filter(|kind| *kind != Kind::Event);
    let names_some = |kind: Kind| {
        let mut ids = events.of(Field::Id).flat_map(|column| events.sample(column));
        ids.any(|found| context.names.of(kind).with_id(found.text()).is_some())
    };
    let has_dates = events.has(Field::Start) || events.has(Field::Dates);
    let may_update_others = !has_dates && !names_some(Kind::Event);
    let has_doubts = events.all.iter().any(|column| column.doubt.is_some());
    let likely: Vec<_> = others
        .filter(|kind| may_update_others && names_some(*kind) || has_doubts && fits(events, *kind))
        .collect();
    let plurals = listed(likely.iter().map(|kind| kind.plural().to_lowercase()), "or");
    let answers: Vec<_> =
        likely.iter().chain([&Kind::Event]).map(|kind| (kind.name(), kind.plural())).collect();
    (!likely.is_empty()).then(|| {
        question("kind", format!("this table may be of {plurals}. What are its rows?"), &answers)
    })
}

/// Whether `kind` understands every column in doubt, and those columns give all its required
/// fields.
fn fits(events: &Columns, kind: Kind) -> bool {
    if kind == Kind::LootTable && has_entries(events) {
        return true;
    }
    let vocabulary = Vocabulary::of(Subject::of(kind), Style::default());
    let in_doubt =
        events.all.iter().zip(&events.header.titles).filter(|(column, _)| column.doubt.is_some());
    // A discount makes it a table of sales, whatever else the table has.
    let discount = vocabulary.slot("spec.percentOff");
    let mut meanings = in_doubt.clone().filter_map(|(_, title)| vocabulary.claim(title));
    if meanings.any(|claim| Some(claim.holds) == discount)
        && events.holding(Holds::is_dated).next().is_some()
    {
        return true;
    }
    // Events have rewards too, so it is a code beside them that makes it a table of gifts.
    let codes = vocabulary.slot("spec.codes");
    let mut meanings = in_doubt.clone().filter_map(|(_, title)| vocabulary.claim(title));
    if meanings.any(|claim| Some(claim.holds) == codes)
        && events.holding(Holds::is_rewards).next().is_some()
    {
        return true;
    }
    let claims: Option<Vec<_>> =
        in_doubt.map(|(_, title)| Some(vocabulary.claim(title)?.holds)).collect();
    let required: Vec<_> = vocabulary.offered.iter().filter(|holds| holds.is_needed()).collect();
    // Many a table of events has a "Type" of its own.
    let says_little = match kind {
        Kind::Item => events.holding(Holds::is_dated).next().is_some(),
        Kind::Dlc => claims.as_ref().is_some_and(|claims| claims.len() < 2),
        _ => false,
    };
    claims.is_some_and(|claims| required.iter().all(|holds| claims.contains(holds)))
        && !required.is_empty()
        && !says_little
}

/// Whether the headings are those of a loot table's entries.
fn has_entries(events: &Columns) -> bool {
    let vocabulary = Vocabulary::of(Subject::ENTRIES, Style::default());
    let claims = events.header.titles.iter().filter_map(|title| vocabulary.claim(title));
    let held: Vec<_> = claims.map(|claim| claim.holds).collect();
    let has = |field| held.contains(&Holds::Field(field));
    has(Field::Drop) && (has(Field::Weight) || has(Field::Chance))
}
