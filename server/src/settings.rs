//! What an operator tells a node about the world around it.

use clap::Args;
use ipnet::IpNet;
use url::Url;

use crate::people::sso::Provider;

#[derive(Args)]
pub struct Settings {
    /// Where staff reach Almanac, such as https://almanac.example.com. Links and single sign-on
    /// need it
    #[arg(long, env = "ALMANAC_PUBLIC_URL", value_name = "URL", value_parser = origin)]
    pub public_url: Option<Url>,
    /// Private networks that webhooks may reach, such as 10.20.0.0/16
    #[arg(long, env = "ALMANAC_WEBHOOK_ALLOW", value_name = "CIDR", value_delimiter = ',')]
    pub webhook_allow: Vec<IpNet>,
    #[command(flatten)]
    pub provider: Provider,
}

impl Settings {
    /// A page of the console, if it is known where that is.
    pub fn link(&self, path: &str) -> Option<Url> {
        self.public_url.as_ref()?.join(path).ok()
    }

    pub fn is_behind_tls(&self) -> bool {
        self.public_url.as_ref().is_some_and(|url| url.scheme() == "https")
    }
}

pub fn origin(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.filter(|url| url.as_str() == format!("{}/", url.origin().ascii_serialization()))
        .ok_or("expected a scheme and a host with no path, such as https://almanac.example.com")
}
