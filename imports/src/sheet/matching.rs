//! Matches rows that have no id to existing manifests, which they may move, or gives them new ids.
//!
//! A row matches the manifest that has its name, start and audience. The remaining rows and
//! manifests of one name are paired only where little else can be meant, since next quarter's sheet
//! reuses this quarter's names.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use api::{Answer, Unclear};
use chrono::{NaiveDateTime, TimeDelta};
use manifests::time::Civil;
use manifests::{Kind, Manifest, Ref, counted};
use serde_json::Value;

use super::Context;
use super::new_ids::NewIds;
use super::outline::Slot;
use super::pairing::{Pairing, pairings};
use super::schedules;
use crate::import::{ReadError, excerpt, question};
use crate::precedents::Sources;
use crate::{Import, ids};

/// If a row starts further than this from a manifest of its name, it is as likely to be a new
/// manifest as a move.
pub const FARTHEST_MOVE: TimeDelta = TimeDelta::days(45);

pub const UNCLEAR_ROWS: &[(&str, &str)] =
    &[("new", "New, and what is there stays"), ("same", "The same, so change what is there")];

/// A row that gives no id, and so must be matched by its name, start and audience.
pub struct RowWithoutId {
    pub row: usize,
    pub name: String,
    pub start: Start,
    /// A partial manifest, which has only the row's audience.
    pub manifest: Value,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Start {
    None,
    /// A month and day, such as `03-01`.
    Yearly(String),
    At(NaiveDateTime),
}

/// A published or drafted manifest that a row may match.
pub struct Candidate<'a> {
    manifest: &'a Manifest,
    pub start: Start,
    pub audience: String,
    /// Whether the manifest has another name, but the id that the row's name would give.
    is_renamed: bool,
}

/// The rows and the manifests of one name.
#[derive(Default)]
struct Namesakes<'a> {
    rows: Vec<(&'a RowWithoutId, String)>,
    candidates: Vec<Candidate<'a>>,
    /// The audience and the start of each row that has found its manifest.
    settled: BTreeSet<(String, Start)>,
}

/// Matches the rows of one file, so that no two of them take the same manifest.
pub struct Matcher<'a> {
    context: &'a Context<'a>,
    sources: &'a Sources,
    /// The user's choice for each row: an id, or an empty string for a new manifest.
    given: BTreeMap<usize, String>,
    /// The manifests that the file's rows have matched so far.
    found: HashSet<Ref>,
    new_ids: NewIds,
    /// The outcome for each row, by row number.
    ids: HashMap<usize, Result<String, ReadError>>,
    /// How many rows the file has.
    size: usize,
    /// The rows that the user must be asked about.
    unclear: Vec<UnclearRow>,
}

/// A row that may be a new manifest or a change to `manifest`.
struct UnclearRow {
    row: usize,
    name: String,
    manifest: Manifest,
}

impl Start {
    fn of(manifest: &Manifest) -> Self {
        let schedule = &manifest.json()["schedule"];
        let yearly = schedule["first"].as_str().map(|first| Self::Yearly(first.into()));
        Civil::time_in(&schedule["start"])
            .or_else(|| Civil::time_in(&schedule["from"]).filter(|_| yearly.is_none()))
            .map(Self::At)
            .or(yearly)
            .unwrap_or(Self::None)
    }

    pub fn time(&self) -> Option<NaiveDateTime> {
        if let Self::At(time) = self { Some(*time) } else { None }
    }
}

impl<'a> Matcher<'a> {
    /// `own` has the refs of the rows that give their own ids, and `size` counts all the file's
    /// rows.
    pub fn new(
        context: &'a Context<'a>,
        sources: &'a Sources,
        own: HashSet<Ref>,
        size: usize,
    ) -> Result<Self, String> {
        let choices = context.options.rows.as_deref().unwrap_or_default().split(',');
        let choice = |text: &str| {
            let parsed = text
                .split_once(':')
                .and_then(|(row, id)| Some((row.trim().parse().ok()?, id.trim().into())));
            parsed.ok_or_else(|| {
                format!(
                    "in rows, “{}” is not a row and an id; write it as 5:gala,7:",
                    excerpt(text)
                )
            })
        };
        Ok(Self {
            context,
            sources,
            given: choices
                .filter(|text| !text.trim().is_empty())
                .map(choice)
                .collect::<Result<_, _>>()?,
            new_ids: NewIds::besides(
                context.known().map(|manifest| &manifest.reference).chain(&own),
            ),
            found: own,
            ids: HashMap::new(),
            size,
            unclear: Vec::new(),
        })
    }

