//! A real Postgres that this process runs for itself, reached only through a private socket.
//!
//! ```text
//! DIR/lock           held by the Almanac that runs this Postgres
//! DIR/postgres/      Postgres's data
//! DIR/postgres.log
//! DIR/programs/      a copy of the programs that open that data
//! DIR/socket         a link to the folder of Postgres's socket
//! ```

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection};
use tempfile::TempDir;

use super::account::Account;
use super::binaries::Binaries;
use super::programs::output;
use super::saved_copy;

const USER: &str = "almanac";
const PORT: u16 = 5432;

/// A running private Postgres. Dropping this value shuts Postgres down, and waits until it has exited.
pub struct Private {
    /// Only `drop` takes it.
    supervisor: Option<Supervisor>,
    socket: TempDir,
    folder: PathBuf,
    binaries: Binaries,
    _lock: File,
}

/// The thread that keeps Postgres running.
struct Supervisor {
    /// Dropping this tells the thread to stop Postgres.
    stop: mpsc::Sender<()>,
    thread: JoinHandle<()>,
}

/// How to reach the private Postgres of an Almanac that is running in `folder`, if one is.
pub fn running_in(folder: &Path) -> Option<PgConnectOptions> {
    let is_held =
        matches!(File::open(folder.join("lock")).ok()?.try_lock(), Err(TryLockError::WouldBlock));
    is_held.then_some(options(&fs::read_link(folder.join("socket")).ok()?))
}

impl Private {
    pub async fn start(folder: &Path, named_binaries: Option<&Path>) -> Result<Self> {
        let lock = lock(folder).with_context(|| format!("could not use {}", folder.display()))?;
        let folder = folder.canonicalize()?;
        let account = Account::choose()?;
        account.allow_into(&folder)?;
        let data = folder.join("postgres");
        let version = fs::read_to_string(data.join("PG_VERSION")).ok();
        let major = version.and_then(|version| version.trim().parse().ok());
        let binaries = Binaries::find(named_binaries, major, &folder, &account)?;
        if !data.exists() {
            initialise(&data, &binaries, &account)?;
        }
        let socket = socket_folder(&folder, &account)?;

        let log = File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(folder.join("postgres.log"))?;
        let mut server = binaries.command("postgres");
        server.arg("-D").arg(&data).arg("-k").arg(socket.path()).arg(format!("--port={PORT}"));
        server.args(["--listen_addresses=", "--jit=off"]).stdout(log.try_clone()?).stderr(log);
        let (stop, stopped) = mpsc::channel();
        // A thread of its own, because Postgres is told to stop when its spawning thread ends.
        let thread = thread::spawn(move || supervise(&mut server, &data, &stopped));
        let supervisor = Some(Supervisor { stop, thread });
        let private = Self { supervisor, socket, folder, binaries, _lock: lock };
        private.wait_until_ready().await?;
        Ok(private)
    }

    pub fn options(&self) -> PgConnectOptions {
        options(self.socket.path())
    }

    /// Keeps a copy of the programs beside the data. A failure is only logged, since the copy is
    /// not needed until the system loses this version of Postgres.
    pub async fn keep_programs(&self) {
        let keep = async {
            let mut db = self.options().disable_statement_logging().connect().await?;
            saved_copy::save(&self.folder, &self.binaries, &mut db).await?;
            anyhow::Ok(db.close().await?)
        };
        if let Err(error) = keep.await {
            tracing::warn!(
                error = format!("{error:#}"),
                "could not keep a copy of Postgres's programs"
            );
        }
    }

