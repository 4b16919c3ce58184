//! Does all the costly work of previews, one job at a time and on a thread that gives way.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use manifests::preview::Preview;
use manifests::time::tzdb;
use manifests::{Finding, checks};
use projections::{Compiled, Environment, Stock};
use tokio::sync::{Mutex as Queue, OwnedMutexGuard};

use super::sight::{Basis, Sight};
use crate::delivery::feed::Edition;
use crate::delivery::prepared::{Form, Prepared};
use crate::delivery::require_known_audience;
use crate::http::Result;
use crate::log::keys::Signers;
use crate::{background, clock};

/// What nobody has asked for in this long is dropped.
pub const IDLE: Duration = Duration::from_secs(300);
const MOST_CHANGES: usize = 8;
const MOST_SNAPSHOTS: usize = 64;
/// About how many bytes the snapshots may take. The latest is kept whatever it takes.
const BUDGET: usize = 64 << 20;
const LANES: usize = 16;

#[derive(Default)]
pub struct Workshop {
    /// A job first queues in its token's lane, so that a flood from one token takes turns with
    /// the others.
    lanes: [Queue<()>; LANES],
    bench: Arc<Queue<()>>,
    changes: Mutex<Recent<Applied>>,
    snapshots: Mutex<Recent<Signed>>,
}

/// An environment with an open change applied, or why that is too large to compile.
#[derive(Clone)]
struct Applied {
    basis: Basis,
    outcome: Result<Arc<Environment>, Vec<Finding>>,
}

#[derive(Clone)]
struct Signed {
    basis: Basis,
    mark: Preview,
    edition: Edition,
    signers: Signers,
    prepared: Arc<Prepared>,
}

impl Workshop {
    /// The environment that `sight` shows.
    pub async fn environment(&self, sight: &Sight) -> Result<Arc<Environment>> {
        let Some(change) = sight.change.clone() else { return Ok(sight.published.clone()) };
        let basis = sight.basis();
        let known = || lock(&self.changes).find(|applied| applied.basis == basis);
        if let Some(applied) = known() {
            return Ok(applied.outcome?);
        }
        let turn = self.turn(sight).await;
        if let Some(applied) = known() {
            return Ok(applied.outcome?);
        }
        let published = sight.published.clone();
        let apply = move || {
            let edit = published.catalogue.pin_zones(&change.content.edit, tzdb::rules);
            let edit = published.catalogue.pin_ledgers(edit, clock::now());
            let environment = published.released(&edit, published.log_position);
            // An open change has not passed the checks that bound a snapshot.
            let faults = checks::too_large(&environment.catalogue, clock::now());
            if !faults.is_empty() {
                return Err(faults);
            }
            environment.catalogue.warm_up();
            Ok(Arc::new(environment))
        };
        let (outcome, _turn) = in_the_background(turn, apply).await;
        let mut changes = lock(&self.changes);
        changes.retain(|applied| applied.basis.change != basis.change);
        changes.add(Applied { basis, outcome: outcome.clone() }, MOST_CHANGES);
        Ok(outcome?)
    }

