//! The fold. The server, the time machine and an auditor's offline replay all call this one.

use std::sync::Arc;

use chrono::SubsecRound;
use events::access::Grants;
use events::{Actor, ChangeState, Entry, EnvironmentId, Event, Hash, Record, Recorded, UserId};
use manifests::time::{Instant, rfc3339};

use super::{Environment, State, Token};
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
        let (stream, version) = self.streams.place(event, self.size());
        Record::seal(event.encode(), salt, |data_hash| Entry {
            position: self.size(),
            time: self.next_time(now),
            stream,
            version,
            r#type: event.name().into(),
            schema: Event::SCHEMA,
            actor,
            data_hash,
        })
    }

    /// Folds in the next event. On an error the state is as it was.
    pub fn fold(&mut self, recorded: &Recorded) -> Result<(), Inconsistent> {
        let Recorded { entry, hash, event } = recorded;
        expect("position", &self.size(), &entry.position)?;
        let (stream, version) = self.streams.place(event, entry.position);
        expect("stream", &stream, &entry.stream)?;
        expect("stream version", &version, &entry.version)?;
        if entry.time < self.time {
            let time = rfc3339(entry.time);
            let last = rfc3339(self.time);
            return Err(Inconsistent(format!("its time, {time}, is before the last, {last}")));
        }
        let newcomer = self.newly_acting_in(recorded);
        self.apply(recorded)?;
        if let Some((user, game)) = newcomer {
            self.acted_in.entry(user).or_default().insert(game);
        }
        self.changes.extend(self.recounted(event).into_iter().map(|it| (it.id, Arc::new(it))));
        self.streams.advance(event, entry.position);
        self.tree.push(*hash);
        (self.time, self.last_hash) = (entry.time, Some(*hash));
        Ok(())
    }

    fn apply(&mut self, recorded: &Recorded) -> Result<(), Inconsistent> {
        let entry = &recorded.entry;
        match &recorded.event {
            Event::LogStarted(it) => {
                expect("log.started at position", &0, &entry.position)?;
                self.identity = Some(Arc::new(it.clone()));
                self.snapshot_keys = [it.snapshot_key.clone()].into();
            }
            Event::LogRestored(it) => self.begin_epoch(it.epoch, entry.position)?,
            Event::SnapshotKeysSet(it) => self.snapshot_keys = it.keys.clone().into(),
            Event::UserCreated(it) => {
                self.note_creator(it.user, entry.actor);
                self.users.insert(it.user, it.grants.clone().into());
            }
            Event::RolesChanged(it) => {
                self.set_grants(it.user, it.grants.clone())?;
                self.note_roles(it);
            }
            Event::GroupsChanged(it) => {
                self.set_grants(it.user, it.grants.clone())?;
                self.set_group_grants(it.user, it.from_groups.clone());
            }
            Event::GroupsConfirmed(it) => {
                let roles = self.from_groups.get_mut(&it.user);
                let roles = roles.ok_or_else(|| absent("a role from the groups of", it.user))?;
                roles.confirmed_until = Some(it.until);
            }
            Event::UserLinked(it) => drop(self.relink_until.remove(&it.user)),
            Event::RelinkAllowed(it) => drop(self.relink_until.insert(it.user, it.until)),
            Event::UserRecovered(_) => {}
            Event::UserErased(it) => {
                self.set_grants(it.user, Grants::default())?;
                self.from_groups.remove(&it.user);
                self.erased.insert(it.user);
            }
            Event::GroupsMapped(it) => self.map_groups(it, entry.time),
            Event::TokenIssued(it) => {
                let token = Token {
                    id: it.token,
                    name: it.name.clone(),
                    bearer: it.bearer.clone(),
                    issued_by: entry.actor,
                    issued_at: entry.time,
                    expires_at: it.expires_at,
                };
                self.tokens.insert(it.hash, token.into());
                self.tokens_issued += 1;
            }
            Event::TokenRevoked(it) => {
                let (&hash, _) = self.token(it.token).ok_or_else(|| absent("token", it.token))?;
                self.tokens.remove(&hash);
            }
            Event::GameCreated(it) => drop(self.games.insert(it.game.clone(), (*it.name).into())),
            Event::EnvironmentCreated(it) => {
                expect("stream version", &1, &entry.version)?;
                let created =
                    Environment::new(it.environment.clone(), it.approvals, entry.position);
                let created = Environment { epoch: self.epoch, ..created };
                self.environments.insert(it.environment.clone(), created.into());
            }
            Event::EnvironmentsOrdered(ordered) => {
                self.environment_order.insert(ordered.game.clone(), ordered.order.clone().into());
            }
            Event::ApprovalsSet(it) => {
                self.environment_mut(&it.environment)?.approvals = it.approvals;
            }
            Event::FreezeDeclared(it) => {
                let freezes = &mut self.environment_mut(&it.environment)?.freezes;
                freezes.retain(|_, earlier| earlier.end > entry.time);
                freezes.insert(it.freeze, it.terms.clone());
            }
            Event::FreezeLifted(it) => {
                let freezes = &mut self.environment_mut(&it.environment)?.freezes;
                freezes.remove(&it.freeze).ok_or_else(|| absent("freeze", it.freeze))?;
            }
            Event::ArtworkUploaded(it) => drop(self.artwork.insert((it.game.clone(), it.hash))),
            Event::ArtworkErased(it) => drop(self.artwork.remove(&(it.game.clone(), it.hash))),
            Event::WebhookAdded(it) => {
                self.webhooks.insert(it.webhook, it.subscription.clone().into());
            }
            Event::WebhookRemoved(it) => {
                self.webhooks.remove(&it.webhook).ok_or_else(|| absent("webhook", it.webhook))?;
            }
            Event::ChangeOpened(it) => {
                expect("change", &(self.changes_opened + 1), &it.change.0)?;
                self.step_change(recorded)?;
                self.changes_opened += 1;
            }
            Event::ChangeRevised(_)
            | Event::ChangeReopened(_)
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
            Event::StopPlaced(it) => {
                let environment = self.environment_mut(&it.environment)?;
                let stop =
                    super::Stop { reason: it.reason.clone(), by: entry.actor, at: entry.time };
                environment.stops.insert(it.reference.clone(), stop);
                environment.log_position = entry.position;
            }
            Event::StopLifted(it) => {
                let environment = self.environment_mut(&it.environment)?;
                environment
                    .stops
                    .remove(&it.reference)
                    .ok_or_else(|| absent("stop", &it.reference))?;
                environment.log_position = entry.position;
            }
            Event::ZonePinned(it) => {
                let staged = &mut self.environment_mut(&it.environment)?.staged;
                staged.zones.insert(it.zone.clone(), it.rules.clone());
            }
            Event::ManifestPublished(it) => {
                self.environment_mut(&it.environment)?.staged.put.push(it.manifest.clone());
            }
            Event::ManifestRetired(it) => {
                self.environment_mut(&it.environment)?.staged.remove.push(it.reference.clone());
            }
            Event::ReleasePublished(it) => {
                let environment = self.environment_mut(&it.environment)?;
                let mut released = environment.released(&environment.staged, entry.position);
                expect("release", &released.release, &it.release)?;
                self.changes.get(&it.change).inspect(|change| released.note_authors(change));
                self.step_change(recorded)?;
                self.environments.insert(it.environment.clone(), released.into());
            }
            Event::TermsSet(it) if !self.ledgers.contains_key(&it.drive) => {
                self.ledgers.insert(it.drive.clone(), Ledger::opened(it, entry.stream).into());
            }
            Event::TermsSet(_)
            | Event::ReportRecorded(_)
            | Event::ReportReadAgain(_)
            | Event::ReportDisputed(_)
            | Event::RateRecorded(_)
            | Event::Remitted(_)
            | Event::Decided(_)
            | Event::Reversed(_)
            | Event::SignedOff(_)
            | Event::FileErased(_) => {
                let ledger = recorded.event.drive().and_then(|drive| self.ledgers.get_mut(drive));
                let ledger = ledger.ok_or("it is of a drive that has no terms at that point");
                (ledger.and_then(|it| Arc::make_mut(it).apply(entry, &recorded.event)))
                    .map_err(|why| Inconsistent(why.into()))?;
            }
        }
        Ok(())
    }

    /// Every snapshot gets the new epoch, which game servers rank above any position of the old.
    fn begin_epoch(&mut self, epoch: u32, log_position: u64) -> Result<(), Inconsistent> {
        if epoch <= self.epoch {
            return Err(Inconsistent(format!("epoch {epoch} is not after {}", self.epoch)));
        }
        let renewed = |it: &Environment| Environment { epoch, log_position, ..it.clone() };
        self.environments =
            self.environments.values().map(|it| (it.id.clone(), Arc::new(renewed(it)))).collect();
        self.epoch = epoch;
        Ok(())
    }

    fn set_grants(&mut self, user: UserId, grants: Grants) -> Result<(), Inconsistent> {
        *self.users.get_mut(&user).ok_or_else(|| absent("user", user))? = grants.into();
        Ok(())
    }

    fn step_change(&mut self, recorded: &Recorded) -> Result<(), Inconsistent> {
        let change = self.change_after(recorded).ok_or_else(|| {
            Inconsistent("it is a step of a change that is not open at that point".into())
        })?;
        if change.state.is_open() {
            self.shelved.remove(&change.id);
            self.changes.insert(change.id, change.into());
        } else {
            if change.state != ChangeState::Published {
                self.shelved.insert(change.id, change.shelved().into());
            }
            self.changes.remove(&change.id);
        }
        Ok(())
    }

    fn environment_mut(&mut self, id: &EnvironmentId) -> Result<&mut Environment, Inconsistent> {
        self.environments.get_mut(id).map(Arc::make_mut).ok_or_else(|| absent("environment", id))
    }
}
