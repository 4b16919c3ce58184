//! The checks that guard a publish. They run on the whole catalogue as it would be after a change.

use std::collections::{BTreeSet, HashSet};

use crate::time::Instant;
use crate::{Catalogue, Edit, Finding, Manifest, Ref};

mod cosmetics;
mod references;
mod seasons;
mod timing;

/// Checks that judge a catalogue as it stands.
const OF_CATALOGUE: &[fn(&Catalogue) -> Vec<Finding>] =
    &[references::missing, references::case_clashes, seasons::overlap, cosmetics::affect_gameplay];

/// Checks that judge the step from one catalogue to the next.
const OF_STEP: &[fn(&Step) -> Vec<Finding>] =
    &[references::removing_nothing, timing::empty, timing::live_window_cut, timing::in_the_past];

struct Step<'a> {
    before: &'a Catalogue,
    after: &'a Catalogue,
    edit: &'a Edit,
    now: Instant,
}

impl Step<'_> {
    /// The manifests that the change adds or alters.
    fn written(&self) -> impl Iterator<Item = &Manifest> {
        self.edit.put.iter().filter(|put| self.before.get(&put.reference) != Some(put))
    }
}

/// What counts against `edit`, worst first. It must hold the rules of any zone that is new to
/// `before`: see [`Catalogue::pin_zones`].
pub fn findings(before: &Catalogue, edit: &Edit, now: Instant) -> Vec<Finding> {
    let after = before.edited(edit);
    let touched: HashSet<&Ref> = edit.refs().collect();
    let mut findings = Vec::new();
    for check in OF_CATALOGUE {
        // An old fault elsewhere must not block an urgent change, so it counts only if it is new.
        let (named, mut elsewhere): (Vec<_>, Vec<_>) = check(&after).into_iter().partition(|it| {
            it.reference.iter().chain(&it.related).any(|reference| touched.contains(reference))
        });
        if !elsewhere.is_empty() {
            let old = check(before);
            let old: BTreeSet<_> = old.iter().map(identity).collect();
            elsewhere.retain(|finding| !old.contains(&identity(finding)));
        }
        findings.extend(named.into_iter().chain(elsewhere));
    }
    let step = Step { before, after: &after, edit, now };
    findings.extend(OF_STEP.iter().flat_map(|check| check(&step)));
    findings.sort_by(|a, b| (a.severity, identity(a)).cmp(&(b.severity, identity(b))));
    findings
}

fn identity(finding: &Finding) -> (&Option<Ref>, &str, &str, &[Ref]) {
    (&finding.reference, &finding.code, &finding.path, &finding.related)
}

/// "12 January 2027 at 18:00 UTC".
fn when(instant: Instant) -> String {
    instant.format("%-d %B %Y at %H:%M UTC").to_string()
}
