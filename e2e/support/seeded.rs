//! Copies of one demo's data folder, since filling a new one takes longer than most tests do.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Mutex;

use chrono::{NaiveDate, Utc};
use nix::sys::signal::Signal;
use tempfile::TempDir;

use super::{Almanac, scratch};

/// A copy of the data of a demo that was first started today. The day matters, since the sample
/// content is dated around it.
pub fn demo_data() -> TempDir {
    static ARCHIVE: Mutex<(NaiveDate, Vec<u8>)> = Mutex::new((NaiveDate::MIN, Vec::new()));
    let mut cached = ARCHIVE.lock().unwrap();
    let (made_on, archive) = &mut *cached;
    let today = Utc::now().date_naive();
    if *made_on != today {
        *archive = packed(Almanac::new_demo(&[]));
        *made_on = today;
    }
    let folder = scratch();
    let mut tar = Command::new("tar");
    tar.args(["--extract", "--preserve-permissions", "--file=-"]).current_dir(&folder);
    let mut unpacking = tar.stdin(Stdio::piped()).spawn().unwrap();
    unpacking.stdin.take().unwrap().write_all(archive).unwrap();
    assert!(unpacking.wait().unwrap().success());
    folder
}

fn packed(mut demo: Almanac) -> Vec<u8> {
    assert!(demo.stop(Signal::SIGTERM).success());
    let mut tar = Command::new("tar");
    let output = tar.args(["--create", "--file=-", "."]).current_dir(demo.data()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
