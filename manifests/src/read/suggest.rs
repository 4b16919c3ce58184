//! Guesses what a misspelt word was meant to be.

use crate::Budget;

/// How many characters of a word are compared.
const LONGEST: usize = 130;

/// The known word that `written` is most like, if any is close.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |word: &str| -> String {
        word.chars()
            .take(LONGEST)
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect()
    };
    let written = plain(written);
    let scored = known.into_iter().map(|word| {
        let candidate = plain(word);
        let alike = strsim::normalized_damerau_levenshtein(&written, &candidate);
        // A word that holds the other is close, as "timezone" holds "zone" and "Europe/Berlin"
        // holds "Berlin".
        let shorter = written.len().min(candidate.len());
        let nested = shorter >= 3 && (written.contains(&candidate) || candidate.contains(&written));
        (if nested { 0.5 + alike / 2.0 } else { alike }, word)
    });
    let close = scored.filter(|(score, _)| *score >= 0.55);
    close.max_by(|(one, _), (other, _)| one.total_cmp(other)).map(|(_, word)| word)
}

/// The end of a message, `; did you mean "x"?`, or an empty string if no word is close.
pub fn did_you_mean<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(written, known).map(|word| format!("; did you mean {word:?}?")).unwrap_or_default()
}

/// As [`did_you_mean`], but nothing once `budget` has no more to spend on hints.
pub(crate) fn affordable_hint<'a>(
    written: &str,
    known: impl Iterator<Item = &'a str> + Clone,
    budget: &Budget,
) -> String {
    let steps = |word: &str| 30 + written.len().min(LONGEST) * word.len().min(LONGEST) / 4;
    let is_paid = known.clone().all(|word| budget.spend_on_a_hint(steps(word) as u64));
    if is_paid { did_you_mean(written, known) } else { String::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typos_other_cases_and_longer_forms_are_recognised() {
        let known = ["zone", "xpMultiplier", "duration", "Europe/Berlin"];
        assert_eq!(nearest("xp_multiplier", known), Some("xpMultiplier"));
        assert_eq!(nearest("duraton", known), Some("duration"));
        assert_eq!(nearest("timezone", known), Some("zone"));
        assert_eq!(nearest("Berlin", known), Some("Europe/Berlin"));
        assert_eq!(nearest("banana", known), None);
    }
}