    async fn wait_until_ready(&self) -> Result<()> {
        const STARTING_UP: &str = "57P03";
        let mut last_sign_of_life = Instant::now();
        while last_sign_of_life.elapsed() < Duration::from_secs(20) {
            match self.options().connect().await {
                Ok(connection) => return Ok(connection.close().await?),
                // Recovery after a crash takes as long as it takes.
                Err(sqlx::Error::Database(refusal))
                    if refusal.code().is_some_and(|code| code == STARTING_UP) =>
                {
                    last_sign_of_life = Instant::now();
                }
                Err(_) => {}
            }
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
        let file = self.folder.join("postgres.log");
        let log = fs::read_to_string(&file).unwrap_or_default();
        let mut last_lines: Vec<_> = log.lines().rev().take(4).collect();
        last_lines.reverse();
        bail!("Postgres did not start. {} ends:\n{}", file.display(), last_lines.join("\n"))
    }
}

impl Drop for Private {
    fn drop(&mut self) {
        if let Some(Supervisor { stop, thread }) = self.supervisor.take() {
            drop(stop);
            let _ = thread.join();
        }
        let _ = fs::remove_file(self.folder.join("socket"));
    }
}

fn options(socket: &Path) -> PgConnectOptions {
    let options = PgConnectOptions::new_without_pgpass().socket(socket).port(PORT);
    options.username(USER).database("postgres").ssl_mode(sqlx::postgres::PgSslMode::Disable)
}

fn lock(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::create(folder.join("lock"))?;
    // A process that was just killed may take a moment to let go.
    for _ in 0..20 {
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(50)),
            other => return Ok(other.map(|()| lock)?),
        }
    }
    bail!("another Almanac is running there. Stop it, or choose another folder with --data")
}

/// Runs `initdb` in a temporary folder and renames that to `data`, so that a kill cannot leave half a database.
fn initialise(data: &Path, binaries: &Binaries, account: &Account) -> Result<()> {
    let parent = data.parent().context("the data has no folder")?;
    let draft = tempfile::Builder::new().prefix("postgres-new-").tempdir_in(parent)?;
    account.own(draft.path())?;
    let mut initdb = binaries.command("initdb");
    initdb.arg("-D").arg(draft.path()).args(["--username", USER, "--auth=trust"]);
    output(initdb.args(["--encoding=UTF8", "--locale=C", "--data-checksums"]))?;
    fs::rename(draft.keep(), data)?;
    Ok(File::open(parent)?.sync_all()?)
}

/// Makes a folder for the socket under `/tmp`, since a socket's path holds only 107 bytes. Only
/// Postgres's account can enter the folder, which is why Postgres need not ask for a password.
fn socket_folder(folder: &Path, account: &Account) -> Result<TempDir> {
    const PREFIX: &str = "almanac-socket-";
    let link = folder.join("socket");
    if let Ok(left_behind) = fs::read_link(&link) {
        for name in [format!(".s.PGSQL.{PORT}"), format!(".s.PGSQL.{PORT}.lock")] {
            let _ = fs::remove_file(left_behind.join(name));
        }
        let _ = fs::remove_dir(left_behind);
        fs::remove_file(&link)?;
    }
    let socket = tempfile::Builder::new().prefix(PREFIX).tempdir_in("/tmp")?;
    account.own(socket.path())?;
    symlink(socket.path(), link)?;
    Ok(socket)
}

/// Keeps Postgres running until `stop` is dropped. Restarting also covers the moments after Almanac
/// was killed, when its Postgres is still shutting down and a new one refuses to start.
fn supervise(server: &mut Command, data: &Path, stop: &mpsc::Receiver<()>) {
    let mut child: Option<Child> = None;
    loop {
        if child.as_mut().is_none_or(|child| !matches!(child.try_wait(), Ok(None))) {
            clear_predecessor(data);
            child = server.spawn().inspect_err(|error| tracing::error!(%error, "no Postgres")).ok();
        }
        if stop.recv_timeout(Duration::from_millis(250)) != Err(RecvTimeoutError::Timeout) {
            break;
        }
    }
    if let Some(mut child) = child {
        // To Postgres, SIGINT means: end the sessions, write a checkpoint and exit.
        let _ = kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGINT);
        let _ = child.wait();
    }
}

/// Postgres will not start while the process in `postmaster.pid` seems to live. We hold the
/// folder's lock, so that process is an orphan: a zombie that nobody reaps, or one that still runs.
fn clear_predecessor(data: &Path) {
    let file = data.join("postmaster.pid");
    let text = fs::read_to_string(&file).unwrap_or_default();
    let Some(pid) = text.lines().next().and_then(|line| line.parse::<u32>().ok()) else { return };
    let mut ps = Command::new("ps");
    let Ok(found) = output(ps.args(["-ww", "-o", "stat=,args=", "-p", &pid.to_string()])) else {
        return;
    };
    if found.contains(&format!("postgres -D {} ", data.display())) {
        let _ = kill(Pid::from_raw(pid.cast_signed()), Signal::SIGINT);
    } else if found.trim_start().starts_with('Z') {
        let _ = fs::remove_file(file);
    }
}
