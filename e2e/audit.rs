//! Checking and replaying an export with the server stopped.

use std::fs;
use std::path::Path;
use std::process::Output;

use events::checkpoint::{Checkpoint, VerifierKey};
use events::event::ChangeCommented;
use events::{Event, ExportLine, Hash, Recorded};
use nix::sys::signal::Signal;
use projections::State;
use projections::replay::Checked;
use serde_json::Value;

use crate::support::{
    Almanac, Export, Finished, PROD, Reply, almanac, assert_says, event, said, scratch,
};

pub fn verify(folder: &Path, arguments: &[&str]) -> Finished {
    said(almanac().args(["audit", "verify"]).arg(folder).args(arguments))
}

fn replay(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = almanac();
    command.args(["audit", "snapshot", "--game", "vanguard", "--environment", "prod"]);
    command.arg(folder).args(arguments).output().unwrap()
}

#[test]
fn an_export_replays_to_the_bytes_that_were_served() {
    let mut demo = Almanac::demo();
    let poll = || demo.api("server").get(&format!("{PROD}/snapshot")).expect(200);
    let earlier = poll();
    let between = manifests::time::rfc3339(chrono::Utc::now());
    demo.publish(PROD, &[event("gala")]);
    let later = poll();
    let folder = demo.export().folder;
    demo.stop(Signal::SIGINT);

    let valid_from = |served: &Reply| served.json()["validFrom"].as_str().unwrap().to_owned();
    let position = |served: &Reply| served.json()["logPosition"].to_string();
    for (served, arguments) in [
        (&later, vec!["--at", &valid_from(&later)]),
        (&later, vec!["--at", &valid_from(&later), "--position", &position(&later)]),
        (&earlier, vec!["--at", &valid_from(&earlier), "--position", &position(&earlier)]),
        (&earlier, vec!["--at", &valid_from(&earlier), "--as-of", &between]),
    ] {
        let replayed = String::from_utf8(replay(&folder, &arguments).stdout).unwrap();
        assert_eq!(replayed, served.text, "{arguments:?}");
    }
}

#[test]
fn verification_names_the_first_bad_position() {
    let mut demo = Almanac::demo();
    let earlier = demo.export().folder;
    demo.publish(PROD, &[event("gala")]);
    let Export { folder, key } = demo.export();
    demo.stop(Signal::SIGINT);
    let events = fs::read_to_string(folder.join("events.jsonl")).unwrap();
    let lines: Vec<String> = events.lines().map(String::from).collect();
    let gala = lines.iter().position(|line| line.contains("Event gala")).unwrap();
    let last = lines.len() - 1;
    let verdict = |tamper: &dyn Fn(&mut Vec<String>)| {
        let copy = scratch();
        let mut lines = lines.clone();
        tamper(&mut lines);
        fs::write(copy.path().join("events.jsonl"), lines.join("\n")).unwrap();
        fs::copy(folder.join("checkpoint"), copy.path().join("checkpoint")).unwrap();
        verify(copy.path(), &["--key", &key])
    };
    let assert_names = |Finished { code, output }: Finished, expected: i32, position: usize| {
        assert!(
            code == expected && output.contains(&format!("position {position}:")),
            "{code} {output}"
        );
    };

    assert_eq!(verdict(&|_| {}).code, 0);
    assert_names(
        verdict(&|lines| lines[gala] = lines[gala].replace("Event gala", "Event gold")),
        1,
        gala,
    );
    assert_names(verdict(&|lines| lines[3] = lines[3].replace("system", "u1")), 1, 3);
    assert_names(verdict(&|lines| drop(lines.remove(5))), 1, 5);
    assert_names(verdict(&|lines| lines.swap(6, 7)), 1, 6);
    assert_names(verdict(&|lines| lines.insert(9, lines[8].clone())), 1, 9);
    assert_names(verdict(&|lines| drop(lines.pop())), 1, last);
    let withhold = |lines: &mut Vec<String>| {
        let mut line: Value = serde_json::from_str(&lines[gala]).unwrap();
        line.as_object_mut().unwrap().retain(|field, _| field != "salt" && field != "data");
        lines[gala] = line.to_string();
    };
    assert_names(verdict(&withhold), 3, gala);

    let checkpoint = |export: &Path| export.join("checkpoint").display().to_string();
    assert_eq!(verify(&folder, &["--key", &key, "--since", &checkpoint(&earlier)]).code, 0);
    assert_eq!(verify(&earlier, &["--key", &key, "--since", &checkpoint(&folder)]).code, 1);
    let other = VerifierKey::of(&ed25519_dalek::SigningKey::from_bytes(&[9; 32]));
    let Finished { code, output } = verify(&folder, &["--key", &other.to_string()]);
    assert!(code == 1 && output.contains("no signature by this key"), "{output}");
}

