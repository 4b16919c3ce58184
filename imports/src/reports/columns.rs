//! Accounts for every column of a report. Each is read, known to change nothing, left out by
//! agreement, or asked about.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use events::charity::{Column, Hints};
use manifests::listed;

use super::stores::Store;
use crate::import::{ReadError, excerpt, question};
use crate::table::{Cell, Row, letter};
use crate::values::{dates, key, numbers};

/// The field that `Hints::columns` gives each column, by index. `None` leaves the column out.
pub type Choices = BTreeMap<usize, Option<Column>>;

/// What has become of a header's columns.
#[derive(Default)]
pub struct Columns {
    /// Each column's index, by the name that the store's reader asks for.
    pub named: HashMap<String, usize>,
    /// The column of each field, in a mapped report.
    pub fields: BTreeMap<Column, usize>,
    /// The columns that the user has agreed to leave out.
    pub left_out: BTreeSet<usize>,
    /// The columns that are not understood. Each is asked about as soon as it has content.
    pub unknown: Vec<usize>,
}

pub fn choices(header: &Row, hints: &Hints) -> Result<Choices, String> {
    let mut choices = Choices::new();
    let said = hints.columns.iter().flat_map(|said| said.split(','));
    for choice in said.filter(|choice| !choice.trim().is_empty()) {
        let wrong = |what| {
            format!("in columns, “{}” names no {what}; write it as A:date,C:net", excerpt(choice))
        };
        let (name, field) = choice.rsplit_once(':').ok_or_else(|| wrong("field"))?;
        let by_letter =
            (0..header.cells.len()).find(|at| letter(*at).eq_ignore_ascii_case(name.trim()));
        let column = by_letter.or(position(header, name.trim())).ok_or_else(|| wrong("column"))?;
        let field = match Column::ALL.iter().find(|(_, own, _)| key(own) == key(field)) {
            Some((field, ..)) => Some(*field),
            None if field.trim().is_empty() => None,
            None => return Err(wrong("field")),
        };
        // A later choice takes the field from an earlier one.
        choices.retain(|_, held| field.is_none() || *held != field);
        choices.insert(column, field);
    }
    Ok(choices)
}

/// Whether any of the choices gives a column a field, and does not only leave it out.
pub fn maps_any(hints: &Hints) -> bool {
    let mut said = hints.columns.iter().flat_map(|said| said.split(',')).map(str::trim);
    said.any(|choice| !choice.is_empty() && !choice.ends_with(':'))
}

/// The first column with this heading.
pub fn position(header: &Row, heading: &str) -> Option<usize> {
    let heading = heading.to_lowercase();
    header.cells.iter().position(|cell| !heading.is_empty() && cell.text.to_lowercase() == heading)
}

/// The name under which an agreement to leave a column out is remembered.
pub fn remembered_as(header: &Row, column: usize) -> String {
    header.cell(column).map_or_else(|| letter(column), |cell| excerpt(&cell.text.to_lowercase()))
}

/// A heading as a store's reader names it.
pub fn name_of(heading: &str) -> String {
    let name = key(&heading.replace('%', "percent"));
    // Stripe heads these `payment_metadata[sku]`, or `sku (metadata)`.
    let field = ["paymentmetadata", "refundmetadata", "metadata"]
        .iter()
        .find_map(|start| name.strip_prefix(start))
        .or(name.strip_suffix("metadata"));
    let is_sku = field.is_some_and(|field| field.ends_with("sku") || field.ends_with("skuid"));
    match (is_sku, name.starts_with("refund")) {
        (true, true) => "refundsku".into(),
        (true, false) => "sku".into(),
        (false, _) => name,
    }
}

impl Columns {
    /// The columns of a store's own format. `agreed` has the headings that were left out of earlier
    /// files.
    pub fn of_store(
        store: &Store,
        header: &Row,
        hints: &Hints,
        agreed: &BTreeSet<String>,
    ) -> Result<Self, ReadError> {
        let choices = choices(header, hints)?;
        let mut columns = Self::default();
        for (column, cell) in header.cells.iter().enumerate() {
            let name = name_of(&cell.text);
            let is_known = store.knows(&name);
            if choices.contains_key(&column)
                || !is_known && agreed.contains(&remembered_as(header, column))
            {
                columns.left_out.insert(column);
            } else if !is_known {
                columns.unknown.push(column);
            } else if let Some(first) = columns.named.insert(name, column) {
                return Err(rivals(header, hints, [first, column], &excerpt(&cell.text), None));
            }
        }
        if !store.fits(|name| columns.named.contains_key(name)) {
            return Err("columns leaves out one that this store's report cannot do without".into());
        }
        Ok(columns)
    }

