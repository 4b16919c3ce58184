//! A game server asks what a player's code opens.

use std::slice;
use std::time::Duration;

use api::Redemption;
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use events::EnvironmentId;
use manifests::kinds::{Code, CodeId, Gift};
use manifests::rules::{Availability, Claim};
use manifests::time::Span;
use manifests::{Manifest, Player};
use projections::Environment;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::{read_without_quoting, store, throttle};
use crate::clock;
use crate::http::{ApiError, Caller, Db, EnvironmentPath, Log, Path, RawBody, Result, Table};

/// Redemptions queue for one lock in Postgres, so a flood of them must not hold every connection.
static AT_POSTGRES: Semaphore = Semaphore::const_new(2);
const LONGEST_QUEUEING: Duration = Duration::from_secs(5);

pub fn routes() -> Table {
    Table::default()
        .on("POST E/redeem", redeem, "The gift that a player's code opens, and its payouts")
        .takes::<Redemption>()
}

enum Verdict {
    Opens(Claim),
    Expired,
    /// This includes every code that the player must not learn is right.
    Wrong,
}

async fn redeem(
    State(db): Db,
    State(log): Log,
    caller: Caller,
    Path(path): Path<EnvironmentPath>,
    RawBody(body): RawBody<{ 16 << 10 }>,
) -> Result<Json<Claim>> {
    let id = EnvironmentId::from(path);
    let environment = caller.environment(&id)?;
    if !matches!(caller, Caller::Server(_)) {
        return Err(ApiError::forbidden("only a server token can redeem a code"));
    }
    let Redemption { code, player } = read_without_quoting(&body)?;
    let guesser = require_known(&player, environment)?;

    let Ok(Ok(_permit)) = timeout(LONGEST_QUEUEING, AT_POSTGRES.acquire()).await else {
        return Err(ApiError::unavailable("too many codes are being redeemed; try again shortly"));
    };
    let entered = match code.parse::<Code>() {
        Ok(code) => store::ids_of(&db, &id.game, slice::from_ref(&code)).await?.remove(code.key()),
        Err(_) => None,
    };
    // A stop may have come while the request waited.
    let state = log.state();
    let environment = state.environments.get(&id).unwrap_or(environment);
    let verdict = judge(environment, &player, entered);
    let is_wrong = matches!(verdict, Verdict::Wrong);
    if let Err(seconds) = throttle::take_turn(&db, &id, guesser, is_wrong).await? {
        let detail = "too many wrong codes were tried; wait for as long as Retry-After says";
        let refusal = ApiError::new(StatusCode::TOO_MANY_REQUESTS, "throttled", detail);
        return Err(refusal.retrying_after(seconds));
    }
    match verdict {
        Verdict::Opens(claim) => Ok(Json(claim)),
        Verdict::Expired => {
            Err(ApiError::new(StatusCode::GONE, "code-expired", "this code has expired"))
        }
        Verdict::Wrong => {
            Err(ApiError::new(StatusCode::NOT_FOUND, "unknown-code", Claim::NONE_FOR_THE_CODE))
        }
    }
}

/// The player's id, if the player is well described.
fn require_known<'a>(player: &'a Player, environment: &Environment) -> Result<&'a str> {
    let settings = environment.catalogue.settings().map(|(_, settings)| settings);
    let faults = player.faults(settings).into_iter().map(|fault| fault.under("/player"));
    let faults: Vec<_> = faults.collect();
    if !faults.is_empty() {
        return Err(faults.into());
    }
    let why = "give the player's id, by which wrong guesses are counted";
    player.id.as_deref().ok_or_else(|| ApiError::invalid("/player/id", why))
}

/// Of several gifts with the code, it opens the first by id that the player can claim. The gifts are
/// searched for an unknown code too, so that it takes about as long as one under embargo.
fn judge(environment: &Environment, player: &Player, entered: Option<CodeId>) -> Verdict {
    let catalogue = &environment.catalogue;
    let now = clock::now();
    let has_it = |gift: &Gift| gift.codes.iter().any(|code| Some(*code) == entered);
    let holders: Vec<&Manifest> = catalogue
        .of_kind::<Gift>()
        .filter(|(manifest, gift)| has_it(gift) && manifest.is_revealed(now))
        .map(|(manifest, _)| manifest)
        .collect();
    let view = environment.view(now).for_player(player).with_code(entered);
    let mut claims = holders.iter().map(|gift| Claim::of(&gift.reference.id, &view));
    if let Some(claim) = claims.find(|claim| claim.claimable) {
        return Verdict::Opens(claim);
    }
    // A window in local time ends here when it has ended for everyone.
    let is_over = |gift: &&Manifest| {
        let first = catalogue.first_window(gift, Span::ALWAYS);
        first.is_some_and(|window| window.extent.end.is_some_and(|end| end <= now))
            && view.availability(&gift.reference) == Availability::OutsideItsWindows
    };
    if holders.iter().any(is_over) { Verdict::Expired } else { Verdict::Wrong }
}
