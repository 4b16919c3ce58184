//! `almanac audit export`: copies the log from a server, through the same API as any script.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use events::ExportLine;
use events::checkpoint::Checkpoint;
use manifests::counted;
use projections::api::{Keys, Page, Problem};
use serde_json::json;

pub const EVENTS_FILE: &str = "events.jsonl";
pub const CHECKPOINT_FILE: &str = "checkpoint";

#[derive(Args)]
pub struct Export {
    /// The folder to write events.jsonl and checkpoint to
    dir: PathBuf,
    /// The server
    #[arg(long, env = "ALMANAC_URL", default_value = "http://127.0.0.1:8080")]
    url: String,
    /// The token of an auditor or an administrator of all games
    #[arg(long, env = "ALMANAC_TOKEN", hide_env_values = true)]
    token: String,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Export {
    /// The checkpoint comes first and sets the size, so the two files agree while others write.
    pub fn run(&self) -> Result<()> {
        let config = ureq::Agent::config_builder().http_status_as_error(false);
        let agent = config.timeout_global(Some(Duration::from_secs(300))).build().into();
        let note = self.get(&agent, "/v1/log/checkpoint")?;
        let not_almanac = || format!("{} does not answer as Almanac does", self.url);
        let checkpoint = Checkpoint::unverified(&note).with_context(not_almanac)?;
        let keys: Keys = serde_json::from_str(&self.get(&agent, "/v1/keys")?)?;
        let key = keys.log.first().with_context(not_almanac)?;

        let unwritable = || format!("could not write to {}", self.dir.display());
        fs::create_dir_all(&self.dir).with_context(unwritable)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.dir).with_context(unwritable)?;
        self.copy_events(&agent, checkpoint.size, BufWriter::new(&mut draft))?;
        draft.persist(self.dir.join(EVENTS_FILE)).with_context(unwritable)?;
        fs::write(self.dir.join(CHECKPOINT_FILE), note).with_context(unwritable)?;

        if self.json {
            println!("{}", json!({ "size": checkpoint.size, "root": checkpoint.root, "key": key }));
        } else {
            let (events, dir) = (counted(checkpoint.size, "event"), self.dir.display());
            println!("Exported {events} to {dir}. The server gives its log key as\n  {key}");
        }
        Ok(())
    }

    fn copy_events(&self, agent: &ureq::Agent, size: u64, mut file: impl Write) -> Result<()> {
        let mut copied = 0;
        while copied < size {
            let (after, limit) = (i128::from(copied) - 1, (size - copied).min(1000));
            let page = self.get(agent, &format!("/v1/log/events?after={after}&limit={limit}"))?;
            let page: Page<ExportLine> = serde_json::from_str(&page)?;
            ensure!(!page.items.is_empty(), "the server signed {size} events and has {copied}");
            for line in &page.items {
                writeln!(file, "{}", serde_json::to_string(line)?)?;
                copied += 1;
            }
        }
        Ok(file.flush()?)
    }

    fn get(&self, agent: &ureq::Agent, path: &str) -> Result<String> {
        let request = agent.get(format!("{}{path}", self.url.trim_end_matches('/')));
        let response = request.header("authorization", format!("Bearer {}", self.token)).call();
        let unreachable = || format!("could not reach {}; check ALMANAC_URL", self.url);
        let (head, body) = response.with_context(unreachable)?.into_parts();
        let body = body.into_with_config().read_to_string().with_context(unreachable)?;
        match serde_json::from_str::<Problem>(&body) {
            _ if head.status.is_success() => Ok(body),
            Ok(problem) => bail!("the server answered {}: {}", head.status, problem.detail),
            Err(_) => bail!("the server answered {}", head.status),
        }
    }
}
