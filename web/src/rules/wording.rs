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
            let Progress { tier, xp_into_tier, xp_to_next, rewards } = read(answer)?;
            let next = match xp_to_next {
                Some(xp) => format!("{xp_into_tier} XP towards the next, with {xp} to go."),
                None => format!("The pass is complete, with {xp_into_tier} XP to spare."),
            };
            (
                format!("Tier {tier}"),
                [next].into_iter().chain(earned(&rewards, catalogue)).collect(),
            )
        }
        Rule::RankDecay => {
            let RatingLoss { decays, rating_lost } = read(answer)?;
            let lost = decays.then(|| format!("{} rating is lost in all.", rounded(rating_lost)));
            (either(decays, "The rating decays", "No decay"), lost.into_iter().collect())
        }
        Rule::Rank => {
            let Standing { rank, rewards, after_reset } = read(answer)?;
            let reset = format!("The next season starts at {}.", rounded(after_reset));
            (rank.to_string(), earned(&rewards, catalogue).into_iter().chain([reset]).collect())
        }
        Rule::MatchFairness => {
            let Fairness { expected, fair } = read(answer)?;
            let score = format!("The player’s expected score is {:.1}%.", expected * 100.0);
            (either(fair, "A fair match", "Not a fair match"), vec![score])
        }
        Rule::QuickPlay => match read::<Pick>(answer)?.mode {
            Some(mode) => {
                (name(catalogue, Kind::Mode, &mode), vec!["This seed draws that mode.".into()])
            }
            None => ("No mode".into(), vec!["No enabled entry with a weight is available.".into()]),
        },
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
    let rewards: Vec<Award> = read(&answer["rewards"]).unwrap_or_default();
    rewards.into_iter().map(|award| Ref { kind: Kind::Item, id: award.item }).collect()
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
