//! The decimal places that a sheet shows of a number.

use rust_decimal::{Decimal, RoundingStrategy};

use crate::table::Cell;

/// A whole number with more zeros than this after its point would pass for thousands.
const MOST_IDLE_ZEROS: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Places {
    least: usize,
    most: usize,
}

impl Places {
    /// The places of `mask`, which is a format without its text, such as `#,##0.0#`. `None` if it
    /// has no digits, or scales them.
    pub fn of_mask(mask: &str) -> Option<Self> {
        let (whole, fraction) = mask.split_once('.').unwrap_or((mask, ""));
        let is_plain = whole.chars().all(|mark| "0#?,".contains(mark))
            && fraction.chars().all(|mark| "0#?".contains(mark))
            && !whole.ends_with(',');
        let least = fraction.rfind('0').map_or(0, |last| last + 1);
        (is_plain && !mask.is_empty()).then_some(Self { least, most: fraction.len() })
    }

    /// The places at which `value` has the same digits as `shown`, whichever decimal mark that
    /// uses.
    pub fn of_shown(value: f64, shown: &str) -> Option<Self> {
        let digits = |text: &str| -> String {
            text.chars().filter(char::is_ascii_digit).skip_while(|digit| *digit == '0').collect()
        };
        let after_mark = shown.rsplit_once(['.', ',']).map_or(0, |(_, rest)| rest.len());
        let stored = Cell::number(value).text;
        [after_mark, 0].into_iter().find_map(|count| {
            let own = rounded(&stored, count.try_into().ok()?)?.normalize().to_string();
            let (whole, fraction) = own.split_once('.').unwrap_or((&own, ""));
            let own = format!("{whole}{fraction:0<count$}");
            (digits(&own) == digits(shown)).then_some(Self { least: count, most: count })
        })
    }

    /// Rounds `digits` as the sheet shows them. A number that would show as zero, such as a small
    /// rate, keeps its digits.
    pub fn round(self, digits: &str) -> String {
        let shown = self.most.try_into().ok().and_then(|most| rounded(digits, most));
        shown
            .filter(|number| !number.is_zero())
            .map_or(digits.into(), |number| number.normalize().to_string())
    }

    pub fn pad(self, digits: &str) -> String {
        let least = self.least;
        match digits.split_once('.') {
            Some((whole, fraction)) => format!("{whole}.{fraction:0<least$}"),
            None if (1..=MOST_IDLE_ZEROS).contains(&least) => format!("{digits}.{:0<least$}", ""),
            None => digits.into(),
        }
    }
}

/// Rounds half away from zero, as a spreadsheet does.
fn rounded(digits: &str, places: u8) -> Option<Decimal> {
    let number = Decimal::from_str_exact(digits).ok()?;
    Some(number.round_dp_with_strategy(places.into(), RoundingStrategy::MidpointAwayFromZero))
}
