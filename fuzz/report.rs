//! Stores' reports. What is read must fit an event, and read the same by its own recipe.
#![no_main]

use std::io::Cursor;

use events::charity::{Contents, Hints, Recipe};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let skus =
        ["apple", "googlePlay", "steam", "stripe"].map(|store| (store.into(), vec!["hat".into()]));
    let is_steams = file.windows(5).any(|bytes| bytes == b"Steam");
    let hints = Hints {
        store: Some("steam".into()),
        store_share: "30".parse().ok().filter(|_| is_steams),
        ..Hints::default()
    };
    let read =
        |recipe| imports::reports::read(&mut Cursor::new(file), recipe, &[]).ok()?.outcome.ok();
    let first = Recipe { hints, skus: skus.into(), asked: true, ..Recipe::default() };
    let Some((recipe, contents)) = read(&first) else { return };
    let stored = manifests::json::canonical(&contents);
    assert_eq!(serde_json::from_str::<Contents>(&stored).expect("it reads back"), contents);
    assert_eq!(read(&recipe).expect("its recipe reads it").1, contents);
});
