//! The headings of a ladder's ranks, such as "Rank 2 rating" and "Top rank players".

/// The path of the slot that a heading names, given as `key` normalises it.
pub fn path_of(word: &str) -> Option<String> {
    if let Some(rest) = word.strip_prefix("toprank") {
        let field = match rest {
            "best" | "players" | "places" | "size" | "count" => "best",
            _ => field_of(rest)?,
        };
        return Some(format!("spec.topRank.{field}"));
    }
    if ["topn", "bestn", "topplayers"].contains(&word) {
        return Some("spec.topRank.best".into());
    }
    let numbered = word.strip_prefix("rank")?;
    let rest = numbered.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let number = numbered.strip_suffix(rest).filter(|digits| !digits.is_empty())?;
    Some(format!("spec.ranks.{number}.{}", field_of(rest)?))
}

fn field_of(words: &str) -> Option<&'static str> {
    match words {
        "" | "id" => Some("id"),
        "name" | "title" | "displayname" => Some("name"),
        "rating" | "minrating" | "minimumrating" | "threshold" | "mmr" | "elo" => Some("minRating"),
        _ => None,
    }
}
