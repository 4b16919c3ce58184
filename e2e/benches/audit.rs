//! Verifying logs of 100,000 and 1,000,000 events against `jq -c .`, and importing a million rows.
//!
//! `cargo bench --bench audit`. It needs `jq` and 2 GB in the temporary folder.
#![expect(clippy::unwrap_used, reason = "a step that fails should end the benchmark")]
#![expect(dead_code, unused_imports, reason = "it borrows a part of the tests' harness")]

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use ed25519_dalek::SigningKey;
use events::checkpoint::{Checkpoint, VerifierKey};
use projections::State;
use serde_json::json;

#[path = "shared/mod.rs"]
mod shared;
#[path = "../support/mod.rs"]
mod support;

use shared::{Cost, Log, median, peak_of};
use support::{Almanac, DEV, almanac, assert_says, said, scratch};

const SIZES: [u64; 2] = [100_000, 1_000_000];
const ROUNDS: usize = 3;

fn main() {
    let signer = SigningKey::from_bytes(&[1; 32]);
    println!(
        "| Events | File | `jq -c .` | Verifying | Ratio | Peak memory | Recompiling releases |\n|{}",
        " --- |".repeat(7)
    );
    for size in SIZES {
        let folder = scratch();
        let key = VerifierKey::of(&signer).to_string();
        write_log(folder.path(), size, &signer);
        let file = folder.path().join("events.jsonl");
        let verify = |flags: &[&str]| {
            measure(
                almanac().args(["audit", "verify", "--key", &key]).args(flags).arg(folder.path()),
            )
        };
        let mut jq_times = Vec::new();
        let mut our_times = Vec::new();
        for _ in 0..ROUNDS {
            jq_times.push(measure(Command::new("jq").args(["-c", "."]).arg(&file)).seconds());
            our_times.push(verify(&["--skip-snapshots"]).seconds());
        }
        let jq = median(jq_times.into_iter());
        let ours = median(our_times.into_iter());
        let with_snapshots = verify(&[]);
        let peak = with_snapshots.peak_megabytes;
        let megabytes = fs::metadata(&file).unwrap().len() / 1_000_000;
        println!(
            "| {size} | {megabytes} MB | {jq:.1} s | {ours:.1} s | {:.2} | {peak} MB | {:.1} s more |",
            ours / jq,
            with_snapshots.seconds() - ours
        );
    }
    import_a_million_rows();
}

/// Runs `command` to its end.
fn measure(command: &mut Command) -> Cost {
    let start = Instant::now();
    let mut peak = 0;
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        peak = peak_of(child.id()).unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(child.wait().unwrap().success());
    Cost { time: start.elapsed(), peak_megabytes: peak }
}

fn write_log(folder: &Path, size: u64, signer: &SigningKey) {
    let mut file = BufWriter::new(File::create(folder.join("events.jsonl")).unwrap());
    let mut log = Log::after(State::default());
    while log.state.size() < size {
        for record in log.next_release() {
            writeln!(file, "{}", serde_json::to_string(&record.into_line().unwrap()).unwrap())
                .unwrap();
        }
    }
    file.flush().unwrap();
    fs::write(folder.join("checkpoint"), Checkpoint::sign(&log.state.tree, 0, signer)).unwrap();
}

/// The report is Google Play's, the format for which the reader must remember every order. Each row
/// is a different order.
fn import_a_million_rows() {
    let demo = Almanac::demo();
    let schedule = json!({ "type": "once", "zone": "America/Los_Angeles", "start": "2026-03-01T00:00", "duration": "P1M" });
    let skus: Vec<_> = (0..5).map(|number| format!("pack-{number}")).collect();
    let spec = json!({ "basis": "netReceipts", "currency": "USD", "skus": { "googlePlay": skus }, "beneficiaries": [{ "name": "A", "share": "100" }] });
    demo.publish(DEV, &[json!({ "kind": "charityDrive", "id": "big", "name": "Big", "schedule": schedule, "spec": spec })]);
    let path = demo.data().join("earnings.csv");
    let mut file = BufWriter::new(File::create(&path).unwrap());
    writeln!(file, "Description,Transaction Date,Transaction Time,Transaction Type,Product Title,Sku Id,Buyer Country,Buyer Postal Code,Merchant Currency,Amount (Merchant Currency)").unwrap();
    for row in 0..1_000_000 {
        let day = 1 + row / 32_259;
        let minute = row % 60;
        let sku = row % 5;
        let country = row % 97;
        writeln!(file, "GPA.3312-0000-0000-{row:07},\"Mar {day}, 2026\",1:{minute:02}:00 PM PDT,Charge,A pack for a good cause (Vanguard),pack-{sku},C{country},94043,USD,4.99").unwrap();
    }
    file.flush().unwrap();
    let before = peak_of(demo.id()).unwrap();
    let start = Instant::now();
    assert_says(
        said(demo.command("finance", "dev", "drive report big").arg(&path)),
        0,
        "Owed 4,990,000.00 USD",
    );
    println!(
        "\nPreviewing and recording 1,000,000 rows ({} MB) took {:.0} s. The server's peak memory went from {before} MB to {} MB.",
        fs::metadata(&path).unwrap().len() / 1_000_000,
        start.elapsed().as_secs_f64(),
        peak_of(demo.id()).unwrap(),
    );
}
