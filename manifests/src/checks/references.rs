//! Refs must name something, and one thing only.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Scope, Step, hints};
use crate::kinds::{Mode, SignatureMode};
use crate::read::{affordable_hint, did_you_mean};
use crate::{Budget, Catalogue, Finding, Ref};

pub(super) const MISSING: &str = "missing-reference";
pub(super) const MISSING_FEATURE: &str = "missing-feature";

pub(super) fn missing(scope: Scope) -> Vec<Finding> {
    let catalogue = scope.catalogue;
    let mut findings = Vec::new();
    for manifest in scope.manifests() {
        for link in
            catalogue.mentions(manifest).filter(|link| catalogue.get(&link.target).is_none())
        {
            let message = needs(&link.target, "; add or keep it, or drop the reference");
            let finding = Finding::error(MISSING, &link.path, message);
            findings.push(finding.about(&manifest.reference).with(&link.target));
        }
    }
    findings
}

fn needs(target: &Ref, remedy: &str) -> String {
    format!("this needs {target}, which is missing{remedy}")
}

/// A better message for a finding of [`missing`], if some id is close.
pub(super) fn with_a_similar_ref(catalogue: &Catalogue, finding: &Finding) -> Option<String> {
    let target = finding.related.first()?;
    let ids = catalogue.all(target.kind).map(|manifest| manifest.reference.id.as_str());
    let hint = did_you_mean(target.id.as_str(), ids);
    (!hint.is_empty()).then(|| needs(target, &hint))
}

pub(super) fn removing_nothing(step: &Step) -> Vec<Finding> {
    let absent = step.edit.remove.iter().filter(|target| step.before.get(target).is_none());
    let findings = absent.map(|target| {
        let message = format!("{target} cannot be removed, because it does not exist");
        Finding::error(MISSING, "", message).about(target)
    });
    findings.collect()
}

pub(super) fn case_clashes(scope: Scope) -> Vec<Finding> {
    let spellings = scope.manifests().map(|manifest| manifest.reference.in_lower_case());
    let mut findings = Vec::new();
    for spelling in spellings.collect::<BTreeSet<_>>() {
        let alike = scope.catalogue.spellings_of(spelling).map(|manifest| &manifest.reference);
        let alike: Vec<_> = alike.collect();
        for [other, this] in alike.array_windows().filter(|[_, this]| scope.includes(this)) {
            let message = format!("{this} and {other} differ only in case; use one spelling");
            findings.push(Finding::error("id-clash", "/id", message).about(this).with(other));
        }
    }
    findings
}

pub(super) fn missing_features(scope: Scope) -> Vec<Finding> {
    let mut offered = HashMap::new();
    let mut findings = Vec::new();
    for (manifest, ruleset) in scope.of_kind::<SignatureMode>() {
        let Some((base, mode)) = scope.catalogue.find(&ruleset.base_mode_id) else { continue };
        let features: &HashSet<_> =
            offered.entry(&base.reference).or_insert_with(|| mode.features.iter().collect());
        let required = ruleset.required_features.iter().enumerate();
        for (index, feature) in required.filter(|(_, feature)| !features.contains(feature)) {
            let message = format!(
                "{} does not offer {feature:?}; add it to that mode's features, or use another base",
                base.reference
            );
            let path = format!("/spec/requiredFeatures/{index}");
            let finding = Finding::error(MISSING_FEATURE, path, message);
            findings.push(finding.about(&manifest.reference).with(&base.reference));
        }
    }
    findings
}

/// The message of a finding of [`missing_features`], with a guess if some feature is close.
pub(super) fn with_a_similar_feature(
    catalogue: &Catalogue,
    finding: &Finding,
    budget: &Budget,
) -> Option<String> {
    let mode = catalogue.get(finding.related.first()?)?.spec_as::<Mode>()?;
    let offered = mode.features.iter().map(String::as_str);
    let hint = affordable_hint(hints::written(catalogue, finding)?, offered, budget);
    Some(format!("{}{hint}", finding.message))
}
