//! Fetching pictures.

use std::thread;

use super::mock::Mock;
use crate::{Digest, ErrorCode, Options, Signed};

#[test]
fn a_picture_is_taken_only_if_it_has_the_hash_that_was_asked_for() {
    let mock = Mock::start();
    let mut options = Options::default();
    options.keys.extend(super::keys());
    let settings =
        [("url", &*mock.url), ("token", "token"), ("game", "vanguard"), ("environment", "prod")];
    for (name, value) in settings {
        options.set(name, value).unwrap();
    }
    let pictures = options.pictures().unwrap();
    let hash = Digest::of("a picture");
    let answered_with = |bytes: &str| {
        thread::scope(|scope| {
            let fetching = scope.spawn(|| pictures.fetch(hash));
            let request = mock.snapshot_request();
            assert_eq!(request.target(), hash.to_string());
            let bytes = bytes.into();
            request.answer(&Signed { bytes, signatures: String::new(), etag: String::new() });
            fetching.join().unwrap()
        })
    };
    assert_eq!(answered_with("a picture").unwrap(), b"a picture");
    assert_eq!(answered_with("another").unwrap_err().code(), ErrorCode::Unsigned);
}
