use manifests::time::Duration;
use manifests::whole_number;

/// Normalises a label for comparison, by dropping case, accents, spaces and punctuation.
pub fn key(text: &str) -> String {
    let ascii = deunicode::deunicode(&text[..text.floor_char_boundary(200)]);
    ascii
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|character| character.to_ascii_lowercase())
        .collect()
}

pub fn flag(text: &str) -> Option<bool> {
    match &*text.to_lowercase() {
        "yes" | "y" | "true" | "1" | "x" | "✓" | "✔" | "on" | "ja" | "wahr" | "oui" | "vrai"
        | "sí" | "si" => Some(true),
        "no" | "n" | "false" | "0" | "-" | "off" | "nein" | "falsch" | "non" | "faux" => {
            Some(false)
        }
        _ => None,
    }
}

/// Converts `P3D`, `3 days`, `1d 12h` or `1:30` to ISO 8601. A bare number counts `unit`, if there
/// is one.
pub fn duration(text: &str, unit: Option<&str>) -> Option<String> {
    if text.parse::<Duration>().is_ok() {
        return Some(text.into());
    }
    let text = match (text.split(':').collect::<Vec<_>>().as_slice(), whole_number(text)) {
        ([hours, minutes], _) => format!("{hours}h{minutes}min"),
        ([hours, minutes, seconds], _) => format!("{hours}h{minutes}min{seconds}s"),
        (_, Some(count)) => format!("{count}{}", unit?),
        _ if let Some(whole) = without_a_fraction(text, unit) => whole,
        _ => text.to_lowercase().replace(" and ", "").replace(", ", "").replace(' ', ""),
    };
    let mut total = Duration::default();
    let mut rest = &*text;
    while !rest.is_empty() {
        let (count, after) =
            rest.split_at(rest.find(|character: char| !character.is_ascii_digit())?);
        let (unit, after) = after.split_at(
            after.find(|character: char| character.is_ascii_digit()).unwrap_or(after.len()),
        );
        let (part, each) =
            match unit.strip_suffix('s').filter(|singular| !singular.is_empty()).unwrap_or(unit) {
                "month" => (&mut total.months, 1),
                "w" | "wk" | "week" => (&mut total.days, 7),
                "d" | "day" => (&mut total.days, 1),
                "h" | "hr" | "hour" => (&mut total.seconds, 3600),
                "min" | "minute" => (&mut total.seconds, 60),
                "s" | "sec" | "second" => (&mut total.seconds, 1),
                _ => return None,
            };
        *part = count.parse::<u32>().ok()?.checked_mul(each)?.checked_add(*part)?;
        rest = after;
    }
    (!total.is_zero()).then(|| total.to_string())
}

/// Rewrites `1.5 days` as `1d43200s`, and `0,5` hours as `0d1800s`.
fn without_a_fraction(text: &str, unit: Option<&str>) -> Option<String> {
    let (number, own_unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let number = number.trim().replace(',', ".");
    let count = number.parse::<f64>().ok().filter(|_| number.contains('.'))?;
    let unit = if own_unit.is_empty() { unit? } else { own_unit };
    let each = duration(&format!("1 {unit}"), None)?
        .parse::<Duration>()
        .ok()
        .filter(|length| length.months == 0)?;
    let days = count * f64::from(each.days);
    let seconds = days.fract() * 86_400.0 + count * f64::from(each.seconds);
    Some(format!("{}d{}s", days.trunc(), seconds.round()))
}
