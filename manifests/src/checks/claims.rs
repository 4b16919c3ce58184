//! Players keep the time that they were given to claim, and are paid at the tiers that the pass shows.

use super::{Step, when};
use crate::kinds::BattlePass;
use crate::payouts::{History, Lot, Part};
use crate::{Finding, Id, Kind, Manifest, counted, listed};

pub(super) fn period_shortened(step: &Step) -> Vec<Finding> {
    let findings = step.written().filter_map(|written| {
        let reference = &written.reference;
        // The catalogue's copies have their ledgers, and so their defaults.
        let before = step.before.get(reference)?;
        let after = step.after.get(reference)?;
        let days = after.claim_days()?;
        let what = match before.claim_days() {
            Some(had) if days < had && has_a_claim_to_come(step, before) => {
                format!("shortens the claim period from {had} to {}", counted(days, "day"))
            }
            Some(_) => return None,
            None => {
                let claims = step.after.claims_to(after);
                let last = claims.iter().rfind(|claim| claim.from <= step.now)?;
                let season = &last.season;
                format!(
                    "ends the claims of season/{season} on {}, which had no end",
                    when(last.until)
                )
            }
        };
        let message = format!(
            "the change {what}; keep the time that players were given, or accept this with a reason"
        );
        Some(Finding::risk("claim-period-shortened", "/spec/claimDays", message).about(reference))
    });
    findings.collect()
}

/// Whether players have begun to earn something that they can claim now or later.
fn has_a_claim_to_come(step: &Step, manifest: &Manifest) -> bool {
    let catalogue = step.before;
    let has_begun = |season: &Id| match manifest.spec_as::<BattlePass>() {
        Some(_) => catalogue.may_have_paid(&manifest.reference, step.now),
        None => catalogue.season_has_begun(season, step.now),
    };
    let claims = catalogue.claims_to(manifest);
    claims.iter().any(|claim| step.now < claim.until && has_begun(&claim.season))
}

/// Warns where an edit spreads a reward that may have been paid over several places.
pub(super) fn payout_divided(step: &Step) -> Vec<Finding> {
    let findings = step.written().filter_map(|written| {
        let reference = &written.reference;
        let next = &step.after.ledger(reference)?.history;
        let earlier = step.before.ledger(reference).map(|ledger| &ledger.history);
        let is_new = |(item, lot): &(&Id, &Lot)| {
            !earlier.into_iter().flat_map(divided).any(|old| old == (*item, *lot))
        };
        let (item, lot) = divided(next).find(is_new)?;
        let repeats = next.repeats.get(item).is_some_and(|lots| lots.contains(lot));
        let is_a_goal = reference.kind == Kind::Goal;
        let places = lot.parts.iter().map(|Part { at, .. }| match (is_a_goal, repeats) {
            (true, _) => format!("milestone {}", at.tier),
            (_, true) => format!("the {} track of excessXp", at.track.name()),
            _ => format!("{} tier {}", at.track.name(), at.tier),
        });
        let path = if is_a_goal { "/spec/milestones" } else { "/spec/tiers" };
        let message = format!(
            "some players may hold the {} of item/{item} that this spreads over {}, so the others get \
             it as one payout, at the last of those that they can reach; move a reward whole, or add a new one",
            lot.size,
            listed(places, "and")
        );
        Some(Finding::warning("payout-divided", path, message).about(reference))
    });
    findings.collect()
}

/// Payouts' ids hold the pass's id and not its season's, so a pass that is run again pays nobody again.
pub(super) fn pass_reused(step: &Step) -> Vec<Finding> {
    let findings = step.written().filter_map(|written| {
        let reference = &written.reference;
        let before = step.before.get(reference)?;
        let season = &before.spec_as::<BattlePass>()?.season.id;
        let is_reused = written.spec_as::<BattlePass>()?.season.id != *season
            && step.before.may_have_paid(reference, step.now)
            && !step.before.is_on_air(before, step.now);
        let message = format!(
            "this pass has run in season/{season}, and players who were paid its rewards then would not \
             be paid them again; copy it under a new id, or accept this with a reason"
        );
        is_reused.then(|| Finding::risk("pass-reused", "/spec/season", message).about(reference))
    });
    findings.collect()
}

fn divided(history: &History) -> impl Iterator<Item = (&Id, &Lot)> {
    let by_item = history.tiers.iter().chain(&history.repeats);
    let lots = by_item.flat_map(|(item, lots)| lots.iter().map(move |lot| (item, lot)));
    lots.filter(|(_, lot)| lot.is_divided())
}
