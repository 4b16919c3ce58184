//! A `*.uplugin` file, with the defaults that the engine gives to what it leaves out.

use serde_json::Value;

use super::field;
use crate::import::excerpt;

/// The states of a Game Feature. Each loads more than the one before.
pub const STATES: [&str; 4] = ["Installed", "Registered", "Loaded", "Active"];

const INITIAL_STATE: &str = "BuiltInInitialFeatureState";

/// The flags that older descriptors have in place of the initial state. Each is true by default,
/// and leads to the next state.
const STEPS: [&str; 3] = ["BuiltInAutoRegister", "BuiltInAutoLoad", "BuiltInAutoActivate"];

pub struct Plugin<'a> {
    pub row: usize,
    pub path: &'a str,
    /// The descriptor's JSON, or null if it cannot be read.
    pub descriptor: Value,
}

impl<'a> Plugin<'a> {
    pub fn folder(&self) -> &'a str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The descriptor's file name, without `.uplugin`.
    pub fn name(&self) -> &'a str {
        let file = self.path.rsplit('/').next().unwrap_or_default();
        &file[..file.len() - ".uplugin".len()]
    }

    pub fn is_a_game_feature(&self) -> bool {
        self.is_under("GameFeatures")
            || self.setting("Category") == "Game Features"
            || STEPS.iter().chain([&INITIAL_STATE]).any(|key| !self.setting(key).is_null())
    }

    pub fn initial_state(&self) -> &str {
        match self.setting(INITIAL_STATE).as_str() {
            Some(own) => {
                STATES.into_iter().find(|state| state.eq_ignore_ascii_case(own)).unwrap_or(own)
            }
            None => STATES[STEPS.iter().take_while(|step| self.setting(step) != false).count()],
        }
    }

    /// Warns of settings that let a Game Feature load or activate by itself, out of reach of
    /// Almanac's schedules and stops.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let state = self.initial_state();
        let enabled = match self.setting("EnabledByDefault").as_bool() {
            Some(true) => Some("is EnabledByDefault"),
            None if !self.is_under("Engine/Plugins") => {
                Some("is EnabledByDefault, as a project's plugin is unless it says false")
            }
            _ => None,
        };
        let faults = [
            (self.setting("ExplicitlyLoaded") != true)
                .then(|| "is not ExplicitlyLoaded".to_owned()),
            enabled.map(String::from),
            (!STATES[..2].contains(&state)).then(|| {
                format!("starts as {}, and not as Installed or Registered", excerpt(state))
            }),
        ];
        faults
            .into_iter()
            .flatten()
            .map(|fault| format!("{}: this Game Feature {fault}.", self.path))
    }

    fn setting(&self, name: &str) -> &Value {
        field(&self.descriptor, name)
    }

    fn is_under(&self, folder: &str) -> bool {
        // The plugin's own folder does not count: the engine has one called GameFeatures.
        let above = self.folder().rsplit_once('/').map_or("", |(above, _)| above);
        format!("/{above}/").contains(&format!("/{folder}/"))
    }
}
