//! Players who bought a pass get what it held when they bought it.

use std::collections::BTreeMap;

use super::Step;
use super::overridden::Shift;
use crate::kinds::{BattlePass, Tier};
use crate::time::Span;
use crate::{Finding, Id};

pub(super) fn paid_value_reduced(step: &Step) -> Vec<Finding> {
    let findings = step.edit.entries().filter_map(|(reference, after)| {
        let before = step.before.get(reference)?;
        let old = before.spec_as::<BattlePass>()?;
        let state = if step.before.is_on_air(before, step.now) {
            "is running"
        } else if step.before.is_being_claimed(before, step.now) {
            "can still be claimed"
        } else {
            return None;
        };
        let (path, what) = match after {
            Some(after) => reduction(old, after.spec_as()?)?,
            None => (String::new(), "removes it with all its rewards".into()),
        };
        let message = format!("this pass {state}, and the change {what}; keep what players were sold, or accept this with a reason");
        Some(Finding::risk("paid-value-reduced", path, message).about(reference))
    });
    findings.collect()
}

pub(super) fn paid_value_shifted(shift: &Shift) -> Vec<Finding> {
    let reduced =
        shift.old.spec_as().zip(shift.new.spec_as()).and_then(|(old, new)| reduction(old, new));
    let was_never_sold_so = || {
        let first = shift.overrides.catalogue.first_window(shift.plain(), Span::ALWAYS);
        first.is_some_and(|window| shift.is_there_from(window.extent.start))
    };
    let findings =
        reduced.filter(|_| shift.is_seen() && !was_never_sold_so()).map(|(path, what)| {
            let message = format!(
                "the running pass {what}; keep what players were sold, or accept this with a reason"
            );
            Finding::risk("paid-value-reduced", path, message)
        });
    findings.into_iter().collect()
}

/// The first way in which `new` gives less for some XP than `old`. A reward may move to an earlier
/// tier, or from the premium track to the free one.
fn reduction(old: &BattlePass, new: &BattlePass) -> Option<(String, String)> {
    let mut had = Earned::default();
    let mut has = Earned::default();
    for (index, tier) in old.tiers.iter().enumerate() {
        had.add(old, tier);
        new.tiers.get(index).inspect(|tier| has.add(new, tier));
        if let Some(what) = has.shortfall(&had, tier) {
            let path = if index < new.tiers.len() {
                format!("/spec/tiers/{index}")
            } else {
                "/spec/tiers".into()
            };
            return Some((path, format!("{what} by tier {}", index + 1)));
        }
    }
    let repeating = old.excess_xp.as_ref()?;
    let mut had = Earned::default();
    let mut has = Earned::default();
    had.add(old, repeating);
    new.excess_xp.as_ref().inspect(|tier| has.add(new, tier));
    Some((
        "/spec/excessXp".into(),
        format!("{} after the last tier", has.shortfall(&had, repeating)?),
    ))
}

/// What some tiers cost and give.
#[derive(Default)]
struct Earned<'a> {
    xp: u64,
    /// How many of each item the tiers give.
    items: BTreeMap<&'a Id, Quantities>,
}

#[derive(Clone, Copy, Default)]
struct Quantities {
    /// What every player gets.
    free: u64,
    /// What a buyer of the pass gets, the free track included.
    bought: u64,
}

impl<'a> Earned<'a> {
    fn add(&mut self, pass: &BattlePass, tier: &'a Tier) {
        self.xp += u64::from(pass.cost(tier).unwrap_or(0));
        for (rewards, is_free) in [(&tier.free, true), (&tier.premium, false)] {
            for reward in rewards {
                let Quantities { free, bought } = self.items.entry(&reward.item.id).or_default();
                *free += if is_free { reward.quantity.into() } else { 0 };
                *bought += u64::from(reward.quantity);
            }
        }
    }

    /// How these tiers give less than `before`, if they do. Only the items of the `latest` tier can
    /// have newly fallen short.
    fn shortfall(&self, before: &Self, latest: &Tier) -> Option<String> {
        if self.xp > before.xp {
            return Some(format!("asks {} XP in place of {}", self.xp, before.xp));
        }
        let mut items = latest.free.iter().chain(&latest.premium).map(|reward| &reward.item.id);
        let held = |earned: &Self, item| earned.items.get(item).copied().unwrap_or_default();
        let lost = items.find(|item| {
            let had = held(before, *item);
            let has = held(self, *item);
            has.free < had.free || has.bought < had.bought
        })?;
        Some(format!("gives less of item/{lost}"))
    }
}
