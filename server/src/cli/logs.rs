//! What the process says of its own running, on standard error.

use std::io::{IsTerminal, stderr};

use clap::{Args, ValueEnum};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::LevelFilter;

#[derive(Args)]
#[command(next_help_heading = "Logging")]
pub struct Logs {
    /// Which lines to log, such as warn,almanac=debug
    #[arg(long, global = true, env = "ALMANAC_LOG", value_name = "FILTER", default_value = "warn,almanac=info", value_parser = filter)]
    log: String,
    #[arg(
        long,
        global = true,
        env = "ALMANAC_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text"
    )]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Logs {
    pub fn start(&self) {
        let logs = tracing_subscriber::fmt()
            .with_env_filter(EnvFilter::new(&self.log))
            .with_writer(stderr);
        // Or a full disk under the log would make it report that to the same place, and panic.
        let logs = logs.log_internal_errors(false);
        match self.log_format {
            Format::Text => logs.with_ansi(stderr().is_terminal()).init(),
            Format::Json => logs.json().flatten_event(true).with_span_list(false).init(),
        }
    }
}

fn filter(text: &str) -> Result<String, String> {
    // It would take "warning" for the name of a module, and log nothing else.
    let is_neither = |part: &&str| !part.contains('=') && part.parse::<LevelFilter>().is_err();
    if let Some(part) = text.split(',').find(is_neither) {
        return Err(format!(
            "{part:?} is not off, error, warn, info, debug, trace or MODULE=LEVEL"
        ));
    }
    EnvFilter::try_new(text).map(|_| text.into()).map_err(|why| why.to_string())
}
