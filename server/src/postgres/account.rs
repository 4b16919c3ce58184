//! The account that the private Postgres runs as, since Postgres refuses to run as root.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use nix::unistd::{Uid, User};

pub fn is_root() -> bool {
    Uid::effective().is_root()
}

/// The user `postgres` or `nobody` if this process is root. `None` stands for this process's own user.
#[derive(Clone)]
pub struct Account {
    user: Option<User>,
}

impl Account {
    pub fn choose() -> Result<Self> {
        if !is_root() {
            return Ok(Self { user: None });
        }
        let user =
            ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok()?);
        user.map(|user| Self { user: Some(user) })
            .context("Postgres needs a user postgres or nobody to run as")
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        // The child gets a process group of its own, so that Ctrl-C reaches only Almanac, which stops
        // Postgres after everything else.
        command.current_dir("/").stdin(Stdio::null()).process_group(0);
        // Settings meant for another Postgres, such as PGPORT, must not steer this one.
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"PG") {
                command.env_remove(name);
            }
        }
        if let Some(user) = &self.user {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        stop_with_this_thread(&mut command);
        command
    }

    /// Gives `folder` to this account, and closes it to every other user.
    pub fn own(&self, folder: &Path) -> Result<()> {
        if let Some(user) = &self.user {
            chown(folder, Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
        }
        Ok(fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?)
    }

    /// Lets this account pass through `folder`, which is Almanac's. The folders above it belong
    /// to the operator, so a closed one is reported and not changed.
    pub fn allow_into(&self, folder: &Path) -> Result<()> {
        let Some(user) = &self.user else { return Ok(()) };
        let mode = fs::metadata(folder)?.permissions().mode();
        fs::set_permissions(folder, fs::Permissions::from_mode(mode | 0o011))?;
        ensure!(
            self.command("test").arg("-x").arg(folder).status()?.success(),
            "Postgres cannot run as root, so it runs as {}, who cannot enter a folder above {}. \
             Choose another with --data, such as /var/lib/almanac, or run Almanac as another user",
            user.name,
            folder.display()
        );
        Ok(())
    }
}

/// Has the kernel ask the child for a fast shutdown when the spawning thread ends, even by SIGKILL.
/// A change of user would clear that request, but `pre_exec` runs after the change.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "there is no safe way to act between fork and exec")]
fn stop_with_this_thread(command: &mut Command) {
    use nix::sys::{prctl, signal::Signal};
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(|| Ok(prctl::set_pdeathsig(Signal::SIGINT)?)) };
}

#[cfg(not(target_os = "linux"))]
fn stop_with_this_thread(_: &mut Command) {}
