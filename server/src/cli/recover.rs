//! `almanac recover`.

use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Args;
use events::access::{Grants, Permission};
use events::{Command, UserId};
use manifests::listed;
use url::Url;

use super::storage::Storage;
use crate::app::{FeatureRows, settings};
use crate::log::{self, history};
use crate::people::{directory, throttle};
use crate::secret::Secret;

#[derive(Args)]
pub struct Recover {
    /// The email of whoever is locked out
    email: String,
    /// Also make them an administrator of all games
    #[arg(long)]
    admin: bool,
    /// Where staff reach Almanac
    #[arg(long, env = "ALMANAC_PUBLIC_URL", value_name = "URL", value_parser = settings::origin)]
    #[arg(default_value = "http://127.0.0.1:8080")]
    public_url: Url,
    #[command(flatten)]
    storage: Storage,
}

impl Recover {
    #[tokio::main]
    pub async fn run(self) -> Result<()> {
        let (pool, _closer) = self.storage.open_existing().await?;
        let state = history::present(&pool).await?;
        let Some((user, _)) = directory::credentials(&pool, &self.email).await? else {
            let administers = |(user, grants): (&UserId, &Arc<Grants>)| {
                grants.allow(Permission::Administer, None).then_some(*user)
            };
            let administrators: Vec<_> = state.users.iter().filter_map(administers).collect();
            let people = directory::people(&pool, &administrators).await?;
            let emails = people.into_iter().map(|person| person.email);
            bail!(
                "nobody has the email {}. The administrators are: {}",
                self.email,
                listed(emails, "and")
            );
        };
        let command = Command::Recover { user, as_administrator: self.admin };
        log::execute_once(&pool, &FeatureRows, state, vec![command]).await?;
        let secret = Secret::generate();
        directory::offer_recovery(&pool, user, secret.hash()).await?;
        throttle::forget(&pool, &self.email).await?;
        super::report::print(format!(
            "This link sets a new password for {}, once and within an hour:",
            self.email
        ))?;
        super::report::print(self.public_url.join(&secret.into_link())?)?;
        Ok(())
    }
}
