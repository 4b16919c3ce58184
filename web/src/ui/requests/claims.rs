use api::{ClaimPeriod, Page};
use events::{ChangeId, EnvironmentId};
use manifests::Ref;

use super::{Call, path};

/// The claim periods of one manifest, or with none, those that `change` sets or moves.
pub fn claims(
    environment: &EnvironmentId,
    reference: Option<Ref>,
    change: Option<ChangeId>,
) -> Call<Page<ClaimPeriod>> {
    Call::get(path(environment, "claims")).query("ref", reference).query("change", change)
}
