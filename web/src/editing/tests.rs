use chrono::{NaiveDate, Weekday};
use manifests::{Finding, Kind, sample};
use serde_json::{Value, json};

use super::definition::{FieldType, field_names, require, set_order};
use super::recurrence::{Days, Recurrence};
use super::schedule::Repeat;
use super::*;

/// A Tuesday.
const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2027, 3, 2).unwrap();

/// The places in `value` that the form would show as JSON.
fn as_json(shape: &Shape, value: &Value, path: &str) -> Vec<String> {
    let within = |shape: &Shape, value, key: &str| as_json(shape, value, &format!("{path}/{key}"));
    let fields = value.as_object().into_iter().flatten();
    let group = |members: &[Member]| {
        let field =
            |(key, value): (&String, _)| match members.iter().find(|member| member.key == *key) {
                Some(member) => within(&member.shape, value, key),
                None => vec![format!("{path}/{key}")],
            };
        fields.clone().flat_map(field).collect()
    };
    match &shape.control {
        _ if !shape.fits(value) => vec![path.into()],
        Control::Json => vec![path.into()],
        Control::Free => as_json(&Shape::of_value(value), value, path),
        Control::Group(members) => group(members),
        Control::Schedule(types) => {
            let (_, members) = types.iter().find(|(name, _)| value["type"] == *name).unwrap();
            group(members)
        }
        Control::Map { value: shape, .. } => {
            fields.clone().flat_map(|(key, value)| within(shape, value, key)).collect()
        }
        Control::List { item, .. } => value
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|element| within(item, element, "-"))
            .collect(),
        _ => Vec::new(),
    }
}

fn is_reference(shape: &Shape, to: Option<Kind>) -> bool {
    matches!(shape.control, Control::Reference { kind, .. } if kind == to)
}

#[test]
fn every_manifest_of_the_sample_game_has_a_form_with_no_json_in_it() {
    let chapters = sample::RELEASED.iter().chain([&sample::IN_REVIEW]);
    let all: Vec<_> = chapters.flat_map(|chapter| chapter.manifests(TODAY).unwrap()).collect();
    assert!(all.len() > 100);
    for manifest in &all {
        let json = manifest.json();
        let kind = manifest.kind();
        let mut places = as_json(&Shape::of_kind(kind, kind.schema()), json, "");
        if kind == Kind::Config {
            let of_type = format!("configType/{}", typed::text(&json["spec"]["type"]));
            let of_type =
                all.iter().find(|manifest| manifest.reference.to_string() == of_type).unwrap();
            let shape = Shape::of_config(&of_type.json()["spec"]["schema"]);
            places.extend(as_json(&shape, &json["spec"]["value"], "/spec/value"));
        }
        assert!(places.is_empty(), "{}: {places:?}", manifest.reference);
    }
}

#[test]
fn a_config_type_gets_a_form_through_its_local_references() {
    let shape = Shape::of_config(&json!({
        "$defs": { "prize": { "type": "string", "format": "almanac-ref", "pattern": "^item/" } },
        "type": "object", "required": ["top"],
        "properties": {
            "either": { "anyOf": [{ "type": "string" }, { "type": "array" }] },
            "odds": { "type": ["number", "null"], "minimum": 0, "maximum": 1 },
            "top": { "$ref": "#/$defs/prize", "title": "Top prize" },
        },
    }));
    let [top, odds, either] = shape.members() else { panic!("{shape:?}") };
    assert!(top.label == "Top prize" && is_reference(&top.shape, Some(Kind::Item)));
    assert_eq!((&odds.shape.control, &*odds.shape.hint), (&Control::Number, "From 0 to 1."));
    assert_eq!(either.shape.control, Control::Json);
}

#[test]
fn a_schema_that_refers_to_itself_ends_in_json() {
    let twice = json!({ "properties": { "a": { "$ref": "#" }, "b": { "$ref": "#" } } });
    let value = (0..30).fold(json!({}), |inner, _| json!({ "a": inner }));
    assert_eq!(as_json(&Shape::of_config(&twice), &value, "").len(), 1);
}

#[test]
fn a_list_that_may_not_be_empty_starts_with_one_empty_entry() {
    let shape = Shape::of_kind(Kind::Rotation, Kind::Rotation.schema());
    assert_eq!(shape.blank(), json!({ "spec": { "slots": [[]] } }));
}

