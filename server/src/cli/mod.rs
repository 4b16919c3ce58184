//! The command line.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use crate::routes;

mod audit;
mod check;
mod export;
mod recover;
mod serve;
mod storage;

/// An event-sourced liveops control plane: schedule, approve, publish, poll, replay.
#[derive(Parser)]
#[command(name = "almanac", version, after_help = "To look around, run: almanac demo")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Runs the API, the console and delivery. The first start prints a link that creates the
    /// administrator.
    Serve(serve::Serve),
    /// Runs with a sample game published and one-click sign-in, on this machine only.
    Demo(serve::Serve),
    /// Checks manifest files offline. Exits 0 with no errors, 1 with errors, and 2 if nothing was
    /// checked.
    Check(check::Check),
    /// Exports the log, and checks or replays an export offline.
    #[command(subcommand)]
    Audit(audit::Audit),
    /// Drops the read models and makes them again from the log. Polls go on, and writes wait.
    Rebuild(storage::Storage),
    /// Prints a link that sets a new password for someone who is locked out. The log records it.
    Recover(recover::Recover),
    /// Lists the methods and paths of the HTTP API.
    Routes,
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        let filter = EnvFilter::try_from_env("ALMANAC_LOG").unwrap_or("warn,almanac=info".into());
        tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_writer(std::io::stderr)
            .with_ansi(std::io::stderr().is_terminal())
            .init();
        match self.command {
            Command::Serve(serve) => serve.run(false)?,
            Command::Demo(serve) => serve.run(true)?,
            Command::Rebuild(storage) => storage.rebuild()?,
            Command::Recover(recover) => recover.run()?,
            Command::Routes => println!("{}", routes::listed().collect::<Vec<_>>().join("\n")),
            Command::Check(check) => return check.run(),
            Command::Audit(audit) => return audit.run(),
        }
        Ok(ExitCode::SUCCESS)
    }
}
