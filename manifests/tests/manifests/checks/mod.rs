//! Each check has a case that trips it and one that narrowly does not.

use almanac_manifests::{Finding, Manifest, checks};
use serde_json::{Value, json};

use crate::support::{catalogue, edit, instant, manifest, once};

mod budgets;
mod claims;
mod embargoes;
mod gifts;
mod ladders;
mod loot;
mod overrides;
mod prices;
mod promises;
mod rotations;
mod scope;
mod segments;
mod shop;
mod size;
mod structure;
mod timing;
mod translations;
mod values;

const NOW: &str = "2027-02-01T12:00Z";

fn all_found_by(before: &[Manifest], put: &[Manifest], remove: &[&str]) -> Vec<Finding> {
    let before = catalogue(before);
    checks::findings(&before, &edit(&before, put, remove), instant(NOW))
}

/// The refs that get a finding with `code` when `put` and `remove` are applied to `before`.
fn found_by(code: &str, before: &[Manifest], put: &[Manifest], remove: &[&str]) -> Vec<String> {
    let matching =
        all_found_by(before, put, remove).into_iter().filter(|finding| finding.code == code);
    matching.map(|finding| finding.reference.unwrap().to_string()).collect()
}

/// As `found_by`, for the first change to an empty catalogue.
fn found(code: &str, put: &[Manifest]) -> Vec<String> {
    found_by(code, &[], put, &[])
}

const NONE: [&str; 0] = [];

fn spec(reference: &str, spec: &Value) -> Manifest {
    manifest(reference, json!({ "spec": spec }))
}

fn timed(reference: &str, start: &str, duration: &str, spec: &Value) -> Manifest {
    manifest(reference, json!({ "schedule": once(start, duration), "spec": spec }))
}

fn cosmetic(id: &str) -> Manifest {
    spec(&format!("item/{id}"), &json!({ "type": "cosmetic" }))
}

/// `manifest` with the field at `pointer` set, or with null, left out.
fn amended(manifest: &Manifest, pointer: &str, value: impl Into<Value>) -> Manifest {
    let mut json = manifest.json().clone();
    let (parent, field) = pointer.rsplit_once('/').unwrap();
    let fields = json.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    fields.insert(field.into(), value.into());
    fields.retain(|_, value| !value.is_null());
    almanac_manifests::read::manifest(&json).unwrap()
}

fn usd(amount: &str) -> Value {
    json!({ "amount": amount, "currency": "USD" })
}
