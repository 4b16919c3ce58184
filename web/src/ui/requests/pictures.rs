use manifests::{Digest, Id};

pub fn thumbnail_address(game: &Id, hash: Digest) -> String {
    format!("/v1/games/{game}/artwork/{hash}/thumbnail")
}
