//! Keeps a gift's codes out of the log, which not even a withdrawn draft ever leaves. The checks cannot
//! do it, since they know a code only by its id.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use events::{ChangeAction, Command, EnvironmentId, Proposal};
use manifests::kinds::{Code, CodeId, Gift};
use manifests::{Finding, Kind, Manifest, Ref};
use projections::{Change, Environment, State};
use sqlx::{PgPool, Result};

use super::store;
use crate::http::Write;

const IN_A_MANIFEST: &str = "this gives away one of the gift's codes to anyone who reads the log or \
    a snapshot; word it differently, or choose another code";
const IN_A_REMARK: &str = "this gives away the code of a gift in the change, and the log would keep \
    it for ever; word it differently, or choose another code";
const ALREADY_LOGGED: &str = "the log already holds one of these codes, in what was saved of this \
    gift or in the change's title; choose another code";
const UNKNOWN: &str = "this game has no code with that id; add the code in the console or with \
    POST /v1/games/{game}/codes, and list the id that it gets";

/// The longest that a stop of a gift waits for the gift's codes.
const LONGEST_DELAY_OF_A_STOP: Duration = Duration::from_secs(1);

/// What a request would add to a change.
pub struct Addition<'a> {
    pub environment: &'a Environment,
    /// None if the request opens the change.
    pub change: Option<&'a Change>,
    pub put: &'a [Manifest],
    pub remove: &'a [Ref],
    /// Titles, comments and reasons, each after its path in the request.
    pub remarks: Vec<(&'static str, &'a str)>,
}

type Gifts<'a> = HashMap<&'a Ref, &'a Manifest>;

impl<'a> Addition<'a> {
    /// None if the command brings no text of its own. A promotion copies what the log has already.
    pub fn of(command: &'a Command, state: &'a State) -> Option<Self> {
        let (environment, change, proposal, remarks) = match command {
            Command::OpenChange { environment, proposal } => {
                (environment, None, Some(proposal), vec![("/title", proposal.title.as_str())])
            }
            Command::OnChange { change, action } => {
                let change: &Change = state.changes.get(change)?.as_ref();
                let remarks = remarks_in(action, &change.content.title);
                (&change.content.environment, Some(change), proposal_in(action), remarks)
            }
            _ => return None,
        };
        Some(Self {
            environment: state.environments.get(environment)?,
            change,
            put: proposal.map_or(&[][..], |proposal| &proposal.put[..]),
            remove: proposal.map_or(&[][..], |proposal| &proposal.remove[..]),
            remarks,
        })
    }

    /// What would leak a code, or names one that the game lacks. With no code in play, it costs no query.
    pub async fn faults(&self, db: &PgPool) -> Result<Vec<Finding>> {
        if self.put.is_empty() && self.remarks.is_empty() {
            return Ok(Vec::new());
        }
        let saved = gifts_among(self.held());
        let gifts = gifts_among(self.held().iter().chain(self.put));
        let in_play = self.codes_in_play(&gifts);
        if in_play.is_empty() {
            return Ok(Vec::new());
        }
        let codes = store::read(db, &self.environment.id.game, &Vec::from_iter(in_play)).await?;

        let mut faults = Vec::new();
        for (index, manifest) in self.put.iter().enumerate() {
            let secrets = self.secrets_of(manifest, &gifts);
            let secrets: Vec<_> = secrets.iter().filter_map(|id| codes.get(id)).collect();
            // A manifest whose id spells a code is known only by its place in the request.
            let is_nameless = secrets.iter().any(|code| code.is_in(manifest.reference.id.as_str()));
            let fault = |field: &str, why: &str| match is_nameless {
                true => Finding::invalid(format!("/put/{index}/{field}"), why),
                false => Finding::invalid(format!("/{field}"), why).about(&manifest.reference),
            };
            let published = self.environment.catalogue.get(&manifest.reference);
            let earlier = saved.get(&manifest.reference).copied().or(published);
            let listed = earlier.map_or(&[][..], codes_of);
            let added: Vec<_> =
                codes_of(manifest).iter().filter(|id| !listed.contains(*id)).collect();
            let is_logged = |code: &Code| {
                earlier.is_some_and(|earlier| code.given_away_by(earlier.json()).is_some())
                    || self.change.is_some_and(|change| code.is_in(&change.content.title))
            };
            let leaking = secrets.iter().find_map(|code| code.given_away_by(manifest.json()));
            if added.iter().any(|id| !codes.contains_key(*id)) {
                faults.push(fault("spec/codes", UNKNOWN));
            } else if added.iter().filter_map(|id| codes.get(*id)).any(is_logged) {
                faults.push(fault("spec/codes", ALREADY_LOGGED));
            } else if let Some(field) = leaking {
                faults.push(fault(field, IN_A_MANIFEST));
            }
        }
        let is_leaky = |remark: &str| codes.values().any(|code| code.is_in(remark));
        let leaky = self.remarks.iter().filter(|(_, remark)| is_leaky(remark));
        faults.extend(leaky.map(|(path, _)| Finding::invalid(*path, IN_A_REMARK)));
        Ok(faults)
    }

    /// The manifests that the change holds already.
    fn held(&self) -> &'a [Manifest] {
        self.change.map_or(&[][..], |change| &change.content.edit.put[..])
    }

    /// The codes of every gift that the change writes, alters or removes. The published ones count too,
    /// since they work until the change is published.
    fn codes_in_play(&self, gifts: &Gifts) -> BTreeSet<CodeId> {
        let removed = self.change.into_iter().flat_map(|change| &change.content.edit.remove);
        let touched = gifts.keys().copied().chain(removed).chain(self.remove);
        let published = touched.filter_map(|gift| self.environment.catalogue.get(gift));
        let written = self.held().iter().chain(self.put);
        written.chain(published).flat_map(|manifest| self.secrets_of(manifest, gifts)).collect()
    }

    /// The codes that `manifest` must not hold: its own, and those of the gifts that it alters.
    fn secrets_of(&self, manifest: &Manifest, gifts: &Gifts) -> Vec<CodeId> {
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

/// The reason for stopping or switching a manifest, with that manifest's codes masked. Nothing may
/// hold up a stop, so the reason is never refused, and stays as it is if the codes are slow to come.
pub async fn masked(write: &Write, id: &EnvironmentId, reference: &Ref, reason: String) -> String {
    let environment = write.staff.state.environments.get(id);
    let manifest = environment.and_then(|environment| environment.catalogue.get(reference));
    let ids = manifest.map_or(&[][..], codes_of);
    if ids.is_empty() {
        return reason;
    }
    let reading = store::read(write.db(), &id.game, ids);
    match tokio::time::timeout(LONGEST_DELAY_OF_A_STOP, reading).await {
        Ok(Ok(codes)) => codes.values().fold(reason, |reason, code| code.masked_in(&reason)),
        _ => reason,
    }
}

/// Of two versions of a gift, the later is kept.
fn gifts_among<'a>(manifests: impl IntoIterator<Item = &'a Manifest>) -> Gifts<'a> {
    let gifts = manifests.into_iter().filter(|manifest| manifest.kind() == Kind::Gift);
    gifts.map(|gift| (&gift.reference, gift)).collect()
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
