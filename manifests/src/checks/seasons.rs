//! Seasons follow one another.

use chrono::TimeDelta;

use super::{Scope, when};
use crate::kinds::Season;
use crate::time::{Instant, Span};
use crate::{Catalogue, Finding, Kind, Manifest, PhaseName, Ref};

/// A season from the start of its pre-season to its end.
struct SeasonSpan<'a> {
    season: &'a Ref,
    start: Instant,
    end: Instant,
}

/// The seasons' spans, in the order of their starts.
fn spans(catalogue: &Catalogue) -> Vec<SeasonSpan<'_>> {
    let mut spans: Vec<_> = catalogue
        .of_kind::<Season>()
        .filter_map(|(manifest, _)| {
            let window = catalogue.first_window(manifest, Span::ALWAYS)?;
            let start = window.phase(PhaseName::PreSeason).unwrap_or(&window.extent).start;
            let end = window.extent.end.unwrap_or(Instant::MAX_UTC);
            Some(SeasonSpan { season: &manifest.reference, start, end })
        })
        .collect();
    spans.sort_by_key(|span| span.start);
    spans
}

/// Compares each season with the one that ends last of those that start before it.
pub(super) fn overlaps_and_gaps(scope: Scope) -> Vec<Finding> {
    let Scope { catalogue, now, .. } = scope;
    let mut findings = Vec::new();
    spans(catalogue).into_iter().reduce(|earlier, later| {
        let finding = succession(&earlier, &later, now);
        findings.extend(finding.map(|finding| finding.about(later.season).with(earlier.season)));
        if later.end > earlier.end { later } else { earlier }
    });
    findings
}

fn succession(earlier: &SeasonSpan, later: &SeasonSpan, now: Instant) -> Option<Finding> {
    let start = when(later.start);
    let other = earlier.season;
    if later.start < earlier.end {
        let message = format!(
            "this season begins on {start}, counting its pre-season, while {other} still runs; \
             start it later or end that one sooner"
        );
        return Some(Finding::error("season-overlap", "/schedule", message));
    }
    let message = format!(
        "no season runs from {} to {start}; start this one sooner, or extend {other}",
        when(earlier.end)
    );
    (earlier.end.max(now) < later.start)
        .then(|| Finding::warning("season-gap", "/schedule", message))
}

pub(super) fn running_dry(scope: Scope) -> Vec<Finding> {
    let Scope { catalogue, now, .. } = scope;
    const NOTICE: TimeDelta = TimeDelta::days(30);
    let last = spans(catalogue).into_iter().max_by_key(|span| span.end);
    let findings = last.filter(|last| last.end < now + NOTICE).map(|last| {
        let message =
            format!("no season follows this one's end on {}; plan the next", when(last.end));
        Finding::warning("running-dry", "/schedule", message).about(last.season)
    });
    findings.into_iter().collect()
}

/// Warns of a shop or a challenge that runs with no break during a coming season, but opens after
/// its first day. That happens when a season moves and they stay on their weekday.
pub(super) fn opening_late(scope: Scope) -> Vec<Finding> {
    let Scope { catalogue, now, .. } = scope;
    let finding = |manifest: &Manifest| {
        let season = manifest.schedule.as_ref()?.series()?.during.as_ref();
        let season = catalogue.get(season.filter(|during| during.kind == Kind::Season)?)?;
        let start = catalogue.first_window(season, Span::ALWAYS)?.extent.start;
        let first_from =
            |from| Some(catalogue.first_window(manifest, Span { from, ..Span::ALWAYS })?.extent);
        let first = first_from(Some(start).filter(|start| *start > now)?)?;
        let is_unbroken = Some(first_from(first.end?)?.start) == first.end;
        (is_unbroken && first.start - start >= TimeDelta::days(1)).then(|| {
            let message = format!(
                "this first opens on {}, while its season starts on {}; move its day to the season's",
                when(first.start),
                when(start)
            );
            Finding::warning("opens-late", "/schedule", message).about(&manifest.reference).with(&season.reference)
        })
    };
    scope.all(Kind::Rotation).chain(scope.all(Kind::Challenge)).filter_map(finding).collect()
}
