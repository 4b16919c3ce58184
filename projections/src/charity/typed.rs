//! Amounts, rates and percents as people type them, or copy them from a page.

use manifests::whole_number;

/// What a typed number measures.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit<'a> {
    /// An amount in the currency with this code.
    Money(&'a str),
    /// What one of the first currency buys of the second.
    Rate(&'a str, &'a str),
    Percent,
}

/// `1234.50` for `$1,234.50` or `1.234,50 USD`, and `30` for `30%`. Otherwise, why not.
pub fn plain(typed: &str, unit: Unit) -> Result<String, String> {
    let text = match (unit, typed.split_once('=')) {
        (Unit::Rate(from, _), Some((one, rest))) => {
            let is_one = plain(one, Unit::Money(from)).is_ok_and(|count| count == "1");
            is_one.then_some(rest).ok_or_else(|| format!("expected what 1 {from} buys"))?
        }
        _ => typed,
    };
    let is_digit = |letter: char| letter.is_ascii_digit();
    let unreadable = || format!("expected a number such as {}", unit.example());
    let (first, last) = text.find(is_digit).zip(text.rfind(is_digit)).ok_or_else(unreadable)?;
    let first = if text[..first].ends_with(['.', ',']) { first - 1 } else { first };
    let sign: String = [&text[..first], &text[last + 1..]].concat().split_whitespace().collect();
    if sign.contains(['-', '−', '(']) {
        return Err("this cannot be negative".into());
    }
    match unit {
        Unit::Money(code) | Unit::Rate(_, code) if !is_sign_of(&sign, code) => {
            return Err(format!("this is to be in {code}, and is marked {sign}"));
        }
        Unit::Percent if !["", "%", "％"].contains(&&*sign) => return Err(unreadable()),
        _ => {}
    }
    let digits = text[first..=last].replace('’', "'");
    let (whole, fraction) = match digits.rfind(['.', ',']) {
        Some(at) if !is_grouping(&digits, at, unit)? => (&digits[..at], &digits[at + 1..]),
        _ => (&*digits, ""),
    };
    let whole = if whole.is_empty() { Some(0) } else { whole_number(whole) };
    let whole = whole.filter(|_| fraction.chars().all(is_digit)).ok_or_else(unreadable)?;
    Ok(if fraction.is_empty() { whole.to_string() } else { format!("{whole}.{fraction}") })
}

/// The code in `5,000.00 USD`.
pub fn currency_in(typed: &str) -> Option<String> {
    let code: String = typed.chars().filter(char::is_ascii_alphabetic).collect();
    (code.len() == 3).then(|| code.to_uppercase())
}

/// Whether the last mark, at `at`, separates thousands. The console groups amounts with a comma, so
/// an amount of `1,500` is not ambiguous. It does not group rates, and a percent has no thousands.
fn is_grouping(digits: &str, at: usize, unit: Unit) -> Result<bool, String> {
    let whole = &digits[..at];
    let mark = &digits[at..=at];
    let rest = &digits[at + 1..];
    if whole.contains(mark) {
        return Ok(true);
    }
    let is_like_thousands =
        rest.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0');
    let could_group = mark == "," && is_like_thousands;
    match unit {
        Unit::Money(code) if mark == "." && is_like_thousands && !has_thousandths(code) => Err(
            format!("{digits} can be read two ways; write {whole}{rest}, or fewer decimal places"),
        ),
        Unit::Rate(..) if could_group => {
            Err(format!("{digits} can be read two ways; write {whole}{rest} or {whole}.{rest}"))
        }
        Unit::Money(_) => Ok(could_group),
        Unit::Rate(..) | Unit::Percent => Ok(false),
    }
}

fn has_thousandths(code: &str) -> bool {
    let currency = iso_currency::Currency::from_code(&code.to_uppercase());
    currency.and_then(|currency| currency.exponent()).is_none_or(|places| places >= 3)
}

fn is_sign_of(sign: &str, code: &str) -> bool {
    let code = code.to_uppercase();
    let sign = sign.to_uppercase().replacen(&code, "", 1);
    let own = iso_currency::Currency::from_code(&code)
        .map(|currency| currency.symbol().symbol.to_uppercase());
    match (&*sign, sign.strip_suffix('$')) {
        ("", _) => true,
        _ if own.as_ref() == Some(&sign) => true,
        ("¥" | "￥", _) => code == "JPY" || code == "CNY",
        ("円", _) => code == "JPY",
        // `$`, `US$` or `C$`.
        (_, Some(country)) => {
            code.starts_with(country) && own.is_some_and(|symbol| symbol.contains('$'))
        }
        _ => false,
    }
}

impl Unit<'_> {
    fn example(self) -> &'static str {
        match self {
            Self::Money(_) => "5,000.00",
            Self::Rate(..) => "1.0825",
            Self::Percent => "30 or 12.5%",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DOLLARS: Unit = Unit::Money("USD");
    const RATE: Unit = Unit::Rate("EUR", "USD");

    #[test]
    fn a_number_is_read_as_pages_and_people_write_it() {
        for (typed, unit, expected) in [
            ("5000.00", DOLLARS, "5000.00"),
            (" 52,236.68 USD ", DOLLARS, "52236.68"),
            ("$1,234,567", DOLLARS, "1234567"),
            ("US$ 1,500", DOLLARS, "1500"),
            ("usd 1’500.5", DOLLARS, "1500.5"),
            (".50", DOLLARS, "0.50"),
            ("1.234,50\u{a0}€", Unit::Money("EUR"), "1234.50"),
            ("1\u{202f}234,5", Unit::Money("EUR"), "1234.5"),
            ("¥12,000", Unit::Money("JPY"), "12000"),
            ("£0,500", Unit::Money("GBP"), "0.500"),
            ("5.250", Unit::Money("KWD"), "5.250"),
            ("1 EUR = 1.0825 USD", RATE, "1.0825"),
            ("1,0825", RATE, "1.0825"),
            ("1,450.25", RATE, "1450.25"),
            ("30%", Unit::Percent, "30"),
            ("33,333 %", Unit::Percent, "33.333"),
        ] {
            assert_eq!(plain(typed, unit).as_deref(), Ok(expected), "{typed}");
        }
    }

    #[test]
    fn what_could_mean_another_number_is_refused_with_the_cause() {
        for (typed, unit, cause) in [
            ("500 EUR", DOLLARS, "in USD, and is marked EUR"),
            ("€500", DOLLARS, "marked €"),
            ("C$500", DOLLARS, "marked C$"),
            ("$500", Unit::Money("EUR"), "marked $"),
            ("5k", DOLLARS, "marked k"),
            ("−5.00", DOLLARS, "negative"),
            ("1,23,4", DOLLARS, "expected a number"),
            ("1.5.0", DOLLARS, "expected a number"),
            ("5 or 6", DOLLARS, "expected a number"),
            ("", DOLLARS, "expected a number"),
            ("5.000 €", Unit::Money("EUR"), "write 5000"),
            ("12.500", Unit::Money("JPY"), "write 12500"),
            ("1,082", RATE, "write 1082 or 1.082"),
            ("1 USD = 0.9 EUR", RATE, "what 1 EUR buys"),
            ("100 EUR = 108 USD", RATE, "what 1 EUR buys"),
            ("$30", Unit::Percent, "expected a number"),
        ] {
            assert!(plain(typed, unit).is_err_and(|why| why.contains(cause)), "{typed}");
        }
    }
}
