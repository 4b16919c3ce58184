//! Finds a reward that is worth too much, even if it has no peers, or they share its mistake.

use crate::Kind;
use crate::catalogue::totals::{Supply, Totals};

/// Less than this of anything is judged by its peers alone, since games count in ones and in thousands.
const SMALLEST_SUSPECT: u64 = 1000;

/// With nothing to compare it with, this much is a risk.
const SUSPECT_ALONE: u64 = 5000;

/// What makes `quantity` of `item` too much for a reward of this `kind`, as a clause that follows "where".
pub(super) fn excess(kind: Kind, item: &str, quantity: u64, totals: &Totals) -> Option<String> {
    let most_packs = match kind {
        // Every player gets these for nothing.
        Kind::Gift | Kind::Goal => 1,
        // These are paid for, won or played for.
        Kind::Dlc | Kind::Event | Kind::LootTable => 4,
        _ => return None,
    };
    if quantity < SMALLEST_SUSPECT {
        return None;
    }
    if let Some(Spread { median, largest }) = Spread::of(totals, item, Supply::SoldForMoney) {
        return if quantity > largest.saturating_mul(most_packs) {
            Some(format!("the largest offer sells {largest} for money"))
        } else {
            (quantity / 10 >= median).then(|| format!("a typical offer sells {median} for money"))
        };
    }
    // An event's rewards are among the figures that the rest would compare them with.
    if kind == Kind::Event {
        return None;
    }
    match Spread::of(totals, item, Supply::Elsewhere) {
        Some(Spread { median, .. }) => (quantity / 10 >= median)
            .then(|| format!("its other rewards and prices are typically {median}")),
        None => (quantity >= SUSPECT_ALONE)
            .then(|| "no offer or other reward shows what that is worth".into()),
    }
}

struct Spread {
    /// If two are in the middle, the lower.
    median: u64,
    largest: u64,
}

impl Spread {
    fn of(totals: &Totals, item: &str, supply: Supply) -> Option<Self> {
        let counted = totals.quantities_of(item, supply)?;
        let count: usize = counted.values().sum();
        let mut so_far = 0;
        let (median, _) = counted.iter().find(|(_, times)| {
            so_far += **times;
            2 * so_far >= count
        })?;
        Some(Self { median: *median, largest: counted.get_max()?.0 })
    }
}
