//! What belongs to a season, and which of it can be copied without the rest.

use std::collections::{BTreeMap, HashSet};

use super::targeting::{alters_others, is_to_a_target, targets};
use super::{Choices, SeasonWindow};
use crate::kinds::{Gift, Rotation, TieIn};
use crate::schedule::Schedule;
use crate::time::Span;
use crate::{Catalogue, IdOf, Kind, Manifest, Ref};

pub struct Family<'a> {
    catalogue: &'a Catalogue,
    /// What belongs to the season, in the order of the refs, without the season itself.
    pub members: Vec<&'a Manifest>,
    /// The overrides and experiments that take their dates from the season.
    seasonal: HashSet<&'a Ref>,
    /// The members that are not copied.
    left_out: HashSet<&'a Ref>,
    /// Why each blocked member cannot be copied, even if staff choose it.
    pub obstacles: BTreeMap<&'a Ref, String>,
}

impl<'a> Family<'a> {
    pub fn of(
        catalogue: &'a Catalogue,
        season: &'a Manifest,
        season_window: &SeasonWindow,
        choices: &Choices,
    ) -> Self {
        let members = members(catalogue, season, season_window);
        // Offers of licensed items are not copied by default, since a licence was agreed for its
        // own dates.
        let licensed = catalogue.of_kind::<TieIn>().flat_map(|(_, tie_in)| &tie_in.items);
        let licensed: HashSet<_> = licensed.map(IdOf::to_ref).collect();
        let is_ticked = |member: &Manifest| {
            let is_a_partners = member.kind() == Kind::Offer
                && member.links().iter().any(|link| licensed.contains(&link.target));
            // An experiment has had its answer, and players have read the news and know the codes. So
            // running those again is for staff to choose.
            let is_spent = matches!(member.kind(), Kind::Experiment | Kind::News)
                || Gift::needs_a_code(member.json());
            let is_usual = !is_a_partners && !is_spent;
            choices.get(&member.reference).copied().unwrap_or(is_usual)
        };
        let unticked = members.iter().copied().filter(|member| !is_ticked(member));
        let left_out = unticked.map(|member| &member.reference).collect();
        let is_seasonal = |member: &&Manifest| {
            let anchor = member.schedule.as_ref().and_then(Schedule::anchor);
            let is_in_the_family = |anchor: &Ref| {
                *anchor == season.reference
                    || members.binary_search_by(|other| other.reference.cmp(anchor)).is_ok()
            };
            let rotations = catalogue.rotations(member);
            alters_others(member)
                && (rotations.iter().any(|rotation| is_in_the_family(&rotation.reference))
                    || anchor.is_some_and(|(_, anchor)| is_in_the_family(anchor))
                    || is_dated_inside(catalogue, member, season_window))
        };
        let seasonal =
            members.iter().copied().filter(is_seasonal).map(|member| &member.reference).collect();
        let mut family =
            Self { catalogue, members, seasonal, left_out, obstacles: BTreeMap::new() };
        family.leave_out_dependants();
        family
    }

    pub fn leaves_out(&self, reference: &Ref) -> bool {
        self.left_out.contains(reference)
    }

    /// Whether the copy of the override or experiment `member` alters `target`, or the copy of that.
    /// What all seasons share is altered again only on the new season's dates. Otherwise the
    /// original still covers it.
    pub fn keeps_target(&self, member: &Manifest, target: &Ref) -> bool {
        self.is_copied(target)
            || self.seasonal.contains(&member.reference) && !self.leaves_out(target)
    }

    /// Leaves out each member that needs one that is left out. A member that staff unticked gets no
    /// obstacle, so that they can always tick it again.
    fn leave_out_dependants(&mut self) {
        loop {
            let copied = self.members.iter().copied();
            let copied = copied.filter(|member| !self.leaves_out(&member.reference));
            let blocked: Vec<_> =
                copied.filter_map(|member| Some((member, self.obstacle(member)?))).collect();
            if blocked.is_empty() {
                return;
            }
            for (member, why) in blocked {
                self.left_out.insert(&member.reference);
                self.obstacles.insert(&member.reference, why);
            }
        }
    }

