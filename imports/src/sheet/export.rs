//! Manifests as a table that imports back unchanged.
//!
//! Each value has a column that is named for its path. A value that would not read back exactly
//! from its cell, such as a name that ends in a space, is also written as JSON in the column
//! `more`. The marks of translations are left out: nobody edits them, and an import keeps those that
//! are there.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt::Write;
use std::rc::Rc;

use api::ImportOptions;
use manifests::time::{Civil, Instant, rfc3339};
use manifests::translations::MARKS;
use manifests::{Catalogue, Kind, Manifest};
use serde_json::{Value, json};

use super::choices::Choices;
use super::columns::{Columns, Found};
use super::forms::{Reader, one_line};
use super::header::Header;
use super::names::Names;
use super::outline::Slot;
use super::regional_export::regional_cells;
use super::regional_headings::REGIONAL_PRICES;
use super::schema::Form;
use super::shown;
use super::timing::Timing;
use super::vocabulary::{Holds, Style, Subject, Vocabulary};
use super::written::WrittenDates;
use crate::path::{Path, Step, put};
use crate::table::{Cell, Origin, Row, Sort, Table};
use crate::values::zones;
use crate::{Import, limits};

/// The most text to put in one cell. A workbook's cell holds 32,767 characters.
const LONGEST: usize = 32_000;

/// Free-form JSON can have any number of keys. Past this many columns, the least used keys stay in
/// `more`.
const MOST_COLUMNS: usize = 300;

/// The columns that come first, in their order. The first three are always there.
const LEADING: [&str; 11] = [
    "kind",
    "id",
    "name",
    "description",
    "tags",
    "notes",
    "start",
    "end",
    "duration",
    "zone",
    "revealAt (UTC)",
];

/// One cell of a manifest's row.
struct Entry {
    heading: Rc<str>,
    cell: Cell,
    /// The path that this cell gives exactly, which `more` can therefore leave out.
    covers: Option<Path>,
}

/// A heading, and the field that it names.
type Headed = (Rc<str>, Holds);

struct Exporter<'a> {
    reader: &'a Reader<'a>,
    vocabularies: HashMap<Kind, Vocabulary<'static>>,
    /// The heading of each path that has been looked up. `None` if no heading can name the path.
    places: HashMap<(Kind, Path), Option<Headed>>,
}

/// Loot tables alone get a row for each entry.
pub fn export(manifests: &[Manifest]) -> Table {
    if let Some(table) = super::entries_export::export(manifests) {
        return table;
    }
    let rows: Vec<_> = with_a_reader(|reader| {
        let mut exporter =
            Exporter { reader, vocabularies: HashMap::new(), places: HashMap::new() };
        manifests.iter().map(|manifest| exporter.entries(manifest)).collect()
    });
    let headings = headings(&rows);
    let columns: HashMap<_, usize> = headings.iter().cloned().zip(0..).collect();
    let row = |(manifest, entries): (&Manifest, Vec<Entry>)| {
        let mut cells = vec![Cell::default(); headings.len()];
        let mut more = manifest.json().clone();
        put(&mut more, MARKS, Value::Null);
        let is_whole = |path: &Path| {
            if path.is(REGIONAL_PRICES) {
                let mut own = entries.iter().filter(|entry| entry.heading.starts_with("regional "));
                return own.all(|entry| columns.contains_key(&entry.heading))
                    && prices_keep_their_order("regional price (", &entries, &columns);
            }
            !path.is("spec.prices") || prices_keep_their_order("price (", &entries, &columns)
        };
        let covered = entries.iter().filter(|entry| columns.contains_key(&entry.heading));
        covered
            .flat_map(|entry| &entry.covers)
            .filter(|path| is_whole(path))
            .for_each(|path| path.put(&mut more, Value::Null));
        if entries.iter().any(|entry| &*entry.heading == "start") {
            put(&mut more, "schedule.type", Value::Null);
        }
        for Entry { heading, cell, .. } in entries {
            if let Some(&column) = columns.get(&heading) {
                cells[column] = cell;
            }
        }
        cells.extend(pieces(&more).into_iter().map(Cell::from));
        cells
    };
    let rows: Vec<Vec<Cell>> = manifests.iter().zip(rows).map(row).collect();
    let parts = rows.iter().map(|cells| cells.len() - headings.len()).max().unwrap_or(0).max(1);
    let more =
        (1..=parts).map(|part| if part == 1 { "more".into() } else { format!("more {part}") });
    let header = headings.iter().map(ToString::to_string).chain(more).map(Cell::from).collect();
    Table::of([header].into_iter().chain(rows))
}

