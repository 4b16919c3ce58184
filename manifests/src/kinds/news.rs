use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{KindSpec, Picture};
use crate::time::Instant;
use crate::{Finding, Invalid, Manifest};

/// The schemes with which a browser or a phone runs code, reads the device, or goes unencrypted.
/// None of them can be a game's own.
const UNSAFE_SCHEMES: [&str; 17] = [
    "about",
    "blob",
    "chrome",
    "content",
    "data",
    "file",
    "filesystem",
    "ftp",
    "http",
    "intent",
    "jar",
    "javascript",
    "smb",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

/// A message to players. Its name is its headline.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct News {
    /// The message, as plain text.
    #[schemars(length(min = 1, max = 5000), extend("x-almanac-text" = true))]
    pub body: String,
    /// What players see with it.
    pub picture: Option<Picture>,
    /// Where it leads: an https:// address, or one in the game's own scheme, such as mygame://shop.
    #[schemars(length(min = 1, max = 1000))]
    pub link: Option<String>,
    /// The words on the link's button.
    #[schemars(length(min = 1, max = 100), extend("x-almanac-text" = true))]
    pub link_label: Option<String>,
    /// The highest comes first. Among equals, the newest does.
    #[serde(default)]
    pub priority: i32,
}

impl News {
    /// The link, if a browser can follow it.
    pub fn web_link(&self) -> Option<&str> {
        self.link.as_deref().filter(|link| link.starts_with("https://"))
    }

    /// What a feed is sorted by, given the `start` of the running window. News that needs no window
    /// counts as the oldest.
    pub fn place_in_feed(&self, start: Option<Instant>) -> Reverse<(i32, Option<Instant>)> {
        Reverse((self.priority, start))
    }
}

impl KindSpec for News {
    fn faults(&self, _: &Manifest) -> Vec<Finding> {
        let fault = match (&self.link, &self.link_label) {
            (Some(link), _) => {
                validate_link(link).err().map(|Invalid(why)| Finding::invalid("/spec/link", why))
            }
            (None, Some(_)) => {
                Some(Finding::missing("/spec/link", "give the link, or remove its label"))
            }
            (None, None) => None,
        };
        Vec::from_iter(fault)
    }
}

/// Games hand a link to the system as it is, so only the plainest spelling passes.
fn validate_link(link: &str) -> Result<(), Invalid> {
    let is_of_a_scheme = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '+' | '-' | '.');
    let parts = link.split_once("://").filter(|(scheme, _)| {
        scheme.starts_with(|first: char| first.is_ascii_lowercase())
            && scheme.chars().all(is_of_a_scheme)
    });
    let Some((scheme, rest)) = parts else {
        let what = "a link that starts with https:// or the game's own scheme, in small letters";
        return Err(Invalid::expected(what, link));
    };
    if UNSAFE_SCHEMES.contains(&scheme) {
        return Err(Invalid(format!(
            "a link to {scheme}: is not safe for players; use https:// or the game's own scheme"
        )));
    }
    let is_odd = |letter: char| {
        letter.is_whitespace() || letter.is_control() || matches!(letter, '\\' | '"' | '<' | '>')
    };
    if let Some(odd) = rest.chars().find(|letter| is_odd(*letter)) {
        return Err(Invalid(format!("a link cannot hold {odd:?}; remove it or percent-encode it")));
    }
    // `https://studio.example@other.example` leads to the second of those.
    let host = rest.split(['/', '?', '#']).next().unwrap_or_default();
    if scheme == "https" && (host.is_empty() || host.contains('@')) {
        return Err(Invalid::expected("a site's name, with no @, straight after https://", link));
    }
    Ok(())
}
