//! Compiles and signs one snapshot or stop message.

use std::collections::BTreeMap;

use almanac_projections::{Compiled, Environment, Run, Stop};
use events::Actor;
use manifests::preview::{self, Preview};
use manifests::time::{Instant, tzdb};
use manifests::{Edit, Language, Manifest, Ref, Viewpoint, json, read, stop_message};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::keys;

pub const GAME: &str = "orbit";
pub const ENVIRONMENT: &str = "prod";

/// How to make a document. `docs/porting.md` describes each field.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Recipe {
    pub catalogue: String,
    then: Vec<Vec<Value>>,
    stop_message: bool,
    at: Instant,
    environment: String,
    audience: Viewpoint,
    language: Option<Language>,
    preview: Option<Preview>,
    release: u32,
    epoch: u32,
    log_position: u64,
    stopped: Vec<Ref>,
    started: BTreeMap<Ref, Instant>,
    set: BTreeMap<String, Value>,
    replace_before_signing: Option<(String, String)>,
    replace_after_signing: Option<(String, String)>,
    signatures: Vec<Signature>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            catalogue: String::new(),
            then: Vec::new(),
            stop_message: false,
            at: "2027-03-01T00:00:00Z".parse().unwrap(),
            environment: format!("{GAME}/{ENVIRONMENT}"),
            audience: Viewpoint::default(),
            language: None,
            preview: None,
            release: 1,
            epoch: 0,
            log_position: 10,
            stopped: Vec::new(),
            started: BTreeMap::new(),
            set: BTreeMap::new(),
            replace_before_signing: None,
            replace_after_signing: None,
            signatures: vec![Signature::By { key: keys::USUAL.into(), id: None, prefix: None }],
        }
    }
}

/// One item of the header `Almanac-Signature`.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Signature {
    Verbatim(String),
    By {
        key: String,
        /// The id that the signature claims, if it is not the key's own.
        id: Option<String>,
        /// What is signed ahead of the body, if it is not what Almanac would put there.
        prefix: Option<String>,
    },
}

#[derive(Serialize)]
pub struct Document {
    body: String,
    signatures: String,
}

impl Recipe {
    pub fn document(&self, catalogue: &[Value]) -> Document {
        let compiled = self.compile(&self.environment(catalogue));
        let body = replaced(with_fields(compiled, &self.set), self.replace_before_signing.as_ref());
        let signatures: Vec<_> = self.signatures.iter().map(|by| self.sign(&body, by)).collect();
        let body = replaced(body, self.replace_after_signing.as_ref());
        Document { body, signatures: signatures.join(",") }
    }

    fn environment(&self, catalogue: &[Value]) -> Environment {
        let empty = Environment::new(self.environment.parse().unwrap(), 0, 0);
        let edit = Edit { put: catalogue.iter().map(manifest).collect(), ..Edit::default() };
        let edit = empty.catalogue.pin_zones(&edit, tzdb::rules);
        let mut environment = empty.released(&edit, self.log_position);
        for change in &self.then {
            let edit = Edit { put: change.iter().map(manifest).collect(), ..Edit::default() };
            let edit = environment.catalogue.pin_zones(&edit, tzdb::rules);
            let edit = environment.catalogue.pin_ledgers(edit, self.at);
            environment = environment.released(&edit, self.log_position);
        }
        environment.release = self.release;
        environment.epoch = self.epoch;
        for reference in &self.stopped {
            let stop = Stop { reason: "Broken".into(), by: Actor::System, at: self.at };
            environment.stops.insert(reference.clone(), stop);
        }
        for (switch, at) in &self.started {
            let run = Run { reason: "An outage".into(), by: Actor::System, at: *at };
            environment.switches.insert(switch.clone(), run);
        }
        environment
    }

    fn compile(&self, environment: &Environment) -> String {
        if self.stop_message {
            let (message, _span) = environment.stop_message(self.at, &self.audience);
            return message.to_json();
        }
        let snapshot =
            Compiled::alone(environment, self.at, &self.audience, self.language.as_ref());
        match &self.preview {
            Some(preview) => snapshot.marked_as(preview).to_json(),
            None => snapshot.to_json(),
        }
    }

    fn sign(&self, body: &str, signature: &Signature) -> String {
        match signature {
            Signature::Verbatim(text) => text.clone(),
            Signature::By { key, id, prefix } => {
                let prefix = prefix.clone().unwrap_or_else(|| self.usual_prefix());
                let signature = keys::signature(key, &format!("{prefix}{body}"));
                format!("{}:{signature}", id.as_ref().unwrap_or(key))
            }
        }
    }

    fn usual_prefix(&self) -> String {
        let mut prefix = Vec::new();
        if self.stop_message {
            prefix = stop_message::signed_bytes(&prefix);
        }
        if self.preview.is_some() {
            prefix = preview::signed_bytes(&prefix);
        }
        String::from_utf8(prefix).unwrap()
    }
}

fn manifest(written: &Value) -> Manifest {
    assert!(
        matches!(written["schedule"]["zone"].as_str(), None | Some("UTC" | "local")),
        "a named zone would tie the file to one version of the tz database: {written}"
    );
    read::manifest(written).unwrap_or_else(|findings| panic!("{written}: {findings:?}"))
}

/// Sets each field that a JSON Pointer names, as a later Almanac might.
fn with_fields(body: String, fields: &BTreeMap<String, Value>) -> String {
    if fields.is_empty() {
        return body;
    }
    let mut document: Value = serde_json::from_str(&body).unwrap();
    for (pointer, value) in fields {
        let (parent, name) = pointer.rsplit_once('/').unwrap();
        let parent =
            document.pointer_mut(parent).unwrap_or_else(|| panic!("no {parent} in {body}"));
        parent[name.replace("~1", "/").replace("~0", "~")] = value.clone();
    }
    json::canonical(&document)
}

fn replaced(body: String, replacement: Option<&(String, String)>) -> String {
    let Some((old, new)) = replacement else { return body };
    assert!(body.contains(old.as_str()), "no {old} in {body}");
    body.replacen(old.as_str(), new, 1)
}
