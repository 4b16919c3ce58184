//! Staff and their ways in: passwords, single sign-on, sessions and tokens. Their names, emails and
//! secrets are in ordinary tables, since the log must never hold them.

use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderMap;
use events::{TokenId, UserId};
use futures_util::future::BoxFuture;
use manifests::Digest;
use sqlx::PgPool;

use crate::http::{Identities, PublicUrl, Table};
use crate::log::Writer;
use crate::tasks::Task;

mod claims;
pub mod directory;
pub mod linking;
pub mod names;
mod passwords;
mod provider;
pub mod sessions;
mod sign_in;
mod sign_on;
mod staff;
pub mod throttle;
mod token_uses;
mod tokens;

pub use provider::Provider;

pub struct People {
    pub db: PgPool,
    /// For what is recorded before anyone is signed in, such as the first administrator.
    pub writer: Writer,
    pub public_url: PublicUrl,
    pub provider: Provider,
    /// Those whom a demo offers to sign in as with one click. Outside a demo there are none.
    pub demo_users: Vec<UserId>,
    pub token_uses: token_uses::TokenUses,
}

pub fn routes() -> Table<People> {
    staff::routes().merge(sign_in::routes()).merge(sign_on::routes()).merge(tokens::routes())
}

pub fn tasks(people: &Arc<People>) -> [Task; 1] {
    let flush = |people: Arc<People>| async move { people.token_uses.flush(&people.db).await };
    [Task::periodic("token uses", Duration::from_secs(5), people, flush)]
}

impl Identities for People {
    fn signed_in<'a>(
        &'a self,
        request: &'a HeaderMap,
    ) -> BoxFuture<'a, sqlx::Result<Option<UserId>>> {
        Box::pin(sessions::user(self, request))
    }

    fn note_use(&self, token: TokenId) {
        self.token_uses.note(token);
    }
}

/// A new person's rows, which commit with their `user.created`.
#[derive(Default)]
pub struct Profile {
    pub name: String,
    pub email: String,
    pub password_hash: Option<String>,
    /// Who they are to the OpenID provider.
    pub identity: Option<String>,
    /// The hash of the secret in their invitation's link.
    pub invitation: Option<Digest>,
}
