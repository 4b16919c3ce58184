//! An offer's limit as people write it: `1`, `once`, `3 per window` or `unlimited`.

use serde_json::Value;

use super::columns::{Columns, Found};
use super::outline::Slot;
use super::vocabulary::Holds;
use crate::path::put;
use crate::table::{Cell, Row};
use crate::values::{key, numbers};

const LIMIT: &str = "spec.limit";
const PERIOD: &str = "spec.limitPer";

const NO_LIMIT: [&str; 6] = ["none", "no", "na", "nolimit", "unlimited", "infinite"];
const FOR_EVER: [&str; 7] = ["ever", "forever", "lifetime", "player", "account", "total", "never"];
const FOR_A_WINDOW: [&str; 4] = ["window", "rotation", "turn", "appearance"];

/// Whether [`fill`] reads the columns of this slot of an offer.
pub fn reads(slot: &Slot) -> bool {
    slot.path.is(LIMIT) || slot.path.is(PERIOD)
}

/// Writes the row's limit over that of `offer`. A period that the row does not mention stays.
pub fn fill(offer: &mut Value, columns: &Columns, row: &Row) -> Result<(), String> {
    let column_of = |path: &'static str| {
        let holds_it = |holds: &Holds| holds.slot().is_some_and(|slot| slot.path.is(path));
        columns.holding(holds_it).find(|column| !columns.is_omitted(row, *column))
    };
    let mut stated = None;
    if let Some(column) = column_of(PERIOD) {
        let found = Found::at(row, column).filter(|found| !is_no_limit(found.text()));
        stated = found.map(|found| period(found.text(), found)).transpose()?;
        put(offer, PERIOD, stated.into());
    }
    let Some(column) = column_of(LIMIT) else { return Ok(()) };
    let Some(found) = Found::at(row, column).filter(|found| !is_no_limit(found.text())) else {
        put(offer, LIMIT, Value::Null);
        put(offer, PERIOD, Value::Null);
        return Ok(());
    };
    let (count, written) = count_and_period(found)?;
    let headed = columns.heading(found).words.ends_with("window").then_some("window");
    let periods: Vec<_> = [written, headed, stated].into_iter().flatten().collect();
    if periods.iter().any(|other| *other != periods[0]) {
        return Err(format!("it is not clear whether {found} is for ever or for each window"));
    }
    put(offer, LIMIT, count.into());
    if let Some(period) = periods.first() {
        put(offer, PERIOD, (*period).into());
    }
    Ok(())
}

fn is_no_limit(text: &str) -> bool {
    ["-", "–", "—", "∞"].contains(&text) || NO_LIMIT.contains(&key(text).as_str())
}

fn count_and_period(found: Found) -> Result<(i64, Option<&'static str>), String> {
    if let Some(count) = numbers::whole(found.cell) {
        return Ok((count, None));
    }
    if ["onetime", "oneoff", "single"].contains(&key(found.text()).as_str()) {
        return Ok((1, None));
    }
    let lower = found.text().to_lowercase();
    let (first, rest) = lower.split_once([' ', '/']).unwrap_or((lower.as_str(), ""));
    let count = match first {
        "once" => Some(1),
        "twice" => Some(2),
        digits => numbers::whole(&Cell::from(digits.trim_matches(['x', '×']).to_string())),
    };
    let wrong = || format!("{found} is not a limit such as 1, 3 per window or unlimited");
    let rest = Some(rest).filter(|rest| !rest.is_empty());
    Ok((count.ok_or_else(wrong)?, rest.map(|rest| period(rest, found)).transpose()?))
}

/// A day or a week is refused, since only the offer's schedule can say when its limit starts again.
fn period(text: &str, found: Found) -> Result<&'static str, String> {
    let word = key(text);
    let prefixes = ["per", "foreach", "each", "every", "a"].into_iter();
    let bare = prefixes.filter_map(|prefix| word.strip_prefix(prefix)).chain([word.as_str()]);
    let mut periods = bare.filter_map(|bare| {
        let for_ever = FOR_EVER.contains(&bare).then_some("ever");
        for_ever.or(FOR_A_WINDOW.contains(&bare).then_some("window"))
    });
    periods.next().ok_or_else(|| {
        format!(
            "in {found}, a limit is for ever or per window; for a daily one, write per window and \
             give the offer a daily schedule"
        )
    })
}
