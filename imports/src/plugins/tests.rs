use manifests::{Catalogue, Edit, read};
use serde_json::{Value, json};

use super::Tree;

fn tree(files: &[(&str, Value)]) -> Tree {
    Tree(files.iter().map(|(path, json)| ((*path).into(), json.to_string().into())).collect())
}

fn feature(plugin: &str) -> Value {
    json!({
        "assetType": "GameFeatureData", "plugin": plugin, "activation": "OnDemand", "gameplayTags": ["A"],
        "abilitySets": ["B"], "worldTemplates": ["C"], "niagaraSystems": ["D"], "metaSounds": ["E"],
    })
}

#[test]
fn modes_are_read_in_the_order_of_their_paths_and_a_repeated_id_warns() {
    let duel = json!({ "modeId": "Duel", "displayName": "Boss Duel", "contentRoot": "/Duel", "entryMap": "/Duel/Arena", "maxPlayers": 2 });
    let import = tree(&[
        ("Zeta/Zeta.uplugin", json!({})),
        ("Zeta/Content/DA.uasset.v4asset.json", json!({ "modeId": "duel" })),
        ("Modes/Duel/Duel.uplugin", json!({})),
        ("Modes/Duel/Content/DA.uasset.v4asset.json", duel),
        ("Modes/Duel/Content/Mesh.uasset.v4asset.json", json!({ "assetType": "Mesh" })),
        ("Modes/Duel/Content/Other.json", json!({ "modeId": "Other" })),
        (
            "Modes/Duel/Content/Zero.uasset.v4asset.json",
            json!({ "modeId": "Zero", "maxPlayers": 0 }),
        ),
    ])
    .read(&Catalogue::default())
    .unwrap();
    let spec = json!({ "plugin": "Duel", "contentRoot": "/Duel", "entryMap": "/Duel/Arena", "maxPlayers": 2 });
    let taken: Vec<_> = import.taken.iter().map(|taken| taken.manifest.json()).collect();
    assert_eq!(
        taken,
        [&json!({ "kind": "mode", "id": "Duel", "name": "Boss Duel", "spec": spec })]
    );
    assert!(
        import.notes[0]
            .starts_with("Zeta/Content/DA.uasset.v4asset.json: the id \"duel\" is already")
    );
    assert!(
        import.rejected[0].message.starts_with("Modes/Duel/Content/Zero.uasset.v4asset.json: ")
    );
}

#[test]
fn a_game_feature_must_name_its_own_plugin() {
    let read = |descriptor: Value, plugin| {
        tree(&[("Concert/Concert.uplugin", descriptor), ("Concert/Data.json", feature(plugin))])
            .read(&Catalogue::default())
            .unwrap()
    };
    let sound = json!({ "FriendlyName": "The Concert", "ExplicitlyLoaded": true, "EnabledByDefault": false, "BuiltInInitialFeatureState": "Registered" });
    let import = read(sound.clone(), "Concert");
    assert_eq!((import.taken[0].manifest.name.as_str(), import.notes.len()), ("The Concert", 0));

    let other = read(sound, "Festival");
    assert_eq!(other.taken[0].manifest.json()["spec"]["gameplayTags"], Value::Null);
    assert!(other.notes[0].contains("its plugin is \"Festival\", and not \"Concert\""));
}

#[test]
fn a_descriptor_warns_of_each_way_in_which_the_engine_would_load_it_by_itself() {
    const ENABLED: &str = "is EnabledByDefault, as a project's plugin is unless it says false";
    let state =
        |initial: &str| json!({ "EnabledByDefault": false, "BuiltInInitialFeatureState": initial });
    for (folder, mut descriptor, warning) in [
        ("", state("Registered"), None),
        ("", state("installed"), None),
        ("", state("Loaded"), Some("starts as Loaded, and not as Installed or Registered")),
        ("", json!({ "BuiltInInitialFeatureState": "Registered" }), Some(ENABLED)),
        ("Engine/Plugins/", json!({ "BuiltInInitialFeatureState": "Registered" }), None),
        ("", json!({ "EnabledByDefault": false, "BuiltInAutoLoad": false }), None),
        (
            "GameFeatures/",
            json!({ "EnabledByDefault": false }),
            Some("starts as Active, and not as Installed or Registered"),
        ),
    ] {
        descriptor["ExplicitlyLoaded"] = true.into();
        let path = format!("{folder}Snow/Snow.uplugin");
        let import = tree(&[(&path, descriptor)]).read(&Catalogue::default()).unwrap();
        let expected =
            Vec::from_iter(warning.map(|warning| format!("{path}: this Game Feature {warning}.")));
        assert_eq!((import.taken.len(), import.notes), (1, expected));
    }
}

