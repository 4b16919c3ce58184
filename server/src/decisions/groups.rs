//! Roles that follow from a person's groups at the OpenID provider.

use std::collections::{BTreeMap, BTreeSet};

use events::UserId;
use events::access::{Grants, Permission};
use events::event::{GroupsChanged, GroupsMapped, UserCreated};

use super::{Context, Decision, Refusal, people};

pub fn map(cx: Context, groups: &BTreeMap<String, Grants>) -> Decision {
    cx.require(Permission::Administer, None)?;
    people::require_administrator(cx, groups.values().flat_map(|grants| &grants.0))?;
    let differs = *groups != *cx.state.groups;
    Ok(Vec::from_iter(differs.then(|| GroupsMapped { groups: groups.clone() }.into())))
}

/// What groups gave goes with them. What an administrator gave stays.
pub fn apply(cx: Context, user: Option<UserId>, groups: &[String]) -> Decision {
    cx.require(Permission::Administer, None)?;
    let mapped = groups.iter().filter_map(|group| cx.state.groups.get(group));
    let mapped: BTreeSet<_> = mapped.flat_map(|grants| grants.0.clone()).collect();
    let Some(user) = user else {
        if mapped.is_empty() {
            return Err(Refusal::NoMappedGroup);
        }
        let (user, grants) = (people::next_id(cx), Grants(mapped));
        let created = UserCreated { user, grants: Grants::default() };
        return Ok(vec![
            created.into(),
            GroupsChanged { user, from_groups: grants.clone(), grants }.into(),
        ]);
    };
    let current = cx.person(user)?;
    let earlier = cx.state.from_groups.get(&user).cloned().unwrap_or_default();
    let given = &current.0 - &earlier.0;
    let (grants, from_groups) = (Grants(&given | &mapped), Grants(&mapped - &given));
    let differs = (&grants, &from_groups) != (current, &earlier);
    Ok(Vec::from_iter(differs.then(|| GroupsChanged { user, grants, from_groups }.into())))
}
