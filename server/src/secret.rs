//! Random bytes, and the secrets of which only a hash is stored.

use base64::prelude::*;
use manifests::Digest;

pub fn random_bytes() -> [u8; 32] {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the operating system provides randomness");
    bytes
}

/// A token, a session or a one-time link. It has no `Debug`, so that it cannot reach a log.
pub struct Secret(String);

impl Secret {
    /// The prefix lets secret scanners recognise one that has leaked.
    pub fn generate() -> Self {
        Self(format!("alm_{}", BASE64_URL_SAFE_NO_PAD.encode(random_bytes())))
    }

    /// A fast hash is enough: 256 random bits cannot be guessed.
    pub fn hash(&self) -> Digest {
        Digest::of(&self.0)
    }

    /// The secret is in the fragment, which browsers do not send, so it reaches no access log.
    pub fn into_link(self) -> String {
        format!("/join#{}", self.0)
    }

    pub fn reveal(self) -> String {
        self.0
    }
}
