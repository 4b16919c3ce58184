//! Fetches the pictures that manifests name.

use super::http::Remote;
use crate::{Digest, Error, Options};

/// Fetches pictures with a server, client or preview token. Any thread may use it.
pub struct Pictures(Remote);

impl Options {
    /// It needs `url`, `token`, `game`, `environment` and `key`.
    pub fn pictures(&self) -> Result<Pictures, Error> {
        let (game, environment) = self.environment()?;
        let (url, token) = self.almanac()?;
        Ok(Pictures(Remote::new(url, game, environment, token)))
    }
}

impl Pictures {
    /// The file with this hash. It blocks, and keeps nothing: a hash always names the same bytes, so
    /// a game can keep them under it for good.
    ///
    /// The hash came in a signed document, so bytes that match it need no signature of their own.
    pub fn fetch(&self, hash: Digest) -> Result<Vec<u8>, Error> {
        let bytes = self.0.picture(hash)?;
        if Digest::of(&bytes) == hash { Ok(bytes) } else { Err(Error::AlteredPicture(hash)) }
    }
}