    /// The id of each row, by row number. `audience` has the audience's fields that the table has
    /// columns for.
    pub fn ids(
        &mut self,
        kind: Kind,
        rows: &[RowWithoutId],
        audience: &[&Slot],
        import: &mut Import,
    ) -> HashMap<usize, Result<String, ReadError>> {
        let mut groups = self.namesakes(kind, rows, audience);
        for group in groups.values_mut() {
            self.settle(group);
        }
        let revised = self.sources.revised_by(&self.found, self.size);
        for group in groups.values_mut() {
            self.pair_the_rest(group, &revised, import);
        }
        self.pair_the_renamed(kind, rows, &revised, import);
        for row in rows {
            if !self.ids.contains_key(&row.row) {
                self.ids.insert(row.row, Ok(self.new_ids.make(kind, row)));
            }
        }
        std::mem::take(&mut self.ids)
    }

    /// Asks one question for all the rows that are unclear.
    pub fn ask(mut self, import: &mut Import) {
        self.unclear.sort_by_key(|unclear| unclear.row);
        let Some(UnclearRow { row, name, manifest }) = self.unclear.first() else { return };
        let others = self.unclear.len() - 1;
        let when = self.context.published.when(manifest);
        let rest = if others == 0 {
            String::new()
        } else {
            format!(" The same goes for {}.", counted(others, "more row"))
        };
        let message = format!(
            "row {row} (“{}”) has no id, and may be {} ({when}) or a new one.{rest} Which is meant?",
            excerpt(name),
            manifest.reference
        );
        import.ask(question("unclear", message, UNCLEAR_ROWS));
    }

