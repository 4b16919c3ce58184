use almanac_manifests::time::{Instant, Moment, Span, tzdb};
use almanac_manifests::{Catalogue, Edit, Manifest, read};
use serde_json::{Value, json};

pub fn instant(text: &str) -> Instant {
    text.parse::<Moment>().unwrap().0
}

/// From the start of one UTC day to the start of another.
pub fn days(from: &str, to: &str) -> Span {
    Span { from: instant(&format!("{from}T00:00Z")), to: instant(&format!("{to}T00:00Z")) }
}

/// A manifest's JSON, from its ref and its other fields.
pub fn written(reference: &str, mut fields: Value) -> Value {
    let (kind, id) = reference.split_once('/').unwrap();
    for (field, value) in [("kind", kind), ("id", id), ("name", id)] {
        fields.as_object_mut().unwrap().entry(field).or_insert(value.into());
    }
    fields
}

#[track_caller]
pub fn manifest(reference: &str, fields: Value) -> Manifest {
    read::manifest(&written(reference, fields)).unwrap()
}

/// A `once` schedule in UTC.
pub fn once(start: &str, duration: &str) -> Value {
    json!({ "type": "once", "zone": "UTC", "start": start, "duration": duration })
}

pub fn edit(before: &Catalogue, put: &[Manifest], remove: &[&str]) -> Edit {
    let remove = remove.iter().map(|reference| reference.parse().unwrap()).collect();
    before.pin_zones(&Edit { put: put.into(), remove, ..Edit::default() }, tzdb::rules)
}

pub fn catalogue(manifests: &[Manifest]) -> Catalogue {
    Catalogue::default().edited(&edit(&Catalogue::default(), manifests, &[]))
}
