//! Copies a season, with its pass, its offers and what else runs in it, to after the last one.

use std::collections::{BTreeMap, HashSet};

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::{Choices, Planned, Stretch, shift, shift_added_windows, suggest};
use crate::kinds::{Season, TieIn};
use crate::schedule::Schedule;
use crate::time::{Civil, Duration, Instant, Span, rfc3339};
use crate::{Catalogue, Finding, Id, IdOf, Kind, Manifest, Ref};

/// What is left out follows from the last season.
#[derive(Debug, Default)]
pub struct NextSeason {
    pub id: Option<Id>,
    pub name: Option<String>,
    /// In the model's zone. Without it, the pre-season begins as the last season ends, and moves
    /// when that does.
    pub start: Option<Civil>,
    pub days: Option<u16>,
    pub choices: Choices,
}

/// The new season comes first.
pub fn next_season(
    catalogue: &Catalogue,
    model: &Manifest,
    wanted: &NextSeason,
    now: Instant,
) -> Planned {
    let stretch = Stretch::of(catalogue, model)?;
    let seasons = catalogue.of_kind::<Season>().map(|(season, _)| season);
    let last =
        seasons.max_by_key(|it| catalogue.first_window(it, Span::ALWAYS).map(|it| it.extent.start));
    let last = last.unwrap_or(model);
    let pre_season = model.spec_as::<Season>().map_or(0, |it| it.pre_season_days);
    let (mut schedule, start) = match wanted.start {
        Some(start) => (json!({ "type": "once", "zone": stretch.zone, "start": start }), start.0),
        None => (
            json!({ "type": "relative", "to": last.reference, "afterEnd": Duration::days(pre_season.into()) }),
            Stretch::of(catalogue, last)?.end + TimeDelta::days(pre_season.into()),
        ),
    };
    schedule["duration"] =
        json!(wanted.days.map_or_else(|| length(model, &stretch), |it| Duration::days(it.into())));
    for phase in ["preview", "endingSoon", "review"] {
        model.json()["schedule"].get(phase).inspect(|length| schedule[phase] = (*length).clone());
    }

    let mut ids = Ids::of(catalogue);
    let id = match &wanted.id {
        Some(id) if ids.take(Kind::Season, id.as_str()) => id.to_string(),
        Some(id) => {
            return Err(vec![Finding::invalid("/id", format!("there is already a season {id}"))]);
        }
        None => ids.free(Kind::Season, &counted_on(last.reference.id.as_str()).replace(' ', "-")),
    };
    let name = wanted
        .name
        .clone()
        .unwrap_or_else(|| counted_on(last.name.split(':').next().unwrap_or_default()));
    let family = family(catalogue, model, &stretch);
    // A licence was agreed for its own dates.
    let licensed = catalogue.of_kind::<TieIn>().flat_map(|(_, tie_in)| &tie_in.items);
    let licensed: HashSet<_> = licensed.map(IdOf::to_ref).collect();
    let is_chosen = |it: &Manifest| {
        let is_a_partners = it.kind() == Kind::Offer
            && it.links().iter().any(|link| licensed.contains(&link.target));
        it == model || wanted.choices.get(&it.reference).copied().unwrap_or(!is_a_partners)
    };
    let mut copier = Copier {
        catalogue,
        ids: BTreeMap::from([(&model.reference, id.clone())]),
        by: start - stretch.start,
        now,
    };
    let mut spare_ids = BTreeMap::new();
    for member in &family {
        let (own, old) = (member.reference.id.as_str(), model.reference.id.as_str());
        let like =
            if own.contains(old) { own.replacen(old, &id, 1) } else { format!("{id}-{own}") };
        let into = if is_chosen(member) { &mut copier.ids } else { &mut spare_ids };
        into.insert(&member.reference, ids.free(member.kind(), &like));
    }

    let copies = [model].into_iter().chain(family.iter().copied()).map(|source| {
        let mut copy = copier.copy(source);
        copy["id"] = json!(copier.ids.get(&source.reference).or(spare_ids.get(&source.reference)));
        let renamed = match source.kind() {
            Kind::Season => name.clone(),
            Kind::BattlePass if !source.name.contains(&model.name) => format!("{name} Pass"),
            _ => source.name.replace(&model.name, &name),
        };
        if renamed != source.name {
            copy["name"] = renamed.into();
            copy.as_object_mut().map(|fields| fields.remove("translations"));
        }
        if source == model {
            copy["schedule"] = schedule.clone();
        }
        suggest(source, &copy, is_chosen(source))
    });
    copies.collect()
}

fn length(season: &Manifest, stretch: &Stretch) -> Duration {
    season.schedule.as_ref().and_then(Schedule::duration).unwrap_or_else(|| {
        let seconds = (stretch.end - stretch.start).num_seconds().unsigned_abs();
        Duration { months: 0, days: (seconds / 86_400) as u32, seconds: (seconds % 86_400) as u32 }
    })
}

