//! The starts and ends that come next.

use std::collections::BTreeSet;

use api::TimelineWindow;
use manifests::time::Instant;

/// A start or an end that players will notice.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Transition {
    pub at: Instant,
    /// "Double XP Weekend starts".
    pub what: String,
}

/// The next start or end of each published manifest, soonest first.
pub fn transitions(windows: &[TimelineWindow], now: Instant) -> Vec<Transition> {
    let mut edges = Vec::new();
    for listed in windows.iter().filter(|listed| listed.change.is_none() && !listed.stopped) {
        let extent = listed.window.extent;
        edges.push((extent.start, "starts", listed));
        edges.extend(extent.end.map(|end| (end, "ends", listed)));
    }
    edges.retain(|(at, ..)| *at > now);
    edges.sort_by_key(|(at, ..)| *at);
    let mut described = BTreeSet::new();
    let firsts = edges.into_iter().filter(|(.., listed)| described.insert(&listed.reference));
    firsts
        .map(|(at, verb, listed)| Transition { at, what: format!("{} {verb}", listed.name) })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timeline::window;

    #[test]
    fn a_series_is_told_once_so_that_it_does_not_crowd_out_the_rest() {
        let windows = [
            window("season/one", "Season 1", "2027-01-01T00:00", 2400),
            window("event/xp", "Double XP", "2027-01-08T00:00", 72),
            window("event/xp", "Double XP", "2027-01-15T00:00", 72),
            TimelineWindow { stopped: true, ..window("event/off", "Off", "2027-01-06T00:00", 1) },
        ];
        let next = transitions(&windows, "2027-01-05T00:00:00Z".parse().unwrap());
        assert!(
            next.iter()
                .map(|transition| &transition.what)
                .eq(["Double XP starts", "Season 1 ends"])
        );
    }
}
