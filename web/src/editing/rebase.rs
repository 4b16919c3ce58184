//! Applies or undoes one edit from the timeline on top of whatever has been saved since the edit
//! was made.

use std::collections::BTreeSet;

use serde_json::Value;

/// The fields of a schedule that say when its windows start.
const PATTERN: [&str; 5] = ["type", "cron", "rule", "start", "zone"];
/// The fields that name windows by their starts, and so hold for one pattern only.
const EXCEPTIONS: [&str; 2] = ["except", "moved"];

/// Applies the edit from `before` to `after` to the schedule `latest`. `None` if the edits that led
/// to `latest` conflict with it.
pub fn rebase_edit(latest: &Value, before: &Value, after: &Value) -> Option<Value> {
    if latest == before || latest == after {
        return Some(after.clone());
    }
    let step = changed(before, after);
    let since = changed(before, latest);
    let touches =
        |fields: &BTreeSet<&str>, some: &[&str]| some.iter().any(|key| fields.contains(key));
    let strands_exceptions = |one, other| touches(one, &PATTERN) && touches(other, &EXCEPTIONS);
    if since.contains("type")
        || step.intersection(&since).any(|key| latest[key] != after[key])
        || strands_exceptions(&step, &since)
        || strands_exceptions(&since, &step)
    {
        return None;
    }
    let mut fields = latest.as_object()?.clone();
    for key in step {
        match after.get(key) {
            Some(value) => fields.insert(key.into(), value.clone()),
            None => fields.remove(key),
        };
    }
    Some(fields.into())
}

fn changed<'a>(old: &'a Value, new: &'a Value) -> BTreeSet<&'a str> {
    let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys());
    keys.map(String::as_str).filter(|key| old[key] != new[key]).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn weekly(day: &str, duration: &str) -> Value {
        json!({ "type": "cron", "cron": format!("0 10 * * {day}"), "duration": duration })
    }

    #[test]
    fn a_step_changes_its_own_fields_and_may_be_taken_twice() {
        let before = weekly("SAT", "P2D");
        let after = weekly("FRI", "P2D");
        assert_eq!(rebase_edit(&weekly("SAT", "P3D"), &before, &after), Some(weekly("FRI", "P3D")));
        assert_eq!(rebase_edit(&weekly("FRI", "P3D"), &before, &after), Some(weekly("FRI", "P3D")));
    }

    #[test]
    fn a_step_gives_way_to_an_edit_of_the_same_field_or_of_a_window_that_it_would_move() {
        let before = weekly("SAT", "P2D");
        let after = weekly("FRI", "P2D");
        let mut skipping = before.clone();
        skipping["except"] = json!(["2040-03-24T10:00"]);
        for latest in [weekly("SUN", "P2D"), skipping, Value::Null] {
            assert_eq!(rebase_edit(&latest, &before, &after), None, "{latest}");
        }
    }
}
