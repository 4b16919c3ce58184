//! A season keeps the ranks that it was played under, and pays what it promised.

use std::collections::{BTreeMap, HashMap};

use chrono::TimeDelta;

use super::overridden::Shift;
use super::{Scope, Step};
use crate::kinds::{Ladder, Rank};
use crate::time::Span;
use crate::{Catalogue, Finding, Id, Kind, Manifest, Ref, listed};

/// How many of each item a rank earns.
type Pay<'a> = BTreeMap<&'a Id, u64>;

/// A ladder as it stands in one season.
struct Terms<'a> {
    /// The top rank is the last.
    ranks: Vec<Rank>,
    ranks_path: String,
    /// What each rank earns, by the rank's id.
    pay: HashMap<&'a Id, Pay<'a>>,
}

impl<'a> Terms<'a> {
    fn of(ladder: &'a Ladder, season: &Manifest) -> Self {
        let season = &season.reference.id;
        let mut pay: HashMap<_, Pay> = HashMap::new();
        for earned in ladder.rewards.iter().filter(|earned| earned.season.id == *season) {
            for reward in &earned.rewards {
                let of_rank = pay.entry(&earned.rank).or_default();
                *of_rank.entry(&reward.item.id).or_default() += u64::from(reward.quantity);
            }
        }
        let ranks_path = match ladder.own_ranks_index(season) {
            Some(index) => format!("/spec/seasonRanks/{index}/ranks"),
            None => "/spec/ranks".into(),
        };
        Self { ranks: ladder.all_ranks_in(Some(season)), ranks_path, pay }
    }

    /// Whether `ladder`, whose terms these are, counts in the season of `span`.
    fn are_played(&self, ladder: &Manifest, span: Span, catalogue: &Catalogue) -> bool {
        !self.pay.is_empty()
            || catalogue.is_always_available(ladder)
            || catalogue.first_window(ladder, span).is_some()
    }

    fn pay_of(&self, rank: &Rank) -> &Pay<'a> {
        const NOTHING: &Pay = &Pay::new();
        self.pay.get(&rank.id).unwrap_or(NOTHING)
    }

    /// The first rank that `new` drops, asks a higher rating for, or gives to fewer players.
    fn raised_in(&self, new: &Self) -> Option<String> {
        self.ranks.iter().find_map(|old| match Rank::height(&new.ranks, &old.id) {
            None => Some(format!("drops the rank {}", old.id)),
            // Every rating reaches the lowest rank, whatever its minRating.
            Some(0) => None,
            Some(height) => {
                let from = old.min_rating;
                let Rank { min_rating: to, best, .. } = new.ranks[height];
                if let Some(best) = best.filter(|best| old.best.is_none_or(|had| *best < had)) {
                    return Some(format!("limits {} to the best {best}", old.id));
                }
                (from < to).then(|| format!("raises {} from {from} to {to}", old.id))
            }
        })
    }

    /// The first rating that earns less in `new`. Adding a rank that pays nothing also lowers a
    /// reward.
    fn lowered_in(&self, new: &Terms) -> Option<String> {
        let edges = || self.ranks.iter().chain(&new.ranks);
        let mut positions =
            [None].into_iter().chain(edges().filter_map(|edge| edge.best.map(Some)));
        positions.find_map(|position| {
            edges().find_map(|edge| {
                let rating = edge.min_rating;
                let had = self.pay_of(Rank::held(&self.ranks, rating, position)?);
                let has = new.pay_of(Rank::held(&new.ranks, rating, position)?);
                let item = shortfall(has, had)?;
                let place =
                    position.map(|place| format!(" in position {place}")).unwrap_or_default();
                Some(format!("gives less of item/{item} for a rating of {rating}{place}"))
            })
        })
    }

    fn ranks_like(&self, other: &Terms) -> bool {
        Rank::sort_alike(&self.ranks, &other.ranks)
    }
}

/// An item of which `pay` holds less than `other`.
fn shortfall<'a>(pay: &Pay, other: &Pay<'a>) -> Option<&'a Id> {
    let is_short = |(item, count): &(&&Id, &u64)| pay.get(**item).is_none_or(|own| own < *count);
    other.iter().find(is_short).map(|(item, _)| *item)
}

/// A season with its dates.
struct Dated<'a> {
    season: &'a Manifest,
    span: Span,
}

fn seasons(catalogue: &Catalogue) -> impl Iterator<Item = Dated<'_>> {
    catalogue.all(Kind::Season).filter_map(|season| {
        let extent = catalogue.first_window(season, Span::ALWAYS)?.extent;
        let span = Span { from: extent.start, to: extent.end.unwrap_or(Span::ALWAYS.to) };
        Some(Dated { season, span })
    })
}

