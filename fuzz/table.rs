//! CSV and JSON tables, with their dates, numbers and rewards. What is read must also come back
//! unchanged from an export.
#![no_main]

use api::{DayOrder, ImportOptions};
use imports::table::Format;
use manifests::{Catalogue, Kind};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let kinds = [Kind::Event, Kind::Season, Kind::Theme, Kind::Item, Kind::Offer, Kind::BattlePass];
    let options = ImportOptions {
        kind: Some(kinds[file.len() % kinds.len()]),
        zone: "Europe/Berlin".parse().ok(),
        day_order: Some(DayOrder::DayFirst),
        pass: "pass".parse().ok(),
        season: "season".parse().ok(),
        ..ImportOptions::default()
    };
    let published = Catalogue::default();
    let Ok(import) = imports::read(file, &options, &published) else { return };
    let manifests = import.manifests();
    import.preview(&published);
    if !manifests.is_empty() {
        let exported =
            imports::sheet::export(&manifests).write(Format::Csv).expect("CSV holds anything");
        let again = imports::read(&exported, &ImportOptions::default(), &published);
        assert_eq!(again.expect("an export reads").manifests(), manifests);
    }
});
