//! One typed piece of content.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::kinds::{BattlePass, Experiment, Ladder, OfKind, Override, Spec};
use crate::payouts::Ledger;
use crate::schedule::Schedule;
use crate::targeting::{self, Alteration, SourcedAlteration};
use crate::time::Instant;
use crate::translations::{Language, MARKS, Translation};
use crate::{Audience, Finding, Id, Kind, Link, Ref, Weight, json, links};

/// A manifest as it was written, and what it means. Cloning shares it.
///
/// The JSON is the record: it is what is logged, diffed and delivered, with no defaults filled
/// in, so that a later version of Almanac gives the same bytes for the same log.
#[derive(Debug, Clone)]
pub struct Manifest(Arc<Meaning>);

/// The parts of a manifest that Almanac acts on.
#[derive(Debug)]
pub struct Meaning {
    pub reference: Ref,
    pub name: String,
    pub description: Option<String>,
    pub tags: Vec<String>,
    pub translations: BTreeMap<Language, Translation>,
    pub schedule: Option<Schedule>,
    pub audience: Audience,
    pub reveal_at: Option<Instant>,
    spec: OnceLock<Spec>,
    links: OnceLock<Vec<Link>>,
    json: Value,
    /// Its ledger in the catalogue that holds it. It is delivered, and is no part of the record.
    ledger: OnceLock<Arc<Ledger>>,
    weight: OnceLock<Weight>,
    canonical: OnceLock<Box<str>>,
    /// None where game servers get the manifest just as it was written.
    delivered_text: OnceLock<Option<Box<str>>>,
    /// For each `Recipient`, the text of the fields that are the same in every language.
    pub(crate) untranslated_text: [OnceLock<Box<[u8]>>; 2],
}

/// The fields of every manifest, around the `spec` of its kind.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "some fields are only checked, and then delivered as written")]
pub(crate) struct Envelope<S> {
    kind: Kind,
    id: Id,
    /// What staff and players call it.
    #[schemars(length(min = 1, max = 300))]
    name: String,
    #[schemars(length(max = 20_000))]
    description: Option<String>,
    #[serde(default)]
    tags: Vec<String>,
    /// Its texts in other languages, by BCP 47 tag.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "language" }))]
    translations: BTreeMap<Language, Translation>,
    /// Which source text each translation was made from, by language and key. Importing or confirming
    /// a translation writes it. Game servers never get it.
    #[schemars(extend("propertyNames" = { "format": "language" }))]
    translated_from: Option<BTreeMap<Language, BTreeMap<String, String>>>,
    /// When it is on the air. Without one it is always available and has no windows.
    schedule: Option<Schedule>,
    /// Who gets it. Without one, everyone does.
    audience: Option<Audience>,
    /// Until then, game servers get no trace of it.
    reveal_at: Option<Instant>,
    /// Free JSON for the game.
    params: Option<Value>,
    /// For staff only. Game servers never get it.
    #[schemars(length(max = 20_000))]
    notes: Option<String>,
    spec: S,
}

impl Manifest {
    /// Reads a manifest that was accepted earlier. What people write goes through
    /// `read::manifest`, which checks more and explains better.
    ///
    /// An unknown field is an error here too: a newer version wrote it, and serving the manifest
    /// without its effect could leak or misplace content.
    pub fn from_json(json: Value) -> Result<Self, Finding> {
        let manifest = Self::new(typed(&json)?, json);
        let _ = manifest.spec.set(manifest.read_spec()?);
        Ok(manifest)
    }

    /// Reads a [`Trusted`] manifest again, strictly. Do so before acting on what it means, since a
    /// newer server may have sent it.
    pub fn checked(&self) -> Result<Self, Finding> {
        Self::from_json(self.json.clone()).map_err(|fault| fault.about(&self.reference))
    }

    fn new(envelope: Envelope<Option<Value>>, json: Value) -> Self {
        Self(Arc::new(Meaning {
            reference: Ref { kind: envelope.kind, id: envelope.id },
            name: envelope.name,
            description: envelope.description,
            tags: envelope.tags,
            translations: envelope.translations,
            schedule: envelope.schedule,
            audience: envelope.audience.unwrap_or_default(),
            reveal_at: envelope.reveal_at,
            spec: OnceLock::new(),
            links: OnceLock::new(),
            json,
            ledger: OnceLock::new(),
            weight: OnceLock::new(),
            canonical: OnceLock::new(),
            delivered_text: OnceLock::new(),
            untranslated_text: Default::default(),
        }))
    }

