//! What a number format says that a number means. Grouping says nothing, and is not applied.

use super::Purpose;
use super::places::Places;
use crate::table::{Cell, Sort};
use crate::values::{headings, numbers, zones};

/// Currencies' signs that are letters.
const LETTERED_SIGNS: &str = "kr kr. zł kč ft fr fr. sfr. lei tl rp rm руб. р. лв. 円 元 원";

/// The longest format code, which is Excel's own limit.
const LONGEST_CODE: usize = 255;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct NumberFormat {
    pub meaning: Meaning,
    pub places: Option<Places>,
    pub shows_hours: bool,
    /// The zone that the format writes beside a date or a time, such as `PST`.
    pub zone: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Meaning {
    #[default]
    Plain,
    /// 0.5 shows as 50%.
    Fraction,
    /// The number is followed by a currency, or by a percent sign that does not scale it.
    Followed(String),
    /// The number counts this unit of time.
    Lasting(&'static str),
    /// A code such as `SKU-0042`: the text before each of its digits, and after the last.
    Padded(Vec<String>),
}

impl NumberFormat {
    /// Parses a format code of ECMA-376, such as `[$€-407] #,##0.00`. Only its first section is
    /// used.
    pub fn parse(code: &str) -> Self {
        // The literal text between the format's zeros. `marks` gets the symbols that are not text.
        let mut texts = vec![String::new()];
        let mut marks = String::new();
        // The digit placeholders. `words` gets the text that is written between the parts of a
        // date.
        let mut mask = String::new();
        let mut words = String::new();
        let mut currency = None;
        let mut characters = code.chars().take(LONGEST_CODE);
        while let Some(character) = characters.next() {
            let mut up_to = |end| characters.by_ref().take_while(|next| *next != end).collect();
            if "0#?.,%/Ee".contains(character) {
                mask.push(character);
            }
            let text: String = match character {
                ';' => break,
                '"' => up_to('"'),
                '[' => {
                    let inside: String = up_to(']');
                    let sign = inside.strip_prefix('$').and_then(|rest| rest.split('-').next());
                    currency = currency.or(sign.filter(|sign| !sign.is_empty()).map(String::from));
                    continue;
                }
                '\\' => characters.next().into_iter().collect(),
                // The next character is only padding.
                '_' | '*' => {
                    characters.next();
                    continue;
                }
                '0' => {
                    texts.push(String::new());
                    continue;
                }
                '#' | '?' | '.' | ',' | '%' | '/' | '@' | 'h' | 'H' => {
                    marks.push(character);
                    continue;
                }
                _ => character.into(),
            };
            words += if "\"\\+".contains(character) { &text } else { " " };
            texts.last_mut().into_iter().for_each(|last| last.push_str(&text));
        }
        let around = texts.concat().replace("General", "");
        let sign = currency.map(|sign| code_or_sign(&sign)).or_else(|| suffix(&around));
        let meaning = match (sign, unit_of_time(&around)) {
            _ if marks.contains('%') => Meaning::Fraction,
            (Some(sign), _) => Meaning::Followed(sign),
            (None, Some(unit)) => Meaning::Lasting(unit),
            _ if marks.is_empty() && texts.len() > 2 && !around.contains('+') => {
                Meaning::Padded(texts)
            }
            _ => Meaning::Plain,
        };
        Self {
            meaning,
            places: Places::of_mask(&mask),
            shows_hours: marks.contains(['h', 'H']),
            zone: zone_in(&words),
        }
    }

    /// The cell for a number in this format. A formula's result is rounded as it shows, but a digit
    /// that someone typed is never dropped.
    pub fn cell(&self, value: f64, purpose: Purpose, is_formula: bool) -> Cell {
        let stored = Cell::number(value).text;
        let places = self.places.filter(|_| purpose == Purpose::Manifests);
        let digits =
            places.filter(|_| is_formula).map_or(stored.clone(), |places| places.round(&stored));
        let in_full = || places.map_or(digits.clone(), |places| places.pad(&digits));
        let text = match &self.meaning {
            Meaning::Fraction => format!("{}%", Cell::number(value * 100.0).text),
            Meaning::Followed(sign) if sign == "%" => format!("{stored}%"),
            Meaning::Followed(sign) => format!("{} {sign}", in_full()),
            Meaning::Lasting(unit) if purpose == Purpose::Manifests => format!("{digits} {unit}"),
            Meaning::Padded(texts) => match padded(value, texts) {
                Some(code) => return code,
                None => digits,
            },
            Meaning::Plain | Meaning::Lasting(_) => in_full(),
        };
        Cell { text, sort: Sort::Number }
    }
}

/// The unit in the text `around` a number. Seconds are left out: they adorn a game's plain numbers,
/// such as a reload of `1.5 s`, and no schedule is counted in them.
pub fn unit_of_time(around: &str) -> Option<&'static str> {
    let word = around.replace("(s)", "").trim().trim_end_matches('.').to_lowercase();
    match &*word {
        "month" | "months" => Some("months"),
        "day" | "hour" | "minute" | "week" => headings::unit(&format!("{word}s")),
        _ => headings::unit(&word).filter(|unit| *unit != "seconds"),
    }
}

/// The zone or the offset among the `words` beside a time.
pub fn zone_in(words: &str) -> Option<String> {
    let is_zone = |word: &&str| {
        let is_offset = (word.starts_with('+') || word.starts_with('-') && word.contains(':'))
            && word.ends_with(|last: char| last.is_ascii_digit());
        let is_of_a_date = ["SAT", "OCT", "OKT", "SEPT"].contains(word);
        *word == "Z" || is_offset || zones::is_written_in(word) && !is_of_a_date
    };
    let zone: String = words.split([' ', '(', ')', '[', ']', ',']).filter(is_zone).collect();
    Some(zone).filter(|zone| !zone.is_empty())
}

/// The percent sign or the currency in the text `around` a number.
pub fn suffix(around: &str) -> Option<String> {
    let sign = around
        .trim_matches(|character: char| character.is_whitespace() || "+-−()".contains(character));
    let is_symbol =
        |character| matches!(character, '$' | '¢'..='¥' | '฿' | '₠'..='\u{20cf}' | '￠'..='￦');
    let is_currency = sign.contains(is_symbol)
        || LETTERED_SIGNS.split(' ').any(|lettered| lettered == sign.to_lowercase())
        || iso_currency::Currency::from_code(sign).is_some();
    (sign == "%" || is_currency).then(|| code_or_sign(sign))
}

fn code_or_sign(sign: &str) -> String {
    numbers::currency(sign).map_or(sign, |currency| currency.code()).into()
}

/// A code such as `SKU-0042`, or `None` if the format adds nothing to the digits.
fn padded(value: f64, texts: &[String]) -> Option<Cell> {
    let (first, rest) = texts.split_first()?;
    let bare = Cell::number(value).text.parse::<u64>().ok()?.to_string();
    let digits = format!("{bare:0>width$}", width = rest.len());
    let (excess, digits) = digits.split_at(digits.len() - rest.len());
    let rest: String =
        digits.chars().zip(rest).map(|(digit, text)| format!("{digit}{text}")).collect();
    Some(Cell::tidy(&format!("{first}{excess}{rest}"))).filter(|cell| cell.text != bare)
}
