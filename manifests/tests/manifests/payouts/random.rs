//! Random edits of a running pass, against players who are paid at random moments.

use almanac_manifests::Digest;

use super::*;

const ITEMS: [&str; 2] = ["gems", "coins"];
const TIERS: usize = 5;

/// A pass, as the quantity of each item in each place. Even places are free, and odd ones premium.
type Grid = [[u64; TIERS * 2]; 2];

struct Dice(Digest);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = Digest::of(self.0.0);
        usize::from(self.0.0[0]) % bound
    }
}

fn pass_of(grid: &Grid) -> Manifest {
    let rewards = |place: usize| -> Vec<Value> {
        let given = ITEMS.iter().zip(grid).filter(|(_, row)| row[place] > 0);
        given.map(|(item, row)| json!({ "item": item, "quantity": row[place] })).collect()
    };
    let tier = |tier: usize| json!({ "free": rewards(tier * 2), "premium": rewards(tier * 2 + 1) });
    pass_with(json!({ "tiers": (0..TIERS).map(tier).collect::<Vec<_>>() }))
}

fn alter(grid: &mut Grid, dice: &mut Dice) {
    let row = &mut grid[dice.below(2)];
    let one = dice.below(row.len());
    let other = dice.below(row.len());
    let amount = 25 * (1 + dice.below(4) as u64);
    match dice.below(6) {
        0 => row.swap(one, other),
        1 => row[one] += amount,
        2 => row[one] = row[one].saturating_sub(amount),
        3 => row[one] = 0,
        4 => row.rotate_right(2),
        // This splits a reward, or merges two.
        _ => {
            let moved = row[one].min(amount);
            row[one] -= moved;
            row[other] += moved;
        }
    }
}

/// A newcomer never gets more than the pass shows, and gets all of it by the last tier.
fn check_a_newcomer(game: &Catalogue, tier: usize, premium: bool, seed: u8) {
    let progress = progress_at(RUNNING, game, 100 * tier as u64, premium);
    let mut wallet = Wallet::default();
    wallet.collect(progress.payouts);
    for item in ITEMS.map(id) {
        let awards = progress.rewards.iter().filter(|award| award.item == item);
        let shown: u64 = awards.map(|award| award.quantity).sum();
        let paid = wallet.items.get(&item).copied().unwrap_or(0);
        assert!(paid == shown || paid < shown && tier < TIERS, "seed {seed}: {paid} of {shown}");
    }
}

#[test]
fn nobody_is_paid_more_than_one_version_of_the_pass_offers() {
    for seed in 0..20_u8 {
        let mut dice = Dice(Digest::of([seed]));
        let mut versions = vec![[[100, 100, 0, 50, 100, 0, 25, 0, 0, 200]; 2]];
        let mut game = after(&[pass_of(&versions[0])]);
        let mut veteran = Wallet::default();
        let mut players: [(usize, bool, Wallet); 4] = Default::default();
        for _ in 0..25 {
            veteran.collect(progress_at(RUNNING, &game, 10_000, true).payouts);
            let (tier, premium, wallet) = &mut players[dice.below(4)];
            *tier = TIERS.min(*tier + dice.below(2));
            *premium |= dice.below(6) == 0;
            wallet.collect(progress_at(RUNNING, &game, 100 * *tier as u64, *premium).payouts);
            check_a_newcomer(&game, 1 + dice.below(TIERS), dice.below(2) == 0, seed);

            for (row, item) in ITEMS.map(id).iter().enumerate() {
                let most = versions.iter().map(|grid| grid[row].iter().sum::<u64>()).max().unwrap();
                let paid = |wallet: &Wallet| wallet.items.get(item).copied().unwrap_or(0);
                assert_eq!(paid(&veteran), most, "seed {seed}");
                assert!(players.iter().all(|(_, _, wallet)| paid(wallet) <= most), "seed {seed}");
            }

            let mut next = versions[versions.len() - 1];
            match dice.below(8) {
                0 => next = versions[dice.below(versions.len())],
                1 => game = published_at(RUNNING, &game, &[], &["battlePass/p"]),
                _ => {}
            }
            for _ in 0..dice.below(4) {
                alter(&mut next, &mut dice);
            }
            game = published_at(RUNNING, &game, &[pass_of(&next)], &[]);
            versions.push(next);
        }
    }
}
