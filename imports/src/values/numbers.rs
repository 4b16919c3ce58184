//! Decimals and prices, with either mark.

use api::DecimalMark;
use manifests::whole_number;
use rust_decimal::Decimal;

use crate::table::{Cell, Sort};

/// What a number's text shows about its decimal mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marks {
    /// The number has no comma and no point.
    Plain,
    Only(DecimalMark),
    /// The mark may be decimal or may separate thousands, as in `1,500`. This holds the mark that
    /// is written.
    Either(DecimalMark),
}

pub fn marks(digits: &str) -> Marks {
    let Some(last) = digits.rfind([',', '.']) else { return Marks::Plain };
    let whole = &digits[..last];
    let mark = &digits[last..=last];
    let rest = &digits[last + 1..];
    let (own, other) = match mark {
        "." => (DecimalMark::Point, DecimalMark::Comma),
        _ => (DecimalMark::Comma, DecimalMark::Point),
    };
    let could_group = rest.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
    match (whole.contains(mark), could_group) {
        (true, _) => Marks::Only(other),
        (false, true) => Marks::Either(own),
        (false, false) => Marks::Only(own),
    }
}

/// Whether `text` is a whole number with its thousands set apart, as in `704,431`.
pub fn is_grouped(text: &str) -> bool {
    let mut groups = text.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']);
    let has_digits = |group: &str, least: usize| {
        (least..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    text.len() > 3
        && groups.next().is_some_and(|first| has_digits(first, 1))
        && groups.all(|group| has_digits(group, 3))
}

/// Rewrites `digits` with a decimal point and no thousands separators.
pub fn decimal(digits: &str, mark: DecimalMark) -> Option<String> {
    if digits.contains(['e', 'E']) {
        return Some(
            Decimal::from_scientific(&digits.replace(',', ".")).ok()?.normalize().to_string(),
        );
    }
    let mark = if mark == DecimalMark::Point { '.' } else { ',' };
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let whole = if whole.is_empty() && !fraction.is_empty() { 0 } else { whole_number(whole)? };
    let point = if fraction.is_empty() { "" } else { "." };
    fraction.bytes().all(|byte| byte.is_ascii_digit()).then(|| format!("{whole}{point}{fraction}"))
}

/// Reads a whole number: `1,000`, `-2`, or `3.0` as a program writes it.
pub fn whole(cell: &Cell) -> Option<i64> {
    let (sign, digits) = cell
        .text
        .strip_prefix(['-', '−'])
        .map_or((1, cell.text.trim_start_matches('+')), |rest| (-1, rest));
    let bare = [".0", ".00", ",0", ",00"]
        .iter()
        .find_map(|zeros| digits.strip_suffix(zeros))
        .unwrap_or(digits);
    let number = if cell.sort == Sort::Number { bare.parse().ok() } else { whole_number(bare) };
    Some(sign * i64::try_from(number?).ok()?)
}

/// A price's digits, and what stands before or after them: `$`, `EUR` or nothing.
pub fn split_price(text: &str) -> Option<(&str, String)> {
    let is_digit = |character: char| character.is_ascii_digit();
    let first = text.find(is_digit)?;
    let last = text.rfind(is_digit)?;
    let first = if text[..first].ends_with(['.', ',']) { first - 1 } else { first };
    Some((&text[first..=last], format!("{}{}", text[..first].trim(), text[last + 1..].trim())))
}

/// Reads an amount such as `-1,234.50`, `(12.17)` or `4,99 €`, exactly.
pub fn amount(cell: &Cell, mark: DecimalMark) -> Option<Decimal> {
    let (digits, around) = split_price(&cell.text)?;
    let sign = around.replace(['-', '−', '+', '(', ')', '$', '¥', ' '], "");
    if !sign.is_empty() && currency(&sign).is_none() {
        return None;
    }
    let mark = if cell.sort == Sort::Number { DecimalMark::Point } else { mark };
    let size = Decimal::from_str_exact(&decimal(digits, mark)?).ok()?.normalize();
    Some(if around.contains(['-', '−', '(']) && !size.is_zero() { -size } else { size })
}

/// The currency that a code or a sign stands for, unless several share the sign.
pub fn currency(text: &str) -> Option<iso_currency::Currency> {
    let upper = text.to_uppercase();
    iso_currency::Currency::from_code(match &*upper {
        "€" => "EUR",
        "£" => "GBP",
        "₩" => "KRW",
        "₹" => "INR",
        "円" => "JPY",
        "R$" => "BRL",
        "US$" => "USD",
        code => code.trim_matches(['$', '¥', '€', '£']),
    })
}

/// Whether the text beside a number, such as `$` or nothing, fits the currency `own`.
pub fn is_sign_of(sign: &str, own: iso_currency::Currency) -> bool {
    match sign {
        "" => true,
        "$" => own.symbol().symbol.contains('$'),
        "¥" | "￥" => ["JPY", "CNY"].contains(&own.code()),
        _ => currency(sign) == Some(own),
    }
}

/// Pads `amount` to at least the currency's number of decimal places, so that 4.9 and 4.90 are the
/// same price.
pub fn padded(amount: &str, currency: iso_currency::Currency) -> String {
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let fraction = fraction.trim_end_matches('0');
    let places = usize::from(currency.exponent().unwrap_or(0));
    if fraction.is_empty() && places == 0 {
        whole.into()
    } else {
        format!("{whole}.{fraction:0<places$}")
    }
}
