//! What an override or a variant does to the values of other manifests.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::discount;
use crate::kinds::Dlc;
use crate::text::quoted;
use crate::{Amount, Finding, Id, Ref, json, listed};

/// The fields of a manifest that a patch may set.
pub const PATCHABLE: [&str; 5] = ["name", "description", "translations", "spec", "params"];

/// The fields of a spec that say what a manifest is or where it belongs.
pub const UNPATCHABLE_IN_SPEC: [&str; 11] = [
    "opens",
    "season",
    "mode",
    "baseModeId",
    "type",
    "passes",
    "dlc",
    "claimDays",
    "oncePer",
    "codes",
    "code",
];

/// A patch, a discount or both, for some manifests.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Alteration {
    /// The manifests that are altered.
    #[schemars(length(min = 1))]
    pub targets: Vec<Ref>,
    /// An RFC 7386 merge patch of `name`, `description`, `translations`, `spec` and `params`.
    #[schemars(with = "Option<Map<String, Value>>")]
    pub patch: Option<Value>,
    /// Lowers `prices`, `price`, `regionalPrices` and `cost`. It is above 0 and under 100.
    pub percent_off: Option<Amount>,
}

/// An alteration, with the override or the experiment that it is written in.
#[derive(Debug, Clone, PartialEq)]
pub struct SourcedAlteration {
    pub by: Ref,
    /// Where it is in that manifest, as a JSON Pointer.
    pub path: String,
    /// In an experiment, the variant whose players get it.
    pub variant: Option<Id>,
    pub priority: i32,
    pub alteration: Alteration,
}

impl Alteration {
    /// The paths of the faults point into the alteration.
    pub fn faults(&self) -> Vec<Finding> {
        let mut faults = self.target_faults();
        match &self.patch {
            Some(patch) => {
                faults.extend(patch_faults(patch).into_iter().map(|fault| fault.under("/patch")));
            }
            None if self.percent_off.is_none() => {
                faults.push(Finding::missing("/patch", "give a patch, a percentOff or both"));
            }
            None => {}
        }
        if self.percent_off.is_some_and(|Amount(off)| off.is_zero() || off >= 100.into()) {
            faults.push(Finding::invalid("/percentOff", "expected more than 0 and less than 100"));
        }
        faults
    }

    fn target_faults(&self) -> Vec<Finding> {
        let mut seen = HashSet::new();
        let faults = self.targets.iter().enumerate().filter_map(|(index, target)| {
            let message = if !target.kind.can_be_overridden() {
                format!(
                    "{} cannot be overridden; change {target} itself",
                    target.kind.plural().to_lowercase()
                )
            } else if !seen.insert(target) {
                format!("{target} is listed twice; keep one")
            } else {
                return None;
            };
            Some(Finding::invalid(format!("/targets/{index}"), message))
        });
        faults.collect()
    }

    /// The paths in a target that the patch sets or removes. A list is replaced as a whole.
    pub fn patched_paths(&self) -> Vec<String> {
        fn gather(patch: &Map<String, Value>, parent: &str, paths: &mut Vec<String>) {
            for (field, value) in patch {
                let path = json::pointer(parent, field);
                match value {
                    Value::Object(inner) => gather(inner, &path, paths),
                    _ => paths.push(path),
                }
            }
        }
        let mut paths = Vec::new();
        if let Some(Value::Object(patch)) = &self.patch {
            gather(patch, "", &mut paths);
        }
        paths
    }

    /// Whether the patch sets or removes one of these fields of the spec.
    pub(crate) fn patches_any(&self, fields: &[&str]) -> bool {
        let spec = self.patch.as_ref().map(|patch| &patch["spec"]);
        spec.is_some_and(|spec| fields.iter().any(|field| spec.get(field).is_some()))
    }
}

fn patch_faults(patch: &Value) -> Vec<Finding> {
    let Some(fields) = patch.as_object().filter(|fields| !fields.is_empty()) else {
        return vec![Finding::invalid("", "expected an object with the fields to alter")];
    };
    let foreign = fields.keys().filter(|field| !PATCHABLE.contains(&field.as_str()));
    let foreign = foreign.map(|field| {
        let message =
            format!("a patch may set {}, and not {}", listed(PATCHABLE, "and"), quoted(field));
        Finding::invalid(json::pointer("", field), message)
    });
    let mut faults: Vec<_> = foreign.collect();
    match fields.get("spec") {
        Some(Value::Object(spec)) => {
            let fixed = UNPATCHABLE_IN_SPEC.into_iter().filter(|field| spec.contains_key(*field));
            faults.extend(fixed.map(|field| {
                let message =
                    format!("an override cannot alter {field}; change the manifest itself");
                Finding::invalid(format!("/spec/{field}"), message)
            }));
        }
        Some(_) => {
            faults.push(Finding::invalid("/spec", "expected the fields of the spec to alter"));
        }
        None => {}
    }
    faults
}

/// Applies each patch to `manifest` in turn, and then the last discount alone. The manifest is JSON,
/// as written or as delivered.
pub fn apply<'a>(manifest: &mut Value, alterations: impl IntoIterator<Item = &'a Alteration>) {
    let mut percent_off = None;
    for alteration in alterations {
        if let Some(patch) = &alteration.patch {
            crate::translations::forget_patched_texts(manifest, patch);
            json_patch::merge(manifest, patch);
        }
        percent_off = alteration.percent_off.or(percent_off);
    }
    let Some(Value::Object(spec)) = manifest.get_mut("spec") else { return };
    Dlc::renew_plugin_url(spec);
    if let Some(percent_off) = percent_off {
        discount::lower(spec, percent_off);
    }
}
