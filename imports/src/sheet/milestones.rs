//! The headings of a goal's milestones, such as "Milestone 2 threshold" and "Rewards 2".

/// The path of the slot that a heading names, given as `key` normalises it. A heading with no number
/// is for the first milestone.
pub fn path_of(word: &str) -> Option<String> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let (before, rest) = word.split_at(word.find(is_digit).unwrap_or(word.len()));
    let after = rest.trim_start_matches(is_digit);
    let number = Some(&rest[..rest.len() - after.len()]).filter(|digits| !digits.is_empty());
    let words = [before, after].concat();
    let unprefixed = ["milestones", "milestone", "tier", "stage"]
        .into_iter()
        .find_map(|prefix| words.strip_prefix(prefix));
    let field = match (unprefixed, unprefixed.unwrap_or(&words)) {
        (Some(_), "" | "name" | "title") => "name",
        (_, "threshold" | "target") => "threshold",
        (_, "reward" | "rewards") => "rewards",
        _ => return None,
    };
    Some(format!("spec.milestones.{}.{field}", number.unwrap_or("1")))
}
