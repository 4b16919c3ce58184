//! The sample game, Vanguard. Everything in it is invented.

use chrono::{NaiveDate, TimeDelta};
use serde_json::Value;

use crate::time::{Civil, Instant, rfc3339};
use crate::{Finding, Manifest, read};

mod large;

pub use large::large_game;

/// What the demo proposes as one change.
pub struct Chapter {
    pub title: &'static str,
    /// Files of `manifests/sample/`, each a JSON array of manifests that it adds.
    adds: &'static [&'static str],
    edits: &'static [Amendment],
}

/// A new value for one field of a manifest that an earlier chapter added. Edits are kept out of the
/// files, so that those define each ref once and pass `almanac check` together.
struct Amendment {
    reference: &'static str,
    path: &'static str,
    /// The new value, as JSON.
    value: &'static str,
}

/// What the demo publishes, in order.
pub const RELEASED: &[Chapter] = &[
    adding("Launch: modes, quick play and credits", &[include_str!("../sample/launch.json")]),
    adding("Ten signature modes", &[include_str!("../sample/signature-modes.json")]),
    adding(
        "Harbour City, the Plaza and the tour",
        &[include_str!("../sample/world.json"), include_str!("../sample/loot.json")],
    ),
    adding("Season 1: First Light", &[include_str!("../sample/season-01.json")]),
    adding("The yearly calendar", &[include_str!("../sample/calendar.json")]),
    adding(
        "Season 2: Cold Front",
        &[
            include_str!("../sample/season-02.json"),
            include_str!("../sample/ladders.json"),
            include_str!("../sample/news.json"),
        ],
    ),
    adding(
        "A sale, a balance patch, a starter pack and a rollout",
        &[include_str!("../sample/targeting.json"), include_str!("../sample/gifts.json")],
    ),
    adding(
        "Nyx, Blacksite and the community packs",
        &[
            include_str!("../sample/dlc.json"),
            include_str!("../sample/languages.json"),
            include_str!("../sample/shop.json"),
        ],
    ),
    adding("Platform tie-ins and the charity drive", &[include_str!("../sample/partners.json")]),
    Chapter {
        title: "More Horde in quick play, and a busier city",
        adds: &[],
        edits: &[
            Amendment {
                reference: "playlist/quick-play",
                path: "/spec/entries/2/weight",
                value: "25",
            },
            Amendment {
                reference: "config/harbour-city",
                path: "/spec/value/crowdDensity",
                value: "0.85",
            },
        ],
    },
    adding(
        "Plan Season 3, with its pass under embargo",
        &[include_str!("../sample/season-03.json")],
    ),
];

/// What the demo leaves waiting for approval.
pub const IN_REVIEW: Chapter = Chapter {
    title: "Season 3 challenges and shop, and a cheaper Blacksite",
    adds: &[include_str!("../sample/season-03-weekly.json")],
    edits: &[Amendment {
        reference: "dlc/blacksite",
        path: "/spec/price/amount",
        value: r#""14.99""#,
    }],
};

/// What the demo leaves waiting for its sign-offs, with the artwork that it names.
pub const AWAITING_SIGN_OFF: Chapter =
    adding("Night Market Radio tie-in", &[include_str!("../sample/lantern.json")]);
pub const ARTWORK: &[u8] = include_bytes!("../sample/lantern-charm.png");

/// The pictures that the sample's items, offers and news name.
pub const PICTURES: &[&[u8]] = &[
    include_bytes!("../sample/pictures/bobble-hat.png"),
    include_bytes!("../sample/pictures/brass-command-tent.png"),
    include_bytes!("../sample/pictures/cold-front.png"),
    include_bytes!("../sample/pictures/credits.png"),
    include_bytes!("../sample/pictures/dawn-patrol-helmet.png"),
    include_bytes!("../sample/pictures/early-bird-hat.png"),
    include_bytes!("../sample/pictures/harbour-city.png"),
    include_bytes!("../sample/pictures/heron-mask.png"),
    include_bytes!("../sample/pictures/icebreaker-shield.png"),
    include_bytes!("../sample/pictures/lamplighter-cape.png"),
    include_bytes!("../sample/pictures/ninefold-racing-suit.png"),
    include_bytes!("../sample/pictures/quillon-headphones.png"),
    include_bytes!("../sample/pictures/snowblind-goggles.png"),
    include_bytes!("../sample/pictures/sunsteel-blade.png"),
    include_bytes!("../sample/pictures/wind-up-frog-charm.png"),
    include_bytes!("../sample/pictures/xp-boost.png"),
];

/// The code of the sample's gift `stream-drop`, after its id.
pub const CODE: (&str, &str) = ("code_5f0c9d1e7a3b48c2b6e41d90a8f37c25", "FROST-BYTE-27");

/// The day that the files are written around.
const WRITTEN_AROUND: NaiveDate = NaiveDate::from_ymd_opt(2027, 2, 18).expect("a real date");

const fn adding(title: &'static str, adds: &'static [&'static str]) -> Chapter {
    Chapter { title, adds, edits: &[] }
}

impl Chapter {
    /// The chapter's manifests, with their dates moved to lie around `today`. They move by whole
    /// weeks, so that a weekend stays a weekend.
    pub fn manifests(&self, today: NaiveDate) -> Result<Vec<Manifest>, Vec<Finding>> {
        let mut written = self.added();
        written.extend(self.edits.iter().map(Amendment::applied));
        let weeks = (today - WRITTEN_AROUND).num_days().div_euclid(7);
        written.iter_mut().for_each(|manifest| shift(manifest, TimeDelta::weeks(weeks)));
        written.iter().map(read::manifest).collect()
    }

    fn added(&self) -> Vec<Value> {
        let parsed = |file: &&str| -> Vec<Value> {
            serde_json::from_str(file).expect("a sample file is a JSON array")
        };
        self.adds.iter().flat_map(parsed).collect()
    }
}

impl Amendment {
    fn applied(&self) -> Value {
        let (kind, id) = self.reference.split_once('/').expect("a ref");
        let mut manifest = (RELEASED.iter().flat_map(Chapter::added))
            .find(|manifest| manifest["kind"] == kind && manifest["id"] == id)
            .expect("a chapter adds what is amended");
        *manifest.pointer_mut(self.path).expect("the amended field exists") =
            self.value.parse().expect("the new value is JSON");
        manifest
    }
}

fn shift(value: &mut Value, by: TimeDelta) {
    match value {
        Value::String(text) => {
            if let Ok(Civil(civil)) = text.parse() {
                *text = Civil(civil + by).to_string();
            } else if let Ok(instant) = text.parse::<Instant>() {
                *text = rfc3339(instant + by);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| shift(item, by)),
        Value::Object(fields) => fields.values_mut().for_each(|field| shift(field, by)),
        _ => {}
    }
}