    /// The columns in the form of `Hints::columns`, so that the recipe works without earlier
    /// reports.
    pub fn written(&self) -> Option<String> {
        let mapped = self.fields.iter().map(|(field, column)| (*column, field.name()));
        let all: BTreeMap<_, _> =
            mapped.chain(self.left_out.iter().map(|column| (*column, ""))).collect();
        let all: Vec<_> =
            all.into_iter().map(|(column, field)| format!("{}:{field}", letter(column))).collect();
        (!all.is_empty()).then(|| all.join(","))
    }

    /// Asks about columns that are not understood, each of which comes with one of its cells.
    pub fn ask_about(&self, header: &Row, hints: &Hints, filled: &[(usize, Cell)]) -> ReadError {
        let all: Vec<_> =
            filled.iter().map(|(column, _)| format!("{}:", letter(*column))).collect();
        let leave_out = all.join(",");
        let [(column, sample)] = filled else {
            let names = filled.iter().take(12).map(|(column, _)| described(header, *column));
            let more = (filled.len() > 12).then(|| format!("{} more", filled.len() - 12));
            let message = format!(
                "columns {} are not understood, and could change the result. Say what each holds, or agree to leave them out.",
                listed(names.chain(more), "and")
            );
            return ask(hints, message, [(leave_out, "Leave them out".into())]);
        };
        let message = format!(
            "column {}, with cells such as “{}”, is not understood, and could change the result. Say what it holds, or agree to leave it out.",
            described(header, *column),
            excerpt(&sample.text)
        );
        let is_free = |field: &&Column| !self.fields.is_empty() && !self.fields.contains_key(field);
        let fields = fields_for(sample).iter().filter(is_free).map(|field| {
            (format!("{}:{}", letter(*column), field.name()), field.label().to_owned())
        });
        ask(hints, message, [(leave_out, "Leave it out".into())].into_iter().chain(fields))
    }
}

/// Asks which of two columns holds `what`. The other is then left out.
pub fn rivals(
    header: &Row,
    hints: &Hints,
    [one, other]: [usize; 2],
    what: &str,
    field: Option<Column>,
) -> ReadError {
    let answer = |kept: usize, dropped: usize| {
        let mapped = field.map(|field| format!("{}:{},", letter(kept), field.name()));
        (format!("{}{}:", mapped.unwrap_or_default(), letter(dropped)), described(header, kept))
    };
    let message = format!(
        "columns {} and {} could both be “{what}”. Which is it? The other is left out.",
        described(header, one),
        described(header, other)
    );
    ask(hints, message, [answer(one, other), answer(other, one)])
}

/// A question about columns. Each answer repeats the choices so far, so that it can be given by
/// itself.
pub fn ask(
    hints: &Hints,
    message: String,
    answers: impl IntoIterator<Item = (String, String)>,
) -> ReadError {
    let said = hints.columns.as_ref().map(|said| format!("{said},")).unwrap_or_default();
    let answers: Vec<_> =
        answers.into_iter().map(|(value, label)| (format!("{said}{value}"), label)).collect();
    let answers: Vec<_> = answers.iter().map(|(value, label)| (&**value, &**label)).collect();
    ReadError::Question(question("columns", message, &answers))
}

/// How messages refer to a column: `G (Discount)`.
pub fn described(header: &Row, column: usize) -> String {
    let heading = header.cell(column).map_or("no heading".into(), |cell| excerpt(&cell.text));
    format!("{} ({heading})", letter(column))
}

/// The fields that a column with a cell like this could hold.
fn fields_for(cell: &Cell) -> &'static [Column] {
    use Column::*;
    if numbers::amount(cell, manifests::DecimalMark::Point).is_some()
        || numbers::amount(cell, manifests::DecimalMark::Comma).is_some()
    {
        &[Units, Gross, Tax, Fee, Net, Sku, Order]
    } else if dates::read(cell, false).is_some() || dates::time(cell).is_some() {
        &[EndDate, Time]
    } else {
        &[Sku, Product, Type, Status, Country, Currency, Order]
    }
}