/// What a change does to the seasons that have begun, on each ladder that it alters or removes.
pub(super) fn promises(step: &Step) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (reference, after) in step.edit.entries() {
        let Some(before) = step.before.get(reference) else { continue };
        let Some(old) = before.spec_as::<Ladder>() else { continue };
        let new = after.and_then(Manifest::spec_as::<Ladder>);
        let mut rewritten = Vec::new();
        for Dated { season, span } in
            seasons(step.before).filter(|dated| dated.span.from <= step.now)
        {
            let old = Terms::of(old, season);
            let was_played = old.are_played(before, span, step.before);
            let is_over = span.to <= step.now;
            if !was_played || is_over && step.after.get(&season.reference).is_none() {
                continue;
            }
            let new = new.map(|new| Terms::of(new, season));
            if is_over && new.as_ref().is_some_and(|new| !new.ranks_like(&old)) {
                rewritten.push(season);
            } else {
                let risk = broken_promise(season, is_over, &old, new.as_ref());
                findings.extend(risk.map(|risk| risk.about(reference).with(&season.reference)));
            }
        }
        findings.extend(ranks_rewritten(reference, &rewritten));
    }
    findings
}

/// What an override does to the seasons that have begun by the time that it applies.
pub(super) fn promises_shifted(shift: &Shift) -> Vec<Finding> {
    let Some((old, new)) = shift.old.spec_as().zip(shift.new.spec_as()) else { return Vec::new() };
    let catalogue = &shift.overrides.catalogue;
    let mut findings = Vec::new();
    let mut rewritten = Vec::new();
    for Dated { season, span } in seasons(catalogue) {
        let [old, new] = [old, new].map(|ladder| Terms::of(ladder, season));
        if old.ranks_like(&new) && old.pay == new.pay
            || !old.are_played(shift.plain(), span, catalogue)
        {
            continue;
        }
        // A season that ends under an override was played under it, so outlasting it rewrites nothing.
        let last_second = Span { from: span.to - TimeDelta::seconds(1), ..span };
        // A switch may be started only once the season is over.
        let is_there_at_the_end =
            shift.applies_in(last_second) && !shift.sources().any(Manifest::is_a_switch);
        let is_over = shift.applies_in(Span::after(span.to)) && !is_there_at_the_end;
        if is_over && !new.ranks_like(&old) {
            rewritten.push(season);
        } else if is_over || shift.applies_in(span) && !shift.is_there_from(span.from) {
            let risk = broken_promise(season, is_over, &old, Some(&new));
            findings.extend(risk.map(|risk| risk.with(&season.reference)));
        }
    }
    findings.extend(ranks_rewritten(&shift.plain().reference, &rewritten));
    findings
}

fn ranks_rewritten(ladder: &Ref, seasons: &[&Manifest]) -> Option<Finding> {
    seasons.first()?;
    let message = format!(
        "a finished season keeps the ranks that it had, and the change moves those of {}; \
         keep them under seasonRanks",
        listed(seasons.iter().map(|season| &season.name), "and")
    );
    let related = seasons.iter().map(|season| season.reference.clone()).collect();
    let finding = Finding::error(Ladder::RANKS_REWRITTEN, "/spec/ranks", message);
    Some(Finding { related, ..finding.about(ladder) })
}

fn broken_promise(
    season: &Manifest,
    is_over: bool,
    old: &Terms,
    new: Option<&Terms>,
) -> Option<Finding> {
    let name = &season.name;
    if let Some(new) = new
        && let Some(what) = old.raised_in(new)
    {
        let message = format!(
            "{name} is running, and the change {what}; keep this season's ranks, or accept this with a reason"
        );
        return Some(Finding::risk(Ladder::RANK_RAISED, &new.ranks_path, message));
    }
    let (path, what) = match new {
        Some(new) => ("/spec/rewards", old.lowered_in(new)?),
        None if old.pay.is_empty() => return None,
        None => ("", "removes this ladder with its rewards".into()),
    };
    let state = if is_over { "is over" } else { "is running" };
    let message = format!(
        "{name} {state}, and the change {what}; keep what players were promised, or accept this with a reason"
    );
    Some(Finding::risk("rank-reward-reduced", path, message))
}

/// Warns of a rank that earns less than one below it. A rank earns only its own rewards, so
/// climbing could cost a player. Rewards of different items cannot be compared, so they pass.
pub(super) fn higher_pays_less(scope: Scope) -> Vec<Finding> {
    let Scope { catalogue, now, .. } = scope;
    let mut findings = Vec::new();
    for (manifest, ladder) in scope.of_kind::<Ladder>() {
        for Dated { season, .. } in seasons(catalogue).filter(|dated| now < dated.span.to) {
            let terms = Terms::of(ladder, season);
            let Some((higher, lower)) = first_inversion(&terms) else { continue };
            let message = format!(
                "in {}, {} earns less than {} below it; a rank earns only its own rewards, so give it at least as much",
                season.name, higher.id, lower.id
            );
            let finding = Finding::warning("higher-rank-pays-less", "/spec/rewards", message);
            findings.push(finding.about(&manifest.reference).with(&season.reference));
        }
    }
    findings
}

/// The lowest rank that pays less than a rank below it, and that lower rank.
fn first_inversion<'a>(terms: &'a Terms) -> Option<(&'a Rank, &'a Rank)> {
    if terms.pay.is_empty() {
        return None;
    }
    terms.ranks.iter().enumerate().find_map(|(height, higher)| {
        let own = terms.pay_of(higher);
        let pays_more = |lower: &&Rank| {
            let theirs = terms.pay_of(lower);
            shortfall(own, theirs).is_some() && shortfall(theirs, own).is_none()
        };
        Some((higher, terms.ranks[..height].iter().rfind(pays_more)?))
    })
}
