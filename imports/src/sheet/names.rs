//! What cells may name: published manifests, and the ids that the settings list.

use std::collections::BTreeMap;

use manifests::{ByName, Catalogue, Id, Kind};

pub struct Names {
    by_kind: BTreeMap<Kind, ByName>,
    /// The platforms, regions and cells of the settings.
    declared: Vec<Id>,
}

impl Names {
    pub fn within(published: &Catalogue) -> Self {
        let by_name = |kind| {
            published
                .all(kind)
                .map(|manifest| (manifest.reference.id.to_string(), manifest.name.clone()))
                .collect()
        };
        let settings = published.settings().map(|(_, settings)| settings);
        let declared = settings
            .map(|settings| [&settings.platforms[..], &settings.regions, &settings.cells].concat());
        Self {
            by_kind: Kind::ALL.iter().map(|&kind| (kind, by_name(kind))).collect(),
            declared: declared.unwrap_or_default(),
        }
    }

    pub fn of(&self, kind: Kind) -> &ByName {
        &self.by_kind[&kind]
    }

    /// Whether a cell of platforms or regions limits nothing, as "All platforms" does.
    pub fn means_everyone(&self, text: &str) -> bool {
        const WORDS: [&str; 9] = [
            "all",
            "all platforms",
            "all regions",
            "any",
            "everyone",
            "global",
            "worldwide",
            "-",
            "n/a",
        ];
        let is_declared = self.declared.iter().any(|id| id.as_str().eq_ignore_ascii_case(text));
        WORDS.contains(&&*text.to_lowercase()) && !is_declared
    }

    /// An id as the settings spell it, or in lower case if they do not list it.
    pub fn declared(&self, text: &str) -> String {
        let known = self.declared.iter().find(|id| id.as_str().eq_ignore_ascii_case(text));
        known.map_or_else(|| text.to_lowercase(), Id::to_string)
    }
}
