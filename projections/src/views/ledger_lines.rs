//! The lines behind a statement's figures.

use api::{LineFilter, LineView, Standing};
use manifests::kinds::store_key;
use num_traits::Zero;

use crate::charity::Ledger;
use crate::charity::exact::{Exact, in_full, whole};
use crate::charity::judging::Judged;
use crate::charity::superseding::store_of;

impl Ledger {
    /// The lines that pass `filter`, less the first `skipped`, each with its index among them.
    pub fn lines<'a>(
        &'a self,
        filter: &'a LineFilter,
        skipped: usize,
    ) -> impl Iterator<Item = (usize, LineView)> + 'a {
        let passing = self.judged().filter(|judged| passes(judged, filter)).enumerate();
        passing.skip(skipped).map(|(place, judged)| (place, self.line_view(&judged)))
    }

    fn line_view(&self, judged: &Judged) -> LineView {
        let (part, pledge) = match judged.standing {
            Standing::Counted => (judged.part(), self.pledge_of(judged).ok()),
            _ => (Exact::zero(), Some((Exact::zero(), None))),
        };
        LineView {
            report: judged.report.hash,
            filename: judged.report.filename.clone(),
            store: store_of(judged.report).into(),
            line: judged.line.clone(),
            standing: judged.standing,
            percent: in_full(&(part * whole(100)), 0),
            pledged: pledge.as_ref().map(|(amount, _)| in_full(amount, self.terms.places)),
            conversion: pledge.and_then(|(_, conversion)| conversion?.in_words()),
        }
    }
}

fn passes(Judged { report, line, standing, questions }: &Judged, filter: &LineFilter) -> bool {
    filter.store.as_ref().is_none_or(|store| store_key(store) == store_of(report))
        && filter.report.is_none_or(|hash| hash == report.hash)
        && filter.currency.as_ref().is_none_or(|currency| *currency == line.currency)
        && filter.day.is_none_or(|day| day == line.period.first)
        && filter.refund.is_none_or(|refund| refund == line.refund)
        && filter.standing.is_none_or(|wanted| wanted == *standing)
        && filter.question.is_none_or(|id| questions.iter().flatten().any(|asked| asked.id == id))
}
