//! What the review page says of a change, and what it lets each person do.

mod prices;
mod sections;
mod steps;
mod table;
mod targeting;
mod translations;
mod values;
mod wording;

use api::ChangeView;
pub use api::widened_title;
use manifests::schedule::Schedule;
use manifests::time::Instant;
pub use sections::{Effect, FieldRow, Grid, Section, sections};
pub use steps::{
    OfferedStep, Risk, RiskGroup, Step, can_sign_off, missing_role, offers, risk_groups, risks,
};
pub use table::{TableCell, TableLine, group_heading, table_lines};
pub use values::{Piece, Words};
pub use wording::{field_name, refs_in, sentence, with_names};

/// Roughly when this page of a change first shows on the timeline. Civil times are read as UTC, so the answer
/// can be off by a zone's offset.
pub fn first_appearance(change: &ChangeView, now: Instant) -> Instant {
    let start = |schedule: &Schedule| match (schedule, schedule.series()) {
        (Schedule::Once(once), _) => once.start.0.and_utc(),
        (_, series) => {
            series.and_then(|series| series.from).map_or(now, |from| from.0.and_utc().max(now))
        }
    };
    change
        .put
        .iter()
        .filter_map(|manifest| manifest.schedule.as_ref())
        .map(start)
        .min()
        .unwrap_or(now)
}

/// "Schedule Double XP Weekend", cut to the length that a title may have.
pub fn title(verb: &str, name: &str) -> String {
    format!("{verb} {name}").trim_start().chars().take(300).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drafts_title_says_once_that_it_holds_more() {
        assert_eq!(widened_title("Schedule Gala", "Reschedule Gala"), None);
        assert_eq!(widened_title("Schedule Gala", "Edit Hat").unwrap(), "Schedule Gala, and more");
        assert_eq!(widened_title("Schedule Gala, and more", "Edit Cap"), None);
    }
}