/// Runs `work` with a reader of a one-column table, to test whether cells read back.
fn with_a_reader<T>(work: impl FnOnce(&Reader) -> T) -> T {
    let header =
        Header { titles: vec![String::new()], first_cells: vec![None], ..Header::default() };
    let vocabulary = Vocabulary::of(Subject::TIERS, Style::default());
    let columns = Columns::settled(&header, Vec::new(), vocabulary, &Choices::default());
    let options = ImportOptions::default();
    let names = Names::within(&Catalogue::default());
    let written = WrittenDates::of(&columns, false);
    let timing = Timing::of(&written, &options, None, &mut Import::default());
    work(&Reader::new(&timing, &options, Origin::Text { delimiter: b',' }, &names))
}

/// The table's headings: those in [`LEADING`], and then the others as they first appear.
fn headings(rows: &[Vec<Entry>]) -> Vec<Rc<str>> {
    let mut uses: HashMap<Rc<str>, (usize, usize)> = HashMap::new();
    let always = LEADING[..3].iter().map(|heading| Rc::from(*heading));
    for heading in always.chain(rows.iter().flatten().map(|entry| entry.heading.clone())) {
        let next = uses.len();
        let (_first, count) = uses.entry(heading).or_insert((next, 0));
        *count += 1;
    }
    let lead = |heading: &str| {
        LEADING.iter().position(|leading| *leading == heading).unwrap_or(LEADING.len())
    };
    let is_free = |heading: &str| heading.starts_with("params") || heading.starts_with("value");
    let mut all: Vec<_> = uses.into_iter().collect();
    all.sort_by_key(|(heading, (first, count))| {
        (lead(heading), is_free(heading), Reverse(*count), *first)
    });
    // Empty cells count against an import's limit too.
    let room = (limits::CELLS / (rows.len() + 1)).saturating_sub(2);
    all.truncate(room.clamp(4 * LEADING.len(), MOST_COLUMNS));
    all.sort_by_key(|(heading, (first, _))| (lead(heading), is_free(heading), *first));
    all.into_iter().map(|(heading, _)| heading).collect()
}

/// Whether the prices under the headings that start with `prefix` would be imported in their present
/// order, which is that of their columns.
fn prices_keep_their_order(
    prefix: &str,
    entries: &[Entry],
    columns: &HashMap<Rc<str>, usize>,
) -> bool {
    let prices = entries.iter().filter(|entry| entry.heading.starts_with(prefix));
    let places: Option<Vec<_>> = prices
        .map(|price| columns.get(&price.heading).filter(|_| price.covers.is_some()))
        .collect();
    places.is_some_and(|places| places.is_sorted())
}

