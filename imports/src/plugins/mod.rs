//! An Unreal project's Plugins folder: its modes and its Game Features.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use manifests::{Catalogue, Kind, Ref, counted, listed};
use serde_json::{Value, json};

use self::descriptor::{Plugin, STATES};
use crate::import::excerpt;
use crate::{Import, Unreadable, archive, notes, text};

mod descriptor;
#[cfg(test)]
mod tests;

const MODE_SUFFIX: &str = ".uasset.v4asset.json";

/// The files to import, by their paths with `/` between folders. Sorting by path makes the result
/// the same on every machine.
#[derive(Debug, Default)]
pub struct Tree(pub BTreeMap<String, Vec<u8>>);

/// What a file says about a manifest. A value that it does not give is null.
struct Described {
    kind: Kind,
    id: Value,
    name: Value,
    spec: Value,
}

/// The manifests so far.
struct Gathered<'a> {
    import: Import,
    published: &'a Catalogue,
    /// The file that has each id, in lower case.
    first_paths: BTreeMap<(Kind, String), &'a str>,
}

impl Tree {
    /// The largest file that is read. No description of a mode or a Game Feature is this large, but
    /// game data in JSON can be.
    pub const LARGEST_FILE: u64 = 1 << 20;

    /// Whether a folder is made by the build, or hidden, and so holds nothing to import.
    pub fn passes_over(folder: &str) -> bool {
        folder.starts_with('.')
            || ["Binaries", "Intermediate", "Saved", "__MACOSX"].contains(&folder)
    }

    pub fn wants(path: &str) -> bool {
        let mut folders = path.split('/').rev().skip(1);
        (ends_with(path, ".uplugin") || ends_with(path, ".json")) && !folders.any(Self::passes_over)
    }

    /// The tree in an upload: a lone descriptor, which is known only by its file name, or a zip
    /// that holds a descriptor.
    pub(crate) fn uploaded(file: &[u8], name: Option<&str>) -> Result<Option<Self>, Unreadable> {
        if let Some(name) = name.filter(|name| ends_with(name, ".uplugin")) {
            return Ok(Some(Self([(name.into(), file.into())].into())));
        }
        let Some(mut zip) = archive::open(file)? else { return Ok(None) };
        if !zip.file_names().flatten().any(|path| ends_with(&path, ".uplugin")) {
            return Ok(None);
        }
        archive::require_bounded(&mut zip)?;
        let mut tree = Self::default();
        for index in 0..zip.len() {
            let mut entry = zip.by_index(index).map_err(archive::damaged)?;
            let path = entry.name().map_err(archive::damaged)?.replace('\\', "/");
            if Self::wants(&path) {
                let mut bytes = Vec::new();
                entry
                    .by_ref()
                    .take(Self::LARGEST_FILE + 1)
                    .read_to_end(&mut bytes)
                    .map_err(archive::damaged)?;
                tree.0.insert(path, bytes);
            }
        }
        Ok(Some(tree))
    }

    /// Reads the tree into manifests. A file's row number is its position in the tree.
    pub fn read(&self, published: &Catalogue) -> Result<Import, Unreadable> {
        let mut all =
            Gathered { import: Import::default(), published, first_paths: BTreeMap::new() };
        let files =
            |suffix| (1..).zip(&self.0).filter(move |(_, (path, _))| ends_with(path, suffix));
        let mut plugins = Vec::new();
        for (row, (path, bytes)) in files(".uplugin") {
            // Only descriptors count towards the limit, since all are kept while other files are
            // read one at a time.
            if !all.import.may_parse(&text::utf8(bytes, None)) {
                return all.import.unless_too_large();
            }
            let descriptor = parse(bytes).unwrap_or_else(|why| {
                all.import.reject(row, "", &format!("{path}: {why}"));
                Value::Null
            });
            plugins.push(Plugin { row, path, descriptor });
        }
        let by_folder: BTreeMap<_, _> =
            plugins.iter().map(|plugin| (plugin.folder(), plugin)).collect();
        // The descriptors of the plugins whose JSON has given a manifest of each kind.
        let mut described = BTreeSet::new();
        for (row, (path, bytes)) in files(".json") {
            let mut folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""]);
            let Some(plugin) = folders.find_map(|folder| by_folder.get(folder)) else { continue };
            let is_meant = || {
                let text = text::utf8(bytes, None);
                ends_with(path, MODE_SUFFIX)
                    || String::from_utf8_lossy(&text).contains("GameFeatureData")
            };
            match parse(bytes).map(|json| describe(plugin, path, &json, &mut all.import)) {
                Ok(Some(description)) => {
                    described.insert((plugin.path, description.kind));
                    all.take(row, path, plugin, &description);
                }
                Err(why) if is_meant() => all.import.reject(row, "", &format!("{path}: {why}")),
                Ok(None) | Err(_) => {}
            }
        }
        let mut others = Vec::new();
        for plugin in plugins.iter().filter(|plugin| !plugin.descriptor.is_null()) {
            match [Kind::GameFeature, Kind::Mode]
                .map(|kind| described.contains(&(plugin.path, kind)))
            {
                [false, _] if plugin.is_a_game_feature() => {
                    let spec = json!({ "plugin": plugin.name() });
                    all.take(plugin.row, plugin.path, plugin, &game_feature(plugin, spec));
                }
                [false, false] => others.push(plugin.name()),
                _ => {}
            }
        }
        if !others.is_empty() {
            let more = (others.len() > 10).then(|| counted(others.len() - 10, "other"));
            let names = listed(others.into_iter().take(10).chain(more.as_deref()), "and");
            all.import.note(format!("Left out, as no Game Feature and with no mode: {names}."));
        }
        all.import.unless_too_large()
    }
}

