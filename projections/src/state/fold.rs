//! The fold, which turns events into the state. The server, its previews of the past and an
//! auditor's offline replay all call the same one.

use std::sync::Arc;

use chrono::SubsecRound;
use events::access::Grants;
use events::{Actor, Entry, EnvironmentId, Event, Hash, Record, Recorded, UserId, drive_events};
use manifests::time::{Instant, rfc3339};

use super::streams::StreamPosition;
use super::{Environment, Run, State, Stop, Token};
use crate::charity::Ledger;

/// An event that cannot follow the ones before it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Inconsistent(String);

fn expect<T: PartialEq + std::fmt::Display>(
    what: &str,
    expected: &T,
    found: &T,
) -> Result<(), Inconsistent> {
    let mismatch = || Inconsistent(format!("expected {what} {expected}, found {found}"));
    (expected == found).then_some(()).ok_or_else(mismatch)
}

fn absent(what: &str, id: impl std::fmt::Display) -> Inconsistent {
    Inconsistent(format!("it names {what} {id}, which does not exist at that point"))
}

impl State {
    /// The time that the next event gets when the clock shows `now`: cut to the microseconds that
    /// an entry holds, and never before the last event's.
    pub fn next_time(&self, now: Instant) -> Instant {
        now.trunc_subsecs(6).max(self.time)
    }

    /// Wraps `event` as the next record of this log.
    pub fn seal(&self, event: &Event, actor: Actor, now: Instant, salt: Hash) -> Record {
        self.seal_encoded(event, event.encode(), actor, now, salt)
    }

    /// The same, for an event that has been encoded ahead as `data`.
    pub fn seal_encoded(
        &self,
        event: &Event,
        data: String,
        actor: Actor,
        now: Instant,
        salt: Hash,
    ) -> Record {
        let StreamPosition { stream, version } = self.streams.next_position(event, self.size());
        Record::seal(data, salt, |data_hash| Entry {
            position: self.size(),
            time: self.next_time(now),
            stream,
            version,
            r#type: event.name().into(),
            schema: event.schema(),
            actor,
            data_hash,
        })
    }

