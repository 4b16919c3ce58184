//! No schema that a studio can write makes a check take unbounded time or memory.

use almanac_manifests::{Budget, read};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::support::written;

fn of_type(schema: &Value) -> Manifest {
    spec("configType/t", &json!({ "schema": schema }))
}

fn config(id: usize, value: &Value) -> Manifest {
    spec(&format!("config/c{id}"), &json!({ "type": "t", "value": value }))
}

fn findings(schema: &Value, value: &Value) -> Vec<Finding> {
    all_found_by(&[], &[of_type(schema), config(0, value)], &[])
}

fn codes(schema: &Value, value: &Value) -> Vec<String> {
    findings(schema, value).into_iter().map(|finding| finding.code).collect()
}

fn refusal(schema: &Value) -> String {
    let written = written("configType/t", json!({ "spec": { "schema": schema } }));
    read::manifest(&written).unwrap_err()[0].to_string()
}

fn many(count: usize, each: impl Fn(usize) -> Value) -> Value {
    (0..count).map(each).collect()
}

#[test]
fn a_titled_enum_is_as_cheap_as_a_plain_one() {
    let options = many(3000, |n| json!({ "const": format!("o{n}"), "title": "An option" }));
    let values = many(20_000, |n| format!("o{}", n % 3000).into());
    for keyword in ["oneOf", "anyOf"] {
        let schema =
            json!({ "items": { "$ref": "#/$defs/o" }, "$defs": { "o": { keyword: options } } });
        assert_eq!(codes(&schema, &values), NONE);
        let wrong = &findings(&schema, &json!(["O_17"]))[0].message;
        assert!(wrong.ends_with(r#" or 2990 more, found "O_17"; did you mean "o17"?"#), "{wrong}");
    }
}

#[test]
fn an_ordinary_schema_takes_a_large_config() {
    let variant = |n| {
        let properties = json!({
            "type": { "const": format!("v{n}") },
            "id": { "type": "string", "pattern": "^[a-z]{1,32}-[0-9]{1,8}$" },
            "item": { "format": "almanac-ref" },
        });
        json!({ "required": ["type"], "additionalProperties": false, "properties": properties })
    };
    let schema = json!({ "uniqueItems": true, "items": { "oneOf": many(30, variant) } });
    let rows =
        many(5000, |n| json!({ "type": "v29", "id": format!("row-{n}"), "item": "config/c0" }));
    assert_eq!(codes(&schema, &rows), NONE);
}

#[test]
fn work_that_multiplies_is_cut_off() {
    let long_text = json!("ab".repeat(400_000));
    for (schema, value) in [
        (json!({ "items": { "allOf": many(9000, |_| json!({})) } }), many(50_000, |_| 0.into())),
        (json!({ "allOf": many(3000, |_| json!({ "pattern": "a" })) }), long_text.clone()),
        (json!({ "pattern": "a[ab]{2000}c" }), long_text.clone()),
        (json!({ "not": { "format": "rrule" } }), long_text),
        (
            json!({ "patternProperties": { "a[ab]{2000}c": true } }),
            (0..500).map(|n| (format!("{n}{}", "a".repeat(1500)), 0)).collect(),
        ),
    ] {
        assert_eq!(codes(&schema, &value), ["too-costly"], "{:.80}", schema.to_string());
    }
}

#[test]
fn errors_that_multiply_are_cut_off_and_those_listed_are_true() {
    let branches = json!({ "anyOf": many(1000, |n| json!({ "minimum": n + 1 })) });
    let copied = json!({ "const": "x".repeat(500_000) });
    for each in [branches, copied] {
        let mut values = vec![json!(0); 5000];
        values[1] = each.get("const").cloned().unwrap_or(json!(1));
        let found = findings(&json!({ "items": each }), &values.into());
        assert!((2..1000).contains(&found.len()), "{}", found.len());
        for finding in found {
            assert!(finding.code == "invalid-config" && finding.message.len() < 400, "{finding}");
            assert_ne!(finding.path, "/spec/value/1");
        }
    }
}

#[test]
fn lists_that_differ_only_in_their_nesting_are_told_apart() {
    let nesting =
        |n: usize| many(14, |bit| if n >> bit & 1 == 1 { json!([[]]) } else { json!([]) });
    let schema = json!({ "uniqueItems": true });
    assert_eq!(codes(&schema, &many(5000, nesting)), NONE);
    assert_eq!(codes(&schema, &json!([[1], 2, [1.0]])), ["invalid-config"]);
}

#[test]
fn configs_share_one_budget_whether_they_are_written_or_their_type_is() {
    let costly = of_type(&json!({ "pattern": "^a|a[ab]{2000}c" }));
    let configs: Vec<_> = (0..10).map(|n| config(n, &"a".repeat(20_000).into())).collect();
    let types = [costly];
    assert_eq!(found_by("too-costly", &types, &configs[..3], &[]), NONE);
    assert_eq!(found_by("too-costly", &types, &configs, &[]), ["config/c3"]);
    let published = [&configs[..], &[of_type(&json!({}))]].concat();
    assert_eq!(found_by("too-costly", &published, &types, &[]), ["config/c3"]);
}

#[test]
fn the_types_of_one_request_share_one_budget() {
    let schema = json!({ "properties": { "a": { "type": "string" } } });
    let written = written("configType/t", json!({ "spec": { "schema": schema } }));
    let budget = Budget::of(10_000);
    let refused = (0..10).find_map(|_| read::manifest_within(&written, &budget).err()).unwrap();
    assert_eq!(refused[0].code, "too-costly");
}

#[test]
fn a_schema_cannot_hide_its_cost() {
    assert!(refusal(&json!({ "pattern": r"(\p{L}{99}){99}" })).contains("steps"));
    let looping = json!({ "items": { "$ref": "#/$defs/a b" } });
    let encoded = json!({ "$ref": "#/$defs/a%20b", "$defs": { "a%20b": {}, "a b": {} } });
    assert!(refusal(&encoded).contains("a reference must point to a part of this schema"));
    let rebased = json!({
        "$schema": "http://json-schema.org/draft-04/schema#",
        "$defs": { "a b": {} },
        "not": { "id": "urn:other", "$defs": { "a b": looping } },
    });
    assert!(refusal(&rebased).contains("id is not allowed here"));
}

#[test]
fn a_path_that_every_finding_would_copy_is_refused() {
    let params = json!({ "ok": { "k".repeat(3000): [1, 2] } });
    let faults = read::manifest(&written("event/a", json!({ "params": params }))).unwrap_err();
    assert_eq!((faults.len(), faults[0].path.as_str()), (1, "/params/ok"));
}

#[test]
fn a_published_catalogue_over_the_limit_keeps_its_references_and_may_still_change() {
    let wide = json!({ "items": { "anyOf": many(5000, |_| json!({ "format": "almanac-ref" })) } });
    let long = config(0, &json!(["x".repeat(100_000), "item/hat"]));
    let published = [of_type(&wide), long.clone(), cosmetic("hat")];
    assert_eq!(found("too-costly", &published), ["config/c0"]);
    assert_eq!(catalogue(&published).links(&long).last().unwrap().target.to_string(), "item/hat");
    assert_eq!(all_found_by(&published, &[cosmetic("cap")], &[]), []);
}

#[test]
fn the_checks_follow_references_that_snapshots_do_not() {
    let reference = json!({ "format": "almanac-ref" });
    let field = json!({ "properties": { "a": reference } });
    let tagged = json!({ "properties": { "type": { "const": "x" } }, "required": ["type"] });
    for (schema, value) in [
        (json!({ "propertyNames": reference }), json!({ "item/gone": 3 })),
        (json!({ "contains": reference }), json!(["item/gone"])),
        (json!({ "dependencies": { "a": field } }), json!({ "a": "item/gone" })),
        (json!({ "if": tagged, "else": field }), json!({ "a": "item/gone" })),
    ] {
        assert_eq!(codes(&schema, &value), ["missing-reference"], "{schema}");
        let config = config(0, &value);
        let of_snapshots = catalogue(&[of_type(&schema), config.clone()]).links(&config).count();
        assert_eq!(of_snapshots, 1, "only its type");
    }
}

fn any_value() -> impl Strategy<Value = Value> {
    let scalars =
        vec![json!(null), json!(true), json!(0), json!(1), json!(1.5), json!("a"), json!("b")];
    prop::sample::select(scalars).prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::btree_map("[ab]", inner, 0..3).prop_map(|fields| json!(fields)),
        ]
    })
}

