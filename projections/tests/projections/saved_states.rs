//! The state as bytes: it comes back the same, and does not grow with history.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};

use almanac_projections::replay::Checked;
use almanac_projections::{State, compile};
use events::charity::{Dispute, Totals};
use events::event::*;
use events::{Actor, ChangeId, Event, Hash, UserId};
use flate2::read::GzDecoder;
use manifests::{Digest, Edit, Manifest, Viewpoint};
use serde_json::{Value, json};

use crate::support::{append, created};

fn saved(state: &State) -> Vec<u8> {
    let mut bytes = Vec::new();
    state.save_to(&mut bytes).unwrap();
    bytes
}

/// Saves and loads `state`, and requires that nothing tells the two apart.
#[track_caller]
fn reloaded(state: &State) -> State {
    let loaded = State::from_saved(saved(state)).unwrap();
    assert!(loaded == *state && saved(&loaded) == saved(state));
    let snapshots = |state: &State| -> Vec<_> {
        let environments = state.environments.values();
        environments
            .map(|stage| compile(stage, state.time, &Viewpoint::default()).to_json())
            .collect()
    };
    assert!(snapshots(&loaded) == snapshots(state));
    loaded
}

fn manifest(id: &str, params: &Value) -> Manifest {
    Manifest::from_json(json!({ "kind": "event", "id": id, "name": "A", "params": params }))
        .unwrap()
}

/// Opens a change as a person, whose work is then published with no review.
fn open(state: &mut State, edit: Edit) -> ChangeId {
    let change = ChangeId(state.changes_opened + 1);
    let environment = created().environment;
    let bases = state.environments[&environment].bases(&edit);
    let content = Content { environment, title: "A".into(), edit, bases, approvals: None };
    let opened = ChangeOpened {
        change,
        digest: content.digest(),
        content: content.into(),
        earlier_authors: [].into(),
        standalone: false,
    };
    let record = state.seal(&opened.into(), Actor::User(UserId(1)), state.time, Hash([0; 32]));
    state.fold(&record.open().unwrap()).unwrap();
    change
}

fn publish(state: &mut State, edit: Edit) {
    let change = open(state, edit.clone());
    let environment = || created().environment;
    for manifest in edit.put {
        append(state, ManifestPublished { environment: environment(), manifest });
    }
    for reference in edit.remove {
        append(state, ManifestRetired { environment: environment(), reference });
    }
    let closing = ReleasePublished {
        environment: environment(),
        release: state.environments[&environment()].release + 1,
        change,
        accepted: Vec::new(),
        ledgers: Default::default(),
        snapshot_digest: Digest::of(""),
    };
    append(state, closing);
}

#[test]
fn a_state_that_is_saved_after_each_type_of_event_goes_on_as_if_it_had_not_been() {
    let export = concat!(env!("CARGO_MANIFEST_DIR"), "/../e2e/stored/0.1.0/events.jsonl.gz");
    let mut replayed = State::default();
    let mut resumed = State::default();
    let mut types = BTreeSet::new();
    for line in BufReader::new(GzDecoder::new(File::open(export).unwrap())).lines() {
        let line = Checked::read(line.unwrap().as_bytes(), replayed.size()).unwrap();
        let Checked::Open(recorded) = line else { panic!("the export is whole") };
        replayed.fold(&recorded).unwrap();
        resumed.fold(&recorded).unwrap();
        if types.insert(recorded.entry.r#type) {
            resumed = reloaded(&resumed);
        }
    }
    assert!(types.len() > 60 && reloaded(&resumed) == replayed);
    let statements = |state: &State| -> Vec<_> {
        state.ledgers.values().map(|ledger| json!(ledger.statement())).collect()
    };
    assert_eq!(statements(&reloaded(&resumed)), statements(&replayed));

    // These types of event are newer than the export.
    let ledger = replayed.ledgers.values().find(|ledger| !ledger.reports.is_empty()).unwrap();
    let drive = ledger.drive.clone();
    let report = *ledger.reports.keys().next().unwrap();
    let change = *replayed.changes.keys().next().unwrap();
    let later: [Event; 4] = [
        ReportDisputed { drive, report, dispute: Dispute::Differs(Totals::default()) }.into(),
        RelinkAllowed { user: UserId(1), until: replayed.time }.into(),
        ChangeReturned { change, comment: "Again".into() }.into(),
        ChangeBlocked { change, reason: Some("A freeze".into()) }.into(),
    ];
    for event in later {
        append(&mut resumed, event);
    }
    reloaded(&resumed);
}

#[test]
fn numbers_come_back_exactly() {
    let numbers = json!([
        0.1,
        1e-7,
        5e-324,
        1.797_693_134_862_315_7e308,
        1e21,
        9_007_199_254_740_991_u64,
        -9_007_199_254_740_991_i64
    ]);
    let mut state = State::default();
    append(&mut state, created());
    let numerous = manifest("numerous", &numbers);
    publish(&mut state, Edit { put: vec![numerous.clone()], ..Edit::default() });
    let loaded = reloaded(&state);
    let catalogue = &loaded.environments[&created().environment].catalogue;
    assert_eq!(catalogue.get(&numerous.reference).unwrap().json()["params"], numbers);
}

#[test]
fn the_state_does_not_grow_with_history() {
    let size_after = |rounds: u32| {
        let mut state = State::default();
        append(&mut state, created());
        for round in 0..rounds {
            let passing = manifest(&format!("passing-{round}"), &json!(1));
            let remove = vec![passing.reference.clone()];
            let putting = Edit { put: vec![passing], ..Edit::default() };
            let change = open(&mut state, putting.clone());
            append(&mut state, ChangeWithdrawn { change });
            let change = open(&mut state, putting.clone());
            append(&mut state, ChangeRejected { change, comment: None });
            publish(&mut state, putting);
            publish(&mut state, Edit { remove, ..Edit::default() });
        }
        // The tree's edge has a hash for each 1 in the binary digits of the size.
        state.tree = Default::default();
        saved(&state).len()
    };
    let short = size_after(2);
    let long = size_after(200);
    assert!(long <= short + 16, "{short} bytes grew to {long}");
}
