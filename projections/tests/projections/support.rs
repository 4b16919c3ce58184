use almanac_projections::{Environment, State};
use events::event::EnvironmentCreated;
use events::{Actor, Event, Hash, Record};
use manifests::time::{Instant, Moment, tzdb};
use manifests::{Edit, read};
use serde_json::Value;

pub fn instant(text: &str) -> Instant {
    text.parse::<Moment>().unwrap().0
}

/// Appends `event` to a log in memory.
pub fn append(state: &mut State, event: impl Into<Event>) -> Record {
    let record =
        state.seal(&event.into(), Actor::System, instant("2027-01-01T00:00Z"), Hash([0; 32]));
    state.fold(&record.open().unwrap()).unwrap();
    record
}

pub fn created() -> EnvironmentCreated {
    EnvironmentCreated { environment: "orbit/prod".parse().unwrap(), approvals: 0 }
}

/// An environment before its first release.
pub fn empty() -> Environment {
    let mut state = State::default();
    append(&mut state, created());
    Environment::clone(&state.environments[&created().environment])
}

/// An environment whose first release holds `manifests`, a JSON array.
#[track_caller]
pub fn released(manifests: &Value) -> Environment {
    let put =
        manifests.as_array().unwrap().iter().map(|json| read::manifest(json).unwrap()).collect();
    let empty = empty();
    empty.released(&empty.catalogue.pin_zones(&Edit { put, ..Edit::default() }, tzdb::rules), 7)
}
