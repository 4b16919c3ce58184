//! Checks files as one catalogue.

use std::collections::HashSet;
use std::collections::hash_map::{Entry as Slot, HashMap};

use manifests::time::{Instant, tzdb};
use manifests::{Catalogue, Edit, Finding, Kind, Ref, checks};

use super::{Entry, Fault, ManifestFile, Position};

/// Checks the files as if they were published together to an empty environment at `now`. Each
/// finding is added to its file's faults, which are then sorted by position. Returns the findings
/// that are about no single manifest.
pub fn check(files: &mut [ManifestFile], now: Instant) -> Vec<Finding> {
    let (defined, mut placed) = definitions(files);
    let mut put: Vec<_> =
        defined.values().filter_map(|(_, entry)| entry.manifest.clone()).collect();
    put.sort_by(|a, b| a.reference.cmp(&b.reference));
    let empty = Catalogue::default();
    let edit = empty.pin_zones(&Edit { put, ..Edit::default() }, tzdb::rules);
    let unread = Unread::among(files, empty.edited(&edit));

    let mut general = Vec::new();
    for finding in checks::findings(&empty, &edit, now) {
        match finding.reference.as_ref().and_then(|reference| defined.get(reference)) {
            _ if unread.may_explain(&finding) => {}
            Some((file, entry)) => placed.push((*file, entry.place(finding))),
            None => general.push(finding),
        }
    }
    for (file, fault) in placed {
        files[file].faults.push(fault);
    }
    files.iter_mut().for_each(|file| file.faults.sort_by_key(|fault| fault.span.start));
    general
}

/// Adds a fault for each ref that is defined again.
pub fn mark_duplicates(files: &mut [ManifestFile]) {
    let (_, duplicates) = definitions(files);
    for (file, fault) in duplicates {
        files[file].faults.push(fault);
    }
}

/// A value, with the index of the file that it is in.
type InFile<T> = (usize, T);

/// The first definition of each ref, and a fault for each later one.
fn definitions(files: &[ManifestFile]) -> (HashMap<&Ref, InFile<&Entry>>, Vec<InFile<Fault>>) {
    let mut defined = HashMap::new();
    let mut faults = Vec::new();
    for (index, file) in files.iter().enumerate() {
        for entry in &file.entries {
            let Some(reference) = &entry.reference else { continue };
            match defined.entry(reference) {
                Slot::Vacant(slot) => drop(slot.insert((index, entry))),
                Slot::Occupied(slot) => {
                    let (other, first) = *slot.get();
                    let ManifestFile { name, source, .. } = &files[other];
                    let Position { line, column } =
                        source.position(first.places.find("/id", false).start);
                    let message = format!(
                        "{reference} is already defined at {name}:{line}:{column}; keep one, or \
                         give this another id"
                    );
                    let finding = Finding::error("duplicate-ref", "/id", message);
                    faults.push((index, entry.place(finding.about(reference))));
                }
            }
        }
    }
    (defined, faults)
}

/// The manifests that are written but could not be read. Their own faults are reported, so what
/// follows only from their absence is not.
struct Unread<'a> {
    catalogue: Catalogue,
    refs: HashSet<&'a Ref>,
    /// The ids of the unread manifests whose kind is unknown.
    ids: HashSet<&'a str>,
}

impl<'a> Unread<'a> {
    fn among(files: &'a [ManifestFile], catalogue: Catalogue) -> Self {
        let unread =
            files.iter().flat_map(|file| &file.entries).filter(|entry| entry.manifest.is_none());
        let refs = unread.clone().filter_map(|entry| entry.reference.as_ref()).collect();
        let kindless = unread
            .filter(|entry| entry.reference.is_none())
            .filter_map(|entry| entry.id.as_deref());
        let garbled = files.iter().filter(|file| file.is_garbled);
        let ids = kindless.chain(garbled.flat_map(|file| ids_in(file.source.text()))).collect();
        Self { catalogue, refs, ids }
    }

    fn may_explain(&self, finding: &Finding) -> bool {
        match finding.code.as_str() {
            "missing-reference" => finding.related.iter().any(|related| self.holds(related)),
            "unusable-anchor" => finding.related.iter().any(|related| self.anchors(related)),
            "season-gap" | "running-dry" => self.may_hold_a(Kind::Season),
            "charity-cadence" => self.may_hold_a(Kind::CharityDrive),
            _ => false,
        }
    }

    fn holds(&self, reference: &Ref) -> bool {
        self.refs.contains(reference) || self.ids.contains(reference.id.as_str())
    }

    fn may_hold_a(&self, kind: Kind) -> bool {
        !self.ids.is_empty() || self.refs.iter().any(|unread| unread.kind == kind)
    }

    /// Whether the schedule of `reference` is anchored to an unread manifest, directly or through
    /// others.
    fn anchors(&self, reference: &Ref) -> bool {
        let anchors = std::iter::successors(Some(reference), |anchored| {
            let (_, anchor) = self.catalogue.get(anchored)?.schedule.as_ref()?.anchor()?;
            Some(anchor)
        });
        // Anchors can form a circle.
        let last = anchors.take(self.catalogue.manifests().len() + 1).last();
        last.is_some_and(|root| self.catalogue.get(root).is_none() && self.holds(root))
    }
}

/// Each word that follows the word `id`, however the text is quoted.
fn ids_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c));
    let words = words.filter(|word| !word.is_empty());
    words.clone().zip(words.skip(1)).filter(|(key, _)| *key == "id").map(|(_, id)| id)
}
