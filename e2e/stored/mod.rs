//! What each released version stored opens in this one, and gives the same snapshots and statements.
//!
//! The folders beside this file are never edited. Their keys and tokens were made for them.

use std::fs;
use std::io::read_to_string;
use std::path::Path;

use flate2::read::GzDecoder;
use manifests::Digest;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::{Almanac, Api, Database, PROD, almanac, assert_says, event, said, scratch};

mod making;

#[derive(Serialize, Deserialize)]
struct Expected {
    key: String,
    token: String,
    /// The query of a preview of `prod`, and the digest of its bytes.
    snapshots: Vec<(String, Digest)>,
    statements: Vec<Value>,
}

#[test]
fn every_versions_export_dump_and_backup_open() {
    let versions =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../e2e/stored")).unwrap();
    let folders: Vec<_> =
        versions.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let expected: Expected =
            serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        let host = Almanac::serve();
        expected.is_given_by_the_export(&folder);
        expected.is_given_by_the_dump(&folder, &host);
        expected.is_given_by_the_backup(&folder, &host);
    }
}

impl Expected {
    fn is_given_by_the_export(&self, folder: &Path) {
        let export = scratch();
        fs::write(export.path().join("events.jsonl"), unzipped(&folder.join("events.jsonl.gz")))
            .unwrap();
        fs::copy(folder.join("checkpoint"), export.path().join("checkpoint")).unwrap();
        let verdict = assert_says(
            said(
                almanac()
                    .args(["audit", "verify", "--json", "--key", &self.key])
                    .arg(export.path()),
            ),
            0,
            "",
        );
        let drives = verdict.parse::<Value>().unwrap()["drives"].take();
        for statement in &self.statements {
            assert!(
                drives
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|drive| holds(&drive["statement"], statement)),
                "{}",
                statement["drive"]
            );
        }
        for (query, digest) in &self.snapshots {
            let flags = query.replace("asOf", "as-of");
            let mut replay = almanac();
            replay
                .args(["audit", "snapshot", "--game=vanguard", "--environment=prod"])
                .args(flags.split('&').map(|flag| format!("--{flag}")));
            assert_eq!(
                Digest::of(assert_says(said(replay.arg(export.path())), 0, "")),
                *digest,
                "{query}"
            );
        }
    }

    fn is_given_by_the_dump(&self, folder: &Path, host: &Almanac) {
        let url = new_database(host, "dumped");
        Database::connect(&url).run(&unzipped(&folder.join("database.sql.gz")));
        // An operator may change the schema's comment, so Almanac must not rely on it.
        Database::connect(&url).run("COMMENT ON SCHEMA read IS 'For analysts'");
        let node = Almanac::serve_in(
            scratch(),
            &[("DATABASE_URL", &url), ("ALMANAC_KEYS", folder.join("keys").to_str().unwrap())],
        );
        let admin = self.is_given_by(&node);
        assert_says(
            said(node.shell("rebuild --check").env("DATABASE_URL", &url)),
            0,
            "The read models are what",
        );
        admin
            .post(
                &format!("{PROD}/changes"),
                &json!({ "title": "It goes on", "put": [event("later")] }),
            )
            .expect(201);
    }

    fn is_given_by_the_backup(&self, folder: &Path, host: &Almanac) {
        let url = new_database(host, "restored");
        let data = scratch();
        assert_says(
            said(
                almanac()
                    .arg("restore")
                    .arg(folder.join("backup.zip"))
                    .env("ALMANAC_DATA", data.path())
                    .env("DATABASE_URL", &url),
            ),
            0,
            "Restored",
        );
        self.is_given_by(&Almanac::serve_in(data, &[("DATABASE_URL", &url)]));
    }

    fn is_given_by(&self, node: &Almanac) -> Api {
        let admin = node.anonymous().bearer(&self.token);
        for (query, digest) in &self.snapshots {
            assert_eq!(
                Digest::of(admin.get(&format!("{PROD}/snapshot?{query}")).expect(200).bytes),
                *digest,
                "{query}"
            );
        }
        for statement in &self.statements {
            let id = statement["drive"].as_str().unwrap().rsplit('/').next().unwrap();
            assert!(
                holds(
                    &admin.get(&format!("{PROD}/drives/{id}/statement")).expect(200).json(),
                    statement
                ),
                "{id}"
            );
        }
        admin
    }
}

/// Whether `found` equals `expected`, ignoring fields that have been added since.
fn holds(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (_, Value::Object(fields)) => fields.iter().all(|(name, field)| holds(&found[name], field)),
        (Value::Array(found), Value::Array(items)) => {
            found.len() == items.len()
                && found.iter().zip(items).all(|(found, item)| holds(found, item))
        }
        _ => found == expected,
    }
}

fn new_database(host: &Almanac, name: &str) -> String {
    host.database().run(&format!("CREATE DATABASE {name}"));
    host.database().url().replace("/postgres?", &format!("/{name}?"))
}

fn unzipped(file: &Path) -> String {
    read_to_string(GzDecoder::new(fs::File::open(file).unwrap())).unwrap()
}
