//! Each event type's schema number, and how data of an older schema is read.
//!
//! The log is never rewritten. To change the shape of an event's data, change its fields in the
//! table in `event.rs`, and add an [`Upcast`] from the previous shape to the end of its list:
//!
//! ```text
//! "change.commented" => ChangeCommented { change: ChangeId, body: String } upcasts [text_to_body]
//! ```
//!
//! A type's schema number is one more than the number of its upcasts, so the two cannot disagree.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Raises an event's data from one schema to the next, or says why the data is not of that schema.
pub(crate) type Upcast = fn(&mut Map<String, Value>) -> Result<(), String>;

/// The schema that this build writes for a type with these `upcasts`.
pub(crate) fn newest(upcasts: &[Upcast]) -> u32 {
    upcasts.len() as u32 + 1
}

/// Reads `data` of `schema`, raising it step by step to the newest.
pub(crate) fn read<T: DeserializeOwned>(
    upcasts: &[Upcast],
    schema: u32,
    data: &str,
) -> Result<T, String> {
    let Some(steps) = schema.checked_sub(1).and_then(|done| upcasts.get(done as usize..)) else {
        return Err(format!("that schema is unknown, and the newest known is {}", newest(upcasts)));
    };
    let in_words = |error: serde_json::Error| error.to_string();
    if steps.is_empty() {
        return serde_json::from_str(data).map_err(in_words);
    }
    let mut fields = serde_json::from_str(data).map_err(in_words)?;
    for upcast in steps {
        upcast(&mut fields)?;
    }
    // Back through text, so that each event has one deserialiser in the binary and not two.
    serde_json::from_str(&Value::Object(fields).to_string()).map_err(in_words)
}

/// Defines a struct for each event's data, and the enum `Event` over them all.
macro_rules! events {
    ($(
        $(#[$doc:meta])*
        $name:literal => $event:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? }
        $(upcasts [$($upcast:path),* $(,)?])?
    )*) => {
        $(
            $(#[$doc])*
            #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
            #[serde(rename_all = "camelCase", deny_unknown_fields)]
            pub struct $event {
                $($(#[$meta])* pub $field: $type,)*
            }

            impl $event {
                const UPCASTS: &[$crate::schemas::Upcast] = &[$($($upcast),*)?];
            }

            impl From<$event> for Event {
                fn from(event: $event) -> Self {
                    Self::$event(event)
                }
            }
        )*

        #[derive(Debug, Clone, PartialEq, serde::Serialize)]
        #[serde(untagged)]
        pub enum Event {
            $($event($event),)*
        }

        impl Event {
            pub const TYPES: &[&str] = &[$($name),*];

            /// The schema number that this build writes for the event's type.
            pub fn schema(&self) -> u32 {
                $crate::schemas::newest(match self { $(Self::$event(_) => $event::UPCASTS,)* })
            }

            /// The event's type as the table has it, with `*` for a manifest's kind.
            fn pattern(&self) -> &'static str {
                match self { $(Self::$event(_) => $name,)* }
            }

            fn parse(pattern: &str, schema: u32, data: &str) -> Result<Self, String> {
                match pattern {
                    $($name => {
                        $crate::schemas::read($event::UPCASTS, schema, data).map(Self::$event)
                    })*
                    _ => Err("that type is unknown".into()),
                }
            }
        }
    };
}

pub(crate) use events;

/// These tests define a table of their own, with a type that has changed shape twice.
#[cfg(test)]
mod tests {
    use serde_json::{Map, Value};

    events! {
        "door.opened" => DoorOpened { door: String }
        "bell.rung" => BellRung { seconds: u64 } upcasts [length_to_minutes, minutes_to_seconds]
    }

    fn length_to_minutes(data: &mut Map<String, Value>) -> Result<(), String> {
        let length = data.remove("length").ok_or("it has no length")?;
        data.insert("minutes".into(), length);
        Ok(())
    }

    fn minutes_to_seconds(data: &mut Map<String, Value>) -> Result<(), String> {
        let minutes = data.remove("minutes").and_then(|minutes| minutes.as_u64());
        data.insert("seconds".into(), (60 * minutes.ok_or("it has no minutes")?).into());
        Ok(())
    }

    #[test]
    fn each_type_has_its_own_schema_number() {
        let events = [DoorOpened { door: "front".into() }.into(), BellRung { seconds: 1 }.into()];
        assert_eq!(events.each_ref().map(Event::pattern), Event::TYPES);
        assert_eq!(events.each_ref().map(Event::schema), [1, 3]);
    }

    #[test]
    fn an_older_shape_is_raised_step_by_step() {
        let shapes = [(1, r#"{"length":2}"#), (2, r#"{"minutes":2}"#), (3, r#"{"seconds":120}"#)];
        for (schema, data) in shapes {
            let event = Event::parse("bell.rung", schema, data);
            assert_eq!(event, Ok(BellRung { seconds: 120 }.into()), "schema {schema}");
        }
    }

    #[test]
    fn a_newer_schema_and_data_that_is_not_of_its_schema_are_refused() {
        for (name, schema, data, why) in [
            ("bell.rung", 4, r#"{"seconds":1}"#, "the newest known is 3"),
            ("door.opened", 2, r#"{"door":"front"}"#, "the newest known is 1"),
            ("bell.rung", 1, r#"{"minutes":2}"#, "it has no length"),
            ("bell.rung", 3, r#"{"minutes":2}"#, "unknown field `minutes`"),
            ("bell.rung", 1, r#"{"length":2,"pitch":1}"#, "unknown field `pitch`"),
        ] {
            let error = Event::parse(name, schema, data).unwrap_err();
            assert!(error.contains(why), "{error}");
        }
    }
}
