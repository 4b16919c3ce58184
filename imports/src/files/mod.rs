//! Manifests as a studio keeps them: JSON files of one manifest or an array, each with its place.

use std::ops::Range;

use manifests::{Finding, Manifest, Ref, read};
use serde_json::Value;

use self::places::Places;
pub use self::source::{Position, Source};
pub use self::together::check;

mod places;
mod source;
mod syntax;
#[cfg(test)]
mod tests;
mod together;

/// All that could be read from one file.
#[derive(Debug)]
pub struct ManifestFile {
    /// What messages call it.
    pub name: String,
    pub source: Source,
    pub entries: Vec<Entry>,
    /// What is wrong with the file, or with one of its manifests by itself.
    pub faults: Vec<Fault>,
    /// Whether it is too broken to tell its manifests apart.
    is_garbled: bool,
}

/// One manifest of a file, or what was meant to be one.
#[derive(Debug)]
pub struct Entry {
    /// None if it has a fault that keeps it from being read.
    pub manifest: Option<Manifest>,
    reference: Option<Ref>,
    /// As written, for when its kind is wrong.
    id: Option<String>,
    places: Places,
}

#[derive(Debug, Clone)]
pub struct Fault {
    pub finding: Finding,
    /// In the bytes of its file's [`Source`].
    pub span: Range<usize>,
}

impl ManifestFile {
    pub fn read(name: impl Into<String>, bytes: &[u8]) -> Self {
        let mut faults = Vec::new();
        let source = Source::decode(bytes, &mut faults);
        let root = syntax::parse(source.text(), &mut faults);
        let written = match &root {
            Some(syntax::Node::Array(array)) => &array.elements[..],
            root => root.as_slice(),
        };
        let is_alone = matches!(root, Some(syntax::Node::Object(_)));
        let entries = written
            .iter()
            .map(|it| Entry::read(it, source.text(), is_alone, &mut faults))
            .collect();
        let is_garbled = root.is_none();
        drop(root);
        Self { name: name.into(), source, entries, faults, is_garbled }
    }
}

impl Entry {
    fn read(node: &syntax::Node, text: &str, is_alone: bool, faults: &mut Vec<Fault>) -> Self {
        let mut of_json = Vec::new();
        let (mut json, places) = Places::of(node, text, &mut of_json);
        // Editors find a file's schema by this key, which is no part of the manifest.
        if let (true, Value::Object(fields)) = (is_alone, &mut json) {
            fields.remove("$schema");
        }
        let (id, kind) = (json["id"].as_str(), json["kind"].as_str());
        let reference = kind.zip(id).and_then(|(kind, id)| format!("{kind}/{id}").parse().ok());
        let mut entry = Self { manifest: None, reference, id: id.map(String::from), places };
        match read::manifest(&json) {
            Ok(manifest) => entry.manifest = of_json.is_empty().then_some(manifest),
            Err(findings) => {
                let placed = findings.into_iter().map(|finding| entry.place(finding));
                faults
                    .extend(placed.filter(|it| of_json.iter().all(|known| known.span != it.span)));
            }
        }
        of_json.iter_mut().for_each(|it| it.finding.reference.clone_from(&entry.reference));
        faults.extend(of_json);
        entry
    }

    /// Where in its file a finding about this manifest points.
    pub fn place(&self, finding: Finding) -> Fault {
        let span = self.places.find(&finding.path, finding.code == "unknown-field");
        Fault { finding, span }
    }
}

impl Fault {
    fn of_file(code: &str, span: Range<usize>, message: impl Into<String>) -> Self {
        Self { finding: Finding::error(code, "", message), span }
    }
}