    pub fn is_copied(&self, reference: &Ref) -> bool {
        !self.leaves_out(reference)
            && self.members.binary_search_by(|member| member.reference.cmp(reference)).is_ok()
    }

    fn obstacle(&self, member: &Manifest) -> Option<String> {
        let rotations = self.catalogue.rotations(member);
        // Outside a rotation, a manifest with no schedule is on the air at once and for good.
        if !rotations.iter().any(|rotation| self.is_copied(&rotation.reference))
            && let Some(rotation) = rotations.first()
        {
            return Some(format!("It takes its turns in {}, which is not copied.", rotation.name));
        }
        if let Some(Rotation { slots }) = member.spec_as() {
            let mut held = slots.iter().flatten().peekable();
            if held.peek().is_some() && held.all(|held| self.leaves_out(held)) {
                return Some("Nothing that takes turns in it is copied.".into());
            }
        }
        if targets(member).next().is_some()
            && !targets(member).any(|target| self.keeps_target(member, target))
        {
            return Some("Nothing that it alters is copied.".into());
        }
        let has_windows = !self.catalogue.is_always_available(member);
        let needed = member.links().iter().find(|link| {
            let can_go = link.path.starts_with("/spec/slots/")
                || is_to_a_target(member, link)
                || link.path == PASS && has_windows;
            self.leaves_out(&link.target) && !can_go
        })?;
        Some(format!("It needs {}, which is not copied.", self.catalogue.name_of(&needed.target)))
    }
}

/// Where a challenge names the pass that its XP counts towards.
pub const PASS: &str = "/spec/pass";

/// What belongs to a season: whatever refers to it or to another member, whatever takes turns in
/// its rotations, and the offers, overrides and experiments that are dated inside it. Items and
/// segments are shared and not copied.
fn members<'a>(
    catalogue: &'a Catalogue,
    season: &'a Manifest,
    season_window: &SeasonWindow,
) -> Vec<&'a Manifest> {
    const COPIED: &[Kind] = &[
        Kind::BattlePass,
        Kind::Challenge,
        Kind::Event,
        Kind::Experiment,
        Kind::Gift,
        Kind::Goal,
        Kind::News,
        Kind::Offer,
        Kind::Override,
        Kind::Rotation,
    ];
    let mut others: Vec<_> =
        catalogue.manifests().filter(|manifest| COPIED.contains(&manifest.kind())).collect();
    let mut family = Vec::new();
    let mut refs = HashSet::from([&season.reference]);
    loop {
        let belongs = |manifest: &Manifest| {
            let links = manifest.links().iter().filter(|_| manifest.kind() != Kind::Rotation);
            let named = links.map(|link| &link.target);
            let anchor =
                manifest.schedule.as_ref().and_then(Schedule::anchor).map(|(_, anchor)| anchor);
            let holders = catalogue.rotations(manifest).iter().map(|rotation| &rotation.reference);
            named.chain(anchor).chain(holders).any(|other| refs.contains(other))
                || is_dated_inside(catalogue, manifest, season_window)
        };
        let joining: Vec<_> = others.extract_if(.., |manifest| belongs(manifest)).collect();
        if joining.is_empty() {
            family.sort_by_key(|manifest: &&Manifest| &manifest.reference);
            return family;
        }
        refs.extend(joining.iter().map(|manifest| &manifest.reference));
        family.extend(joining);
    }
}

fn is_dated_inside(catalogue: &Catalogue, manifest: &Manifest, season: &SeasonWindow) -> bool {
    let first = || catalogue.first_window(manifest, Span::ALWAYS);
    (manifest.kind() == Kind::Offer || alters_others(manifest))
        && matches!(manifest.schedule, Some(Schedule::Once(_)))
        && first().is_some_and(|window| season.extent.contains(window.extent.start))
}
