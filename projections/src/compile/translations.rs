//! Cuts the other languages out of a manifest's text, so that it need not be serialised for each.

use std::collections::BTreeMap;
use std::ops::Range;

use manifests::Language;
use serde::Deserialize;
use serde_json::value::RawValue;

/// Where the translations lie in a manifest's canonical text.
pub(super) struct Translations {
    /// All that is between the braces of `translations`.
    all: Range<usize>,
    /// Each `"tag":{…}`, in the order of the text.
    members: Vec<Member>,
}

struct Member {
    tag: Range<usize>,
    whole: Range<usize>,
}

#[derive(Deserialize)]
struct Translated<'a> {
    #[serde(borrow)]
    translations: BTreeMap<&'a str, &'a RawValue>,
}

impl Translations {
    /// None if the manifest has no translations.
    pub fn within(text: &str) -> Option<Self> {
        // The parser borrows each tag and value from `text`, so their addresses give their places.
        let place_of = |part: &str| {
            let start = part.as_ptr().addr() - text.as_ptr().addr();
            start..start + part.len()
        };
        let Translated { translations } = serde_json::from_str(text).ok()?;
        let members = translations.into_iter().map(|(tag, value)| {
            let tag = place_of(tag);
            Member { whole: tag.start - 1..place_of(value.get()).end, tag }
        });
        let members: Vec<_> = members.collect();
        Some(Self { all: members.first()?.whole.start..members.last()?.whole.end, members })
    }

    /// Appends `text` to `json`, with only the translations that serve `language`.
    pub fn write_narrowed(&self, text: &str, language: &Language, json: &mut String) {
        json.push_str(&text[..self.all.start]);
        let serving =
            self.members.iter().filter(|member| language.is_served_by(&text[member.tag.clone()]));
        for (count, member) in serving.enumerate() {
            json.push_str(if count > 0 { "," } else { "" });
            json.push_str(&text[member.whole.clone()]);
        }
        json.push_str(&text[self.all.end..]);
    }
}
