//! The columns of a report in no known format.

use std::collections::BTreeMap;

use api::ReportColumn;
use events::charity::{Column, Recipe, Report};

use super::columns::{self, Choices, Columns, described};
use super::layout::TITLE_ROWS;
use crate::import::{ReadError, excerpt};
use crate::table::{Row, letter};
use crate::values::dates;
use crate::values::headings::{Aspect, Heading};

/// The usual headings of each field, as `values::key` normalises them. "Price" is not among them,
/// since it may be the price of one unit.
const USUAL_NAMES: [(Column, &str); 15] = [
    (Column::Date, "date day saledate transactiondate orderdate startdate periodstart datum"),
    (Column::EndDate, "enddate periodend"),
    (Column::Time, "time transactiontime uhrzeit"),
    (Column::Sku, "sku skuid productid"),
    (Column::Product, "product item productname itemname producttitle title"),
    (Column::Country, "country countrycode territory"),
    (Column::Currency, "currency currencycode wahrung"),
    (Column::Units, "units netunits unitssold quantity qty"),
    (Column::Gross, "gross grosssales grossamount grossrevenue"),
    (Column::Tax, "tax vat salestax taxamount"),
    (Column::Fee, "fee fees storefee platformfee commission"),
    (Column::Net, "net netamount netreceipts proceeds payout"),
    (Column::Type, "type transactiontype"),
    (Column::Status, "status orderstatus paymentstatus financialstatus"),
    (Column::Order, "order orderid ordernumber orderno"),
];

/// The headings that are ignored. They say who bought, or where and how, and never whether a row
/// counts or for how much.
const IGNORED: &str = "id transactionid reference invoice invoiceid invoicenumber note notes comment \
    comments remark remarks memo description customer customerid customername customeremail buyer email city \
    postcode postalcode zip zipcode address region platform device paymentmethod";

/// The index of the header: the widest row above the first date, and the last if several are as
/// wide.
pub fn header(rows: &[Row]) -> Result<usize, ReadError> {
    let is_data = |row: &&Row| {
        row.filled().count() > 1 && row.filled().any(|cell| dates::read(cell, false).is_some())
    };
    let above = rows.iter().take(TITLE_ROWS).take_while(|row| !is_data(row)).enumerate();
    let widest = above
        .filter(|(_, row)| row.filled().count() > 1)
        .max_by_key(|(_, row)| row.filled().count());
    let none = "this is no report that Almanac knows, and no row in it names its columns";
    let (place, _) = widest.ok_or(none)?;
    Ok(place)
}

/// Assigns fields to columns. The user's choices come first, then the mapping of the earlier report
/// `like`, and then the usual names.
pub fn map(
    header: &Row,
    recipe: &Recipe,
    like: Option<&Report>,
    columns: &mut Columns,
) -> Result<(), ReadError> {
    let choices = chosen(header, recipe, like)?;
    for (column, field) in &choices {
        match field {
            Some(field) => drop(columns.fields.insert(*field, *column)),
            None => drop(columns.left_out.insert(*column)),
        }
    }
    let mut rivalry = None;
    for (column, cell) in header.cells.iter().enumerate() {
        if choices.contains_key(&column) {
            continue;
        }
        let Some(field) = by_usual_name(&cell.text) else {
            columns.unknown.extend((!is_ignored(&cell.text)).then_some(column));
            continue;
        };
        let holder = *columns.fields.entry(field).or_insert(column);
        if holder != column {
            columns.unknown.push(column);
            // If the user chose which column holds the field, the other is just an unknown column.
            if !choices.contains_key(&holder) {
                rivalry = rivalry.or(Some((field, [holder, column])));
            }
        }
    }
    name_the_sku(header, &choices, columns);
    let fields = &columns.fields;
    columns.unknown.retain(|column| !repeats(&header.cells[*column].text, fields));
    columns.named =
        columns.fields.iter().map(|(field, column)| (field.name().into(), *column)).collect();
    if let Some((field, both)) = rivalry {
        return Err(columns::rivals(header, &recipe.hints, both, field.label(), Some(field)));
    }
    require(header, recipe, columns, &[Column::Date], "the date")?;
    require(header, recipe, columns, &[Column::Net, Column::Gross], "the net receipts")?;
    columns.fields.iter().try_for_each(|(field, column)| require_summable(header, *field, *column))
}

/// The mapping, for the user to check and correct.
pub fn shown(header: &Row, rows: &[Row], columns: &Columns) -> Vec<ReportColumn> {
    let show = |column: usize| {
        let sample = rows.iter().find_map(|row| row.cell(column));
        let mut fields = columns.fields.iter();
        ReportColumn {
            letter: letter(column),
            header: excerpt(&header.cells[column].text),
            sample: sample.map(|cell| excerpt(&cell.text)).unwrap_or_default(),
            holds: fields.find(|(_, at)| **at == column).map(|(field, _)| *field),
            asked: sample.is_some() && columns.unknown.contains(&column),
        }
    };
    (0..header.cells.len()).map(show).collect()
}

