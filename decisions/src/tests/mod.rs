use std::sync::Arc;

use events::access::{Grant, Grants, Permission, Role};
use events::event::Bearer;
use events::{
    Actor, ChangeAction, ChangeId, ChangeState, Command, Event, Hash, Proposal, Recorded, UserId,
    ZoneAdoption,
};
use manifests::time::tzdb::{self, ZoneSource};
use manifests::time::{Instant, ZoneRules, rfc3339};
use manifests::{Digest, read};
use projections::{State, compile};
use serde_json::json;

use super::{Context, Refusal, decide};

mod groups;
mod random;
mod sign_offs;

const ADMIN: UserId = UserId(1);
const EDITOR: UserId = UserId(2);
const APPROVER: UserId = UserId(3);
const SECOND_APPROVER: UserId = UserId(4);
const FIRST: ChangeId = ChangeId(1);

/// A log in memory, with four people and the game `orbit`.
struct Log {
    state: State,
    history: Vec<Recorded>,
    now: Instant,
    zones: ZoneSource,
}

impl Log {
    fn new() -> Self {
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

    /// Decides and folds, and gives the types of the events.
    fn run_as(&mut self, actor: Actor, command: &Command) -> Result<Vec<String>, Refusal> {
        let now = self.state.next_time(self.now);
        let events =
            decide(Context { state: &self.state, actor, now, zones: self.zones }, command)?;
        for event in &events {
            self.append(actor, event);
        }
        Ok(events.iter().map(|event| event.name().into()).collect())
    }

    /// Folds an event that no decision need have allowed.
    fn append(&mut self, actor: Actor, event: &Event) {
        let recorded = self.state.seal(event, actor, self.now, Hash([0; 32])).open().unwrap();
        self.state.fold(&recorded).unwrap();
        self.history.push(recorded);
    }

    fn run(&mut self, user: UserId, command: &Command) -> Result<Vec<String>, Refusal> {
        self.run_as(Actor::User(user), command)
    }

    /// Acts on the change that was opened last.
    fn act(&mut self, user: UserId, action: ChangeAction) -> Result<Vec<String>, Refusal> {
        self.run(user, &Command::OnChange { change: ChangeId(self.state.changes_opened), action })
    }

    fn submitted(&mut self, author: UserId, environment: &str, proposal: Proposal) -> &mut Self {
        let environment = format!("orbit/{environment}").parse().unwrap();
        self.run(author, &Command::OpenChange { environment, proposal }).unwrap();
        self.act(author, ChangeAction::Submit).unwrap();
        self
    }

    fn approve(&mut self, user: UserId) -> Result<Vec<String>, Refusal> {
        let digest = self.state.changes[&ChangeId(self.state.changes_opened)].digest;
        self.act(user, ChangeAction::Approve { digest, comment: None, capacity: None })
    }

    fn publish(&mut self) -> Result<Vec<String>, Refusal> {
        self.act(EDITOR, ChangeAction::Publish { seen: None, accept: Vec::new() })
    }

    /// When the first window of `dev` starts.
    fn first_start(&self) -> String {
        let snapshot = compile(
            &self.state.environments[&"orbit/dev".parse::<events::EnvironmentId>().unwrap()],
            self.now,
            &manifests::Viewpoint::default(),
        );
        rfc3339(snapshot.windows[0].window.extent.start)
    }
}

fn putting(id: &str) -> Proposal {
    let schedule = json!({ "type": "once", "zone": "Europe/Berlin", "start": "2027-01-15T10:00" });
    let manifest = json!({ "kind": "event", "id": id, "name": id, "schedule": schedule });
    Proposal {
        title: id.into(),
        put: vec![read::manifest(&manifest).unwrap()],
        ..Proposal::default()
    }
}

#[test]
fn an_administrator_cannot_approve_their_own_change() {
    assert_eq!(
        Log::new().submitted(ADMIN, "prod", putting("a")).approve(ADMIN),
        Err(Refusal::OwnChange)
    );
}

#[test]
fn an_edit_voids_earlier_approvals_even_if_it_restores_the_digest() {
    let mut log = Log::new();
    log.submitted(EDITOR, "prod", putting("a")).approve(APPROVER).unwrap();
    log.act(EDITOR, ChangeAction::Revise { proposal: putting("a"), expected: None }).unwrap();
    log.act(EDITOR, ChangeAction::Submit).unwrap();
    assert_eq!(log.publish(), Err(Refusal::Unapproved { missing: 1 }));
}

#[test]
fn two_approvals_take_two_people() {
    let mut log = Log::new();
    let environment = "orbit/live".parse().unwrap();
    log.run(ADMIN, &Command::CreateEnvironment { environment, approvals: 2 }).unwrap();
    log.submitted(EDITOR, "live", putting("a")).approve(APPROVER).unwrap();
    assert_eq!(log.approve(APPROVER), Err(Refusal::AlreadyApproved));
    assert_eq!(log.publish(), Err(Refusal::Unapproved { missing: 1 }));
    log.approve(SECOND_APPROVER).unwrap();
    assert_eq!(log.publish().unwrap(), ["zone.pinned", "event.published", "release.published"]);
}

#[test]
fn the_same_content_has_another_digest_in_another_environment() {
    let mut log = Log::new();
    log.submitted(EDITOR, "dev", putting("a")).submitted(EDITOR, "prod", putting("a"));
    let digest = log.state.changes[&FIRST].digest;
    let refusal =
        log.act(APPROVER, ChangeAction::Approve { digest, comment: None, capacity: None });
    assert!(matches!(refusal, Err(Refusal::Stale { .. })));
}

#[test]
fn a_closed_change_leaves_the_state() {
    let mut log = Log::new();
    log.submitted(EDITOR, "prod", putting("a"));
    assert_eq!(log.state.changes[&FIRST].state, ChangeState::InReview);
    log.act(APPROVER, ChangeAction::Reject { comment: None }).unwrap();
    assert!(log.state.changes.is_empty());
    assert_eq!(log.publish(), Err(Refusal::NotOpen(FIRST)));
}

#[test]
fn checks_run_again_at_publish() {
    let mut log = Log::new();
    log.submitted(EDITOR, "dev", putting("gala")).submitted(EDITOR, "dev", putting("GALA"));
    log.publish().unwrap();
    let publish = Command::OnChange {
        change: FIRST,
        action: ChangeAction::Publish { seen: None, accept: vec![] },
    };
    assert!(
        matches!(log.run(EDITOR, &publish), Err(Refusal::Errors(found)) if found[0].code == "id-clash")
    );
}

#[test]
fn putting_a_manifest_as_it_stands_gives_it_no_new_version() {
    let mut log = Log::new();
    log.submitted(EDITOR, "dev", putting("a")).publish().unwrap();
    assert_eq!(
        log.submitted(EDITOR, "dev", putting("a")).publish().unwrap(),
        ["release.published"]
    );
}

#[test]
fn a_zones_first_rules_hold_until_a_change_adopts_newer_ones() {
    let mut log = Log::new();
    log.zones = |_| Some(Arc::new(ZoneRules { first_offset: 3 * 3600, transitions: Vec::new() }));
    log.submitted(EDITOR, "dev", putting("a")).publish().unwrap();
    log.zones = tzdb::rules;
    log.submitted(EDITOR, "dev", putting("b")).publish().unwrap();
    assert_eq!(log.first_start(), "2027-01-15T07:00:00Z");

    let adoption = Proposal { adopt_zones: ZoneAdoption::All(true), ..Proposal::default() };
    let events = log.submitted(EDITOR, "dev", adoption).publish().unwrap();
    assert_eq!(events, ["zone.pinned", "release.published"]);
    assert_eq!(log.first_start(), "2027-01-15T09:00:00Z");
}

#[test]
fn event_times_are_cut_to_microseconds_and_never_go_backwards() {
    let mut log = Log::new();
    log.now = "2027-01-02T00:00:00.123456789Z".parse().unwrap();
    log.submitted(EDITOR, "dev", putting("a"));
    log.now = "2027-01-01T23:59:59Z".parse().unwrap();
    log.publish().unwrap();
    assert_eq!(rfc3339(log.state.time), "2027-01-02T00:00:00.123456Z");
}

#[test]
fn the_last_administrator_keeps_the_role() {
    let step_down =
        Command::SetGrants { user: ADMIN, grants: Grants::default(), seen: None, permanent: false };
    assert_eq!(Log::new().run(ADMIN, &step_down), Err(Refusal::LastAdministrator));
}

#[test]
fn a_games_administrator_sets_roles_on_that_game_and_leaves_the_rest() {
    let mut log = Log::new();
    let on = |role, game: &str| Grant::new(role, game.parse().ok());
    let set = |user, grants: &[Grant]| Command::SetGrants {
        user,
        grants: Grants(grants.iter().cloned().collect()),
        seen: None,
        permanent: false,
    };
    log.run(ADMIN, &Command::CreateGame { game: "comet".parse().unwrap(), name: "Comet".into() })
        .unwrap();
    log.run(ADMIN, &set(APPROVER, &[on(Role::Admin, "orbit")])).unwrap();
    log.run(ADMIN, &set(EDITOR, &[on(Role::Editor, "comet"), on(Role::Editor, "orbit")])).unwrap();

    log.run(APPROVER, &set(EDITOR, &[on(Role::Viewer, "orbit")])).unwrap();
    assert_eq!(
        log.state.users[&EDITOR].0,
        [on(Role::Editor, "comet"), on(Role::Viewer, "orbit")].into()
    );
    let forbidden = Refusal::Forbidden { permission: Permission::Administer, game: None };
    assert_eq!(log.run(APPROVER, &set(ADMIN, &[])), Err(forbidden));
}

#[test]
fn nobody_gets_a_token_that_speaks_for_someone_else() {
    let issue = Command::IssueToken {
        name: "x".into(),
        bearer: Bearer::Person(APPROVER),
        hash: Digest::of("x"),
        expires_at: None,
    };
    assert!(Log::new().run(ADMIN, &issue).is_err());
    assert_eq!(Log::new().run(APPROVER, &issue).unwrap(), ["token.issued"]);
}
