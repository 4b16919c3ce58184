//! What the headings of date columns say, as in `Start (UTC+8)`, `End PT` or `End (MM/DD/YYYY)`.

use manifests::schedule::Zone;
use projections::api::{DayOrder, Field};

use super::columns::Columns;
use crate::Import;
use crate::import::question;
use crate::values::headings::{aside, last_word};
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
    /// `given` stands in for a name such as CST, which several zones have.
    pub fn read(columns: &Columns, given: Option<&Zone>, import: &mut Import) -> Self {
        let mut zone_of = |fields: &[Field]| {
            let mut all = fields.iter().flat_map(|it| columns.all(*it));
            let (column, text) = all.find_map(|it| Some((it, zone_in(columns.heading(it))?)))?;
            zones::zone(text).ok().or_else(|| {
                let doubt = format!("{} names no one zone", columns.called(column));
                match given {
                    Some(zone) => import.note(format!("{doubt}, so it is read in {zone}.")),
                    None => {
                        let message = format!("{doubt}. Which is meant, such as America/Chicago?");
                        import.ask(question("zone", message, &[]));
                    }
                }
                given.cloned()
            })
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

fn zone_in(heading: &str) -> Option<&str> {
    let glued = key(heading).ends_with("utc").then_some("UTC");
    let mut parts = glued.into_iter().chain(aside(heading));
    let is_one = |text: &&str| zones::is_written_in(text);
    parts.find(is_one).or(last_word(heading).map(|(_, last)| last).filter(is_one))
}

fn order_in(heading: &str) -> Option<DayOrder> {
    match key(aside(heading)?).get(..4)? {
        "ddmm" | "ttmm" | "jjmm" => Some(DayOrder::DayFirst),
        "mmdd" => Some(DayOrder::MonthFirst),
        _ => None,
    }
}
