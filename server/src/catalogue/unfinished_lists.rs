//! Keeps a long list while someone reads its pages, so that each page does not work it out again.

use std::sync::{Arc, Mutex, PoisonError, Weak};

/// A list of windows may take tens of megabytes, so only a few are kept.
const MOST_KEPT: usize = 4;

/// Lists of `T` that were worked out from a state `S`, for a question `Q`.
pub struct UnfinishedLists<S, Q, T>(Mutex<Vec<Kept<S, Q, T>>>);

struct Kept<S, Q, T> {
    state: Weak<S>,
    question: Q,
    list: Vec<T>,
}

impl<S, Q: PartialEq, T> UnfinishedLists<S, Q, T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// Takes out the list that was kept for this very state and question.
    pub fn take(&self, state: &Arc<S>, question: &Q) -> Option<Vec<T>> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|kept| kept.state.strong_count() > 0);
        let place = all.iter().position(|kept| {
            kept.state.as_ptr() == Arc::as_ptr(state) && kept.question == *question
        })?;
        Some(all.remove(place).list)
    }

    /// Keeps a list for its next page, in place of the oldest if there is no room.
    pub fn keep(&self, state: &Arc<S>, question: Q, list: Vec<T>) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() == MOST_KEPT {
            all.remove(0);
        }
        all.push(Kept { state: Arc::downgrade(state), question, list });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_answers_only_its_own_state_and_question_and_the_oldest_makes_room() {
        let lists = UnfinishedLists::new();
        let state = Arc::new(());
        for question in 0..=MOST_KEPT {
            lists.keep(&state, question, vec![question]);
        }
        assert_eq!(lists.take(&Arc::new(()), &1), None);
        assert_eq!(lists.take(&state, &0), None);
        assert_eq!(lists.take(&state, &1), Some(vec![1]));
        assert_eq!(lists.take(&state, &1), None);
    }
}
