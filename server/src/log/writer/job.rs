//! A request as the writer holds it. Requests with answers of many types share one queue, so the
//! type is erased here and restored by the caller.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;
use tokio::sync::oneshot;

use super::rehearsal::Rehearsal;
use crate::log::{Failure, Outcome, Reply, WriteRequest};

pub type Verdict = Result<Reply<Answer>, Failure>;

type Answerer = Arc<dyn Fn(&Outcome) -> Option<Answer> + Send + Sync>;

#[derive(Clone)]
pub struct Job {
    pub request: Arc<WriteRequest>,
    pub answer: Answerer,
    /// Without one, all of the command's work is done in the lock.
    pub rehearsal: Option<Arc<Rehearsal>>,
}

pub struct Answer {
    value: Box<dyn Any + Send>,
    /// The answer as it is stored for a repeat. Only a request with an `Idempotency-Key` has it.
    pub json: Option<String>,
}

/// A job, and where its caller waits.
pub struct Queued {
    pub job: Job,
    pub reply: oneshot::Sender<Verdict>,
}

impl Job {
    pub fn new<A: Serialize + Send + 'static>(
        request: WriteRequest,
        answer: impl Fn(&Outcome) -> Option<A> + Send + Sync + 'static,
    ) -> Self {
        let has_key = request.idempotency.is_some();
        let answer = move |outcome: &Outcome| {
            let value = answer(outcome)?;
            let json = has_key.then(|| serde_json::to_string(&value)).transpose().ok()?;
            Some(Answer { value: Box::new(value), json })
        };
        Self { request: request.into(), answer: Arc::new(answer), rehearsal: None }
    }
}

impl Answer {
    pub fn downcast<A: 'static>(self) -> Option<A> {
        self.value.downcast().ok().map(|answer| *answer)
    }
}

impl Queued {
    pub fn finish(self, verdict: Verdict) {
        // A client that has hung up changes nothing.
        let _ = self.reply.send(verdict);
    }
}
