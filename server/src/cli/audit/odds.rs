use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail};
use api::Page;
use clap::Args;
use manifests::Id;
use projections::odds::{on_air, published};

use super::INCOMPLETE;
use super::point::Point;
use crate::cli::resolve::read_player;

#[derive(Args)]
pub struct Odds {
    #[command(flatten)]
    point: Point,
    /// Only this table
    #[arg(long, value_name = "ID")]
    table: Option<Id>,
    /// The odds of one player, or of one platform or region, such as {"region": "kr"}
    #[arg(long, value_name = "JSON")]
    player: Option<String>,
}

impl Odds {
    pub fn run(self) -> Result<ExitCode> {
        let point = self.point.known_at_the_time();
        let Some(environment) = point.environment()? else {
            return Ok(ExitCode::from(INCOMPLETE));
        };
        let settings = environment.catalogue.settings().map(|(_, settings)| settings);
        let player = self.player.map(|written| read_player(&written, settings)).transpose()?;
        let mut view = environment.view(point.at.0);
        if let Some(player) = &player {
            view = view.for_player(player);
        }
        let tables = on_air(&view, self.table.as_ref());
        if let (Some(table), []) = (&self.table, &tables[..]) {
            bail!("no loot table {table} could be rolled at {}", point.at);
        }
        let items = tables.iter().map(|drops| published(&view, drops)).collect();
        let page = serde_json::to_string_pretty(&Page { items, next: None })?;
        writeln!(std::io::stdout().lock(), "{page}")?;
        Ok(ExitCode::SUCCESS)
    }
}
