//! The command line.

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::app::{reference, router};
use crate::console;

mod audit;
mod backup;
mod check;
mod classes;
mod drive;
mod folder;
mod follow;
mod found;
mod import;
mod keys;
mod logs;
mod migrate;
mod progress;
mod rebuild;
mod recover;
mod relink;
mod remote;
pub mod report;
mod resolve;
mod serve;
mod storage;
mod translations;

/// An event-sourced liveops control plane: schedule, approve, publish, poll, replay.
#[derive(Parser)]
#[command(name = "almanac", version, long_version = console::BUILD.as_str())]
#[command(after_help = "To look around, run: almanac demo")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    logs: logs::Logs,
}

#[derive(Subcommand)]
enum Command {
    /// Runs the API, the console and delivery. The first start prints a link that creates the
    /// administrator.
    #[command(after_help = examples(&[
        "serve",
        "serve --listen 0.0.0.0:8080 --public-url https://almanac.example.com",
        "serve --delivery-only --database-url postgres://reader@replica/almanac --keys /etc/almanac/keys",
    ]))]
    Serve(serve::Serve),
    /// Runs with a sample game published and one-click sign-in, on this machine only.
    #[command(after_help = examples(&[
        "demo --listen 127.0.0.1:9000",
    ]))]
    Demo(serve::Serve),
    /// Checks manifest files offline. Exits 0 with no errors, 1 with errors, and 2 if nothing was
    /// checked.
    #[command(after_help = examples(&[
        "check liveops",
        "check --json --at 2027-03-01T00:00Z season.yaml",
    ]))]
    Check(check::Check),
    /// Brings a folder of manifests up to date with an environment, and keeps your edits. Exits 1
    /// if both have changed a manifest.
    #[command(after_help = examples(&[
        "pull liveops --game vanguard --environment prod --format yaml",
    ]))]
    Pull(folder::Pull),
    /// Shows what a push would change, with its findings. Exits 1 for errors or conflicts.
    #[command(after_help = examples(&[
        "plan liveops --game vanguard --environment prod",
        "plan liveops --exit-code --json",
    ]))]
    Plan(folder::Plan),
    /// Opens a change with the edits made in a folder since its last pull. Exits 1 for errors or
    /// conflicts.
    #[command(after_help = examples(&[
        "push liveops --game vanguard --environment prod --title \"Spring events\" --submit",
    ]))]
    Push(folder::Push),
    /// Opens a change from a spreadsheet, a calendar or an Unreal Plugins folder. Exits 1 if it
    /// opened none, and 3 if it left rows out.
    #[command(after_help = examples(&[
        "import seasons.xlsx --kind season --zone America/Los_Angeles --preview",
        "import plan.ics --game vanguard --environment dev --zone local",
        "import MyGame/Plugins",
    ]))]
    Import(Box<import::Import>),
    /// Sends one language out to translators, as XLIFF or a table, and merges what comes back
    #[command(subcommand, after_help = examples(&[
        "translations export de.xlf --language de --only needed",
        "translations import de.xlf --preview",
    ]))]
    Translations(Box<translations::Translations>),
    /// Keeps a file equal to the verified snapshot, for game servers in any language. Exits 2 if
    /// its key, its token or its audience is no longer in use.
    #[command(after_help = examples(&[
        "follow --out snapshot.json --key \"$SNAPSHOT_KEY\" --name eu-west-17 --target DedicatedServer",
        "follow --out snapshot.json --key \"$SNAPSHOT_KEY\" --on-change 'kill -HUP \"$GAME_PID\"'",
    ]))]
    Follow(Box<follow::Follow>),
    /// Prints what one player gets, with overrides applied.
    #[command(after_help = examples(&[
        "resolve --game vanguard --environment prod --player '{\"id\": \"p-4711\"}' --kinds offer",
        "resolve --snapshot snapshot.json --player '{\"attributes\": {\"level\": 12}}' --explain offer/starter",
    ]))]
    Resolve(Box<resolve::Resolve>),
    /// Writes typed classes for your config types. With --check, exits 1 if the file is out of date.
    #[command(after_help = examples(&[
        "codegen --game vanguard --environment prod --language csharp --out Assets/Configs.cs",
        "codegen liveops --language typescript --out src/configs.ts --check",
    ]))]
    Codegen(classes::Codegen),
    /// Keeps a charity drive's ledger. Exits 1 if the ledger refuses an entry.
    #[command(after_help = examples(&[
        "drive report clean-water steam-march.csv --store-share 30 --preview",
        "drive rate clean-water EUR USD 1.0825 --date 2027-03-31 --source ECB",
        "drive remit clean-water \"Open Wells\" 5000.00 USD --date 2027-04-15 --reference TX-114 --receipt wire.pdf",
        "drive statement clean-water --format html > statement.html",
        "drive evidence clean-water evidence --sources",
    ]))]
    #[command(subcommand)]
    Drive(drive::Drive),
    /// Exports the log, and checks or replays an export offline.
    #[command(after_help = examples(&[
        "audit export log",
        "audit verify log --key \"$LOG_KEY\" --since last-year/checkpoint",
        "audit verify evidence --key \"$LOG_KEY\" --drive clean-water",
    ]))]
    #[command(subcommand)]
    Audit(audit::Audit),
    /// Saves the database and the keys to a file, while nodes go on.
    #[command(after_help = examples(&[
        "backup almanac.zip --data /var/lib/almanac",
    ]))]
    Backup(backup::Backup),
    /// Loads a backup into an empty database, and puts its keys in place.
    #[command(after_help = examples(&[
        "restore almanac.zip --database-url postgres://owner@db/almanac",
    ]))]
    Restore(backup::Backup),
    /// Shows what a restore or a failover has lost, and with --yes, lets writing go on. Exits 1 if that is still to do.
    #[command(after_help = examples(&[
        "accept-restore --yes",
    ]))]
    AcceptRestore(backup::AcceptRestore),
    /// Shows the public keys, and rotates the one that signs snapshots while game servers go on.
    #[command(after_help = examples(&[
        "keys list",
        "keys add",
        "keys retire 3f9a01c2 --yes",
    ]))]
    #[command(subcommand)]
    Keys(keys::Rotation),
    /// Brings the database's tables up to this version, for nodes whose role may not.
    #[command(after_help = examples(&[
        "migrate --database-url postgres://owner@db/almanac",
    ]))]
    Migrate(storage::Storage),
    /// Puts the read models right from the log. Reads and writes go on meanwhile.
    #[command(after_help = examples(&[
        "rebuild --data /var/lib/almanac",
        "rebuild --check",
    ]))]
    Rebuild(rebuild::Rebuild),
    /// Prints a link that sets a new password for someone who is locked out. The log records it.
    #[command(after_help = examples(&[
        "recover producer@studio.example --admin",
    ]))]
    Recover(recover::Recover),
    /// Lets people whose account at the single sign-on provider has changed be linked to the new
    /// one. The log records it.
    #[command(after_help = examples(&[
        "relink producer@studio.example",
        "relink --all",
    ]))]
    Relink(relink::Relink),
    /// Lists the methods and paths of the HTTP API.
    Routes,
    /// Prints the reference of every kind, route and answer, in Markdown.
    Reference {
        /// Print the OpenAPI document instead
        #[arg(long)]
        openapi: bool,
    },
    /// Prints the script that completes commands and flags in a shell.
    #[command(after_help = examples(&[
        "completions bash > ~/.local/share/bash-completion/completions/almanac",
    ]))]
    Completions { shell: clap_complete::Shell },
}

