//! What `keep_in` keeps, and what a restart makes of it.

use std::fs;
use std::path::Path;

use super::mock::{Mock, client_of};
use super::{held, keys, message, signed_at};
use crate::{Client, Error, StopFault};

/// What is stopped after a start from `file` while Almanac is away.
fn stopped_after_restart(file: &Path) -> Result<Vec<String>, Error> {
    let mut client = client_of("http://127.0.0.1");
    let started = client.keep_in(file);
    assert_eq!(started.is_ok(), client.held().is_ok());
    started.and_then(|()| Ok(client.held()?.snapshot.stopped.clone()))
}

/// A client that keeps in `file` the snapshot at 5, and a message at 6 that stops the daily quest.
fn with_a_pending_stop(mock: &Mock, file: &Path) -> Client {
    let mut client = mock.client();
    client.keep_in(file).unwrap();
    mock.poll(&mut client, &signed_at(5)).0.unwrap();
    mock.poll_stops(&mut client, &message(6, &["quest/daily"])).unwrap();
    client
}

#[test]
fn the_copy_on_disk_is_trusted_no_more_than_the_network() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("snapshot");
    let start = || {
        let mut client = Client::new("http://127.0.0.1", "vanguard", "prod", "token", keys());
        client.keep_in(&file).and_then(|()| client.held())
    };
    assert!(matches!(start(), Err(Error::NoSnapshot)));
    crate::write_atomically(&file, &held().to_saved()).unwrap();
    assert_eq!(start().unwrap().snapshot, held().snapshot);
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("quest", "event")).unwrap();
    assert!(matches!(start(), Err(Error::Unsigned)));
}

#[test]
fn a_stop_outlasts_a_restart_until_a_snapshot_has_caught_up() {
    let mock = Mock::start();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("snapshot");
    let mut client = with_a_pending_stop(&mock, &file);
    assert_eq!(fs::read(&file).unwrap(), held().to_saved());
    mock.poll_stops(&mut client, &message(7, &[])).unwrap();
    assert_eq!(stopped_after_restart(&file).unwrap(), ["quest/daily"]);

    mock.poll(&mut client, &signed_at(7)).0.unwrap();
    assert!(stopped_after_restart(&file).unwrap().is_empty());
    assert!(!folder.path().join("snapshot.stops").exists());
}

#[test]
fn a_stop_is_kept_for_as_long_as_the_snapshot_on_disk_is_behind_it() {
    let mock = Mock::start();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("snapshot");
    let mut client = with_a_pending_stop(&mock, &file);

    // A folder in its place keeps the next snapshot from being saved.
    fs::remove_file(&file).unwrap();
    fs::create_dir(&file).unwrap();
    assert!(matches!(mock.poll(&mut client, &signed_at(7)).0, Err(Error::Disk(_))));
    mock.poll_stops(&mut client, &message(8, &["theme/new"])).unwrap();
    assert_eq!(client.held().unwrap().snapshot.stopped, ["theme/new"]);

    fs::remove_dir(&file).unwrap();
    fs::write(&file, held().to_saved()).unwrap();
    assert_eq!(stopped_after_restart(&file).unwrap(), ["quest/daily", "theme/new"]);
}

#[test]
fn with_altered_stops_no_start_uses_the_snapshot_until_a_poll_has_replaced_it() {
    let mock = Mock::start();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("snapshot");
    drop(with_a_pending_stop(&mock, &file));
    let stops = folder.path().join("snapshot.stops");
    fs::write(&stops, fs::read_to_string(&stops).unwrap().replace("daily", "other")).unwrap();

    let mut client = mock.client();
    assert!(matches!(client.keep_in(&file), Err(Error::StopMessage(StopFault::Unsigned))));
    mock.poll_stops(&mut client, &message(7, &[])).unwrap();
    assert!(stopped_after_restart(&file).is_err());
    mock.poll(&mut client, &signed_at(7)).0.unwrap();
    assert!(stopped_after_restart(&file).unwrap().is_empty());
}
