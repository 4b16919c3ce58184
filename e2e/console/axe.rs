//! axe-core, the accessibility checker. It is fetched on first use and is not in the repository.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const VERSION: &str = "4.14.1";

pub fn source() -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let kept = folder.join(format!("axe-core-{VERSION}.min.js"));
    if !kept.exists() {
        fs::create_dir_all(folder).unwrap();
        let scratch = TempDir::new_in(folder).unwrap();
        let run = |program: &str, arguments: &[&str]| {
            let output = Command::new(program).args(arguments).current_dir(&scratch).output();
            let output = output.unwrap_or_else(|_| panic!("this test needs {program} on PATH"));
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        };
        run("npm", &["pack", "--ignore-scripts", &format!("axe-core@{VERSION}")]);
        run("tar", &["-xzf", &format!("axe-core-{VERSION}.tgz"), "package/axe.min.js"]);
        fs::rename(scratch.path().join("package/axe.min.js"), &kept).unwrap();
    }
    fs::read_to_string(kept).unwrap()
}
