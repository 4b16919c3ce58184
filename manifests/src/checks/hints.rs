//! Guesses at what was meant. They are costly and so rationed, and are added last, so that none is
//! spent on a finding that does not count against the change.

use super::{references, settings};
use crate::{Budget, Catalogue, Finding};

/// Each guess at a ref reads every id of a kind, so only the first few findings get one.
const REFS_GUESSED: usize = 10;

pub(super) fn add(catalogue: &Catalogue, findings: &mut [Finding]) {
    let budget = Budget::default();
    let mut refs_guessed = 0;
    for finding in findings {
        let hinted = match finding.code.as_str() {
            references::MISSING if refs_guessed < REFS_GUESSED && !finding.related.is_empty() => {
                refs_guessed += 1;
                references::with_a_similar_ref(catalogue, finding)
            }
            references::MISSING_FEATURE => {
                references::with_a_similar_feature(catalogue, finding, &budget)
            }
            settings::UNDECLARED => settings::with_what_is_declared(catalogue, finding, &budget),
            _ => None,
        };
        if let Some(message) = hinted {
            finding.message = message;
        }
    }
}

/// The text in the manifest that `finding` points at.
pub(super) fn written<'a>(catalogue: &'a Catalogue, finding: &Finding) -> Option<&'a str> {
    catalogue.get(finding.reference.as_ref()?)?.json().pointer(&finding.path)?.as_str()
}
