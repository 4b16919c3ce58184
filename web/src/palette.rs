//! Which of the command palette's entries match what was typed.

/// The entries whose label holds every typed word, ignoring case. Labels that start with the text
/// come first, and the rest keep their order.
pub fn matching<T>(mut entries: Vec<T>, typed: &str, label: impl Fn(&T) -> &str) -> Vec<T> {
    let typed = typed.trim().to_lowercase();
    let lower = |entry: &T| label(entry).to_lowercase();
    entries.retain(|entry| typed.split_whitespace().all(|word| lower(entry).contains(word)));
    let (mut first, rest): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| lower(entry).starts_with(&typed));
    first.extend(rest);
    first
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_match_in_any_order_and_a_label_that_starts_with_them_leads() {
        let found = |typed| matching(vec!["New season", "Log", "Seasons"], typed, |label| label);
        assert_eq!(found("SEA"), ["Seasons", "New season"]);
        assert_eq!(found("season new"), ["New season"]);
        assert_eq!(found(" ").len(), 3);
    }
}
