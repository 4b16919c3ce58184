//! Who a manifest is for, and who a poll asks for.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kinds::Settings;
use crate::{Finding, Id, Invalid, listed, text_type};

/// Who gets a manifest. What is left out is not limited.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Audience {
    #[serde(default)]
    #[schemars(length(min = 1))]
    pub platforms: Vec<Id>,
    #[serde(default)]
    #[schemars(length(min = 1))]
    pub regions: Vec<Id>,
    #[serde(default)]
    #[schemars(length(min = 1))]
    pub targets: Vec<Target>,
    /// The oldest build that gets it. The game server settles this.
    pub min_build: Option<Build>,
    /// The newest build that gets it.
    pub max_build: Option<Build>,
}

/// Who a poll asks for. What it leaves open drops nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Viewpoint {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub platform: Option<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
}

impl Viewpoint {
    /// This viewpoint, with what it leaves open taken from `other`.
    #[must_use]
    pub fn or(&self, other: &Self) -> Self {
        Self {
            platform: self.platform.as_ref().or(other.platform.as_ref()).cloned(),
            region: self.region.as_ref().or(other.region.as_ref()).cloned(),
            target: self.target.or(other.target),
        }
    }

    /// An error for a platform or a region that `settings` do not declare. Its path names the
    /// parameter.
    pub fn undeclared_in(&self, settings: &Settings) -> Option<Finding> {
        let asked = [
            ("platform", &settings.platforms, &self.platform),
            ("region", &settings.regions, &self.region),
        ];
        asked.into_iter().find_map(|(noun, declared, id)| {
            let why = Settings::undeclared(declared, noun, id.as_ref()?)?;
            Some(Finding::error("undeclared", format!("/{noun}"), why))
        })
    }

    /// The query parameters of a poll from this viewpoint.
    pub fn parameters(&self) -> Vec<(&'static str, String)> {
        let named = [
            ("platform", self.platform.as_ref().map(Id::to_string)),
            ("region", self.region.as_ref().map(Id::to_string)),
            ("target", self.target.as_ref().map(Target::to_string)),
        ];
        named.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

impl fmt::Display for Viewpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = self.parameters().into_iter().map(|(name, value)| format!("{name} {value}"));
        match listed(parts, "and").as_str() {
            "" => f.write_str("everyone"),
            parts => f.write_str(parts),
        }
    }
}

/// What is known of one player, or of all the players of a game server. Content that depends on
/// something left out here stays conditional.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Player {
    pub viewpoint: Viewpoint,
    pub build: Option<Build>,
    /// The offset of the player's clock, in seconds east of UTC.
    pub utc_offset: Option<i32>,
}

/// Audiences as sets. Whether a player is in one is for the `visibility` module to say.
impl Audience {
    /// Whether everyone in `other` is in this audience.
    pub fn holds(&self, other: &Self) -> bool {
        fn along<T: PartialEq>(wide: &[T], narrow: &[T]) -> bool {
            wide.is_empty()
                || !narrow.is_empty() && narrow.iter().all(|member| wide.contains(member))
        }
        along(&self.platforms, &other.platforms)
            && along(&self.regions, &other.regions)
            && (along(&self.targets, &other.targets) || along(&self.targets, &Target::ALL))
            && self.min_build <= other.min_build
            && self.max_build.as_ref().is_none_or(|max| {
                other.max_build.as_ref().is_some_and(|their_max| their_max <= max)
            })
    }

    /// Those who are in both audiences, if anyone is.
    pub fn shared_with(&self, other: &Self) -> Option<Self> {
        fn along<T: PartialEq + Clone>(ours: &[T], theirs: &[T]) -> Option<Vec<T>> {
            if ours.is_empty() || theirs.is_empty() {
                return Some([ours, theirs].concat());
            }
            let shared: Vec<_> = ours.iter().filter(|own| theirs.contains(own)).cloned().collect();
            (!shared.is_empty()).then_some(shared)
        }
        let shared = Self {
            platforms: along(&self.platforms, &other.platforms)?,
            regions: along(&self.regions, &other.regions)?,
            targets: along(&self.targets, &other.targets)?,
            min_build: self.min_build.iter().chain(&other.min_build).max().cloned(),
            max_build: self.max_build.iter().chain(&other.max_build).min().cloned(),
        };
        shared.faults().is_none().then_some(shared)
    }

    /// What is wrong with the audience. The path of the finding is relative to `/audience`.
    pub fn faults(&self) -> Option<Finding> {
        let (min, max) = self.min_build.as_ref().zip(self.max_build.as_ref())?;
        (max < min).then(|| {
            Finding::invalid("/maxBuild", format!("this cannot be before minBuild, {min}"))
        })
    }
}

/// What a game is built as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Target {
    Editor,
    ShippingClient,
    DedicatedServer,
    ListenServer,
    #[serde(rename = "LANOffline")]
    LanOffline,
    ArcadeCabinet,
}

impl Target {
    pub const ALL: [Target; 6] = [
        Self::Editor,
        Self::ShippingClient,
        Self::DedicatedServer,
        Self::ListenServer,
        Self::LanOffline,
        Self::ArcadeCabinet,
    ];
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Target {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let found = Self::ALL.into_iter().find(|target| target.to_string() == text);
        found.ok_or_else(|| Invalid::expected(&listed(Self::ALL, "or"), text))
    }
}

/// A version of the game, as numbers with dots. `1.10` is after `1.9`, and `1.4` equals `1.4.0`.
#[derive(Debug, Clone)]
pub struct Build(Vec<u64>);

impl Build {
    /// The parts without any zeros at the end, which do not count.
    fn significant(&self) -> &[u64] {
        &self.0[..self.0.iter().rposition(|part| *part > 0).map_or(0, |last| last + 1)]
    }
}

impl FromStr for Build {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let parts =
            text.split('.').map(|part| part.parse().ok().filter(|_| !part.starts_with('+')));
        let parts: Option<_> = parts.collect();
        parts
            .map(Self)
            .ok_or_else(|| Invalid::expected("a build such as \"1.4\" or \"1.4.2\"", text))
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(u64::to_string).collect::<Vec<_>>().join("."))
    }
}

impl Ord for Build {
    fn cmp(&self, other: &Self) -> Ordering {
        self.significant().cmp(other.significant())
    }
}

impl PartialOrd for Build {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Build {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Build {}

text_type!(Build, "build");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn builds_compare_as_numbers() {
        let build = |text: &str| text.parse::<Build>().unwrap();
        assert!(build("1.9") < build("1.10") && build("1.4") < build("1.4.1"));
        assert_eq!(build("1.4"), build("1.4.0"));
        assert!(
            ["", "v1", "1..2", "+1", "1.4-beta"].iter().all(|bad| bad.parse::<Build>().is_err())
        );
    }
}
