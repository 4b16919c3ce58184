//! What counts against a change.

use events::ChangeId;
use manifests::{Edit, Finding, Manifest, Ref, Severity, checks};
use projections::{Change, Environment};

use crate::{Context, Refusal, artwork, freezes};

impl Context<'_> {
    /// The findings of a scheduled change at its scheduled time, and of any other change now.
    pub fn findings_at_its_time(self, change: &Change, environment: &Environment) -> Vec<Finding> {
        let now = change
            .appointment
            .as_ref()
            .map_or(self.now, |appointment| appointment.at.max(self.now));
        Context { now, ..self }.findings(change, environment)
    }

    fn findings(self, change: &Change, environment: &Environment) -> Vec<Finding> {
        let mut findings = self.findings_of(&change.content.edit, environment);
        findings.extend(freezes::in_force(environment, self.now));
        findings.sort_by_key(|finding| finding.severity);
        findings
    }

    /// What would count against these entries, alone or added to an open change.
    pub fn findings_with(
        self,
        environment: &Environment,
        change: Option<ChangeId>,
        put: &[Manifest],
        remove: &[Ref],
    ) -> Result<Vec<Finding>, Refusal> {
        let change = change.map(|id| self.change_in(environment, id)).transpose()?;
        let earlier = change.map_or_else(Edit::default, |change| change.content.edit.clone());
        Ok(self
            .findings_of(&earlier.amended(&environment.catalogue, put, remove, &[]), environment))
    }

    /// What counts against `edit` in `environment`, worst first.
    fn findings_of(self, edit: &Edit, environment: &Environment) -> Vec<Finding> {
        let before = &environment.catalogue;
        let edit = environment.catalogue.pin_zones(edit, self.zones);
        let mut findings = checks::findings(before, &edit, self.now);
        findings.extend(checks::outdated_zones(before, &edit, self.zones, self.now));
        findings.extend(artwork::missing(self, environment, &edit));
        findings.sort_by_key(|finding| finding.severity);
        findings
    }

    /// The change's findings, or a refusal if one of them is an error.
    pub(crate) fn free_of_errors(
        self,
        change: &Change,
        environment: &Environment,
    ) -> Result<Vec<Finding>, Refusal> {
        let findings = self.findings(change, environment);
        let has_errors = findings.iter().any(|finding| finding.severity == Severity::Error);
        if has_errors { Err(Refusal::Errors(findings)) } else { Ok(findings) }
    }
}
