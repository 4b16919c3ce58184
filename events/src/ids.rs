//! The ids that events use. None of them says anything about a person or about content.

use std::fmt;
use std::str::FromStr;

use manifests::{Id, Invalid, Kind, Ref, text_type};

/// A number that is written as text, after a prefix.
macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident, $prefix:literal, $what:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u64);

        impl FromStr for $name {
            type Err = Invalid;

            fn from_str(text: &str) -> Result<Self, Invalid> {
                // Parsed as signed, so that every id fits a Postgres `bigint`.
                let number = text.strip_prefix($prefix).and_then(|rest| rest.parse::<i64>().ok());
                number
                    .and_then(|number| number.try_into().ok())
                    .map(Self)
                    .filter(|id| id.to_string() == text)
                    .ok_or_else(|| Invalid::expected($what, text))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }

        text_type!($name, "almanac-id");
    };
}

numbered!(
    /// Counted from 1 across the installation.
    ChangeId, "", "a change's id such as \"31\""
);
numbered!(
    /// Counted from 1. A name and an email are kept outside the log, where they can be erased.
    UserId, "u", "a person's id such as \"u2\""
);
numbered!(
    /// Counted from 1. It names a token and cannot be used as one.
    TokenId, "t", "a token's id such as \"t2\""
);
numbered!(
    /// The position of the event that declared it.
    FreezeId, "f", "a freeze's id such as \"f412\""
);
numbered!(
    /// The position of the event that added it.
    WebhookId, "w", "a webhook's id such as \"w412\""
);
numbered!(
    /// The position of the stream's first event. A manifest's name can be a secret; this is not.
    StreamId, "s", "a stream's id such as \"s412\""
);

/// Who caused an event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Actor {
    /// Almanac itself, or whoever has the server's shell.
    System,
    User(UserId),
}

impl Actor {
    pub fn user(self) -> Option<UserId> {
        match self {
            Self::System => None,
            Self::User(user) => Some(user),
        }
    }
}

impl FromStr for Actor {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text == "system" { Ok(Self::System) } else { text.parse().map(Self::User) }
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::System => f.write_str("system"),
            Self::User(user) => user.fmt(f),
        }
    }
}

text_type!(Actor, "almanac-id");

/// One stage of one game, written `vanguard/prod`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EnvironmentId {
    pub game: Id,
    pub name: Id,
}

impl FromStr for EnvironmentId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let what = "a game and an environment such as \"vanguard/prod\"";
        let (game, name) = text.split_once('/').ok_or_else(|| Invalid::expected(what, text))?;
        Ok(Self { game: game.parse()?, name: name.parse()? })
    }
}

impl fmt::Display for EnvironmentId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.game, self.name)
    }
}

text_type!(EnvironmentId, "almanac-environment");

/// A charity drive of one environment, written `vanguard/prod/clean-water`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DriveId {
    pub environment: EnvironmentId,
    pub id: Id,
}

impl DriveId {
    pub fn reference(&self) -> Ref {
        Ref { kind: Kind::CharityDrive, id: self.id.clone() }
    }
}

impl FromStr for DriveId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let what = "a drive such as \"vanguard/prod/clean-water\"";
        let parts = text.rsplit_once('/').filter(|(environment, _)| environment.contains('/'));
        let (environment, id) = parts.ok_or_else(|| Invalid::expected(what, text))?;
        Ok(Self { environment: environment.parse()?, id: id.parse()? })
    }
}

impl fmt::Display for DriveId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.environment, self.id)
    }
}

text_type!(DriveId, "almanac-drive");
