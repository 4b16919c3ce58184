//! Follows each drive by its stream alone, so that it can be checked with all else withheld.

use std::collections::BTreeMap;

use events::access::Permission;
use events::charity::Terms;
use events::{Actor, DriveId, Entry, Event, Recorded, StreamId};
use events::{access_events, change_events, content_events, log_events, setup_events};

use super::approvals::{had_permission, require};
use crate::State;
use crate::charity::{Ledger, terms_of};
use crate::replay::Checked;

#[derive(Default)]
pub struct Drives(BTreeMap<StreamId, Drive>);

pub struct Drive {
    pub ledger: Ledger,
    /// The position of the drive's first event that cannot be read. The ledger stops there.
    pub gap: Option<u64>,
    pub sign_offs_checked: u64,
}

impl Drives {
    pub fn all(&self) -> impl Iterator<Item = &Drive> {
        self.0.values()
    }

    /// Checks the next line. `state` is the fold of the earlier events, or `None` if some were
    /// withheld.
    pub fn push(&mut self, line: &Checked, state: Option<&State>) -> Result<(), String> {
        let entry = line.entry();
        let own = self.0.get_mut(&line.entry().stream);
        let (event, own) = match (line, own) {
            (Checked::Unreadable { .. }, Some(drive)) => {
                drive.gap.get_or_insert(entry.position);
                return Ok(());
            }
            (Checked::Unreadable { .. }, None) | (_, Some(Drive { gap: Some(_), .. })) => {
                return Ok(());
            }
            (Checked::Open(Recorded { event, .. }), own) => (event, own),
        };
        if let (Some(state), Some(drive)) = (state, event.drive()) {
            check_against_state(state, drive, entry, event)?;
        }
        match (event, own) {
            (Event::TermsSet(set), None) if entry.version == 1 => {
                require(
                    self.all().all(|other| other.ledger.drive != set.drive),
                    "it opens a second ledger for one drive",
                )?;
                let ledger = Ledger::opened(set, entry.stream);
                self.0.insert(entry.stream, Drive { ledger, gap: None, sign_offs_checked: 0 });
                Ok(())
            }
            (_, None) => require(
                event
                    .drive()
                    .is_none_or(|drive| self.all().all(|other| other.ledger.drive != *drive)),
                "it is outside the stream of its drive",
            ),
            (_, Some(drive)) => {
                require(
                    event.drive() == Some(&drive.ledger.drive),
                    "it is in the stream of another drive",
                )?;
                if let Event::SignedOff(signed) = event {
                    let verified =
                        drive.ledger.verify_sign_off(entry.actor, signed.digest, entry.time);
                    verified.map_err(|why| format!("this sign-off does not hold: {why}"))?;
                    drive.sign_offs_checked += 1;
                }
                Ok(drive.ledger.apply(entry, event)?)
            }
        }
    }
}

/// Checks that the terms are those which players were shown, and that the actor had the role.
#[deny(clippy::wildcard_enum_match_arm)]
fn check_against_state(
    state: &State,
    drive: &DriveId,
    entry: &Entry,
    event: &Event,
) -> Result<(), String> {
    let catalogue =
        state.environments.get(&drive.environment).map(|environment| &environment.catalogue);
    let published =
        catalogue.and_then(|catalogue| terms_of(catalogue, catalogue.get(&drive.reference())?));
    let is_published = |terms: &Terms| {
        published
            .as_ref()
            .map(|published| Terms { places: terms.places, ..published.clone() } == *terms)
    };
    let differ = "the ledger's terms are not those of the published drive";
    let permission = match event {
        Event::TermsSet(set) => return require(is_published(&set.terms) == Some(true), differ),
        Event::SignedOff(_) => {
            require(
                state.ledgers.get(drive).and_then(|ledger| is_published(&ledger.terms))
                    != Some(false),
                differ,
            )?;
            Permission::Audit
        }
        Event::ReportDisputed(_) => {
            return require(entry.actor == Actor::System, "only Almanac itself disputes a report");
        }
        Event::FileErased(_) => Permission::Administer,
        Event::ReportRecorded(_)
        | Event::ReportReadAgain(_)
        | Event::RateRecorded(_)
        | Event::Remitted(_)
        | Event::Decided(_)
        | Event::Reversed(_) => Permission::Record,
        log_events!()
        | access_events!()
        | setup_events!()
        | change_events!()
        | content_events!() => return Ok(()),
    };
    let has_role = entry.actor.user().is_some()
        && had_permission(state, entry, permission, &drive.environment);
    require(has_role, format!("{} lacked the role for it", entry.actor))
}
