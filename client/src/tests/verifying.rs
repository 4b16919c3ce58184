use std::time::Duration;

use serde_json::json;

use super::{at, empty_core, held, held_with, signed};
use crate::{Error, Instant, Signed};

#[test]
fn an_altered_misdirected_or_older_snapshot_is_refused_and_the_held_one_stays() {
    let mut core = empty_core();
    let now = at("12T01:00");
    assert_eq!(core.etag(), "\"0-0-none\"");
    core.accept(signed(&json!({})), now).unwrap();
    let mut refusal = |offered| core.accept(offered, now).unwrap_err().to_string();
    let altered = Signed { bytes: signed(&json!({ "release": 2 })).bytes, ..signed(&json!({})) };
    assert!(refusal(altered).contains("not signed"));
    assert!(refusal(signed(&json!({ "format": 2 }))).ends_with("its format is 2"));
    assert!(
        refusal(signed(&json!({ "environment": "dev" }))).ends_with("found one of vanguard/dev")
    );
    assert!(refusal(signed(&json!({ "audience": { "region": "eu" } }))).ends_with("for region eu"));
    assert!(refusal(signed(&json!({ "logPosition": 4 }))).contains("older"));
    assert_eq!(core.held().unwrap().snapshot, held().snapshot);
    assert_eq!(core.etag(), "\"e\"");
    assert!(core.accept(signed(&json!({ "epoch": 1, "logPosition": 1 })), now).is_ok());
}

#[test]
fn an_earlier_date_is_taken_only_in_place_of_one_in_the_future() {
    let is_stale_at = |now| {
        let mut core = empty_core();
        core.accept(signed(&json!({})), now).unwrap();
        let earlier = signed(&json!({ "validFrom": at("11T00:00") }));
        matches!(core.accept(earlier, now), Err(Error::Stale))
    };
    assert!(is_stale_at(at("12T01:00")));
    assert!(is_stale_at(at("12T00:00") - Duration::from_secs(5)), "clocks differ a little");
    assert!(!is_stale_at(at("11T12:00")));
}

#[test]
fn a_start_from_a_copy_dated_in_the_future_recovers_but_never_to_a_lower_epoch_or_position() {
    let now = at("11T00:00");
    let dated = |from: Instant, epoch: u32, position: u64| json!({ "validFrom": from, "epoch": epoch, "logPosition": position });
    let saved = held_with(&dated(at("12T00:00"), 1, 5)).to_saved();

    let mut core = empty_core();
    core.accept(Signed::from_saved(&saved), now).unwrap();
    assert!(matches!(core.accept(signed(&dated(now, 1, 4)), now), Err(Error::Stale)));
    assert!(matches!(core.accept(signed(&dated(now, 0, 9)), now), Err(Error::Stale)));
    assert_eq!(core.accept(signed(&dated(now, 1, 5)), now).unwrap().snapshot.valid_from, now);
}

#[test]
fn a_snapshot_must_be_in_the_language_that_was_asked_for() {
    let in_portuguese = || empty_core().with_language("pt-BR".parse().unwrap());
    assert_eq!(in_portuguese().parameters(), [("language", "pt-BR".to_owned())]);
    let offer = |language: Option<&str>| signed(&json!({ "language": language }));
    assert!(in_portuguese().accept(offer(Some("pt-BR")), at("12T01:00")).is_ok());
    for (mut core, language, found) in [
        (in_portuguese(), Some("pt"), "in pt"),
        (in_portuguese(), None, "in every language"),
        (empty_core(), Some("de"), "in de"),
    ] {
        let refusal = core.accept(offer(language), at("12T01:00")).unwrap_err();
        assert!(matches!(refusal, Error::Misdirected { .. }));
        assert!(refusal.to_string().ends_with(found), "{refusal}");
    }
}
