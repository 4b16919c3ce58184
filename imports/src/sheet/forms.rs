//! Reads a cell into a JSON value, for the columns that do not depend on other columns.

use api::ImportOptions;
use manifests::time::{Civil, Instant};
use manifests::{Id, Kind, json};
use serde_json::{Value, json};

use super::amounts::Amounts;
use super::columns::{Columns, Found};
use super::names::Names;
use super::schema::{Form, Percent};
use super::targets;
use super::timing::Timing;
use super::vocabulary::Holds;
use crate::import::{ReadError, excerpt};
use crate::table::{Cell, Origin, Row, Sort};
use crate::values::{self, flag, headings, key, numbers, zones};

/// Reads cells, with the table's dates and number format and the names of what is published.
pub struct Reader<'a> {
    columns: &'a Columns<'a>,
    pub names: &'a Names,
    timing: &'a Timing<'a>,
    pub amounts: Amounts<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(
        timing: &'a Timing<'a>,
        options: &'a ImportOptions,
        origin: Origin,
        names: &'a Names,
    ) -> Self {
        let columns = timing.written.columns;
        Self { columns, names, timing, amounts: Amounts::new(columns, options, origin) }
    }

    pub fn value(&self, form: &Form, row: &Row, found: Found) -> Result<Value, ReadError> {
        let text = found.text();
        let is_a_list =
            matches!(form, Form::List(_) | Form::Targets | Form::Rewards | Form::Prices);
        let is_an_object = matches!(form, Form::Money | Form::Reward);
        let is_json = is_a_list && text.starts_with('[') || is_an_object && text.starts_with('{');
        match Some(text).filter(|_| is_json).and_then(parsed) {
            Some(Value::Array(items)) => return self.json_list(form, items, row, found),
            Some(object) => return Ok(object),
            None => {}
        }
        let wrong = |what: &str| format!("{found} is not {what}");
        Ok(match form {
            Form::Text => text.into(),
            Form::Picture => super::pictures::hash(found)?.into(),
            Form::Line => one_line(text).into(),
            Form::Choice(choices) => match choice(choices, text) {
                Some(value) => value.clone(),
                None => self.any(found)?,
            },
            Form::Declared => self.names.declared(text).into(),
            Form::One(kind) => self.id(*kind, text, found)?.into(),
            Form::Targets => targets::read(self.columns, self.names, row, found)?.into(),
            Form::Flag => flag(text).ok_or_else(|| wrong("yes or no"))?.into(),
            Form::Whole => self.amounts.whole(found, true)?.into(),
            Form::Number(percent) => number(&self.amounts.figure(found, *percent)?, found)?,
            Form::Decimal(percent) => self.amounts.figure(found, *percent)?.into(),
            Form::Factor => number(&self.amounts.factor(found)?, found)?,
            Form::Instant if text.ends_with('Z') && text.parse::<Instant>().is_ok() => text.into(),
            Form::Instant => self.timing.instant(row, found)?.into(),
            Form::Civil => json!(Civil(self.timing.civil(row, found)?)),
            Form::Day => self.timing.day(found)?.to_string().into(),
            Form::Duration => self.duration(found)?.into(),
            Form::Zone => json!(zones::zone(text).map_err(|why| format!("{found}: {why}"))?),
            Form::Currency => numbers::currency(text)
                .ok_or_else(|| wrong("a currency such as USD"))?
                .code()
                .into(),
            Form::Money => self.amounts.price(text, row, found)?,
            Form::Prices => text
                .split(';')
                .map(|part| self.amounts.price(part.trim(), row, found))
                .collect::<Result<_, _>>()?,
            Form::Reward => match &self.rewards(found, None)?[..] {
                [only] => only.clone(),
                _ => return Err(wrong("one item with its quantity").into()),
            },
            Form::Rewards => self.rewards(found, self.columns.quantity(row, found.column))?.into(),
            Form::List(form) => self.list(form, row, found)?.into(),
            Form::Json => parsed(text).ok_or_else(|| wrong("JSON, as this field needs"))?,
            Form::Any => self.any(found)?,
        })
    }

    /// Reads a list that is written as JSON. Each text and number in it is read as a cell would be,
    /// so that it too may name a manifest.
    fn json_list(
        &self,
        form: &Form,
        items: Vec<Value>,
        row: &Row,
        found: Found,
    ) -> Result<Value, ReadError> {
        let item_form = if let Form::List(item_form) = form { item_form } else { form };
        let mut list = Vec::new();
        for item in items {
            let cell = match item {
                Value::String(text) if *item_form != Form::Text && !text.starts_with('[') => {
                    Cell::from(text)
                }
                Value::Number(number) => Cell { text: number.to_string(), sort: Sort::Number },
                other => {
                    list.push(other);
                    continue;
                }
            };
            match self.value(item_form, row, found.with(&cell))? {
                Value::Array(several) => list.extend(several),
                one => list.push(one),
            }
        }
        Ok(list.into())
    }

    fn list(&self, form: &Form, row: &Row, found: Found) -> Result<Vec<Value>, ReadError> {
        let text = found.text();
        let slot = self.columns.all[found.column].holds.as_ref().and_then(Holds::slot);
        if slot.is_some_and(|slot| slot.path.below("spec.skus").is_some()) {
            require_a_plain_sku(found)?;
        }
        let is_one_name =
            matches!(form, Form::One(kind) if self.names.of(*kind).find(text).is_some());
        let has_decimals =
            matches!(form, Form::Number(_) | Form::Decimal(_) | Form::Factor | Form::Whole);
        let limits_nothing = match form {
            Form::Declared => self.names.means_everyone(text),
            Form::One(Kind::Segment) => !is_one_name && self.names_no_segment(found),
            _ => false,
        };
        if limits_nothing {
            return Ok(Vec::new());
        }
        let has_dates = matches!(form, Form::Instant | Form::Civil | Form::Day);
        let marks: &[char] = if *form == Form::Declared {
            &[';', ',', '|', '\n', '/', '&', '+']
        } else if is_one_name || found.cell.sort != Sort::Text {
            &[]
        } else if has_dates || has_decimals && text.contains([';', '|', '\n']) {
            &[';', '|', '\n']
        } else {
            &[';', ',', '|', '\n']
        };
        let parts = text.split(marks).map(str::trim).filter(|part| !part.is_empty());
        let read = |part: &str| {
            let cell = Cell { text: part.into(), ..found.cell.clone() };
            self.value(form, row, found.with(&cell))
        };
        parts.map(read).collect()
    }

    /// Whether a cell of segments limits nothing, as "Everyone" does, or "None" among the exceptions.
    fn names_no_segment(&self, found: Found) -> bool {
        let slot = self.columns.all[found.column].holds.as_ref().and_then(Holds::slot);
        let word = found.text().to_lowercase();
        let is_nobody = ["none", "nobody", "-", "n/a"].contains(&&*word);
        let is_everyone = word == "all players" || self.names.means_everyone(&word);
        match slot {
            Some(slot) if slot.path.is("audience.exceptSegments") => is_nobody,
            Some(_) => is_everyone,
            // An export asks how a cell would read, without saying in which column.
            None => is_nobody || is_everyone,
        }
    }

    fn any(&self, found: Found) -> Result<Value, ReadError> {
        let text = found.text();
        let digits = text.trim_start_matches('-').trim_end_matches('%');
        let marks = if digits.contains(',') { "., " } else { ".," };
        // "007" is a code, "1.2.3" a version, and a long id would lose digits as a number.
        let is_a_number = digits.starts_with(|first: char| first.is_ascii_digit())
            && digits.ends_with(|last: char| last.is_ascii_digit())
            && digits.chars().all(|letter| letter.is_ascii_digit() || marks.contains(letter))
            && !(digits.starts_with('0')
                && digits[1..].starts_with(|next: char| next.is_ascii_digit()))
            && digits.len() <= 15;
        let is_quoted = self.columns.header.has_keys && found.cell.sort == Sort::Text;
        if is_a_number && !is_quoted {
            match self.amounts.figure(found, Percent::Unsaid) {
                Ok(figure) => return number(&figure, found),
                Err(question @ ReadError::Question(_)) => return Err(question),
                Err(ReadError::Fault(_)) => {}
            }
        }
        let is_json = text.starts_with(['{', '['])
            || found.cell.sort == Sort::Number && digits.len() > 15 && digits.contains('.');
        Ok(match &*text.to_ascii_lowercase() {
            "true" => true.into(),
            "false" => false.into(),
            _ => Some(text).filter(|_| is_json).and_then(parsed).unwrap_or_else(|| text.into()),
        })
    }

    pub fn whole(&self, found: Found) -> Result<i64, String> {
        self.amounts.whole(found, false)
    }

    pub fn duration(&self, found: Found) -> Result<String, String> {
        let heading = self.columns.heading(found);
        let unit = heading.unit.or(headings::unit(&heading.words));
        let text =
            numbers::whole(found.cell).map_or(found.text().into(), |count| count.to_string());
        let wrong = || format!("{found} is not a duration such as 3 days");
        values::duration(&text, unit).ok_or_else(wrong)
    }

    /// The id of the manifest that `text` names. A name must be that of a published manifest. An id
    /// need not be, since the change's checks report a missing one.
    pub fn id(&self, kind: Kind, text: &str, found: Found) -> Result<String, String> {
        let known = self.names.of(kind).find(text).map(String::from);
        known.or_else(|| text.parse::<Id>().ok().map(|id| id.to_string())).ok_or_else(|| {
            let noun = kind.noun();
            let text = excerpt(text);
            format!("in {found}, no one {noun} is called “{text}”; create it first, or give its id")
        })
    }

    pub fn rewards(&self, found: Found, quantity: Option<Found>) -> Result<Vec<Value>, String> {
        let text = found.text();
        let items = self.names.of(Kind::Item);
        let is_a_dash = key(text).is_empty() && text.chars().count() == 1;
        if is_a_dash
            || ["none", "n/a"].contains(&&*text.to_lowercase()) && items.find(text).is_none()
        {
            return Ok(Vec::new());
        }
        // Under a heading such as `Cost (Gems)`, a number is a quantity of that item.
        let headed = self.columns.heading(found).unknown.first().and_then(|name| items.find(name));
        let mut rewards = match headed.zip(numbers::whole(found.cell)) {
            Some((item, count)) => vec![json!({ "item": item, "quantity": count })],
            None => items.rewards(text).as_array().cloned().unwrap_or_default(),
        };
        for item in rewards.iter().filter_map(|reward| reward["item"].as_str()) {
            // Numbers and placeholders would otherwise pass for ids that are not yet published.
            let is_no_id =
                !item.contains(char::is_alphabetic) || ["tbd", "tbc", "tba"].contains(&&*key(item));
            if is_no_id && items.find(item).is_none() {
                return Err(format!("{found} names no item; write one as 500 Credits"));
            }
            self.id(Kind::Item, item, found)?;
        }
        match (quantity, &mut rewards[..]) {
            (None, _) => {}
            (Some(quantity), [only]) if only["quantity"].is_null() => {
                only["quantity"] = self.whole(quantity)?.into();
            }
            (Some(quantity), _) => {
                return Err(format!("it is not clear which item of {found} {quantity} counts"));
            }
        }
        Ok(rewards)
    }
}

