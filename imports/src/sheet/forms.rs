//! Cells to values and back, for the fields that stand by themselves.

use std::collections::BTreeMap;

use manifests::{ByName, Catalogue, Id, Kind};
use projections::api::{DecimalMark, Field, ImportOptions};
use serde_json::{Value, json};

use super::columns::{Columns, Found};
use super::fields::{Form, Spec};
use crate::import::{DECIMAL_MARKS, Snag, excerpt, question};
use crate::table::{Cell, Origin, Row, Sort};
use crate::values::headings::aside;
use crate::values::numbers::{self, Marks};
use crate::values::{flag, key};

/// What cells are read against.
pub struct Reader<'a> {
    columns: &'a Columns<'a>,
    options: &'a ImportOptions,
    names: BTreeMap<Kind, ByName>,
    /// The platforms, regions and cells of the settings.
    declared: Vec<Id>,
    mark: Option<DecimalMark>,
    /// Whether its numbers are likely to be written as programs write them.
    has_points: bool,
}

impl<'a> Reader<'a> {
    pub fn new(
        columns: &'a Columns<'a>,
        options: &'a ImportOptions,
        origin: Origin,
        published: &Catalogue,
    ) -> Self {
        let by_name = |kind| {
            published.all(kind).map(|it| (it.reference.id.to_string(), it.name.clone())).collect()
        };
        let settings = published
            .settings()
            .map(|(_, it)| [&it.platforms[..], &it.regions, &it.cells].concat());
        let decimals = columns
            .rows
            .iter()
            .flat_map(|row| [Field::Price, Field::XpMultiplier].map(|it| columns.cells(row, it)))
            .flatten();
        let typed =
            decimals.filter(|it| it.cell.sort == Sort::Text).flat_map(|it| it.cell.text.split(';'));
        let mut shown =
            typed.filter_map(|text| match numbers::marks(numbers::split_price(text)?.0) {
                Marks::Only(mark) => Some(mark),
                _ => None,
            });
        let agreed = shown.next().filter(|first| shown.all(|it| it == *first));
        Self {
            columns,
            options,
            names: Kind::ALL.iter().map(|&kind| (kind, by_name(kind))).collect(),
            declared: settings.unwrap_or_default(),
            mark: options.decimal_mark.or(agreed),
            has_points: matches!(origin, Origin::Text { delimiter: b',' } | Origin::Records),
        }
    }

    pub fn names(&self, kind: Kind) -> &ByName {
        &self.names[&kind]
    }

    /// Null if the row's cells for it are empty.
    pub fn read(&self, spec: &Spec, row: &Row) -> Result<Value, Snag> {
        let mut values =
            self.columns.cells(row, spec.field).map(|found| self.value(spec, row, found));
        let mut value = values.next().transpose()?.unwrap_or_default();
        if let Value::Array(items) = &mut value {
            for more in values {
                items.extend(more?.as_array().cloned().unwrap_or_default());
            }
        }
        Ok(if value == json!([]) { Value::Null } else { value })
    }

    /// What `cell` would give if it were saved and imported.
    pub fn reads_back(&self, spec: &Spec, cell: &Cell) -> Option<Value> {
        let (cell, row) = (Cell::tidy(&cell.text), Row { number: 0, cells: Vec::new() });
        self.value(spec, &row, Found::alone(&cell)).ok().filter(|_| !cell.text.is_empty())
    }

