//! Finds the texts that players read: names, descriptions, and what a schema marks.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use super::keys::{Holder, holders, put, strings_in};
use super::rows::is_a_place;
use crate::kinds::ConfigType;
use crate::links::{Guide, MarkedText};
use crate::{Catalogue, Kind, Ref, json, listed};

/// The limits that `Translation` sets, in characters.
const LONGEST_NAMES: [(&str, usize); 2] = [("name", 300), ("description", 20_000)];

/// One text of a manifest, in the source language.
#[derive(Debug, Clone, PartialEq)]
pub struct Text {
    pub key: String,
    pub source: String,
    /// The most characters that it may have, in any language.
    pub longest: Option<usize>,
    /// What its schema says that it is, for a translator. It may be empty.
    pub about: String,
    /// Whether its key has the place of a row, and so names another text once the rows have moved.
    pub goes_by_place: bool,
    /// The JSON Pointer of its holder.
    holder: String,
    /// Its key within its holder.
    field: String,
}

impl Text {
    fn steps<'a>(&'a self, language: &'a str) -> Vec<&'a str> {
        match self.field.strip_prefix("spec/") {
            Some(key) => vec!["translations", language, "spec", key],
            None => vec!["translations", language, &self.field],
        }
    }

    /// Where its translation belongs in the manifest, as a JSON Pointer.
    pub fn path_in(&self, language: &str) -> String {
        self.steps(language)
            .iter()
            .fold(self.holder.clone(), |path, step| json::pointer(&path, step))
    }

    /// Writes its translation into the JSON of the manifest in which it was found.
    pub fn set(&self, manifest: &mut Value, language: &str, translation: &str) {
        if let Some(holder) = manifest.pointer_mut(&self.holder) {
            put(holder, &self.steps(language), translation.into());
        }
    }

    /// "name", "ranks, gold, name" or "tips, row 1".
    pub fn label(&self) -> String {
        let steps = self.key.strip_prefix("spec/").unwrap_or(&self.key).split('/');
        let steps = steps.filter(|step| !["spec", "value"].contains(step));
        let steps = steps.map(|step| match step.parse::<u32>() {
            Ok(place) if self.goes_by_place => format!("row {}", u64::from(place) + 1),
            _ => step.to_owned(),
        });
        let label = steps.collect::<Vec<_>>().join(", ").replace("~1", "/").replace("~0", "~");
        if label.is_empty() { "value".into() } else { label }
    }

    /// Why a game could not show `translation` in place of this text.
    pub fn fault(&self, translation: &str) -> Option<String> {
        let length = translation.chars().count();
        if let Some(longest) = self.longest.filter(|longest| length > *longest) {
            return Some(format!(
                "the translation has {length} characters, and may have {longest}"
            ));
        }
        let wanted = placeholders(&self.source)?;
        let Some(given) = placeholders(translation) else {
            return Some("the translation has a brace that is not paired".into());
        };
        let shown = |name: &&str| format!("{{{name}}}");
        let lacking: Vec<_> = wanted.difference(&given).map(shown).collect();
        let unknown: Vec<_> = given.difference(&wanted).map(shown).collect();
        if lacking.is_empty() {
            let names = listed(&unknown, "and");
            (!unknown.is_empty())
                .then(|| format!("the translation has {names}, and the source does not"))
        } else {
            Some(format!("the translation lacks {}", listed(&lacking, "and")))
        }
    }
}

/// The names of the outermost placeholders: `{name}`, `{0:N2}`, `{{name}}` or `{name, plural, …}`. The
/// braces inside one hold words, which differ by language. None if the braces do not pair.
fn placeholders(text: &str) -> Option<BTreeSet<&str>> {
    let mut names = BTreeSet::new();
    let mut depth = 0_usize;
    for (place, brace) in text.match_indices(['{', '}']) {
        if brace == "}" {
            depth = depth.checked_sub(1)?;
            continue;
        }
        if depth == 0 {
            let inside = text[place..].trim_start_matches('{');
            let name = inside.split(['}', ',', ':']).next().unwrap_or_default().trim();
            let is_plain = |symbol: char| symbol.is_alphanumeric() || "_.-".contains(symbol);
            if !name.is_empty() && name.chars().all(is_plain) {
                names.insert(name);
            }
        }
        depth += 1;
    }
    (depth == 0).then_some(names)
}

/// Finds texts by the schemas of the kinds, and by those of a catalogue's config types.
pub struct TextFinder<'a> {
    catalogue: &'a Catalogue,
    /// By the address of the schema.
    guides: HashMap<*const Value, Guide<'a>>,
}