pub fn one_line(text: &str) -> String {
    let words = text.split([' ', '\n', '\t']).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

fn number(digits: &str, found: Found) -> Result<Value, ReadError> {
    let number = digits.parse::<Value>().ok().filter(Value::is_number);
    Ok(number.ok_or_else(|| format!("{found} is not a number"))?)
}

/// Parses a JSON list or object, unless the text is larger than any manifest can be.
fn parsed(text: &str) -> Option<Value> {
    let fits = text.len() <= 8 * manifests::limits::MANIFEST_BYTES;
    fits.then(|| json::parse(text.as_bytes()).ok()).flatten()
}

/// The one choice whose value or title matches `text`, ignoring case and spacing.
fn choice<'c>(choices: &'c [(Value, String)], text: &str) -> Option<&'c Value> {
    let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    if let Some((value, _)) = choices.iter().find(|(value, _)| value.as_str() == Some(text)) {
        return Some(value);
    }
    let word =
        Some(key(text)).filter(|word| word.contains(|letter: char| letter.is_alphabetic()))?;
    let mut fitting =
        choices.iter().filter(|(value, title)| key(&shown(value)) == word || key(title) == word);
    let (first, _) = fitting.next()?;
    fitting.all(|(other, _)| other == first).then_some(first)
}

/// A spreadsheet may show the SKU 704431 as `704,431`, which could as well be two SKUs.
pub fn require_a_plain_sku(found: Found) -> Result<(), String> {
    if numbers::is_grouped(found.text()) {
        let how = "write a SKU with no thousands separator, and put ; between two";
        return Err(format!("{found} looks like a formatted number; {how}"));
    }
    Ok(())
}
