//! What counts against a change.

use events::ChangeId;
use manifests::{Edit, Finding, Manifest, Ref, Severity};
use projections::{Change, Environment};

use crate::{Context, Refusal, artwork, freezes};

impl Context<'_> {
    /// The findings of a scheduled change at its scheduled time, and of any other change now.
    pub fn findings_at_its_time(self, change: &Change, environment: &Environment) -> Vec<Finding> {
        let now = change
            .appointment
            .as_ref()
            .map_or(self.now, |appointment| appointment.at.max(self.now));
        let cx = Context { now, ..self };
        // Only a decision in the writer goes without what is not noted.
        let checked = cx
            .checked(change, environment)
            .unwrap_or_else(|_| cx.check(&change.content.edit, environment));
        cx.with_freezes_and_artwork(checked, change, environment)
    }

    fn with_freezes_and_artwork(
        self,
        mut findings: Vec<Finding>,
        change: &Change,
        environment: &Environment,
    ) -> Vec<Finding> {
        findings.extend(artwork::missing(self, environment, &change.content.edit));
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
        let edit = earlier.amended(&environment.catalogue, put, remove, &[]);
        let mut findings = self.check(&edit, environment);
        findings.extend(artwork::missing(self, environment, &edit));
        findings.sort_by_key(|finding| finding.severity);
        Ok(findings)
    }

    /// The change's findings, or a refusal if one of them is an error.
    pub(crate) fn free_of_errors(
        self,
        change: &Change,
        environment: &Environment,
    ) -> Result<Vec<Finding>, Refusal> {
        let checked = self.checked(change, environment)?;
        let findings = self.with_freezes_and_artwork(checked, change, environment);
        let has_errors = findings.iter().any(|finding| finding.severity == Severity::Error);
        if has_errors { Err(Refusal::Errors(findings)) } else { Ok(findings) }
    }
}
