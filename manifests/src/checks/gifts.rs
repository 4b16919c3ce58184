//! Gifts that would pay more, or more often, than their author means. A game pays each payout's id
//! once, and that id is made of the gift, the item and, for a gift that recurs, the window's key.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Step;
use super::overridden::Shift;
use crate::kinds::{CodeId, Gift};
use crate::time::{Civil, Instant, Span};
use crate::{Catalogue, Finding, Kind, Manifest};

pub(super) fn of_gifts(step: &Step) -> Vec<Finding> {
    let mut findings = shared_codes(step);
    for new in affected(step) {
        let old = step.before.get(&new.reference);
        let mut own = Vec::from_iter(never_ends(step, old, new));
        own.extend(given_once(step, old, new));
        if let Some(old) = old {
            own.extend(paid_twice(step, old, new));
            own.extend(reused(step, old, new));
            own.extend(unlocked(old, new));
            if may_be_claimed(step.before, old, step.now) {
                own.extend(rewards_raised(old, new));
            }
        }
        findings.extend(own.into_iter().map(|finding| finding.about(&new.reference)));
    }
    findings
}

/// An override that raises a gift once it has begun owes earlier claimers the difference, as an edit does.
pub(super) fn shifted(shift: &Shift) -> Vec<Finding> {
    let raised = rewards_raised(shift.old, shift.new);
    if raised.is_empty() {
        return raised;
    }
    let first = shift.overrides.catalogue.first_window(shift.plain(), Span::ALWAYS);
    let is_from_the_outset = first.is_some_and(|window| shift.is_there_from(window.extent.start));
    if shift.is_seen() && !is_from_the_outset { raised } else { Vec::new() }
}

/// The gifts that the change writes, or whose windows it moves, as they would be.
fn affected<'a>(step: &'a Step) -> Vec<&'a Manifest> {
    let rotations = step.retimed.iter().filter(|source| source.kind() == Kind::Rotation);
    let slots = rotations.flat_map(|rotation| rotation.links());
    let members = slots.filter_map(|link| step.after.get(&link.target));
    // The catalogue's copies have their ledgers.
    let written = step.written().filter_map(|put| step.after.get(&put.reference));
    let all = written.chain(step.retimed.iter().copied()).chain(members);
    let gifts = all.filter(|manifest| manifest.kind() == Kind::Gift);
    let distinct: BTreeMap<_, _> = gifts.map(|gift| (&gift.reference, gift)).collect();
    distinct.into_values().collect()
}

fn never_ends(step: &Step, old: Option<&Manifest>, new: &Manifest) -> Option<Finding> {
    let is_endless = |catalogue: &Catalogue, gift: &Manifest| {
        let next = || catalogue.first_window(gift, Span::after(step.now));
        catalogue.is_always_available(gift)
            || !gift.is_a_switch() && next().is_some_and(|window| window.extent.end.is_none())
    };
    let message = "this gift never ends, so every account that is ever eligible can claim it; give it \
                   a schedule with an end, or accept this with a reason";
    let is_new =
        is_endless(step.after, new) && !old.is_some_and(|old| is_endless(step.before, old));
    is_new.then(|| Finding::risk("gift-never-ends", "/schedule", message))
}

/// A daily gift whose author overlooked `oncePer` pays on one day only, and cannot be mended once it runs.
fn given_once(step: &Step, old: Option<&Manifest>, new: &Manifest) -> Option<Finding> {
    let is_unsaid = |catalogue: &Catalogue, gift: &Manifest| {
        let repeats = gift.schedule.as_ref().is_some_and(|schedule| schedule.series().is_some())
            || !catalogue.rotations(gift).is_empty();
        repeats && gift.spec_as::<Gift>().is_some_and(|gift| gift.once_per.is_none())
    };
    let message = "this gift repeats, but each player gets it only once for ever; set once per to \
                   window to give it every time, or to player if once is meant";
    let is_new = is_unsaid(step.after, new) && !old.is_some_and(|old| is_unsaid(step.before, old));
    is_new.then(|| Finding::risk("gift-given-once", "/spec/oncePer", message))
}

fn recurs(gift: &Manifest) -> bool {
    gift.spec_as::<Gift>().is_some_and(Gift::recurs)
}

/// Whether some player may have been paid under the ids that the gift has now.
fn may_be_claimed(catalogue: &Catalogue, gift: &Manifest, now: Instant) -> bool {
    catalogue.may_have_paid(&gift.reference, now)
        && (!recurs(gift) || gift.is_a_switch() || catalogue.is_on_air(gift, now))
}

/// Finds an edit that gives a running gift's payouts new ids.
fn paid_twice(step: &Step, old: &Manifest, new: &Manifest) -> Option<Finding> {
    const CODE: &str = "gift-paid-twice";
    if !step.before.may_have_paid(&old.reference, step.now) {
        return None;
    }
    if recurs(old) != recurs(new) {
        let message = "this gift has begun, so changing how often it is given would pay those who have \
                       claimed it again; end it, and add a new gift";
        return Some(Finding::error(CODE, "/spec/oncePer", message));
    }
    if !recurs(new) {
        return None;
    }
    let was = running_keys(step.before, old, step.now);
    let is = running_keys(step.after, new, step.now);
    let message = "this gives the running window another start, so those who have claimed it would be \
                   paid again; move that one window instead, or wait until it is over";
    (!was.is_empty() && !is.is_subset(&was)).then(|| Finding::error(CODE, "/schedule", message))
}

