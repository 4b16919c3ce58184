use api::{PastedTiers, TierPaste};
use events::EnvironmentId;

use super::{Call, path};

pub fn paste_tiers(environment: &EnvironmentId, paste: &TierPaste) -> Call<PastedTiers> {
    Call::post(path(environment, "imports/tiers")).json(paste)
}
