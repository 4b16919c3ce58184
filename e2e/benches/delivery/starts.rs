//! How long a node takes to start on a log of 1,000,000 events, against one of 100,000.
//!
//! A restart loads a saved state. In use it also folds up to 4 MB of events after that, however long the log is.

use std::time::Instant;

use events::store;
use projections::State;
use sqlx::PgPool;

use crate::shared::{Cost, Log, peak_of};
use crate::support::{Almanac, almanac, assert_says, eventually, said};
use crate::{in_turns, print_row};

pub fn run() {
    let [large, small] = [1_000_000, 100_000].map(with_a_log_of);
    for (work, has_a_copy) in [("First start", false), ("Restart", true)] {
        let start = |primary: &Almanac| {
            if !has_a_copy {
                let _ = std::fs::remove_dir_all(primary.data().join("copies/1"));
            }
            let began = Instant::now();
            let node = primary.another_node();
            let cost = Cost { time: began.elapsed(), peak_megabytes: peak_of(node.id()).unwrap() };
            assert_eq!(node.metric("start_size") > Some(0), has_a_copy);
            // A node that has run for a second has saved its state, as one that is restarted will have.
            eventually("a state is saved", || {
                node.metric("saved_state_size").filter(|size| *size > 0)
            });
            cost
        };
        let mut peak = 0;
        let of_the_large = || {
            let cost = start(&large);
            peak = peak.max(cost.peak_megabytes);
            cost.milliseconds()
        };
        let times = in_turns(3, of_the_large, || start(&small).milliseconds());
        print_row(&format!("{work} with 1,000,000 events, in {peak} MB"), times, "ms");
    }
}

fn with_a_log_of(size: u64) -> Almanac {
    let primary = Almanac::serve();
    let url = primary.database().url();
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let pool = PgPool::connect(&url).await.unwrap();
        let mut state = State::default();
        state.fold(&store::read(&pool, 0..1).await.unwrap()[0].open().unwrap()).unwrap();
        let mut log = Log::after(state);
        while log.state.size() < size {
            let records: Vec<_> = (0..50).flat_map(|_| log.next_release()).collect();
            let mut connection = pool.acquire().await.unwrap();
            let (mut transaction, _) = store::lock(&mut connection).await.unwrap();
            store::append(&mut transaction, &records, &log.state.tree).await.unwrap();
            transaction.commit().await.unwrap();
        }
    });
    assert_says(said(almanac().args(["rebuild", "--database-url", &url])), 0, "Rebuilt");
    primary.database().run("VACUUM ANALYZE");
    primary
}