fn examples(commands: &[&str]) -> String {
    commands.iter().fold("Examples:".into(), |text, command| format!("{text}\n  almanac {command}"))
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        self.logs.start();
        match self.command {
            Command::Serve(serve) => serve.run(false)?,
            Command::Demo(serve) => serve.run(true)?,
            Command::Recover(recover) => recover.run()?,
            Command::Relink(relink) => relink.run()?,
            Command::Backup(backup) => backup.save()?,
            Command::Restore(backup) => backup.restore()?,
            Command::Keys(rotation) => rotation.run()?,
            Command::Migrate(storage) => migrate::run(&storage)?,
            Command::Reference { openapi: true } => {
                report::print(format!("{:#}", *reference::OPENAPI))?;
            }
            Command::Reference { openapi: false } => {
                report::print(reference::markdown().trim_end())?;
            }
            Command::AcceptRestore(accept) => return accept.run(),
            Command::Routes => report::print(router::listed().collect::<Vec<_>>().join("\n"))?,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "almanac", &mut script);
                report::print(String::from_utf8_lossy(&script))?;
            }
            Command::Pull(pull) => return pull.run(),
            Command::Plan(plan) => return plan.run(),
            Command::Push(push) => return push.run(),
            Command::Import(import) => return import.run(),
            Command::Translations(translations) => return translations.run(),
            Command::Check(check) => return check.run(),
            Command::Codegen(command) => return command.run(),
            Command::Audit(audit) => return audit.run(),
            Command::Drive(drive) => return drive.run(),
            Command::Resolve(resolve) => resolve.run()?,
            Command::Follow(follow) => return follow.run(),
            Command::Rebuild(rebuild) => return rebuild.run(),
        }
        Ok(ExitCode::SUCCESS)
    }
}

#[test]
fn every_commands_flags_are_well_formed() {
    Cli::command().debug_assert();
}
