//! What can go wrong, and the short list of codes by which other languages tell it apart.

use manifests::rules::RuleError;

use crate::{Digest, Instant};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("expected a key's id, a colon, and an Ed25519 public key in base64")]
    BadKey,
    #[error("could not reach Almanac: {0}")]
    Unreachable(Box<dyn std::error::Error + Send + Sync>),
    #[error("Almanac answered {status}: {problem}")]
    Refused { status: u16, problem: String },
    /// `status` is None if the CDN gave no answer.
    #[error("could not read from the CDN: {problem}")]
    Cdn { status: Option<u16>, problem: String },
    #[error("the snapshot is not signed by a trusted key")]
    Unsigned,
    #[error("this is a preview, which only a client whose keys are all preview keys takes")]
    UnexpectedPreview,
    #[error("this is no preview, and a client in preview takes nothing else")]
    NotAPreview,
    #[error("the snapshot cannot be read: {0}")]
    Unreadable(String),
    #[error("expected a snapshot of {expected}, found one of {found}")]
    Misdirected { expected: String, found: String },
    #[error("the snapshot is older than the one already held")]
    Stale,
    #[error("no snapshot is held yet")]
    NoSnapshot,
    #[error("the snapshot covers {from} to {horizon}, and not {at}")]
    NotCovered { at: Instant, from: Instant, horizon: Instant },
    #[error("could not use the copy on disk: {0}")]
    Disk(std::io::Error),
    #[error("could not start from the copy on disk: {0}")]
    BadCopy(Box<Error>),
    #[error("{0}")]
    UnknownRule(String),
    /// An option, a parameter of a rule or a player's description is missing, unknown or malformed.
    #[error("{0}")]
    BadParameters(String),
    #[error(transparent)]
    Rule(#[from] RuleError),
    #[error(transparent)]
    StopMessage(#[from] StopFault),
    #[error("no answer is held for this player yet")]
    NoAnswer,
    #[error(transparent)]
    Answer(#[from] AnswerFault),
    #[error("what came for the picture {0} does not have that hash")]
    AlteredPicture(Digest),
}

/// Why a game client refused an answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AnswerFault {
    #[error("the answer has no signature; only a token of scope client gets signed answers")]
    NoSignature,
    #[error("the answer is not signed by a trusted key; it names the keys {signers}")]
    Unsigned { signers: String },
    #[error("the answer cannot be read: {0}")]
    Unreadable(String),
    #[error("expected an answer of {expected}, found one of {found}")]
    OfAnotherEnvironment { expected: String, found: String },
    #[error("the answer is to another request")]
    ToAnotherRequest,
    #[error("the answer is older than the one already held")]
    Stale,
}

/// Why a stop message was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StopFault {
    #[error("the stop message is not signed by a trusted key")]
    Unsigned,
    #[error("the stop message cannot be read: {0}")]
    Unreadable(String),
    #[error("expected a stop message of {expected}, found one of {found}")]
    Misdirected { expected: String, found: String },
    #[error("the stop message is older than one already held")]
    Stale,
}

/// The sort of an [`Error`], as every SDK names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorCode {
    InvalidArgument,
    Unreachable,
    Refused,
    Unsigned,
    Unreadable,
    Misdirected,
    Stale,
    NothingHeld,
    NotCovered,
    Disk,
    NotFound,
}

impl ErrorCode {
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidArgument => "invalidArgument",
            Self::Unreachable => "unreachable",
            Self::Refused => "refused",
            Self::Unsigned => "unsigned",
            Self::Unreadable => "unreadable",
            Self::Misdirected => "misdirected",
            Self::Stale => "stale",
            Self::NothingHeld => "nothingHeld",
            Self::NotCovered => "notCovered",
            Self::Disk => "disk",
            Self::NotFound => "notFound",
        }
    }
}

impl Error {
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::BadKey | Self::BadParameters(_) | Self::Rule(RuleError::BadParameter { .. }) => {
                ErrorCode::InvalidArgument
            }
            Self::Unreachable(_) | Self::Cdn { status: None, .. } => ErrorCode::Unreachable,
            Self::Refused { .. } | Self::Cdn { .. } => ErrorCode::Refused,
            Self::Unsigned
            | Self::UnexpectedPreview
            | Self::NotAPreview
            | Self::AlteredPicture(_)
            | Self::StopMessage(StopFault::Unsigned)
            | Self::Answer(AnswerFault::NoSignature | AnswerFault::Unsigned { .. }) => {
                ErrorCode::Unsigned
            }
            Self::Unreadable(_)
            | Self::Rule(RuleError::Unreadable { .. })
            | Self::StopMessage(StopFault::Unreadable(_))
            | Self::Answer(AnswerFault::Unreadable(_)) => ErrorCode::Unreadable,
            Self::Misdirected { .. }
            | Self::StopMessage(StopFault::Misdirected { .. })
            | Self::Answer(
                AnswerFault::OfAnotherEnvironment { .. } | AnswerFault::ToAnotherRequest,
            ) => ErrorCode::Misdirected,
            Self::Stale
            | Self::StopMessage(StopFault::Stale)
            | Self::Answer(AnswerFault::Stale) => ErrorCode::Stale,
            Self::NoSnapshot | Self::NoAnswer => ErrorCode::NothingHeld,
            Self::NotCovered { .. } => ErrorCode::NotCovered,
            Self::Disk(_) => ErrorCode::Disk,
            Self::BadCopy(why) => why.code(),
            Self::UnknownRule(_) | Self::Rule(RuleError::NotFound(_)) => ErrorCode::NotFound,
        }
    }

    /// This error, as the reason why a client starts with nothing.
    #[cfg(feature = "polling")]
    pub(crate) fn of_the_copy(self) -> Self {
        if matches!(self, Self::Disk(_)) { self } else { Self::BadCopy(self.into()) }
    }

    /// The HTTP status with which Almanac or the CDN refused.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused { status, .. } => Some(*status),
            Self::Cdn { status, .. } => *status,
            _ => None,
        }
    }

    /// A fault in what the caller gave as `name`.
    pub fn in_argument(name: &str, why: impl std::fmt::Display) -> Self {
        Self::BadParameters(format!("{name}: {why}"))
    }
}
