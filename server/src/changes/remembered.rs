//! Remembers what the checks found in a change, so that reading it or commenting on it does not run
//! them again. Submitting, scheduling and publishing always do.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use decisions::{Assessment, Basis, Context, FINDINGS_LAST, Groundwork, Work};
use projections::{Change, Environment};

const MOST_CHANGES: usize = 256;

/// Findings also depend on the time, so they are kept for only this many times as long as they took
/// to find, and at least a second.
const LIFETIME_FACTOR: u32 = 50;

/// A change on a release, and the time that it is scheduled for.
type Key = (Basis, Option<manifests::time::Instant>);

struct Remembered {
    groundwork: Arc<Groundwork>,
    /// None while the checks are still running.
    until: Option<Instant>,
}

static REMEMBERED: LazyLock<Mutex<HashMap<Key, Remembered>>> = LazyLock::new(Mutex::default);

/// What the rules say of `change` as things stand. Callers that come together run the checks once.
pub fn assessment(cx: Context, change: &Change, environment: &Environment) -> Assessment {
    if !change.state.is_open() {
        return Assessment::default();
    }
    let began = Instant::now();
    let key = key_of(change, environment);
    let groundwork = groundwork_for(key);
    let assessment = Context { work: Work::Noting(&groundwork), ..cx }.assess(change, environment);
    let longest = FINDINGS_LAST.to_std().unwrap_or_default();
    let lifetime = (began.elapsed() * LIFETIME_FACTOR).clamp(Duration::from_secs(1), longest);
    if let Some(remembered) = lock().get_mut(&key) {
        remembered.until.get_or_insert(began + lifetime);
    }
    assessment
}

/// Whether [`assessment`] would run no checks.
pub fn is_known(change: &Change, environment: &Environment) -> bool {
    let is_known = |known: &Remembered| known.is_fresh() && known.groundwork.has_findings();
    !change.state.is_open() || lock().get(&key_of(change, environment)).is_some_and(is_known)
}

fn groundwork_for(key: Key) -> Arc<Groundwork> {
    let mut all = lock();
    if let Some(known) = all.get(&key).filter(|known| known.is_fresh()) {
        return known.groundwork.clone();
    }
    all.retain(|_, known| known.is_fresh());
    if all.len() >= MOST_CHANGES {
        all.clear();
    }
    let groundwork = Arc::<Groundwork>::default();
    all.insert(key, Remembered { groundwork: groundwork.clone(), until: None });
    groundwork
}

impl Remembered {
    fn is_fresh(&self) -> bool {
        self.until.is_none_or(|until| Instant::now() < until)
    }
}

fn key_of(change: &Change, environment: &Environment) -> Key {
    (Basis::of(change, environment), change.appointment.as_ref().map(|appointment| appointment.at))
}

fn lock() -> MutexGuard<'static, HashMap<Key, Remembered>> {
    REMEMBERED.lock().unwrap_or_else(PoisonError::into_inner)
}