impl<'a> TextFinder<'a> {
    pub fn new(catalogue: &'a Catalogue) -> Self {
        Self { catalogue, guides: HashMap::new() }
    }

    /// The texts in a manifest's JSON, with those that it patches into others. None is blank.
    pub fn texts(&mut self, manifest: &Value) -> Vec<Text> {
        let mut texts = Vec::new();
        for holder in holders(manifest) {
            // The texts of a patch are those of its targets, whose schemas mark them.
            let targets =
                holder.targets.iter().filter_map(|target| target.as_str()?.parse::<Ref>().ok());
            let mut shapes: BTreeSet<_> = targets.map(|target| self.shape_of(&target)).collect();
            if holder.pointer.is_empty() {
                let kind = manifest["kind"].as_str().and_then(|kind| kind.parse::<Kind>().ok());
                shapes.extend(kind.map(|kind| (kind, self.type_of(kind, manifest))));
            }
            if shapes.iter().any(|(kind, _)| has_public_name(*kind)) {
                texts.extend(LONGEST_NAMES.into_iter().filter_map(|(field, longest)| {
                    let source = holder.value[field].as_str()?;
                    Some(text_of(&holder, field.into(), source, Some(longest), ""))
                }));
            }
            let mut marked = BTreeMap::new();
            for (kind, config_type) in shapes.into_iter().filter(|(kind, _)| kind.is_content()) {
                let found = self.marked(kind, config_type.as_ref(), &holder.value["spec"]);
                marked.extend(found.into_iter().map(|text| (text.path.clone(), text)));
            }
            texts.extend(in_spec(&holder, &marked));
        }
        texts.retain(|text| !text.source.trim().is_empty());
        texts
    }

    fn shape_of(&self, target: &Ref) -> (Kind, Option<Ref>) {
        let manifest = self.catalogue.get(target);
        (target.kind, manifest.and_then(|manifest| self.type_of(target.kind, manifest.json())))
    }

    /// The type of a config, if the catalogue has it.
    fn type_of(&self, kind: Kind, manifest: &Value) -> Option<Ref> {
        let id =
            manifest["spec"]["type"].as_str().filter(|_| kind == Kind::Config)?.parse().ok()?;
        Some(self.catalogue.get(&Ref { kind: Kind::ConfigType, id })?.reference.clone())
    }

    fn marked(&mut self, kind: Kind, config_type: Option<&Ref>, spec: &Value) -> Vec<MarkedText> {
        let catalogue = self.catalogue;
        let own = config_type.and_then(|named| catalogue.get(named)?.spec_as::<ConfigType>());
        let (schema, value, path) = match own {
            Some(own) => (&own.schema, &spec["value"], "/value"),
            None => (&kind.schema()["properties"]["spec"], spec, ""),
        };
        let guide = self.guides.entry(std::ptr::from_ref(schema));
        guide.or_insert_with(|| Guide::to_texts(schema)).find_texts(value, path)
    }
}

/// Whether players see the name and the description. Those of a config or a feature are for staff.
fn has_public_name(kind: Kind) -> bool {
    kind.is_content() && !matches!(kind, Kind::Config | Kind::GameFeature)
}

/// The `marked` texts of a holder's spec, in the order in which its lists have them.
fn in_spec(holder: &Holder, marked: &BTreeMap<String, MarkedText>) -> Vec<Text> {
    if marked.is_empty() {
        return Vec::new();
    }
    let strings = strings_in(&holder.value["spec"]).into_iter();
    let found = strings.filter_map(|(key, string)| {
        let MarkedText { longest, about, order, .. } = marked.get(&string.pointer)?;
        let mut steps = key.split('/').zip(string.pointer.split('/').skip(1));
        let goes_by_place = steps.any(|(step, place)| step == place && is_a_place(step));
        let text = text_of(holder, format!("spec/{key}"), string.text, *longest, about);
        Some((*order, Text { goes_by_place, ..text }))
    });
    let mut found: Vec<_> = found.collect();
    found.sort_by_key(|(order, _)| *order);
    found.into_iter().map(|(_, text)| text).collect()
}

fn text_of(
    holder: &Holder,
    field: String,
    source: &str,
    longest: Option<usize>,
    about: &str,
) -> Text {
    Text {
        key: format!("{}{field}", holder.prefix),
        source: source.into(),
        longest,
        about: about.into(),
        goes_by_place: false,
        holder: holder.pointer.clone(),
        field,
    }
}
