//! A long history of one small catalogue.

use events::access::{Grants, Role};
use events::event::*;
use events::{Actor, ChangeId, EnvironmentId, Event, Hash, Record, UserId};
use manifests::time::tzdb;
use manifests::{Digest, Edit, read};
use projections::State;
use serde_json::json;

pub struct Log {
    pub state: State,
    records: Vec<Record>,
}

impl Log {
    /// Continues from `state`, and first adds two people and the environment `orbit/prod`.
    pub fn after(state: State) -> Self {
        let mut log = Self { state, records: Vec::new() };
        for user in [1, 2] {
            log.append(
                1,
                UserCreated { user: UserId(user), grants: Grants::on_all_games(Role::Admin) },
            );
        }
        log.append(
            1,
            EnvironmentCreated { environment: "orbit/prod".parse().unwrap(), approvals: 1 },
        );
        log
    }

    /// Publishes one more release, and gives every record that was appended since the last call.
    pub fn next_release(&mut self) -> Vec<Record> {
        self.release(&"orbit/prod".parse().unwrap());
        std::mem::take(&mut self.records)
    }

    fn now(&self) -> manifests::time::Instant {
        self.state.next_time("2026-12-20T00:00:00Z".parse().unwrap())
    }

    fn append(&mut self, user: u64, event: impl Into<Event>) {
        let salt = Hash(Digest::of(self.state.size().to_string()).0);
        let record = self.state.seal(&event.into(), Actor::User(UserId(user)), self.now(), salt);
        self.state.fold(&record.open().unwrap()).unwrap();
        self.records.push(record);
    }

    /// Sixteen events: a change of 10 of a catalogue's 50 events, two comments, and its release.
    fn release(&mut self, id: &EnvironmentId) {
        let before = self.state.environments[id].clone();
        let change = ChangeId(self.state.changes_opened + 1);
        let event = |place| {
            let schedule = json!({ "type": "once", "zone": "UTC", "start": "2027-01-20T10:00", "duration": "P7D" });
            let id = format!("event-{}-{place}", change.0 % 5);
            let name = format!("Double XP Weekend, take {change}");
            read::manifest(&json!({ "kind": "event", "id": id, "name": name, "schedule": schedule, "spec": { "xpMultiplier": 2 } })).unwrap()
        };
        let edit = Edit { put: (0..10).map(event).collect(), ..Edit::default() };
        let pinned = before.catalogue.pin_zones(&edit, tzdb::rules);
        let content = Content {
            environment: id.clone(),
            title: format!("Week {change}"),
            bases: before.bases(&edit),
            edit,
            approvals: None,
        };
        let digest = content.digest();
        self.append(
            1,
            ChangeOpened {
                change,
                digest,
                content: content.into(),
                earlier_authors: [].into(),
                standalone: false,
            },
        );
        self.append(1, ChangeSubmitted { change, digest, sign_offs: [].into() });
        for user in [2, 1] {
            self.append(
                user,
                ChangeCommented {
                    change,
                    text: "Checked against the plan for this quarter.".into(),
                },
            );
        }
        self.append(2, ChangeApproved { change, digest, comment: None, capacity: None });
        for (zone, rules) in pinned.zones.clone() {
            self.append(1, ZonePinned { environment: id.clone(), zone, rules });
        }
        for manifest in pinned.put.clone() {
            self.append(1, ManifestPublished { environment: id.clone(), manifest });
        }
        let after = before.released(&pinned, self.state.size());
        let snapshot_digest = after.snapshot_digest(self.now());
        self.append(
            1,
            ReleasePublished {
                environment: id.clone(),
                release: after.release,
                change,
                accepted: Vec::new(),
                ledgers: pinned.ledgers.clone(),
                snapshot_digest,
            },
        );
    }
}
