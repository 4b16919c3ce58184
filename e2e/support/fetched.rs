//! Other people's programs that tests need. Each is fetched on first use.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

/// The folder whose `node_modules` holds `package`, which is a name, an `@` and a version.
pub fn installed(package: &str) -> PathBuf {
    fetched(
        package,
        Command::new("npm").args([
            "install",
            "--ignore-scripts",
            "--no-audit",
            package,
            "--prefix",
        ]),
    )
}

/// The folder for `PYTHONPATH`. `requirements` are parted by spaces.
pub fn installed_for_python(requirements: &str) -> PathBuf {
    let mut pip = Command::new("python3");
    fetched(
        requirements,
        pip.args(["-m", "pip", "install", "--upgrade"])
            .args(requirements.split(' '))
            .arg("--target"),
    )
}

/// `installer` takes the folder as its last argument.
fn fetched(name: &str, installer: &mut Command) -> PathBuf {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if !folder.join("installed").exists() {
        let output =
            installer.arg(&folder).output().expect("this test needs npm and python3 on PATH");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        fs::write(folder.join("installed"), "").unwrap();
    }
    folder
}
