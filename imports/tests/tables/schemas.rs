//! Any field of any kind can be a column.

use super::*;

fn weapon_type() -> Value {
    let schema = json!({
        "type": "object",
        "required": ["name", "damage"],
        "$defs": { "chance": { "type": "number", "maximum": 1 } },
        "properties": {
            "name": { "type": "string" },
            "damage": { "type": "integer" },
            "serial": { "type": "string" },
            "duration": { "type": "number", "title": "Burn time (s)" },
            "critChance": { "$ref": "#/$defs/chance" },
            "type": { "oneOf": [{ "const": "smg", "title": "Submachine gun" }, { "const": "bow" }] },
            "automatic": { "type": "boolean" },
            "falloff": { "type": "array", "items": { "type": "number" } },
            "recoil": { "type": "object", "properties": { "up": { "type": "number" } } },
        },
    });
    json!({ "kind": "configType", "id": "weapon", "name": "Weapon", "spec": { "schema": schema } })
}

fn read_as(kind: &str, published: &[Value], file: &str) -> Vec<Value> {
    whole(&try_onto(published, file, &json!({ "kind": kind })).unwrap())
}

#[test]
fn challenges_have_their_objectives() {
    let rows: String =
        (1..=65).map(|n| format!("Task {n},Win {n} matches,{n},\"1,500\",20 Gems\n")).collect();
    let all = read_as(
        "challenge",
        &[item("gems", "Gems")],
        &format!("Name,Objective,Target,XP,Reward\n{rows}"),
    );
    let spec = json!({ "objective": "Win 65 matches", "target": 65, "xp": 1500, "rewards": [{ "item": "gems", "quantity": 20 }] });
    assert_eq!((all.len(), &all[64]["spec"]), (65, &spec));
}

#[test]
fn skus_params_languages_and_builds_are_columns() {
    let file = "Name,Items,Steam SKU,SKU (Google Play),skus.webshop,params.slot,params.art.isNew,params.code,Name (fr),description_pt_BR,Min build\n\
                Pile,Gems,00551,pile; pile.sale,w1,3,TRUE,007,Tas,Pilha,1.10\n";
    let offer = read_as("offer", &[item("gems", "Gems")], file).remove(0);
    let skus =
        json!({ "steam": ["00551"], "googlePlay": ["pile", "pile.sale"], "webshop": ["w1"] });
    assert_eq!(offer["spec"]["skus"], skus);
    assert_eq!(offer["params"], json!({ "slot": 3, "art": { "isNew": true }, "code": "007" }));
    assert_eq!(
        offer["translations"],
        json!({ "fr": { "name": "Tas" }, "pt-BR": { "description": "Pilha" } })
    );
    assert_eq!(offer["audience"], json!({ "minBuild": "1.10" }));

    let english = try_onto(
        &[item("gems", "Gems")],
        "id,Name (EN)\ngems,Jewels\n",
        &json!({ "kind": "item" }),
    );
    assert!(asked(&english.unwrap()).contains("the name itself, or a translation"));
}

#[test]
fn a_records_values_keep_their_types_and_its_lists_may_hold_names() {
    let params = json!({ "code": "123", "count": 123, "steps": [1, 2], "words": ["a"] });
    let file = json!([{ "name": "Pile", "items": ["5 Gems"], "regions": ["EU"], "tags": ["a, b"], "params": params }]);
    let offer = read_as("offer", &[item("gems", "Gems")], &file.to_string()).remove(0);
    assert_eq!(
        json!([
            offer["params"],
            offer["spec"]["items"],
            offer["audience"]["regions"],
            offer["tags"]
        ]),
        json!([params, [{ "item": "gems", "quantity": 5 }], ["eu"], ["a, b"]])
    );
}

