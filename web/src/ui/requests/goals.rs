use api::GoalView;
use events::EnvironmentId;
use manifests::Id;

use super::{Call, path};

pub fn goal(environment: &EnvironmentId, id: &Id) -> Call<GoalView> {
    Call::get(path(environment, format!("goals/{id}")))
}
