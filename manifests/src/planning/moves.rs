//! The windows that differ between two catalogues. A plan's preview shows only these, so it cannot
//! promise a move that the plan does not make.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;

use crate::time::{Instant, Span};
use crate::{Catalogue, Extent, Manifest, Ref, Window, limits};

/// How many windows of one schedule are compared.
const MOST_COMPARED: usize = 1_000;

/// What happens to the windows of one manifest.
#[derive(Debug, Clone)]
pub struct Retiming<'a> {
    pub manifest: &'a Manifest,
    pub windows: Vec<WindowMove>,
    /// Whether the manifest has too many windows to compare them all.
    pub is_partial: bool,
}

/// One window before and after. An added window has no `before`, and a dropped one no `after`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WindowMove {
    pub before: Option<Extent>,
    pub after: Option<Extent>,
}

impl WindowMove {
    fn start(&self) -> Option<Instant> {
        self.before.or(self.after).map(|extent| extent.start)
    }
}

/// Each manifest of `before` that has other windows in `after`, the earliest first. Of a schedule
/// with too many windows, those from `focus` on are compared.
pub fn retimings<'a>(
    before: &'a Catalogue,
    after: &Catalogue,
    focus: Instant,
) -> Vec<Retiming<'a>> {
    let sources = before.sources_retimed(after).into_iter().chain(after.sources_retimed(before));
    let sources: BTreeSet<_> = sources.map(|source| &source.reference).collect();
    let most = (limits::WINDOWS_PER_REQUEST / sources.len().max(1)).clamp(20, MOST_COMPARED);
    let mut retimings: BTreeMap<&Ref, Retiming> = BTreeMap::new();
    for source in sources {
        let span = comparable_span([before, after], source, focus, most);
        let is_partial = span != Span::ALWAYS;
        let [old, new] = [before, after].map(|catalogue| windows_from(catalogue, source, span));
        let aired: BTreeSet<_> = old.keys().chain(new.keys()).chain([source]).collect();
        for manifest in aired.into_iter().filter_map(|reference| before.get(reference)) {
            let [old, new] = [&old, &new]
                .map(|windows| windows.get(&manifest.reference).map_or(&[][..], Vec::as_slice));
            let windows = moves(old, new, is_partial);
            if windows.is_empty() && !(is_partial && manifest.reference == *source) {
                continue;
            }
            let unmoved = Retiming { manifest, windows: Vec::new(), is_partial: false };
            let retiming = retimings.entry(&manifest.reference).or_insert(unmoved);
            retiming.windows.extend(windows);
            retiming.windows.sort_by_key(WindowMove::start);
            retiming.is_partial |= is_partial;
        }
    }
    let mut retimings: Vec<_> = retimings.into_values().collect();
    retimings.sort_by_key(|retiming| retiming.windows.first().and_then(WindowMove::start));
    retimings
}

/// The span to compare: all of time, or else the longest span from about `focus` that has at most
/// `most` windows.
fn comparable_span(catalogues: [&Catalogue; 2], source: &Ref, focus: Instant, most: usize) -> Span {
    let fits = |span: &Span| {
        catalogues.iter().all(|catalogue| {
            let plan = catalogue.get(source).and_then(|source| catalogue.plan(source));
            plan.is_none_or(|plan| plan.count(*span, most + 1) <= most)
        })
    };
    let from = focus - TimeDelta::days(2);
    let spans = [730, 365, 120, 30, 7].map(|days| Span { from, to: from + TimeDelta::days(days) });
    let shortest = Span { from, to: focus + TimeDelta::days(1) };
    [Span::ALWAYS].into_iter().chain(spans).find(fits).unwrap_or(shortest)
}

/// The windows that the schedule of `source` makes, by the manifest that they put on the air.
fn windows_from(catalogue: &Catalogue, source: &Ref, span: Span) -> BTreeMap<Ref, Vec<Window>> {
    let mut windows: BTreeMap<Ref, Vec<Window>> = BTreeMap::new();
    let airings = catalogue.get(source).map(|source| catalogue.airings_from(source, span));
    for airing in airings.unwrap_or_default() {
        windows.entry(airing.manifest.reference.clone()).or_default().push(airing.window);
    }
    windows
}

/// Works out which old window became which new one. Both lists are in order.
fn moves(old: &[Window], new: &[Window], is_partial: bool) -> Vec<WindowMove> {
    let start = |windows: &[Window]| windows.first().map(|window| window.extent.start);
    let extent = |window: Option<&Window>| window.map(|window| window.extent);
    let moves_as_a_whole = !old.is_empty() && !new.is_empty() && start(old) != start(new);
    let mut moves: Vec<_> = if moves_as_a_whole {
        // The last windows of a partial list have their counterparts beyond it.
        let count = if is_partial { old.len().min(new.len()) } else { old.len().max(new.len()) };
        let nth = |n| WindowMove { before: extent(old.get(n)), after: extent(new.get(n)) };
        (0..count).map(nth).collect()
    } else {
        let mut unmatched: BTreeMap<_, _> =
            new.iter().map(|window| (window.extent.start, window.extent)).collect();
        let same_start = |window: &Window| WindowMove {
            before: Some(window.extent),
            after: unmatched.remove(&window.extent.start),
        };
        let kept: Vec<_> = old.iter().map(same_start).collect();
        let added =
            unmatched.into_values().map(|added| WindowMove { before: None, after: Some(added) });
        kept.into_iter().chain(added).collect()
    };
    moves.retain(|window| window.before != window.after);
    moves
}
