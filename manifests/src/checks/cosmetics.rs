//! What is sold as a look must be only a look.

use super::Scope;
use crate::Finding;
use crate::kinds::{Item, ItemType, TieIn};

const CODE: &str = "cosmetic-affects-gameplay";
const FLAG: &str = "/spec/gameplayStatsAffected";

pub(super) fn affect_gameplay(scope: Scope) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (manifest, item) in scope.of_kind::<Item>() {
        if item.r#type == ItemType::Cosmetic && item.gameplay_stats_affected {
            let message =
                "a cosmetic cannot affect gameplay; clear this, or give the item another type";
            findings.push(Finding::error(CODE, FLAG, message).about(&manifest.reference));
        }
    }
    for (manifest, tie_in) in scope.of_kind::<TieIn>() {
        if tie_in.gameplay_stats_affected {
            let message = "a tie-in cannot affect gameplay; take the effect out, and clear this";
            findings.push(Finding::error(CODE, FLAG, message).about(&manifest.reference));
        }
        for (index, id) in tie_in.items.iter().enumerate() {
            if let Some((item, _)) =
                scope.catalogue.find(id).filter(|(_, spec)| spec.r#type != ItemType::Cosmetic)
            {
                let message = format!("a tie-in holds cosmetics only; take {} out", item.reference);
                let finding = Finding::error(CODE, format!("/spec/items/{index}"), message);
                findings.push(finding.about(&manifest.reference).with(&item.reference));
            }
        }
    }
    findings
}