    /// The snapshot that `sight` shows to one audience.
    pub(super) async fn snapshot(
        &self,
        sight: &Sight,
        edition: &Edition,
        signers: Signers,
    ) -> Result<Arc<Prepared>> {
        let basis = sight.basis();
        let mark = sight.mark();
        let is_of_its_series = |signed: &Signed| {
            signed.basis.environment == basis.environment
                && signed.mark == mark
                && signed.edition == *edition
        };
        let is_up_to_date =
            |signed: &Signed| signed.basis == basis && Arc::ptr_eq(&signed.signers, &signers);
        let known = || {
            lock(&self.snapshots).find(|signed| {
                is_of_its_series(signed)
                    && is_up_to_date(signed)
                    && signed.prepared.serves(&sight.published, sight.at)
            })
        };
        if let Some(signed) = known() {
            return Ok(signed.prepared);
        }
        let environment = self.environment(sight).await?;
        require_known_audience(&environment, &edition.viewpoint)?;
        let turn = self.turn(sight).await;
        if let Some(signed) = known() {
            return Ok(signed.prepared);
        }

        let at = sight.at;
        let previous = lock(&self.snapshots).find(is_of_its_series).map(|signed| signed.prepared);
        let shared = lock(&self.snapshots).find(|signed| {
            signed.basis == basis && signed.prepared.text.compiled.stock().is_for(&environment, at)
        });
        let compile = {
            let Edition { viewpoint, language } = edition.clone();
            let mark = mark.clone();
            let signers = signers.clone();
            move || {
                let stock = match shared {
                    Some(signed) => signed.prepared.text.compiled.stock().clone(),
                    None => {
                        let earlier = previous.as_ref().map(|known| &**known.text.compiled.stock());
                        Stock::new(&environment, at, earlier).into()
                    }
                };
                let compiled =
                    Compiled::from_stock(stock, &environment, at, &viewpoint, language.as_ref());
                let compiled = compiled.marked_as(&mark);
                Arc::new(Prepared::new(&environment, compiled, &signers, previous.as_deref()))
            }
        };
        let (prepared, _turn) = in_the_background(turn, compile).await;
        let mut snapshots = lock(&self.snapshots);
        snapshots.retain(|signed| !is_of_its_series(signed) || is_up_to_date(signed));
        let edition = edition.clone();
        let signed = Signed { basis, mark, edition, signers, prepared: prepared.clone() };
        snapshots.add(signed, MOST_SNAPSHOTS);
        snapshots.trim_to_the_budget();
        Ok(prepared)
    }

    /// Makes the body of `form`, which `prepared` then keeps.
    pub(super) async fn make_body(&self, sight: &Sight, prepared: Arc<Prepared>, form: Form) {
        let turn = self.turn(sight).await;
        if prepared.body(form).is_none() {
            in_the_background(turn, move || prepared.make_body(form)).await;
            lock(&self.snapshots).trim_to_the_budget();
        }
    }

    pub fn drop_what_is_idle(&self) {
        lock(&self.changes).drop_what_is_idle();
        lock(&self.snapshots).drop_what_is_idle();
    }

    async fn turn(&self, sight: &Sight) -> Turn {
        let _lane = self.lanes[(sight.token.0 % LANES as u64) as usize].lock().await;
        self.bench.clone().lock_owned().await
    }
}

type Turn = OwnedMutexGuard<()>;

/// The work holds the turn, since it goes on even if its caller hangs up. The caller gets the turn
/// back, to store the result before the next in the queue looks for it.
async fn in_the_background<T: Send + 'static>(
    turn: Turn,
    work: impl FnOnce() -> T + Send + 'static,
) -> (T, Turn) {
    background::run(move || (work(), turn)).await
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A few results, the most recently used first.
struct Recent<T>(VecDeque<Kept<T>>);

struct Kept<T> {
    item: T,
    used_at: Instant,
}

// Derived, this would ask `T` to be `Default`.
impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T: Clone> Recent<T> {
    fn find(&mut self, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
        let place = self.0.iter().position(|kept| is_wanted(&kept.item))?;
        let item = self.0.remove(place)?.item;
        self.0.push_front(Kept { item: item.clone(), used_at: Instant::now() });
        Some(item)
    }

    fn add(&mut self, item: T, most: usize) {
        self.0.push_front(Kept { item, used_at: Instant::now() });
        self.0.truncate(most);
    }

    fn retain(&mut self, should_stay: impl Fn(&T) -> bool) {
        self.0.retain(|kept| should_stay(&kept.item));
    }

    fn drop_what_is_idle(&mut self) {
        self.0.retain(|kept| kept.used_at.elapsed() < IDLE);
    }
}

impl Recent<Signed> {
    fn trim_to_the_budget(&mut self) {
        let mut weight = 0;
        let within = self.0.iter().take_while(|kept| {
            weight += kept.item.prepared.weight();
            weight <= BUDGET
        });
        let within = within.count();
        self.0.truncate(within.max(1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_used_least_recently_makes_room() {
        let mut recent = Recent::default();
        recent.add("first", 2);
        recent.add("second", 2);
        recent.find(|item| *item == "first");
        recent.add("third", 2);
        assert_eq!(recent.0.iter().map(|kept| kept.item).collect::<Vec<_>>(), ["third", "first"]);
    }
}
