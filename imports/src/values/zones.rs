use chrono::NaiveDateTime;
use manifests::read;
use manifests::schedule::Zone;
use manifests::time::{Instant, tzdb};
use windows_timezones::WindowsTimezone;

/// An IANA zone or `local`, in any case; a Windows zone; or an IANA zone after a vendor's prefix.
pub fn zone(text: &str) -> Result<Zone, String> {
    let text = text.trim();
    if let Some(zone) = text
        .parse()
        .ok()
        .filter(|it: &Zone| it.name().is_none_or(|name| tzdb::rules(name).is_some()))
    {
        return Ok(zone);
    }
    let of_windows = text.parse::<WindowsTimezone>().ok().map(WindowsTimezone::tzdb_id);
    let tails =
        text.match_indices('/').map(|(at, _)| &text[at + 1..]).filter(|_| text.starts_with('/'));
    let mut names = of_windows.into_iter().chain([text]).chain(tails.take(4));
    let known = names
        .find_map(|name| tzdb::names().chain(["local"]).find(|it| it.eq_ignore_ascii_case(name)));
    read::zone(known.unwrap_or(text)).map_err(|why| why.0)
}

/// What the clocks of `zone` show at `instant`, provided that this reads back as `instant`.
pub fn on_clock_of(zone: &Zone, instant: Instant) -> Result<NaiveDateTime, String> {
    let rules = zone.name().and_then(tzdb::rules);
    let rules = rules.ok_or("it mixes a time on the players' own clocks with one in a zone")?;
    Some(rules.to_civil(instant)).filter(|civil| rules.to_instant(*civil) == instant).ok_or_else(
        || format!("it has a time in an hour that {zone} repeats; use UTC, or give a duration"),
    )
}