/// What belongs to a season: what hangs on it or on something else that does, what takes turns in
/// its rotations, and the offers that are dated inside it. Items are shared and not copied.
fn family<'a>(
    catalogue: &'a Catalogue,
    season: &'a Manifest,
    stretch: &Stretch,
) -> Vec<&'a Manifest> {
    const COPIED: [Kind; 5] =
        [Kind::BattlePass, Kind::Challenge, Kind::Event, Kind::Offer, Kind::Rotation];
    let is_dated_inside = |it: &Manifest| {
        matches!((it.kind(), &it.schedule), (Kind::Offer, Some(Schedule::Once(_))))
            && catalogue
                .first_window(it, Span::ALWAYS)
                .is_some_and(|it| stretch.extent.contains(it.extent.start))
    };
    let mut others: Vec<_> =
        catalogue.manifests().filter(|it| COPIED.contains(&it.kind())).collect();
    let (mut family, mut refs) = (Vec::new(), HashSet::from([&season.reference]));
    loop {
        let joining: Vec<_> = others
            .extract_if(.., |it| {
                let named = it
                    .links()
                    .iter()
                    .map(|link| &link.target)
                    .filter(|_| it.kind() != Kind::Rotation);
                let anchor =
                    it.schedule.as_ref().and_then(Schedule::anchor).map(|(_, anchor)| anchor);
                let holders = catalogue.rotations(it).iter().map(|rotation| &rotation.reference);
                named.chain(anchor).chain(holders).any(|other| refs.contains(other))
                    || is_dated_inside(it)
            })
            .collect();
        if joining.is_empty() {
            family.sort_by_key(|it: &&Manifest| &it.reference);
            return family;
        }
        refs.extend(joining.iter().map(|it| &it.reference));
        family.extend(joining);
    }
}

struct Copier<'a> {
    catalogue: &'a Catalogue,
    /// The id of each copy that is made, by its source.
    ids: BTreeMap<&'a Ref, String>,
    by: TimeDelta,
    now: Instant,
}

impl Copier<'_> {
    /// `source`, naming the copies where it named their sources, and with its dates moved on.
    fn copy(&self, source: &Manifest) -> Value {
        let mut copy = source.json().clone();
        for link in self.catalogue.links(source) {
            if let (Some(id), Some(Value::String(text))) =
                (self.ids.get(&link.target), copy.pointer_mut(&link.path))
            {
                *text = if text.contains('/') {
                    format!("{}/{id}", link.target.kind)
                } else {
                    id.clone()
                };
            }
        }
        if let Some(schedule) = copy.get_mut("schedule").filter(|it| it.is_object()) {
            // A rule's start sets its weekday, and `during` places it anyway.
            let dated: &[_] = if schedule["type"] == "rrule" {
                &["from", "until"]
            } else {
                &["start", "end", "from", "until"]
            };
            shift(schedule, dated, self.by);
            shift_added_windows(schedule, self.by);
            schedule.as_object_mut().map(|fields| ["except", "moved"].map(|it| fields.remove(it)));
        }
        copy.as_object_mut().map(|fields| fields.remove("revealAt"));
        // An embargo that has ended is not taken up again: what it hid is public.
        if let Some(reveal) = source.reveal_at.filter(|reveal| self.now < *reveal) {
            copy["revealAt"] = rfc3339(reveal + self.by.max(TimeDelta::zero())).into();
        }
        copy
    }
}

/// The ids in use, in lower case.
struct Ids(HashSet<(Kind, String)>);

impl Ids {
    fn of(catalogue: &Catalogue) -> Self {
        Self(
            catalogue
                .manifests()
                .map(|it| (it.kind(), it.reference.id.as_str().to_ascii_lowercase()))
                .collect(),
        )
    }

    fn take(&mut self, kind: Kind, id: &str) -> bool {
        self.0.insert((kind, id.to_ascii_lowercase()))
    }

    /// `like`, or if that is taken, one that counts on from it.
    fn free(&mut self, kind: Kind, like: &str) -> String {
        let mut id: String = like.chars().take(Id::LONGEST - 8).collect();
        while !self.take(kind, &id) {
            id = counted_on(&id).replace(' ', "-");
        }
        id
    }
}

/// "season-10" after "season-09", and "Frost 2" after "Frost".
fn counted_on(text: &str) -> String {
    let end = text.rfind(|c: char| c.is_ascii_digit()).map_or(0, |last| last + 1);
    let (before, digits) =
        text[..end].split_at(text[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    match digits.parse::<u32>() {
        Ok(number) => format!(
            "{before}{:0width$}{}",
            u64::from(number) + 1,
            &text[end..],
            width = digits.len()
        ),
        Err(_) => format!("{text} 2"),
    }
}
