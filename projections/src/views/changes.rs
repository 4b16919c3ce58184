//! A change as staff see it.

use api::{ChangeSummary, ChangeView, SignOff};
use manifests::{Edit, Finding};

use crate::state::{Change, Environment};

impl Change {
    pub fn summary(&self) -> ChangeSummary {
        let is_open = self.state.is_open();
        let sign_offs = self.sign_offs.iter().map(|(&capacity, &by)| SignOff { capacity, by });
        let publish_at = self.appointment.as_ref().map(|appointment| appointment.at);
        ChangeSummary {
            id: self.id,
            game: self.content.environment.game.clone(),
            environment: self.content.environment.name.clone(),
            title: self.content.title.clone(),
            state: self.state,
            digest: self.digest,
            authors: self.authors.clone(),
            approvals: self.approvals.clone(),
            approvals_needed: self.approvals_needed,
            sign_offs: sign_offs.collect(),
            manifests: self.content.edit.refs().count(),
            opened_at: self.opened_at,
            updated_at: self.updated_at,
            release: self.release,
            publish_at: publish_at.filter(|_| is_open),
            blocked: self.blocked.clone().filter(|_| is_open),
            returned: self.returned.clone(),
            standalone: self.standalone,
            suspended: self.suspension.clone().filter(|_| is_open),
        }
    }

    /// The whole change, compared with `environment` as it is now. The crate `decisions` works out
    /// `findings`, and why a scheduled change is `blocked`. A closed change shows neither.
    pub fn view(
        &self,
        environment: &Environment,
        findings: Vec<Finding>,
        blocked: Option<String>,
    ) -> ChangeView {
        self.view_of(&self.content.edit, environment, findings, blocked)
    }

    /// Like `view`, but it holds and compares only the entries of `part`.
    pub fn view_of(
        &self,
        part: &Edit,
        environment: &Environment,
        findings: Vec<Finding>,
        blocked: Option<String>,
    ) -> ChangeView {
        let mut view =
            ChangeView::of_part(self.summary(), &self.content, part, &environment.catalogue);
        if self.state.is_open() {
            let signer = |capacity| self.sign_offs.get(&capacity).copied().flatten();
            let needed = self.sign_offs_needed(environment).into_iter();
            view.summary.sign_offs =
                needed.map(|capacity| SignOff { capacity, by: signer(capacity) }).collect();
            view.summary.blocked = blocked;
            view.findings = findings;
            view.overtaken = environment.overtaken(&self.content);
        }
        view
    }
}
