//! iCalendar, with its folds, zones and series.
#![no_main]

use manifests::Catalogue;
use projections::api::ImportOptions;

libfuzzer_sys::fuzz_target!(|events: &[u8]| {
    let options = ImportOptions { zone: "Europe/Berlin".parse().ok(), ..ImportOptions::default() };
    let published = Catalogue::default();
    if let Ok(import) =
        imports::read(&[b"BEGIN:VCALENDAR\n", events].concat(), &options, &published)
    {
        import.preview(&published);
    }
});
