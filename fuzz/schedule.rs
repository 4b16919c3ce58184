//! Crontabs, recurrence rules and durations, as far as their windows.
#![no_main]

use manifests::time::{Span, tzdb};
use manifests::{Catalogue, Edit, read};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (pattern, duration) = text.split_once('\n').unwrap_or((text, "PT1H"));
    let zone = "America/New_York";
    let start = "2027-01-01T00:00";
    for schedule in [
        json!({ "type": "cron", "zone": zone, "cron": pattern, "duration": duration }),
        json!({ "type": "rrule", "zone": zone, "start": start, "rule": pattern, "duration": duration }),
    ] {
        let written = json!({ "kind": "event", "id": "a", "name": "A", "schedule": schedule });
        let Ok(manifest) = read::manifest(&written) else { continue };
        let empty = Catalogue::default();
        let edit = Edit { put: vec![manifest.clone()], ..Edit::default() };
        let catalogue = empty.edited(&empty.pin_zones(&edit, tzdb::rules));
        let [from, to] = ["2027-03-10T00:00:00Z", "2027-03-17T00:00:00Z"]
            .map(|text| text.parse().expect("an instant"));
        let windows = catalogue.windows(&manifest, Span { from, to });
        assert!(windows.is_sorted_by_key(|window| window.extent.start));
        catalogue.when(&manifest);
    }
});
