//! Which of a person's roles count at a given time, and who may know of whom.

use std::sync::Arc;

use chrono::TimeDelta;
use events::access::{Grants, Permission};
use events::event::{GroupsMapped, RolesChanged};
use events::{Actor, ChangeId, Recorded, UserId};
use manifests::Id;
use manifests::time::Instant;
use serde::{Deserialize, Serialize};

use super::{Change, State};

/// How long an approval outlasts the roles that gave it. Roles from groups lapse every night, and
/// what was approved on Friday must still be good on Monday.
const APPROVAL_GRACE: TimeDelta = TimeDelta::days(7);

/// The part of a person's roles that came from their groups at the OpenID provider.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FromGroups {
    pub grants: Grants,
    /// When these roles lapse. Absent if the person last signed on under a version of Almanac in
    /// which roles did not lapse.
    pub confirmed_until: Option<Instant>,
}

impl State {
    /// The roles that `user` can use at `now`.
    pub fn grants_at(&self, user: UserId, now: Instant) -> Arc<Grants> {
        match self.lapsed_grants(user, now) {
            Some(_) => self.permanent_grants(user).into(),
            None => self.users.get(&user).cloned().unwrap_or_default(),
        }
    }

    /// The roles from `user`'s groups, if the provider's confirmation of them has expired.
    pub fn lapsed_grants(&self, user: UserId, now: Instant) -> Option<&Grants> {
        let from_groups = self.from_groups.get(&user)?;
        // A clock that is behind the log must not bring lapsed roles back.
        let now = now.max(self.time);
        from_groups.confirmed_until.is_none_or(|until| until <= now).then_some(&from_groups.grants)
    }

    /// The roles that an administrator gave `user`, which do not lapse.
    pub fn permanent_grants(&self, user: UserId) -> Grants {
        let all = self.users.get(&user).cloned().unwrap_or_default();
        all.without(&self.group_grants(user))
    }

    /// The roles from `user`'s groups, whether or not they have lapsed.
    pub fn group_grants(&self, user: UserId) -> Grants {
        self.from_groups.get(&user).map(|roles| roles.grants.clone()).unwrap_or_default()
    }

    /// Whether someone with the roles `reader` may know that `person` exists. They may if the
    /// person has a role on one of their games, or is named in its history.
    pub fn is_known_to(&self, person: UserId, reader: &Grants) -> bool {
        let reads = |game| reader.allow(Permission::Read, game);
        let shares_a_game = |grants: &Arc<Grants>| !grants.seen_by(reader).is_empty();
        let mut games = self.acted_in.get(&person).into_iter().flatten();
        reads(None)
            || !reader.is_empty() && self.users.get(&person).is_some_and(shares_a_game)
            || games.any(|game| reads(Some(game)))
    }

    /// The approvals of every open change that have lapsed at `now`, and are not yet withdrawn.
    pub fn lapsed_approvals(&self, now: Instant) -> impl Iterator<Item = (ChangeId, UserId)> {
        self.changes.values().flat_map(move |change| {
            self.lapsed_approvers(change, now).map(|approver| (change.id, approver))
        })
    }

    /// `change` with only the approvals that count at `now`.
    pub fn without_lapsed_approvals(&self, change: &Change, now: Instant) -> Change {
        self.lapsed_approvers(change, now).fold(change.clone(), |change, approver| {
            change.with_grants_of(approver, &self.permanent_grants(approver))
        })
    }

    /// The approvers of `change` whose approvals have lapsed. A scheduled change has none: its
    /// approvals were counted when it was scheduled, and a launch must not fail because an approver
    /// is on holiday.
    fn lapsed_approvers(&self, change: &Change, now: Instant) -> impl Iterator<Item = UserId> {
        change.approvals.iter().copied().filter(move |&approver| {
            let Some(from_groups) = self.from_groups.get(&approver) else { return false };
            let last_good = from_groups.confirmed_until.unwrap_or(change.last_approved_at);
            if change.appointment.is_some() || now < last_good + APPROVAL_GRACE {
                return false;
            }
            let left = change.with_grants_of(approver, &self.permanent_grants(approver));
            left.approvals != change.approvals || left.sign_offs != change.sign_offs
        })
    }

    pub(super) fn note_creator(&mut self, user: UserId, creator: Actor) {
        let administers_all = |creator| {
            self.users.get(&creator).is_some_and(|held| held.allow(Permission::Administer, None))
        };
        if !creator.user().is_none_or(administers_all) {
            self.invited_for_one_game.insert(user);
        }
    }

    /// The actor and the game of an event, if it is the actor's first in that game. Call this
    /// before the event is applied, while what the event names still exists.
    pub(super) fn first_act_in_game(&self, recorded: &Recorded) -> Option<(UserId, Id)> {
        let user = recorded.entry.actor.user()?;
        let game = self.game_of(&recorded.event)?;
        let is_noted = self.acted_in.get(&user).is_some_and(|games| games.contains(game));
        (!is_noted).then(|| (user, game.clone()))
    }

    /// A role that an administrator takes away is no longer from a group if they give it back.
    pub(super) fn note_roles(&mut self, event: &RolesChanged) {
        let kept = Grants(&self.group_grants(event.user).0 & &event.grants.0);
        self.set_group_grants(event.user, kept.without(&event.made_permanent));
    }

    /// The log does not say who is in which group. So when a group loses a role, everyone who has
    /// that role from any group must have the provider confirm their groups again.
    pub(super) fn map_groups(&mut self, event: &GroupsMapped, now: Instant) {
        let withdrawn = self.groups.iter().fold(Grants::default(), |withdrawn, (group, before)| {
            let after = event.groups.get(group).cloned().unwrap_or_default();
            withdrawn.with(&before.without(&after))
        });
        for (user, mut roles) in self.from_groups.clone() {
            if !roles.grants.0.is_disjoint(&withdrawn.0) {
                roles.confirmed_until = roles.confirmed_until.map(|until| until.min(now));
                self.from_groups.insert(user, roles);
            }
        }
        self.groups = event.groups.clone().into();
    }

    pub(super) fn set_group_grants(&mut self, user: UserId, grants: Grants) {
        if grants.is_empty() {
            self.from_groups.remove(&user);
        } else {
            self.from_groups.entry(user).or_default().grants = grants;
        }
    }
}
