//! Builds the whole answer for one player.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::Value;

use super::Reach;
use super::judge::{Judge, Part};
use super::source::{Airtime, Source};
use crate::kinds::Mode;
use crate::resolution::{Resolution, Selection, Wanted};
use crate::snapshot::{ListedWindow, LiveSeason, RunningTheme, theme_priority};
use crate::targeting::Alteration;
use crate::{Kind, Language, PhaseName, Ref, Target, Window};

/// A player's answer, but for the manifests' values.
pub(super) struct Outline<'j, Entry> {
    /// In the order of their refs.
    pub available: Vec<(&'j Ref, Entry)>,
    pub windows: Vec<ListedWindow>,
    pub season: Option<LiveSeason>,
    pub theme: Option<String>,
    pub variants: BTreeMap<String, String>,
}

/// One manifest of an answer.
pub(super) struct Included<'j, Entry> {
    pub reference: &'j Ref,
    pub entry: Entry,
    /// Its values, unless they are the plain ones.
    pub altered: Option<Value>,
}

impl<S: Source> Judge<'_, S> {
    pub fn resolve(
        &self,
        release: u32,
        wanted: &Wanted,
        language: Option<&Language>,
    ) -> Resolution {
        let Outline { available, windows, season, theme, variants } =
            self.outline(wanted.kinds.as_deref());
        let included = self.with_all_they_name(&available).into_iter();
        let manifests = included.map(|Included { reference, entry, altered }| {
            let manifest = altered.unwrap_or_else(|| self.source.delivered(entry));
            (reference.to_string(), self.fitted(reference.kind, manifest, language))
        });
        let claimable = self.claimable(wanted.kinds.as_deref(), language, |_, _, _| {});
        // Explaining consults more than the answer rests on, so this is read first.
        let valid_until = self.stands_until();
        let explained = wanted.explain.iter().map(|asked| (asked.to_string(), self.explain(asked)));
        Resolution {
            release,
            at: self.at(),
            valid_until,
            season,
            theme,
            available: available.iter().map(|(reference, _)| reference.to_string()).collect(),
            windows,
            manifests: manifests.collect(),
            variants,
            claimable,
            explain: explained.collect(),
        }
    }

    /// With no `kinds`, it covers every kind.
    pub fn outline(&self, kinds: Option<&[Kind]>) -> Outline<'_, S::Entry> {
        let is_wanted = |kind: &Kind| kinds.is_none_or(|kinds| kinds.contains(kind));
        let kinds = Kind::ALL.iter().copied().filter(|kind| kind.is_content() && is_wanted(kind));
        let mut available = Vec::new();
        let mut windows = Vec::new();
        for (reference, entry) in kinds.flat_map(|kind| self.named(kind)) {
            let list = |airtime: Airtime<S::Entry>| windows.push(self.listed(reference, airtime));
            if self.on_air_in(entry, list) == Reach::Everyone {
                available.push((reference, entry));
            }
        }
        sort(&mut windows);
        let overriders = self.source.targeted().overriders.iter().enumerate();
        let experiments =
            overriders.filter(|(_, overrider)| overrider.reference.kind == Kind::Experiment);
        let variants = experiments.filter_map(|(place, experiment)| {
            Some((experiment.reference.id.to_string(), self.variant_in(place)?.to_string()))
        });
        let variants = variants.collect();
        Outline { available, windows, season: self.season(), theme: self.theme(), variants }
    }

    /// Adds the running windows of these manifests to `windows`.
    pub fn add_windows<'j>(
        &self,
        windows: &mut Vec<ListedWindow>,
        manifests: impl Iterator<Item = (&'j Ref, S::Entry)>,
    ) {
        for (reference, entry) in manifests {
            self.on_air_in(entry, |airtime| windows.push(self.listed(reference, airtime)));
        }
        sort(windows);
    }

    /// Whether a season is in its pre-season, its window or its review. Those can overlap the next season's.
    pub fn is_under_way(&self, season: &Ref) -> bool {
        let found = self.source.find(season).filter(|entry| self.reach(*entry) == Reach::Everyone);
        let Some(entry) = found else { return false };
        let mut is_under_way = false;
        self.source.each_window(entry, self.rest_of_day, |Airtime { window, .. }| {
            is_under_way |=
                window.phase_at(self.at()).is_some_and(|phase| phase != PhaseName::Preview);
        });
        is_under_way
    }

    pub fn select(&self) -> Selection {
        let targeted = self.source.targeted();
        let overriders = targeted.overriders.iter().enumerate();
        let applying = overriders.filter(|(place, _)| self.part_in(*place) != Part::Outside);
        // What only an override makes depend on the player does so while that applies.
        let depends_on_them = |content: &&Ref| {
            let is_applied = |places: &Vec<usize>| !self.applying(places).is_empty();
            targeted.limits.contains_key(content)
                || targeted.restructuring.get(content).is_some_and(is_applied)
        };
        Selection {
            available: targeted
                .content
                .iter()
                .filter(|content| self.is_available(content) && depends_on_them(content))
                .cloned()
                .collect(),
            overrides: applying
                .map(|(place, overrider)| {
                    (overrider.reference.clone(), self.variant_in(place).cloned())
                })
                .collect(),
        }
    }

    /// Whether [`Self::resolve`] would list `reference` as available.
    pub fn is_available(&self, reference: &Ref) -> bool {
        let entry = self.source.find(reference).filter(|_| reference.kind.is_content());
        entry.is_some_and(|entry| self.on_air(entry) == Reach::Everyone)
    }

    /// What [`Self::resolve`] would give for `reference`, if that is available.
    pub fn if_available(&self, reference: &Ref, language: Option<&Language>) -> Option<Value> {
        let entry = self.source.find(reference).filter(|_| self.is_available(reference))?;
        let manifest = self.overridden(entry).unwrap_or_else(|| self.source.delivered(entry));
        Some(self.fitted(reference.kind, manifest, language))
    }

    fn named(&self, kind: Kind) -> impl Iterator<Item = (&Ref, S::Entry)> {
        self.source.of_kind(kind).filter_map(|entry| Some((self.source.reference(entry)?, entry)))
    }

    /// A season's `days` are left out, since the answer's `season` has the day.
    fn listed(
        &self,
        reference: &Ref,
        Airtime { window, rotation, .. }: Airtime<S::Entry>,
    ) -> ListedWindow {
        ListedWindow {
            reference: reference.to_string(),
            seed: window.seed(reference),
            conditional: false,
            rotation: rotation
                .and_then(|rotation| self.source.reference(rotation))
                .map(Ref::to_string),
            window: Window { days: Vec::new(), ..window.clone() },
        }
    }

    /// What is `available`, and all that those refer to and the player may know of.
    pub fn with_all_they_name<'j>(
        &'j self,
        available: &[(&'j Ref, S::Entry)],
    ) -> Vec<Included<'j, S::Entry>> {
        let mut seen: HashSet<&Ref> = available.iter().map(|(reference, _)| *reference).collect();
        let mut wanted = available.to_vec();
        let mut included = Vec::with_capacity(wanted.len());
        while let Some((reference, entry)) = wanted.pop() {
            let mut follow = |named: &Ref| {
                if named.kind.is_content()
                    && !seen.contains(named)
                    && let Some(found) = self.source.find(named)
                    && let Some(named) = self.source.reference(found)
                {
                    seen.insert(named);
                    wanted.extend((self.reach(found) == Reach::Everyone).then_some((named, found)));
                }
            };
            let altered = self.overridden(entry);
            match &altered {
                Some(values) => {
                    self.source.links_in(reference.kind, values).iter().for_each(follow);
                }
                None => self.source.each_link(entry, &mut follow),
            }
            included.push(Included { reference, entry, altered });
        }
        included
    }

    /// Fits a delivered manifest to the player's machine and language.
    pub fn fitted(&self, kind: Kind, mut manifest: Value, language: Option<&Language>) -> Value {
        if self.runs_offline(kind) {
            Mode::take_offline(&mut manifest);
        }
        if let Some(language) = language {
            // A player's own language is heeded as overrides are applied. A snapshot's or a rule's is not.
            if self.asked.player.language.is_none()
                && let Some(outdated) = self.outdated_names(kind, &manifest)
            {
                crate::targeting::apply(&mut manifest, [&outdated]);
            }
            crate::translations::translate(&mut manifest, language);
        }
        manifest
    }

    /// What drops the translations of the names that overrides have replaced in `manifest`.
    fn outdated_names(&self, kind: Kind, manifest: &Value) -> Option<Alteration> {
        let reference = Ref { kind, id: manifest["id"].as_str()?.parse().ok()? };
        let plain = self.source.json(self.source.find(&reference)?);
        let targeted = self.source.targeted();
        let applying = self.applying(targeted.altering(&reference));
        let applying =
            applying.iter().map(|place| &targeted.alterations[*place].sourced.alteration);
        crate::translations::outdated_names(plain, applying)
    }

    /// Whether this is a mode on a cabinet.
    pub fn runs_offline(&self, kind: Kind) -> bool {
        kind == Kind::Mode && self.asked.viewpoint.target == Some(Target::ArcadeCabinet)
    }

    fn season(&self) -> Option<LiveSeason> {
        let mut seasons = Vec::new();
        for (reference, entry) in self.named(Kind::Season) {
            self.source.each_window(entry, self.rest_of_day, |Airtime { window, .. }| {
                if self.reach(entry) == Reach::Everyone {
                    window.edges().for_each(|edge| self.note_change_at(edge));
                    seasons.push((reference.id.as_str(), window.clone()));
                }
            });
        }
        LiveSeason::among(seasons.iter().map(|(id, window)| (*id, window)), self.at())
    }

    fn theme(&self) -> Option<String> {
        let mut running = Vec::new();
        for (reference, entry) in self.named(Kind::Theme) {
            self.on_air_in(entry, |Airtime { window, .. }| {
                running.push(RunningTheme {
                    priority: self.theme_priority(entry),
                    start: window.extent.start,
                    id: reference.id.as_str(),
                });
            });
        }
        running.into_iter().max().map(|theme| theme.id.into())
    }

    pub fn theme_priority(&self, theme: S::Entry) -> i64 {
        theme_priority(self.overridden(theme).as_ref().unwrap_or_else(|| self.source.json(theme)))
    }
}

fn sort(windows: &mut [ListedWindow]) {
    fn rank(listed: &ListedWindow) -> impl Ord {
        (listed.window.extent.start, &listed.reference, &listed.rotation)
    }
    windows.sort_by(|one, other| rank(one).cmp(&rank(other)));
}