    fn value(&self, spec: &Spec, row: &Row, found: Found) -> Result<Value, Snag> {
        let (text, wrong) = (found.text(), |what: &str| format!("{found} is not {what}"));
        let parts = || text.split([';', ',', '|', '\n']).map(str::trim).filter(|it| !it.is_empty());
        let declared = |part: &str| {
            self.declared
                .iter()
                .find(|it| it.as_str().eq_ignore_ascii_case(part))
                .map_or_else(|| part.to_lowercase(), Id::to_string)
        };
        Ok(match spec.form {
            Form::Own | Form::Text => text.into(),
            Form::Line => text
                .split([' ', '\n', '\t'])
                .filter(|it| !it.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
                .into(),
            Form::Word => text.to_lowercase().into(),
            Form::List => parts().collect(),
            Form::Declared if spec.field == Field::Cell => declared(text).into(),
            Form::Declared => parts().filter(|it| key(it) != "all").map(declared).collect(),
            Form::Whole => self.whole(found)?.into(),
            Form::Flag => flag(text).ok_or_else(|| wrong("yes or no"))?.into(),
            Form::Factor => {
                let digits = self.decimal(text.trim_matches(['x', 'X', '×', ' ']), found)?;
                digits.parse::<Value>().map_err(|_| wrong("a number"))?
            }
            Form::One(kind) => self.id(kind, text, found)?.into(),
            Form::Several(kind) => match self.names(kind).find(text) {
                Some(id) => json!([id]),
                None => parts().map(|it| self.id(kind, it, found)).collect::<Result<_, _>>()?,
            },
            Form::Rewards => self
                .rewards(
                    found,
                    self.columns.cell(row, Field::Quantity).filter(|_| spec.field == Field::Items),
                )?
                .into(),
            Form::Reward => match &self.rewards(found, None)?[..] {
                [only] => only.clone(),
                _ => return Err(wrong("one item with its quantity").into()),
            },
            Form::Prices => text
                .split(';')
                .map(|it| self.price(it.trim(), row, found))
                .collect::<Result<_, _>>()?,
        })
    }

    pub fn whole(&self, found: Found) -> Result<i64, String> {
        numbers::whole(found.cell).ok_or_else(|| format!("{found} is not a whole number"))
    }

    /// A name must be published. An id need not be yet: the change's checks will say so.
    pub fn id(&self, kind: Kind, text: &str, found: Found) -> Result<String, String> {
        let known = self.names(kind).find(text).map(String::from);
        known.or_else(|| text.parse::<Id>().ok().map(|id| id.to_string())).ok_or_else(|| {
            format!(
                "in {found}, no one {} is called “{}”; publish it first, or give its id",
                kind.noun(),
                excerpt(text)
            )
        })
    }

    pub fn rewards(&self, found: Found, quantity: Option<Found>) -> Result<Vec<Value>, String> {
        if key(found.text()).is_empty() && found.text().chars().count() == 1 {
            return Ok(Vec::new());
        }
        let mut rewards =
            self.names(Kind::Item).rewards(found.text()).as_array().cloned().unwrap_or_default();
        for reward in &rewards {
            self.id(Kind::Item, reward["item"].as_str().unwrap_or_default(), found)?;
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

    fn decimal(&self, digits: &str, found: Found) -> Result<String, Snag> {
        let mark = match (numbers::marks(digits), self.mark) {
            _ if found.cell.sort == Sort::Number => DecimalMark::Point,
            (Marks::Only(mark), _) | (_, Some(mark)) => mark,
            (Marks::Plain, None) => DecimalMark::Point,
            (Marks::Either(DecimalMark::Point), None) if self.has_points => DecimalMark::Point,
            (Marks::Either(_), None) => {
                let message = format!("{found} can be read either way. Which is the decimal mark?");
                return Err(Snag::Open(question("decimalMark", message, DECIMAL_MARKS)));
            }
        };
        Ok(numbers::decimal(digits, mark).ok_or_else(|| format!("{found} is not a number"))?)
    }

    fn price(&self, text: &str, row: &Row, found: Found) -> Result<Value, Snag> {
        let wrong = || format!("{found} is not a price such as 4.99 USD");
        let (digits, sign) = numbers::split_price(text).ok_or_else(wrong)?;
        let heading = self.columns.heading(found.column);
        let headed = aside(heading).map_or_else(|| key(heading).replace("price", ""), String::from);
        let currency = match (numbers::currency(&sign), self.columns.cell(row, Field::Currency)) {
            (Some(own), _) => own,
            _ if !["", "$", "¥", "￥"].contains(&&*sign) => return Err(wrong().into()),
            (_, Some(cell)) => numbers::currency(cell.text())
                .ok_or(format!("{cell} is not a currency such as USD"))?,
            (_, None) => (numbers::currency(&headed)
                .or_else(|| numbers::currency(self.options.currency.as_ref()?.as_str())))
            .ok_or_else(|| {
                Snag::Open(question(
                    "currency",
                    format!("{found} does not say its currency. Which is it, such as USD?"),
                    &[],
                ))
            })?,
        };
        if !numbers::is_sign_of(&sign, currency) {
            return Err(format!(
                "{found} is not in {}; write its currency in the cell",
                currency.code()
            )
            .into());
        }
        // Yen have no decimals, so a mark in them can only part thousands.
        let is_whole =
            currency.exponent() == Some(0) && matches!(numbers::marks(digits), Marks::Either(_));
        let amount =
            if is_whole { digits.replace([',', '.'], "") } else { self.decimal(digits, found)? };
        Ok(json!({ "amount": numbers::padded(&amount, currency), "currency": currency.code() }))
    }
}

/// A value as its cell shows it.
pub fn write(form: Form, value: &Value) -> Cell {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let price = |it: &Value| format!("{} {}", text(&it["amount"]), text(&it["currency"]));
    match (form, value) {
        (_, Value::Null) => Cell::default(),
        (_, Value::Number(number)) => Cell { text: number.to_string(), sort: Sort::Number },
        (_, Value::Bool(flag)) => String::from(if *flag { "yes" } else { "no" }).into(),
        (Form::Reward, _) => ByName::default().in_words(&json!([value])).into(),
        (Form::Rewards, _) => ByName::default().in_words(value).into(),
        (Form::Prices, Value::Array(prices)) => {
            prices.iter().map(price).collect::<Vec<_>>().join("; ").into()
        }
        (_, Value::Array(items)) => items.iter().map(text).collect::<Vec<_>>().join("; ").into(),
        _ => text(value).into(),
    }
}

/// Puts `value` at a path of one or two keys. Null takes out what is there, and its parent if that
/// is then empty.
pub fn put(manifest: &mut Value, path: &str, value: Value) {
    let Some(fields) = manifest.as_object_mut() else { return };
    match path[1..].split_once('/') {
        None if value.is_null() => drop(fields.remove(&path[1..])),
        None => drop(fields.insert(path[1..].into(), value)),
        Some((parent, _)) => {
            let mut inner = fields.remove(parent).filter(Value::is_object).unwrap_or(json!({}));
            put(&mut inner, &path[1 + parent.len()..], value);
            fields.extend((inner != json!({})).then(|| (parent.into(), inner)));
        }
    }
}
