//! Which person an account at the OpenID provider signs on as.
//!
//! Whoever is linked to a person can approve as them, and whoever else holds that person's password
//! gets the roles of the account's groups. So a link needs more than an equal email.

use events::UserId;
use manifests::time::Instant;
use projections::State;
use sqlx::{PgPool, Result};

use super::claims::Identity;

/// Someone who has the email of an account that is not linked yet.
pub struct Candidate {
    pub user: UserId,
    /// The account that they are linked to now.
    identity: Option<String>,
    has_password: bool,
}

/// What is known of an account that is to be linked.
pub struct Claimant<'a> {
    pub identity: &'a Identity,
    pub is_email_verified: bool,
    /// Who the same browser is already signed in as.
    pub signed_in_as: Option<UserId>,
}

#[derive(Debug, thiserror::Error)]
pub enum Unproven {
    #[error("someone here has your email, and the provider has not verified that it is yours")]
    Email,
    #[error(
        "someone here has your email, and a password. If that is you, sign in with the password, and \
         choose Link single sign-on under People and tokens. If you never chose one, ask an \
         administrator of all games to erase that person"
    )]
    Password,
    #[error(
        "someone here has your email, and signs on through another account at the provider. If that \
         was you, ask whoever runs Almanac to run \"almanac relink\" with your email. If you have a \
         password, you can instead sign in with it, and choose Link single sign-on under People and \
         tokens"
    )]
    AnotherAccount,
}

impl Candidate {
    pub fn accepts(
        &self,
        claimant: &Claimant,
        state: &State,
        now: Instant,
    ) -> Result<(), Unproven> {
        if !claimant.is_email_verified {
            return Err(Unproven::Email);
        }
        if claimant.signed_in_as == Some(self.user) {
            return Ok(());
        }
        let may_relink = state.relink_until.get(&self.user).is_some_and(|until| now < *until);
        match &self.identity {
            // The address may have gone to a new colleague, or been put on an account by its owner.
            Some(linked) if claimant.identity.shares_issuer_with(linked) && !may_relink => {
                Err(Unproven::AnotherAccount)
            }
            // A game's administrator can invite any email, and take the invitation up themself.
            None if self.has_password && state.invited_for_one_game.contains(&self.user) => {
                Err(Unproven::Password)
            }
            // Only an operator changes the issuer, so that counts as their leave to link again.
            _ => Ok(()),
        }
    }

    /// Ends the sign-ins of any account that it replaces. It does nothing, and says so, if the person
    /// has been linked or has chosen a password since they were found.
    pub async fn link(&self, db: &PgPool, identity: &Identity) -> Result<bool> {
        let linked = sqlx::query_scalar!(
            "WITH linked AS (
                 UPDATE people SET identity = $2
                 WHERE id = $1 AND identity IS NOT DISTINCT FROM $3 AND (password_hash IS NOT NULL) = $4
                 RETURNING id
             ), ended AS (
                 DELETE FROM sessions USING linked WHERE person = id AND $3 IS NOT NULL
             )
             SELECT id FROM linked",
            self.user.0.cast_signed(),
            identity.to_string(),
            self.identity,
            self.has_password,
        );
        Ok(linked.fetch_optional(db).await?.is_some())
    }
}

pub async fn linked_to(db: &PgPool, identity: &Identity) -> Result<Option<UserId>> {
    let id = sqlx::query_scalar!("SELECT id FROM people WHERE identity = $1", identity.to_string());
    Ok(id.fetch_optional(db).await?.map(|id| UserId(id.cast_unsigned())))
}

pub async fn candidate(db: &PgPool, email: &str) -> Result<Option<Candidate>> {
    let row = sqlx::query!(
        r#"SELECT id, identity, password_hash IS NOT NULL AS "has_password!"
           FROM people WHERE lower(email) = lower($1)"#,
        email,
    );
    Ok(row.fetch_optional(db).await?.map(|row| Candidate {
        user: UserId(row.id.cast_unsigned()),
        identity: row.identity,
        has_password: row.has_password,
    }))
}

/// Those who are linked to an account: the one with `email`, or without it, all.
pub async fn linked(db: &PgPool, email: Option<&str>) -> Result<Vec<UserId>> {
    let ids = sqlx::query_scalar!(
        "SELECT id FROM people
         WHERE identity IS NOT NULL AND ($1::text IS NULL OR lower(email) = lower($1)) ORDER BY id",
        email,
    );
    Ok(ids.fetch_all(db).await?.into_iter().map(|id| UserId(id.cast_unsigned())).collect())
}