    fn written_spec(&self) -> Cow<'_, Value> {
        let written = Some(&self.json["spec"]).filter(|spec| !spec.is_null());
        written.map_or_else(|| Cow::Owned(Map::new().into()), Cow::Borrowed)
    }

    fn read_spec(&self) -> Result<Spec, Finding> {
        self.kind().read_spec(&self.written_spec()).map_err(|fault| fault.under("/spec"))
    }

    /// The spec, of whichever kind. It panics for a [`Trusted`] manifest that is not
    /// [`checked`](Self::checked) and that this version cannot read.
    pub fn spec(&self) -> &Spec {
        self.spec.get_or_init(|| self.read_spec().expect("only accepted manifests are trusted"))
    }

    /// The manifests that this one names. A config's value may name more: see `Catalogue::links`.
    pub fn links(&self) -> &[Link] {
        self.links.get_or_init(|| links::find(self.kind(), &self.json))
    }

    /// What an override or an experiment does to other manifests. Any other kind does nothing.
    pub fn alterations(&self) -> Vec<SourcedAlteration> {
        let of_override =
            self.spec_as::<Override>().map(|spec| vec![spec.sourced(&self.reference)]);
        let of_experiment = || Some(self.spec_as::<Experiment>()?.sourced(&self.reference));
        of_override.or_else(of_experiment).unwrap_or_default()
    }

    /// This manifest with `alterations` applied, in their order. Its JSON has `spec.was` after a
    /// discount, so it is for reading and delivering, and never for the log.
    pub fn altered<'a>(
        &self,
        alterations: impl IntoIterator<Item = &'a Alteration>,
    ) -> Result<Self, Finding> {
        let mut json = self.json.clone();
        targeting::apply(&mut json, alterations);
        let mut spec = json
            .get("spec")
            .filter(|spec| !spec.is_null())
            .cloned()
            .unwrap_or_else(|| Map::new().into());
        spec.as_object_mut().map(|fields| fields.remove("was"));
        let altered = Self::new(typed(&json)?, json);
        let _ =
            altered.spec.set(self.kind().read_spec(&spec).map_err(|fault| fault.under("/spec"))?);
        if let Some(ledger) = self.ledger() {
            let _ = altered.ledger.set(ledger.clone());
        }
        Ok(altered)
    }

    /// An equal manifest that is delivered with `ledger`, or with none.
    pub(crate) fn with_ledger(&self, ledger: Option<&Arc<Ledger>>) -> Self {
        if self.ledger() == ledger {
            return self.clone();
        }
        let Ok(envelope) = Envelope::deserialize(&self.json) else { return self.clone() };
        let copy = Self::new(envelope, self.json.clone());
        if let Some(ledger) = ledger {
            let _ = copy.ledger.set(ledger.clone());
        }
        copy
    }

    pub fn ledger(&self) -> Option<&Arc<Ledger>> {
        self.ledger.get()
    }

    /// The claim period of a pass or a ladder: what it writes, or else the default in its ledger.
    pub fn claim_days(&self) -> Option<u16> {
        let of_pass = self.spec_as::<BattlePass>().and_then(|pass| pass.claim_days);
        let written = of_pass.or_else(|| self.spec_as::<Ladder>()?.claim_days);
        written.or_else(|| self.ledger()?.default_claim_days)
    }

    pub fn kind(&self) -> Kind {
        self.reference.kind
    }

    /// The spec, if the manifest is of that kind.
    pub fn spec_as<S: OfKind>(&self) -> Option<&S> {
        // Only a `Trusted` manifest has a spec that is still unread.
        if self.kind() == S::KIND && self.spec.get().is_none() {
            let _ = self.spec.set(S::deserialize(&*self.written_spec()).ok()?.into_spec());
        }
        S::from_spec(self.spec.get()?)
    }

    pub fn json(&self) -> &Value {
        &self.json
    }

    /// Whether its schedule is `onDemand`.
    pub fn is_a_switch(&self) -> bool {
        self.schedule.as_ref().is_some_and(Schedule::is_on_demand)
    }

    pub fn is_revealed(&self, at: Instant) -> bool {
        self.reveal_at.is_none_or(|reveal| reveal <= at)
    }

    /// What game servers get: the JSON as written, less the staff-only fields, and with its ledger.
    pub fn delivered(&self) -> Value {
        let mut json = self.json.clone();
        if let Some(fields) = json.as_object_mut() {
            fields.remove("notes");
            fields.remove(MARKS);
            if let Some(Value::Object(spec)) = fields.get_mut("spec") {
                self.spec().of_kind().deliver(spec);
                if let Some(ledger) = self.ledger() {
                    ledger.deliver(spec);
                }
            }
        }
        json
    }

    /// The JSON as RFC 8785 text. It is made once, however many digests and events hold it.
    pub fn canonical(&self) -> &str {
        self.canonical.get_or_init(|| json::canonical(&self.json).into())
    }

    /// [`Self::delivered`] as RFC 8785 text. It is made once, for all audiences and releases.
    pub fn delivered_text(&self) -> &str {
        let text = self.delivered_text.get_or_init(|| {
            let delivered = self.delivered();
            (delivered != self.json).then(|| json::canonical(&delivered).into())
        });
        text.as_deref().unwrap_or_else(|| self.canonical())
    }

    /// It leaves out the ledger, since a catalogue's totals take equal manifests to weigh the same.
    pub fn weight(&self) -> Weight {
        *self.weight.get_or_init(|| Weight::of(&self.with_ledger(None)))
    }
}