impl Described {
    fn name(&self) -> Option<&str> {
        self.name.as_str().map(str::trim).filter(|name| !name.is_empty())
    }
}

impl<'a> Gathered<'a> {
    fn take(&mut self, row: usize, path: &'a str, plugin: &Plugin, described: &Described) {
        let Described { kind, id, .. } = described;
        let first = *self.first_paths.entry((*kind, id.to_string().to_lowercase())).or_insert(path);
        if first != path {
            let why =
                format!("{path}: the id {id} is already that of {first}, so this is left out.");
            return self.import.note(why);
        }
        let mut manifest = merged(described, self.published);
        if let Some(name) = described.name().filter(|name| manifest["name"] != *name) {
            let own = excerpt(manifest["name"].as_str().unwrap_or_default());
            self.import.note(format!(
                "{path}: “{own}” keeps its name, and is not called “{}”.",
                excerpt(name)
            ));
        }
        if *kind == Kind::GameFeature {
            plugin.warnings().for_each(|warning| self.import.note(warning));
            // If staff have described the activation in their own words, those stay.
            let activation = &mut manifest["spec"]["activation"];
            let is_a_state = activation.as_str().is_none_or(|state| STATES.contains(&state));
            if is_a_state && described.spec["activation"].is_null() {
                *activation = plugin.initial_state().into();
            }
            if let Some(text) = field(&plugin.descriptor, "Description").as_str() {
                notes::put_section(&mut manifest, "From the plugin:", text);
            }
        }
        let earlier = self.import.rejected.len();
        self.import.take(row, &manifest, path.into());
        for rejected in &mut self.import.rejected[earlier..] {
            rejected.message.insert_str(0, &format!("{path}: "));
        }
    }
}

/// The mode or the Game Feature that a JSON file in `plugin` describes.
fn describe(plugin: &Plugin, path: &str, json: &Value, import: &mut Import) -> Option<Described> {
    let spec = |names: &[&str]| {
        let given = names.iter().map(|name| (String::from(*name), field(json, name).clone()));
        given.chain([("plugin".into(), plugin.name().into())]).collect()
    };
    if field(json, "assetType") == "GameFeatureData" {
        if field(json, "plugin") != plugin.name() {
            import.note(format!(
                "{path}: its plugin is {}, and not \"{}\", so it is left out.",
                field(json, "plugin"),
                plugin.name()
            ));
            return None;
        }
        let fields = [
            "activation",
            "gameplayTags",
            "abilitySets",
            "worldTemplates",
            "niagaraSystems",
            "metaSounds",
        ];
        return Some(game_feature(plugin, spec(&fields)));
    }
    let id = Some(field(json, "modeId"))
        .filter(|id| ends_with(path, MODE_SUFFIX) && !id.is_null() && *id != "")?;
    Some(Described {
        kind: Kind::Mode,
        id: id.clone(),
        name: field(json, "displayName").clone(),
        spec: spec(&["contentRoot", "entryMap", "maxPlayers"]),
    })
}

fn game_feature(plugin: &Plugin, spec: Value) -> Described {
    let name = field(&plugin.descriptor, "FriendlyName").clone();
    Described { kind: Kind::GameFeature, id: plugin.name().into(), name, spec }
}

/// Writes `described` over the published manifest. What staff have added stays, and so does the
/// name, unless it is just the id.
fn merged(described: &Described, published: &Catalogue) -> Value {
    let Described { kind, id, spec, .. } = described;
    let earlier =
        id.as_str().and_then(|id| published.get(&Ref { kind: *kind, id: id.parse().ok()? }));
    let mut manifest = earlier.map_or_else(
        || json!({ "kind": kind, "id": id, "name": id }),
        |manifest| manifest.json().clone(),
    );
    if let Some(name) = described.name().filter(|_| manifest["name"] == *id) {
        manifest["name"] = name.into();
    }
    for (field, value) in
        spec.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null())
    {
        manifest["spec"][field] = value.clone();
    }
    manifest
}

/// Looks a key up in any letter case, as Unreal does.
fn field<'a>(json: &'a Value, name: &str) -> &'a Value {
    let mut fields = json.as_object().into_iter().flatten();
    fields.find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or(&Value::Null, |(_, value)| value)
}

/// Parses lenient JSON. Descriptors are edited by hand, so comments and trailing commas are
/// allowed.
fn parse(bytes: &[u8]) -> Result<Value, String> {
    if bytes.len() as u64 > Tree::LARGEST_FILE {
        return Err(format!("it has more than {} MiB", Tree::LARGEST_FILE >> 20));
    }
    let text = String::from_utf8(text::utf8(bytes, None))
        .map_err(|_| "this is not UTF-8; save the file as UTF-8")?;
    parse_to_serde_value(&text, &ParseOptions::default())
        .map_err(|why| format!("this is not JSON: {why}"))
}

fn ends_with(path: &str, suffix: &str) -> bool {
    path.len()
        .checked_sub(suffix.len())
        .and_then(|at| path.get(at..))
        .is_some_and(|ending| ending.eq_ignore_ascii_case(suffix))
}
