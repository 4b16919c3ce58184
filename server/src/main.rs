//! The `almanac` binary.
//!
//! ```text
//! request → routes → writer → decisions(state, command, now) → events ─┬→ log          ┐ one
//!                                                                      └→ read models  ┘ transaction
//!                    state = fold(log) → compile(state, instant, audience) → game servers
//! ```

use std::process::ExitCode;

use clap::Parser;

mod artwork;
mod backup;
mod charity;
mod cli;
mod clock;
mod console;
mod delivery;
mod demo;
mod evidence;
mod exports;
mod hindrances;
mod history;
mod http;
mod import_memory;
mod keys;
mod ladders;
mod log_copy;
mod node;
mod people;
mod postgres;
mod public;
mod rebuild;
mod reference;
mod routes;
mod secret;
mod settings;
mod tasks;
mod timed;
mod webhooks;
mod writer;

fn main() -> ExitCode {
    cli::Cli::parse().run().unwrap_or_else(|error| {
        eprintln!("error: {}", cli::report::inert(format!("{error:#}")));
        // 1 and 3 are verdicts of commands such as `check`, so a failure to run at all must differ.
        // 78 is `EX_CONFIG`, which tells a service manager that starting again will not help.
        ExitCode::from(if error.is::<postgres::NoPrograms>() { 78 } else { 2 })
    })
}