fn any_schema() -> impl Strategy<Value = Value> {
    let plain = vec![
        json!(true),
        json!(false),
        json!({ "type": "integer" }),
        json!({ "minimum": 1 }),
        json!({ "pattern": "^a" }),
        json!({ "uniqueItems": true }),
        json!({ "required": ["a"] }),
        json!({ "properties": { "a": true }, "additionalProperties": false }),
    ];
    let leaf = prop_oneof![
        prop::sample::select(plain),
        any_value().prop_map(|value| json!({ "const": value, "title": "T" })),
        any_value().prop_map(|value| json!({ "enum": [value], "type": "string" })),
    ];
    leaf.prop_recursive(3, 16, 3, |inner| {
        let of_many = prop::sample::select(vec!["oneOf", "anyOf", "allOf", "prefixItems"]);
        let of_one = ["not", "items", "contains", "propertyNames", "unevaluatedProperties"];
        prop_oneof![
            (of_many, prop::collection::vec(inner.clone(), 1..4))
                .prop_map(|(keyword, branches)| json!({ keyword: branches })),
            (prop::sample::select(of_one.to_vec()), inner.clone())
                .prop_map(|(keyword, schema)| json!({ keyword: schema })),
            inner.prop_map(|schema| json!({ "properties": { "a": schema } })),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(12),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn metering_and_folding_change_no_verdict(schema in any_schema(), value in any_value()) {
        let schema = json!({ "items": schema });
        let value = json!([value]);
        prop_assert_eq!(codes(&schema, &value).is_empty(), jsonschema::is_valid(&schema, &value));
    }
}