/// Rewrites an export and signs it again, as whoever holds the log's key could. `rewrite` returns
/// each event's replacement.
fn forged(export: &Path, rewrite: impl Fn(Event) -> Event) -> (tempfile::TempDir, String) {
    let folder = scratch();
    let signer = ed25519_dalek::SigningKey::from_bytes(&[9; 32]);
    let mut state = State::default();
    let mut lines = String::new();
    for line in fs::read_to_string(export.join("events.jsonl")).unwrap().lines() {
        let Ok(Checked::Open(Recorded { entry, event, .. })) =
            Checked::read(line.as_bytes(), state.size())
        else {
            panic!("{line}")
        };
        let record = state.seal(&rewrite(event), entry.actor, entry.time, Hash([0; 32]));
        state.fold(&record.open().unwrap()).unwrap();
        lines += &format!(
            "{}\n",
            serde_json::to_string::<ExportLine>(&record.into_line().unwrap()).unwrap()
        );
    }
    fs::write(folder.path().join("events.jsonl"), lines).unwrap();
    fs::write(folder.path().join("checkpoint"), Checkpoint::sign(&state.tree, 0, &signer)).unwrap();
    (folder, VerifierKey::of(&signer).to_string())
}

#[test]
fn exporting_to_a_folder_again_keeps_its_checkpoint_to_verify_against() {
    let demo = Almanac::demo();
    let Export { folder, key } = demo.export();
    let size = demo.log_size();
    assert_says(verify(&folder, &["--key", &key]), 0, "Sound");
    demo.publish(PROD, &[event("gala")]);
    let again = said(demo.command("auditor", "prod", "audit export").arg(&folder));
    let output = assert_says(again, 0, "The earlier checkpoint is kept");
    assert!(!folder.join("report.html").exists());

    let since = |file: &str| verify(&folder, &["--key", &key, "--since", file]);
    let kept = output.trim().rsplit(' ').next().unwrap();
    assert_says(since(kept), 0, &format!("That one covers {size} events."));
    assert_says(since(folder.join("checkpoint").to_str().unwrap()), 2, "own checkpoint");
}

#[test]
fn a_history_that_is_signed_again_is_caught_by_an_earlier_checkpoint_or_by_what_it_lacks() {
    let demo = Almanac::demo();
    let export = demo.export().folder;
    let (honest, key) = forged(&export, |unaltered| unaltered);
    let output = assert_says(verify(honest.path(), &["--key", &key]), 0, "u8 signed it off");
    assert!(output.contains("That is 11 releases"), "{output}");
    let report = fs::read_to_string(honest.path().join("report.html")).unwrap();
    assert!(report.contains("This record is sound.") && report.contains("Deep Well Alliance"));

    let (reworded, _) = forged(&export, |event| match event {
        Event::ChangeApproved(approved) => {
            events::event::ChangeApproved { comment: Some("Rewritten".into()), ..approved }.into()
        }
        other => other,
    });
    let earlier = honest.path().join("checkpoint").display().to_string();
    assert_says(verify(reworded.path(), &["--key", &key]), 0, "would not show");
    assert_says(
        verify(reworded.path(), &["--key", &key, "--since", &earlier]),
        1,
        "not the ones that the earlier checkpoint signed",
    );

    let (unapproved, _) = forged(&export, |event| match event {
        Event::ChangeApproved(approved) if approved.change.0 == 3 => {
            ChangeCommented { change: approved.change, text: "Fine".into() }.into()
        }
        other => other,
    });
    assert_says(
        verify(unapproved.path(), &["--key", &key]),
        1,
        "release 3 has 0 approvals, and vanguard/prod needed 1",
    );
    assert!(
        fs::read_to_string(unapproved.path().join("report.html"))
            .unwrap()
            .contains("This record is not sound.")
    );
}
