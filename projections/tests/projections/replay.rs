//! Logs whose hashes are right and whose content is not.

use std::sync::Arc;

use almanac_projections::State;
use almanac_projections::replay::{Fault, Replay};
use events::event::{ChangeOpened, Content, ManifestPublished, ReleasePublished};
use events::{ChangeId, Entry, Hash, Record};
use manifests::{Digest, Edit, read};
use serde_json::json;

use crate::support::{append, created};

fn replay(records: Vec<Record>) -> Result<Replay, Fault> {
    let mut replay = Replay::default();
    for record in records {
        let checked = replay.check(&serde_json::to_vec(&record.into_line().unwrap()).unwrap())?;
        if let Some(recorded) = replay.push(checked)? {
            replay.reproduce(&recorded)?;
        }
    }
    Ok(replay)
}

/// An environment, a change, a manifest, and a release that records the wrong snapshot.
fn log() -> Vec<Record> {
    let (environment, change) = (created().environment, ChangeId(1));
    let manifest = read::manifest(&json!({ "kind": "event", "id": "a", "name": "A" })).unwrap();
    let content = Arc::new(Content {
        approvals: None,
        environment: environment.clone(),
        title: "A".into(),
        edit: Edit { put: vec![manifest.clone()], ..Edit::default() },
        bases: [].into(),
    });
    let state = &mut State::default();
    let snapshot_digest = Digest::of("another snapshot");
    vec![
        append(state, created()),
        append(
            state,
            ChangeOpened { earlier_authors: [].into(), change, digest: content.digest(), content },
        ),
        append(state, ManifestPublished { environment: environment.clone(), manifest }),
        append(
            state,
            ReleasePublished { environment, release: 1, change, accepted: vec![], snapshot_digest },
        ),
    ]
}

#[test]
fn a_manifest_takes_effect_only_at_its_releases_closing_event() {
    let replay = replay(log()[..3].into()).unwrap();
    let environment = &replay.state().environments[&created().environment];
    assert_eq!((environment.release, environment.catalogue.manifests().len()), (0, 0));
}

#[test]
fn a_release_whose_snapshot_is_not_reproduced_is_a_fault() {
    let fault = replay(log()).unwrap_err();
    assert!(fault.position == 3 && fault.why.contains("does not give the snapshot"), "{fault}");
}

#[test]
fn a_wrong_stream_version_or_an_earlier_time_is_a_fault() {
    let forge = |alter: fn(Entry) -> Entry| {
        let mut records = log();
        let entry = alter(records[1].open().unwrap().entry);
        records[1] = Record::seal(records[1].data.clone(), Hash([0; 32]), |_| entry);
        replay(records).unwrap_err().to_string()
    };
    assert_eq!(
        forge(|it| Entry { version: 2, ..it }),
        "position 1: expected stream version 1, found 2"
    );
    assert!(forge(|it| Entry { time: Default::default(), ..it }).contains("is before the last"));
}
