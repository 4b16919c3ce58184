//! Logs whose hashes are right and whose content is not.

use almanac_projections::State;
use almanac_projections::audit::Audit;
use almanac_projections::charity::terms_of;
use almanac_projections::replay::{Checked, Fault};
use events::access::{Grants, Role};
use events::charity::Terms;
use events::event::*;
use events::{Actor, ChangeId, Entry, Event, ExportLine, Hash, Record, UserId};
use manifests::{Digest, Edit, Manifest, read};
use serde_json::json;

use crate::support::{created, instant, released};

const AUTHOR: u64 = 1;
const APPROVER: u64 = 2;
const VIEWER: u64 = 3;

const OPENED: usize = 4;
const APPROVAL: usize = 6;
const PUBLISHED: usize = 8;
const RELEASE: usize = 9;
const TERMS: usize = 10;

/// An event, with the number of the user who caused it.
struct Step {
    user: u64,
    event: Event,
}

type History = Vec<Step>;

fn drive(name: &str) -> Manifest {
    let spec = json!({ "basis": "gross", "currency": "USD", "skus": { "steam": ["hat"] }, "beneficiaries": [{ "name": "A", "share": "100" }] });
    let schedule =
        json!({ "type": "once", "zone": "UTC", "start": "2026-03-01T00:00", "duration": "P1D" });
    read::manifest(&json!({ "kind": "charityDrive", "id": "a", "name": name, "schedule": schedule, "spec": spec })).unwrap()
}

fn terms() -> Terms {
    terms_of(&released(&json!([drive("A")])).catalogue, &drive("A")).unwrap()
}

/// A drive, released with the one approval that it needs.
fn honest() -> History {
    let environment = || created().environment;
    let change = ChangeId(1);
    let edit = Edit { put: vec![drive("A")], ..Edit::default() };
    let content = Content {
        approvals: None,
        environment: environment(),
        title: "A".into(),
        edit,
        bases: [].into(),
    };
    let digest = content.digest();
    let zone = "UTC".parse().unwrap();
    let person = |id, role| {
        (AUTHOR, UserCreated { user: UserId(id), grants: Grants::on_all_games(role) }.into())
    };
    let rules = manifests::time::tzdb::rules(&zone).unwrap();
    let snapshot_digest = Digest::of("filled in by `sealed`");
    let steps: [(u64, Event); 11] = [
        person(AUTHOR, Role::Admin),
        person(APPROVER, Role::Approver),
        person(VIEWER, Role::Viewer),
        (AUTHOR, EnvironmentCreated { approvals: 1, ..created() }.into()),
        (
            AUTHOR,
            ChangeOpened {
                standalone: false,
                earlier_authors: [].into(),
                change,
                digest,
                content: content.into(),
            }
            .into(),
        ),
        (AUTHOR, ChangeSubmitted { change, digest, sign_offs: [].into() }.into()),
        (APPROVER, ChangeApproved { change, digest, comment: None, capacity: None }.into()),
        (AUTHOR, ZonePinned { environment: environment(), zone, rules }.into()),
        (AUTHOR, ManifestPublished { environment: environment(), manifest: drive("A") }.into()),
        (
            AUTHOR,
            ReleasePublished {
                environment: environment(),
                release: 1,
                change,
                accepted: vec![],
                ledgers: Default::default(),
                snapshot_digest,
            }
            .into(),
        ),
        (AUTHOR, TermsSet { drive: "orbit/prod/a".parse().unwrap(), terms: terms().into() }.into()),
    ];
    steps.map(|(user, event)| Step { user, event }).into()
}

/// As a careful forger would: every hash, version and snapshot digest is right.
fn sealed(history: History) -> Vec<Record> {
    let mut state = State::default();
    let now = instant("2027-01-01T00:00Z");
    let seal = |Step { user, mut event }: Step| {
        let record =
            |event: &Event| state.seal(event, Actor::User(UserId(user)), now, Hash([0; 32]));
        let mut after = state.clone();
        after.fold(&record(&event).open().unwrap()).unwrap();
        if let Event::ReleasePublished(release) = &mut event {
            release.snapshot_digest = after.environments[&release.environment].snapshot_digest(now);
        }
        let record = record(&event);
        state.fold(&record.open().unwrap()).unwrap();
        record
    };
    history.into_iter().map(seal).collect()
}

fn audit(records: Vec<Record>, is_withheld: impl Fn(usize) -> bool) -> Result<Audit, Fault> {
    let mut audit = Audit::default();
    for (position, record) in records.into_iter().enumerate() {
        let line = record.into_line().unwrap();
        let line = if is_withheld(position) {
            ExportLine { salt: None, data: None, ..line }
        } else {
            line
        };
        audit.push(&Checked::read(&serde_json::to_vec(&line).unwrap(), position as u64)?)?;
    }
    Ok(audit)
}

#[track_caller]
fn fault(forge: impl FnOnce(&mut History)) -> String {
    let mut history = honest();
    forge(&mut history);
    audit(sealed(history), |_| false).err().unwrap().to_string()
}

#[test]
fn a_manifest_takes_effect_only_at_its_releases_closing_event() {
    let catalogue = |events: usize| {
        let audit = audit(sealed(honest())[..events].into(), |_| false).unwrap();
        audit.replay.state.environments[&created().environment].catalogue.manifests().len()
    };
    assert_eq!((catalogue(RELEASE), catalogue(TERMS + 1)), (0, 1));
}

