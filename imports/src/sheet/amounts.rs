//! Numbers and prices, read with what their headings say: a currency, cents, a percent.

use api::{DecimalMark, ImportOptions, Percents};
use iso_currency::Currency;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::columns::{Columns, Found};
use super::fields::Field;
use super::regional_headings::Market;
use super::schema::{Form, Percent};
use super::vocabulary::Holds;
use crate::import::{DECIMAL_MARKS, ReadError, question};
use crate::table::{Cell, Origin, Row, Sort};
use crate::values::headings::{self, Scale};
use crate::values::numbers::{self, Marks};

pub struct Amounts<'a> {
    columns: &'a Columns<'a>,
    options: &'a ImportOptions,
    mark: Option<DecimalMark>,
    /// Whether the file's numbers are likely to have decimal points, as programs write them.
    has_points: bool,
}

impl<'a> Amounts<'a> {
    pub fn new(columns: &'a Columns<'a>, options: &'a ImportOptions, origin: Origin) -> Self {
        let has_decimals = |holds: &Holds| {
            let form = holds.slot().map(|slot| &slot.form);
            matches!(
                form,
                Some(
                    Form::Prices | Form::Money | Form::Factor | Form::Number(_) | Form::Decimal(_)
                )
            )
        };
        let cells = columns
            .holding(has_decimals)
            .flat_map(|column| columns.rows.iter().filter_map(move |row| row.cell(column)));
        let typed =
            cells.filter(|cell| cell.sort == Sort::Text && !cell.text.starts_with(['[', '{']));
        let mut shown = typed.flat_map(|cell| cell.text.split(';')).filter_map(|text| {
            let (digits, _) = numbers::split_price(text)?;
            match numbers::marks(digits) {
                Marks::Only(mark) => Some(mark),
                _ => None,
            }
        });
        let agreed = shown.next().filter(|first| shown.all(|mark| mark == *first));
        let has_points = matches!(origin, Origin::Text { delimiter: b',' } | Origin::Records);
        Self { columns, options, mark: options.decimal_mark.or(agreed), has_points }
    }

    /// Reads a whole number. If `may_be_percent` is set, 50% is read as 50, since a whole number
    /// cannot be 0.5.
    pub fn whole(&self, found: Found, may_be_percent: bool) -> Result<i64, String> {
        let text =
            found.text().strip_suffix('%').filter(|_| may_be_percent).unwrap_or(found.text());
        if self.columns.all[found.column].holds.as_ref().is_some_and(counts_days)
            && let Some(days) = days_in(text)
        {
            return Ok(days);
        }
        let wrong = || format!("{found} is not a whole number");
        if self.columns.heading(found).scale != Some(Scale::Thousands) {
            let cell = Cell { text: text.trim_end().into(), ..found.cell.clone() };
            return numbers::whole(&cell).ok_or_else(wrong);
        }
        let number = self.decimal(text, found).ok().and_then(|digits| scaled(&digits, 3));
        number.and_then(|digits| digits.parse().ok()).ok_or_else(wrong)
    }

    /// Reads a number of either sign, and returns it with a decimal point.
    pub fn figure(&self, found: Found, percent: Percent) -> Result<String, ReadError> {
        if percent == Percent::FiftyOrAsked {
            return self.percent(found);
        }
        let heading = self.columns.heading(found);
        let digits = self.decimal(found.text().trim_end_matches(['%', ' ']), found)?;
        let power = match (percent, self.options.percents) {
            _ if !found.text().ends_with('%') && !heading.is_percent => {
                if heading.scale == Some(Scale::Thousands) { 3 } else { 0 }
            }
            (Percent::Fifty | Percent::FiftyOrAsked, _)
            | (Percent::Unsaid, Some(Percents::Number)) => 0,
            (Percent::Half, _) | (Percent::Unsaid, Some(Percents::Fraction)) => -2,
            (Percent::Unsaid, _) => {
                return Err(which_percent(found, &digits, &[Percents::Fraction, Percents::Number]));
            }
        };
        Ok(scaled(&digits, power).ok_or_else(|| format!("{found} is not a number"))?)
    }

    /// Reads a discount or a rollout's share. A spreadsheet that shows 5% holds 0.05, and some
    /// tools save that.
    fn percent(&self, found: Found) -> Result<String, ReadError> {
        let lower = found.text().to_lowercase();
        let is_a_discount = (self.columns.all[found.column].holds.as_ref())
            .and_then(Holds::slot)
            .is_some_and(|slot| slot.path.last_key() == "percentOff");
        // "20% off" and "-20%" are the same discount.
        let text = match is_a_discount {
            true => lower.trim_end_matches("off").trim_start_matches(['-', '−', '–']).trim(),
            false => &lower,
        };
        let digits = self.decimal(text.trim_matches(['%', ' ']), found)?;
        let is_above_one =
            |other: Found| other.text().parse().is_ok_and(|number: f64| number > 1.0);
        let is_one_percent = digits == "1" && self.columns.sample(found.column).any(is_above_one);
        if text.contains('%') || !could_be_a_fraction(&digits) || is_one_percent {
            return Ok(digits);
        }
        let hundredfold = scaled(&digits, 2).ok_or_else(|| format!("{found} is not a number"))?;
        match self.options.percents {
            Some(Percents::Fraction) => Ok(hundredfold),
            Some(Percents::Number) => Ok(digits),
            Some(Percents::Added) | None => {
                let message = format!("{found} has no percent sign. Which is meant?");
                let [large, small] = [hundredfold, digits].map(|digits| format!("{digits}%"));
                let answers = [("fraction", &*large), ("number", &*small)];
                Err(ReadError::Question(question("percents", message, &answers)))
            }
        }
    }

