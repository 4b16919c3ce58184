//! A catalogue of a real game's size, for tests and benchmarks.

use serde_json::{Map, Value, json};

const LANGUAGES: [&str; 16] = [
    "de", "fr", "ja", "es", "it", "ko", "pt", "pl", "ru", "tr", "zh", "nl", "sv", "th", "ar", "id",
];

/// How many platforms the settings declare, and how many regions.
const PLACES: usize = 10;

/// The settings and `size` more manifests, always the same, each translated into `languages`
/// languages, of which there are 16 at most.
///
/// Six in ten are items, three are offers and one is a weekly challenge, with the ids `item-0`,
/// `offer-0`, `challenge-0` and so on. The settings declare `platform-0` to `platform-9` and
/// `region-0` to `region-9`, and every tenth offer is for half of each.
pub fn large_game(size: usize, languages: usize) -> Vec<Value> {
    let mut author = Author::new(languages);
    let spec = json!({ "platforms": places("platform"), "regions": places("region") });
    let settings =
        json!({ "kind": "settings", "id": "settings", "name": "Settings", "spec": spec });
    let mut manifests = vec![settings];
    manifests.extend((0..size * 6 / 10).map(|number| author.item(number)));
    manifests.extend((0..size * 3 / 10).map(|number| author.offer(number)));
    manifests.extend((0..size / 10).map(|number| author.challenge(number)));
    manifests
}

fn places(noun: &str) -> Vec<String> {
    (0..PLACES).map(|number| format!("{noun}-{number}")).collect()
}

/// Makes up manifests from a fixed vocabulary, so that they compress about as prose does.
struct Author {
    dice: Dice,
    vocabulary: Vec<String>,
    languages: &'static [&'static str],
}

impl Author {
    fn new(languages: usize) -> Self {
        const LETTERS: &[u8] = b"aeioubcdfghklmnprstv";
        let mut dice = Dice(1);
        let word = |_| {
            let length = 3 + dice.below(7);
            (0..length).map(|_| char::from(LETTERS[dice.below(LETTERS.len())])).collect()
        };
        let vocabulary = (0..4000).map(word).collect();
        Self { dice, vocabulary, languages: &LANGUAGES[..languages.min(LANGUAGES.len())] }
    }

    fn item(&mut self, number: usize) -> Value {
        self.manifest("item", number, json!({ "type": "cosmetic" }))
    }

    fn offer(&mut self, number: usize) -> Value {
        let prices = ["USD", "EUR"].map(|currency| {
            json!({ "amount": format!("{}.99", 3 + self.dice.below(13)), "currency": currency })
        });
        let spec = json!({ "items": [{ "item": format!("item-{number}") }], "prices": prices });
        let mut offer = self.manifest("offer", number, spec);
        if number % 10 == 9 {
            offer["audience"] =
                json!({ "platforms": self.half_of("platform"), "regions": self.half_of("region") });
        }
        offer
    }

    fn challenge(&mut self, number: usize) -> Value {
        let spec = json!({ "objective": self.words(1), "xp": 500 });
        let mut challenge = self.manifest("challenge", number, spec);
        challenge["schedule"] =
            json!({ "type": "cron", "zone": "UTC", "cron": "0 17 * * TUE", "duration": "P7D" });
        challenge
    }

    fn manifest(&mut self, kind: &str, number: usize, spec: Value) -> Value {
        let languages = self.languages.iter();
        let translations: Map<_, _> =
            languages.map(|language| (language.to_string(), self.texts())).collect();
        let mut manifest = self.texts();
        manifest["kind"] = kind.into();
        manifest["id"] = format!("{kind}-{number}").into();
        manifest["spec"] = spec;
        if !translations.is_empty() {
            manifest["translations"] = translations.into();
        }
        manifest
    }

    fn texts(&mut self) -> Value {
        let mut name = self.words(2);
        name[..1].make_ascii_uppercase();
        json!({ "name": name, "description": self.words(10) })
    }

    fn words(&mut self, count: usize) -> String {
        let Self { dice, vocabulary, .. } = self;
        let words = (0..count).map(|_| vocabulary[dice.below(vocabulary.len())].as_str());
        words.collect::<Vec<_>>().join(" ")
    }

    fn half_of(&mut self, noun: &str) -> Vec<String> {
        let mut left = places(noun);
        (0..PLACES / 2).map(|taken| left.swap_remove(self.dice.below(PLACES - taken))).collect()
    }
}

/// A linear congruential generator with Knuth's constants. It is written out here, so that no
/// update of a crate alters what the benchmarks measure.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005);
        self.0 = self.0.wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}
