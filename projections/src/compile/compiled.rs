//! One audience's snapshot, held as a list of what it picked from a stock. That takes a hundredth of
//! the memory of its text, which is written out whenever it is needed.

use std::sync::Arc;

use manifests::snapshot::Snapshot;
use manifests::time::Span;
use manifests::{Kind, Language, Manifest, Target, json};
use serde_json::Value;

use super::stock::{Entry, Stock};
use super::translations::Translations;

/// About how many bytes [`Compiled::into_chunks`] gives at a time.
const CHUNK: usize = 64 << 10;

#[derive(Clone)]
pub struct Compiled {
    /// From `validFrom` to `validUntil`.
    pub valid: Span,
    pub log_position: u64,
    stock: Arc<Stock>,
    language: Option<Language>,
    target: Option<Target>,
    /// The text before the field `logPosition`.
    head: Box<str>,
    /// The text between the fields `manifests` and `windows`.
    middle: Box<str>,
    /// The places of the manifests in the stock.
    held: Vec<u32>,
    windows: Vec<PickedWindow>,
}

#[derive(Clone, Copy)]
pub(super) struct PickedWindow {
    /// The window's place in the stock.
    pub place: u32,
    pub is_conditional: bool,
}

impl Compiled {
    /// `frame` is the snapshot without its manifests and its windows.
    pub(super) fn new(
        stock: Arc<Stock>,
        frame: &Snapshot,
        held: Vec<u32>,
        windows: Vec<PickedWindow>,
    ) -> Self {
        // Canonical JSON sorts its keys, and escapes any quote in a string, so these cuts are exact.
        let text = frame.to_json();
        let gap = format!(r#""logPosition":{},"manifests":{{}}"#, frame.log_position);
        let parts = text.strip_suffix(r#""windows":[]}"#).and_then(|text| text.split_once(&gap));
        let (head, middle) = parts.expect("a snapshot's keys are in this order");
        Self {
            valid: Span { from: frame.valid_from, to: frame.valid_until },
            log_position: frame.log_position,
            stock,
            language: frame.language.clone(),
            target: frame.audience.target,
            head: head.into(),
            middle: middle.into(),
            held,
            windows,
        }
    }

    pub fn stock(&self) -> &Arc<Stock> {
        &self.stock
    }

    /// The bytes that are signed, served and replayed. They equal those of [`Snapshot::to_json`].
    pub fn to_json(&self) -> String {
        let mut json = String::new();
        (0..self.parts()).for_each(|part| self.write_part(part, &mut json));
        json
    }

    /// [`Self::to_json`] in pieces, so that a slow reader holds only one of them in memory.
    pub fn into_chunks(self: Arc<Self>) -> impl Iterator<Item = String> + Send {
        let mut parts = 0..self.parts();
        std::iter::from_fn(move || {
            let mut chunk = String::new();
            while chunk.len() < CHUNK
                && let Some(part) = parts.next()
            {
                self.write_part(part, &mut chunk);
            }
            Some(chunk).filter(|chunk| !chunk.is_empty())
        })
    }

    pub fn to_snapshot(&self) -> Snapshot {
        let Self { head, log_position, middle, stock, .. } = self;
        let frame =
            format!(r#"{head}"logPosition":{log_position},"manifests":{{}}{middle}"windows":[]}}"#);
        let manifests = self.held.iter().map(|&place| &stock.entries[place as usize].manifest);
        let windows = self.windows.iter().map(|picked| {
            stock.windows[picked.place as usize].listing.listed(picked.is_conditional)
        });
        Snapshot {
            manifests: manifests
                .map(|manifest| (manifest.reference.to_string(), self.delivered(manifest)))
                .collect(),
            windows: windows.collect(),
            ..serde_json::from_str(&frame).expect("the frame was written from a snapshot")
        }
    }

    /// About how many bytes of memory this takes, with an equal share of its stock.
    pub fn weight(&self) -> usize {
        let own = self.head.len()
            + self.middle.len()
            + size_of_val(&*self.held)
            + size_of_val(&*self.windows);
        own + self.stock.weight() / Arc::strong_count(&self.stock)
    }

    /// The text is a head, each manifest, a middle, each window, and a tail.
    fn parts(&self) -> usize {
        self.held.len() + self.windows.len() + 3
    }

    fn write_part(&self, part: usize, json: &mut String) {
        let separator = |index: usize| if index > 0 { "," } else { "" };
        let middle = 1 + self.held.len();
        if part == 0 {
            let position = self.log_position.to_string();
            json.extend([&*self.head, r#""logPosition":"#, &position, r#","manifests":{"#]);
        } else if part < middle {
            json.push_str(separator(part - 1));
            self.write_manifest(&self.stock.entries[self.held[part - 1] as usize], json);
        } else if part == middle {
            json.extend(["}", &*self.middle, r#""windows":["#]);
        } else if let Some(picked) = self.windows.get(part - middle - 1) {
            let listing = &self.stock.windows[picked.place as usize].listing;
            json.extend([separator(part - middle - 1), listing.text(picked.is_conditional)]);
        } else {
            json.push_str("]}");
        }
    }

    fn write_manifest(&self, Entry { manifest, translations, .. }: &Entry, json: &mut String) {
        // A ref has no character that JSON escapes.
        json.extend(["\"", manifest.kind().name(), "/", manifest.reference.id.as_str(), "\":"]);
        if self.runs_offline(manifest) {
            return json.push_str(&json::canonical(&self.delivered(manifest)));
        }
        let text = manifest.delivered_text();
        let Some(language) = &self.language else { return json.push_str(text) };
        match translations.get_or_init(|| Translations::within(text).map(Box::new)) {
            Some(translations) => translations.write_narrowed(text, language, json),
            None => json.push_str(text),
        }
    }

    fn delivered(&self, manifest: &Manifest) -> Value {
        let mut json = manifest.delivered();
        if self.runs_offline(manifest) {
            json["spec"]["requiresOnline"] = false.into();
        }
        if let Some(language) = &self.language
            && let Some(Value::Object(translations)) = json.get_mut("translations")
        {
            translations.retain(|tag, _| language.is_served_by(tag));
        }
        json
    }

    /// A cabinet runs its modes offline, whatever they need elsewhere.
    fn runs_offline(&self, manifest: &Manifest) -> bool {
        manifest.kind() == Kind::Mode && self.target == Some(Target::ArcadeCabinet)
    }
}
