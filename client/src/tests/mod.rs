//! The tests, by subject, and the signed snapshots and stop messages that they share.

use std::sync::Arc;

use base64::prelude::*;
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};

use crate::{Core, Held, Instant, Signed, TrustedKey};

mod cdn;
#[cfg(feature = "polling")]
mod encodings;
#[cfg(feature = "polling")]
mod fallback;
#[cfg(feature = "polling")]
mod files;
#[cfg(feature = "polling")]
mod following;
mod game_clients;
#[cfg(feature = "polling")]
mod mock;
mod options;
#[cfg(feature = "polling")]
mod pictures;
mod previews;
mod rules;
mod stops;
mod verifying;
mod windows;

fn keys() -> Vec<TrustedKey> {
    let key = |seed| BASE64_STANDARD.encode(SigningKey::from_bytes(&[seed; 32]).verifying_key());
    [format!("k0:{}", key(2)), format!("k1:{}", key(3))].map(|text| text.parse().unwrap()).into()
}

fn empty_core() -> Core {
    Core::new("vanguard", "prod", keys())
}

fn at(time: &str) -> Instant {
    format!("2027-01-{time}:00Z").parse().unwrap()
}

/// A snapshot with these fields in place of its own.
fn signed(fields: &Value) -> Signed {
    let window = |reference, key, start, end| json!({ "ref": reference, "key": key, "seed": 1, "start": at(start), "end": at(end) });
    let mut local = window("event/raid", "2027-01-12T18:00", "12T04:00", "13T07:00");
    local["localStart"] = "2027-01-12T18:00".into();
    local["localEnd"] = "2027-01-12T19:00".into();
    local["conditional"] = true.into();
    let mut limited = window("theme/new", "2027-01-12T00:00", "12T00:00", "20T00:00");
    limited["conditional"] = true.into();
    limited["phases"] = json!([{ "name": "encore", "start": at("20T00:00") }]);
    let mut snapshot = json!({
        "format": 1, "game": "vanguard", "environment": "prod", "audience": {}, "later": true,
        "release": 1, "epoch": 0, "logPosition": 5, "validFrom": at("12T00:00"), "validUntil": at("12T04:00"), "horizon": at("14T00:00"),
        "live": { "season": null, "theme": null, "active": ["quest/daily"], "conditional": [] },
        "windows": [window("quest/daily", "2027-01-12T00:00", "12T00:00", "13T00:00"), limited, local, window("quest/daily", "2027-01-13T00:00", "13T00:00", "14T00:00")],
        "manifests": { "theme/new": { "audience": { "minBuild": "1.10", "maxBuild": "2" } } },
        "stopped": [],
    });
    snapshot.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let body = snapshot.to_string().into_bytes();
    Signed { signatures: signatures(&body), bytes: body, etag: "\"e\"".into() }
}

fn signatures(covered: &[u8]) -> String {
    let signature = SigningKey::from_bytes(&[3; 32]).sign(covered);
    format!("other:AAAA, k1:{}", BASE64_STANDARD.encode(signature.to_bytes()))
}

/// The snapshot at a position in the log, with nothing stopped.
fn signed_at(position: u64) -> Signed {
    signed(&json!({ "logPosition": position }))
}

/// A stop message with these fields in place of its own.
fn message_with(fields: &Value) -> Signed {
    let mut message = json!({
        "format": 1, "game": "vanguard", "environment": "prod", "audience": {}, "later": true,
        "epoch": 0, "logPosition": 6, "stopped": ["quest/daily"],
    });
    message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let body = message.to_string().into_bytes();
    Signed {
        signatures: signatures(&manifests::stop_message::signed_bytes(&body)),
        bytes: body,
        etag: format!("\"s{}\"", message["logPosition"]),
    }
}

fn message(position: u64, stopped: &[&str]) -> Signed {
    message_with(&json!({ "logPosition": position, "stopped": stopped }))
}

fn held_with(fields: &Value) -> Arc<Held> {
    empty_core().accept(signed(fields), at("12T01:00")).unwrap()
}

fn held() -> Arc<Held> {
    held_with(&json!({}))
}