    /// Reads a multiplier: `2x` is 2, and a bonus of 50% is 1.5.
    pub fn factor(&self, found: Found) -> Result<String, ReadError> {
        let heading = self.columns.heading(found);
        let text = found.text();
        let digits = self.decimal(text.trim_matches(['x', 'X', '×', '%', '+', ' ']), found)?;
        let wrong = || format!("{found} is not a number");
        let size: f64 = digits.parse().map_err(|_| wrong())?;
        let is_a_bonus = ["bonus", "boost"].iter().any(|word| heading.words.contains(word));
        let is_bare = !text.contains(['x', 'X', '×']);
        let is_percent = text.ends_with('%') || heading.is_percent && is_bare;
        let percent = if is_percent {
            digits
        } else if is_bare && is_a_bonus && size < 1.0 {
            // A bonus of 0.5 or of 50 is a percent that has lost its sign.
            scaled(&digits, 2).ok_or_else(wrong)?
        } else if is_bare && is_a_bonus && size >= 10.0 {
            digits
        } else if is_bare && heading.words == "xp" && size >= 10.0 {
            let why = "is large for a multiplier, which would be written 10x";
            return Err(self.columns.contradicts(found, why));
        } else {
            return Ok(digits);
        };
        let meaning = match self.options.percents {
            _ if is_percent && text.starts_with('+') => Percents::Added,
            Some(given @ (Percents::Added | Percents::Fraction)) => given,
            _ if is_percent && is_a_bonus && (1.0..100.0).contains(&size) => Percents::Added,
            _ if is_percent && heading.words.contains("multiplier") && size >= 100.0 => {
                Percents::Fraction
            }
            _ => {
                return Err(which_percent(found, &percent, &[Percents::Added, Percents::Fraction]));
            }
        };
        Ok(of_percent(&percent, meaning).ok_or_else(wrong)?)
    }

    /// Rewrites `text` with a decimal point and no thousands separators.
    fn decimal(&self, text: &str, found: Found) -> Result<String, ReadError> {
        let (sign, digits) = text.strip_prefix(['-', '−']).map_or(("", text), |rest| ("-", rest));
        let mark = match (numbers::marks(digits), self.mark) {
            _ if found.cell.sort == Sort::Number => DecimalMark::Point,
            (Marks::Only(mark), _) | (_, Some(mark)) => mark,
            (Marks::Plain, None) => DecimalMark::Point,
            (Marks::Either(DecimalMark::Point), None) if self.has_points => DecimalMark::Point,
            (Marks::Either(_), None) => {
                let message = format!("{found} can be read either way. Which is the decimal mark?");
                return Err(ReadError::Question(question("decimalMark", message, DECIMAL_MARKS)));
            }
        };
        let digits =
            numbers::decimal(digits, mark).ok_or_else(|| format!("{found} is not a number"))?;
        Ok(format!("{sign}{digits}"))
    }

    /// Reads `text`, which is one of the prices in the cell `found`.
    pub fn price(&self, text: &str, row: &Row, found: Found) -> Result<Value, ReadError> {
        let wrong =
            || format!("{found} is not a price such as 4.99 USD; one in items goes under Cost");
        let (digits, sign) = numbers::split_price(text).ok_or_else(wrong)?;
        let own = numbers::currency(&sign);
        if own.is_none() && !["", "$", "¥", "￥"].contains(&&*sign) {
            return Err(wrong().into());
        }
        // The currency of the table as a whole says nothing of a region's.
        let is_regional = self.is_regional(found.column);
        let given = || self.given_currency().filter(|_| !is_regional);
        let Some(currency) = self.stated_currency(row, found.column)?.or(own).or_else(given) else {
            if is_regional {
                let how = "put it in the heading, as in Price BRL (Brazil)";
                return Err(format!("{found} does not say its currency; {how}").into());
            }
            let message = format!("{found} does not say its currency. Which is it, such as USD?");
            return Err(ReadError::Question(question("currency", message, &[])));
        };
        let heading = self.columns.heading(found);
        let headed_sign = heading.sign.as_deref().unwrap_or_default();
        if !numbers::is_sign_of(&sign, currency) || !numbers::is_sign_of(headed_sign, currency) {
            return Err(format!(
                "{found} is not in {}; give it a currency that agrees with its heading and its row",
                currency.code()
            )
            .into());
        }
        // Yen and cents have no decimals, so a comma or a point can only separate thousands.
        let power = heading.scale.map_or(0, |scale| scale.power(Some(currency)));
        let is_whole = (currency.exponent() == Some(0) || power < 0)
            && found.cell.sort == Sort::Text
            && matches!(numbers::marks(digits), Marks::Either(_));
        let amount =
            if is_whole { digits.replace([',', '.'], "") } else { self.decimal(digits, found)? };
        let has_no_cents = heading.scale == Some(Scale::Cents) && currency.exponent() != Some(2);
        let has_fraction =
            amount.trim_end_matches('0').split_once('.').is_some_and(|(_, rest)| !rest.is_empty());
        if has_no_cents || power < 0 && has_fraction {
            return Err(format!(
                "{found} is not a whole number of the unit that its heading names"
            )
            .into());
        }
        let amount = scaled(&amount, power).ok_or_else(wrong)?;
        Ok(json!({ "amount": numbers::padded(&amount, currency), "currency": currency.code() }))
    }

