//! A rule's answer in words.

use std::collections::{BTreeMap, BTreeSet};

use manifests::rules::*;
use manifests::{Catalogue, Id, Kind, Ref, listed};
use serde::Deserialize;
use serde_json::Value;

use crate::changes::sentence;

pub fn title(rule: Rule) -> &'static str {
    match rule {
        Rule::PassProgress => "Pass progress",
        Rule::RankDecay => "Rank decay",
        Rule::Rank => "Rank",
        Rule::MatchFairness => "Match fairness",
        Rule::QuickPlay => "Quick play",
        Rule::NewsFeed => "News feed",
        Rule::GoalProgress => "Goal progress",
        Rule::Purchase => "Purchase",
        Rule::LootRoll => "Loot roll",
        Rule::LootOdds => "Loot odds",
        Rule::GiftClaim => "Gift claim",
        Rule::ModeGate => "Mode gate",
        Rule::ModeTransition => "Mode transition",
        Rule::LocalPlay => "Local play",
    }
}

/// The verdict and its details, or `None` if `answer` does not have this rule's shape.
pub fn in_words(
    rule: Rule,
    answer: &Value,
    catalogue: &Catalogue,
) -> Option<(String, Vec<String>)> {
    let either = |yes: bool, this: &str, that: &str| String::from(if yes { this } else { that });
    Some(match rule {
        Rule::PassProgress => {
            let Progress { tier, xp_into_tier, xp_to_next, rewards, claim_until, .. } =
                read(answer)?;
            let next = match xp_to_next {
                Some(xp) => format!("{xp_into_tier} XP towards the next, with {xp} to go."),
                None => format!("The pass is complete, with {xp_into_tier} XP to spare."),
            };
            (
                format!("Tier {tier}"),
                [next]
                    .into_iter()
                    .chain(earned(&rewards, catalogue))
                    .chain(claim_until.map(deadline))
                    .collect(),
            )
        }
        Rule::RankDecay => {
            let RatingLoss { decays, rating_lost } = read(answer)?;
            let lost = decays.then(|| format!("{} rating is lost in all.", rounded(rating_lost)));
            (either(decays, "The rating decays", "No decay"), lost.into_iter().collect())
        }
        Rule::Rank => {
            let Standing { name, rewards, claim_until, after_reset, .. } = read(answer)?;
            let reset = format!("The next season starts at {}.", rounded(after_reset));
            (
                name,
                earned(&rewards, catalogue)
                    .into_iter()
                    .chain(claim_until.map(deadline))
                    .chain([reset])
                    .collect(),
            )
        }
        Rule::MatchFairness => {
            let Fairness { expected, fair } = read(answer)?;
            let score = format!("The player’s expected score is {:.1}%.", expected * 100.0);
            (either(fair, "A fair match", "Not a fair match"), vec![score])
        }
        Rule::LootRoll => super::loot::roll(&read(answer)?, catalogue),
        Rule::LootOdds => super::loot::odds(&read(answer)?, catalogue),
        Rule::QuickPlay => match read::<Pick>(answer)?.mode {
            Some(mode) => {
                (name(catalogue, Kind::Mode, &mode), vec!["This seed draws that mode.".into()])
            }
            None => ("No mode".into(), vec!["No enabled entry with a weight is available.".into()]),
        },
        Rule::NewsFeed => {
            let Feed { news } = read(answer)?;
            let verdict = manifests::counted(news.len(), "news item");
            (verdict, news.into_iter().map(|story| story.headline).collect())
        }
        Rule::GoalProgress => {
            let GoalStanding { reached, milestones, claimable, rewards, .. } = read(answer)?;
            let next = milestones.get(reached).map(|next| {
                format!("The next is {}, at {}.", next.name, crate::passes::grouped(next.threshold))
            });
            let closed = (!claimable).then(|| "Nothing can be claimed at that moment.".to_owned());
            let details = [next, earned(&rewards, catalogue), closed].into_iter().flatten();
            (format!("{reached} of {} reached", milestones.len()), details.collect())
        }
        Rule::Purchase => super::purchases::in_words(&read(answer)?, catalogue),
        Rule::GiftClaim => super::gifts::in_words(read(answer)?, catalogue),
        Rule::ModeGate => {
            let Gate { enabled, reason } = read(answer)?;
            (either(enabled, "Enabled", "Not enabled"), vec![sentence(&reason)])
        }
        Rule::ModeTransition => {
            let Transition { result, plugin } = read(answer)?;
            let (verdict, why) = match result {
                TransitionResult::Succeeded => ("The switch succeeds", None),
                TransitionResult::AlreadyActive => ("Already active", None),
                TransitionResult::UnknownMode => {
                    ("Unknown mode", Some("Game servers do not know of it at that moment."))
                }
                TransitionResult::Blocked => {
                    ("Blocked", Some("The mode is gated, stopped or outside its windows."))
                }
            };
            let plugin = plugin.map(|plugin| format!("Its plugin is {plugin}."));
            (verdict.into(), why.map(String::from).into_iter().chain(plugin).collect())
        }
        Rule::LocalPlay => {
            let Allowance { allowed, reason } = read(answer)?;
            (either(allowed, "Allowed", "Not allowed"), vec![sentence(&reason)])
        }
    })
}

/// The items that `answer` rewards, whose names `in_words` looks for in its catalogue.
pub fn items_rewarded(answer: &Value) -> BTreeSet<Ref> {
    match answer {
        Value::Array(entries) => entries.iter().flat_map(items_rewarded).collect(),
        Value::Object(fields) => {
            let own = read(&answer["item"]).map(|id| Ref { kind: Kind::Item, id });
            fields.values().flat_map(items_rewarded).chain(own).collect()
        }
        _ => BTreeSet::new(),
    }
}

fn read<'a, T: Deserialize<'a>>(answer: &'a Value) -> Option<T> {
    T::deserialize(answer).ok()
}

/// A sentence that lists each rewarded item once, with its total.
fn earned(rewards: &[Award], catalogue: &Catalogue) -> Option<String> {
    let mut totals = BTreeMap::<_, u128>::new();
    for Award { item, quantity } in rewards {
        *totals.entry(item).or_default() += u128::from(*quantity);
    }
    let items = totals.into_iter().map(|(item, total)| match name(catalogue, Kind::Item, item) {
        name if total == 1 => name,
        name => format!("{total} × {name}"),
    });
    (!rewards.is_empty()).then(|| format!("It earns {}.", listed(items, "and")))
}

fn deadline(until: manifests::time::Instant) -> String {
    format!("Claims end on {}.", until.format("%-d %B %Y at %H:%M UTC"))
}

fn name(catalogue: &Catalogue, kind: Kind, id: &Id) -> String {
    catalogue.name_of(&Ref { kind, id: id.clone() })
}

fn rounded(rating: f64) -> f64 {
    (rating * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_item_that_several_tiers_give_is_told_once() {
        let award = |item, quantity| json!({ "item": item, "quantity": quantity });
        let rewards = [award("coin", 100), award("hat", 1), award("coin", 50)];
        let answer = json!({ "tier": 3, "xpIntoTier": 20, "xpToNext": null, "rewards": rewards });
        let (verdict, details) =
            in_words(Rule::PassProgress, &answer, &Catalogue::default()).unwrap();
        assert_eq!(verdict, "Tier 3");
        assert_eq!(
            details,
            [
                "The pass is complete, with 20 XP to spare.",
                "It earns 150 × item/coin and item/hat."
            ]
        );
    }
}
