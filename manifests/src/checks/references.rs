//! Refs must name something, and one thing only.

use std::collections::{HashMap, HashSet};

use super::Step;
use crate::kinds::SignatureMode;
use crate::read::{affordable_hint, did_you_mean};
use crate::time::Instant;
use crate::{Budget, Catalogue, Finding, Ref};

pub(super) fn missing(catalogue: &Catalogue, _: Instant) -> Vec<Finding> {
    // Each suggestion reads every id of a kind, so only the first few findings get one.
    const SUGGESTIONS: usize = 10;
    let mut findings = Vec::new();
    for manifest in catalogue.manifests() {
        for link in
            catalogue.mentions(manifest).filter(|link| catalogue.get(&link.target).is_none())
        {
            let hint = (findings.len() < SUGGESTIONS).then(|| similar(catalogue, &link.target));
            let remedy = hint.filter(|hint| !hint.is_empty());
            let remedy = remedy.as_deref().unwrap_or("; add or keep it, or drop the reference");
            let message = format!("this needs {}, which is missing{remedy}", link.target);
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

pub(super) fn case_clashes(catalogue: &Catalogue, _: Instant) -> Vec<Finding> {
    let mut seen = HashMap::with_capacity(catalogue.refs().len());
    let clashes = catalogue.refs().filter_map(|this| {
        let other = seen.insert((this.kind, this.id.as_str().to_ascii_lowercase()), this)?;
        let message = format!("{this} and {other} differ only in case; use one spelling");
        Some(Finding::error("id-clash", "/id", message).about(this).with(other))
    });
    clashes.collect()
}

pub(super) fn missing_features(catalogue: &Catalogue, _: Instant) -> Vec<Finding> {
    let hints = Budget::default();
    let mut offered = HashMap::new();
    let mut findings = Vec::new();
    for (manifest, ruleset) in catalogue.of_kind::<SignatureMode>() {
        let Some((base, mode)) = catalogue.find(&ruleset.base_mode_id) else { continue };
        let features: &HashSet<_> =
            offered.entry(&base.reference).or_insert_with(|| mode.features.iter().collect());
        let required = ruleset.required_features.iter().enumerate();
        for (index, feature) in required.filter(|(_, feature)| !features.contains(feature)) {
            let message = format!(
                "{} does not offer {feature:?}; add it to that mode's features, or use another base{}",
                base.reference,
                affordable_hint(feature, mode.features.iter().map(String::as_str), &hints)
            );
            let finding = Finding::error(
                "missing-feature",
                format!("/spec/requiredFeatures/{index}"),
                message,
            );
            findings.push(finding.about(&manifest.reference).with(&base.reference));
        }
    }
    findings
}

fn similar(catalogue: &Catalogue, target: &Ref) -> String {
    let peers = catalogue.all(target.kind);
    did_you_mean(target.id.as_str(), peers.map(|manifest| manifest.reference.id.as_str()))
}