/// A missing `spec` reads as an empty one, so that a kind with no required field needs none.
#[cfg(feature = "authoring")]
pub(crate) fn with_spec(json: &Value) -> Cow<'_, Value> {
    let mut json = Cow::Borrowed(json);
    if json.is_object() && json["spec"].is_null() {
        json.to_mut()["spec"] = Map::new().into();
    }
    json
}

/// Deserialises `json`, pointing at the first field that is wrong or unknown.
pub(crate) fn typed<T: DeserializeOwned>(json: &Value) -> Result<T, Finding> {
    let mut unknown = None;
    let mut note_unknown = |path: serde_ignored::Path| unknown = Some(path.to_string());
    let watched = serde_ignored::Deserializer::new(json, &mut note_unknown);
    let value = serde_path_to_error::deserialize(watched).map_err(|error| {
        use serde_path_to_error::Segment;
        let path = error.path().iter().fold(String::new(), |path, segment| match segment {
            Segment::Seq { index } => json::pointer(&path, index),
            Segment::Map { key } => json::pointer(&path, key),
            Segment::Enum { .. } | Segment::Unknown => path,
        });
        Finding::invalid(path, error.inner().to_string())
    })?;
    match unknown {
        None => Ok(value),
        Some(path) => Err(Finding::error("unknown-field", "", format!("unknown field {path}"))),
    }
}

impl Deref for Manifest {
    type Target = Meaning;

    fn deref(&self) -> &Meaning {
        &self.0
    }
}

impl PartialEq for Manifest {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.json == other.json
    }
}

impl Serialize for Manifest {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(to)
    }
}

/// Strict, like [`Manifest::from_json`]. [`Trusted`] is the lenient way.
impl<'de> Deserialize<'de> for Manifest {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::from_json(Value::deserialize(from)?).map_err(D::Error::custom)
    }
}

/// A manifest in an answer from Almanac, which has already checked it. Deserialising this type
/// ignores unknown fields, and leaves the spec unread until [`Manifest::spec_as`] asks for one kind.
///
/// The console reads every manifest this way, because the strict readers of all the kinds would be
/// a sixth of its download. Never use it for the log or for a request.
pub struct Trusted(Manifest);

/// For `#[serde(deserialize_with)]`, so that a field stays a plain [`Manifest`].
impl Trusted {
    pub fn one<'de, D: Deserializer<'de>>(from: D) -> Result<Manifest, D::Error> {
        Self::deserialize(from).map(Self::into_manifest)
    }

    pub fn optional<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Manifest>, D::Error> {
        Ok(Option::<Self>::deserialize(from)?.map(Self::into_manifest))
    }

    pub fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Manifest>, D::Error> {
        Ok(Vec::<Self>::deserialize(from)?.into_iter().map(Self::into_manifest).collect())
    }

    fn into_manifest(self) -> Manifest {
        self.0
    }
}

impl<'de> Deserialize<'de> for Trusted {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(from)?;
        let envelope = Envelope::deserialize(&json).map_err(D::Error::custom)?;
        Ok(Self(Manifest::new(envelope, json)))
    }
}

impl JsonSchema for Manifest {
    fn schema_name() -> Cow<'static, str> {
        "Manifest".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "additionalProperties": true })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kinds::{Event, Mode};

    fn duel(spec: &Value) -> Value {
        json!({ "kind": "mode", "id": "duel", "name": "Duel", "spec": spec })
    }

    #[test]
    fn a_trusted_manifest_reads_its_spec_only_when_asked() {
        let manifest = Trusted::one(duel(&json!({ "cabinet": true }))).unwrap();
        assert!(manifest.spec_as::<Event>().is_none() && manifest.spec.get().is_none());
        assert!(manifest.spec_as::<Mode>().unwrap().cabinet);
        assert_eq!(manifest.checked().unwrap(), manifest);
    }

    #[test]
    fn only_a_trusted_manifest_may_have_an_unknown_field() {
        let later = duel(&json!({ "cabinet": true, "later": 1 }));
        let refusal = Manifest::deserialize(&later).unwrap_err().to_string();
        assert!(refusal.contains("unknown field later"), "{refusal}");

        let trusted = Trusted::one(later).unwrap();
        assert!(trusted.spec_as::<Mode>().unwrap().cabinet);
        assert_eq!(trusted.checked().unwrap_err().code, "unknown-field");
    }
}