    /// Groups the rows by name, each group with the manifests that it may match. A row that the
    /// user has given an id is settled here, and joins no group.
    fn namesakes<'r>(
        &mut self,
        kind: Kind,
        rows: &'r [RowWithoutId],
        audience: &[&Slot],
    ) -> BTreeMap<String, Namesakes<'r>>
    where
        'a: 'r,
    {
        let audience_of = |manifest: &Value| {
            let unordered = |slot: &&Slot| match slot.path.get(manifest) {
                Value::Array(ids) => ids.iter().map(ToString::to_string).collect(),
                other => BTreeSet::from([other.to_string()]),
            };
            let fields: Vec<BTreeSet<_>> = audience.iter().map(unordered).collect();
            manifests::json::canonical(&fields)
        };
        let context = self.context;
        // Only the option `rows` needs these ids, and most imports do not give it.
        let known = LazyCell::new(|| {
            let of_kind = context.known().filter(|manifest| manifest.kind() == kind);
            of_kind.map(|manifest| manifest.reference.id.as_str()).collect::<HashSet<_>>()
        });
        let mut groups: BTreeMap<String, Namesakes> = BTreeMap::new();
        for row in rows {
            let group = groups.entry(row.name.to_lowercase()).or_default();
            match self.given.get(&row.row).filter(|id| !id.is_empty()).cloned() {
                Some(id) if known.contains(id.as_str()) => self.take(row, kind, id),
                Some(id) => {
                    let why = format!("in rows, no {} has the id {}", kind.noun(), excerpt(&id));
                    self.ids.insert(row.row, Err(why.into()));
                }
                None => group.rows.push((row, audience_of(&row.manifest))),
            }
        }
        let by_id: HashMap<_, _> =
            groups.keys().map(|name| (ids::from_name(name), name.clone())).collect();
        for manifest in self.context.known().filter(|manifest| manifest.kind() == kind) {
            let own =
                Some(manifest.name.trim().to_lowercase()).filter(|name| groups.contains_key(name));
            let is_renamed = own.is_none();
            let name = own.or_else(|| by_id.get(manifest.reference.id.as_str()).cloned());
            if let Some(group) = name.and_then(|name| groups.get_mut(&name)) {
                let start = Start::of(manifest);
                let audience = audience_of(manifest.json());
                group.candidates.push(Candidate { manifest, start, audience, is_renamed });
            }
        }
        groups
    }

    fn take(&mut self, row: &RowWithoutId, kind: Kind, id: String) {
        self.found.extend(id.parse().map(|id| Ref { kind, id }));
        self.ids.insert(row.row, Ok(id));
    }

    /// Pairs each row with the candidate that has its start and its audience.
    fn settle(&mut self, group: &mut Namesakes) {
        let mut alike: HashMap<_, Vec<&Ref>> = HashMap::new();
        // A candidate with another name and no date has too little in common with the row.
        for candidate in group
            .candidates
            .iter()
            .filter(|candidate| !candidate.is_renamed || candidate.start != Start::None)
        {
            let refs = alike.entry((&candidate.start, &candidate.audience)).or_default();
            if !self.found.contains(&candidate.manifest.reference)
                && refs.last() != Some(&&candidate.manifest.reference)
            {
                refs.push(&candidate.manifest.reference);
            }
        }
        group.rows.retain(|(row, audience)| {
            let only = match alike.get(&(&row.start, audience)).map(Vec::as_slice) {
                Some([only]) => *only,
                // If several candidates are alike, a dated row matches the first.
                Some([first, ..]) if row.start != Start::None => *first,
                _ => return true,
            };
            if self.given.contains_key(&row.row) || self.found.contains(only) {
                return true;
            }
            self.take(row, only.kind, only.id.to_string());
            group.settled.insert((audience.clone(), row.start.clone()));
            false
        });
    }

    /// Pairs the rows that had no exact match with the remaining candidates. `revised` names the
    /// earlier files that this file is a later version of.
    fn pair_the_rest(
        &mut self,
        group: &mut Namesakes,
        revised: &BTreeSet<&str>,
        import: &mut Import,
    ) {
        let source = |candidate: &Candidate| self.sources.of(&candidate.manifest.reference);
        let is_of_this_file = |candidate: &Candidate| {
            source(candidate).is_some_and(|source| revised.contains(source))
        };
        let mut seen = HashSet::new();
        let mut left: Vec<_> = group.candidates.iter().collect();
        left.retain(|candidate| {
            !self.found.contains(&candidate.manifest.reference)
                && seen.insert(&candidate.manifest.reference)
        });
        let is_dated = group.rows.iter().all(|(row, _)| row.start != Start::None);
        if is_dated && !revised.is_empty() {
            left.retain(|candidate| source(candidate).is_none() || is_of_this_file(candidate));
        }
        let is_a_revision = left.iter().all(|candidate| is_of_this_file(candidate))
            || group.settled.len() >= group.rows.len();
        // A manifest that has ended is history, so a row with its name is a new manifest.
        if is_dated && !is_a_revision {
            let only_row = group.rows.first().filter(|_| group.rows.len() == 1);
            left.retain(|candidate| {
                !self.is_over(candidate)
                    || only_row.is_some_and(|(row, _)| is_a_nudge(row, candidate))
            });
        }
        if !is_dated && left.len() > 1 {
            for (row, _) in group.rows.iter().filter(|(row, _)| !self.given.contains_key(&row.row))
            {
                let why = format!("{} manifests have this name; give the row an id", left.len());
                self.ids.insert(row.row, Err(why.into()));
            }
            return;
        }
        let is_alone = left.len() == 1 && group.rows.len() == 1;
        for Pairing { row, audience, candidate, is_one_for_one } in pairings(&group.rows, &left) {
            let is_for_the_same = audience == candidate.audience;
            let is_clear = match (&row.start, &candidate.start) {
                _ if !is_one_for_one || candidate.is_renamed => false,
                (Start::None, _) => is_alone,
                (to, from) if !is_for_the_same => is_a_revision && to == from,
                (Start::At(to), Start::At(from)) if is_a_revision => {
                    self.is_a_plain_move(*from, *to, audience, &group.settled)
                }
                (Start::At(_), Start::At(_)) => is_alone && is_a_nudge(row, candidate),
                (Start::Yearly(_), Start::Yearly(_)) => is_a_revision,
                _ => false,
            };
            self.pair(row, candidate.manifest, is_clear, import);
        }
    }

    /// Looks for renames: an unmatched row that starts exactly when an unmatched manifest of the
    /// earlier file does.
    fn pair_the_renamed(
        &mut self,
        kind: Kind,
        rows: &[RowWithoutId],
        revised: &BTreeSet<&str>,
        import: &mut Import,
    ) {
        let is_left = |manifest: &&Manifest| {
            let source = self.sources.of(&manifest.reference);
            manifest.kind() == kind
                && !self.found.contains(&manifest.reference)
                && source.is_some_and(|source| revised.contains(source))
        };
        let mut left: HashMap<_, _> = self
            .context
            .known()
            .filter(is_left)
            .map(|manifest| (Start::of(manifest), manifest))
            .collect();
        for row in rows.iter().filter(|row| row.start != Start::None) {
            if !self.ids.contains_key(&row.row)
                && !import.alternatives.contains_key(&row.row)
                && let Some(manifest) = left.remove(&row.start)
            {
                self.pair(row, manifest, false, import);
            }
        }
    }

    /// Matches `row` to `manifest` or leaves it to be new, and records the other choice for the
    /// user.
    fn pair(
        &mut self,
        row: &RowWithoutId,
        manifest: &Manifest,
        is_clear: bool,
        import: &mut Import,
    ) {
        let id = manifest.reference.id.to_string();
        let is_the_same = match self.context.options.unclear {
            _ if self.given.contains_key(&row.row) => false,
            _ if is_clear => true,
            Some(answer) => answer == Unclear::Same,
            // Taking the row as new overwrites nothing, and a draft that the file corrects will be
            // withdrawn.
            None if self.context.published.get(&manifest.reference).is_none() => {
                import.note(
                    "Some rows have the names of what an open change holds. They are taken as new.",
                );
                false
            }
            None => {
                self.unclear.push(UnclearRow {
                    row: row.row,
                    name: row.name.clone(),
                    manifest: manifest.clone(),
                });
                false
            }
        };
        let other_way = match is_the_same {
            true => Answer { value: format!("{}:", row.row), label: "Make it a new one".into() },
            false => Answer {
                value: format!("{}:{id}", row.row),
                label: format!("Take it for {}", manifest.reference),
            },
        };
        import.alternatives.insert(row.row, other_way);
        if is_the_same {
            self.take(row, manifest.kind(), id);
        }
    }

    /// Whether a move is short, passes no other manifest of the same name, and moves something that
    /// has not begun.
    fn is_a_plain_move(
        &self,
        from: NaiveDateTime,
        to: NaiveDateTime,
        audience: &str,
        settled: &BTreeSet<(String, Start)>,
    ) -> bool {
        let [first, last] =
            [from.min(to), from.max(to)].map(|time| (audience.to_string(), Start::At(time)));
        let passes_another = settled.range(first..last).next().is_some();
        let has_begun = self.context.precedents.now.is_some_and(|now| from <= now.naive_utc());
        (to - from).abs() <= FARTHEST_MOVE && !passes_another && !has_begun
    }

    fn is_over(&self, candidate: &Candidate) -> bool {
        let now = self.context.precedents.now;
        end_of(candidate).zip(now).is_some_and(|(end, now)| end < now.naive_utc())
    }
}

fn end_of(candidate: &Candidate) -> Option<NaiveDateTime> {
    schedules::end_of(&candidate.manifest.json()["schedule"])
}

/// Whether the row starts so near the candidate that the two would share half their time.
fn is_a_nudge(row: &RowWithoutId, candidate: &Candidate) -> bool {
    let times = row.start.time().zip(candidate.start.time()).zip(end_of(candidate));
    times.is_some_and(|((to, from), end)| (to - from).abs() * 2 <= end - from)
}
