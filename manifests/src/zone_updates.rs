//! What newer zone rules would do to windows that are already planned.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schedule::Plan;
use crate::time::{Civil, Instant, Span, ZoneName, ZoneRules};
use crate::{Catalogue, Edit, Extent, Ref};

/// A pinned zone whose rules have changed, so that coming windows would move.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ZoneUpdate {
    pub zone: ZoneName,
    /// For each manifest, the first window that would move. Soonest first.
    pub moves: Vec<Move>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Move {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub name: String,
    pub key: Civil,
    /// By the pinned rules.
    pub before: Extent,
    /// By the newer ones. Null if they leave it empty.
    pub after: Option<Extent>,
}

impl Catalogue {
    /// The pinned zones for which `source` has rules that move a window after `now`.
    pub fn zone_updates(
        &self,
        source: impl Fn(&ZoneName) -> Option<Arc<ZoneRules>>,
        now: Instant,
    ) -> Vec<ZoneUpdate> {
        let updates = self.zones().filter_map(|(zone, pinned)| {
            let newer = source(zone).filter(|newer| newer != pinned)?;
            let disputed = pinned.disagreements(&newer, Span::after(now));
            let zones = BTreeMap::from([(zone.clone(), newer)]);
            let adopted = self.edited(&Edit { zones, ..Edit::default() });
            let moves = self.sources_retimed(&adopted).into_iter().filter_map(|manifest| {
                let old = self.plan(manifest)?;
                let new = adopted.plan(manifest)?;
                let (key, before, after) =
                    disputed.iter().find_map(|span| first_move(&old, &new, *span))?;
                Some(Move {
                    reference: manifest.reference.clone(),
                    name: manifest.name.clone(),
                    key,
                    before,
                    after,
                })
            });
            let mut moves: Vec<_> = moves.collect();
            moves.sort_by_key(|moved| moved.before.start);
            (!moves.is_empty()).then(|| ZoneUpdate { zone: zone.clone(), moves })
        });
        updates.collect()
    }
}

/// The first window with an edge in `span` that `new` puts elsewhere. Several are tried, since some
/// stay where they are: an exact length carries an end across a change of rules, and a pattern that
/// matches every hour fills the same instants under any rules.
fn first_move(old: &Plan, new: &Plan, span: Span) -> Option<(Civil, Extent, Option<Extent>)> {
    const TRIES: usize = 3;
    let holds = |edge: Instant| (span.from..span.to).contains(&edge);
    let next = |after: Option<Instant>| {
        old.first_in(span, |extent| {
            after < Some(extent.start) && (holds(extent.start) || extent.end.is_some_and(holds))
        })
    };
    let windows = std::iter::successors(next(None), |last| next(Some(last.extent.start)));
    windows.take(TRIES).find_map(|window| {
        let start = window.extent.start;
        let day = TimeDelta::days(1);
        let near = new.windows(Span { from: start - day, to: start + day });
        let same_key = near.iter().find(|other| other.key == window.key).map(|other| other.extent);
        near.iter().all(|other| other.extent != window.extent).then_some((
            window.key,
            window.extent,
            same_key,
        ))
    })
}
