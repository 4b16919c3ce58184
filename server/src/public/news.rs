//! The news that is running for everyone, and its pictures.

use axum::extract::State;
use axum::response::Response;
use events::EnvironmentId;
use manifests::kinds::{News, Picture};
use manifests::time::Instant;
use manifests::{Digest, Id, Kind, Manifest, Ref};
use projections::Environment;
use serde::Deserialize;

use super::sight::{Sight, for_players};
use super::words::Words;
use super::{PublicPages, has_a_public_page};
use crate::clock;
use crate::http::{ApiError, Db, Log, Path, Result, Table};
use crate::pictures::{self, BANNERS};

const MOST_STORIES: usize = 12;

/// Short enough that shared caches soon drop the picture of news that is stopped.
const CACHING: &str = "public, max-age=600";

pub struct Story {
    pub headline: String,
    pub body: String,
    /// The address of its picture.
    pub picture: Option<String>,
    pub link: Option<String>,
    pub link_label: Option<String>,
    /// The day on which its window opened, in words.
    pub day: Option<String>,
    pub end: Option<Instant>,
}

pub fn routes() -> Table<PublicPages> {
    Table::default()
        .on(
            "GET /public/{game}/{environment}/pictures/{hash}",
            picture,
            "A picture of the public page's news",
        )
        .with_its_query_untouched()
        .sends(200, &["image/*"])
}

/// In the order of a player's feed.
pub fn stories(sight: Sight, words: &Words, environment: &EnvironmentId) -> Vec<Story> {
    let EnvironmentId { game, name } = environment;
    let told = |plain: &Manifest| {
        let manifest = running(sight, plain)?;
        let news = manifest.spec_as::<News>()?;
        let window = sight.view.current_window(&plain.reference);
        let start = window.map(|window| window.start);
        let story = Story {
            headline: manifest.name.clone(),
            body: news.body.clone(),
            picture: news
                .picture
                .map(|Picture(hash)| format!("/public/{game}/{name}/pictures/{hash}")),
            link: news.web_link().map(String::from),
            link_label: news.link_label.clone(),
            day: start.map(|start| words.day(start.date_naive())),
            end: window.and_then(|window| window.end),
        };
        Some((news.place_in_feed(start), story))
    };
    let mut placed: Vec<_> = sight.catalogue.all(Kind::News).filter_map(told).collect();
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().take(MOST_STORIES).map(|(_, story)| story).collect()
}

/// `manifest` as everyone gets it, if everyone has it now.
fn running(sight: Sight, manifest: &Manifest) -> Option<Manifest> {
    sight.view.is_available(&manifest.reference).then(|| sight.shown(manifest))?
}

#[derive(Deserialize)]
struct PicturePath {
    game: Id,
    environment: Id,
    hash: Digest,
}

/// A picture that is not public is answered exactly as one of a game that does not exist.
async fn picture(
    State(db): Db,
    State(log): Log,
    Path(PicturePath { game, environment, hash }): Path<PicturePath>,
) -> Result<Response> {
    let absent = || ApiError::absent("there is no such picture");
    let state = log.state();
    let id = EnvironmentId { game, name: environment };
    if !state.environments.get(&id).is_some_and(|environment| is_public(environment, hash)) {
        return Err(absent());
    }
    let bytes = BANNERS.get(&db, &state, &id.game, hash).await?.ok_or_else(absent)?;
    Ok(pictures::respond(bytes, CACHING))
}

/// Whether running news has this picture, be it its own or one that an override for everyone gives it.
fn is_public(environment: &Environment, hash: Digest) -> bool {
    let catalogue = &environment.catalogue;
    let view = for_players(environment, clock::now());
    let mut suspects = Vec::new();
    for naming in catalogue.naming_picture(hash) {
        suspects.push(naming.reference.clone());
        let alterations = naming.alterations().into_iter();
        suspects.extend(alterations.flat_map(|sourced| sourced.alteration.targets));
    }
    suspects.retain(|suspect| suspect.kind == Kind::News);
    let shown = |suspect: &Ref| running(Sight::new(&view), catalogue.get(suspect)?);
    has_a_public_page(environment)
        && suspects.iter().filter_map(shown).any(|news| news.picture() == Some(hash))
}
