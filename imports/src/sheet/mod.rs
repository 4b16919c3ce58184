//! Tables of manifests: a row for each, for each tier of a pass, or for each entry of a loot table.
//!
//! `header` finds the headings, `vocabulary` knows what each can name, and `settling` gives every
//! column a field, an agreement to leave it out, or a question. `rows` and `tiers` then read the cells.

use std::collections::BTreeMap;

use api::{ImportOptions, TableReading};
use manifests::{Catalogue, Kind, Manifest};

use self::choices::Choices;
use self::columns::Columns;
use self::fields::Field;
use self::forms::Reader;
use self::header::Header;
use self::matching::Matcher;
use self::names::Names;
use self::parts::{Part, Partitioner};
use self::rows::Rows;
use self::timing::Timing;
use self::vocabulary::{EachRow, Style, Subject, Vocabulary};
use self::written::WrittenDates;
use crate::import::question;
use crate::precedents::{Layout, Precedents, Sources};
use crate::table::{self, Origin, Table};
use crate::values::key;
use crate::{Import, Unreadable};

mod accounting;
mod amounts;
mod choices;
mod columns;
mod entries;
mod entries_export;
mod export;
mod fields;
mod filling;
mod forms;
mod header;
mod identities;
mod matching;
mod milestones;
mod names;
mod neighbours;
mod new_ids;
mod other_kinds;
mod outline;
mod pairing;
mod parts;
mod paste;
mod pictures;
mod point;
mod purchase_limits;
mod questions;
mod ranks;
mod regional;
mod regional_export;
mod regional_headings;
mod rows;
mod schedules;
mod schema;
mod settling;
mod shown;
mod targets;
mod tiers;
mod timing;
mod vocabulary;
mod weights;
mod written;

pub use export::export;
pub use paste::pasted_tiers;

/// What a table is read against: the user's options, the catalogue and earlier imports.
struct Context<'a> {
    options: &'a ImportOptions,
    origin: Origin,
    published: &'a Catalogue,
    names: Names,
    precedents: &'a Precedents,
}

impl<'a> Context<'a> {
    /// What is published, and then what open changes would publish.
    fn known(&self) -> impl Iterator<Item = &'a Manifest> + use<'a> {
        self.published.manifests().chain(&self.precedents.drafted)
    }
}

pub(crate) fn read(
    table: &Table,
    options: &ImportOptions,
    published: &Catalogue,
    precedents: &Precedents,
) -> Result<Import, Unreadable> {
    let kind = options.kind.unwrap_or(Kind::Event);
    let tiers = (kind == Kind::BattlePass).then_some(Subject::TIERS);
    let entries = (kind == Kind::LootTable).then_some(Subject::ENTRIES);
    let subjects = [Subject::of(kind)].into_iter().chain(tiers).chain(entries);
    let vocabularies: Vec<_> =
        subjects.map(|subject| Vocabulary::of(subject, Style::default())).collect();
    let header = Header::of(table, options.header, &vocabularies)?;
    if header.data.is_empty() {
        return Err("this table has a header and no rows".into());
    }
    let layout = choices::layout(&header, kind);
    let earlier = layout.as_ref().and_then(|layout| precedents.earlier(layout));
    let choices = Choices::of(&header, options, earlier)?;
    let names = Names::within(published);
    let context = Context { options, origin: table.origin, published, names, precedents };

    let mut import = Import::default();
    import.family = layout.as_ref().map_or_else(|| format!("{kind} with no header"), Layout::key);
    import.questions.extend(table.doubt.clone());
    let partitioner = Partitioner { header: &header, choices: &choices, context: &context };
    let parts = partitioner.parts(&mut import)?;
    choices.require_known(&parts)?;
    if let (Some(sheet), [_, _, ..], None) = (&table.sheet, &table.sheets[..], &options.sheet) {
        import.note(format!("Of {} sheets, only “{sheet}” is read.", table.sheets.len()));
    }
    let (fields, labels) = accounting::offered(&parts, published);
    let mut reading = TableReading {
        sheets: table.sheets.clone(),
        sheet: table.sheet.clone(),
        header: header.number(),
        columns: accounting::readings(&header, &parts),
        fields,
        labels,
        day_order: None,
        ends: None,
    };
    match parts.iter().map(|part| &part.columns).find(|columns| !tells_rows_apart(columns)) {
        Some(columns) => ask_for_names(table, columns, options, &mut import),
        None => {
            accounting::explain_columns(&header, &parts, &mut import);
            let passed_over =
                accounting::explain_rows_above(&header, &parts, options, earlier, &mut import);
            let mut answers = answers_to_remember(&partitioner, &parts)?;
            answers.extend(passed_over.into_iter().map(|name| (name, String::new())));
            import.layout =
                layout.filter(|_| !answers.is_empty()).map(|layout| Layout { answers, ..layout });
            read_parts(&parts, &context, &mut reading, &mut import)?;
        }
    }
    import.taken.sort_by_key(|taken| taken.row);
    import.rejected.sort_by_key(|rejected| rejected.row);
    import.table = Some(reading);
    Ok(import)
}

