//! `almanac relink`.

use anyhow::{Result, bail};
use clap::Args;
use decisions::RELINK_WITHIN;
use events::Command;
use manifests::counted;

use super::storage::Storage;
use crate::app::FeatureRows;
use crate::log::{self, history};
use crate::people::linking;

#[derive(Args)]
pub struct Relink {
    /// The email of whoever has a new account at the provider
    #[arg(required_unless_present = "all")]
    email: Option<String>,
    /// Everyone who uses single sign-on, as after registering Almanac afresh at the provider
    #[arg(long, conflicts_with = "email")]
    all: bool,
    #[command(flatten)]
    storage: Storage,
}

impl Relink {
    #[tokio::main]
    pub async fn run(self) -> Result<()> {
        let (pool, _closer) = self.storage.open_existing().await?;
        let state = history::present(&pool).await?;
        let users = linking::linked(&pool, self.email.as_deref()).await?;
        if let (Some(email), []) = (&self.email, users.as_slice()) {
            bail!("nobody with the email {email} has used single sign-on");
        }
        let commands = users.iter().map(|&user| Command::AllowRelink { user }).collect();
        log::execute_once(&pool, &FeatureRows, state, commands).await?;
        super::report::print(format!(
            "For {} days, {} can be linked again, once, by signing on with the same verified email.",
            RELINK_WITHIN.num_days(),
            counted(users.len(), "account"),
        ))?;
        Ok(())
    }
}