#[test]
fn a_descriptor_alone_gives_its_game_feature_and_other_plugins_are_named() {
    let snow = |state: &str| {
        let descriptor = json!({
            "FriendlyName": "First Snow", "Description": "Sleds", "BuiltInInitialFeatureState": state,
        });
        tree(&[("Snow/Snow.uplugin", descriptor), ("Tools/Tools.uplugin", json!({}))])
    };
    let import = snow("Registered").read(&Catalogue::default()).unwrap();
    let mut expected = json!({
        "kind": "gameFeature", "id": "Snow", "name": "First Snow", "notes": "From the plugin:\nSleds",
        "spec": { "plugin": "Snow", "activation": "Registered" },
    });
    assert_eq!(import.manifests(), [read::manifest(&expected).unwrap()]);
    assert!(import.notes[0].ends_with("is not ExplicitlyLoaded."), "{:?}", import.notes);
    assert_eq!(import.notes[2], "Left out, as no Game Feature and with no mode: Tools.");

    let again = |earlier: &Value| {
        let put = vec![read::manifest(earlier).unwrap()];
        let published = Catalogue::default().edited(&Edit { put, ..Edit::default() });
        snow("Installed").read(&published).unwrap().taken[0].manifest.json().clone()
    };
    assert_eq!(again(&expected)["spec"]["activation"], "Installed");
    expected["spec"] =
        json!({ "plugin": "Snow", "activation": "In winter", "gameplayTags": ["A"] });
    assert_eq!(again(&expected), expected);
}

#[test]
fn importing_again_keeps_what_staff_added() {
    let mut mode = json!({ "kind": "mode", "id": "Duel", "name": "Duel", "spec": { "plugin": "Duel", "maxPlayers": 2, "cabinet": true } });
    let published = Catalogue::default()
        .edited(&Edit { put: vec![read::manifest(&mode).unwrap()], ..Edit::default() });
    let files = [
        ("Duel.uplugin", json!({})),
        ("A.uasset.v4asset.json", json!({ "modeId": "Duel", "maxPlayers": 4 })),
    ];
    mode["spec"]["maxPlayers"] = 4.into();
    assert_eq!(tree(&files).read(&published).unwrap().taken[0].manifest.json(), &mode);
}

#[test]
fn a_descriptor_may_be_uploaded_by_itself() {
    let file = br#"{ "FriendlyName": "First Snow", "Category": "Game Features" }"#;
    let tree = Tree::uploaded(file, Some("Snow.uplugin")).unwrap().unwrap();
    let taken = tree.read(&Catalogue::default()).unwrap().taken;
    assert_eq!(taken[0].manifest.reference.to_string(), "gameFeature/Snow");
    assert!(Tree::uploaded(file, Some("Snow.json")).unwrap().is_none());
}

#[test]
fn a_name_and_notes_that_staff_gave_survive() {
    let descriptor = json!({ "FriendlyName": "First Snow ", "Description": "Sleds", "Category": "Game Features" });
    let again = |name: &str| {
        let earlier = json!({
            "kind": "gameFeature", "id": "Snow", "name": name, "notes": "From the plugin:\nSleds\n\nAsk art first",
            "spec": { "plugin": "Snow", "activation": "Active" },
        });
        let put = vec![read::manifest(&earlier).unwrap()];
        let published = Catalogue::default().edited(&Edit { put, ..Edit::default() });
        let import = tree(&[("Snow.uplugin", descriptor.clone())]).read(&published).unwrap();
        assert_eq!(import.taken[0].manifest.json()["notes"], earlier["notes"]);
        let is_told = import.notes.iter().any(|note| note.contains("keeps its name"));
        (import.taken[0].manifest.name.clone(), is_told)
    };
    assert_eq!(again("Winter"), ("Winter".into(), true));
    assert_eq!(again("Snow"), ("First Snow".into(), false));
}
