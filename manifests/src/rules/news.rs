use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Question, RuleError, Shelf};
use crate::kinds::{News, Picture};
use crate::time::Instant;
use crate::{Id, Kind, Language, Ref, snapshot};

/// `news-feed`: the news that a player has now.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub struct NewsFeed {
    /// By default, the player's. A text with no translation is given as it was written.
    pub language: Option<Language>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Feed {
    /// The highest priority first, and then the newest.
    pub news: Vec<Story>,
}

/// One news item, as a player reads it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Story {
    pub id: Id,
    /// What a game notes once the player has read it. An edit keeps it, and each window has its own.
    pub key: String,
    pub headline: String,
    pub body: String,
    pub picture: Option<Picture>,
    pub link: Option<String>,
    pub link_label: Option<String>,
    pub priority: i32,
    /// The edges of its window. Both are null for news that has no schedule.
    pub start: Option<Instant>,
    pub end: Option<Instant>,
}

impl Question for NewsFeed {
    type Answer = Feed;

    /// News that this version cannot read is left out, so that it does not take the rest with it.
    fn answer(&self, shelf: &impl Shelf) -> Result<Feed, RuleError> {
        let told = |reference: Ref| {
            let manifest = shelf.in_language(&reference, self.language.as_ref())?;
            let news: News = snapshot::spec_of(&manifest).ok()?;
            let window = shelf.window(&reference);
            let start = window.map(|window| window.start);
            let place = news.place_in_feed(start);
            let Ref { id, .. } = reference;
            let story = Story {
                key: match window {
                    Some(window) => format!("{id}@{}", window.key),
                    None => id.to_string(),
                },
                id,
                headline: manifest["name"].as_str()?.into(),
                body: news.body,
                picture: news.picture,
                link: news.link,
                link_label: news.link_label,
                priority: news.priority,
                start,
                end: window.and_then(|window| window.end),
            };
            Some((place, story))
        };
        let mut placed: Vec<_> = shelf.available(Kind::News).into_iter().filter_map(told).collect();
        // The sort is stable, so equals stay in the order of their ids.
        placed.sort_by_key(|(place, _)| *place);
        Ok(Feed { news: placed.into_iter().map(|(_, story)| story).collect() })
    }
}
