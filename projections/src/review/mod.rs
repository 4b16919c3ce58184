//! Groups the manifests of a change by what changed, so that thousands can be reviewed as a table.

mod observations;
mod patterns;
mod sets;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use api::{ChangeGroup, EditedField, GroupEffect, GroupRow, MovedNumber, Totals};
use manifests::{Catalogue, Digest, Kind, Manifest, Ref};

use self::observations::{Observation, Reading, field_of};
use self::patterns::Departure;

/// The manifests of one kind that are all added, all removed, or all edited alike in the same fields.
pub struct Group<'a> {
    kind: Kind,
    effect: GroupEffect,
    fields: BTreeSet<String>,
    /// Tells apart the groups that edit the same fields in different ways.
    set: usize,
    /// Those that depart most from the rest come first.
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    reference: &'a Ref,
    before: Option<&'a Manifest>,
    after: Option<&'a Manifest>,
    observed: Vec<Observation>,
    departure: Departure,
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
        let (effect, fields, observed) = match (before, after) {
            _ if before == after => continue,
            (_, None) => (GroupEffect::Removed, BTreeSet::new(), Vec::new()),
            (None, Some(new)) => (GroupEffect::Added, BTreeSet::new(), observations::of_new(new)),
            (Some(old), Some(new)) => {
                let diff = manifests::diff(reference, before, after);
                let fields = diff.iter().map(|edit| field_of(&edit.path)).collect();
                (GroupEffect::Edited, fields, observations::of_edit(old, new, &diff))
            }
        };
        let members = sorted.entry((effect, reference.kind, fields)).or_default();
        members.push(Member {
            reference,
            before,
            after,
            observed,
            departure: Departure::default(),
        });
    }
    let mut groups = Vec::new();
    for ((effect, kind, fields), members) in sorted {
        let sets = match effect {
            GroupEffect::Edited => in_sets(members),
            GroupEffect::Added | GroupEffect::Removed => BTreeMap::from([(0, members)]),
        };
        for (set, mut members) in sets {
            add_departures(&mut members, patterns::departures);
            let members = in_reading_order(members);
            groups.push(Group { kind, effect, fields: fields.clone(), set, members });
        }
    }
    groups.sort_by_key(|group| (group.effect != GroupEffect::Removed, group.members.len()));
    groups
}

/// Splits manifests that are edited in the same fields by how they are edited.
fn in_sets(mut members: Vec<Member<'_>>) -> BTreeMap<usize, Vec<Member<'_>>> {
    // This comes before the split, which would part an odd price from its equals.
    add_departures(&mut members, patterns::departures_from_equals);
    let places = sets::sets(&observed(&members));
    let mut sets: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (member, set) in members.into_iter().zip(places) {
        sets.entry(set).or_default().push(member);
    }
    sets
}

/// The unusual come first. Among those and among the rest, each different move of numbers comes before
/// any repeat of one, so that the first rows show the whole range.
fn in_reading_order(mut members: Vec<Member<'_>>) -> Vec<Member<'_>> {
    members.sort_by(|one, other| other.departure.compare(&one.departure));
    let mut met = HashSet::new();
    let rank = |member: &Member| {
        let moves = member.observed.iter().filter_map(|seen| match seen.reading {
            Reading::Moved { from, to } => Some([from, to].map(f64::to_bits)),
            _ => None,
        });
        (!member.departure.is_unusual(), !met.insert(moves.collect::<Vec<_>>()))
    };
    let ranks: Vec<_> = members.iter().map(rank).collect();
    let mut ranked: Vec<_> = ranks.into_iter().zip(members).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, member)| member).collect()
}

fn observed<'a>(members: &'a [Member]) -> Vec<&'a [Observation]> {
    members.iter().map(|member| member.observed.as_slice()).collect()
}

fn add_departures(members: &mut [Member], find: fn(&[&[Observation]]) -> Vec<Departure>) {
    let found = find(&observed(members));
    for (member, departure) in members.iter_mut().zip(found) {
        member.departure.join(departure);
    }
}

impl Group<'_> {
    /// A name that stays the same for as long as the change has such a group.
    pub fn id(&self) -> String {
        Digest::of_json(&(self.kind, self.effect, &self.fields, self.set)).to_string()
    }

    /// The whole group summed up, with the rows at the places of `page`. It has no `next`.
    pub fn view(&self, page: Range<usize>) -> ChangeGroup {
        let members = || self.members.iter().skip(page.start).take(page.len());
        let count = self.members.len();
        let remove = if self.effect == GroupEffect::Removed { count } else { 0 };
        ChangeGroup {
            id: self.id(),
            kind: self.kind,
            effect: self.effect,
            fields: self.edited_fields(),
            totals: Totals { put: count - remove, remove, earlier: page.start.min(count) },
            unusual: self.members.iter().filter(|member| member.departure.is_unusual()).count(),
            rows: members().map(Member::row).collect(),
            diff: members()
                .flat_map(|member| manifests::diff(member.reference, member.before, member.after))
                .collect(),
            put: members().filter_map(|member| member.after.cloned()).collect(),
            next: None,
        }
    }

    fn edited_fields(&self) -> Vec<EditedField> {
        let mut ranges: BTreeMap<&str, [f64; 2]> = BTreeMap::new();
        for observation in self.members.iter().flat_map(|member| &member.observed) {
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
    fn row(&self) -> GroupRow {
        let Self { observed, departure, .. } = self;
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
