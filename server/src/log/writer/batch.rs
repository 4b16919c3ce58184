//! The commands of one transaction: decided one after another on a copy of the state, and then
//! written together. A crash anywhere in here loses only what was never acknowledged.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use decisions::{Context, Refusal, decide};
use events::store::{self, Answered, Key};
use events::{Hash, Record};
use manifests::time::{Instant, tzdb};
use projections::State;
use projections::read_models::Rows;
use sqlx::PgConnection;

use super::job::{Answer, Job, Verdict};
use crate::log::{Failure, Outcome, Reply, SideRow, SideRows};
use crate::secret::random_bytes;

pub struct Batch {
    pub state: State,
    pub records: Vec<Record>,
    now: Instant,
    /// The state's epoch before the batch. Accepting a restore begins the next.
    first_epoch: u32,
    read_model_rows: Rows,
    hook: &'static dyn SideRows,
    side_rows: Vec<Box<dyn SideRow>>,
    /// What Postgres has stored for the batch's `Idempotency-Key`s.
    earlier_answers: HashMap<Key, Answered>,
    answers: HashMap<Key, Answered>,
}

impl Batch {
    pub fn new(
        state: State,
        now: Instant,
        hook: &'static dyn SideRows,
        earlier_answers: HashMap<Key, Answered>,
    ) -> Self {
        Self {
            now: state.next_time(now),
            first_epoch: state.epoch,
            state,
            records: Vec::new(),
            read_model_rows: Rows::default(),
            hook,
            side_rows: Vec::new(),
            earlier_answers,
            answers: HashMap::new(),
        }
    }

    /// Adds a command's events, or on any failure nothing at all.
    pub fn add(&mut self, job: &Job) -> Verdict {
        let request = &job.request;
        if request.token.is_some_and(|hash| !self.state.tokens.contains_key(&hash)) {
            return Err(Refusal::Revoked.into());
        }
        if let Some((key, digest)) = &request.idempotency
            && let Some(first) = self.answers.get(key).or(self.earlier_answers.get(key))
        {
            if first.request != *digest {
                return Err(Refusal::KeyReused.into());
            }
            return serde_json::from_str(&first.answer).map(Reply::Repeated).map_err(internal);
        }
        // One command's bug must not take down the only writer.
        let answer = catch_unwind(AssertUnwindSafe(|| self.carry_out(job)));
        let mut answer = answer.map_err(|_| Failure::Internal)??;
        if let Some(((key, digest), json)) = request.idempotency.clone().zip(answer.json.take()) {
            self.answers.insert(key, Answered { request: digest, answer: json });
        }
        Ok(Reply::First(answer))
    }

    fn carry_out(&mut self, Job { request, answer }: &Job) -> Result<Answer, Failure> {
        let actor = request.actor;
        let now = self.now;
        let before = Context { state: &self.state, actor, now, zones: tzdb::rules };
        let mut after = self.state.clone();
        let mut records = Vec::new();
        let mut events = Vec::new();
        let mut rows = Rows::default();
        for event in decide(before, &request.command)? {
            let record = after.seal(&event, actor, now, Hash(random_bytes()));
            // Folding what the bytes read back as, and not the event that they came from, means
            // that nothing is appended that a replay would read differently, or not at all.
            let recorded = record.open().map_err(internal)?;
            rows.note(&after, &recorded);
            after.fold(&recorded).map_err(internal)?;
            records.push(record);
            events.push(recorded);
        }
        let attachment = request.attachment.as_ref();
        let outcome = Outcome { before, after: &after, events: &events, attachment };
        let answer = answer(&outcome).ok_or_else(|| internal("its events give no answer"))?;
        let side_rows = self.hook.of(&outcome);

        self.side_rows.extend(side_rows);
        self.records.extend(records);
        self.read_model_rows.append(rows);
        self.state = after;
        Ok(answer)
    }

    pub async fn write(&self, db: &mut PgConnection) -> sqlx::Result<()> {
        if !self.records.is_empty() {
            store::append(db, &self.records, &self.state.tree).await?;
            self.read_model_rows.write(db).await?;
        }
        if self.state.epoch != self.first_epoch {
            store::begin_epoch(db, self.state.epoch).await?;
        }
        for row in &self.side_rows {
            row.write(db).await?;
        }
        store::keep_answers(db, &self.answers).await
    }
}

fn internal(error: impl std::fmt::Display) -> Failure {
    tracing::error!(%error, "a command could not be carried out");
    Failure::Internal
}
