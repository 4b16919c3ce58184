//! Ids for new rows that give none.

use std::collections::{HashMap, HashSet};

use chrono::{Datelike, Timelike};
use manifests::{Id, Kind, Ref};
use serde_json::Value;

use super::matching::RowWithoutId;
use crate::ids;

pub struct NewIds {
    /// The ids in use, in lower case, since ids that differ only in case cannot coexist.
    used: HashSet<(Kind, String)>,
    /// The last number that was added to each id.
    counts: HashMap<String, usize>,
}

impl NewIds {
    pub fn besides<'a>(used: impl Iterator<Item = &'a Ref>) -> Self {
        let used = used
            .map(|reference| (reference.kind, reference.id.as_str().to_ascii_lowercase()))
            .collect();
        Self { used, counts: HashMap::new() }
    }

    /// An id made from the row's name. If that is taken, the row's audience, its date or a number
    /// is appended.
    pub fn make(&mut self, kind: Kind, row: &RowWithoutId) -> String {
        let bare = ids::from_name(&row.name);
        let audience = words_in(&row.manifest).filter(|words| words.len() <= 12);
        let named = audience.map(|audience| format!("{bare}-{audience}"));
        let stem = named.clone().unwrap_or(bare.clone());
        let dated = row.start.time().into_iter().flat_map(|start| {
            let day = start.date();
            let hour = start.hour();
            let minute = start.minute();
            [
                format!("{stem}-{}", start.year()),
                format!("{stem}-{day}"),
                format!("{stem}-{day}-{hour:02}{minute:02}"),
            ]
        });
        let mut likely =
            [bare].into_iter().chain(named).chain(dated).filter(|id| id.len() <= Id::LONGEST);
        if let Some(id) = likely.find(|id| self.used.insert((kind, id.clone()))) {
            return id;
        }
        let count = self.counts.entry(stem.clone()).or_insert(1);
        loop {
            *count += 1;
            if self.used.insert((kind, format!("{stem}-{count}"))) {
                return format!("{stem}-{count}");
            }
        }
    }
}

/// The manifest's audience as part of an id: `pc-eu` for that platform and region.
fn words_in(manifest: &Value) -> Option<String> {
    let lists = manifest["audience"].as_object()?.values().filter_map(Value::as_array);
    let words: Vec<_> = lists.flatten().filter_map(Value::as_str).collect();
    (!words.is_empty()).then(|| ids::from_name(&words.join(" ")))
}
