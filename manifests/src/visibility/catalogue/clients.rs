//! What a game client may know. Whatever it is sent is public, so it gets only what its player can have
//! now, and none of the fields that tell of plans, of other players or of contracts.

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::CatalogueAt;
use crate::snapshot::ListedWindow;
use crate::visibility::resolve::Included;
use crate::visibility::source::Source;
use crate::visibility::{Reach, reach};
use crate::{Kind, Link, Manifest, Ref};

/// The fields of a manifest that a client gets. `translations` is read for its texts, and is then left
/// out.
const FIELDS: [&str; 8] =
    ["kind", "id", "name", "description", "translations", "tags", "params", "spec"];

impl<'a> CatalogueAt<'a> {
    /// What is `available`, and all that those refer to and that is available too.
    pub(super) fn included_for_a_client(
        &self,
        available: &[(&Ref, &'a Manifest)],
    ) -> Vec<Included<'a, &'a Manifest>> {
        let judge = &self.judge;
        let mut wanted: Vec<&Manifest> = available.iter().map(|(_, manifest)| *manifest).collect();
        let listed: HashSet<&Ref> = available.iter().map(|(reference, _)| *reference).collect();
        let mut followed = HashSet::default();
        // A season is also of the present in its pre-season and its review, which lie outside its window.
        let may_name = |named: &Ref| {
            listed.contains(named)
                || judge.is_available(named)
                || named.kind == Kind::Season && judge.is_under_way(named)
        };
        let mut included = Vec::with_capacity(wanted.len());
        while let Some(manifest) = wanted.pop() {
            let reference = &manifest.reference;
            let links = || self.catalogue().links(manifest).filter(|link| is_of_content(link));
            let mut altered = judge.overridden(manifest);
            if altered.is_none() && !links().all(|link| may_name(&link.target)) {
                altered = Some(manifest.delivered());
            }
            let mut follow = |named: &Ref| {
                if !listed.contains(named) && !followed.contains(named) && judge.is_available(named)
                {
                    followed.insert(named.clone());
                    wanted.extend(judge.source.find(named));
                }
            };
            match &mut altered {
                Some(values) => {
                    // Withholding a row moves those after it, whose translations go by their places.
                    crate::translations::settle(values, judge.asked.player.language.as_ref());
                    withhold(reference.kind, values, &may_name);
                    judge.source.links_in(reference.kind, values).iter().for_each(follow);
                }
                None => links().for_each(|link| follow(&link.target)),
            }
            included.push(Included { reference, entry: manifest, altered });
        }
        included
    }

    /// Leaves a running window only the phases that are running too, and nothing of its rotation.
    pub(super) fn withhold_from_window(&self, listed: &mut ListedWindow) {
        let utc_offset = self.judge.asked.player.utc_offset;
        listed.rotation = None;
        listed.window.slot = None;
        listed.window.phases.retain(|phase| {
            let edges = reach::edges_for(&phase.extent, utc_offset).into_iter().flatten();
            edges.for_each(|edge| self.judge.note_change_at(edge));
            reach::of_window(&phase.extent, self.at(), utc_offset) == Reach::Everyone
        });
    }
}

/// Whether the link is in a field that a client gets, and leads to what a player can have.
fn is_of_content(link: &Link) -> bool {
    link.path.starts_with("/spec/") && link.target.kind.is_content()
}

/// Takes from a delivered manifest what a client must not know.
///
/// A mention of what it `may_name` not goes too, if the manifest means the same without it. So the
/// items that something sells, costs or awards stay, and a config's value is never touched.
pub(super) fn withhold(kind: Kind, manifest: &mut Value, may_name: &dyn Fn(&Ref) -> bool) {
    let Some(fields) = manifest.as_object_mut() else { return };
    fields.retain(|field, _| FIELDS.contains(&field.as_str()));
    let Some(Value::Object(spec)) = fields.get_mut("spec") else { return };
    let names = |kind: Kind, id: &Value| {
        let id = id.as_str().and_then(|id| id.parse().ok());
        id.is_some_and(|id| may_name(&Ref { kind, id }))
    };
    // A ledger tells of rewards that were withdrawn, and only the rules need it.
    spec.remove(crate::payouts::LEDGER_FIELD);
    // No wildcard here, so that a new kind does not compile until someone has thought of its secrets.
    match kind {
        Kind::BattlePass | Kind::Dlc => {
            spec.retain(|field, id| field != "season" || names(Kind::Season, id));
        }
        Kind::Challenge => spec.retain(|field, id| field != "pass" || names(Kind::BattlePass, id)),
        Kind::CharityDrive => keep_only(spec, &["beneficiaries", "skus", "publicWording"]),
        Kind::Ladder => {
            spec.remove("fairWindow");
            retain_in(spec.get_mut("rewards"), |reward| names(Kind::Season, &reward["season"]));
            retain_in(spec.get_mut("seasonRanks"), |own| {
                retain_in(own.get_mut("seasons"), |id| names(Kind::Season, id));
                own["seasons"].get(0).is_some()
            });
        }
        Kind::LootTable => retain_in(spec.get_mut("entries"), |entry| {
            let is_named =
                names(Kind::Item, &entry["item"]) || names(Kind::LootTable, &entry["table"]);
            entry["weight"] != 0.0 && (is_named || entry["nothing"] == true)
        }),
        Kind::Playlist => retain_in(spec.get_mut("entries"), |entry| {
            entry["enabled"] != false && names(Kind::Mode, &entry["mode"])
        }),
        Kind::Gift => drop(spec.remove("codes")),
        Kind::Season => drop(spec.remove("balancePatchDay")),
        Kind::Theme => retain_in(spec.get_mut("items"), |id| names(Kind::Item, id)),
        Kind::TieIn => {
            keep_only(spec, &["partner", "items", "drive"]);
            spec.retain(|field, id| field != "drive" || names(Kind::CharityDrive, id));
            retain_in(spec.get_mut("items"), |id| names(Kind::Item, id));
        }
        Kind::Config
        | Kind::Event
        | Kind::GameFeature
        | Kind::Goal
        | Kind::Item
        | Kind::Mode
        | Kind::News
        | Kind::Offer
        | Kind::Retrospective
        | Kind::SignatureMode => {}
        // No player can have one of these, so none comes here.
        Kind::ConfigType
        | Kind::Experiment
        | Kind::Override
        | Kind::Rotation
        | Kind::Segment
        | Kind::Settings => spec.clear(),
    }
}

fn keep_only(spec: &mut Map<String, Value>, fields: &[&str]) {
    spec.retain(|field, _| fields.contains(&field.as_str()));
}

fn retain_in(list: Option<&mut Value>, keep: impl FnMut(&mut Value) -> bool) {
    if let Some(items) = list.and_then(Value::as_array_mut) {
        items.retain_mut(keep);
    }
}
