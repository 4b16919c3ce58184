//! Works out the many edits that one decision about a season leads to. Staff choose among them,
//! and they go into a change like any others.

use std::collections::BTreeMap;

use chrono::{NaiveDateTime, TimeDelta};
use serde_json::Value;

use crate::schedule::Zone;
use crate::time::{Civil, Span};
use crate::{Catalogue, Extent, Finding, Manifest, Ref, read};

mod extension;
mod next_season;

pub use extension::extension;
pub use next_season::{NextSeason, next_season};

/// One manifest that a plan would write.
#[derive(Debug, Clone)]
pub struct Suggestion {
    /// The manifest that it is an edit or a copy of.
    pub source: Ref,
    pub manifest: Manifest,
    /// Whether it is part of the plan: as staff chose, or else as is usually wanted.
    pub chosen: bool,
}

/// What staff have ticked or unticked, by a suggestion's source.
pub type Choices = BTreeMap<Ref, bool>;

type Planned = Result<Vec<Suggestion>, Vec<Finding>>;

fn suggest(source: &Manifest, written: &Value, chosen: bool) -> Result<Suggestion, Vec<Finding>> {
    Ok(Suggestion { source: source.reference.clone(), manifest: read::manifest(written)?, chosen })
}

/// A season's window, which must end.
struct Stretch<'a> {
    extent: Extent,
    zone: &'a Zone,
    start: NaiveDateTime,
    end: NaiveDateTime,
}

impl<'a> Stretch<'a> {
    fn of(catalogue: &'a Catalogue, season: &'a Manifest) -> Result<Self, Vec<Finding>> {
        let found = || {
            let (start, end) = catalogue.plan(season)?.as_anchor()?.civil();
            let extent = catalogue.first_window(season, Span::ALWAYS)?.extent;
            Some(Self { extent, zone: catalogue.zone_of(season)?, start, end: end? })
        };
        let message = "this season has no end; give it one first";
        found().ok_or_else(|| vec![Finding::invalid("/schedule", message).about(&season.reference)])
    }
}

/// Moves the civil time in each of `fields` that `within` has.
fn shift(within: &mut Value, fields: &[&str], by: TimeDelta) {
    for field in fields {
        if let Some(Ok(Civil(time))) = within[*field].as_str().map(str::parse) {
            within[*field] = Civil(time + by).to_string().into();
        }
    }
}

fn shift_added_windows(schedule: &mut Value, by: TimeDelta) {
    for also in schedule.get_mut("also").and_then(Value::as_array_mut).into_iter().flatten() {
        shift(also, &["start", "end"], by);
    }
}