#[test]
fn a_configs_columns_are_read_by_its_types_schema() {
    let file = "Name;Damage;Serial;Burn time (s);Crit chance;Type;Automatic;Falloff;recoil.up\n\
                Wasp;1.200;0042;2,5;15%;Submachine gun;yes;\"1; 0,5\";-0,25\n";
    let open = try_onto(&[weapon_type()], file, &json!({ "kind": "config" })).unwrap();
    assert!(asked(&open).starts_with("configType: row 2"));
    let options = json!({ "kind": "config", "configType": "weapon" });
    let wasp = whole(&try_onto(&[weapon_type()], file, &options).unwrap()).remove(0);
    let mut value = json!({
        "name": "Wasp", "damage": 1200, "serial": "0042", "duration": 2.5, "critChance": 0.15, "type": "smg",
        "automatic": true, "falloff": [1, 0.5], "recoil": { "up": -0.25 },
    });
    assert_eq!(wasp["spec"], json!({ "type": "weapon", "value": value }));

    let emptied = read_as(
        "config",
        &[weapon_type(), wasp.clone()],
        r#"[{"id":"wasp","falloff":[],"tags":[]}]"#,
    );
    assert_eq!(
        (&emptied[0]["spec"]["value"]["falloff"], &emptied[0]["tags"]),
        (&json!([]), &Value::Null)
    );

    value["duration"] = 4.into();
    let patched = read_as("config", &[weapon_type(), wasp], "id,duration\nwasp,4\n").remove(0);
    assert_eq!((&patched["spec"]["value"], &patched["schedule"]), (&value, &Value::Null));
    let named =
        read_as("config", &[weapon_type()], "Name,Config type,Damage\nOak,Weapon,9\n").remove(0);
    assert_eq!(named["spec"]["type"], "weapon");
}

#[test]
fn lists_of_objects_and_recurring_schedules_are_columns() {
    let file = "Name,Start,End,Basis,Currency,Cap (EUR),Steam SKU,beneficiaries.1.name,beneficiaries.1.share,beneficiaries.2.name,beneficiaries.2.share\n\
                Spring,2031-03-01,2031-03-31,Net receipts,eur,5000,551,Shelter,60%,Kitchen,40%\n";
    let from_zero = file
        .replace("beneficiaries.1.", "beneficiaries[0].")
        .replace("beneficiaries.2.", "beneficiaries[1].");
    for file in [file, &from_zero] {
        let spec = read_as("charityDrive", &[], file)[0]["spec"].clone();
        let shares =
            json!([{ "name": "Shelter", "share": "60" }, { "name": "Kitchen", "share": "40" }]);
        assert_eq!(
            json!([spec["beneficiaries"], spec["basis"], spec["cap"]["amount"]]),
            json!([shares, "netReceipts", "5000.00"])
        );
    }
    let weekly = read_as(
        "event",
        &[],
        "Name,Cron,Duration,Start,schedule.until\nRaid,0 18 * * FRI,2h,2031-01-01,1 June 2031\n",
    );
    let schedule = json!({ "type": "cron", "zone": "Europe/Berlin", "cron": "0 18 * * FRI", "duration": "PT2H", "from": "2031-01-01T00:00", "until": "2031-06-01T00:00" });
    assert_eq!(weekly[0]["schedule"], schedule);
}

#[test]
fn each_kind_in_one_table_has_its_own_meaning_for_a_column() {
    let file = "Kind,Name,Type,Plugin,XP,Objective\nitem,Hat,cosmetic,,,\ndlc,Isle,mission,Isle,,\nchallenge,Win,,,500,Win once\nevent,Rush,,,2,\n";
    let specs: Vec<_> =
        whole(&import(file, &json!({}))).iter().map(|manifest| manifest["spec"].clone()).collect();
    let expected = json!([
        { "type": "cosmetic" }, { "type": "mission", "plugin": "Isle" }, { "xp": 500, "objective": "Win once" }, { "xpMultiplier": 2 },
    ]);
    assert_eq!(json!(specs), expected);
    let astray = import(file.replace("cosmetic,,,", "cosmetic,,,Wear it"), &json!({}));
    assert!(asked(&astray).contains("F2 (“Wear it”)"));
}
