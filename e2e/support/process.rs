//! Runs the real binary.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};

use super::{Api, Database, eventually, seeded};

/// The binary, with none of the developer's own settings. `ALMANAC_BINARY` names another build to run.
pub fn almanac() -> Command {
    let binary = std::env::var_os("ALMANAC_BINARY");
    let mut command = Command::new(binary.unwrap_or(env!("CARGO_BIN_EXE_almanac").into()));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("ALMANAC_")) {
        if name != "ALMANAC_POSTGRES_BIN" {
            command.env_remove(name);
        }
    }
    command.env_remove("DATABASE_URL");
    command
}

/// An export of the log, on disk.
pub struct Export {
    pub folder: PathBuf,
    /// The log's public key.
    pub key: String,
}

/// A temporary folder that the user who runs Postgres can enter.
pub fn scratch() -> TempDir {
    let folder = tempfile::Builder::new().prefix("almanac-e2e-").tempdir_in("/tmp").unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

/// A running `almanac serve` or `almanac demo`, stopped when it is dropped.
pub struct Almanac {
    pub url: String,
    child: Child,
    mode: &'static str,
    data: Arc<TempDir>,
    output: NamedTempFile,
    /// The process's environment variables.
    settings: Vec<(String, String)>,
}

impl Almanac {
    pub fn demo() -> Self {
        Self::demo_with(&[])
    }

    pub fn demo_with(settings: &[(&str, &str)]) -> Self {
        Self::start("demo", seeded::demo_data().into(), owned(settings))
    }

    /// A demo on its first start. `demo` and `demo_with` start from copies of one folder, and so
    /// share their keys and tokens.
    pub fn new_demo(settings: &[(&str, &str)]) -> Self {
        Self::start("demo", scratch().into(), owned(settings))
    }

    pub fn serve() -> Self {
        Self::start("serve", scratch().into(), Vec::new())
    }

    pub fn serve_in(data: TempDir, settings: &[(&str, &str)]) -> Self {
        Self::start("serve", data.into(), owned(settings))
    }

    /// Another process with this one's keys and settings, on the database at `url`.
    pub fn another_node_at(&self, url: &str) -> Self {
        let database = vec![("DATABASE_URL".into(), url.into())];
        Self::start("serve", self.data.clone(), [self.settings.clone(), database].concat())
    }

    /// Another process with this one's keys, and no settings but these.
    pub fn another_node_with(&self, settings: &[(&str, &str)]) -> Self {
        Self::start("serve", self.data.clone(), owned(settings))
    }

    pub fn another_node(&self) -> Self {
        self.another_node_at(&self.database().url())
    }

    /// A node that only delivers, from the database at `url`, and has no log key.
    pub fn delivery_node(&self, url: &str) -> Self {
        let data = scratch();
        fs::create_dir(data.path().join("keys")).unwrap();
        fs::copy(self.data().join("keys/snapshot.key"), data.path().join("keys/snapshot.key"))
            .unwrap();
        Self::start(
            "serve",
            data.into(),
            owned(&[("DATABASE_URL", url), ("ALMANAC_DELIVERY_ONLY", "true")]),
        )
    }

    /// The path of a program from the same build as this node's private Postgres.
    pub fn postgres_program(&self, name: &str) -> PathBuf {
        let command = fs::read_to_string(self.data().join("postgres/postmaster.opts")).unwrap();
        Path::new(command.split(" \"").next().unwrap()).with_file_name(name)
    }

    /// Kills the private Postgres, which the node then starts again.
    pub fn kill_postgres(&self) {
        let postmaster = fs::read_to_string(self.data().join("postgres/postmaster.pid")).unwrap();
        kill(Pid::from_raw(postmaster.lines().next().unwrap().parse().unwrap()), Signal::SIGKILL)
            .unwrap();
    }

    /// Runs the same command again, after this process has ended.
    pub fn start_again(&self) -> Self {
        Self::start(self.mode, self.data.clone(), self.settings.clone())
    }

    pub fn start_again_with(&self, settings: &[(&str, &str)]) -> Self {
        Self::start(self.mode, self.data.clone(), owned(settings))
    }

    fn start(mode: &'static str, data: Arc<TempDir>, settings: Vec<(String, String)>) -> Self {
        let output = NamedTempFile::new().unwrap();
        let sink = || File::options().append(true).open(&output).unwrap();
        let mut command = almanac();
        command.env("ALMANAC_LISTEN", "127.0.0.1:0").envs(settings.clone());
        command.args([mode, "--data"]).arg(data.path());
        let child = command.stdout(sink()).stderr(sink()).spawn().unwrap();
        let mut started = Self { url: String::new(), child, mode, data, output, settings };
        started.url = eventually("almanac is ready", || {
            let output = started.output();
            assert!(started.child.try_wait().unwrap().is_none(), "almanac exited: {output}");
            let (banner, _) = output.split_once("Press Ctrl-C")?;
            Some(banner.split_once("ready at ")?.1.lines().next()?.to_owned())
        });
        started
    }

    /// All that the process has printed.
    pub fn output(&self) -> String {
        fs::read_to_string(&self.output).unwrap()
    }

    /// The link that the first start of `serve` prints.
    pub fn setup_link(&self) -> String {
        self.output().split_whitespace().find(|word| word.contains("/setup#")).unwrap().into()
    }

    pub fn data(&self) -> &Path {
        self.data.path()
    }

    pub fn database(&self) -> Database {
        Database::at(&fs::read_link(self.data().join("socket")).unwrap())
    }

    /// One of the demo's tokens, such as `editor` or `server`.
    pub fn token(&self, who: &str) -> String {
        let tokens = fs::read(self.data().join("demo-tokens.json")).unwrap();
        serde_json::from_slice::<Value>(&tokens).unwrap()[who].as_str().unwrap().into()
    }

    /// The API with one of the demo's tokens.
    pub fn api(&self, who: &str) -> Api {
        self.anonymous().bearer(&self.token(who))
    }

    pub fn anonymous(&self) -> Api {
        Api::new(&self.url)
    }

    /// How many events the log has.
    pub fn log_size(&self) -> u64 {
        let note = self.api("auditor").get("/v1/log/checkpoint").expect(200).text;
        note.lines().nth(1).unwrap().parse().unwrap()
    }

    /// Opens, submits and, where that is needed, approves a change. Returns the change's path.
    pub fn approved(&self, environment: &str, change: &Value) -> String {
        let editor = self.api("editor");
        let path =
            editor.post(&format!("{environment}/changes"), change).expect(201).header("location");
        let submitted = editor.post(&format!("{path}/submit"), &json!({})).expect(200).json();
        if submitted["state"] == "inReview" {
            let approval = json!({ "digest": submitted["digest"] });
            self.api("approver").post(&format!("{path}/approve"), &approval).expect(200);
        }
        path
    }

    /// Takes `manifests` all the way to a release, and returns the published change.
    pub fn publish(&self, environment: &str, manifests: &[Value]) -> Value {
        let path = self.approved(environment, &json!({ "title": "A test", "put": manifests }));
        self.api("editor").post(&format!("{path}/publish"), &json!({})).expect(200).json()
    }

    /// Runs `almanac audit export`.
    pub fn export(&self) -> Export {
        let folder = self.data().join(format!("export-{}", self.log_size()));
        let mut export = almanac();
        export.args(["audit", "export", "--json"]).arg(&folder);
        export.env("ALMANAC_URL", &self.url).env("ALMANAC_TOKEN", self.token("auditor"));
        let output = export.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        Export { folder, key: result["key"].as_str().unwrap().into() }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.id().cast_signed()), signal).unwrap();
    }

    pub fn stop(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        self.child.wait().unwrap()
    }
}

fn owned(settings: &[(&str, &str)]) -> Vec<(String, String)> {
    settings.iter().map(|(name, value)| ((*name).into(), (*value).into())).collect()
}

impl Drop for Almanac {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            self.signal(Signal::SIGCONT);
            self.stop(Signal::SIGTERM);
        }
        if std::thread::panicking() {
            eprintln!("almanac {} printed:\n{}", self.mode, self.output());
        }
    }
}
