//! Refs must name something, and one thing only.

use std::collections::HashMap;

use super::Step;
use crate::read::did_you_mean;
use crate::{Catalogue, Finding, Ref};

pub(super) fn missing(catalogue: &Catalogue) -> Vec<Finding> {
    // Each suggestion reads every id of a kind, so only the first few findings get one.
    const SUGGESTIONS: usize = 10;
    let mut findings = Vec::new();
    for manifest in catalogue.manifests() {
        for link in manifest.links.iter().filter(|link| catalogue.get(&link.target).is_none()) {
            let hint = (findings.len() < SUGGESTIONS).then(|| similar(catalogue, &link.target));
            let message = format!(
                "this needs {}, which would not exist; add or keep it, or drop the reference{}",
                link.target,
                hint.unwrap_or_default()
            );
            let finding = Finding::error("missing-reference", &link.path, message);
            findings.push(finding.about(&manifest.reference).with(&link.target));
        }
    }
    findings
}

pub(super) fn removing_nothing(step: &Step) -> Vec<Finding> {
    let absent = step.edit.remove.iter().filter(|target| step.before.get(target).is_none());
    let findings = absent.map(|target| {
        let message = format!("{target} cannot be removed, because it does not exist");
        Finding::error("missing-reference", "", message).about(target)
    });
    findings.collect()
}

pub(super) fn case_clashes(catalogue: &Catalogue) -> Vec<Finding> {
    let mut seen = HashMap::new();
    let clashes = catalogue.manifests().filter_map(|manifest| {
        let this = &manifest.reference;
        let other = seen.insert((this.kind, this.id.as_str().to_ascii_lowercase()), this)?;
        let message = format!("{this} and {other} differ only in case; use one spelling");
        Some(Finding::error("id-clash", "/id", message).about(this).with(other))
    });
    clashes.collect()
}

fn similar(catalogue: &Catalogue, target: &Ref) -> String {
    let peers = catalogue.manifests().filter(|manifest| manifest.kind() == target.kind);
    did_you_mean(target.id.as_str(), peers.map(|manifest| manifest.reference.id.as_str()))
}