fn chosen(header: &Row, recipe: &Recipe, like: Option<&Report>) -> Result<Choices, String> {
    let mut choices = columns::choices(header, &recipe.hints)?;
    if !recipe.asked {
        // An old recipe may leave out a status column without anyone having been asked, so that
        // choice is dropped.
        choices.retain(|column, field| {
            field.is_some() || by_usual_name(&header.cells[*column].text) != Some(Column::Status)
        });
    }
    let Some(like) = like else { return Ok(choices) };
    for (field, heading) in &like.contents.headings {
        if let Some(column) = columns::position(header, heading)
            && !choices.values().any(|held| *held == Some(*field))
        {
            choices.entry(column).or_insert(Some(*field));
        }
    }
    for column in 0..header.cells.len() {
        if like.recipe.left_out.contains(&columns::remembered_as(header, column)) {
            choices.entry(column).or_insert(None);
        }
    }
    Ok(choices)
}

/// Takes a column headed plain `Product` or `Item` for the SKUs, if no other column has them.
fn name_the_sku(header: &Row, choices: &Choices, columns: &mut Columns) {
    if let Some(&column) = columns.fields.get(&Column::Product)
        && !columns.fields.contains_key(&Column::Sku)
        && !choices.contains_key(&column)
        && ["product", "item"].contains(&&*Heading::bracketed(&header.cells[column].text).words)
    {
        columns.fields.remove(&Column::Product);
        columns.fields.insert(Column::Sku, column);
    }
}

/// The field that a heading names, provided that the field's reader heeds all of its qualifiers.
fn by_usual_name(text: &str) -> Option<Column> {
    [Heading::bracketed(text), Heading::read(text)].iter().find_map(|heading| {
        let field = named(heading)?;
        heading.beyond(aspects(field)).is_empty().then_some(field)
    })
}

fn named(heading: &Heading) -> Option<Column> {
    let has = |names: &str| names.split(' ').any(|name| name == heading.words);
    USUAL_NAMES.into_iter().find(|(_, names)| has(names)).map(|(field, _)| field)
}

fn aspects(field: Column) -> &'static [Aspect] {
    match field {
        Column::Date | Column::EndDate | Column::Time => &[Aspect::Zone, Aspect::DayOrder],
        Column::Gross | Column::Tax | Column::Fee | Column::Net => {
            &[Aspect::Currency, Aspect::Scale]
        }
        _ => &[],
    }
}

fn is_ignored(text: &str) -> bool {
    let words = Heading::bracketed(text).words;
    IGNORED.split(' ').any(|aside| aside == words)
}

/// Whether `text` heads the running total of a column that is read.
fn repeats(text: &str, fields: &BTreeMap<Column, usize>) -> bool {
    let heading = Heading::read(text);
    heading.is_cumulative && named(&heading).is_some_and(|field| fields.contains_key(&field))
}

fn require(
    header: &Row,
    recipe: &Recipe,
    columns: &Columns,
    any: &[Column],
    what: &str,
) -> Result<(), ReadError> {
    if any.iter().any(|field| columns.fields.contains_key(field)) {
        return Ok(());
    }
    let is_free = |column: &usize| {
        header.cell(*column).is_some() && !columns.fields.values().any(|at| at == column)
    };
    let answers = (0..header.cells.len()).filter(is_free).take(12).map(|column| {
        (format!("{}:{}", letter(column), any[0].name()), excerpt(&header.cells[column].text))
    });
    let message = format!("this is no report that Almanac knows. Which column holds {what}?");
    Err(columns::ask(&recipe.hints, message, answers))
}

/// Fails if a column holds running totals, percents or rounded units, which cannot be summed even
/// if the user maps them.
fn require_summable(header: &Row, field: Column, column: usize) -> Result<(), ReadError> {
    let heading = Heading::read(&header.cells[column].text);
    let holds = match field {
        Column::Units if heading.scale.is_some() => "rounded figures",
        Column::Units | Column::Gross | Column::Tax | Column::Fee | Column::Net => {
            match (heading.is_cumulative, heading.is_percent) {
                (true, _) => "running totals",
                (_, true) => "percents",
                _ => return Ok(()),
            }
        }
        _ => return Ok(()),
    };
    let column = described(header, column);
    Err(format!("column {column} holds {holds}, and {} is each row's own figure", field.name())
        .into())
}