/// The answers about columns to keep for the next file with these headings.
fn answers_to_remember(
    partitioner: &Partitioner,
    parts: &[Part],
) -> Result<BTreeMap<String, String>, Unreadable> {
    if partitioner.choices.is_empty() {
        return Ok(BTreeMap::new());
    }
    // Settling the columns again without the answers shows which of them were needed.
    let unanswered = Partitioner { choices: &Choices::default(), ..*partitioner };
    let unanswered = unanswered.parts(&mut Import::default())?;
    Ok(accounting::answers(partitioner.header, parts, &unanswered))
}

fn read_parts(
    parts: &[Part],
    context: &Context,
    reading: &mut TableReading,
    import: &mut Import,
) -> Result<(), Unreadable> {
    let counts_from_1904 = context.origin == Origin::Workbook { counts_from_1904: true };
    let written: Vec<_> =
        parts.iter().map(|part| WrittenDates::of(&part.columns, counts_from_1904)).collect();
    reading.day_order = written::day_order(&written, context.options.day_order, import);
    let timings: Vec<_> = written
        .iter()
        .map(|dates| Timing::of(dates, context.options, reading.day_order, import))
        .collect();
    reading.ends = timings.iter().find_map(|timing| timing.ends);
    let reader = |timing| Reader::new(timing, context.options, context.origin, &context.names);
    let readers: Vec<_> = timings.iter().map(reader).collect();
    if let ([part], [reader]) = (parts, &readers[..])
        && let subject = part.columns.vocabulary.subject
        && !subject.lists_manifests()
    {
        let read = if subject.each_row == EachRow::Entry { entries::read } else { tiers::read };
        read(&part.columns, reader, context, import);
        return Ok(());
    }
    let rows = |((part, timing), reader)| Rows::new(context, part, timing, reader);
    let all: Vec<_> = parts.iter().zip(&timings).zip(&readers).map(rows).collect();
    let none = Sources::default();
    let sources = context.precedents.sources.get(&import.family).unwrap_or(&none);
    let size = parts.iter().map(|part| part.columns.rows.len()).sum();
    let mut matcher =
        Matcher::new(context, sources, all.iter().flat_map(Rows::own_refs).collect(), size)?;
    all.iter().for_each(|rows| rows.read(&mut matcher, import));
    // While a column is in doubt, the rows' dates may not be the ones that are meant.
    if import.questions.is_empty() {
        matcher.ask(import);
    }
    Ok(())
}

/// Whether the table has a column that identifies each row: a name or an id, a tier's fields or a weight.
fn tells_rows_apart(columns: &Columns) -> bool {
    match columns.vocabulary.subject.each_row {
        EachRow::Manifest => columns.has(Field::Name) || columns.has(Field::Id),
        EachRow::Tier => tiers::are_in(columns),
        EachRow::Entry => entries::are_in(columns),
    }
}

fn ask_for_names(table: &Table, columns: &Columns, options: &ImportOptions, import: &mut Import) {
    let is_tiers = columns.vocabulary.subject.each_row == EachRow::Tier;
    if let (Some(sheet), [_, _, ..], None) = (&table.sheet, &table.sheets[..], &options.sheet) {
        let answers: Vec<_> =
            table.sheets.iter().map(|sheet| (sheet.as_str(), sheet.as_str())).collect();
        let lacking = if is_tiers { "tiers" } else { "names" };
        let message =
            format!("the sheet “{sheet}” has no column of {lacking}. Which sheet is meant?");
        return import.ask(question("sheet", message, &answers));
    }
    let open = (0..columns.all.len())
        .filter(|column| columns.all[*column].is_filled && columns.all[*column].holds.is_none());
    let open: Vec<_> =
        open.take(12).map(|column| (table::letter(column), columns.called(column))).collect();
    let (message, answers): (_, Vec<_>) = match is_tiers {
        true => {
            let pair = |[(tier, one), (xp, other)]: &[(String, String); 2]| {
                (
                    format!("{tier}:tier,{xp}:xp"),
                    format!("The tier in {one}, and its XP in {other}"),
                )
            };
            (
                "no column is headed Tier or XP. Which hold the tier and its XP?",
                open.array_windows().map(pair).collect(),
            )
        }
        false => {
            let answer =
                |(letter, called): &(String, String)| (format!("{letter}:name"), called.clone());
            ("no column is headed Name. Which holds the names?", open.iter().map(answer).collect())
        }
    };
    let answers: Vec<_> =
        answers.iter().map(|(value, label)| (value.as_str(), label.as_str())).collect();
    import.ask(question("columns", message.into(), &answers));
}

fn kind_called(text: &str) -> Option<Kind> {
    let word = key(text);
    Kind::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(&word))
}

/// Whether a row of this kind that has no date is a mistake.
fn is_dated(kind: Kind) -> bool {
    matches!(kind, Kind::Season | Kind::Event | Kind::Theme | Kind::Override | Kind::Experiment)
}
