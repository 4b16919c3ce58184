//! What the console works out about who gets what: sales, rollouts, and one player's view.

pub mod joined_before;
pub mod player;
pub mod rollout;
pub mod sale;
pub mod shelf;

use manifests::Ref;
use manifests::targeting::{AttributeType, Condition};

use crate::changes::{Piece, Words};

/// Each type of attribute, as staff say it.
pub const ATTRIBUTE_TYPES: [(AttributeType, &str); 5] = [
    (AttributeType::Number, "A number"),
    (AttributeType::Text, "Text"),
    (AttributeType::Instant, "A date and time"),
    (AttributeType::Boolean, "Yes or no"),
    (AttributeType::List, "A list"),
];

/// A segment as one sentence, in which the segments that it names are left for the page to name.
pub fn segment_in_words(condition: &Condition) -> Words {
    const FENCE: char = '\0';
    let clause = condition.in_words(&|segment: &Ref| format!("{FENCE}{segment}{FENCE}"));
    let sentence = format!("A player is in this segment if {clause}.");
    let piece = |text: &str| text.parse().map_or_else(|_| Piece::Text(text.into()), Piece::Name);
    Words(sentence.split(FENCE).map(piece).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_segment_reads_as_one_sentence_that_links_to_other_segments() {
        let when =
            json!({ "all": [{ "attribute": "level", "atLeast": 10 }, { "segment": "payers" }] });
        let words = segment_in_words(&Condition::read(&when).unwrap());
        let expected =
            "A player is in this segment if level is at least 10 and the player is in payers.";
        assert_eq!(words.to_string(), expected);
        assert!(words.references().map(Ref::to_string).eq(["segment/payers"]));
    }
}
