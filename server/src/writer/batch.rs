//! The orders of one transaction: decided one after another on a copy of the state, and then
//! written together. A crash anywhere in here loses only what was never acknowledged.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use events::store::{self, Answered, Key};
use events::{Event, Hash, Record, WebhookId};
use manifests::time::{Instant, tzdb};
use projections::State;
use projections::read_models::Rows;
use serde_json::Value;
use sqlx::PgConnection;

use super::{Failure, Order, Outcome, Reply, Unlogged, unlogged};
use crate::secret::random_bytes;
use crate::webhooks::{self, Message};
use decisions::{Context, Refusal, decide};

pub struct Batch<'a> {
    pub state: State,
    pub records: Vec<Record>,
    now: Instant,
    rows: Rows,
    events: Vec<(Event, Option<&'a Unlogged>)>,
    outbox: Vec<(WebhookId, Message)>,
    earlier_answers: HashMap<Key, Answered>,
    answers: HashMap<Key, Answered>,
}

impl<'a> Batch<'a> {
    pub fn new(state: State, now: Instant, earlier_answers: HashMap<Key, Answered>) -> Self {
        Self {
            now: state.next_time(now),
            state,
            records: Vec::new(),
            rows: Rows::default(),
            events: Vec::new(),
            outbox: Vec::new(),
            earlier_answers,
            answers: HashMap::new(),
        }
    }

    /// Adds an order's events, or on any failure nothing at all.
    pub fn add(&mut self, order: &'a Order) -> Result<Reply, Failure> {
        if order.token.is_some_and(|hash| !self.state.tokens.contains_key(&hash)) {
            return Err(Refusal::Revoked.into());
        }
        if let Some((key, request)) = &order.idempotency
            && let Some(first) = self.answers.get(key).or(self.earlier_answers.get(key))
        {
            if first.request != *request {
                return Err(Refusal::KeyReused.into());
            }
            let answer = serde_json::from_str(&first.answer).map_err(internal)?;
            return Ok(Reply { answer, repeated: true });
        }
        // One command's bug must not take down the only writer.
        let answer = catch_unwind(AssertUnwindSafe(|| self.carry_out(order)));
        let answer = answer.map_err(|_| Failure::Internal)??;
        if let Some((key, request)) = order.idempotency.clone() {
            self.answers.insert(key, Answered { request, answer: answer.to_string() });
        }
        Ok(Reply { answer, repeated: false })
    }

    fn carry_out(&mut self, order: &'a Order) -> Result<Value, Failure> {
        let actor = order.actor;
        let now = self.now;
        let before = Context { state: &self.state, actor, now, zones: tzdb::rules };
        let mut after = self.state.clone();
        let mut records = Vec::new();
        let mut events = Vec::new();
        let mut rows = Rows::default();
        for event in decide(before, &order.command)? {
            let record = after.seal(&event, actor, now, Hash(random_bytes()));
            // Folding what the bytes read back as, and not the event that they came from, means
            // that nothing is appended that a replay would read differently, or not at all.
            let recorded = record.open().map_err(internal)?;
            rows.note(&after, &recorded);
            after.fold(&recorded).map_err(internal)?;
            records.push(record);
            events.push(recorded);
        }
        let answer = (order.answer)(&Outcome { before, after: &after, events: &events });

        self.outbox
            .extend(events.iter().flat_map(|it| webhooks::announce(&self.state, &after, it)));
        self.events.extend(events.into_iter().map(|it| (it.event, order.unlogged.as_ref())));
        self.records.extend(records);
        self.rows.append(rows);
        self.state = after;
        Ok(answer)
    }

    pub async fn write(&self, db: &mut PgConnection) -> sqlx::Result<()> {
        if !self.records.is_empty() {
            store::append(db, &self.records, &self.state.tree).await?;
            self.rows.write(db).await?;
        }
        for (event, unlogged) in &self.events {
            unlogged::write(db, event, *unlogged).await?;
        }
        webhooks::store::enqueue(db, &self.outbox).await?;
        store::keep_answers(db, &self.answers).await
    }
}

fn internal(error: impl std::fmt::Display) -> Failure {
    tracing::error!(%error, "a command's events could not be folded");
    Failure::Internal
}
