//! The ledger's arithmetic.

use std::collections::{BTreeMap, BTreeSet};

use events::charity::statement::{
    BeneficiaryDue, Booked, LedgerQuestion, LeftOut, Obstacle, ObstacleCode, PeriodTakings,
    ReportView, Standing, Statement, Sum,
};
use events::charity::{Line, Period, Report, Skipped};
use manifests::Digest;
use num_traits::{One, Signed, Zero};
use serde_json::json;

use super::Ledger;
use super::exact::{Exact, apportioned, at_least_zero, exact, in_full, percent, stated, step};
use super::judging::{Asked, Judged};
use super::superseding::{is_estimate, store_of};
use super::takings::{Tally, Unconverted};
use super::words::store_name;

/// What the lines come to.
#[derive(Default)]
struct Sums<'a> {
    pledged: Exact,
    total: Tally,
    by_store: BTreeMap<&'a str, Tally>,
    by_period: BTreeMap<Period, Tally>,
    by_currency: Unconverted,
    left_out: BTreeMap<Standing, u64>,
    questions: BTreeMap<Asked, (&'a Report, Unconverted)>,
    obstacles: BTreeSet<Obstacle>,
    /// The stores whose estimates count.
    estimated: BTreeSet<&'a str>,
}

#[derive(Default)]
struct Dues {
    beneficiaries: Vec<BeneficiaryDue>,
    remitted: Exact,
    outstanding: Exact,
}

impl Ledger {
    /// Works the statement out. A check that has no answer is a question if the drive `is_open`,
    /// and otherwise only a warning.
    pub(super) fn compute_statement(&self, is_open: bool) -> Statement {
        let terms = &self.terms;
        let mut sums = self.sums();
        let state = |amount: &Exact| stated(amount, terms.places);
        let raised = self.payable(&sums.pledged);
        let minimum = terms.minimum.map_or(Exact::zero(), |minimum| exact(minimum.0));
        let owed = self.payable(&sums.pledged.clone().max(minimum));
        let Dues { beneficiaries, remitted, outstanding } = self.dues(&owed, &mut sums.obstacles);
        let gaps = self.gaps().into_iter();
        sums.obstacles
            .extend(gaps.map(|message| Obstacle { code: ObstacleCode::Coverage, message }));
        let mut questions: Vec<_> = sums
            .questions
            .iter()
            .map(|(asked, (report, at_stake))| self.question(asked, report, at_stake))
            .chain(self.missing_regions())
            .collect();
        sums.obstacles.extend(undecided(&questions));
        let digest = self.digest(&state(&owed), &state(&remitted), is_complete(&sums.obstacles));

        let mut warnings = self.warnings();
        for check in self.checks() {
            if is_open || check.question.decision.is_some() {
                questions.push(check.question);
            } else {
                warnings.push(check.finding);
            }
        }
        sums.obstacles.extend(undecided(&questions));
        warnings.extend(sums.estimated.iter().map(|store| {
            let store = store_name(store);
            format!("Some figures of {store} are estimates, until its final report is recorded.")
        }));
        let mut reports: Vec<_> =
            self.all_reports().map(|report| self.report_view(report)).collect();
        reports.sort_by_key(|report| (report.store.clone(), report.covers));
        let mut rates = booked(&self.rates);
        let mut remittances = booked(&self.remittances);
        rates.sort_by_key(|rate| rate.entry.date);
        remittances.sort_by_key(|remittance| remittance.entry.date);
        let total = sums.total.stated(terms.places);
        let of_period = |(period, tally): (Period, Tally)| PeriodTakings {
            period,
            net: tally.net.as_ref().map(state),
        };
        Statement {
            drive: self.drive.clone(),
            terms: (**terms).clone(),
            currency: terms.currency.clone(),
            units: total.units,
            pledged: in_full(&sums.pledged, terms.places),
            raised: state(&raised),
            owed: state(&owed),
            remitted: state(&remitted),
            outstanding: state(&outstanding),
            overpaid: state(&(&remitted + &outstanding - &owed)),
            complete: is_complete(&sums.obstacles),
            digest,
            sign_off: self.sign_off,
            obstacles: sums.obstacles.into_iter().collect(),
            warnings,
            beneficiaries,
            by_currency: sums.by_currency.stated(),
            by_store: sums
                .by_store
                .iter()
                .map(|(store, tally)| (String::from(*store), tally.stated(terms.places)))
                .collect(),
            by_period: sums.by_period.into_iter().map(of_period).collect(),
            total,
            left_out: sums
                .left_out
                .into_iter()
                .map(|(reason, rows)| LeftOut { reason, rows })
                .collect(),
            questions,
            reports,
            rates,
            remittances,
        }
    }

