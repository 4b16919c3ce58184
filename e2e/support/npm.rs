//! Other people's programs that tests need. Each is fetched on first use.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

/// The folder whose `node_modules` holds `package`, which is a name, an `@` and a version.
pub fn installed(package: &str) -> PathBuf {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(package);
    if !folder.join("installed").exists() {
        let mut npm = Command::new("npm");
        npm.args(["install", "--ignore-scripts", "--no-audit", package, "--prefix"]).arg(&folder);
        let output = npm.output().expect("this test needs npm on PATH");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        fs::write(folder.join("installed"), "").unwrap();
    }
    folder
}
