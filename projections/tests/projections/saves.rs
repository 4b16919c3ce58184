//! What a save logs, and that folding it gives the content whose digest it names.

use std::collections::BTreeMap;

use almanac_projections::State;
use events::event::{ChangeOpened, ChangeRevised, Content, ManifestPublished};
use events::{Actor, ChangeId, Event, Hash};
use manifests::time::ZoneRules;
use manifests::{Digest, Edit, Manifest, Ref, json};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{append, created};

const CHANGE: ChangeId = ChangeId(1);

fn manifest(number: usize, params: &Value) -> Manifest {
    let id = format!("e{number}");
    Manifest::from_json(json!({ "kind": "event", "id": id, "name": "É", "params": params }))
        .unwrap()
}

fn content(mut put: Vec<Manifest>) -> Content {
    put.sort_by(|one, other| one.reference.cmp(&other.reference));
    Content {
        environment: created().environment,
        title: "A".into(),
        bases: put.iter().map(|manifest| (manifest.reference.clone(), 1)).collect(),
        edit: Edit { put, ..Edit::default() },
        approvals: None,
    }
}

fn opening(content: Content) -> ChangeOpened {
    let digest = content.digest();
    let content = content.into();
    ChangeOpened { change: CHANGE, digest, content, earlier_authors: [].into(), standalone: false }
}

fn holding(content: Content) -> State {
    let mut state = State::default();
    append(&mut state, created());
    append(&mut state, opening(content));
    state
}

/// Contents over so few refs and values that two of them have much in common.
fn any_content() -> impl Strategy<Value = Content> {
    let params = select(vec![
        json!(2),
        json!(2.0),
        json!({ "bases": {}, "put": [], "\u{ff5e}": 1e21, "\u{1f600}": 0.1 }),
    ]);
    let entry = prop::option::weighted(0.8, params);
    let entries = prop::collection::btree_map(0..12_usize, (entry, 0..3_u32), 0..12);
    let title = select(vec!["A", r#""bases":{} and "put":[] \"#]);
    let offset = prop::option::of(0..2);
    let is_in_order = prop::bool::weighted(0.9);
    (entries, title, offset, is_in_order).prop_map(|(entries, title, offset, is_in_order)| {
        let entries: BTreeMap<Ref, _> = (entries.into_iter())
            .map(|(number, entry)| (format!("event/e{number}").parse().unwrap(), (number, entry)))
            .collect();
        let mut content = Content { title: title.into(), ..content(Vec::new()) };
        for (reference, (number, (params, base))) in entries {
            content.bases.extend((base > 0).then(|| (reference.clone(), base)));
            match params {
                Some(params) => content.edit.put.push(manifest(number, &params)),
                None => content.edit.remove.push(reference),
            }
        }
        content.edit.zones.extend(offset.map(|first_offset| {
            ("UTC".parse().unwrap(), ZoneRules { first_offset, transitions: Vec::new() }.into())
        }));
        if !is_in_order {
            content.edit.put.reverse();
        }
        content
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, ..Default::default() })]

    #[test]
    fn folding_a_save_gives_the_content_whose_digest_it_names(
        first in any_content(),
        saves in prop::collection::vec(any_content(), 1..5),
    ) {
        let mut state = holding(first);
        for saved in saves {
            let before = &state.changes[&CHANGE].content;
            let event = ChangeRevised::between(CHANGE, before, saved.clone());
            append(&mut state, event);
            let change = &state.changes[&CHANGE];
            prop_assert_eq!(json::canonical(&change.content), json::canonical(&saved));
            prop_assert_eq!(change.digest, Digest::of_json(&saved));
        }
    }

    #[test]
    fn an_event_with_manifests_is_encoded_as_canonical_json(
        before in any_content(),
        after in any_content(),
    ) {
        prop_assert_eq!(after.digest(), Digest::of_json(&after));
        let published = after.edit.put.iter().cloned().map(|manifest| {
            ManifestPublished { environment: created().environment, manifest }.into()
        });
        let saves: [Event; 2] = [
            opening(Content { approvals: Some(0), ..after.clone() }).into(),
            ChangeRevised::between(CHANGE, &before, after.clone()).into(),
        ];
        for event in published.chain(saves) {
            prop_assert_eq!(event.encode(), json::canonical(&event));
        }
    }
}

#[test]
fn a_save_into_a_large_change_logs_only_what_it_alters() {
    let before = content((0..5000).map(|number| manifest(number, &json!(1))).collect());
    let mut after = before.clone();
    after.edit.put[0] = manifest(0, &json!(2));
    let dropped = after.edit.put.remove(1).reference.clone();
    after.bases.remove(&dropped);
    let event = Event::from(ChangeRevised::between(CHANGE, &before, after.clone()));
    let alteration = json!({
        "put": [manifest(0, &json!(2))], "remove": [], "drop": ["event/e1"], "bases": { "event/e1": 0 },
    });
    let expected = json!({ "alteration": alteration, "change": "1", "digest": after.digest() });
    assert_eq!((event.schema(), event.encode()), (2, json::canonical(&expected)));
    // The read models tell an alteration by how its data starts.
    assert!(event.encode().starts_with(r#"{"alteration":"#));
}

#[test]
fn a_save_that_keeps_nothing_logs_the_whole_content() {
    let before = content((0..50).map(|number| manifest(number, &json!(1))).collect());
    let after = content(vec![manifest(50, &json!(1))]);
    let event = ChangeRevised::between(CHANGE, &before, after.clone());
    assert_eq!((event.content, event.alteration), (Some(after.into()), None));
}

#[test]
fn a_save_holds_one_form_and_in_the_first_schema_only_the_whole() {
    let saved = content(vec![manifest(0, &json!(1))]);
    let altered = ChangeRevised::between(CHANGE, &saved, saved.clone());
    let whole =
        ChangeRevised { content: Some(saved.clone().into()), alteration: None, ..altered.clone() };
    let in_the_first_schema =
        |event: &ChangeRevised| Event::decode("change.revised", 1, &json::canonical(event));
    assert_eq!(in_the_first_schema(&whole), Ok(whole.clone().into()));
    assert!(in_the_first_schema(&altered).is_err());

    let both = ChangeRevised { content: whole.content, ..altered.clone() };
    let neither = ChangeRevised { alteration: None, ..altered };
    let mut state = holding(saved);
    for event in [both, neither] {
        let record = state.seal(&event.into(), Actor::System, state.time, Hash([0; 32]));
        assert!(state.fold(&record.open().unwrap()).is_err());
    }
}
