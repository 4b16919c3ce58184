//! All that one rendering of the public page says.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

use askama::Template;
use chrono::TimeDelta;
use events::EnvironmentId;
use manifests::kinds::{Ladder, Retrospective};
use manifests::time::{Instant, Span};
use manifests::{Id, Manifest};
use projections::Environment;
use projections::ladders::{Histogram, current_season, measured_span};
use sqlx::PgPool;

use super::calendar::{self, Entry};
use super::markdown;
use super::sight::Sight;
use super::standings::Standings;
use crate::ladders::Series;

/// How long a new histogram can take to appear.
const KEPT_FOR: TimeDelta = TimeDelta::seconds(30);

/// After this wait the page goes out without its histograms. The rest needs no database.
const HISTOGRAM_TIMEOUT: Duration = Duration::from_secs(2);

const MOST_RETROSPECTIVES: usize = 12;

#[derive(Template)]
#[template(path = "public/page.html")]
pub struct Content<'a> {
    game: &'a str,
    season: Option<&'a Manifest>,
    on: Vec<Entry<'a>>,
    coming: Vec<Entry<'a>>,
    ladders: Vec<Standings<'a>>,
    histograms_were_read: bool,
    retrospectives: Vec<WriteUp<'a>>,
    now: Instant,
    /// When the content must be gathered again, even without a release.
    pub until: Instant,
}

struct WriteUp<'a> {
    manifest: &'a Manifest,
    season: &'a Manifest,
    html: String,
    changes: &'a [String],
}

impl<'a> Content<'a> {
    pub async fn gather(
        pool: &PgPool,
        game: &'a str,
        environment: &'a Environment,
        sight: Sight<'a>,
    ) -> Self {
        let now = sight.now;
        let season = current_season(sight.catalogue, now);
        let season_id = season.map(|season| &season.reference.id);
        let reading = latest_histograms(pool, &environment.id, sight, season_id);
        let histograms =
            tokio::time::timeout(HISTOGRAM_TIMEOUT, reading).await.ok().and_then(Result::ok);
        if histograms.is_none() {
            tracing::warn!(environment = %environment.id, "the public page lacks its histograms");
        }
        tokio::task::block_in_place(|| {
            let ladders = sight.of_kind::<Ladder>().map(|ladder| {
                let histogram =
                    histograms.as_ref().and_then(|latest| latest.get(&ladder.0.reference.id));
                Standings::new(sight, ladder, season_id, histogram)
            });
            let [on, coming] = calendar::entries(sight);
            let ends = on.iter().filter_map(|entry| entry.extent.end);
            let edges = ends.chain(coming.iter().map(|entry| entry.extent.start));
            Self {
                until: edges.chain(sight.next_reveal()).fold(now + KEPT_FOR, Instant::min),
                game,
                // The ladders keep the standings of a season that is stopped, and do not name it.
                season: season.filter(|season| sight.shows(season)),
                on,
                coming,
                ladders: ladders.collect(),
                histograms_were_read: histograms.is_some(),
                retrospectives: retrospectives(sight),
                now,
            }
        })
    }
}

async fn latest_histograms(
    pool: &PgPool,
    environment: &EnvironmentId,
    sight: Sight<'_>,
    season: Option<&Id>,
) -> sqlx::Result<HashMap<Id, Histogram>> {
    let mut latest = HashMap::new();
    let Some(season) = season else { return Ok(latest) };
    let ladders: Vec<_> =
        sight.of_kind::<Ladder>().map(|(manifest, _)| manifest.reference.id.clone()).collect();
    for ladder in ladders {
        let held =
            Series { environment, season, ladder: &ladder }.newest(pool, None, 1).await?.pop();
        latest.extend(held.map(|histogram| (ladder, histogram)));
    }
    Ok(latest)
}

/// The retrospectives to show, the latest season's first. One with a schedule appears when its
/// schedule begins, and then stays.
fn retrospectives(sight: Sight<'_>) -> Vec<WriteUp<'_>> {
    let Sight { catalogue, now, .. } = sight;
    let so_far = Span { from: Span::ALWAYS.from, to: Span::at(now).to };
    let is_out = |manifest| {
        catalogue.is_always_available(manifest)
            || catalogue.first_window(manifest, so_far).is_some()
    };
    let out = sight.of_kind::<Retrospective>().filter(|(manifest, _)| is_out(manifest));
    let mut out: Vec<_> = out
        .filter_map(|(manifest, spec)| Some((manifest, spec, sight.get(&spec.season.to_ref())?)))
        .collect();
    out.sort_by_cached_key(|(.., season)| {
        Reverse(measured_span(catalogue, season).map(|span| span.from))
    });
    let latest = out.into_iter().take(MOST_RETROSPECTIVES);
    latest
        .map(|(manifest, Retrospective { body, changes, .. }, season)| WriteUp {
            manifest,
            season,
            html: markdown::to_html(body),
            changes,
        })
        .collect()
}
