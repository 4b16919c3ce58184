//! Argon2id password hashes.

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

/// A hash takes a core and 19 MB on purpose. Strangers can ask for one, so they queue.
static HASHERS: Semaphore = Semaphore::const_new(1);

pub async fn hash(password: &str) -> String {
    let _turn = HASHERS.acquire().await;
    let hash = block_in_place(|| Argon2::default().hash_password(password.as_bytes()));
    hash.expect("the default parameters take any password that a request can hold").to_string()
}

/// With no hash it does the same work, so that the time taken does not show who has an account.
pub async fn verify(password: &str, stored: Option<&str>) -> bool {
    let Some(stored) = stored else {
        hash(password).await;
        return false;
    };
    let _turn = HASHERS.acquire().await;
    block_in_place(|| Argon2::default().verify_password(password.as_bytes(), stored).is_ok())
}
