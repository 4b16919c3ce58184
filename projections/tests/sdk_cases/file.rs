//! Puts the sources together as the text of `sdks/cases.json`, with a line for each document and step.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use manifests::json;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::documents::{ENVIRONMENT, GAME, Recipe};
use crate::{in_sdks, keys};

/// Raise this when a runner must change to read the file, and not for a new case.
const VERSION: u32 = 1;

/// One group's source. What is raw goes into the file as it was written, so no number is rounded.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    catalogues: BTreeMap<String, Vec<Value>>,
    documents: BTreeMap<String, Recipe>,
    #[serde(default)]
    buckets: Vec<Box<RawValue>>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    /// The names of the keys that are trusted.
    keys: Option<Vec<String>>,
    #[serde(default)]
    options: BTreeMap<String, Value>,
    players: Option<Box<RawValue>>,
    steps: Vec<Box<RawValue>>,
}

pub fn build() -> String {
    let mut documents = Vec::new();
    let mut buckets = Vec::new();
    let mut cases = Vec::new();
    let mut names = BTreeSet::new();
    for group in &groups() {
        let source = read(group);
        for (name, recipe) in &source.documents {
            assert!(names.insert(name.clone()), "two documents are called {name}");
            let catalogue = source.catalogues.get(&recipe.catalogue);
            let document =
                recipe.document(catalogue.unwrap_or_else(|| panic!("{name} has no catalogue")));
            documents.push(format!("{}: {}", json::canonical(name), json::canonical(&document)));
        }
        buckets.extend(source.buckets.iter().map(ToString::to_string));
        cases.extend(source.cases.iter().map(|case| case.to_json(group)));
    }
    let fields = [
        format!("\"version\": {VERSION}"),
        format!("\"documents\": {{{}}}", lines(&documents, 2)),
        format!("\"buckets\": [{}]", lines(&buckets, 2)),
        format!("\"cases\": [{}]", lines(&cases, 2)),
    ];
    format!("{{{}}}\n", lines(&fields, 1))
}

/// Each file of `sdks/cases/` is a group.
fn groups() -> BTreeSet<String> {
    let files = fs::read_dir(in_sdks("cases")).unwrap().map(|file| file.unwrap().file_name());
    files.filter_map(|name| Some(name.to_str()?.strip_suffix(".json")?.to_owned())).collect()
}

fn read(group: &str) -> Source {
    let path = in_sdks(&format!("cases/{group}.json"));
    let source = serde_json::from_str(&fs::read_to_string(&path).unwrap());
    source.unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

impl Case {
    fn to_json(&self, group: &str) -> String {
        let steps: Vec<_> = self.steps.iter().map(ToString::to_string).collect();
        let mut fields = vec![
            format!("\"group\": \"{group}\""),
            format!("\"name\": {}", json::canonical(&self.name)),
            format!("\"options\": {}", json::canonical(&self.all_options())),
        ];
        fields.extend(self.players.iter().map(|players| format!("\"players\": {players}")));
        fields.push(format!("\"steps\": [{}]", lines(&steps, 4)));
        format!("{{{}}}", lines(&fields, 3))
    }

    fn all_options(&self) -> BTreeMap<String, Value> {
        let trusted = self.keys.clone().unwrap_or_else(|| vec![keys::USUAL.into()]);
        let mut options = BTreeMap::from([
            ("game".into(), GAME.into()),
            ("environment".into(), ENVIRONMENT.into()),
            ("key".into(), trusted.iter().map(|name| keys::public(name)).collect()),
        ]);
        options.extend(self.options.clone());
        options
    }
}

/// What goes between the brackets of a list or an object whose items are nested `depth` deep.
fn lines(items: &[String], depth: usize) -> String {
    let indented: Vec<_> = items.iter().map(|item| "  ".repeat(depth) + item).collect();
    format!("\n{}\n{}", indented.join(",\n"), "  ".repeat(depth - 1))
}