#[test]
fn emptying_a_field_takes_out_what_it_empties_and_nothing_else() {
    let original = json!({ "rows": [{}], "spec": { "odd": [] } });
    let mut document = original.clone();
    for (path, kept) in [("/spec/price/amount", ""), ("/rows/0/a~1b/c", "/rows/0")] {
        pointer::put(&mut document, path, 1.into());
        assert_eq!(pointer::at(&document, path), 1);
        pointer::remove(&mut document, path, kept);
        assert_eq!(document, original);
    }
}

#[test]
fn typed_text_becomes_numbers_and_durations() {
    assert_eq!(
        ["3", ".5", " ", "NaN"].map(typed::number),
        [json!(3), json!(0.5), json!(null), json!("NaN")]
    );
    let durations = [("4", 2), ("1.5", typed::DAYS), ("1.5", 2), (".5", 4), ("P2M", 0)];
    let written = durations.map(|(count, unit)| typed::duration(count, unit).unwrap());
    assert_eq!(written, ["PT4H", "P1DT12H", "PT1H30M", "P3DT12H", "P2M"]);
    for (count, why) in
        [("−3", "negative"), ("soon", "a number"), ("1e30", "20 years"), ("1e-6", "whole")]
    {
        assert!(typed::duration(count, typed::DAYS).unwrap_err().contains(why), "{count}");
    }
    let read = ["P3D", "PT1H30M", "P", "PTé", "P1M"].map(typed::count_and_unit);
    assert_eq!(read, [Some((3, typed::DAYS)), Some((90, 1)), None, None, None]);
}

#[test]
fn an_id_is_the_names_words_in_lower_case() {
    assert_eq!(id_from("  Double XP: New Year’s Eve! "), "double-xp-new-years-eve");
    assert_eq!(id_from("Cafe\u{301}s"), "cafes");
    assert!(id_from(&"long ".repeat(60)).parse::<Id>().is_ok());
}

#[test]
fn a_colleagues_other_fields_are_merged_in_and_a_clash_is_left_to_the_user() {
    let mut work =
        WorkingCopy::on(json!({ "name": "A", "notes": "n", "tiers": [{ "xp": 1 }, { "xp": 2 }] }));
    work.value = json!({ "name": "Mine", "notes": "n", "tiers": [{ "xp": 5 }, { "xp": 2 }] });
    let taken =
        work.merge_theirs(&json!({ "name": "Theirs", "tiers": [{ "xp": 1 }, { "xp": 7 }] }));
    assert_eq!(taken, ["/notes", "/tiers/1/xp"]);
    assert_eq!(work.value, json!({ "name": "Mine", "tiers": [{ "xp": 5 }, { "xp": 7 }] }));
    assert_eq!(work.clashes, [Clash { path: "/name".into(), theirs: "Theirs".into() }]);
    work.resolve_clash("/name", true);
    assert!(work.value["name"] == "Theirs" && work.clashes.is_empty());
}

#[test]
fn an_edit_never_lands_on_a_row_that_a_colleague_moved() {
    let mut work = WorkingCopy::on(json!({ "rows": [{ "id": "a" }, { "id": "b" }] }));
    work.value["rows"][0]["n"] = 2.into();
    work.merge_theirs(&json!({ "rows": [{ "id": "b" }, { "id": "a" }] }));
    assert_eq!(work.value, json!({ "rows": [{ "id": "b" }, { "id": "a", "n": 2 }] }));
}

#[test]
fn every_way_of_repeating_turns_into_every_other_as_a_valid_schedule() {
    for (from, _) in Repeat::OFFERED {
        for (to, _) in Repeat::OFFERED.into_iter().skip(1) {
            let mut schedule = to.convert(&from.convert(&Value::Null, "UTC", TODAY), "UTC", TODAY);
            assert_eq!(Repeat::of(&schedule), to);
            if to == Repeat::Relative {
                schedule["to"] = "season/one".into();
            }
            let event = json!({ "kind": "event", "id": "e", "name": "E", "schedule": schedule });
            assert_eq!(manifests::read::manifest(&event).err(), None, "{from:?} to {to:?}");
        }
    }
}

