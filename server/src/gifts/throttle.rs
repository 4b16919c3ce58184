//! Slows the guessing of codes, on all nodes together.
//!
//! A wrong guess adds to the debt of its player and to that of its environment, and debts run down with
//! the clock. A right guess adds nothing. Both sorts take their turn under one lock, in the same way,
//! so guesses that are sent at once cannot share a turn, and a refusal says nothing of the code.

use events::EnvironmentId;
use manifests::Digest;
use sqlx::{PgPool, Result};

/// So many wrong guesses at once, and then one for each `seconds_each`.
struct Allowance {
    burst: f64,
    seconds_each: f64,
}

const PLAYER: Allowance = Allowance { burst: 5.0, seconds_each: 600.0 };
const ENVIRONMENT: Allowance = Allowance { burst: 1000.0, seconds_each: 0.2 };

/// The part of the environment's allowance that players who are in debt themselves can use. The rest
/// is kept for those who are not, so locking everyone out takes a fresh player for every guess.
const SHARED_BY_DEBTORS: Allowance = Allowance { burst: 500.0, ..ENVIRONMENT };

/// In seconds.
#[derive(Clone, Copy, Default)]
struct Debts {
    player: f64,
    environment: f64,
}

impl Allowance {
    fn wait(&self, debt: f64) -> f64 {
        debt - (self.burst - 1.0) * self.seconds_each
    }
}

impl Debts {
    /// The seconds until the player may guess, unless they may now.
    fn wait(self) -> Option<u32> {
        let shared = if self.player > 0.0 { SHARED_BY_DEBTORS } else { ENVIRONMENT };
        let wait = PLAYER.wait(self.player).max(shared.wait(self.environment));
        (wait > 0.0).then(|| wait.ceil() as u32)
    }
}

/// Takes the player's turn, and counts it if the guess `is_wrong`. If it is too soon, gives the seconds
/// to wait instead.
pub async fn take_turn(
    db: &PgPool,
    environment: &EnvironmentId,
    player: &str,
    is_wrong: bool,
) -> Result<Result<(), u32>> {
    let environment = environment.to_string();
    let guesser = Digest::of(format!("{environment} {player}"));
    let mut turn = db.begin().await?;
    sqlx::query!(
        "SELECT FROM pg_advisory_xact_lock(hashtext('code_guesses'), hashtext($1))",
        environment
    )
    .execute(&mut *turn)
    .await?;
    let rows = sqlx::query!(
        r#"SELECT guesser, extract(epoch FROM forgiven_at - clock_timestamp())::float8 AS "debt!"
           FROM code_guesses WHERE environment = $1 AND guesser IN ('', $2::bytea)"#,
        environment,
        &guesser.0[..]
    );
    let mut debts = Debts::default();
    for row in rows.fetch_all(&mut *turn).await? {
        let debt = if row.guesser.is_empty() { &mut debts.environment } else { &mut debts.player };
        *debt = row.debt;
    }
    let wait = debts.wait();
    if wait.is_none() && is_wrong {
        // Only a guess that is let through adds a row, so the environment's allowance bounds the rows too.
        sqlx::query!(
            "DELETE FROM code_guesses WHERE environment = $1 AND forgiven_at < now()",
            environment
        )
        .execute(&mut *turn)
        .await?;
        sqlx::query!(
            "INSERT INTO code_guesses AS old
             SELECT $1, guesser, now() + seconds * interval '1 second'
             FROM (VALUES ($2::bytea, $3::float8), ('', $4::float8)) AS debts (guesser, seconds)
             ON CONFLICT (environment, guesser) DO UPDATE
             SET forgiven_at = old.forgiven_at + (excluded.forgiven_at - now())",
            environment,
            &guesser.0[..],
            PLAYER.seconds_each,
            ENVIRONMENT.seconds_each
        )
        .execute(&mut *turn)
        .await?;
    }
    turn.commit().await?;
    Ok(wait.map_or(Ok(()), Err))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait_after(own_guesses: u32, all_guesses: u32) -> Option<u32> {
        let player = f64::from(own_guesses) * PLAYER.seconds_each;
        Debts { player, environment: f64::from(all_guesses) * ENVIRONMENT.seconds_each }.wait()
    }

    #[test]
    fn a_player_has_five_wrong_guesses_and_then_waits_ten_minutes() {
        assert_eq!([wait_after(4, 4), wait_after(5, 5)], [None, Some(600)]);
    }

    #[test]
    fn half_of_the_environments_allowance_is_kept_for_those_who_have_not_guessed_wrong() {
        assert_eq!([wait_after(1, 499), wait_after(1, 500)], [None, Some(1)]);
        assert_eq!([wait_after(0, 999), wait_after(0, 1000)], [None, Some(1)]);
    }
}
