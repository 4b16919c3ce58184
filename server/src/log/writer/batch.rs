//! The commands of one transaction: decided one after another on a copy of the state, and then
//! written together. A crash anywhere in here loses only what was never acknowledged.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use decisions::{Context, Refusal, Work, decide};
use events::store::{self, Answered, Key};
use events::{Hash, Record, Recorded, Tree};
use manifests::time::{Instant, tzdb};
use projections::State;
use projections::read_models::Rows;
use sqlx::PgConnection;

use super::job::{Answer, Job, Verdict};
use super::rehearsal::Encoded;
use super::right_of_way;
use crate::log::{Failure, Outcome, Reply, SideRow, SideRows};
use crate::secret::random_bytes;

/// The most events, or rows of one read model, that are written in one statement.
const SLICE: usize = 500;

/// Whether a batch was written whole.
#[derive(PartialEq)]
pub enum Writing {
    Done,
    /// A stop is waiting, so the transaction is to be rolled back.
    GaveWay,
}

pub struct Batch {
    pub state: State,
    pub records: Vec<Record>,
    /// How many of the records each job has added.
    pub shares: Vec<usize>,
    now: Instant,
    /// The state's epoch before the batch. Accepting a restore begins the next.
    first_epoch: u32,
    /// The tree before the batch.
    first_tree: Tree,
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
            first_tree: state.tree.clone(),
            state,
            records: Vec::new(),
            shares: Vec::new(),
            read_model_rows: Rows::default(),
            hook,
            side_rows: Vec::new(),
            earlier_answers,
            answers: HashMap::new(),
        }
    }

    /// Adds a command's events, or on any failure nothing at all.
    pub fn add(&mut self, job: &Job) -> Verdict {
        let before = self.records.len();
        let verdict = self.repeat_or_carry_out(job);
        self.shares.push(self.records.len() - before);
        verdict
    }

    fn repeat_or_carry_out(&mut self, job: &Job) -> Verdict {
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

    fn carry_out(&mut self, Job { request, answer, rehearsal }: &Job) -> Result<Answer, Failure> {
        let actor = request.actor;
        let now = self.now;
        let work = rehearsal.as_ref().map_or(Work::Whole, |rehearsal| rehearsal.work());
        let before = Context { state: &self.state, actor, now, zones: tzdb::rules, work };
        let mut after = self.state.clone();
        let mut records = Vec::new();
        let mut events = Vec::new();
        let mut rows = Rows::default();
        for (index, event) in decide(before, &request.command)?.into_iter().enumerate() {
            let rehearsed =
                rehearsal.as_ref().and_then(|rehearsal| rehearsal.encoding_of(index, &event));
            let Encoded { data, read_back, .. } =
                rehearsed.map_or_else(|| Encoded::new(event), Ok).map_err(internal)?;
            let record = after.seal_encoded(&read_back, data, actor, now, Hash(random_bytes()));
            let entry = serde_json::from_str(&record.entry).map_err(internal)?;
            let recorded = Recorded { entry, hash: record.hash, event: read_back };
            rows.note(&after, &recorded);
            after.fold(&recorded).map_err(internal)?;
            records.push(record);
            events.push(recorded);
        }
        let attachment = request.attachment.as_ref();
        let before = Context { work: Work::Whole, ..before };
        let outcome = Outcome { before, after: &after, events: &events, attachment };
        let answer = answer(&outcome).ok_or_else(|| internal("its events give no answer"))?;
        let side_rows = self.hook.of(&outcome);

        self.side_rows.extend(side_rows);
        self.records.extend(records);
        self.read_model_rows.append(rows);
        self.state = after;
        Ok(answer)
    }

    /// A large batch is written in slices. If it `may_give_way`, it asks before each whether a stop is waiting.
    pub async fn write(
        &mut self,
        db: &mut PgConnection,
        may_give_way: bool,
    ) -> sqlx::Result<Writing> {
        let asks = may_give_way && self.records.len() > SLICE;
        let mut tree = self.first_tree.clone();
        for records in self.records.chunks(SLICE) {
            if asks && right_of_way::is_claimed(db).await? {
                return Ok(Writing::GaveWay);
            }
            records.iter().for_each(|record| tree.push(record.hash));
            store::append(db, records, &tree).await?;
        }
        while let Some(rows) = self.read_model_rows.take_slice(SLICE) {
            if asks && right_of_way::is_claimed(db).await? {
                return Ok(Writing::GaveWay);
            }
            rows.write(db).await?;
        }
        if self.state.epoch != self.first_epoch {
            store::begin_epoch(db, self.state.epoch).await?;
        }
        for row in &self.side_rows {
            row.write(db).await?;
        }
        store::keep_answers(db, &self.answers).await?;
        Ok(Writing::Done)
    }
}

fn internal(error: impl std::fmt::Display) -> Failure {
    tracing::error!(%error, "a command could not be carried out");
    Failure::Internal
}
