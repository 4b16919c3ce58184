//! A catalogue's ledgers, and the claim periods of its passes and ladders.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use chrono::TimeDelta;

use super::{Catalogue, Edit};
use crate::kinds::{BattlePass, Gift, Ladder, OfKind, Season};
use crate::payouts::{Claim, DEFAULT_CLAIM_DAYS, Ledger};
use crate::schedule::Schedule;
use crate::time::{Civil, Instant, Span};
use crate::{Id, Kind, Manifest, Ref};

/// The kinds that have ledgers.
const PAYERS: [Kind; 4] = [Kind::BattlePass, Kind::Gift, Kind::Goal, Kind::Ladder];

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
        let touched: BTreeMap<_, _> = edit.entries().collect();
        // What takes its dates from the edit may be moved to later ones, so it notes that it has begun.
        let retimed = self.with_all_timed_by(self, edit.refs());
        let payers = retimed.iter().filter(|reference| PAYERS.contains(&reference.kind));
        let altered = payers.filter_map(|reference| {
            let earlier = self.ledger(reference).map(|ledger| Ledger::clone(ledger));
            let mut ledger = earlier.clone().unwrap_or_default();
            // A ladder pays for each of its seasons by itself.
            ledger.has_begun = reference.kind != Kind::Ladder && self.may_have_paid(reference, now);
            if let Some(&after) = touched.get(reference)
                && after != self.get(reference)
            {
                self.enter(&mut ledger, reference, after, now);
            }
            (ledger != earlier.unwrap_or_default()).then(|| (reference.clone(), Arc::new(ledger)))
        });
        edit.ledgers = altered.collect();
        edit
    }

    /// Enters in its `ledger` that a manifest becomes `after`, or is removed.
    fn enter(&self, ledger: &mut Ledger, reference: &Ref, after: Option<&Manifest>, now: Instant) {
        fn spec<S: OfKind>(manifest: Option<&Manifest>) -> Option<&S> {
            manifest?.spec_as()
        }
        let before = self.get(reference);
        match reference.kind {
            Kind::BattlePass => {
                if before.is_none() && self.ledger(reference).is_none() {
                    ledger.default_claim_days = Some(DEFAULT_CLAIM_DAYS);
                }
                ledger.edit_pass(spec(before), spec(after));
            }
            Kind::Ladder => ledger.edit_ladder(spec(before), spec(after), |season| {
                season.parse::<Id>().is_ok_and(|season| self.season_has_begun(&season, now))
            }),
            Kind::Goal => ledger.edit_goal(spec(before), spec(after)),
            Kind::Gift => {
                let running = before.and_then(|gift| self.windows_giving(gift, now));
                ledger.edit_gift(spec(before), spec(after), running.as_deref());
            }
            _ => {}
        }
    }

    /// The keys of the running windows of a gift that is given in each window. None for any other gift,
    /// and for a switch, whose runs a catalogue does not know.
    fn windows_giving(&self, gift: &Manifest, now: Instant) -> Option<Vec<Civil>> {
        let has_windows = !gift.is_a_switch() && !self.is_always_available(gift);
        (gift.spec_as::<Gift>()?.recurs() && has_windows).then(|| {
            let windows = self.windows(gift, Span::at(now)).into_iter();
            windows.filter(|window| window.extent.contains(now)).map(|window| window.key).collect()
        })
    }

    /// Whether a pass, a goal or a gift has been on the air, wherever its dates are now.
    pub(crate) fn may_have_paid(&self, payer: &Ref, now: Instant) -> bool {
        self.ledger(payer).is_some_and(|ledger| ledger.has_begun)
            || self.get(payer).is_some_and(|own| own.is_revealed(now) && self.has_begun(own, now))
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
