//! Lost steps that took something away, and that a restore must not quietly give back.

use std::collections::BTreeMap;

use events::access::Grants;
use events::{ChangeAction, Command};
use manifests::counted;

use super::Loss;

/// One such step, as the command that takes it again.
pub struct Safeguard {
    pub words: String,
    pub command: Command,
}

impl Loss<'_> {
    /// Every lost safeguard but stops, revocations and keys, which the acceptance itself makes again.
    pub fn safeguards(&self) -> Vec<Safeguard> {
        let mut all = self.of_people();
        all.extend(self.of_groups());
        all.extend(self.of_reviews());
        all.extend(self.of_removals());
        all
    }

    fn of_people(&self) -> Vec<Safeguard> {
        let Self { shared, abandoned, restored, .. } = self;
        let present = shared.users.iter().filter(|(user, _)| !restored.erased.contains(*user));
        let again = present.filter_map(|(&user, before)| {
            if abandoned.erased.contains(&user) {
                return Some(Safeguard {
                    words: format!("the erasure of {user}"),
                    command: Command::Erase { user },
                });
            }
            let taken = before.without(abandoned.users.get(&user)?);
            let held = restored.users.get(&user)?;
            let grants = held.without(&taken);
            (grants != **held).then(|| Safeguard {
                words: format!("the taking of {} from {user}", counted(taken.0.len(), "role")),
                command: Command::SetGrants {
                    user,
                    grants,
                    seen: Some(Grants::clone(held)),
                    permanent: false,
                },
            })
        });
        again.collect()
    }

    fn of_groups(&self) -> Option<Safeguard> {
        let grants_of = |groups: &BTreeMap<String, Grants>, name: &str| {
            groups.get(name).cloned().unwrap_or_default()
        };
        let mut groups = BTreeMap::clone(&self.restored.groups);
        groups.retain(|name, grants| {
            let taken = grants_of(&self.shared.groups, name)
                .without(&grants_of(&self.abandoned.groups, name));
            *grants = grants.without(&taken);
            taken.is_empty() || !grants.is_empty()
        });
        (groups != *self.restored.groups).then(|| Safeguard {
            words: "the taking of roles from sign-on groups".into(),
            command: Command::MapGroups { groups, seen: None },
        })
    }

    fn of_reviews(&self) -> Vec<Safeguard> {
        let Self { shared, abandoned, restored, .. } = self;
        let raised = abandoned.environments.iter().filter_map(|(id, lost)| {
            let is_raised = lost.approvals > shared.environments.get(id)?.approvals
                && lost.approvals > restored.environments.get(id)?.approvals;
            is_raised.then(|| Safeguard {
                words: format!(
                    "the need for {} in {id}",
                    counted(u32::from(lost.approvals), "approval")
                ),
                command: Command::SetApprovals {
                    environment: id.clone(),
                    approvals: lost.approvals,
                },
            })
        });
        // The scheduled change was withdrawn, edited or put off, or was published and perhaps rolled back since.
        let called_off = shared.changes.iter().filter_map(|(&change, before)| {
            let appointment = before.appointment.as_ref()?;
            let stands_in = |state: &projections::State| {
                state
                    .changes
                    .get(&change)
                    .is_some_and(|open| open.appointment.as_ref() == Some(appointment))
            };
            (stands_in(restored) && !stands_in(abandoned)).then(|| Safeguard {
                words: format!("the end of the schedule of change {change}"),
                command: Command::OnChange { change, action: ChangeAction::Unschedule },
            })
        });
        raised.chain(called_off).collect()
    }

    fn of_removals(&self) -> Vec<Safeguard> {
        let Self { shared, abandoned, restored, .. } = self;
        let webhooks = (shared.webhooks.keys())
            .filter(|id| {
                !abandoned.webhooks.contains_key(*id) && restored.webhooks.contains_key(*id)
            })
            .map(|&id| Safeguard {
                words: format!("the removal of webhook {id}"),
                command: Command::RemoveWebhook(id),
            });
        let pictures = (shared.artwork.iter())
            .filter(|picture| {
                !abandoned.artwork.contains(*picture) && restored.artwork.contains(*picture)
            })
            .map(|(game, hash)| Safeguard {
                words: format!("the erasure of the picture {} of {game}", hash.short()),
                command: Command::EraseArtwork { game: game.clone(), hash: *hash },
            });
        webhooks.chain(pictures).collect()
    }
}