    /// Folds in the next event. On an error the state is as it was.
    pub fn fold(&mut self, recorded: &Recorded) -> Result<(), Inconsistent> {
        let Recorded { entry, hash, event } = recorded;
        expect("position", &self.size(), &entry.position)?;
        let StreamPosition { stream, version } = self.streams.next_position(event, entry.position);
        expect("stream", &stream, &entry.stream)?;
        expect("stream version", &version, &entry.version)?;
        if entry.time < self.time {
            let time = rfc3339(entry.time);
            let last = rfc3339(self.time);
            return Err(Inconsistent(format!("its time, {time}, is before the last, {last}")));
        }
        let newcomer = self.first_act_in_game(recorded);
        self.apply(recorded)?;
        if let Some((user, game)) = newcomer {
            self.acted_in.entry(user).or_default().insert(game);
        }
        self.changes
            .extend(self.recounted(event).into_iter().map(|change| (change.id, Arc::new(change))));
        self.streams.advance(event, entry.position);
        self.tree.push(*hash);
        self.time = entry.time;
        self.last_hash = Some(*hash);
        Ok(())
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    fn apply(&mut self, recorded: &Recorded) -> Result<(), Inconsistent> {
        let entry = &recorded.entry;
        match &recorded.event {
            Event::LogStarted(started) => {
                expect("log.started at position", &0, &entry.position)?;
                self.identity = Some(Arc::new(started.clone()));
                self.snapshot_keys = [started.snapshot_key.clone()].into();
            }
            Event::LogRestored(restored) => self.begin_epoch(restored.epoch, entry.position)?,
            Event::SnapshotKeysSet(set) => self.snapshot_keys = set.keys.clone().into(),
            Event::UserCreated(created) => {
                self.note_creator(created.user, entry.actor);
                self.users.insert(created.user, created.grants.clone().into());
            }
            Event::RolesChanged(changed) => {
                self.set_grants(changed.user, changed.grants.clone())?;
                self.note_roles(changed);
            }
            Event::GroupsChanged(changed) => {
                self.set_grants(changed.user, changed.grants.clone())?;
                self.set_group_grants(changed.user, changed.from_groups.clone());
            }
            Event::GroupsConfirmed(confirmed) => {
                let roles = self.from_groups.get_mut(&confirmed.user);
                let roles =
                    roles.ok_or_else(|| absent("a role from the groups of", confirmed.user))?;
                roles.confirmed_until = Some(confirmed.until);
            }
            Event::UserLinked(linked) => {
                self.relink_until.remove(&linked.user);
            }
            Event::RelinkAllowed(allowed) => {
                self.relink_until.insert(allowed.user, allowed.until);
            }
            Event::UserRecovered(_) => {}
            Event::UserErased(erased) => {
                self.set_grants(erased.user, Grants::default())?;
                self.from_groups.remove(&erased.user);
                self.relink_until.remove(&erased.user);
                self.erased.insert(erased.user);
            }
            Event::GroupsMapped(mapped) => self.map_groups(mapped, entry.time),
            Event::TokenIssued(issued) => {
                let token = Token {
                    id: issued.token,
                    name: issued.name.clone(),
                    bearer: issued.bearer.clone(),
                    issued_by: entry.actor,
                    issued_at: entry.time,
                    expires_at: issued.expires_at,
                };
                self.tokens.insert(issued.hash, token.into());
                self.tokens_issued += 1;
            }
            Event::TokenRevoked(revoked) => {
                let (&hash, _) =
                    self.token(revoked.token).ok_or_else(|| absent("token", revoked.token))?;
                self.tokens.remove(&hash);
            }
            Event::GameCreated(created) => {
                self.games.insert(created.game.clone(), (*created.name).into());
            }
            Event::EnvironmentCreated(created) => {
                expect("stream version", &1, &entry.version)?;
                let id = created.environment.clone();
                let mut environment =
                    Environment::new(id.clone(), created.approvals, entry.position);
                environment.epoch = self.epoch;
                self.environments.insert(id, environment.into());
            }
            Event::EnvironmentsOrdered(ordered) => {
                self.environment_order.insert(ordered.game.clone(), ordered.order.clone().into());
            }
            Event::ApprovalsSet(set) => {
                self.environment_mut(&set.environment)?.approvals = set.approvals;
            }
            Event::FreezeDeclared(declared) => {
                let freezes = &mut self.environment_mut(&declared.environment)?.freezes;
                freezes.retain(|_, earlier| earlier.end > entry.time);
                freezes.insert(declared.freeze, declared.terms.clone());
            }
            Event::FreezeLifted(lifted) => {
                let freezes = &mut self.environment_mut(&lifted.environment)?.freezes;
                freezes.remove(&lifted.freeze).ok_or_else(|| absent("freeze", lifted.freeze))?;
            }
            Event::ArtworkUploaded(uploaded) => {
                self.artwork.insert((uploaded.game.clone(), uploaded.hash));
            }
            Event::ArtworkErased(erased) => {
                self.artwork.remove(&(erased.game.clone(), erased.hash));
            }
            Event::WebhookAdded(added) => {
                self.webhooks.insert(added.webhook, added.subscription.clone().into());
            }
            Event::WebhookRemoved(removed) => {
                self.webhooks
                    .remove(&removed.webhook)
                    .ok_or_else(|| absent("webhook", removed.webhook))?;
            }
            Event::ChangeOpened(opened) => {
                expect("change", &(self.changes_opened + 1), &opened.change.0)?;
                self.step_change(recorded)?;
                self.changes_opened += 1;
            }
            Event::ChangeReopened(_) => {
                self.step_change(recorded)?;
                self.last_reopening = Some(entry.position);
            }
            Event::ChangeRevised(_)
            | Event::ChangeReturned(_)
            | Event::ChangeBlocked(_)
            | Event::ChangeSubmitted(_)
            | Event::ChangeApproved(_)
            | Event::ApprovalLapsed(_)
            | Event::ChangeScheduled(_)
            | Event::ChangeUnscheduled(_)
            | Event::ChangeSuspended(_)
            | Event::ChangeRejected(_)
            | Event::ChangeWithdrawn(_)
            | Event::ChangeCommented(_) => self.step_change(recorded)?,
            Event::StopPlaced(placed) => {
                let environment = self.environment_mut(&placed.environment)?;
                let stop = Stop { reason: placed.reason.clone(), by: entry.actor, at: entry.time };
                environment.stops.insert(placed.reference.clone(), stop);
                environment.log_position = entry.position;
            }
            Event::StopLifted(lifted) => {
                let environment = self.environment_mut(&lifted.environment)?;
                environment
                    .stops
                    .remove(&lifted.reference)
                    .ok_or_else(|| absent("stop", &lifted.reference))?;
                environment.log_position = entry.position;
            }
            Event::SwitchStarted(started) => {
                let environment = self.environment_mut(&started.environment)?;
                environment
                    .switch(&started.reference)
                    .ok_or_else(|| absent("switch", &started.reference))?;
                let at = started.since.unwrap_or(entry.time);
                let run = Run { reason: started.reason.clone(), by: entry.actor, at };
                environment.switches.insert(started.reference.clone(), run);
                environment.log_position = entry.position;
            }
            // The run may be gone already: a release that reschedules a switch drops its run.
            Event::SwitchEnded(ended) => {
                let environment = self.environment_mut(&ended.environment)?;
                environment.switches.remove(&ended.reference);
                environment.log_position = entry.position;
            }

            Event::ZonePinned(pinned) => {
                let staged = &mut self.environment_mut(&pinned.environment)?.staged;
                staged.zones.insert(pinned.zone.clone(), pinned.rules.clone());
            }
            Event::ManifestPublished(published) => {
                let staged = &mut self.environment_mut(&published.environment)?.staged;
                staged.put.push(published.manifest.clone());
            }
            Event::ManifestRetired(retired) => {
                let staged = &mut self.environment_mut(&retired.environment)?.staged;
                staged.remove.push(retired.reference.clone());
            }
            Event::ReleasePublished(published) => {
                let environment = self.environment_mut(&published.environment)?;
                environment.staged.ledgers.clone_from(&published.ledgers);
                let mut released = environment.released(&environment.staged, entry.position);
                let removed = environment.staged.remove.clone();
                expect("release", &released.release, &published.release)?;
                if let Some(change) = self.changes.get(&published.change) {
                    released.note_authors(change);
                }
                self.step_change(recorded)?;
                self.environments.insert(published.environment.clone(), released.into());
                self.forget_authors_of(&published.environment.game, removed);
            }
            Event::TermsSet(set) if !self.ledgers.contains_key(&set.drive) => {
                self.ledgers.insert(set.drive.clone(), Ledger::opened(set, entry.stream).into());
            }
            drive_events!() => self.step_ledger(recorded)?,
        }
        Ok(())
    }

    /// Every snapshot gets the new epoch, which game servers rank above any position of the old.
    fn begin_epoch(&mut self, epoch: u32, log_position: u64) -> Result<(), Inconsistent> {
        if epoch <= self.epoch {
            return Err(Inconsistent(format!("epoch {epoch} is not after {}", self.epoch)));
        }
        let renewed =
            |environment: &Environment| Environment { epoch, log_position, ..environment.clone() };
        self.environments = self
            .environments
            .values()
            .map(|environment| (environment.id.clone(), Arc::new(renewed(environment))))
            .collect();
        self.epoch = epoch;
        Ok(())
    }

    fn set_grants(&mut self, user: UserId, grants: Grants) -> Result<(), Inconsistent> {
        *self.users.get_mut(&user).ok_or_else(|| absent("user", user))? = grants.into();
        Ok(())
    }

    fn step_change(&mut self, recorded: &Recorded) -> Result<(), Inconsistent> {
        let change = self.change_after(recorded).ok_or_else(|| {
            Inconsistent("it is no step that its change can take at that point".into())
        })?;
        if change.state.is_open() {
            self.changes.insert(change.id, change.into());
        } else {
            self.changes.remove(&change.id);
        }
        Ok(())
    }

    fn step_ledger(
        &mut self,
        Recorded { entry, event, .. }: &Recorded,
    ) -> Result<(), Inconsistent> {
        let ledger =
            event.drive().and_then(|drive| self.ledgers.get_mut(drive)).ok_or_else(|| {
                Inconsistent("it is of a drive that has no terms at that point".into())
            })?;
        Arc::make_mut(ledger).apply(entry, event).map_err(|why| Inconsistent(why.into()))
    }

    fn environment_mut(&mut self, id: &EnvironmentId) -> Result<&mut Environment, Inconsistent> {
        self.environments.get_mut(id).map(Arc::make_mut).ok_or_else(|| absent("environment", id))
    }
}
