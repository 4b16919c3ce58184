//! A ladder's rules, rewards and figures as people read them.

use manifests::kinds::{Decay, Ladder, Rank, Reward, SoftReset};
use manifests::{Id, Ref, counted, listed};

/// A sentence for each rule that the ladder has.
pub fn rules(ladder: &Ladder) -> Vec<String> {
    let decay = ladder.decay.as_ref().map(|Decay { from_rank, idle_days, rating_per_day }| {
        let ranks = ladder.all_ranks_in(None);
        let lowest = ranks.iter().find(|rank| rank.id == *from_rank);
        let from_rank = lowest.map_or(from_rank.as_str(), Rank::label);
        let idle = counted(*idle_days, "day");
        format!(
            "{from_rank} and above lose {rating_per_day} rating a day after {idle} without a match."
        )
    });
    let reset = ladder.soft_reset.as_ref().map(|SoftReset { toward, factor }| {
        let part = ((1.0 - factor) * 1000.0).round() / 10.0;
        format!("Between seasons, ratings move {part}% of the way to {toward}.")
    });
    let claims = ladder.claim_days.map(|days| {
        format!("Rewards can be claimed for {} after the season.", counted(days, "day"))
    });
    decay.into_iter().chain(reset).chain(claims).collect()
}

/// What it takes to hold `rank`: "1500", or "2200, if among the best 500".
pub fn threshold(rank: &Rank) -> String {
    match rank.best {
        Some(best) => format!("{}, if among the best {}", rank.min_rating, grouped(best.into())),
        None => rank.min_rating.to_string(),
    }
}

/// What each rank earns in `season`, lowest first. An item that `name` withholds is left out.
pub fn rewards(
    ladder: &Ladder,
    season: Option<&Id>,
    name: impl Fn(&Ref) -> Option<String>,
) -> Vec<String> {
    let told = |Reward { item, quantity }: &Reward| {
        let name = name(&item.to_ref())?;
        Some(if *quantity == 1 {
            name
        } else {
            format!("{} × {name}", grouped((*quantity).into()))
        })
    };
    let earned = |rank: &Id| {
        let own = ladder
            .rewards
            .iter()
            .filter(|prize| prize.rank == *rank && Some(&prize.season.id) == season);
        listed(own.flat_map(|prize| &prize.rewards).filter_map(told), "and")
    };
    ladder.all_ranks_in(season).iter().map(|rank| earned(&rank.id)).collect()
}

/// "12,345".
pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// "12,345 players".
pub fn players(count: u64) -> String {
    format!("{} player{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// "12.3%". A rank that has anyone in it never reads as empty.
pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.0005 { "<0.1%".into() } else { format!("{:.1}%", share * 100.0) }
}

/// A change of share in percentage points: "+1.2", "−0.3" or "0.0".
pub fn points(change: f64) -> String {
    let points = (change * 1000.0).round() / 10.0;
    let sign = if points > 0.0 {
        "+"
    } else if points < 0.0 {
        "−"
    } else {
        ""
    };
    format!("{sign}{:.1}", points.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_rounded_without_misleading() {
        assert_eq!([1, 1_002_030].map(players), ["1 player", "1,002,030 players"]);
        assert_eq!([0.0, 0.0001, 0.1234].map(percent), ["0.0%", "<0.1%", "12.3%"]);
        assert_eq!([0.012, -0.0001, -0.003].map(points), ["+1.2", "0.0", "−0.3"]);
    }
}
