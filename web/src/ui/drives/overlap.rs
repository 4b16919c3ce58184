//! The choice for a report whose days are already in others: it adds to them, or replaces them.

use api::{ReportOptions, ReportReading};
use leptos::prelude::*;
use manifests::listed;

use crate::ui::parts::Tick;

#[derive(Clone, Copy, PartialEq)]
enum OverlapChoice {
    Add,
    Supersede,
}

#[derive(Clone, Copy, Default)]
pub struct Overlap(RwSignal<Option<OverlapChoice>>);

impl Overlap {
    pub fn clear(self) {
        self.0.set(None);
    }

    pub fn is_chosen(self) -> bool {
        self.0.read().is_some()
    }

    pub fn applied_to(self, options: ReportOptions) -> ReportOptions {
        let supersedes = self.is(OverlapChoice::Supersede);
        ReportOptions {
            add: Some(self.is(OverlapChoice::Add)),
            supersede: Some(supersedes),
            replaces: options.replaces.filter(|_| supersedes),
            ..options
        }
    }

    /// The checkboxes for the choice. `is_upload` is true for an uploaded file, which has to
    /// supersede itself if it is already recorded.
    pub fn ticks(self, reading: Memo<Option<ReportReading>>, is_upload: bool) -> AnyView {
        let is = move |test: fn(&ReportReading) -> bool| reading.read().as_ref().is_some_and(test);
        let overlaps = move || is(|reading| !reading.overlaps.is_empty());
        let repeats = move || is_upload && is(|reading| reading.duplicate);
        let tick = move |choice, label: &'static str| {
            let checked = Signal::derive(move || self.is(choice));
            view! { <Tick label checked on_change=move |on: bool| self.0.set(on.then_some(choice)) /> }
        };
        view! {
            <Show when=move || overlaps() || self.is(OverlapChoice::Add)>{tick(OverlapChoice::Add, "It adds to what is recorded")}</Show>
            <Show when=move || overlaps() || repeats() || self.is(OverlapChoice::Supersede)>{tick(OverlapChoice::Supersede, "It supersedes what is recorded")}</Show>
        }
        .into_any()
    }

    fn is(self, choice: OverlapChoice) -> bool {
        self.0.get() == Some(choice)
    }
}

/// A sentence that says what would be owed after each choice. `None` once the user has chosen.
pub fn outcomes(reading: &ReportReading) -> Option<String> {
    let added = reading.owed_if_added.as_ref()?;
    let replaced = reading.statement.as_ref()?;
    let earlier = listed(reading.overlaps.iter().map(|report| &report.filename), "and");
    let currency = &replaced.currency;
    Some(format!(
        "If it adds to {earlier}, as corrections do, {added} {currency} is owed. If it supersedes those days, {} {currency} is.",
        replaced.owed
    ))
}
