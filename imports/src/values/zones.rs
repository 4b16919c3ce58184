use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use chrono::NaiveDateTime;
use manifests::read;
use manifests::schedule::Zone;
use manifests::time::{Instant, ZoneRules, tzdb};
use strum::IntoEnumIterator;
use windows_timezones::WindowsTimezone;

/// People write PST all year, so a short name stands for a region's clocks and not for one offset.
/// CST, BST and IST each name several regions.
const REGIONS: [(&str, &str); 7] = [
    ("pt pst pdt pacific", "America/Los_Angeles"),
    ("mt mst mdt mountain", "America/Denver"),
    ("ct cdt", "America/Chicago"),
    ("et est edt eastern", "America/New_York"),
    ("cet cest mez mesz", "Europe/Berlin"),
    ("jst", "Asia/Tokyo"),
    ("kst", "Asia/Seoul"),
];

pub fn region(word: &str) -> Option<&'static str> {
    let has = |words: &str| words.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    REGIONS.into_iter().find(|(words, _)| has(words)).map(|(_, zone)| zone)
}

/// Whether `text` looks like a zone, as `CST` and `UTC+5:30` do.
pub fn looks_like_zone(text: &str) -> bool {
    let is_short =
        (2..=4).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_uppercase());
    is_short && text.ends_with('T') || text.starts_with("UTC") || text.starts_with("GMT")
}

/// Whether a part of a heading is meant as a zone, which "AT" in `STARTS AT` is not.
pub fn is_written_in(text: &str) -> bool {
    // Every word of every heading is tested, so use a set. `zone` would search for a suggestion
    // after each miss.
    static NAMES: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let of_windows = WindowsTimezone::iter().flat_map(|zone| [zone.name(), zone.description()]);
        let short = REGIONS.into_iter().flat_map(|(words, _)| words.split(' '));
        tzdb::names()
            .chain(of_windows)
            .chain(short)
            .chain(["local"])
            .map(str::to_lowercase)
            .collect()
    });
    text != "AT" && (looks_like_zone(text) || NAMES.contains(&text.to_lowercase()))
}

/// The IANA name of an offset such as `UTC+8`. Those names have the opposite sign.
fn of_offset(text: &str) -> Option<String> {
    let hours = text.strip_prefix("UTC").or(text.strip_prefix("GMT"))?.trim();
    let hours: i8 = hours.strip_suffix(":00").unwrap_or(hours).parse().ok()?;
    Some(format!("Etc/GMT{:+}", -i16::from(hours)))
}

/// An IANA zone or `local`, in any case or after a vendor's prefix; a Windows zone, by its name or
/// as Outlook shows it; a region's short name; or whole hours from UTC.
pub fn zone(text: &str) -> Result<Zone, String> {
    let text = text.trim();
    let offset = of_offset(text);
    let text = region(text).or(offset.as_deref()).unwrap_or(text);
    if let Some(zone) = text
        .parse()
        .ok()
        .filter(|zone: &Zone| zone.name().is_none_or(|name| tzdb::rules(name).is_some()))
    {
        return Ok(zone);
    }
    let of_windows = WindowsTimezone::iter()
        .find(|windows| [windows.name(), windows.description()].contains(&text))
        .map(WindowsTimezone::tzdb_id);
    let tails =
        text.match_indices('/').map(|(at, _)| &text[at + 1..]).filter(|_| text.starts_with('/'));
    let mut names = of_windows.into_iter().chain([text]).chain(tails.take(4));
    let known = names.find_map(|name| {
        tzdb::names().chain(["local"]).find(|known| known.eq_ignore_ascii_case(name))
    });
    if known.is_none() && looks_like_zone(text) {
        return Err(format!("{text} names no one zone; write one such as Asia/Kolkata"));
    }
    read::zone(known.unwrap_or(text)).map_err(|why| why.0)
}

/// What the clocks of `zone` show at `instant`, provided that this reads back as `instant`.
pub fn on_clock_of(zone: &Zone, instant: Instant) -> Result<NaiveDateTime, String> {
    let rules = rules_of(zone)?;
    Some(rules.to_civil(instant)).filter(|civil| rules.to_instant(*civil) == instant).ok_or_else(
        || format!("it has a time in an hour that {zone} repeats; use UTC, or give a duration"),
    )
}

/// How many seconds `zone` is ahead of UTC when its clocks show `civil`.
pub fn offset_at(zone: &Zone, civil: NaiveDateTime) -> Result<i32, String> {
    Ok((civil.and_utc() - rules_of(zone)?.to_instant(civil)).num_seconds() as i32)
}

fn rules_of(zone: &Zone) -> Result<Arc<ZoneRules>, &'static str> {
    let rules = zone.name().and_then(tzdb::rules);
    rules.ok_or("it mixes a time on the players' own clocks with one in a zone")
}
