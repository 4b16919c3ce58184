//! Roles that follow from a person's groups at the OpenID provider.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use events::UserId;
use events::access::{Grants, Permission};
use events::event::{GroupsChanged, GroupsConfirmed, GroupsMapped, UserCreated};

use crate::{Context, Decision, Refusal, people};

#[cfg(test)]
mod tests;

type Groups = BTreeMap<String, Grants>;

/// Sets the roles that each group brings. Given what the actor has `seen`, only the difference is
/// applied, so a colleague's edit stays.
pub fn map(cx: Context, wanted: &Groups, seen: Option<&Groups>) -> Decision {
    cx.require(Permission::Administer, None)?;
    people::require_administrator(cx, wanted.values().flat_map(|grants| &grants.0))?;
    let groups =
        seen.map_or_else(|| wanted.clone(), |seen| altered(&cx.state.groups, seen, wanted));
    let differs = groups != *cx.state.groups;
    Ok(Vec::from_iter(differs.then(|| GroupsMapped { groups }.into())))
}

fn altered(present: &Groups, seen: &Groups, wanted: &Groups) -> Groups {
    let group = |name: &String| {
        let [present, seen, wanted] =
            [present, seen, wanted].map(|groups| groups.get(name).cloned().unwrap_or_default());
        (name.clone(), present.altered(&seen, &wanted))
    };
    present
        .keys()
        .chain(wanted.keys())
        .map(group)
        .filter(|(_, grants)| !grants.is_empty())
        .collect()
}

/// Gives someone who signs on the roles of their `groups`, which lapse after `lifetime`, and takes
/// away those of groups that they have left. Roles that an administrator gave stay.
pub fn apply(
    cx: Context,
    user: Option<UserId>,
    groups: &[String],
    lifetime: TimeDelta,
) -> Decision {
    cx.require(Permission::Administer, None)?;
    let mapped = groups.iter().filter_map(|group| cx.state.groups.get(group));
    let mapped = mapped.fold(Grants::default(), |all, grants| all.with(grants));
    let mut events = Vec::new();
    let user = match user {
        Some(user) => cx.person(user).map(|_| user)?,
        None if mapped.is_empty() => return Err(Refusal::NoMappedGroup),
        None => {
            let user = people::next_id(cx);
            events.push(UserCreated { user, grants: Grants::default() }.into());
            user
        }
    };
    let permanent = cx.state.permanent_grants(user);
    let from_groups = mapped.without(&permanent);
    let has_some = !from_groups.is_empty();
    if from_groups != cx.state.group_grants(user) {
        events.push(GroupsChanged { user, grants: permanent.with(&mapped), from_groups }.into());
    }
    if has_some {
        events.push(GroupsConfirmed { user, until: cx.now + lifetime }.into());
    }
    Ok(events)
}
