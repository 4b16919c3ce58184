//! Nobody can sign off in a capacity, so a tie-in that asks for it is held back where changes are
//! reviewed. Publishing it with an ordinary approval would break its promise in silence.

use std::collections::HashSet;

use crate::kinds::TieIn;
use crate::{Catalogue, Edit, Finding};

/// An error for each tie-in that needs a sign-off, if `edit` touches it or its items.
pub fn sign_offs_lacking(before: &Catalogue, edit: &Edit) -> Vec<Finding> {
    let (after, touched): (_, HashSet<_>) = (before.edited(edit), edit.refs().collect());
    let all_need_one = after.settings().is_some_and(|(_, it)| !it.tie_in_sign_offs.is_empty());
    let held_back = after.of_kind::<TieIn>().filter(|(manifest, tie_in)| {
        (all_need_one || !tie_in.sign_offs.is_empty())
            && (touched.contains(&manifest.reference)
                || tie_in.items.iter().any(|it| touched.contains(&it.to_ref())))
    });
    let message = "this version cannot record sign-offs in a capacity; remove signOffs here and tieInSignOffs in the settings";
    held_back
        .map(|(it, _)| {
            Finding::error("sign-offs-unsupported", "/spec/signOffs", message).about(&it.reference)
        })
        .collect()
}