impl Exporter<'_> {
    fn entries(&mut self, manifest: &Manifest) -> Vec<Entry> {
        let mut rest = manifest.json().clone();
        let mut entries = Vec::new();
        let mut shift =
            |heading: &str, dotted: &str, sort: Sort, is_exact: &dyn Fn(&str) -> bool| {
                let path = Path::of(dotted);
                let Some(text) = path.get(&rest).as_str().map(String::from) else { return };
                path.put(&mut rest, Value::Null);
                let covers = is_exact(&text).then_some(path);
                let sort = if covers.is_some() { sort } else { Sort::Text };
                entries.push(Entry {
                    heading: heading.into(),
                    cell: Cell { sort, ..text.into() },
                    covers,
                });
            };
        shift("kind", "kind", Sort::Text, &|_| true);
        shift("id", "id", Sort::Text, &|_| true);
        shift("name", "name", Sort::Text, &|name| one_line(&Cell::tidy(name).text) == name);
        shift("revealAt (UTC)", "revealAt", Sort::Date, &is_a_plain_instant);
        let schedule = &manifest.json()["schedule"];
        let is_once = schedule["type"] == "once";
        let has_columns = is_plain(schedule);
        if has_columns {
            for edge in ["start", "end"].into_iter().filter(|_| is_once) {
                shift(edge, &format!("schedule.{edge}"), Sort::Date, &|_| true);
            }
            shift("duration", "schedule.duration", Sort::Text, &|_| true);
            shift("zone", "schedule.zone", Sort::Text, &|_| true);
        }
        match (has_columns, is_once) {
            (false, _) => put(&mut rest, "schedule", Value::Null),
            (true, true) => put(&mut rest, "schedule.type", Value::Null),
            (true, false) => {}
        }
        self.add_fields(manifest.kind(), &Path::default(), &rest, &mut entries);
        entries
    }

    fn add_fields(&mut self, kind: Kind, path: &Path, object: &Value, entries: &mut Vec<Entry>) {
        for (key, value) in object.as_object().into_iter().flatten() {
            let path = path.and(Step::Key(key.clone()));
            let Some((heading, Holds::Slot(slot))) = self.place(kind, &path) else { continue };
            match (&slot.form, value) {
                // A schema, a condition or a patch is a document, and nobody would edit it in columns.
                _ if path.is("spec.schema") || slot.is_whole() => {
                    entries.extend(self.entry(heading, &slot, value));
                }
                (_, Value::Array(prices)) if path.is(REGIONAL_PRICES) => {
                    let reads_back = |money: &Value| self.money("", &slot, money).covers.is_some();
                    let regional = regional_cells(prices, &self.vocabularies[&kind], reads_back);
                    let covers = regional.are_exact.then_some(path);
                    entries.extend(regional.cells.into_iter().map(|(heading, cell)| Entry {
                        heading: heading.into(),
                        cell,
                        covers: covers.clone(),
                    }));
                }
                (Form::Json, Value::Array(items)) if fit_in_columns(items) => {
                    for (index, item) in items.iter().enumerate() {
                        self.add_fields(kind, &path.and(Step::Index(index)), item, entries);
                    }
                }
                (Form::Json | Form::Any, Value::Object(_)) => {
                    self.add_fields(kind, &path, value, entries);
                }
                (Form::Prices, Value::Array(prices)) => {
                    entries.extend(prices.iter().map(|price| self.money(&heading, &slot, price)));
                }
                (Form::Money, _) => entries.push(self.money(&heading, &slot, value)),
                _ => entries.extend(self.entry(heading, &slot, value)),
            }
        }
    }

    fn place(&mut self, kind: Kind, path: &Path) -> Option<Headed> {
        let style = Style { prefixes_values: true, ..Style::default() };
        let vocabulary = self
            .vocabularies
            .entry(kind)
            .or_insert_with(|| Vocabulary::of(Subject::of(kind), style));
        let find = || {
            let holds = vocabulary.slot(&path.to_string())?;
            let reads_back_as_path = |heading: &String| {
                let claim = vocabulary.claim(heading).filter(|claim| claim.unread().is_empty());
                Cell::tidy(heading).text == *heading
                    && claim.is_some_and(|claim| claim.holds == holds)
            };
            // `spec` and `schedule` get no column of their own, so their headings need not read
            // back.
            let is_a_branch = ["spec", "schedule"].iter().any(|branch| path.is(branch));
            let mut headings = [vocabulary.name_of(&holds), path.to_string()].into_iter();
            let heading = headings.find(|heading| is_a_branch || reads_back_as_path(heading))?;
            holds.slot().is_some_and(|slot| slot.path == *path).then(|| (heading.into(), holds))
        };
        self.places.entry((kind, path.clone())).or_insert_with(find).clone()
    }

    fn entry(&self, heading: Rc<str>, slot: &Slot, value: &Value) -> Option<Entry> {
        let mut cell = shown::cell(&slot.form, value);
        if cell.text.trim().is_empty() || cell.text.len() > LONGEST || *value == json!([]) {
            return None;
        }
        let is_an_instant = slot.form == Form::Instant;
        let is_exact = self.reads_back(&slot.form, &cell, value)
            && (!is_an_instant || is_a_plain_instant(&cell.text));
        if is_exact && matches!(slot.form, Form::Instant | Form::Civil) {
            cell.sort = Sort::Date;
        }
        let heading = if is_an_instant { format!("{heading} (UTC)").into() } else { heading };
        Some(Entry { heading, cell, covers: is_exact.then(|| slot.path.clone()) })
    }

    /// An amount of money goes in a column for its currency, so that the cell can be a number.
    fn money(&self, heading: &str, slot: &Slot, money: &Value) -> Entry {
        let [amount, currency] =
            ["amount", "currency"].map(|field| money[field].as_str().unwrap_or_default());
        let typed = Cell::from(format!("{} {currency}", as_a_workbook_keeps(amount)));
        Entry {
            heading: format!("{heading} ({currency})").into(),
            cell: Cell { sort: Sort::Number, ..amount.to_string().into() },
            covers: self.reads_back(&Form::Money, &typed, money).then(|| slot.path.clone()),
        }
    }

    /// Whether `cell` gives `value` once it is saved and imported.
    fn reads_back(&self, form: &Form, cell: &Cell, value: &Value) -> bool {
        let text = if cell.sort == Sort::Number {
            as_a_workbook_keeps(&cell.text)
        } else {
            cell.text.clone()
        };
        let row = Row { number: 0, cells: vec![Cell::tidy(&text)] };
        Found::at(&row, 0).is_some_and(|found| {
            self.reader.value(form, &row, found).is_ok_and(|read| read == *value)
        })
    }
}

