//! Takes stopped manifests out of a snapshot, as Almanac's compiler will for the next one.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use manifests::visibility::{Availability, SnapshotAt};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::{Live, Snapshot};

pub(super) fn apply(snapshot: &mut Snapshot, stopped: &BTreeSet<String>) {
    let removed: Vec<_> =
        stopped.iter().filter_map(|reference| snapshot.manifests.remove(reference)).collect();
    snapshot.windows.retain(|listed| {
        let mut needed = listed.rotation.iter().chain([&listed.reference]);
        !needed.any(|reference| stopped.contains(reference))
    });
    for orphan in orphans(snapshot, &removed) {
        snapshot.manifests.remove(&orphan);
    }
    snapshot.rotating.retain(|reference| snapshot.manifests.contains_key(reference));
    snapshot.stopped.extend(stopped.iter().cloned());
    snapshot.stopped.sort();
    snapshot.stopped.dedup();
    snapshot.live = snapshot.live_at(snapshot.valid_from);
}

/// The manifests that were in the snapshot only for the sake of the `removed` ones, such as the
/// members of a stopped rotation. They need a window and have none, and nothing else refers to them.
fn orphans(snapshot: &Snapshot, removed: &[Value]) -> Vec<String> {
    let view = SnapshotAt::new(snapshot, snapshot.valid_from);
    let needs_a_window = |reference: &str| {
        let availability = reference.parse().map(|reference| view.availability(&reference));
        availability.is_ok_and(|availability| availability == Availability::OutsideItsWindows)
    };
    let scheduled: HashSet<_> = snapshot.windows.iter().map(|listed| &listed.reference).collect();
    let windowless = snapshot.manifests.keys().filter(|reference| !scheduled.contains(reference));
    let suspects =
        reached(snapshot, removed.iter(), windowless.map(String::as_str), needs_a_window);
    if suspects.is_empty() {
        return Vec::new();
    }
    let others = snapshot.manifests.iter().filter(|(name, _)| !suspects.contains(name.as_str()));
    let others = others.map(|(_, manifest)| manifest);
    let still_needed = reached(snapshot, others, suspects.iter().copied(), |_| true);
    suspects.difference(&still_needed).map(|reference| (*reference).to_owned()).collect()
}

/// Those refs `among` which `counts` accepts, and that the manifests in `from` name, directly or
/// through each other. Any text that equals an id or a ref is taken to name it, which needs no
/// schema and so holds for kinds that this version does not know.
fn reached<'a>(
    snapshot: &'a Snapshot,
    from: impl Iterator<Item = &'a Value>,
    among: impl Iterator<Item = &'a str>,
    counts: impl Fn(&str) -> bool,
) -> BTreeSet<&'a str> {
    let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
    for reference in among {
        let id = reference.split_once('/').map(|(_kind, id)| id);
        for name in id.into_iter().chain([reference]) {
            by_name.entry(name).or_default().push(reference);
        }
    }
    let linking_parts = |manifest: &'a Value| [&manifest["spec"], &manifest["schedule"]];
    let mut unread: Vec<_> = from.flat_map(linking_parts).collect();
    let mut found = BTreeSet::new();
    while let Some(value) = unread.pop() {
        match value {
            Value::Array(items) => unread.extend(items),
            Value::Object(fields) => unread.extend(fields.values()),
            Value::String(text) => {
                for reference in by_name.remove(text.as_str()).unwrap_or_default() {
                    if counts(reference) && found.insert(reference) {
                        unread.extend(linking_parts(&snapshot.manifests[reference]));
                    }
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    found
}

type Fields<'a> = BTreeMap<String, &'a RawValue>;

/// The `signed` JSON, less what [`apply`] has taken out of `snapshot`. The rest is copied as it
/// stands, with the fields that this version does not know.
pub(super) fn json(signed: &[u8], snapshot: &Snapshot) -> serde_json::Result<Vec<u8>> {
    #[derive(Deserialize)]
    struct Parts<'a> {
        #[serde(borrow)]
        manifests: Fields<'a>,
        #[serde(borrow)]
        windows: Vec<&'a RawValue>,
        live: Value,
    }
    #[derive(Deserialize)]
    struct Sources {
        #[serde(rename = "ref")]
        reference: String,
        rotation: Option<String>,
    }

    let Parts { mut manifests, windows, live } = serde_json::from_slice(signed)?;
    manifests.retain(|reference, _| snapshot.manifests.contains_key(reference));
    let stopped: HashSet<_> = snapshot.stopped.iter().collect();
    let mut remaining = Vec::new();
    for window in windows {
        let Sources { reference, rotation } = serde_json::from_str(window.get())?;
        if !rotation.iter().chain([&reference]).any(|needed| stopped.contains(needed)) {
            remaining.push(window);
        }
    }
    let altered = [
        ("live", to_raw_value(&updated(live, &snapshot.live)?)?),
        ("manifests", to_raw_value(&manifests)?),
        ("rotating", to_raw_value(&snapshot.rotating)?),
        ("stopped", to_raw_value(&snapshot.stopped)?),
        ("windows", to_raw_value(&remaining)?),
    ];
    let mut fields: Fields = serde_json::from_slice(signed)?;
    fields.extend(altered.iter().map(|(name, value)| ((*name).to_owned(), &**value)));
    if snapshot.rotating.is_empty() {
        fields.remove("rotating");
    }
    serde_json::to_vec(&fields)
}

/// Replaces only the fields of `written` that differ, since the others may hold unknown fields.
fn updated(mut written: Value, live: &Live) -> serde_json::Result<Value> {
    let before = serde_json::to_value(Live::deserialize(&written)?)?;
    let after = serde_json::to_value(live)?;
    for (name, value) in after.as_object().into_iter().flatten() {
        if before[name] != *value
            && let Some(fields) = written.as_object_mut()
        {
            fields.insert(name.clone(), value.clone());
        }
    }
    Ok(written)
}
