//! `almanac pull`, `plan`, `push` and `import`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Almanac, DEV, Finished, almanac, assert_says, event, said, scratch};

fn run(demo: &Almanac, environment: &str, command: &str, path: &Path) -> Finished {
    said(demo.command("editor", environment, command).arg(path))
}

fn named(id: &str, name: &str) -> Value {
    let mut event = event(id);
    event["name"] = name.into();
    event
}

fn replace(file: &Path, old: &str, new: &str) {
    fs::write(file, fs::read_to_string(file).unwrap().replace(old, new)).unwrap();
}

#[test]
fn pull_then_plan_shows_no_difference_on_the_sample_game_in_either_syntax() {
    let demo = Almanac::demo();
    for format in ["json", "yaml"] {
        let folder = scratch();
        let run = |command: &str| run(&demo, "prod", command, folder.path());
        let file = folder.path().join(format!("dlc/blacksite.{format}"));
        assert_says(run(&format!("pull --format {format}")), 0, "from vanguard/prod");
        assert_says(run("plan --exit-code"), 0, "No difference");
        assert_says(run("pull"), 0, "Pulled 0 manifests");
        assert_says(run("check"), 0, "0 errors");

        replace(&file, "Blacksite", "Darksite");
        assert_says(run("plan --exit-code"), 3, "~ dlc/blacksite\n");
        replace(&file, "campaign", "campain");
        assert_says(run("push"), 1, &format!("blacksite.{format}:"));
    }
}

#[test]
fn a_push_from_a_stale_pull_leaves_a_colleagues_release_and_stops_at_a_conflict() {
    let demo = Almanac::demo();
    let folder = scratch();
    let run = |command: &str| run(&demo, "dev", command, folder.path());
    let file = |id: &str| folder.path().join(format!("event/{id}.json"));
    demo.publish(DEV, &["mine", "theirs", "gone", "both"].map(event));
    assert_says(run("pull"), 0, "Pulled 4 manifests");
    demo.publish(DEV, &[named("theirs", "Their edit"), named("both", "Their name"), event("new")]);
    replace(&file("mine"), "Event mine", "My edit");
    fs::remove_file(file("gone")).unwrap();

    let pushed: Value = serde_json::from_str(&run("push --submit --json").output).unwrap();
    let change = &pushed["change"];
    assert_eq!(
        (&change["put"], &change["remove"]),
        (&json!([named("mine", "My edit")]), &json!(["event/gone"]))
    );
    assert_eq!(
        (&change["state"], &pushed["behind"]),
        (&json!("approved"), &json!(["event/both", "event/new", "event/theirs"]))
    );

    let again: Value = serde_json::from_str(&run("push --submit --json").output).unwrap();
    assert_eq!(again["change"]["id"], change["id"]);
    let publish = format!("/v1/changes/{}/publish", change["id"].as_str().unwrap());
    demo.api("editor").post(&publish, &json!({})).expect(200);
    replace(&file("mine"), "My edit", "My edit, again");
    assert_says(run("plan"), 0, "~ event/mine");

    replace(&file("both"), "Event both", "My name");
    assert_says(run("push"), 1, "! event/both has changed both here and on the server");
    assert_says(run("pull"), 1, "--keep folder or --keep server");
    let holds = |id: &str, words: &str| fs::read_to_string(file(id)).unwrap().contains(words);
    assert!(
        holds("both", "My name")
            && holds("mine", "My edit")
            && holds("theirs", "Their edit")
            && !file("gone").exists()
    );
    assert_says(run("plan"), 1, "Pull first");
    assert_says(run("pull --keep folder"), 0, "Pulled 0 manifests");
    assert_says(run("plan"), 0, "/name: \"Their name\" → \"My name\"");
}

/// Pushes and submits a folder. Returns the path that publishes the change.
fn pushed(demo: &Almanac, folder: &Path) -> String {
    let output = run(demo, "dev", "push --submit --json", folder).output;
    let pushed: Value = serde_json::from_str(&output).unwrap();
    format!("/v1/changes/{}/publish", pushed["change"]["id"].as_str().unwrap())
}

