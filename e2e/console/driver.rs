use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::{io, thread};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tempfile::TempDir;

/// A chromedriver of the test's own. Dropping it ends the browser too, even after a panic.
pub struct Driver {
    process: Child,
    pub url: String,
    /// Holds the browser's profile, which a killed browser does not remove.
    _scratch: TempDir,
}

impl Driver {
    /// Makes up to three attempts, because chromedriver picks a port that is free for IPv6 and
    /// exits if the same port is taken for IPv4.
    pub fn start() -> Self {
        (0..3).find_map(|_| Self::try_start()).expect("chromedriver did not start")
    }

    fn try_start() -> Option<Self> {
        let scratch = TempDir::new().unwrap();
        let mut process = Command::new("chromedriver")
            .arg("--port=0")
            // The tests type dates month first, and expect times in UTC.
            .envs([("LANGUAGE", "en_US"), ("TZ", "UTC")])
            .env("TMPDIR", scratch.path())
            .process_group(0)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("the browser tests need chromium and chromedriver on PATH");
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let port = (&mut output).lines().map_while(Result::ok).find_map(|line| {
            let (_, port) = line.split_once("started successfully on port ")?;
            port.trim_end_matches('.').parse::<u16>().ok()
        });
        thread::spawn(move || io::copy(&mut output, &mut io::sink()));
        let url = format!("http://127.0.0.1:{}", port.unwrap_or_default());
        let driver = Self { process, url, _scratch: scratch };
        port.map(|_| driver)
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        let _ = killpg(Pid::from_raw(self.process.id().cast_signed()), Signal::SIGKILL);
        let _ = self.process.wait();
    }
}
