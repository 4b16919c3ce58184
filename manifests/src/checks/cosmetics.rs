//! What is sold as a look must be only a look.

use crate::kinds::{Item, ItemType};
use crate::{Catalogue, Finding};

const CODE: &str = "cosmetic-affects-gameplay";

pub(super) fn affect_gameplay(catalogue: &Catalogue) -> Vec<Finding> {
    let offenders = catalogue
        .of_kind::<Item>()
        .filter(|(_, item)| item.r#type == ItemType::Cosmetic && item.gameplay_stats_affected);
    let message = "a cosmetic cannot affect gameplay; clear this, or give the item another type";
    let findings = offenders.map(|(manifest, _)| {
        Finding::error(CODE, "/spec/gameplayStatsAffected", message).about(&manifest.reference)
    });
    findings.collect()
}
