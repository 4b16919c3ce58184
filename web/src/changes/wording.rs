//! JSON Pointers and values in staff's words. It goes by shape, not by kind, so a new kind reads
//! well with no code here.

use manifests::time::{Civil, Duration};
use serde_json::{Map, Value};

use crate::time::date_and_time;

/// "Tier 60, premium" for `/spec/tiers/59/premium`.
pub fn field_name(path: &str) -> String {
    let path = path.strip_prefix("/spec").filter(|rest| rest.starts_with('/')).unwrap_or(path);
    let keys_are_data = is_free_form(path);
    let mut parts: Vec<String> = Vec::new();
    for segment in path.split('/').skip(1).map(|it| it.replace("~1", "/").replace("~0", "~")) {
        match (segment.parse::<u32>(), parts.last_mut()) {
            (_, Some(_)) if keys_are_data => parts.push(segment),
            (Ok(index), Some(list)) => {
                let singular = list.strip_suffix('s').unwrap_or(list);
                *list = format!("{singular} {}", u64::from(index) + 1);
            }
            _ => parts.push(key_words(&segment)),
        }
    }
    capitalised(&parts.join(", "))
}

/// The server's messages are clauses, made to follow a path. Alone, they need a capital and a stop.
pub fn sentence(clause: &str) -> String {
    let stop = if clause.ends_with(['.', '?', '!']) { "" } else { "." };
    capitalised(clause) + stop
}

/// `None` where there is nothing.
pub fn value_words(path: &str, value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        // The game reads these, so a reviewer must see the difference between 1 and "1".
        _ if path.starts_with("/params") => Some(value.to_string()),
        _ => Some(words(value, path.starts_with("/schedule"))),
    }
}

fn is_free_form(path: &str) -> bool {
    path.starts_with("/params") || path.starts_with("/translations")
}

fn words(value: &Value, in_schedule: bool) -> String {
    match value {
        Value::Null => "nothing".into(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::Number(number) => number.as_u64().map_or_else(|| number.to_string(), grouped),
        Value::String(text) if in_schedule => time_words(text),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) => {
            items.iter().map(|item| words(item, in_schedule)).collect::<Vec<_>>().join(", ")
        }
        Value::Object(fields) => reward_or_price(fields).unwrap_or_else(|| {
            let field = |(key, value): (&String, _)| {
                format!("{}: {}", key_words(key), words(value, in_schedule))
            };
            fields.iter().map(field).collect::<Vec<_>>().join(" · ")
        }),
    }
}

/// Only where those are all its fields: a shorthand must hide nothing from a reviewer.
pub(super) fn reward_or_price(fields: &Map<String, Value>) -> Option<String> {
    let text = |key| fields.get(key).and_then(Value::as_str);
    let quantity = fields.get("quantity").and_then(Value::as_u64);
    match (fields.len(), text("item"), quantity) {
        (1, Some(item), _) => Some(format!("1 × {item}")),
        (2, Some(item), Some(quantity)) => Some(format!("{} × {item}", grouped(quantity))),
        (2, ..) => Some(format!("{} {}", text("amount")?, text("currency")?)),
        _ => None,
    }
}

fn time_words(text: &str) -> String {
    match (text.parse::<Civil>(), text.parse::<Duration>()) {
        (Ok(civil), _) => date_and_time(civil.0),
        (_, Ok(duration)) if !duration.is_zero() => duration.in_words(),
        _ => text.into(),
    }
}

/// "XP per tier" for `xpPerTier`.
fn key_words(key: &str) -> String {
    let mut spaced = String::new();
    for character in key.chars() {
        if character.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(character.to_lowercase());
    }
    let words = spaced.split_whitespace().map(|word| if word == "xp" { "XP" } else { word });
    words.collect::<Vec<_>>().join(" ")
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn lists_are_counted_from_one_and_keys_become_words() {
        assert_eq!(field_name("/spec/tiers/59/premium"), "Tier 60, premium");
        assert_eq!(field_name("/spec/xpPerTier"), "XP per tier");
        assert_eq!(field_name("/spec/loginRewards/0/day"), "Login reward 1, day");
    }

    #[test]
    fn keys_that_an_author_chose_are_left_as_written() {
        assert_eq!(field_name("/params/dropRate~1pvp"), "Params, dropRate/pvp");
        assert_eq!(field_name("/translations/pt-BR/name"), "Translations, pt-BR, name");
    }

    #[test]
    fn rewards_prices_and_times_read_as_staff_say_them() {
        let told = |path, value| value_words(path, &value).unwrap();
        let rewards = json!([{"item": "credits", "quantity": 1500}, {"item": "banner"}]);
        assert_eq!(told("/spec/rewards", rewards), "1,500 × credits, 1 × banner");
        assert_eq!(told("/spec/price", json!({"amount": "9.99", "currency": "USD"})), "9.99 USD");
        assert_eq!(told("/schedule/except/0", json!("2027-01-08T10:00")), "8 Jan 2027, 10:00");
        assert_eq!(told("/name", json!("P3D")), "P3D");
    }
}
