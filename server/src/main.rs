//! The `almanac` binary.
//!
//! ```text
//! request → handler → writer → decide(state, command, now) → events ─┬→ log          ┐ one
//!                                                                    └→ read models  ┘ transaction
//!                     state = fold(log) → compile(state, instant, audience) → game servers
//! ```
//!
//! A module imports only from its own group below and from earlier groups, and never in a circle.

use std::process::ExitCode;

use clap::Parser;

// Foundations, which know no feature.
mod background;
mod clock;
mod http;
mod log;
mod metrics;
mod postgres;
mod secret;
mod tasks;

// Features, each with its routes, its tables and its background tasks.
mod audit;
mod backup;
mod bulk;
mod catalogue;
mod cdn;
mod changes;
mod charity;
mod console;
mod delivery;
mod exports;
mod games;
mod gifts;
mod goals;
mod importing;
mod ladders;
mod languages;
mod outcomes;
mod people;
mod pictures;
mod public;
mod tie_ins;
mod webhooks;

// What puts the features together.
mod app;
mod cli;

fn main() -> ExitCode {
    cli::Cli::parse().run().unwrap_or_else(|error| {
        eprintln!("error: {}", cli::report::inert(format!("{error:#}")));
        // 1 and 3 are verdicts of commands such as `check`, so a failure to run at all must differ.
        // 78 is `EX_CONFIG`, which tells a service manager that starting again will not help.
        ExitCode::from(if error.is::<postgres::NoPrograms>() { 78 } else { 2 })
    })
}