/// The keys of the gift's running windows. `None` stands for having no schedule.
fn running_keys(catalogue: &Catalogue, gift: &Manifest, now: Instant) -> BTreeSet<Option<Civil>> {
    if catalogue.is_always_available(gift) {
        return [None].into();
    }
    let windows = catalogue.windows(gift, Span::at(now)).into_iter();
    windows.filter(|window| window.extent.contains(now)).map(|window| Some(window.key)).collect()
}

/// Finds last month's gift being used for this month's outage. Giving it a later end is no such thing.
fn reused(step: &Step, old: &Manifest, new: &Manifest) -> Option<Finding> {
    let first = |catalogue: &Catalogue, gift: &Manifest| {
        catalogue.first_window(gift, Span::ALWAYS).map(|window| window.extent)
    };
    let ended = first(step.before, old)?.end?;
    let is_reused = !recurs(new)
        && step.before.may_have_paid(&old.reference, step.now)
        && step.before.first_window(old, Span::after(step.now)).is_none()
        && first(step.after, new)?.start >= ended;
    let message = "this gift has run, and nobody who claimed it then is paid again on its new dates; \
                   for another occasion add a new gift, or accept this with a reason";
    is_reused.then(|| Finding::risk("gift-reused", "/schedule", message))
}

fn unlocked(old: &Manifest, new: &Manifest) -> Option<Finding> {
    let message = "this takes away the gift's last code, so every eligible player gets it without \
                   one; to end a code, end or stop the gift, or else accept this with a reason";
    let is_unlocked = Gift::needs_a_code(old.json()) && !Gift::needs_a_code(new.json());
    is_unlocked.then(|| Finding::risk("gift-unlocked", "/spec/codes", message))
}

/// Says what those who claimed `old` get, for each reward that `new` raises or adds.
fn rewards_raised(old: &Manifest, new: &Manifest) -> Vec<Finding> {
    let history = new.ledger().map(|ledger| ledger.history.clone()).unwrap_or_default();
    let Some((old, new)) = old.spec_as::<Gift>().zip(new.spec_as::<Gift>()) else {
        return Vec::new();
    };
    let findings = new.rewards.iter().enumerate().filter_map(|(index, reward)| {
        let item = reward.item.to_ref();
        let earlier = old.rewards.iter().find(|earlier| earlier.item.id == item.id);
        let had = earlier.map_or(0, |earlier| u64::from(earlier.quantity));
        let added = u64::from(reward.quantity).checked_sub(had).filter(|added| *added > 0)?;
        let steps = history.steps(item.id.as_str(), had, reward.quantity.into()).into_iter();
        let owed: u64 = steps.filter(|step| step.from >= had).map(|step| step.quantity).sum();
        let message = if owed == added {
            format!(
                "players who have already claimed this are owed {added} more of {item} when they claim \
                 again; accept this with a reason if that is meant"
            )
        } else {
            format!(
                "this was lowered earlier, so players who have claimed {had} of {item} are owed only \
                 {owed} of the other {added}; to make that up, add a second gift, or accept this with a \
                 reason"
            )
        };
        Some(Finding::risk("gift-raised", format!("/spec/rewards/{index}"), message))
    });
    findings.collect()
}

fn codes(gift: &Manifest) -> &[CodeId] {
    gift.spec_as::<Gift>().map_or(&[], |gift| &gift.codes)
}

/// A code opens one gift: of those that the player can claim, the first by id.
fn shared_codes(step: &Step) -> Vec<Finding> {
    let written: Vec<_> = step.written().filter(|gift| !codes(gift).is_empty()).collect();
    let mut holders: HashMap<CodeId, Vec<&Manifest>> = HashMap::new();
    for gift in step.after.all(Kind::Gift).take_while(|_| !written.is_empty()) {
        codes(gift).iter().for_each(|code| holders.entry(*code).or_default().push(gift));
    }
    let clashed_before = |one: &Manifest, other: &Manifest| {
        let both = step.before.get(&one.reference).zip(step.before.get(&other.reference));
        both.is_some_and(|(one, other)| {
            codes(one).iter().any(|code| codes(other).contains(code))
                && step.overrides_before.coincide(&[one, other], Span::ALWAYS)
        })
    };
    let findings = written.iter().copied().filter_map(|gift| {
        let mut sharing =
            codes(gift).iter().filter_map(|code| holders.get(code)).flatten().copied();
        let other = sharing.find(|&other| {
            other.reference != gift.reference
                && step.overrides_after.coincide(&[gift, other], Span::ALWAYS)
                && !clashed_before(gift, other)
        })?;
        let message = format!(
            "{} has the same code at the same time, and a player who can claim both gets only {}; \
             use another code, or accept this with a reason",
            other.reference,
            (&gift.reference).min(&other.reference)
        );
        let finding = Finding::risk("code-shared", "/spec/codes", message);
        Some(finding.about(&gift.reference).with(&other.reference))
    });
    findings.collect()
}
