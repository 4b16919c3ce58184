//! Puts a file's translations into the manifests as they are now, and touches nothing else.

use std::collections::{BTreeMap, HashMap, HashSet};

use api::{RefusedText, TextState, TranslationReport, WrittenText};
use manifests::translations::{Text, TextFinder, column_of, mark};
use manifests::{Catalogue, Language, Manifest, Ref};

use super::standing::Held;
use super::{Progress, Unit};
use crate::import::excerpt;

const WRITTEN_LISTED: usize = 100;
const PROBLEMS_LISTED: usize = 1_000;

pub struct Merged {
    /// The manifests that differ from the catalogue's.
    pub put: Vec<Manifest>,
    pub report: TranslationReport,
}

/// The units of one manifest, by key.
type Units<'a> = BTreeMap<&'a str, Vec<&'a Unit>>;

/// One translation to write.
struct Writing<'a> {
    unit: &'a Unit,
    text: &'a Text,
    /// What it was made from, if that is not the present source.
    old_source: Option<&'a str>,
    before: Option<&'a str>,
    after: String,
}

pub fn merge(units: &[Unit], language: &Language, catalogue: &Catalogue) -> Merged {
    let report = TranslationReport {
        language: language.clone(),
        change: None,
        added: 0,
        changed: 0,
        confirmed: 0,
        stale: 0,
        unchanged: 0,
        empty: 0,
        refused: 0,
        written: Vec::new(),
        problems: Vec::new(),
    };
    let mut merged = Merged { put: Vec::new(), report };
    let mut by_manifest = BTreeMap::<Ref, Units>::new();
    for unit in units {
        let id =
            unit.id.split_once('#').and_then(|(own, key)| Some((own.parse::<Ref>().ok()?, key)));
        match id {
            _ if is_untranslated(unit) => merged.report.empty += 1,
            None => merged.refuse(unit, "this is not the id of a text, such as item/hat#name"),
            Some((own, key)) => {
                by_manifest.entry(own).or_default().entry(key).or_default().push(unit);
            }
        }
    }
    let mut finder = TextFinder::new(catalogue);
    for (reference, units) in by_manifest {
        let Some(manifest) = catalogue.get(&reference) else {
            for unit in units.values().flatten() {
                merged.refuse(unit, &format!("there is no {reference}"));
            }
            continue;
        };
        let texts = finder.texts(manifest.json());
        let units = at_present_keys(units, &texts);
        let writings = merged.judge(&units, &texts, &Held::by(manifest, catalogue));
        merged.write(manifest, writings);
    }
    merged
}

/// Some tools fill a target that nobody has started with a copy of its source.
fn is_untranslated(unit: &Unit) -> bool {
    let is_a_copy = unit.source.as_deref().is_some_and(|source| read_alike(source, &unit.target));
    unit.fault.is_none()
        && (unit.target.trim().is_empty() || unit.progress == Progress::NotStarted && is_a_copy)
}

/// Whether two texts differ only in spacing, which tools and spreadsheets do not keep.
fn read_alike(one: &str, other: &str) -> bool {
    words(one) == words(other)
}

fn words(text: &str) -> Vec<&str> {
    let parts = text.split(|symbol: char| symbol.is_whitespace() || symbol.is_control());
    parts.filter(|word| !word.is_empty()).collect()
}

