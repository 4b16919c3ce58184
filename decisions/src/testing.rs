//! A log in memory, on which a test runs commands as the writer would.

use events::access::{Grant, Grants, Role};
use events::{
    Actor, ChangeAction, ChangeId, Command, EnvironmentId, Event, Hash, Proposal, Recorded, UserId,
};
use manifests::kinds::Capacity;
use manifests::time::tzdb::ZoneSource;
use manifests::time::{Instant, tzdb};
use manifests::{Manifest, read};
use projections::State;
use serde_json::json;

use crate::{Context, Refusal, Work, decide};

pub const ADMIN: UserId = UserId(1);
pub const EDITOR: UserId = UserId(2);
pub const APPROVER: UserId = UserId(3);
pub const SECOND_APPROVER: UserId = UserId(4);
pub const LEGAL: UserId = UserId(5);
pub const LEGAL_AND_BRAND: UserId = UserId(6);
pub const FIRST: ChangeId = ChangeId(1);

/// A log in memory, with four people and the game `orbit`.
pub struct Log {
    pub state: State,
    pub history: Vec<Recorded>,
    pub now: Instant,
    pub zones: ZoneSource,
}

impl Log {
    pub fn new() -> Self {
        let now = "2027-01-01T00:00:00Z".parse().unwrap();
        let mut log =
            Self { state: State::default(), history: Vec::new(), now, zones: tzdb::rules };
        for role in [Role::Admin, Role::Editor, Role::Approver, Role::Approver] {
            let create = Command::CreateUser { grants: Grants::on_all_games(role) };
            log.run_as(Actor::System, &create).unwrap();
        }
        log.run(
            ADMIN,
            &Command::CreateGame { game: "orbit".parse().unwrap(), name: "Orbit".into() },
        )
        .unwrap();
        log
    }

    /// Decides `command`, folds its events, and gives their types.
    pub fn run_as(&mut self, actor: Actor, command: &Command) -> Result<Vec<String>, Refusal> {
        let now = self.state.next_time(self.now);
        let events = decide(
            Context { state: &self.state, actor, now, zones: self.zones, work: Work::Whole },
            command,
        )?;
        for event in &events {
            self.append(actor, event);
        }
        Ok(events.iter().map(|event| event.name().into()).collect())
    }

    /// Folds an event without asking a decision whether it is allowed.
    pub fn append(&mut self, actor: Actor, event: &Event) {
        let recorded = self.state.seal(event, actor, self.now, Hash([0; 32])).open().unwrap();
        self.state.fold(&recorded).unwrap();
        self.history.push(recorded);
    }

    pub fn run(&mut self, user: UserId, command: &Command) -> Result<Vec<String>, Refusal> {
        self.run_as(Actor::User(user), command)
    }

    /// Acts on the change that was opened last.
    pub fn act(&mut self, user: UserId, action: ChangeAction) -> Result<Vec<String>, Refusal> {
        self.run(user, &Command::OnChange { change: ChangeId(self.state.changes_opened), action })
    }

    /// Opens a change in `environment`, and submits it.
    pub fn submitted(
        &mut self,
        author: UserId,
        environment: &str,
        proposal: Proposal,
    ) -> &mut Self {
        let environment = stage(environment);
        self.run(author, &Command::OpenChange { environment, proposal }).unwrap();
        self.act(author, ChangeAction::Submit).unwrap();
        self
    }

    pub fn approve(&mut self, user: UserId) -> Result<Vec<String>, Refusal> {
        let digest = self.state.changes[&ChangeId(self.state.changes_opened)].digest;
        self.act(user, ChangeAction::Approve { digest, comment: None, capacity: None })
    }

    pub fn publish(&mut self) -> Result<Vec<String>, Refusal> {
        self.act(EDITOR, ChangeAction::Publish { seen: None, accept: Vec::new() })
    }

    /// Adds `LEGAL` and `LEGAL_AND_BRAND`, who hold those capacities and are editors too.
    pub fn with_capacities() -> Self {
        let mut log = Self::new();
        for held in [&[Capacity::Legal][..], &[Capacity::Legal, Capacity::Brand]] {
            let grants = held.iter().map(|capacity| Grant {
                role: Role::Approver,
                game: None,
                environment: None,
                capacity: Some(*capacity),
            });
            let grants = Grants(grants.chain([Grant::new(Role::Editor, None)]).collect());
            log.run(ADMIN, &Command::CreateUser { grants }).unwrap();
        }
        log
    }

    pub fn sign_off(&mut self, user: UserId, capacity: Capacity) -> Result<Vec<String>, Refusal> {
        let digest = self.state.changes[&ChangeId(self.state.changes_opened)].digest;
        self.act(user, ChangeAction::Approve { digest, comment: None, capacity: Some(capacity) })
    }
}

/// An environment of the game `orbit`.
pub fn stage(name: &str) -> EnvironmentId {
    format!("orbit/{name}").parse().unwrap()
}

/// A proposal of one event, which starts on 15 January 2027 at 10:00 in Berlin.
pub fn putting(id: &str) -> Proposal {
    let schedule = json!({ "type": "once", "zone": "Europe/Berlin", "start": "2027-01-15T10:00" });
    let manifest = json!({ "kind": "event", "id": id, "name": id, "schedule": schedule });
    Proposal {
        title: id.into(),
        put: vec![read::manifest(&manifest).unwrap()],
        ..Proposal::default()
    }
}

pub fn hat(name: &str) -> Manifest {
    read::manifest(
        &json!({ "kind": "item", "id": "hat", "name": name, "spec": { "type": "cosmetic" } }),
    )
    .unwrap()
}

pub fn tie_in(sign_offs: &[Capacity]) -> Manifest {
    let spec =
        json!({ "partner": "P", "items": ["hat"], "approvalTicket": "T", "signOffs": sign_offs });
    read::manifest(&json!({ "kind": "tieIn", "id": "a", "name": "A", "spec": spec })).unwrap()
}

pub fn settings(sign_offs: &[Capacity]) -> Manifest {
    read::manifest(&json!({ "kind": "settings", "id": "a", "name": "A", "spec": { "tieInSignOffs": sign_offs } })).unwrap()
}

pub fn proposing(put: &[Manifest]) -> Proposal {
    Proposal { title: "x".into(), put: put.into(), ..Proposal::default() }
}
