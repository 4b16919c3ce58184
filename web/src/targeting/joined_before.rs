//! The segment of those who had an account before some moment, such as an outage.

use std::collections::BTreeMap;

use manifests::targeting::AttributeType;
use manifests::time::{Instant, rfc3339};
use manifests::{Id, Manifest};
use serde_json::{Value, json};

use crate::editing::first_settings;

/// What games call the moment at which an account was made, the likeliest first. Any other instant,
/// such as a last login, would pick the wrong players.
const NAMES: [&str; 8] = [
    "joined",
    "joinedAt",
    "firstSeen",
    "createdAt",
    "created",
    "accountCreated",
    "registered",
    "registeredAt",
];

const ID_PREFIX: &str = "joined-before-";

/// The declared attribute that says when a player joined, or else one that is free to declare.
pub fn attribute(declared: &BTreeMap<Id, AttributeType>) -> &'static str {
    let type_of =
        |name: &str| declared.iter().find(|(own, _)| own.as_str() == name).map(|(_, of)| of);
    let usable =
        NAMES.into_iter().find(|name| matches!(type_of(name), Some(AttributeType::Instant)));
    usable.or_else(|| NAMES.into_iter().find(|name| type_of(name).is_none())).unwrap_or(NAMES[0])
}

/// The same moment always gives the same segment, so asking twice adds it once.
pub fn segment(attribute: &str, moment: Instant) -> Value {
    json!({
        "kind": "segment",
        "id": format!("{ID_PREFIX}{}", moment.format("%Y-%m-%d-%H%M")),
        "name": moment.format("Joined before %-d %b %Y, %H:%M UTC").to_string(),
        "spec": { "when": { "attribute": attribute, "below": rfc3339(moment) } },
    })
}

/// An audience's `segments`, with `id` in place of any other moment. A player needs to be in only one
/// segment, so a moment that was mistyped would otherwise still let players in.
pub fn joining(segments: &Value, id: Value) -> Value {
    let is_a_moment = |held: &Value| held.as_str().is_some_and(|held| held.starts_with(ID_PREFIX));
    let others = segments.as_array().into_iter().flatten().filter(|held| !is_a_moment(held));
    others.cloned().chain([id]).collect()
}

/// The settings with `attribute` declared, unless they have it already.
pub fn declaring(attribute: &str, settings: Option<&Manifest>) -> Option<Value> {
    let mut settings = settings.map_or_else(first_settings, |settings| settings.json().clone());
    let declared = &mut settings["spec"]["attributes"][attribute];
    if !declared.is_null() {
        return None;
    }
    *declared = "instant".into();
    Some(settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_corrected_moment_replaces_the_first() {
        let held = json!(["joined-before-2028-03-02-1400", "testers"]);
        let corrected = joining(&held, "joined-before-2027-03-02-1400".into());
        assert_eq!(corrected, json!(["testers", "joined-before-2027-03-02-1400"]));
    }

    #[test]
    fn only_an_attribute_that_means_joining_is_used_and_one_is_declared_if_there_is_none() {
        let declared = |names: Value| serde_json::from_value(names).unwrap();
        assert_eq!(attribute(&declared(json!({ "firstSeen": "instant" }))), "firstSeen");
        assert_eq!(attribute(&declared(json!({ "lastSeen": "instant" }))), "joined");
        assert_eq!(attribute(&declared(json!({ "joined": "boolean" }))), "joinedAt");

        let settings = Manifest::from_json(declaring("joined", None).unwrap()).unwrap();
        assert_eq!(declaring("joined", Some(&settings)), None);
        let segment = segment("joined", "2027-03-02T14:00:00Z".parse().unwrap());
        let segment = Manifest::from_json(segment).unwrap();
        assert_eq!(segment.reference.to_string(), "segment/joined-before-2027-03-02-1400");
    }
}