/// Whether a list gets columns for each item. A long one, such as a pass's tiers, would need
/// hundreds.
fn fit_in_columns(items: &[Value]) -> bool {
    (1..=12).contains(&items.len()) && items.iter().all(Value::is_object)
}

fn as_a_workbook_keeps(number: &str) -> String {
    number.parse().map_or_else(|_| number.into(), |number| Cell::number(number).text)
}

fn is_a_plain_instant(text: &str) -> bool {
    text.parse::<Instant>()
        .is_ok_and(|instant| instant.timestamp_subsec_nanos() == 0 && rfc3339(instant) == text)
}

/// Whether a schedule's start, end and zone are spelled as an import would spell them.
fn is_plain(schedule: &Value) -> bool {
    let is_civil = |edge: &str| {
        schedule[edge]
            .as_str()
            .is_none_or(|text| text.parse::<Civil>().is_ok_and(|civil| civil.to_string() == text))
    };
    let is_zone = |text: &str| zones::zone(text).is_ok_and(|zone| zone.to_string() == text);
    is_civil("start") && is_civil("end") && schedule["zone"].as_str().is_none_or(is_zone)
}

/// Cuts the JSON of `more` into cell-sized pieces. An import tidies each cell's spaces, so unusual
/// spaces are escaped, and so is a space at the edge of a piece.
pub(super) fn pieces(more: &Value) -> Vec<String> {
    let mut pieces = Vec::new();
    let mut piece = String::new();
    let text = if more.is_null() { String::new() } else { more.to_string() };
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let is_unusual = !character.is_ascii() && !character.is_alphanumeric();
        let is_at_edge = character == ' ' && (piece.is_empty() || piece.len() + 1 >= LONGEST);
        if is_unusual || is_at_edge {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(piece, "\\u{unit:04x}");
            }
        } else {
            piece.push(character);
        }
        if piece.len() >= LONGEST || characters.peek().is_none() {
            pieces.push(std::mem::take(&mut piece));
        }
    }
    pieces
}