#[test]
fn a_release_is_a_fault_without_the_approval_of_the_right_person_for_that_content() {
    assert_eq!(
        fault(|steps| drop(steps.remove(APPROVAL))),
        "position 8: release 1 has 0 approvals, and orbit/prod needed 1"
    );
    assert_eq!(
        fault(|steps| steps[APPROVAL].user = AUTHOR),
        "position 6: a change is approved by someone who wrote it"
    );
    assert_eq!(
        fault(|steps| steps[APPROVAL].user = VIEWER),
        "position 6: u3 approves without the role for it"
    );
    assert_eq!(
        fault(|steps| steps[RELEASE].user = VIEWER),
        "position 9: its publisher lacked the role"
    );
    let other = ManifestPublished { environment: created().environment, manifest: drive("B") };
    assert_eq!(
        fault(|steps| steps[PUBLISHED].event = other.into()),
        "position 9: it holds other content than its change"
    );
    let lowered = ApprovalsSet { environment: created().environment, approvals: 0 };
    assert!(
        fault(|steps| steps[APPROVAL].event = lowered.into()).starts_with("position 6: it lowers")
    );
}

#[test]
fn a_save_is_a_fault_if_its_alteration_does_not_give_its_digest() {
    let alteration = Alteration { put: vec![drive("B")], ..Alteration::default() };
    let unnoticed = |steps: &mut History| {
        let Event::ChangeOpened(ChangeOpened { change, digest, .. }) = steps[OPENED].event else {
            panic!("the history has moved")
        };
        let alteration = Some(alteration.into());
        let event = ChangeRevised { change, digest, content: None, alteration }.into();
        steps.insert(OPENED + 1, Step { user: AUTHOR, event });
    };
    assert_eq!(fault(unnoticed), "position 5: its digest is not that of its content");
}

#[test]
fn a_reopening_is_a_fault_unless_it_brings_back_what_was_closed() {
    let Event::ChangeOpened(opened) = honest().remove(OPENED).event else {
        panic!("the history has moved")
    };
    let ChangeOpened { change, digest, content, .. } = opened;
    let opened_at = instant("2027-01-01T00:00Z");
    let authors = vec![UserId(AUTHOR)];
    let reopened = ChangeReopened { change, digest, content, authors, opened_at, returned: None };
    let after_withdrawal = |reopened: ChangeReopened| {
        let mut history = honest();
        let steps = [ChangeWithdrawn { change }.into(), reopened.into()];
        history.splice(OPENED + 1..OPENED + 1, steps.map(|event| Step { user: AUTHOR, event }));
        audit(sealed(history), |_| false).err().map(|fault| fault.why)
    };
    assert_eq!(after_withdrawal(reopened.clone()), None);
    let other = Content { title: "B".into(), ..Content::clone(&reopened.content) };
    for (altered, what) in [
        (ChangeReopened { authors: Vec::new(), ..reopened.clone() }, "other authors"),
        (ChangeReopened { opened_at: Default::default(), ..reopened.clone() }, "another past"),
        (
            ChangeReopened { digest: other.digest(), content: other.into(), ..reopened.clone() },
            "other content",
        ),
    ] {
        assert_eq!(after_withdrawal(altered), Some(format!("it reopens a change with {what}")));
    }
    assert_eq!(
        fault(|steps| steps.push(Step { user: AUTHOR, event: reopened.into() })),
        "position 11: it reopens a change that is not rejected or withdrawn"
    );
}

#[test]
fn a_drive_is_a_fault_with_other_terms_or_a_sign_off_that_does_not_hold() {
    let drive = || "orbit/prod/a".parse().unwrap();
    let meaner = TermsSet {
        drive: drive(),
        terms: Terms { percent: "10".parse().unwrap(), ..terms() }.into(),
    };
    assert!(
        fault(|steps| steps[TERMS].event = meaner.into())
            .contains("terms are not those of the published drive")
    );

    let digest = audit(sealed(honest()), |_| false)
        .unwrap()
        .drives()
        .next()
        .unwrap()
        .ledger
        .statement()
        .digest;
    let mut history = honest();
    history.push(Step { user: AUTHOR, event: SignedOff { drive: drive(), digest }.into() });
    let in_evidence =
        audit(sealed(history), |position| position < TERMS).err().unwrap().to_string();
    assert!(
        in_evidence.starts_with("position 11: this sign-off does not hold")
            && in_evidence.contains("Steam has no report")
    );
}

#[test]
fn a_wrong_snapshot_version_or_time_is_a_fault_and_the_last_two_even_if_withheld() {
    let forge = |is_withheld: bool, alter: fn(Entry) -> Entry| {
        let mut records = sealed(honest());
        let data = records[RELEASE].data.replace("\"snapshotDigest\":\"", "\"snapshotDigest\":\"!");
        let (before, after) = data.split_once('!').unwrap();
        let entry = alter(records[RELEASE].open().unwrap().entry);
        records[RELEASE] =
            Record::seal(format!("{before}00000000{}", &after[8..]), Hash([0; 32]), |data_hash| {
                Entry { data_hash, ..entry }
            });
        audit(records, |_| is_withheld).err().unwrap().to_string()
    };
    assert!(
        forge(false, |entry| entry)
            .starts_with("position 9: replaying the log does not give the snapshot")
    );
    assert_eq!(
        forge(true, |entry| Entry { version: 9, ..entry }),
        "position 9: expected stream version 3, found 9"
    );
    assert!(
        forge(true, |entry| Entry { time: Default::default(), ..entry })
            .contains("is before the last")
    );
}
