//! What to call those whom the log knows only by id.

use std::collections::BTreeMap;

use decisions::Context;
use events::Actor;
use sqlx::{PgPool, Result};

use super::directory;

/// The name of each of `actors` whom the reader may know. That of an erased person is gone.
pub async fn of(db: &PgPool, cx: Context<'_>, actors: Vec<Actor>) -> Result<Vec<(Actor, String)>> {
    let known = actors.iter().filter_map(|actor| actor.user()).filter(|user| cx.knows(*user));
    let (erased, present): (Vec<_>, Vec<_>) =
        known.partition(|user| cx.state.erased.contains(user));
    let people = directory::people(db, &present).await?;
    let mut names: Vec<_> =
        people.into_iter().map(|person| (Actor::User(person.id), person.name)).collect();
    names.extend(erased.into_iter().map(|user| (Actor::User(user), "(erased)".into())));
    names.extend(actors.contains(&Actor::System).then(|| (Actor::System, "Almanac".into())));
    Ok(names)
}

/// By the id of each person whom the reader may know, the words of `search` that are in their name.
/// Postgres is not left to compare them, since whether it takes É for é depends on its locale.
pub async fn matching(
    db: &PgPool,
    cx: Context<'_>,
    search: &str,
) -> Result<BTreeMap<String, String>> {
    if search.trim().is_empty() {
        return Ok(BTreeMap::new());
    }
    let people = cx.state.users.keys().filter(|user| !cx.state.erased.contains(*user));
    let actors = people.map(|user| Actor::User(*user)).chain([Actor::System]).collect();
    let matching = of(db, cx, actors).await?.into_iter().filter_map(|(actor, name)| {
        let name = name.to_lowercase();
        let words = search.split_whitespace().filter(|word| name.contains(&word.to_lowercase()));
        let words: Vec<_> = words.collect();
        (!words.is_empty()).then(|| (actor.to_string(), words.join(" ")))
    });
    Ok(matching.collect())
}