/// Files each unit whose row has moved since the export under the key that its source has now.
fn at_present_keys<'a>(units: Units<'a>, texts: &'a [Text]) -> Units<'a> {
    let source_of = |copies: &[&'a Unit]| copies.iter().find_map(|copy| copy.source.as_deref());
    let is_in_place = |text: &Text| {
        let copies = units.get(text.key.as_str());
        copies
            .is_some_and(|copies| source_of(copies).is_none_or(|own| read_alike(own, &text.source)))
    };
    let mut settled = HashSet::new();
    let mut vacant = HashMap::<_, Vec<&str>>::new();
    for text in texts.iter().rev() {
        if is_in_place(text) {
            settled.insert(text.key.as_str());
        } else if text.goes_by_place {
            vacant.entry((column_of(&text.key), words(&text.source))).or_default().push(&text.key);
        }
    }
    let mut placed = Units::new();
    let mut unmoved = Vec::new();
    for (key, copies) in units {
        let moved = source_of(&copies).filter(|_| !settled.contains(key));
        match moved.and_then(|source| vacant.get_mut(&(column_of(key), words(source)))?.pop()) {
            Some(present) => drop(placed.insert(present, copies)),
            None => unmoved.push((key, copies)),
        }
    }
    for (key, copies) in unmoved {
        // Where another row has taken its place, its own is gone, and no text has the empty key.
        let key = if placed.contains_key(key) { "" } else { key };
        placed.entry(key).or_default().extend(copies);
    }
    placed
}

/// The target without the spaces and line breaks that only lay the file out.
fn tidied(unit: &Unit, source: &str) -> String {
    let target = unit.target.replace("\r\n", "\n");
    if unit.may_be_wrapped && !source.contains('\n') && target.contains('\n') {
        let lines = target.lines().map(str::trim_ascii).filter(|line| !line.is_empty());
        return lines.collect::<Vec<_>>().join(" ");
    }
    if source == source.trim_ascii() { target.trim_ascii().into() } else { target }
}

impl Merged {
    fn refuse(&mut self, unit: &Unit, message: &str) {
        self.report.refused += 1;
        if self.report.problems.len() < PROBLEMS_LISTED {
            let id = if unit.id.len() > 300 { excerpt(&unit.id) } else { unit.id.clone() };
            let place = unit.place.clone();
            self.report.problems.push(RefusedText { place, id, message: message.into() });
        }
    }

    /// What to write of one manifest's units. It counts the rest.
    fn judge<'a>(
        &mut self,
        units: &Units<'a>,
        texts: &'a [Text],
        held: &Held<'a>,
    ) -> Vec<Writing<'a>> {
        let texts: HashMap<_, _> = texts.iter().map(|text| (text.key.as_str(), text)).collect();
        let language = self.report.language.clone();
        let mut writings = Vec::new();
        for (key, copies) in units {
            let judged = match texts.get(key).copied() {
                Some(text) => writing_of(copies, text, held.of(text, language.as_str())),
                None if key.is_empty() => Err("its manifest no longer has this text".into()),
                None => Err(format!("its manifest has no text {}", excerpt(key))),
            };
            match judged {
                Ok(writing) => {
                    self.report.unchanged += copies.len() - usize::from(writing.is_some());
                    writings.extend(writing);
                }
                Err(why) => copies.iter().for_each(|unit| self.refuse(unit, &why)),
            }
        }
        writings
    }

    fn write(&mut self, manifest: &Manifest, writings: Vec<Writing>) {
        if writings.is_empty() {
            return;
        }
        let language = self.report.language.to_string();
        let mut json = manifest.json().clone();
        for Writing { text, old_source, after, .. } in &writings {
            text.set(&mut json, &language, after);
            mark(&mut json, &language, &text.key, old_source.unwrap_or(&text.source), after);
        }
        match manifests::read::manifest(&json) {
            Ok(translated) => {
                self.put.push(translated);
                writings.into_iter().for_each(|writing| self.count(writing));
            }
            Err(faults) => {
                let why = faults.first().map_or("", |fault| fault.message.as_str());
                let message = format!("with these translations its manifest is not valid: {why}");
                writings.iter().for_each(|writing| self.refuse(writing.unit, &message));
            }
        }
    }

    fn count(&mut self, Writing { unit, text, old_source, before, after }: Writing) {
        let report = &mut self.report;
        match before {
            _ if old_source.is_some() => report.stale += 1,
            None => report.added += 1,
            Some(before) if before == after => report.confirmed += 1,
            Some(_) => report.changed += 1,
        }
        if report.written.len() < WRITTEN_LISTED {
            report.written.push(WrittenText {
                id: unit.id.clone(),
                source: text.source.clone(),
                before: before.map(String::from),
                after,
                stale: old_source.is_some(),
            });
        }
    }
}

/// What the `copies` of one text in a file ask for. None if that is how things already are.
fn writing_of<'a>(
    copies: &[&'a Unit],
    text: &'a Text,
    (state, before): (TextState, Option<&'a str>),
) -> Result<Option<Writing<'a>>, String> {
    if let Some(fault) = copies.iter().find_map(|copy| copy.fault) {
        return Err(fault.into());
    }
    let Some(unit) = copies.iter().copied().max_by_key(|copy| copy.progress) else {
        return Ok(None);
    };
    let after = tidied(unit, &text.source);
    if copies.iter().any(|copy| tidied(copy, &text.source) != after) {
        return Err("the file has this text more than once, with different translations".into());
    }
    let old_source = unit.source.as_deref().filter(|source| !read_alike(source, &text.source));
    let confirms =
        state == TextState::Stale && unit.progress == Progress::Done && old_source.is_none();
    let kept =
        before.filter(|before| before.replace("\r\n", "\n").trim_ascii() == after.trim_ascii());
    if kept.is_some() && !confirms {
        return Ok(None);
    }
    if old_source.is_some() && text.goes_by_place {
        return Err("its list no longer has this source, and the rows have no ids to go by".into());
    }
    if old_source.is_some() && state == TextState::Translated {
        return Err(
            "this translates an older source, and the present one is already translated".into()
        );
    }
    // Placeholders are those of the present source, since the game fills in only those.
    if let Some(fault) = text.fault(&after) {
        return Err(fault);
    }
    if after.contains('\0') {
        return Err("the translation has the character U+0000".into());
    }
    Ok(Some(Writing { unit, text, old_source, before, after: kept.map_or(after, String::from) }))
}
