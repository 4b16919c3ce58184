//! Seasons follow one another.

use super::when;
use crate::kinds::Season;
use crate::time::{Instant, Span};
use crate::{Catalogue, Finding, PhaseName, Ref};

/// A season from the start of its pre-season to its end.
struct Stretch<'a> {
    season: &'a Ref,
    start: Instant,
    end: Instant,
}

/// Each season after the first, with the one that runs longest of those that start before it.
fn successions(catalogue: &Catalogue, mut visit: impl FnMut(&Stretch, &Stretch)) {
    let mut stretches: Vec<_> = catalogue
        .of_kind::<Season>()
        .filter_map(|(manifest, _)| {
            let window = catalogue.windows(manifest, Span::ALWAYS).pop()?;
            let start = window.phase(PhaseName::PreSeason).unwrap_or(&window.extent).start;
            let end = window.extent.end.unwrap_or(Instant::MAX_UTC);
            Some(Stretch { season: &manifest.reference, start, end })
        })
        .collect();
    stretches.sort_by_key(|stretch| stretch.start);
    stretches.into_iter().reduce(|earlier, later| {
        visit(&earlier, &later);
        if later.end > earlier.end { later } else { earlier }
    });
}

pub(super) fn overlap(catalogue: &Catalogue) -> Vec<Finding> {
    let mut findings = Vec::new();
    successions(catalogue, |earlier, later| {
        if later.start < earlier.end {
            let message = format!(
                "this season begins on {}, counting its pre-season, while {} still runs; start \
                 it later or end that one sooner",
                when(later.start),
                earlier.season
            );
            let finding = Finding::error("season-overlap", "/schedule", message);
            findings.push(finding.about(later.season).with(earlier.season));
        }
    });
    findings
}
