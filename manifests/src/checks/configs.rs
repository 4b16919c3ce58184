//! A config fits its type.

use std::collections::HashSet;

use super::Step;
use crate::Finding;
use crate::kinds::Config;

/// Only a config that is written, or whose type is, can have stopped fitting.
pub(super) fn invalid(step: &Step) -> Vec<Finding> {
    let touched: HashSet<_> = step.edit.refs().collect();
    let mut findings = Vec::new();
    for (manifest, config) in step.after.of_kind::<Config>() {
        let Some((of_type, spec)) = step.after.find(&config.r#type) else { continue };
        if !touched.contains(&manifest.reference) && !touched.contains(&of_type.reference) {
            continue;
        }
        let faults = match spec.shape() {
            Ok(shape) => shape.faults(&config.value),
            Err(fault) => {
                vec![Finding::invalid("", format!("its type cannot be used: {}", fault.message))]
            }
        };
        findings.extend(faults.into_iter().map(|fault| {
            let finding = Finding::error("invalid-config", fault.path, fault.message);
            finding.under("/spec/value").about(&manifest.reference).with(&of_type.reference)
        }));
    }
    findings
}
