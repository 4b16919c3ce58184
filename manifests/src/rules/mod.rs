//! The rules that game servers evaluate. Each is a [`Question`], whose fields are the rule's
//! parameters and whose answer is a pure function of them and of a [`Shelf`]. [`Rule::ask`]
//! asks any of them by name.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::{Invalid, Player, Ref, Viewpoint, listed};

mod awards;
mod claims;
mod gifts;
mod goals;
mod ladders;
mod local_play;
mod loot;
mod modes;
mod news;
mod passes;
mod payouts;
mod purchases;
mod quick_play;
mod quotes;
mod shelf;

pub use awards::Award;
pub use claims::{Claims, Deadline};
pub use gifts::{Claim, GiftClaim, GiftClaims, Unclaimable};
pub use goals::{GoalProgress, GoalStanding, MilestoneStanding};
pub use ladders::{Fairness, MatchFairness, Rank, RankByPosition, RankDecay, RatingLoss, Standing};
pub use local_play::{Allowance, LocalPlay};
pub use loot::{Loot, LootOdds, LootRoll};
pub use modes::{Gate, ModeGate, ModeTransition, Transition, TransitionResult};
pub use news::{Feed, NewsFeed, Story};
pub use passes::{PassProgress, Progress};
pub use payouts::{Payout, Track};
pub use purchases::Purchase;
pub use quick_play::{Pick, QuickPlay, Seed};
pub use quotes::{FullPrice, PurchaseRefusal, Quote};
pub use shelf::Shelf;

pub use crate::visibility::{Availability, CatalogueAt, CurrentWindow, SnapshotAt};

/// The parameters of one rule.
pub trait Question {
    type Answer: Serialize;

    fn answer(&self, shelf: &impl Shelf) -> Result<Self::Answer, RuleError>;
}

/// The parameters of a rule that is asked by name, such as a query string or a JSON object.
pub trait Parameters {
    type Error: From<RuleError>;

    /// Reads the parameters as those of `Q`. One that is missing, unknown or malformed is an error.
    fn read<Q: DeserializeOwned + JsonSchema + 'static>(&self) -> Result<Q, Self::Error>;
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RuleError {
    /// The error names only what was asked for, so it tells nothing of what is embargoed.
    #[error("there is no {0}")]
    NotFound(Ref),
    #[error("{parameter}: {why}")]
    BadParameter { parameter: &'static str, why: Invalid },
    /// A later Almanac wrote a value that this one has no meaning for.
    #[error("{reference} cannot be read: {why}")]
    Unreadable { reference: Ref, why: String },
}

/// The question behind each rule's name. A rule whose parameters have outgrown a released type has a newer one.
mod by_name {
    pub(super) use super::RankByPosition as Rank;
    pub(super) use super::*;
}

macro_rules! rules {
    ($($question:ident: $name:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Rule {
            $($question,)*
        }

        impl Rule {
            pub const ALL: [Rule; [$($name),*].len()] = [$(Self::$question,)*];

            /// The name in a URL.
            pub fn name(self) -> &'static str {
                match self { $(Self::$question => $name,)* }
            }

            /// The rule's answer, as JSON. The HTTP route and the client both ask through here.
            pub fn ask<P: Parameters>(
                self,
                parameters: &P,
                shelf: &impl Shelf,
            ) -> Result<Box<RawValue>, P::Error> {
                match self { $(Self::$question => answer::<by_name::$question, P>(parameters, shelf),)* }
            }
        }
    };
}

rules! {
    PassProgress: "pass-progress";
    RankDecay: "rank-decay";
    Rank: "rank";
    MatchFairness: "match-fairness";
    QuickPlay: "quick-play";
    ModeGate: "mode-gate";
    ModeTransition: "mode-transition";
    LocalPlay: "local-play";
    Purchase: "purchase";
    GiftClaim: "gift-claim";
    LootRoll: "loot-roll";
    LootOdds: "loot-odds";
    NewsFeed: "news-feed";
    GoalProgress: "goal-progress";
}

impl Rule {
    /// Whether `parameter` says whose view of the manifests the rule takes, and so belongs to a
    /// `Viewpoint` and not to the rule's own [`Parameters`].
    pub fn is_viewpoint_parameter(self, parameter: &str) -> bool {
        match parameter {
            "platform" | "region" => true,
            // The rules about modes take a target themselves, so that they can give the gate's reason.
            "target" => self == Self::QuickPlay,
            _ => false,
        }
    }

    /// The player whom the rule is asked for, given its parameter `player` and those of a `viewpoint`.
    pub fn player(self, mut player: Player, viewpoint: &Viewpoint) -> Result<Player, RuleError> {
        if player.viewpoint.contradicts(viewpoint) {
            let why =
                Invalid(format!("this is for {}, and the query for {viewpoint}", player.viewpoint));
            return Err(RuleError::BadParameter { parameter: "player", why });
        }
        player.viewpoint = player.viewpoint.or(viewpoint);
        player.viewpoint.target.take_if(|_| !self.is_viewpoint_parameter("target"));
        Ok(player)
    }
}

fn answer<Q, P>(parameters: &P, shelf: &impl Shelf) -> Result<Box<RawValue>, P::Error>
where
    Q: Question + DeserializeOwned + JsonSchema + 'static,
    P: Parameters,
{
    let answer = parameters.read::<Q>()?.answer(shelf)?;
    Ok(serde_json::value::to_raw_value(&answer).expect("an answer holds no map, so it serialises"))
}

impl FromStr for Rule {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let found = Self::ALL.into_iter().find(|rule| rule.name() == text);
        found.ok_or_else(|| {
            Invalid::expected(&format!("a rule ({})", listed(Self::ALL, "or")), text)
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
