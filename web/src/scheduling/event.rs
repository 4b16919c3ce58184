use manifests::Kind;
use serde_json::{Map, Number, Value};

use super::{Timing, set_text, text};

#[derive(Debug, Clone, PartialEq)]
pub struct EventFields {
    pub name: String,
    pub id: String,
    pub description: String,
    pub xp_multiplier: String,
    pub timing: Timing,
    /// The manifest being edited. What the form has no field for is carried over from it.
    original: Map<String, Value>,
}

impl EventFields {
    pub fn blank(timing: Timing) -> Self {
        Self { timing, ..Self::read(&Value::Null, &Timing::default()) }
    }

    /// `suggested` fills the fields for the ways of repeating that the manifest does not use.
    pub fn read(manifest: &Value, suggested: &Timing) -> Self {
        let multiplier = manifest["spec"]["xpMultiplier"].as_number();
        Self {
            name: text(&manifest["name"]),
            id: text(&manifest["id"]),
            description: text(&manifest["description"]),
            xp_multiplier: multiplier.map(Number::to_string).unwrap_or_default(),
            timing: suggested.clone().reading(&manifest["schedule"]),
            original: manifest.as_object().cloned().unwrap_or_default(),
        }
    }

    pub fn manifest(&self) -> Value {
        let mut manifest = self.original.clone();
        manifest.insert("kind".into(), Kind::Event.name().into());
        set_text(&mut manifest, "id", &self.id);
        set_text(&mut manifest, "name", &self.name);
        set_text(&mut manifest, "description", &self.description);
        manifest.extend(self.timing.schedule().map(|schedule| ("schedule".into(), schedule)));

        let spec = manifest.get("spec").and_then(Value::as_object);
        let (had_spec, mut spec) = (spec.is_some(), spec.cloned().unwrap_or_default());
        match self.xp_multiplier.trim() {
            "" => spec.remove("xpMultiplier"),
            typed => spec.insert("xpMultiplier".into(), number(typed)),
        };
        if had_spec || !spec.is_empty() {
            manifest.insert("spec".into(), spec.into());
        }
        manifest.into()
    }
}

/// Browsers allow ".5" and JSON does not. What is no number at all goes as text, to be refused.
fn number(typed: &str) -> Value {
    let number = typed.parse().ok().or_else(|| Number::from_f64(typed.parse().ok()?));
    number.map_or_else(|| typed.into(), Value::Number)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_edit_keeps_the_fields_that_the_form_does_not_know() {
        let mut manifest = json!({
            "kind": "event", "id": "xp", "name": "XP", "tags": ["bonus"], "notes": "Ask first",
            "schedule": {
                "type": "once", "zone": "UTC", "start": "2027-01-08T10:00", "duration": "PT24H",
            },
            "spec": {"xpMultiplier": 2, "rewards": [{"item": "banner"}]},
        });
        let mut fields = EventFields::read(&manifest, &Timing::default());
        assert_eq!(fields.manifest(), manifest);

        fields.xp_multiplier = ".5".into();
        manifest["spec"]["xpMultiplier"] = 0.5.into();
        assert_eq!(fields.manifest(), manifest);
    }

    #[test]
    fn empty_fields_are_left_out() {
        let mut fields = EventFields::read(&Value::Null, &Timing::default());
        (fields.id, fields.name, fields.description) = ("xp".into(), "XP".into(), " ".into());
        assert_eq!(fields.manifest(), json!({"kind": "event", "id": "xp", "name": "XP"}));
    }
}
