//! The columns of a report in no known format.

use std::collections::BTreeMap;

use events::charity::{Column, Recipe, Report};
use projections::api::ReportColumn;

use super::layout::TITLE_ROWS;
use super::stores;
use crate::import::{Snag, excerpt, question};
use crate::table::{Row, letter};
use crate::values::{dates, headings, key};

type Mapping = BTreeMap<Column, usize>;

/// As `values::key` leaves them. A price is not among them, since it may be that of one unit.
const USUAL_NAMES: [(Column, &str); 12] = [
    (Column::Date, "date day saledate transactiondate orderdate startdate periodstart datum"),
    (Column::EndDate, "enddate periodend"),
    (Column::Sku, "sku skuid productid product item"),
    (Column::Country, "country countrycode territory"),
    (Column::Currency, "currency currencycode wahrung"),
    (Column::Units, "units netunits quantity qty"),
    (Column::Gross, "gross grosssales grossamount grossrevenue"),
    (Column::Tax, "tax vat salestax taxamount"),
    (Column::Fee, "fee fees storefee platformfee commission"),
    (Column::Net, "net netamount netreceipts proceeds payout"),
    (Column::Type, "type transactiontype"),
    (Column::Order, "order orderid ordernumber"),
];

/// Finds the header, and writes the store and every column into `recipe`.
pub fn map(
    rows: &[Row],
    recipe: &mut Recipe,
    earlier: &[&Report],
    shown: &mut Vec<ReportColumn>,
) -> Result<(usize, Mapping), Snag> {
    let place = header(rows)
        .ok_or("this is no report that Almanac knows, and no row in it names its columns")?;
    let (header, hints) = (&rows[place], &mut recipe.hints);
    let position = |name: &str| {
        header
            .cells
            .iter()
            .position(|it| !it.text.is_empty() && it.text.to_lowercase() == name.to_lowercase())
    };
    let remembered = earlier
        .iter()
        .filter(|it| hints.store.as_ref().is_none_or(|own| *own == it.contents.store))
        .find_map(|report| {
            let headings = report.contents.headings.iter();
            let mapping: Mapping = headings
                .map(|(field, name)| Some((*field, position(name)?)))
                .collect::<Option<_>>()?;
            (!mapping.is_empty()).then_some((report, mapping))
        });
    let mut mapping = match remembered {
        Some((report, mapping)) => {
            hints.store = Some(report.contents.store.clone());
            hints.day_order = hints.day_order.or(report.recipe.hints.day_order);
            hints.decimal_mark = hints.decimal_mark.or(report.recipe.hints.decimal_mark);
            mapping
        }
        None => by_usual_names(header),
    };
    for choice in
        hints.columns.iter().flat_map(|it| it.split(',')).filter(|it| !it.trim().is_empty())
    {
        let wrong = |what| {
            format!("in columns, “{}” names no {what}; write it as A:date,C:net", excerpt(choice))
        };
        let (name, field) = choice.rsplit_once(':').ok_or_else(|| wrong("field"))?;
        let by_letter =
            (0..header.cells.len()).find(|it| letter(*it).eq_ignore_ascii_case(name.trim()));
        let column = by_letter.or(position(name.trim())).ok_or_else(|| wrong("column"))?;
        mapping.retain(|_, at| *at != column);
        if !field.trim().is_empty() {
            let field = Column::ALL
                .iter()
                .find(|it| key(it.1) == key(field))
                .ok_or_else(|| wrong("field"))?;
            mapping.insert(field.0, column);
        }
    }

    let holds =
        |column: usize| mapping.iter().find(|(_, at)| **at == column).map(|(field, _)| *field);
    let all = 0..header.cells.len();
    shown.extend(all.clone().map(|column| {
        ReportColumn {
            letter: letter(column),
            header: excerpt(&header.cells[column].text),
            sample: rows[place + 1..]
                .iter()
                .find_map(|it| it.cell(column))
                .map(|it| excerpt(&it.text))
                .unwrap_or_default(),
            holds: holds(column),
        }
    }));
    let written = all.map(|it| format!("{}:{}", letter(it), holds(it).map_or("", Column::name)));
    hints.columns = Some(written.collect::<Vec<_>>().join(","));
    require(&mapping, shown, &[Column::Date], "the date")?;
    require(&mapping, shown, &[Column::Net, Column::Gross], "the net receipts")?;
    if hints.store.is_none() {
        let names: Vec<_> = recipe.skus.keys().map(|it| (it.as_str(), it.as_str())).collect();
        match names[..] {
            [(only, _)] if stores::KNOWN.iter().all(|it| it.name != only) => {
                hints.store = Some(only.into());
            }
            _ => {
                return Err(Snag::Open(question(
                    "store",
                    "this is no report that Almanac knows. Which store is it of?".into(),
                    &names,
                )));
            }
        }
    }
    Ok((place, mapping))
}

/// The widest row above the first that has a date, and of equals the last.
fn header(rows: &[Row]) -> Option<usize> {
    let is_data = |row: &&Row| {
        row.filled().count() > 1 && row.filled().any(|it| dates::read(it, false).is_some())
    };
    let above = rows.iter().take(TITLE_ROWS).take_while(|row| !is_data(row)).enumerate();
    above
        .filter(|(_, row)| row.filled().count() > 1)
        .max_by_key(|(_, row)| row.filled().count())
        .map(|(place, _)| place)
}

fn by_usual_names(header: &Row) -> Mapping {
    let keys: Vec<_> = header.cells.iter().map(|it| key(headings::label(&it.text))).collect();
    let column =
        |names: &str| names.split(' ').find_map(|name| keys.iter().position(|it| it == name));
    USUAL_NAMES.into_iter().filter_map(|(field, names)| Some((field, column(names)?))).collect()
}

fn require(
    mapping: &Mapping,
    shown: &[ReportColumn],
    any: &[Column],
    what: &str,
) -> Result<(), Snag> {
    if any.iter().any(|it| mapping.contains_key(it)) {
        return Ok(());
    }
    let free = shown.iter().filter(|it| it.holds.is_none() && !it.header.is_empty()).take(12);
    let answers: Vec<_> =
        free.map(|it| (format!("{}:{}", it.letter, any[0].name()), it.header.as_str())).collect();
    let answers: Vec<_> = answers.iter().map(|(value, label)| (value.as_str(), *label)).collect();
    Err(Snag::Open(question(
        "columns",
        format!("this is no report that Almanac knows. Which column holds {what}?"),
        &answers,
    )))
}
