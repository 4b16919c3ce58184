//! The parts of a column's heading.

/// With the full-width ones that Chinese and Japanese keyboards type.
const OPENING: [char; 4] = ['(', '[', '（', '【'];
const CLOSING: [char; 4] = [')', ']', '）', '】'];

/// What is before any brackets, as `Price` in `Price (USD)`.
pub fn label(heading: &str) -> &str {
    heading.split_once(OPENING).map_or(heading, |(label, _)| label)
}

/// What is in brackets, as `USD` in `Price (USD)`.
pub fn aside(heading: &str) -> Option<&str> {
    Some(heading.split_once(OPENING)?.1.trim_end_matches(CLOSING).trim())
}

/// What comes before the last word, and that word.
pub fn last_word(heading: &str) -> Option<(&str, &str)> {
    heading.rsplit_once(' ').or(heading.rsplit_once('_'))
}