#[test]
fn a_recurrence_is_a_crontab_line_where_it_can_be_and_reads_back_the_same() {
    let weekend = Days::Weekdays(vec![Weekday::Sat, Weekday::Sun]);
    for (days, every, expected) in [
        (Days::All, 1, "0 10 * * *"),
        (weekend.clone(), 1, "0 10 * * SAT,SUN"),
        (weekend, 2, "FREQ=WEEKLY;INTERVAL=2;BYDAY=SA,SU"),
        (Days::Date(15), 1, "0 10 15 * *"),
        (Days::Date(-1), 1, "FREQ=MONTHLY;BYMONTHDAY=-1"),
        (Days::Nth(2, Weekday::Sat), 1, "FREQ=MONTHLY;BYDAY=2SA"),
    ] {
        let mut schedule = Repeat::Weekly.convert(&Value::Null, "UTC", TODAY);
        let recurrence = Recurrence { days, every, ..Recurrence::read(&schedule).unwrap() };
        recurrence.write(&mut schedule, TODAY);
        assert_eq!(schedule.get("cron").unwrap_or(&schedule["rule"]), expected);
        assert_eq!(Recurrence::read(&schedule), Some(recurrence));
    }
}

#[test]
fn a_pattern_beyond_the_builder_is_not_mistaken_for_a_simpler_one() {
    for line in ["*/15 * * * *", "0 10 1 1 *", "0 10 * * 0-7", "0 10 * * 1-5/2"] {
        assert_eq!(Repeat::of(&json!({ "type": "cron", "cron": line })), Repeat::Custom);
    }
    let counted =
        json!({ "type": "rrule", "start": "2027-01-01T10:00", "rule": "FREQ=DAILY;COUNT=3" });
    assert_eq!(Repeat::of(&counted), Repeat::Custom);
}

#[test]
fn a_finding_goes_to_the_innermost_field_and_an_empty_field_is_only_a_gap() {
    let manifest = json!({ "kind": "offer", "id": "o", "spec": { "items": [{ "quantity": 0 }] } });
    let fields = ["/spec/items", "/spec/items/0/item", "/spec/item"].map(String::from);
    let form_finding = |path| FormFinding::on(&manifest, Finding::invalid(path, "wrong"));
    let gap = form_finding("/put/0/spec/items/0/item");
    let fault = form_finding("/put/0/spec/items/0/quantity");
    assert_eq!((gap.is_unfilled, gap.shown_at(&fields)), (true, Some(&fields[1])));
    assert_eq!((fault.is_unfilled, fault.shown_at(&fields)), (false, Some(&fields[0])));
    let named = Finding::missing("/spec/items/0/item", "wrong").about(&"offer/o".parse().unwrap());
    assert!(FormFinding::on(&manifest, named).is_unfilled);
    let elsewhere = Finding::invalid("/spec/items", "wrong").about(&"offer/p".parse().unwrap());
    assert_eq!(FormFinding::on(&manifest, elsewhere).shown_at(&fields), None);
}

#[test]
fn the_field_builder_reads_what_it_writes_and_keeps_a_fields_words() {
    let mut field = json!({ "type": "string", "title": "Prize" });
    for (field_type, _) in FieldType::ALL {
        field_type.apply_to(&mut field);
        assert_eq!((FieldType::of(&field), &field["title"]), (Some(field_type), &json!("Prize")));
    }
    assert_eq!(FieldType::of(&json!({ "type": "string", "oneOf": [] })), None);
    let mut group = json!({ "required": ["a"] });
    require(&mut group, "a", false);
    assert_eq!(group, json!({}));
}

#[test]
fn a_config_types_order_is_that_of_its_form_and_required_flags_start_as_no() {
    let flag = FieldType::Flag.schema();
    let properties = json!({ "a": FieldType::Text.schema(), "b": flag, "c": flag });
    let mut schema = json!({ "type": "object", "properties": properties, "required": ["b"] });
    set_order(&mut schema, vec!["c".into(), "gone".into(), "a".into()]);
    assert_eq!(field_names(&schema), ["c", "a", "b"]);
    let shape = Shape::of_config(&schema);
    assert!(shape.members().iter().map(|member| &member.key).eq(["c", "a", "b"]));

    let mut value = json!({ "a": "kept" });
    shape.answer_required_flags(&mut value);
    assert_eq!(value, json!({ "a": "kept", "b": false }));
}
