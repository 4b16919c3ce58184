//! The snapshot compiler.
//!
//! The same log must give the same bytes in every later version. New output is allowed only for a
//! kind, field or event that older logs cannot hold; anything else is a new `format`.
//!
//! | File | Does |
//! | --- | --- |
//! | `stock.rs` | Expands a release's windows for one day, once for all audiences. |
//! | `picking.rs` | Picks what one audience gets from that stock. |
//! | this one | Works out the rest of that audience's snapshot: its span, its stops and what is live. |
//! | `compiled.rs` | Writes what was picked, from pieces of text that the audiences share. |

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::TimeDelta;
use manifests::snapshot::{self, ListedWindow, Live, Snapshot};
use manifests::stop_message::{self, StopMessage, Switches};
use manifests::time::{Instant, Span};
use manifests::visibility::CatalogueAt;
use manifests::{Kind, Language, Ref, Viewpoint};

use crate::Environment;

mod compiled;
mod picking;
mod stock;
mod translations;

pub use compiled::Compiled;
use compiled::Picked;
use picking::ForEveryReader;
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
        let readers = ForEveryReader::new(&stock, &view);
        let outlook = stock.outlook;
        let today = day_of(at);
        let edges = readers.windows().flat_map(|(window, _)| window.times().edges());
        let valid =
            narrowed(today, at, edges.chain(view.reveals()).chain(view.override_edges(today)));
        let listed = Span { from: valid.from, to: outlook.to };
        let for_all = readers.pick(listed);
        let (targeted, for_some) = readers.pick_the_rest(listed, &for_all).unzip();
        let claims = readers.claims(&for_all, for_some.as_ref());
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
            rotating: picking::rotating(&stock, &for_all.manifests),
            claims,
            targeted,
            preview: None,
            manifests: BTreeMap::new(),
            windows: Vec::new(),
            stopped: view.named_as_stopped().iter().map(ToString::to_string).collect(),
        };
        frame.live = live(&mut frame, &stock, &for_all);
        Self::new(stock, &frame, for_all, for_some)
    }
}

impl Environment {
    /// The stops and the switches of this audience's snapshot, and the span around `at` in which they hold.
    pub fn stop_message(&self, at: Instant, viewpoint: &Viewpoint) -> (StopMessage, Span) {
        let view = self.seen_at(at, viewpoint);
        let stopped = view.stopped().iter().filter_map(|reference| self.catalogue.get(reference));
        let reveals = stopped.filter_map(|manifest| manifest.reveal_at);
        let named = view.named_as_stopped();
        let is_spared =
            |down: &&&Ref| self.catalogue.get(down).is_some_and(|down| view.could_show(down));
        let message = StopMessage {
            format: stop_message::FORMAT,
            game: self.id.game.clone(),
            environment: self.id.name.clone(),
            audience: viewpoint.clone(),
            epoch: self.epoch,
            log_position: self.log_position,
            stopped: named.iter().map(ToString::to_string).collect(),
            spared: named.iter().filter(is_spared).map(ToString::to_string).collect(),
            switches: self.switches_in(&view),
        };
        if !view.stops_depend_on_overrides() {
            return (message, narrowed(Span::ALWAYS, at, reveals));
        }
        let today = day_of(at);
        (message, narrowed(today, at, view.reveals().chain(view.override_edges(today))))
    }

    fn switches_in(&self, view: &CatalogueAt) -> Option<Switches> {
        let mut switches = view.switches().peekable();
        switches.peek()?;
        let runs = switches.flat_map(|switch| view.all_airings_from(switch, Span::ALWAYS));
        let runs = runs.map(|run| ListedWindow {
            reference: run.manifest.reference.to_string(),
            seed: run.window.seed(&run.manifest.reference),
            conditional: view.is_conditional(&run),
            rotation: None,
            window: run.window,
        });
        Some(Switches { release: self.release, runs: runs.collect() })
    }

    fn seen_at(&self, at: Instant, viewpoint: &Viewpoint) -> CatalogueAt<'_> {
        self.view(at).seen_from(viewpoint.clone())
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

fn day_of(at: Instant) -> Span {
    let from = snapshot::outlook(at).from;
    Span { from, to: from + TimeDelta::days(1) }
}

/// What is live at the start of `frame`. The frame is lent only the windows and the manifests that
/// bear on that, and is left without any.
fn live(frame: &mut Snapshot, stock: &Stock, for_all: &Picked) -> Live {
    for picked in &for_all.windows {
        let window = &stock.windows[picked.place as usize];
        let manifest = &for_all.manifests.version(window.entry, stock).manifest;
        if manifest.kind() == Kind::Season || window.times().extent.contains(frame.valid_from) {
            frame.windows.push(window.listing.listed(picked.is_conditional));
            if matches!(manifest.kind(), Kind::Gift | Kind::Theme) {
                frame.manifests.insert(manifest.reference.to_string(), manifest.delivered());
            }
        }
    }
    let live = frame.live_as_listed(frame.valid_from);
    frame.windows.clear();
    frame.manifests.clear();
    live
}
