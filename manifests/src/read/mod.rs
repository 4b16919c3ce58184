//! Reads what people write, and lists every fault at once.

use std::sync::{LazyLock, OnceLock};

use serde_json::Value;

use crate::kinds::{Code, ConfigType};
use crate::manifest::{typed, with_spec};
use crate::schedule::Schedule;
use crate::targeting::Condition;
use crate::{Budget, Finding, Kind, Manifest, Ref, json, limits};

mod formats;
mod metered;
mod options;
mod portable;
mod shape;
mod studio;
mod suggest;

pub use formats::zone;
pub use shape::Shape;
pub(crate) use studio::studio_shape;
pub(crate) use suggest::affordable_hint;
pub use suggest::{did_you_mean, nearest};

/// Reads one manifest. The findings carry its ref if that much of it can be read.
pub fn manifest(written: &Value) -> Result<Manifest, Vec<Finding>> {
    manifest_within(written, &Budget::default())
}

/// Reads one of many manifests, which share `budget`.
pub fn manifest_within(written: &Value, budget: &Budget) -> Result<Manifest, Vec<Finding>> {
    let text = |field: &str| written[field].as_str().unwrap_or_default();
    let reference = format!("{}/{}", text("kind"), text("id")).parse::<Ref>().ok();
    checked_manifest(written, budget).map_err(|faults| {
        let about = |fault| Finding { reference: reference.clone(), ..fault };
        faults.into_iter().map(about).collect()
    })
}

fn checked_manifest(written: &Value, budget: &Budget) -> Result<Manifest, Vec<Finding>> {
    let kind = kind(written).map_err(|fault| vec![fault])?;
    // Reading makes several copies, so first refuse a manifest that is too large however it is
    // spelt.
    if fewest_bytes(written) > limits::MANIFEST_BYTES {
        return Err(too_large(written.to_string().len()).into_iter().collect());
    }
    // This comes before the schema's faults, which quote what they refuse.
    if kind == Kind::Gift
        && let Some(fault) = Code::written_out_in(written)
    {
        return Err(vec![fault]);
    }
    let mut faults = shape_of(kind).faults_within(&with_spec(written), budget);
    // The schedule is judged by itself, so that a fault elsewhere does not hide its faults.
    if !faults.iter().any(|fault| fault.path.starts_with("/schedule"))
        && let Ok(schedule) = typed::<Schedule>(&written["schedule"])
    {
        faults.extend(schedule.faults().into_iter().map(|fault| fault.under("/schedule")));
    }
    // A condition's own reader says where inside it the fault is.
    if kind == Kind::Segment
        && let condition @ Value::Object(_) = &written["spec"]["when"]
    {
        faults.extend(Condition::read(condition).err().map(|fault| fault.under("/spec/when")));
    }
    match Manifest::from_json(respelled(written)) {
        Ok(manifest) => {
            faults.extend(manifest.spec().of_kind().faults(&manifest));
            faults.extend(
                manifest.audience.faults().into_iter().map(|fault| fault.under("/audience")),
            );
            faults.extend(too_large(manifest.json().to_string().len()));
            if let Some(ConfigType { schema }) = manifest.spec_as() {
                let unusable = studio::studio_fault(schema, budget);
                faults.extend(unusable.map(|fault| fault.under("/spec/schema")));
            }
            if faults.is_empty() { Ok(manifest) } else { Err(faults) }
        }
        Err(fault) if faults.is_empty() => Err(vec![fault]),
        Err(_) => Err(faults),
    }
}

fn too_large(bytes: usize) -> Option<Finding> {
    let kib = bytes >> 10;
    let most = limits::MANIFEST_BYTES >> 10;
    let message = format!("this manifest has {kib} KiB, and may have {most}; split it");
    (bytes > limits::MANIFEST_BYTES).then(|| Finding::error("too-large", "", message))
}

/// A lower bound on the length of `value` as JSON: as if each number had one digit and no text had
/// an escape.
fn fewest_bytes(value: &Value) -> usize {
    let field = |(name, field): (&String, &Value)| name.len() + 4 + fewest_bytes(field);
    1 + match value {
        Value::String(text) => text.len() + 1,
        Value::Array(items) => items.iter().map(|item| 1 + fewest_bytes(item)).sum(),
        Value::Object(fields) => fields.iter().map(field).sum(),
        _ => 0,
    }
}

/// Reads a schedule by itself.
pub fn schedule(written: &Value) -> Result<Schedule, Vec<Finding>> {
    static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<Schedule>);
    let schedule: Schedule = SHAPE.read(written)?;
    let faults = schedule.faults();
    if faults.is_empty() { Ok(schedule) } else { Err(faults) }
}

fn kind(written: &Value) -> Result<Kind, Finding> {
    if !written.is_object() {
        return Err(Finding::invalid("", "a manifest is an object with kind, id and name"));
    }
    match &written["kind"] {
        Value::String(kind) => formats::kind(kind).map_err(|why| Finding::invalid("/kind", why.0)),
        _ => Err(Finding::missing("/kind", "kind is required, as text such as \"event\"")),
    }
}

fn shape_of(kind: Kind) -> &'static Shape {
    static SHAPES: [OnceLock<Shape>; Kind::ALL.len()] = [const { OnceLock::new() }; _];
    SHAPES[kind as usize].get_or_init(|| Shape::new(kind.schema().clone()))
}

/// The JSON as it will read back from the log, where `2.0` is `2`.
fn respelled(written: &Value) -> Value {
    serde_json::from_str(&json::canonical(written)).unwrap_or_else(|_| written.clone())
}
