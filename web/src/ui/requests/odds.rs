use api::{OddsComparison, OddsQuery, Page, TableOdds, Trial};
use events::{ChangeId, EnvironmentId};

use super::{Call, path};

/// The most comparisons that the server gives in one page.
const PAGE_SIZE: usize = 100;

pub fn odds(environment: &EnvironmentId, query: &OddsQuery) -> Call<Page<TableOdds>> {
    Call::get(path(environment, "odds")).params(query)
}

pub fn odds_of_change(change: ChangeId) -> Call<Page<OddsComparison>> {
    Call::get(format!("/v1/changes/{change}/odds")).in_pages_of(PAGE_SIZE)
}

pub fn odds_of_trial(environment: &EnvironmentId, trial: &Trial) -> Call<Page<OddsComparison>> {
    Call::post(path(environment, "odds/checks")).json(trial)
}
