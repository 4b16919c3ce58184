//! What is on and what is coming, as far as players care.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use manifests::time::Span;
use manifests::visibility::Reach;
use manifests::{Airing, Extent, Kind, Manifest};

use super::sight::Sight;
use super::words::Words;

/// The kinds that the calendar lists. The shop, challenges, modes and configuration would drown them.
const KINDS: [Kind; 8] = [
    Kind::Season,
    Kind::BattlePass,
    Kind::Event,
    Kind::Theme,
    Kind::SignatureMode,
    Kind::Dlc,
    Kind::TieIn,
    Kind::CharityDrive,
];

const AHEAD: TimeDelta = TimeDelta::days(90);

/// The limit on each of the two lists: what is on, and what is to come.
const MOST_ENTRIES: usize = 40;

/// One manifest's running or next window.
pub struct Entry {
    pub manifest: Manifest,
    pub extent: Extent,
    /// Whether the manifest has a later window within `AHEAD`.
    pub repeats: bool,
    /// Whether some players do not get the manifest.
    pub is_limited: bool,
}

/// What is on, ending soonest first, and what is to come, starting soonest first.
pub fn entries(sight: Sight) -> [Vec<Entry>; 2] {
    let Sight { catalogue, now, view, .. } = sight;
    let span = Span { from: now, to: now + AHEAD };
    let is_listed = |manifest: &Manifest| KINDS.contains(&manifest.kind());
    let sources = catalogue
        .manifests()
        .filter(|manifest| is_listed(manifest) || manifest.kind() == Kind::Rotation);
    let mut airings: Vec<_> = sources
        .flat_map(|source| view.airings_from(source, span))
        .filter(|airing| is_listed(airing.manifest))
        .filter(|airing| sight.shows_in(airing.manifest, airing.rotation))
        .filter(|airing| span.overlaps(airing.window.extent.start, airing.window.extent.end))
        .collect();
    airings.sort_by_key(|airing| airing.window.extent.start);

    let mut entries = BTreeMap::<_, Entry>::new();
    for Airing { manifest, rotation, window } in airings {
        let is_limited = view.visibility_in(manifest, rotation).reach != Reach::Everyone;
        if let Some(entry) = entries.get_mut(&manifest.reference) {
            entry.repeats = true;
        } else if let Some(effective) = sight.effective(manifest) {
            let first =
                Entry { manifest: effective, extent: window.extent, repeats: false, is_limited };
            entries.insert(&manifest.reference, first);
        }
    }
    let (mut on, mut coming): (Vec<_>, Vec<_>) =
        entries.into_values().partition(|entry| entry.extent.start <= now);
    on.sort_by_key(|entry| entry.extent.end.unwrap_or(Span::ALWAYS.to));
    coming.sort_by_key(|entry| entry.extent.start);
    [on, coming].map(|entries| entries.into_iter().take(MOST_ENTRIES).collect())
}

impl Entry {
    /// "12 Mar 2027, 18:00 to 19:00 UTC".
    pub fn when(&self, words: &Words) -> String {
        let Extent { start, end, local_start, local_end } = self.extent;
        let (start, end, zone) = match local_start {
            Some(start) => (start.0, local_end.map(|end| end.0), words.say("your local time")),
            None => (start.naive_utc(), end.map(|end| end.naive_utc()), "UTC"),
        };
        let from = words.time(start);
        let span = match end {
            None => words.with("From {0}", from),
            Some(end) if end.date() == start.date() => {
                words.with_both("{0} to {1}", from, end.format("%H:%M"))
            }
            Some(end) => words.with_both("{0} to {1}", from, words.time(end)),
        };
        format!("{span} {zone}")
    }
}
