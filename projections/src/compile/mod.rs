//! The snapshot compiler.
//!
//! The same log must give the same bytes in every later version. New output is allowed only for a
//! kind, field or event that older logs cannot hold; anything else is a new `format`.
//!
//! | File | Does |
//! | --- | --- |
//! | `stock.rs` | Expands a release's windows for one day, once for all audiences. |
//! | this one | Picks what one audience gets from that stock. |
//! | `compiled.rs` | Writes what was picked, from pieces of text that the audiences share. |

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::TimeDelta;
use manifests::snapshot::{self, Live, Snapshot};
use manifests::stop_message::{self, StopMessage};
use manifests::time::{Instant, Span};
use manifests::visibility::CatalogueAt;
use manifests::{Kind, Language, Viewpoint};

use crate::Environment;

mod compiled;
mod stock;
mod translations;

pub use compiled::Compiled;
use compiled::PickedWindow;
pub use stock::Stock;

/// What game servers get at `at`. Every instant of the result's span gives the same result.
pub fn compile(environment: &Environment, at: Instant, viewpoint: &Viewpoint) -> Snapshot {
    Compiled::alone(environment, at, viewpoint, None).to_snapshot()
}

impl Compiled {
    /// Compiles one snapshot, with a stock of its own.
    pub fn alone(
        environment: &Environment,
        at: Instant,
        viewpoint: &Viewpoint,
        language: Option<&Language>,
    ) -> Self {
        Self::from_stock(
            Stock::new(environment, at, None).into(),
            environment,
            at,
            viewpoint,
            language,
        )
    }

    /// `stock` must be that of `environment` at `at`: see [`Stock::is_for`].
    pub fn from_stock(
        stock: Arc<Stock>,
        environment: &Environment,
        at: Instant,
        viewpoint: &Viewpoint,
        language: Option<&Language>,
    ) -> Self {
        let view = environment.seen_at(at, viewpoint);
        let shows: Vec<_> = stock.entries.iter().map(|entry| view.shows(&entry.manifest)).collect();
        let mut scheduled: Vec<_> = stock.windows.iter().zip(0..).collect();
        scheduled.retain(|(window, _)| {
            shows[window.entry] && window.rotation.is_none_or(|rotation| shows[rotation])
        });

        let outlook = stock.outlook;
        let today = Span { from: outlook.from, to: outlook.from + TimeDelta::days(1) };
        let edges = scheduled.iter().flat_map(|(window, _)| window.times().edges());
        let valid = narrowed(today, at, edges.chain(view.reveals()));
        scheduled.retain(|(window, _)| {
            window.times().overlaps(Span { from: valid.from, to: outlook.to })
        });

        let held = held_entries(&stock, &shows, scheduled.iter().map(|(window, _)| window.entry));
        let pick = |&(window, place)| PickedWindow {
            place,
            is_conditional: view.is_conditional(&stock.airing(window)),
        };
        let windows: Vec<_> = scheduled.iter().map(pick).collect();
        let entries = held.iter().map(|&place| &stock.entries[place as usize]);
        let rotating = entries.filter(|entry| entry.is_rotating);
        let mut frame = Snapshot {
            format: snapshot::FORMAT,
            game: environment.id.game.clone(),
            environment: environment.id.name.clone(),
            audience: viewpoint.clone(),
            language: language.cloned(),
            release: environment.release,
            epoch: environment.epoch,
            log_position: environment.log_position,
            valid_from: valid.from,
            valid_until: valid.to,
            horizon: outlook.to,
            live: Live::default(),
            rotating: rotating.map(|entry| entry.manifest.reference.to_string()).collect(),
            manifests: BTreeMap::new(),
            windows: Vec::new(),
            stopped: stopped_refs(&view),
        };
        frame.live = live(&mut frame, &stock, &windows);
        Self::new(stock, &frame, held, windows)
    }
}

impl Environment {
    /// The `stopped` of this audience's snapshot, and the span around `at` in which it holds.
    pub fn stop_message(&self, at: Instant, viewpoint: &Viewpoint) -> (StopMessage, Span) {
        let view = self.seen_at(at, viewpoint);
        let stopped = view.stopped().iter().filter_map(|reference| self.catalogue.get(reference));
        let reveals = stopped.filter_map(|manifest| manifest.reveal_at);
        let message = StopMessage {
            format: stop_message::FORMAT,
            game: self.id.game.clone(),
            environment: self.id.name.clone(),
            audience: viewpoint.clone(),
            epoch: self.epoch,
            log_position: self.log_position,
            stopped: stopped_refs(&view),
        };
        (message, narrowed(Span::ALWAYS, at, reveals))
    }

    fn seen_at(&self, at: Instant, viewpoint: &Viewpoint) -> CatalogueAt<'_> {
        CatalogueAt::new(&self.catalogue, at)
            .with_stops(self.stops.keys())
            .seen_from(viewpoint.clone())
    }
}

/// The part of `span` between the two `boundaries` on either side of `at`.
fn narrowed(span: Span, at: Instant, boundaries: impl Iterator<Item = Instant>) -> Span {
    boundaries.fold(span, |Span { from, to }, boundary| {
        if boundary <= at {
            Span { from: from.max(boundary), to }
        } else {
            Span { from, to: to.min(boundary) }
        }
    })
}

fn stopped_refs(view: &CatalogueAt) -> Vec<String> {
    let stopped = view.stopped().iter().filter_map(|reference| view.catalogue().get(reference));
    let named = stopped.filter(|manifest| view.may_name(manifest));
    named.map(|manifest| manifest.reference.to_string()).collect()
}

/// The places of the entries that a snapshot holds: what is always available, what is `scheduled`,
/// and all that those refer to, as far as each shows.
fn held_entries(stock: &Stock, shows: &[bool], scheduled: impl Iterator<Item = usize>) -> Vec<u32> {
    let always = (0..shows.len()).filter(|&place| stock.entries[place].is_always_available);
    let mut wanted: Vec<_> = always.chain(scheduled).collect();
    let mut is_held = vec![false; shows.len()];
    while let Some(place) = wanted.pop() {
        if shows[place] && !std::mem::replace(&mut is_held[place], true) {
            wanted.extend(&stock.entries[place].links);
        }
    }
    (0..).zip(is_held).filter_map(|(place, is_held)| is_held.then_some(place)).collect()
}

/// What is live at the start of `frame`. The frame is lent only the windows and the manifests that
/// bear on that, and is left without any.
fn live(frame: &mut Snapshot, stock: &Stock, windows: &[PickedWindow]) -> Live {
    for picked in windows {
        let window = &stock.windows[picked.place as usize];
        let manifest = &stock.entries[window.entry].manifest;
        if manifest.kind() == Kind::Season || window.times().extent.contains(frame.valid_from) {
            frame.windows.push(window.listing.listed(picked.is_conditional));
            if manifest.kind() == Kind::Theme {
                frame.manifests.insert(manifest.reference.to_string(), manifest.delivered());
            }
        }
    }
    let live = frame.live_as_listed(frame.valid_from);
    frame.windows.clear();
    frame.manifests.clear();
    live
}
