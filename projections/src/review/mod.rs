//! Groups the manifests of a change by what changed, so that thousands can be reviewed as a table.

mod observations;
mod patterns;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use api::{ChangeGroup, EditedField, GroupEffect, GroupRow, MovedNumber, Totals};
use manifests::{Catalogue, Digest, Kind, Manifest, Ref};

use self::observations::{Observation, Reading, field_of};
use self::patterns::Departure;

/// The manifests of one kind that are all added, all removed, or all edited in the same fields.
pub struct Group<'a> {
    kind: Kind,
    effect: GroupEffect,
    fields: BTreeSet<String>,
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    reference: &'a Ref,
    before: Option<&'a Manifest>,
    after: Option<&'a Manifest>,
}

/// Groups `entries`. Removals come first and then the smallest groups, since an edit that is like
/// no other is the one to read. An entry that changes nothing is left out.
pub fn groups<'a>(
    entries: impl Iterator<Item = (&'a Ref, Option<&'a Manifest>)>,
    published: &'a Catalogue,
) -> Vec<Group<'a>> {
    let mut sorted: BTreeMap<_, Vec<Member>> = BTreeMap::new();
    for (reference, after) in entries {
        let before = published.get(reference);
        let (effect, fields) = match (before, after) {
            _ if before == after => continue,
            (None, _) => (GroupEffect::Added, BTreeSet::new()),
            (_, None) => (GroupEffect::Removed, BTreeSet::new()),
            _ => {
                let diff = manifests::diff(reference, before, after);
                (GroupEffect::Edited, diff.iter().map(|edit| field_of(&edit.path)).collect())
            }
        };
        let members = sorted.entry((effect, reference.kind, fields)).or_default();
        members.push(Member { reference, before, after });
    }
    let mut groups: Vec<_> = sorted
        .into_iter()
        .map(|((effect, kind, fields), members)| Group { kind, effect, fields, members })
        .collect();
    groups.sort_by_key(|group| (group.effect != GroupEffect::Removed, group.members.len()));
    groups
}

impl Group<'_> {
    /// A name that stays the same for as long as the change has such a group.
    pub fn id(&self) -> String {
        Digest::of_json(&(self.kind, self.effect, &self.fields)).to_string()
    }

    /// The whole group summed up, with the rows at the places of `page`. It has no `next`.
    pub fn view(&self, page: Range<usize>) -> ChangeGroup {
        let observed: Vec<_> = self.members.iter().map(Member::observations).collect();
        let departures = patterns::departures(&observed);
        let mut order: Vec<_> = (0..self.members.len()).collect();
        order.sort_by(|one, other| departures[*other].compare(&departures[*one]));
        let shown: Vec<_> = order.into_iter().skip(page.start).take(page.len()).collect();
        let members = || shown.iter().map(|place| &self.members[*place]);
        let row = |place: &usize| self.members[*place].row(&observed[*place], &departures[*place]);

        let count = self.members.len();
        let remove = if self.effect == GroupEffect::Removed { count } else { 0 };
        ChangeGroup {
            id: self.id(),
            kind: self.kind,
            effect: self.effect,
            fields: self.edited_fields(&observed),
            totals: Totals { put: count - remove, remove, earlier: page.start.min(count) },
            unusual: departures.iter().filter(|departure| departure.is_unusual()).count(),
            rows: shown.iter().map(row).collect(),
            diff: members()
                .flat_map(|member| manifests::diff(member.reference, member.before, member.after))
                .collect(),
            put: members().filter_map(|member| member.after.cloned()).collect(),
            next: None,
        }
    }

    fn edited_fields(&self, observed: &[Vec<Observation>]) -> Vec<EditedField> {
        let mut ranges: BTreeMap<&str, [f64; 2]> = BTreeMap::new();
        for observation in observed.iter().flatten() {
            if let Some(percent) = observation.reading.percent() {
                let [least, most] = ranges.entry(&observation.field).or_insert([percent; 2]);
                *least = least.min(percent);
                *most = most.max(percent);
            }
        }
        let field = |path: &String| EditedField {
            path: path.clone(),
            percent: ranges.get(path.as_str()).copied(),
        };
        self.fields.iter().map(field).collect()
    }
}

impl Member<'_> {
    fn observations(&self) -> Vec<Observation> {
        self.after.map(|after| observations::of(self.before, after)).unwrap_or_default()
    }

    fn row(&self, observed: &[Observation], departure: &Departure) -> GroupRow {
        let moved = observed.iter().filter(|seen| matches!(seen.reading, Reading::Moved { .. }));
        let number = |seen: &Observation| MovedNumber {
            path: seen.path.clone(),
            unit: seen.unit.clone(),
            percent: seen.reading.percent(),
        };
        GroupRow {
            reference: self.reference.clone(),
            unusual: departure.paths.iter().cloned().collect(),
            numbers: moved.map(number).collect(),
        }
    }
}