    pub fn given_currency(&self) -> Option<Currency> {
        numbers::currency(self.options.currency.as_ref()?.as_str())
    }

    fn is_regional(&self, column: usize) -> bool {
        let slot = self.columns.all[column].holds.as_ref().and_then(Holds::slot);
        slot.and_then(Market::of_slot).is_some()
    }

    /// The currency that the heading or the row gives a column of prices.
    pub fn stated_currency(&self, row: &Row, column: usize) -> Result<Option<Currency>, String> {
        let headed = self.columns.all[column].heading.currency;
        let Some(cell) = self.columns.cell(row, Field::Currency) else { return Ok(headed) };
        let is_plain_and_bare = |other: usize| {
            !self.is_regional(other) && self.columns.all[other].heading.currency.is_none()
        };
        let all = || self.columns.holding(|holds| holds.has_form(&[Form::Prices, Form::Money]));
        // The row's currency is that of its plain price, if that needs one.
        if self.is_regional(column) && (headed.is_some() || all().any(is_plain_and_bare)) {
            return Ok(headed);
        }
        let own = numbers::currency(cell.text())
            .ok_or(format!("{cell} is not a currency such as USD"))?;
        // Beside a `Price (USD)` there may be a local price, which is what the row's currency is for.
        if !all().any(|column| {
            self.columns.all[column].heading.currency.is_none_or(|headed| headed == own)
        }) {
            return Err(format!(
                "{cell} is not the currency of column {}",
                self.columns.called(column)
            ));
        }
        Ok(headed.or(Some(own)))
    }
}

/// Whether a percent that is written with no sign could be a fraction of 1.
pub fn could_be_a_fraction(digits: &str) -> bool {
    digits.parse().is_ok_and(|number: f64| number > 0.0 && number <= 1.0)
}

/// `digits` times ten to the `power`, exactly.
fn scaled(digits: &str, power: i32) -> Option<String> {
    if power == 0 {
        return Some(digits.into());
    }
    let factor = Decimal::from(10_i64.pow(power.unsigned_abs()));
    let number = Decimal::from_str_exact(digits).ok()?;
    let result = if power > 0 { number.checked_mul(factor) } else { number.checked_div(factor) };
    Some(result?.normalize().to_string())
}

fn of_percent(digits: &str, meaning: Percents) -> Option<String> {
    match meaning {
        Percents::Number => Some(digits.into()),
        Percents::Fraction => scaled(digits, -2),
        Percents::Added => {
            let total = Decimal::from_str_exact(digits).ok()?.checked_add(Decimal::ONE_HUNDRED)?;
            scaled(&total.to_string(), -2)
        }
    }
}

fn which_percent(found: Found, digits: &str, meanings: &[Percents]) -> ReadError {
    let answer = |meaning: &Percents| {
        let name = json!(meaning).as_str().unwrap_or_default().to_string();
        (name, of_percent(digits, *meaning).unwrap_or_default())
    };
    let answers: Vec<_> = meanings.iter().map(answer).collect();
    let answers: Vec<_> =
        answers.iter().map(|(name, label)| (name.as_str(), label.as_str())).collect();
    let message =
        format!("{found} is a percent, which can be read in two ways. Which number is meant?");
    ReadError::Question(question("percents", message, &answers))
}

/// Whether the column's number is of days, as a claim period's is.
pub fn counts_days(holds: &Holds) -> bool {
    *holds == Holds::Field(Field::ClaimDays)
        || holds.slot().is_some_and(|slot| slot.path.last_key().ends_with("Days"))
}

/// Reads "14 days" or "2 weeks".
fn days_in(text: &str) -> Option<i64> {
    let (count, word) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit())?);
    let word = word.trim().to_lowercase();
    let days = match headings::unit(&word).or_else(|| headings::unit(&format!("{word}s")))? {
        "days" => 1,
        "weeks" => 7,
        _ => return None,
    };
    count.parse::<i64>().ok()?.checked_mul(days)
}
