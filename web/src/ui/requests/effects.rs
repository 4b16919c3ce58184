use api::{ManifestEffect, Page};
use events::ChangeId;

use super::Call;

pub fn effects(change: ChangeId) -> Call<Page<ManifestEffect>> {
    Call::get(format!("/v1/changes/{change}/effects"))
}
