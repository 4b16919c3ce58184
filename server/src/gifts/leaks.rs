//! Keeps a gift's codes out of the log, which not even a withdrawn draft ever leaves. The checks cannot
//! do it, since they know a code only by its id.

use std::collections::{BTreeSet, HashMap};

use events::{ChangeAction, Command, Proposal};
use manifests::kinds::{Code, CodeId, Gift};
use manifests::{Finding, Kind, Manifest, Ref};
use projections::{Environment, State};
use sqlx::{PgPool, Result};

use super::store;

const IN_A_MANIFEST: &str = "this gives away one of the gift's codes to anyone who reads the log or \
    a snapshot; word it differently, or choose another code";
const IN_A_REMARK: &str = "this gives away the code of a gift in the change, and the log would keep \
    it for ever; word it differently, or choose another code";
const UNKNOWN: &str = "this game has no code with that id; add the code in the console or with \
    POST /v1/games/{game}/codes, and list the id that it gets";

/// What a request would add to a change.
pub struct Addition<'a> {
    pub environment: &'a Environment,
    /// The manifests that the change holds already, and keeps unless `put` replaces them.
    pub held: &'a [Manifest],
    pub put: &'a [Manifest],
    /// Titles, comments and reasons, each after its path in the request.
    pub remarks: Vec<(&'static str, &'a str)>,
}

impl<'a> Addition<'a> {
    /// None if the command adds nothing to an open change.
    pub fn of(command: &'a Command, state: &'a State) -> Option<Self> {
        let (environment, held, put, remarks) = match command {
            Command::OpenChange { environment, proposal } => {
                (environment, &[][..], &proposal.put[..], vec![("/title", proposal.title.as_str())])
            }
            Command::OnChange { change, action } => {
                let content = &state.changes.get(change)?.content;
                let put = proposal_in(action).map_or(&[][..], |proposal| &proposal.put[..]);
                (
                    &content.environment,
                    &content.edit.put[..],
                    put,
                    remarks_in(action, &content.title),
                )
            }
            _ => return None,
        };
        Some(Self { environment: state.environments.get(environment)?, held, put, remarks })
    }

    /// What would leak a code, or names one that the game lacks. No finding has a ref, since the id may
    /// be what leaks. With no code in play, it costs no query.
    pub async fn faults(&self, db: &PgPool) -> Result<Vec<Finding>> {
        if self.put.is_empty() && self.remarks.is_empty() {
            return Ok(Vec::new());
        }
        let in_change = self.held.iter().chain(self.put).filter(|one| one.kind() == Kind::Gift);
        let gifts: HashMap<&Ref, &Manifest> =
            in_change.map(|gift| (&gift.reference, gift)).collect();
        let secrets: Vec<_> = self.put.iter().map(|put| self.secrets_of(put, &gifts)).collect();
        let of_gifts = gifts.values().flat_map(|gift| codes_of(gift));
        let wanted: BTreeSet<CodeId> = of_gifts.chain(secrets.iter().flatten()).copied().collect();
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let codes = store::read(db, &self.environment.id.game, &Vec::from_iter(wanted)).await?;

        let mut faults = Vec::new();
        for (index, (manifest, secrets)) in self.put.iter().zip(&secrets).enumerate() {
            let mut own = secrets.iter().filter_map(|id| codes.get(id));
            if let Some(field) = own.find_map(|code| code.given_away_by(manifest.json())) {
                faults.push(Finding::invalid(format!("/put/{index}/{field}"), IN_A_MANIFEST));
            }
            let published = self.environment.catalogue.get(&manifest.reference);
            let kept = published.map_or(&[][..], codes_of);
            if codes_of(manifest).iter().any(|id| !codes.contains_key(id) && !kept.contains(id)) {
                faults.push(Finding::invalid(format!("/put/{index}/spec/codes"), UNKNOWN));
            }
        }
        let is_leaky = |remark: &str| codes.values().any(|code: &Code| code.is_in(remark));
        let leaky = self.remarks.iter().filter(|(_, remark)| is_leaky(remark));
        faults.extend(leaky.map(|(path, _)| Finding::invalid(*path, IN_A_REMARK)));
        Ok(faults)
    }

    /// The codes that `manifest` must not hold: its own, and those of the gifts that it alters.
    fn secrets_of(&self, manifest: &Manifest, gifts: &HashMap<&Ref, &Manifest>) -> Vec<CodeId> {
        let mut secrets = codes_of(manifest).to_vec();
        for sourced in manifest.alterations() {
            for target in sourced.alteration.targets.iter().filter(|one| one.kind == Kind::Gift) {
                let gift = gifts.get(target).copied().or(self.environment.catalogue.get(target));
                secrets.extend_from_slice(gift.map_or(&[][..], codes_of));
            }
        }
        secrets
    }
}

fn codes_of(manifest: &Manifest) -> &[CodeId] {
    manifest.spec_as::<Gift>().map_or(&[], |gift| &gift.codes)
}

fn proposal_in(action: &ChangeAction) -> Option<&Proposal> {
    match action {
        ChangeAction::Revise { proposal, .. }
        | ChangeAction::Amend { proposal, .. }
        | ChangeAction::Update { proposal, .. } => Some(proposal),
        _ => None,
    }
}

/// `title` is what the change is called now. An amendment that keeps it may bring the code that it names.
fn remarks_in<'a>(action: &'a ChangeAction, title: &'a str) -> Vec<(&'static str, &'a str)> {
    match action {
        ChangeAction::Revise { proposal, .. }
        | ChangeAction::Amend { proposal, .. }
        | ChangeAction::Update { proposal, .. } => {
            vec![("/title", if proposal.title.is_empty() { title } else { &proposal.title })]
        }
        ChangeAction::Approve { comment, .. } | ChangeAction::Reject { comment } => {
            comment.iter().map(|comment| ("/comment", comment.as_str())).collect()
        }
        ChangeAction::RequestChanges { comment } => vec![("/comment", comment.as_str())],
        ChangeAction::Comment { text } => vec![("/text", text.as_str())],
        ChangeAction::Publish { accept, .. } | ChangeAction::Schedule { accept, .. } => {
            accept.iter().map(|risk| ("/accept", risk.reason.as_str())).collect()
        }
        ChangeAction::Submit | ChangeAction::Withdraw | ChangeAction::Unschedule => Vec::new(),
    }
}
