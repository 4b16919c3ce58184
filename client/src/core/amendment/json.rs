//! Writes an amended snapshot as JSON, with the fields that this version does not know.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use manifests::json::canonical;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Result, Value};

use crate::{Instant, ListedWindow, Live, Snapshot};

type Fields<'a> = BTreeMap<String, Cow<'a, RawValue>>;

/// The parts of a snapshot that stop messages alter, as they were signed.
#[derive(Deserialize)]
struct Parts<'a> {
    #[serde(borrow)]
    manifests: BTreeMap<String, &'a RawValue>,
    #[serde(borrow)]
    windows: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    targeted: TargetedParts<'a>,
    live: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TargetedParts<'a> {
    manifests: BTreeMap<String, IgnoredAny>,
    #[serde(borrow)]
    windows: Vec<&'a RawValue>,
}

/// What tells one window from all others.
#[derive(PartialEq, Eq, Hash, Deserialize)]
struct WindowId {
    #[serde(rename = "ref")]
    reference: String,
    rotation: Option<String>,
    key: Value,
    start: Instant,
}

/// The `signed` JSON, altered to say what `snapshot` does. What is unaltered is copied as it stands.
pub fn amended(signed: &[u8], snapshot: &Snapshot) -> Result<Vec<u8>> {
    let parts: Parts = serde_json::from_slice(signed)?;
    let mut signed_windows = HashMap::new();
    for window in parts.windows.iter().chain(&parts.targeted.windows) {
        signed_windows.insert(serde_json::from_str::<WindowId>(window.get())?, *window);
    }
    let windows = |listed: &[ListedWindow]| {
        let each = listed.iter().map(|listed| match signed_windows.get(&WindowId::of(listed)?) {
            Some(signed) => Ok(Cow::Borrowed(*signed)),
            None => written(listed),
        });
        to_raw_value(&each.collect::<Result<Vec<_>>>()?).map(Cow::Owned)
    };
    // The plain values of whatever is or was overridden are in `targeted`.
    let is_as_signed = |name: &String| {
        !parts.targeted.manifests.contains_key(name)
            && snapshot.targeted.as_ref().is_none_or(|apart| !apart.manifests.contains_key(name))
    };
    let manifests = snapshot.manifests.iter().map(|(name, manifest)| {
        let signed = parts.manifests.get(name).filter(|_| is_as_signed(name));
        Ok((name, signed.map_or_else(|| written(manifest), |signed| Ok(Cow::Borrowed(*signed)))?))
    });
    let manifests = to_raw_value(&manifests.collect::<Result<BTreeMap<_, _>>>()?)?;

    let mut fields = fields_of(signed)?;
    if let Some(apart) = &snapshot.targeted {
        let signed = fields.remove("targeted");
        let mut own = fields_of(signed.as_deref().map_or("{}", RawValue::get).as_bytes())?;
        own.insert("manifests".into(), written(&apart.manifests)?);
        own.insert("rotating".into(), written(&apart.rotating)?);
        own.insert("windows".into(), windows(&apart.windows)?);
        fields.insert("targeted".into(), Cow::Owned(to_raw_value(&own)?));
    }
    fields.insert("live".into(), written(&updated(parts.live.clone(), &snapshot.live)?)?);
    fields.insert("manifests".into(), Cow::Owned(manifests));
    fields.insert("stopped".into(), written(&snapshot.stopped)?);
    fields.insert("validFrom".into(), written(&snapshot.valid_from)?);
    fields.insert("validUntil".into(), written(&snapshot.valid_until)?);
    fields.insert("windows".into(), windows(&snapshot.windows)?);
    set_unless_empty(&mut fields, "rotating", &snapshot.rotating)?;
    if fields.remove("claims").is_some() && !snapshot.claims.is_empty() {
        fields.insert("claims".into(), written(&snapshot.claims)?);
    }
    serde_json::to_vec(&fields)
}

impl WindowId {
    fn of(listed: &ListedWindow) -> Result<Self> {
        Ok(Self {
            reference: listed.reference.clone(),
            rotation: listed.rotation.clone(),
            key: serde_json::to_value(listed.window.key)?,
            start: listed.window.extent.start,
        })
    }
}

fn fields_of(object: &[u8]) -> Result<Fields<'_>> {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_slice(object)?;
    Ok(fields.into_iter().map(|(name, value)| (name, Cow::Borrowed(value))).collect())
}

fn written<'a>(value: &impl Serialize) -> Result<Cow<'a, RawValue>> {
    RawValue::from_string(canonical(value)).map(Cow::Owned)
}

fn set_unless_empty(fields: &mut Fields, name: &str, refs: &BTreeSet<String>) -> Result<()> {
    fields.remove(name);
    if !refs.is_empty() {
        fields.insert(name.into(), written(refs)?);
    }
    Ok(())
}

/// Replaces only the fields of `signed` that differ, since the others may hold unknown fields.
fn updated(mut signed: Value, live: &Live) -> Result<Value> {
    let before = serde_json::to_value(Live::deserialize(&signed)?)?;
    let after = serde_json::to_value(live)?;
    for (name, value) in after.as_object().into_iter().flatten() {
        if before[name] != *value
            && let Some(fields) = signed.as_object_mut()
        {
            fields.insert(name.clone(), value.clone());
        }
    }
    Ok(signed)
}