#[test]
fn what_the_server_does_after_publishing_a_push_is_no_conflict() {
    let demo = Almanac::demo();
    let folder = scratch();
    let run = |command: &str| run(&demo, "dev", command, folder.path());
    let file = |id: &str| folder.path().join(format!("event/{id}.json"));
    let name = |id: &str| {
        serde_json::from_slice::<Value>(&fs::read(file(id)).unwrap()).unwrap()["name"].clone()
    };
    demo.publish(DEV, &["edited", "undone", "back"].map(event));
    assert_says(run("pull"), 0, "Pulled 3 manifests");
    replace(&file("edited"), "Event edited", "Mine");
    replace(&file("undone"), "Event undone", "Mine");
    fs::remove_file(file("back")).unwrap();
    fs::write(file("new"), event("new").to_string()).unwrap();
    demo.api("editor").post(&pushed(&demo, folder.path()), &json!({})).expect(200);

    let later = ["edited", "back", "new"].map(|id| named(id, "Theirs"));
    demo.publish(DEV, &[&later[..], &[event("undone")]].concat());
    assert_says(run("plan --exit-code"), 0, "No difference");
    assert_says(run("pull"), 0, "Pulled 4 manifests");
    assert_eq!(
        ["edited", "back", "new", "undone"].map(name),
        ["Theirs", "Theirs", "Theirs", "Event undone"]
    );

    // Pull as CI would, where the record of the last pull is not committed.
    let record = folder.path().join(".almanac/vanguard/dev.json");
    let before = fs::read(&record).unwrap();
    replace(&file("edited"), "Theirs", "From CI");
    demo.api("editor").post(&pushed(&demo, folder.path()), &json!({})).expect(200);
    fs::write(&record, before).unwrap();
    demo.publish(DEV, &[named("edited", "Theirs again")]);
    assert_says(run("pull"), 0, "Pulled 1 manifest");

    // A local edit that was never published is kept, even though it matches an old version.
    replace(&file("edited"), "Theirs again", "Mine");
    pushed(&demo, folder.path());
    demo.publish(DEV, &[named("edited", "Theirs at last")]);
    assert_says(run("pull"), 1, "! event/edited has changed both here and on the server");
    assert_eq!(name("edited"), "Mine");
}

#[test]
fn import_takes_a_table_or_a_plugin_tree_and_says_which_flag_answers_a_question() {
    let demo = Almanac::demo();
    let folder = scratch();
    let write = |path: &str, text: &str| {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    };
    let table = write("plan.csv", "Name,Start\nGala,03/04/2090\nRaid,TBD\n");
    assert_says(run(&demo, "dev", "import --zone UTC", &table), 1, "--day-order dayFirst");
    assert_says(
        run(&demo, "dev", "import --zone UTC --day-order dayFirst", &table),
        3,
        "left out: row 3: Raid",
    );

    let coloured = write("coloured.csv", "Name,Start\n\u{1b}[8mGala,2090-04-03\n");
    assert_says(run(&demo, "dev", "import --zone UTC --preview", &coloured), 0, "\u{fffd}[8mGala");

    write("Plugins/Duel/Duel.uplugin", "\u{feff}{ \"FileVersion\": 3, }");
    write(
        "Plugins/Duel/Content/DA.uasset.v4asset.json",
        r#"{ "modeId": "Duel", "maxPlayers": 2 }"#,
    );
    write("Bare/Art/Art.uplugin", "{}");
    assert_says(run(&demo, "dev", "import", &folder.path().join("Bare")), 1, "");
    write("Plugins/Duel/Intermediate/DA.uasset.v4asset.json", r#"{ "modeId": "Stale" }"#);
    assert_says(run(&demo, "dev", "import", &folder.path().join("Plugins")), 0, "It is in change");
    let changes = demo.api("editor").list(&format!("{DEV}/changes"));
    assert_eq!(
        changes
            .iter()
            .map(|change| json!([change["title"], change["manifests"]]))
            .collect::<Value>(),
        json!([["Import Plugins", 1], ["Import plan.csv", 1]])
    );
    assert_says(
        run(&demo, "qa", "import --zone UTC", &table),
        2,
        "there is no environment vanguard/qa",
    );
}

#[test]
fn help_has_examples_and_shells_get_completions() {
    let printed = |arguments: &[&str]| {
        String::from_utf8(almanac().args(arguments).output().unwrap().stdout).unwrap()
    };
    for command in ["serve", "demo", "check", "pull", "plan", "push", "import", "audit", "recover"]
    {
        assert!(
            printed(&[command, "--help"]).contains(&format!("Examples:\n  almanac {command}")),
            "{command}"
        );
    }
    assert!(printed(&["completions", "bash"]).contains("--day-order"));
}

#[test]
fn a_pull_keeps_the_comments_of_a_file_that_it_rewrites() {
    let demo = Almanac::demo();
    let folder = scratch();
    let file = folder.path().join("event/gala.yaml");
    demo.publish(DEV, &[event("gala")]);
    assert_says(run(&demo, "dev", "pull --format yaml", folder.path()), 0, "Pulled 1");
    replace(&file, "schedule:", "# Agreed with the partner\nschedule:");
    let expected = fs::read_to_string(&file).unwrap().replace("Event gala", "Gala");
    demo.publish(DEV, &[named("gala", "Gala")]);
    assert_says(run(&demo, "dev", "pull", folder.path()), 0, "Pulled 1");
    assert_eq!(fs::read_to_string(&file).unwrap(), expected);
}
