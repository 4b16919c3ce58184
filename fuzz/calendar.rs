//! iCalendar, with its folds, zones and series.
#![no_main]

use api::ImportOptions;
use manifests::Catalogue;

libfuzzer_sys::fuzz_target!(|events: &[u8]| {
    let options = ImportOptions { zone: "Europe/Berlin".parse().ok(), ..ImportOptions::default() };
    let published = Catalogue::default();
    if let Ok(import) =
        imports::read(&[b"BEGIN:VCALENDAR\n", events].concat(), &options, &published)
    {
        import.preview(&published);
    }
});
