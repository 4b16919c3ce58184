//! `almanac resolve`: what one player gets, from a server or from the file that `follow` keeps.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use events::ChangeId;
use manifests::kinds::Settings;
use manifests::read::Shape;
use manifests::resolution::{Resolution, Wanted};
use manifests::snapshot::Snapshot;
use manifests::time::Moment;
use manifests::visibility::{SnapshotAt, SnapshotIndex};
use manifests::{Finding, Id, Kind, Player, Ref, json, listed};

use super::remote::Remote;
use crate::clock;

#[derive(Args)]
pub struct Resolve {
    #[command(flatten)]
    question: Question,
    /// Answer with no network, from the file that `almanac follow` keeps
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Another instant than now. A server asks for a personal token with this
    #[arg(long, value_name = "INSTANT")]
    at: Option<Moment>,
    /// As if this open change were published
    #[arg(long, value_name = "ID", conflicts_with = "snapshot")]
    change: Option<ChangeId>,
    /// The server's address
    #[arg(long, env = "ALMANAC_URL", default_value = "http://127.0.0.1:8080")]
    url: String,
    /// A server's token, or your own
    #[arg(
        long,
        env = "ALMANAC_TOKEN",
        hide_env_values = true,
        required_unless_present = "snapshot"
    )]
    token: Option<String>,
    /// The game's id
    #[arg(long, env = "ALMANAC_GAME", required_unless_present = "snapshot")]
    game: Option<Id>,
    /// Such as dev or prod
    #[arg(long, env = "ALMANAC_ENVIRONMENT", required_unless_present = "snapshot")]
    environment: Option<Id>,
}

/// Whom to resolve, and how much of the answer is wanted.
#[derive(Args)]
pub struct Question {
    /// The player as JSON, such as {"id": "p-4711", "attributes": {"level": 12}}
    #[arg(long, value_name = "JSON")]
    player: String,
    /// Only manifests of these kinds, and what those refer to
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    kinds: Option<Vec<Kind>>,
    /// Say why the player gets each of these or does not
    #[arg(long, value_name = "REF", value_delimiter = ',')]
    explain: Vec<Ref>,
}

impl Question {
    /// The player, refused as the server would with these `settings`.
    pub fn player(&self, settings: Option<&Settings>) -> Result<Player> {
        read_player(&self.player, settings)
    }

    pub fn wanted(&self) -> Wanted {
        Wanted { kinds: self.kinds.clone(), explain: self.explain.clone() }
    }
}

/// Reads the value of `--player`.
pub fn read_player(written: &str, settings: Option<&Settings>) -> Result<Player> {
    let refusal = |faults: Vec<Finding>| anyhow!("--player: {}", listed(faults, "and"));
    let written = json::parse(written.as_bytes()).context("--player is not valid JSON")?;
    let player: Player = Shape::of::<Player>().read(&written).map_err(refusal)?;
    let faults = player.faults(settings);
    if faults.is_empty() { Ok(player) } else { Err(refusal(faults)) }
}

pub fn print(resolution: &Resolution) -> Result<()> {
    Ok(writeln!(std::io::stdout().lock(), "{}", serde_json::to_string_pretty(resolution)?)?)
}

impl Resolve {
    pub fn run(self) -> Result<()> {
        if let Some(file) = &self.snapshot {
            return print(&self.offline(file)?);
        }
        let Self { question, at, change, url, token, game, environment, .. } = self;
        let ((token, game), environment) =
            token.zip(game).zip(environment).context("give --token, --game and --environment")?;
        let Wanted { kinds, explain } = question.wanted();
        let request = api::Resolve { player: question.player(None)?, at, change, kinds, explain };
        let path = format!("/v1/games/{game}/environments/{environment}/resolve");
        print(&Remote { url, token, json: true }.post(&path, &request)?)
    }

    /// The file has no signature, since `follow` has verified it.
    fn offline(&self, file: &Path) -> Result<Resolution> {
        let bytes =
            std::fs::read(file).with_context(|| format!("could not read {}", file.display()))?;
        let snapshot: Snapshot = serde_json::from_slice(&bytes)
            .with_context(|| format!("{} is not a snapshot", file.display()))?;
        let index = SnapshotIndex::of(&snapshot);
        let player = self.question.player(index.settings())?;
        ensure!(
            snapshot.serves(&player),
            "the snapshot is for {}, and the player is not",
            snapshot.readership()
        );
        let now = clock::now();
        let now = snapshot.preview.as_ref().map_or(now, |preview| preview.clock(now));
        let at = self.at.map_or(now.max(snapshot.valid_from), |Moment(at)| at);
        let [from, horizon] = [snapshot.valid_from, snapshot.horizon].map(Moment);
        ensure!(
            (from.0..horizon.0).contains(&at),
            "the snapshot covers {from} to {horizon}, and not {}",
            Moment(at)
        );
        Ok(SnapshotAt::of_one_player(&snapshot, &index, at, &player)
            .resolve(&self.question.wanted()))
    }
}
