//! The ledgers and the claim periods of a catalogue's passes and ladders.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::TimeDelta;

use super::{Catalogue, Edit, Lookup};
use crate::kinds::{BattlePass, Ladder, OfKind, Season};
use crate::payouts::{Claim, DEFAULT_CLAIM_DAYS, Ledger};
use crate::schedule::Schedule;
use crate::time::{Instant, Span};
use crate::{Id, Kind, Manifest, Ref};

impl Catalogue {
    /// Every ledger, those of removed manifests included.
    pub fn ledgers(&self) -> impl Iterator<Item = (&Ref, &Arc<Ledger>)> {
        self.ledgers.iter()
    }

    pub fn ledger(&self, reference: &Ref) -> Option<&Arc<Ledger>> {
        self.ledgers.get(reference)
    }

    /// `edit`, with each ledger that publishing it at `now` alters.
    #[must_use]
    pub fn pin_ledgers(&self, mut edit: Edit, now: Instant) -> Edit {
        let mut pinned = Vec::new();
        // A pass remembers that it has run, since its season may be given later dates.
        for season in edit.refs().filter(|touched| touched.kind == Kind::Season) {
            let timed = self.look_up(Lookup::TimedBy(season.clone()));
            for pass in timed.filter(|timed| timed.kind() == Kind::BattlePass) {
                let has_begun = self.may_have_paid(&pass.reference, now);
                let ledger = Ledger { has_begun, ..self.ledger_or_blank(&pass.reference) };
                pinned.push((pass.reference.clone(), ledger));
            }
        }
        for (reference, after) in edit.entries().filter(|(own, after)| self.get(own) != *after) {
            let next = self.next_ledger(reference, after, now);
            pinned.extend(next.map(|ledger| (reference.clone(), ledger)));
        }
        for (reference, ledger) in pinned {
            if ledger != self.ledger_or_blank(&reference) {
                edit.ledgers.insert(reference, ledger.into());
            }
        }
        edit
    }

    fn ledger_or_blank(&self, reference: &Ref) -> Ledger {
        self.ledger(reference).map(|ledger| Ledger::clone(ledger)).unwrap_or_default()
    }

    /// The ledger of a pass or a ladder once it has become `after`, or is removed.
    pub(crate) fn next_ledger(
        &self,
        reference: &Ref,
        after: Option<&Manifest>,
        now: Instant,
    ) -> Option<Ledger> {
        let before = self.get(reference);
        match reference.kind {
            Kind::BattlePass => {
                let earlier = self.ledger_or_blank(reference);
                let has_begun = self.may_have_paid(reference, now);
                let [old, new] = [before, after].map(|pass| pass?.spec_as::<BattlePass>());
                let is_new = before.is_none() && self.ledger(reference).is_none();
                let default = is_new.then_some(DEFAULT_CLAIM_DAYS);
                Some(Ledger {
                    default_claim_days: default.or(earlier.default_claim_days),
                    has_begun,
                    history: earlier.history.after_pass_edit(old, new, has_begun),
                })
            }
            Kind::Ladder => {
                let earlier = self.ledger_or_blank(reference);
                let [old, new] = [before, after].map(|ladder| ladder?.spec_as::<Ladder>());
                let may_have_paid = |season: &str| {
                    season.parse::<Id>().is_ok_and(|season| self.season_has_begun(&season, now))
                };
                let history = earlier.history.after_ladder_edit(old, new, may_have_paid);
                Some(Ledger { history, ..earlier })
            }
            _ => None,
        }
    }

    pub(crate) fn may_have_paid(&self, pass: &Ref, now: Instant) -> bool {
        self.ledger(pass).is_some_and(|ledger| ledger.has_begun)
            || self.get(pass).is_some_and(|pass| self.has_begun(pass, now))
    }

    /// A season that is gone may have been played.
    pub(crate) fn season_has_begun(&self, id: &Id, now: Instant) -> bool {
        self.season(id).is_none_or(|season| self.has_begun(season, now))
    }

    /// Whether anyone can have played `manifest` by `now`, if only in its season's pre-season.
    fn has_begun(&self, manifest: &Manifest, now: Instant) -> bool {
        let season = match manifest.spec_as::<BattlePass>() {
            Some(pass) => self.find(&pass.season).map(|(_, season)| season),
            None => manifest.spec_as::<Season>(),
        };
        let lead = TimeDelta::days(season.map_or(0, |season| season.pre_season_days.into()));
        // A switch has no window until it is started, and may have been started at any time.
        let first = self.first_window(manifest, Span::ALWAYS);
        first.is_none_or(|window| window.extent.start - lead <= now)
    }

    fn season(&self, id: &Id) -> Option<&Manifest> {
        self.get(&Season::reference(id))
    }

    /// The claim periods of all passes and ladders, in the order of their refs and then of their seasons.
    pub fn claims(&self) -> &[Claim] {
        self.claims.get_or_init(|| {
            let payers = self.all(Kind::BattlePass).chain(self.all(Kind::Ladder));
            payers.flat_map(|manifest| self.claims_to(manifest)).collect()
        })
    }

    /// A pass's claim period, or a ladder's for each season that it rewards. What has no `claimDays`
    /// or never ends has none.
    pub fn claims_to(&self, manifest: &Manifest) -> Vec<Claim> {
        let Some(days) = manifest.claim_days() else { return Vec::new() };
        let end_of = |manifest: &Manifest| self.first_window(manifest, Span::ALWAYS)?.extent.end;
        let claim = |season: &Id| {
            let season_end = end_of(self.season(season)?)?;
            let from = match manifest.kind() {
                Kind::BattlePass if !self.runs_once(manifest) => return None,
                Kind::BattlePass => end_of(manifest)?,
                _ => season_end,
            };
            let until = from.max(season_end) + TimeDelta::days(days.into());
            let reference = manifest.reference.to_string();
            Some(Claim { reference, season: season.clone(), from, until })
        };
        let of_pass = manifest.spec_as::<BattlePass>().map(|pass| &pass.season.id);
        let rewards = manifest.spec_as::<Ladder>().into_iter().flat_map(|ladder| &ladder.rewards);
        let seasons: BTreeSet<_> = rewards.map(|reward| &reward.season.id).chain(of_pass).collect();
        seasons.into_iter().filter_map(claim).collect()
    }

    fn runs_once(&self, pass: &Manifest) -> bool {
        self.rotations(pass).is_empty()
            && pass.schedule.as_ref().is_none_or(Schedule::has_one_window)
    }

    /// Whether one of the claim periods of `manifest` is open `at` an instant.
    pub fn is_being_claimed(&self, manifest: &Manifest, at: Instant) -> bool {
        self.claims_to(manifest).iter().any(|claim| claim.is_open(at))
    }
}
