//! Works out the many edits that one decision about a season or a selection leads to. Staff choose
//! among them, and they go into a change like any others.

use std::collections::BTreeMap;

use chrono::NaiveDateTime;
use serde_json::Value;

use crate::schedule::Zone;
use crate::time::Span;
use crate::{Catalogue, Edit, Extent, Finding, Manifest, Ref, read};

pub mod bulk;
mod extension;
mod family;
mod moves;
mod naming;
mod next_season;
mod series;
mod targeting;

pub use extension::extension;
pub use moves::{Retiming, WindowMove, retimings};
pub use next_season::{NextSeason, next_season};

/// One manifest that a plan would write.
#[derive(Debug, Clone)]
pub struct Suggestion {
    /// The manifest that this one is an edit or a copy of.
    pub source: Ref,
    pub manifest: Manifest,
    /// Whether the manifest is part of the plan: as staff chose, or else by default.
    pub chosen: bool,
    /// Whether the manifest cannot be chosen, because something that it needs is not. A note says
    /// what.
    pub is_blocked: bool,
    /// Sentences on what the plan does to the manifest that its schedule does not show.
    pub notes: Vec<String>,
}

/// What staff have ticked or unticked, by a suggestion's source.
pub type Choices = BTreeMap<Ref, bool>;

type Planned = Result<Vec<Suggestion>, Vec<Finding>>;

fn suggest(source: &Manifest, written: &Value, chosen: bool) -> Result<Suggestion, Vec<Finding>> {
    Ok(Suggestion {
        source: source.reference.clone(),
        manifest: read::manifest(written)?,
        chosen,
        is_blocked: false,
        notes: Vec::new(),
    })
}

/// What the chosen suggestions write.
pub fn chosen_edit(suggestions: &[Suggestion]) -> Edit {
    let chosen = suggestions.iter().filter(|suggestion| suggestion.chosen);
    Edit { put: chosen.map(|suggestion| suggestion.manifest.clone()).collect(), ..Edit::default() }
}

/// A season's window, which must end.
struct SeasonWindow<'a> {
    extent: Extent,
    zone: &'a Zone,
    start: NaiveDateTime,
    end: NaiveDateTime,
}

impl<'a> SeasonWindow<'a> {
    fn of(catalogue: &'a Catalogue, season: &'a Manifest) -> Result<Self, Vec<Finding>> {
        let found = || {
            let (start, end) = catalogue.plan(season)?.as_anchor()?.civil();
            let extent = catalogue.first_window(season, Span::ALWAYS)?.extent;
            Some(Self { extent, zone: catalogue.zone_of(season)?, start, end: end? })
        };
        let message = "this season has no end; give it one first";
        found().ok_or_else(|| vec![Finding::invalid("/schedule", message).about(&season.reference)])
    }
}

/// When the one window of `reference` starts, on its own clock.
fn start_of(catalogue: &Catalogue, reference: &Ref) -> Option<NaiveDateTime> {
    let (start, _) = catalogue.plan(catalogue.get(reference)?)?.as_anchor()?.civil();
    Some(start)
}
