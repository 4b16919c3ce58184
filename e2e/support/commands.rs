//! Runs commands that end by themselves, and checks what they print.

use std::process::Command;

use super::{Almanac, Export, almanac};

/// What a command left behind when it ended.
#[derive(Debug, PartialEq)]
pub struct Finished {
    pub code: i32,
    /// Its standard output, and then its standard error.
    pub output: String,
}

/// Runs a command to its end.
pub fn said(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    Finished {
        code: output.status.code().unwrap(),
        output: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    }
}

/// Asserts a command's exit code, and that its output holds `words`. Returns the output.
#[track_caller]
pub fn assert_says(Finished { code, output }: Finished, expected: i32, words: &str) -> String {
    assert!(code == expected && output.contains(words), "exit {code}: {output}");
    output
}

impl Almanac {
    /// The `almanac` command with the space-separated arguments `words`, as an operator would run
    /// it on this node.
    pub fn shell(&self, words: &str) -> Command {
        let mut command = almanac();
        command.args(words.split(' ')).env("ALMANAC_DATA", self.data());
        command
    }

    /// Exports the log, and verifies it with `flags`.
    pub fn verified(&self, flags: &[&str]) -> Finished {
        let Export { folder, key } = self.export();
        said(almanac().args(["audit", "verify", "--key", &key]).args(flags).arg(folder))
    }

    /// The `almanac` command with the space-separated arguments `words`, as `who` would run it
    /// against an environment of the sample game.
    pub fn command(&self, who: &str, environment: &str, words: &str) -> Command {
        let mut command = almanac();
        command
            .args(words.split(' '))
            .env("ALMANAC_URL", &self.url)
            .env("ALMANAC_TOKEN", self.token(who));
        command.env("ALMANAC_GAME", "vanguard").env("ALMANAC_ENVIRONMENT", environment);
        command
    }
}
