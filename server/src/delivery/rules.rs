//! The game rules, for servers that would rather ask than work them out from a snapshot.

use axum::Json;
use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use events::ChangeId;
use manifests::rules::{self, Parameters, Question, Rule, RuleError};
use manifests::time::Moment;
use manifests::{Player, Viewpoint, json, schema};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Delivery, require_known_audience, require_known_player};
use crate::http::operation::Operation;
use crate::http::{ApiError, Caller, EnvironmentPath, Own, Params, Path, Placement, Result, Table};

pub fn routes() -> Table<Delivery> {
    Table::default()
        .on("GET E/rules/{rule}", evaluate, "")
        .placed(Placement::EveryNode)
        .documented_as(vec![
            operation::<rules::PassProgress>(
                Rule::PassProgress,
                "The tier and the rewards that XP has earned",
            ),
            operation::<rules::NewsFeed>(Rule::NewsFeed, "The news that a player has now"),
            operation::<rules::GoalProgress>(
                Rule::GoalProgress,
                "The milestones and the payouts that a community goal's total has earned",
            ),
            operation::<rules::RankDecay>(Rule::RankDecay, "What an idle player's rating loses"),
            operation::<rules::RankByPosition>(Rule::Rank, "The rank of a rating"),
            operation::<rules::MatchFairness>(
                Rule::MatchFairness,
                "Whether a match is fair enough to make",
            ),
            operation::<rules::QuickPlay>(
                Rule::QuickPlay,
                "The mode that a seed picks from a playlist",
            ),
            operation::<rules::Purchase>(
                Rule::Purchase,
                "Whether a player may buy an offer, a pass or a DLC, and for how much",
            ),
            operation::<rules::LootRoll>(Rule::LootRoll, "What a seed draws from a loot table"),
            operation::<rules::LootOdds>(Rule::LootOdds, "The exact odds of a loot table"),
            operation::<rules::GiftClaim>(Rule::GiftClaim, "The gifts that a player may claim"),
            operation::<rules::ModeGate>(Rule::ModeGate, "Whether a mode may be played"),
            operation::<rules::ModeTransition>(
                Rule::ModeTransition,
                "What going from one mode to another takes",
            ),
            operation::<rules::LocalPlay>(Rule::LocalPlay, "Whether players may share a screen"),
        ])
}

/// Documents `E/rules/{rule}` for one rule.
fn operation<Q: Question<Answer: JsonSchema> + JsonSchema>(
    rule: Rule,
    summary: &'static str,
) -> Operation {
    let mut operation = Operation::new(&format!("GET E/rules/{}", rule.name()), summary);
    let setting = if rule.is_viewpoint_parameter("target") {
        schema::of::<Setting>
    } else {
        setting_without_a_target
    };
    operation.needs_token = true;
    operation.query = vec![schema::of::<Q>, setting];
    operation.gives::<Q::Answer>(200);
    operation
}

fn setting_without_a_target() -> serde_json::Value {
    let mut setting = schema::of::<Setting>();
    setting["properties"].as_object_mut().map(|properties| properties.remove("target"));
    setting
}

#[derive(Deserialize)]
struct RulePath {
    rule: String,
}

#[derive(Deserialize, JsonSchema)]
struct Setting {
    at: Option<Moment>,
    /// For staff and preview tokens: as if this open change were published.
    change: Option<ChangeId>,
    /// One player, as JSON. Without one, no segment is known to hold, and only overrides for everyone apply.
    player: Option<Player>,
    #[serde(flatten)]
    viewpoint: Viewpoint,
}

/// Evaluates a rule on what is revealed now, or for staff and test builds, at another instant or with
/// an open change.
async fn evaluate(
    State(delivery): Own<Delivery>,
    caller: Caller,
    Path(path): Path<EnvironmentPath>,
    Path(RulePath { rule }): Path<RulePath>,
    RawQuery(query): RawQuery,
) -> Result<Response> {
    let id = path.into();
    caller.environment(&id)?;
    let rule = rule.parse::<Rule>().map_err(|why| ApiError::absent(why.to_string()))?;
    let pairs = query.as_deref().unwrap_or_default().split('&');
    let is_setting = |pair: &&str| {
        let name = pair.split('=').next().unwrap_or_default();
        matches!(name, "at" | "change" | "player") || rule.is_viewpoint_parameter(name)
    };
    let (setting, own): (Vec<_>, Vec<_>) = pairs.partition(is_setting);
    let Setting { at, change, player, viewpoint } = Params::parse(Some(&setting.join("&")))?;
    let (environment, at) = delivery.setting(&caller, &id, at, change).await?;
    require_known_audience(&environment, &viewpoint)?;
    let player = player.map(|player| rule.player(player, &viewpoint)).transpose()?;
    let mut view = environment.view(at).seen_from(viewpoint);
    if let Some(player) = &player {
        require_known_player(&environment, player)?;
        view = view.for_player(player);
    }
    Ok(Json(rule.ask(&RuleQuery(own.join("&")), &view)?).into_response())
}

/// The part of the query string that holds the rule's own parameters.
struct RuleQuery(String);

impl Parameters for RuleQuery {
    type Error = ApiError;

    fn read<Q: DeserializeOwned + JsonSchema + 'static>(&self) -> Result<Q> {
        Params::<Q>::parse(Some(self.0.as_str()))
    }
}

impl From<RuleError> for ApiError {
    fn from(error: RuleError) -> Self {
        match error {
            RuleError::NotFound(_) => Self::absent(error.to_string()),
            RuleError::BadParameter { parameter, why } => {
                Self::invalid(&json::pointer("", parameter), why.0)
            }
            RuleError::Unreadable { .. } => {
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", error.to_string())
            }
        }
    }
}
