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
use projections::ladders::{Histogram, current_season_among, measured_span};
use sqlx::PgPool;

use super::calendar::{self, Entry};
use super::goals::{self, Bar};
use super::markdown;
use super::news::{self, Story};
use super::odds::{self, PublicOdds};
use super::sight::{Sight, for_players};
use super::standings::Standings;
use super::words::Words;
use crate::ladders::Series;

/// How long a new histogram, a goal's new total or news that starts can take to appear.
const KEPT_FOR: TimeDelta = TimeDelta::seconds(30);

/// After this wait the page goes out without its histograms. The rest needs no database.
const HISTOGRAM_TIMEOUT: Duration = Duration::from_secs(2);

const MOST_RETROSPECTIVES: usize = 12;

/// The page of odds has the rest.
const MOST_LOOT_TABLES: usize = 24;

#[derive(Template)]
#[template(path = "public/page.html")]
pub struct Content<'a> {
    words: &'a Words,
    game: &'a str,
    season: Option<Manifest>,
    on: Vec<Entry>,
    coming: Vec<Entry>,
    ladders: Vec<Standings>,
    histograms_were_read: bool,
    odds: Vec<PublicOdds>,
    odds_page: String,
    retrospectives: Vec<WriteUp>,
    news: Vec<Story>,
    goals: Vec<Bar>,
    now: Instant,
    /// When the content must be gathered again, even without a release.
    pub until: Instant,
}

struct WriteUp {
    manifest: Manifest,
    season: Manifest,
    html: String,
    changes: Vec<String>,
}

impl<'a> Content<'a> {
    pub async fn gather(
        pool: &PgPool,
        game: &'a str,
        environment: &Environment,
        words: &'a Words,
        now: Instant,
    ) -> Self {
        let catalogue = &environment.catalogue;
        let season = current_season_among(catalogue, now, |season| {
            !catalogue.is_targeted(&season.reference)
        });
        let season_id = season.map(|season| &season.reference.id);
        // A view cannot move between threads, so none is kept while Postgres is asked.
        let ladders: Vec<_> = Sight::new(&for_players(environment, now))
            .in_language(&words.language)
            .of_kind::<Ladder>()
            .collect();
        let reading = latest_histograms(pool, &environment.id, &ladders, season_id);
        let histograms =
            tokio::time::timeout(HISTOGRAM_TIMEOUT, reading).await.ok().and_then(Result::ok);
        if histograms.is_none() {
            tracing::warn!(environment = %environment.id, "the public page lacks its histograms");
        }
        let goals = goals::bars(pool, environment, words, now).await;
        tokio::task::block_in_place(|| {
            let view = for_players(environment, now);
            let sight = Sight::new(&view).in_language(&words.language);
            let ladders = ladders.iter().filter_map(|ladder| {
                let histogram =
                    histograms.as_ref().and_then(|latest| latest.get(&ladder.reference.id));
                Standings::new(sight, words, ladder, season_id, histogram)
            });
            let [on, coming] = calendar::entries(sight);
            let news = news::stories(sight, words, &environment.id);
            let ends = on.iter().filter_map(|entry| entry.extent.end);
            let ends = ends.chain(news.iter().filter_map(|story| story.end));
            let edges = ends.chain(coming.iter().map(|entry| entry.extent.start));
            Self {
                until: edges.fold(sight.next_change(now + KEPT_FOR), Instant::min),
                words,
                game,
                // The ladders keep the standings of a season that is stopped, and do not name it.
                season: season.and_then(|season| sight.shown(season)),
                on,
                coming,
                ladders: ladders.collect(),
                histograms_were_read: histograms.is_some(),
                odds: odds::tables(environment, sight, words, MOST_LOOT_TABLES),
                odds_page: format!("/public/{}/odds", environment.id),
                retrospectives: retrospectives(sight),
                news,
                goals,
                now,
            }
        })
    }
}

async fn latest_histograms(
    pool: &PgPool,
    environment: &EnvironmentId,
    ladders: &[Manifest],
    season: Option<&Id>,
) -> sqlx::Result<HashMap<Id, Histogram>> {
    let mut latest = HashMap::new();
    let Some(season) = season else { return Ok(latest) };
    for manifest in ladders {
        let ladder = &manifest.reference.id;
        let held = Series { environment, season, ladder }.newest(pool, None, 1).await?.pop();
        latest.extend(held.map(|histogram| (ladder.clone(), histogram)));
    }
    Ok(latest)
}

/// The retrospectives to show, the latest season's first. One with a schedule appears when its
/// schedule begins, and then stays. A switch shows only while it runs.
fn retrospectives(sight: Sight) -> Vec<WriteUp> {
    let Sight { catalogue, now, .. } = sight;
    let so_far = Span { from: Span::ALWAYS.from, to: Span::at(now).to };
    let is_out = |manifest: &Manifest| {
        catalogue.is_always_available(manifest)
            || catalogue
                .first_airings(manifest, so_far)
                .any(|first| sight.shows_in(manifest, first.rotation))
    };
    let with_its_season = |manifest: Manifest| {
        let season = sight.get(&manifest.spec_as::<Retrospective>()?.season.to_ref())?;
        Some((manifest, season))
    };
    let mut out: Vec<_> =
        sight.of_kind::<Retrospective>().filter(is_out).filter_map(with_its_season).collect();
    out.sort_by_cached_key(|(_, season)| {
        Reverse(measured_span(catalogue, season).map(|span| span.from))
    });
    let write_up = |(manifest, season): (Manifest, Manifest)| {
        let Retrospective { body, changes, .. } = manifest.spec_as()?;
        Some(WriteUp { html: markdown::to_html(body), changes: changes.clone(), manifest, season })
    };
    out.into_iter().take(MOST_RETROSPECTIVES).filter_map(write_up).collect()
}
