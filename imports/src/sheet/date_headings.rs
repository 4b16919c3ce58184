//! What the headings of date columns say, as in `Start (UTC+8)` or `End (MM/DD/YYYY)`.

use manifests::schedule::Zone;
use projections::api::{DayOrder, Field};

use super::columns::{Columns, aside};
use crate::Import;
use crate::values::{key, zones};

/// A time's heading comes before its date's.
const STARTS: [Field; 3] = [Field::StartTime, Field::Start, Field::Dates];
const ENDS: [Field; 2] = [Field::EndTime, Field::End];

pub struct Headings {
    /// The ends' zone, if only they name one.
    pub start: Option<Zone>,
    /// Only where it differs from `start`.
    pub end: Option<Zone>,
    pub reveal: Option<Zone>,
    pub day_order: Option<DayOrder>,
}

impl Headings {
    pub fn read(columns: &Columns, import: &mut Import) -> Self {
        let mut zone_of = |fields: &[Field]| {
            let all = fields.iter().flat_map(|it| columns.all(*it));
            let named: Vec<_> = all.filter_map(|it| zone_in(columns, it, import)).collect();
            named.into_iter().next()
        };
        let (start, end, reveal) = (zone_of(&STARTS), zone_of(&ENDS), zone_of(&[Field::RevealAt]));
        let start = start.or(end.clone());
        let mut dated = STARTS.into_iter().chain(ENDS).flat_map(|it| columns.all(it));
        Self {
            end: end.filter(|end| start.as_ref() != Some(end)),
            start,
            reveal,
            day_order: dated.find_map(|it| order_in(columns.heading(it))),
        }
    }
}

/// Notes a heading that seems to name one and does not.
fn zone_in(columns: &Columns, column: usize, import: &mut Import) -> Option<Zone> {
    let heading = columns.heading(column);
    let text = if key(heading).ends_with("utc") { "UTC" } else { aside(heading)? };
    let zone = zones::zone(text).ok();
    if zone.is_none() && zones::seems_one(text) {
        let called = columns.called(column);
        import.note(format!("{called} names no one zone, so it is read as if it named none."));
    }
    zone
}

fn order_in(heading: &str) -> Option<DayOrder> {
    match key(aside(heading)?).get(..4)? {
        "ddmm" | "ttmm" | "jjmm" => Some(DayOrder::DayFirst),
        "mmdd" => Some(DayOrder::MonthFirst),
        _ => None,
    }
}
