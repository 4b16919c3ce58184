//! Finds the references or the texts in a value, by walking its schema alongside it. The schema is one of ours,
//! or a studio's, which would have been refused if its own `$ref`s looped.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::targeting::Condition;
use crate::{Budget, Kind, Ref};

mod finder;
mod guide;

pub(crate) use guide::{Follow, Guide, MarkedText};

/// A reference from one manifest to another.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    /// Where the reference is written, as a JSON Pointer.
    pub path: String,
    pub target: Ref,
}

/// The references in a manifest, apart from those in a config's value.
pub(crate) fn find(kind: Kind, manifest: &Value) -> Vec<Link> {
    let mut links = by_kind(kind, manifest, "");
    let spec = &manifest["spec"];
    match kind {
        Kind::Segment => links.extend(in_condition(&spec["when"])),
        Kind::Override => links.extend(in_patch(spec, "/spec")),
        Kind::Experiment => {
            for (place, variant) in items(&spec["variants"]).enumerate() {
                for (index, alteration) in items(&variant["overrides"]).enumerate() {
                    let path = format!("/spec/variants/{place}/overrides/{index}");
                    links.extend(in_patch(alteration, &path));
                }
            }
        }
        _ => {}
    }
    links
}

/// The references in a config's value that snapshots follow, by the `schema` of its type.
pub(crate) fn in_config(schema: &Value, config: &Value) -> Vec<Link> {
    let value = &config["spec"]["value"];
    Guide::pruned(schema).find(value, "/spec/value", Follow::AsSnapshotsDo, &Budget::of(u64::MAX))
}

fn by_kind(kind: Kind, value: &Value, path: &str) -> Vec<Link> {
    Guide::whole(kind.schema()).find(value, path, Follow::AsSnapshotsDo, &Budget::of(u64::MAX))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn in_condition(written: &Value) -> Vec<Link> {
    let Ok(condition) = Condition::read(written) else { return Vec::new() };
    let named = condition.parts().into_iter().filter_map(|(path, part)| {
        let Condition::Segment(id) = part else { return None };
        let target = Ref { kind: Kind::Segment, id: id.clone() };
        Some(Link { path: format!("/spec/when{path}/segment"), target })
    });
    named.collect()
}

/// A patch has the shape of its targets, so the schema of each of their kinds finds its references.
fn in_patch(alteration: &Value, path: &str) -> Vec<Link> {
    let targets = items(&alteration["targets"]).filter_map(|target| target.as_str()?.parse().ok());
    let kinds: BTreeSet<_> = targets.map(|Ref { kind, .. }| kind).collect();
    let path = format!("{path}/patch");
    let found = kinds.into_iter().flat_map(|kind| by_kind(kind, &alteration["patch"], &path));
    let distinct: BTreeSet<_> = found.map(|link| (link.path, link.target)).collect();
    distinct.into_iter().map(|(path, target)| Link { path, target }).collect()
}
