//! Finds a reward that is worth too much, even if it has no peers, or they share its mistake.

use rust_decimal::Decimal;

use crate::Kind;
use crate::catalogue::totals::{Supply, Totals};

/// Less than this of anything is judged by its peers alone, since games count in ones and in thousands.
const SMALLEST_SUSPECT: u64 = 1000;

/// Of an item that is not sold for money, this much is a risk unless the catalogue has as much elsewhere.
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
        Some(Spread { median, .. }) if quantity / 10 >= median => {
            Some(format!("its other rewards and prices are typically {median}"))
        }
        Some(Spread { largest, .. }) => (quantity >= SUSPECT_ALONE
            && quantity > largest.saturating_mul(most_packs))
        .then(|| format!("no other reward or price is more than {largest}")),
        None => (quantity >= SUSPECT_ALONE)
            .then(|| "no offer or other reward shows what that is worth".into()),
    }
}

/// Whether a quantity is harmless, however far it is from the `usual` one of its peers. A daily gift and
/// compensation are peers, and neither is a mistake.
pub(super) fn is_modest(
    kind: Kind,
    item: &str,
    quantity: u64,
    usual: Decimal,
    totals: &Totals,
) -> bool {
    let sold = || Spread::of(totals, item, Supply::SoldForMoney);
    matches!(kind, Kind::Gift | Kind::Goal)
        && (Decimal::from(quantity) < usual || sold().is_some_and(|sold| quantity <= sold.median))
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