    /// The digest that a sign-off is bound to. It covers the terms, the entries and the result, and
    /// no wording, so that messages can be improved.
    fn digest(&self, owed: &Sum, remitted: &Sum, complete: bool) -> Digest {
        let others = self.rates.keys().chain(self.remittances.keys()).chain(self.decisions.keys());
        let entries: BTreeSet<_> =
            self.reports.values().map(Digest::of_json).chain(others.copied()).collect();
        Digest::of_json(&json!({
            "drive": self.drive,
            "terms": self.terms,
            "entries": entries,
            "superseded": self.superseded,
            "owed": owed,
            "remitted": remitted,
            "complete": complete,
        }))
    }

    fn sums(&self) -> Sums<'_> {
        let mut sums = Sums::default();
        for (reason, rows) in self.all_reports().flat_map(|report| &report.contents.skipped) {
            let reason = match reason {
                Skipped::OtherSku => Standing::OtherSku,
                Skipped::KeyActivation => Standing::KeyActivation,
                Skipped::NotASale => Standing::NotASale,
            };
            *sums.left_out.entry(reason).or_default() += u64::from(*rows);
        }
        for (first, line) in self.summed_lines() {
            let report = first.report;
            let judged = Judged { line: &line, ..first };
            for asked in judged.questions.into_iter().flatten() {
                let (_, at_stake) =
                    sums.questions.entry(asked).or_insert((report, Unconverted::default()));
                at_stake.add(&line, &Exact::one());
            }
            if judged.standing != Standing::Counted {
                *sums.left_out.entry(judged.standing).or_default() += u64::from(line.rows);
                continue;
            }
            match self.pledge_of(&judged) {
                Ok((pledge, _)) => sums.pledged += pledge,
                Err(obstacle) => drop(sums.obstacles.insert(obstacle)),
            }
            let tally = self.tally(&judged);
            sums.total.add(&tally);
            sums.by_store.entry(store_of(report)).or_default().add(&tally);
            sums.by_period.entry(Period { times: None, ..line.period }).or_default().add(&tally);
            sums.by_currency.add(&line, &judged.part());
            sums.estimated.extend(is_estimate(report).then(|| store_of(report)));
        }
        sums
    }

    /// Sums the lines that are judged and converted alike. Adding decimals first leaves fewer sums
    /// of fractions, which are slow.
    fn summed_lines(&self) -> impl Iterator<Item = (Judged<'_>, Line)> {
        let mut sums = BTreeMap::<_, (Judged, Line)>::new();
        for judged in self.judged() {
            let line = judged.line;
            let verdict = (judged.report.hash, judged.standing, judged.questions);
            let amounts = (&line.currency, &line.paid_in, line.gross.is_some(), line.tax.is_some());
            sums.entry((verdict, line.period.first, line.period.last, line.refund, amounts))
                .and_modify(|(_, sum)| sum.absorb(line))
                .or_insert_with(|| (judged, line.clone()));
        }
        sums.into_values()
    }

    /// What is owed for `pledged`: no more than the cap, and rounded up. This is the only rounding.
    fn payable(&self, pledged: &Exact) -> Exact {
        let terms = &self.terms;
        let step = step(self.terms.places);
        let raised = at_least_zero(pledged.clone());
        let held = terms.cap.map(|cap| exact(cap.0)).filter(|cap| *cap < raised).unwrap_or(raised);
        (held / &step).ceil() * step
    }

    fn dues(&self, owed: &Exact, obstacles: &mut BTreeSet<Obstacle>) -> Dues {
        let terms = &self.terms;
        let step = step(self.terms.places);
        let mut sent = BTreeMap::<&str, Exact>::new();
        for remittance in self.remittances.values() {
            match self.conversion(None, &remittance.amount.currency, remittance.date) {
                Ok(by) => {
                    *sent.entry(&remittance.beneficiary).or_default() +=
                        exact(remittance.amount.amount.0) * by.exchange;
                }
                Err(from) => drop(obstacles.insert(self.lacks_rate(&from))),
            }
        }
        sent.values_mut().for_each(|sum| *sum = (&*sum / &step).floor() * &step);
        let shares: Vec<_> =
            terms.beneficiaries.iter().map(|beneficiary| percent(beneficiary.share.0)).collect();
        let mut dues = Dues::default();
        for (beneficiary, owed) in
            terms.beneficiaries.iter().zip(apportioned(owed, &shares, terms.places))
        {
            let remitted = sent.get(&*beneficiary.name).cloned().unwrap_or_default();
            let short = at_least_zero(&owed - &remitted);
            let [owed, remitted, outstanding] =
                [&owed, &remitted, &short].map(|amount| stated(amount, terms.places));
            let name = beneficiary.name.clone();
            // Too much to one charity does not make up for too little to another.
            obstacles.extend(short.is_positive().then(|| Obstacle {
                code: ObstacleCode::Outstanding,
                message: format!("{outstanding} {} is not yet remitted to {name}.", terms.currency),
            }));
            dues.outstanding += short;
            dues.beneficiaries.push(BeneficiaryDue {
                name,
                share: beneficiary.share,
                owed,
                remitted,
                outstanding,
            });
        }
        Dues { remitted: sent.into_values().sum(), ..dues }
    }

    fn question(&self, asked: &Asked, report: &Report, at_stake: &Unconverted) -> LedgerQuestion {
        let at_stake = at_stake.stated();
        LedgerQuestion {
            id: asked.id,
            report: report.hash,
            message: asked.doubt.asked_of(report),
            units: at_stake.values().fold(0, |sum: i64, takings| sum.saturating_add(takings.units)),
            net: at_stake.into_iter().map(|(currency, takings)| (currency, takings.net)).collect(),
            only_zero: false,
            only_all: false,
            read_again: false,
            decision: self.decision_on(&asked.id),
        }
    }

    pub fn report_view(&self, report: &Report) -> ReportView {
        let contents = &report.contents;
        let mut sums = BTreeMap::<_, Line>::new();
        for line in &contents.lines {
            sums.entry(&line.currency)
                .and_modify(|sum| sum.absorb(line))
                .or_insert_with(|| line.clone());
        }
        let mut by_currency = Unconverted::default();
        sums.values().for_each(|sum| by_currency.add(sum, &Exact::one()));
        ReportView {
            id: report.hash,
            filename: report.filename.clone(),
            format: contents.format,
            store: store_of(report).into(),
            account: report.account.clone(),
            region: report.region.clone(),
            covers: contents.covers,
            store_share: report.recipe.hints.store_share,
            checked: contents.checked,
            rows: contents.rows,
            by_currency: by_currency.stated(),
            payments: contents.payments.clone(),
            superseded_by: self
                .replacements(report)
                .iter()
                .map(|later| later.report.hash)
                .collect(),
            partly_superseded: self.is_superseded(report) && !self.is_wholly_superseded(report),
            counts_with: (self.all_reports())
                .filter(|other| self.count_together(report, other))
                .map(|other| other.hash)
                .collect(),
            estimate: is_estimate(report),
            erased: self.erased.contains(&report.hash),
        }
    }
}

fn is_complete(obstacles: &BTreeSet<Obstacle>) -> bool {
    obstacles.iter().all(|obstacle| obstacle.code == ObstacleCode::Outstanding)
}

fn undecided(questions: &[LedgerQuestion]) -> impl Iterator<Item = Obstacle> {
    let open = questions.iter().filter(|question| question.decision.is_none());
    open.map(|question| Obstacle {
        code: ObstacleCode::Decision,
        message: question.message.clone(),
    })
}

fn booked<T: Clone>(entries: &BTreeMap<Digest, T>) -> Vec<Booked<T>> {
    entries.iter().map(|(id, entry)| Booked { id: *id, entry: entry.clone() }).collect()
}
