//! What belongs to a season, and which of it can be copied without the rest.

use std::collections::{BTreeMap, HashSet};

use super::{Choices, SeasonWindow};
use crate::kinds::{Rotation, TieIn};
use crate::schedule::Schedule;
use crate::time::Span;
use crate::{Catalogue, IdOf, Kind, Manifest, Ref};

pub struct Family<'a> {
    catalogue: &'a Catalogue,
    /// What belongs to the season, in the order of the refs, without the season itself.
    pub members: Vec<&'a Manifest>,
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
            choices.get(&member.reference).copied().unwrap_or(!is_a_partners)
        };
        let unticked = members.iter().copied().filter(|member| !is_ticked(member));
        let left_out = unticked.map(|member| &member.reference).collect();
        let mut family = Self { catalogue, members, left_out, obstacles: BTreeMap::new() };
        family.leave_out_dependants();
        family
    }

    pub fn leaves_out(&self, reference: &Ref) -> bool {
        self.left_out.contains(reference)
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

    fn is_copied(&self, reference: &Ref) -> bool {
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
        let has_windows = !self.catalogue.is_always_available(member);
        let needed = member.links().iter().find(|link| {
            let can_go = link.path.starts_with("/spec/slots/") || link.path == PASS && has_windows;
            self.leaves_out(&link.target) && !can_go
        })?;
        Some(format!("It needs {}, which is not copied.", self.catalogue.name_of(&needed.target)))
    }
}

/// Where a challenge names the pass that its XP counts towards.
pub const PASS: &str = "/spec/pass";

/// What belongs to a season: whatever refers to it or to another member, whatever takes turns in
/// its rotations, and the offers that are dated inside it. Items are shared and not copied.
fn members<'a>(
    catalogue: &'a Catalogue,
    season: &'a Manifest,
    season_window: &SeasonWindow,
) -> Vec<&'a Manifest> {
    const COPIED: [Kind; 5] =
        [Kind::BattlePass, Kind::Challenge, Kind::Event, Kind::Offer, Kind::Rotation];
    let is_dated_inside = |manifest: &Manifest| {
        matches!((manifest.kind(), &manifest.schedule), (Kind::Offer, Some(Schedule::Once(_))))
            && catalogue
                .first_window(manifest, Span::ALWAYS)
                .is_some_and(|window| season_window.extent.contains(window.extent.start))
    };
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
                || is_dated_inside(manifest)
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
