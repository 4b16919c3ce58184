//! What a regular expression costs. It matches in linear time, but a short one such as
//! `(a{100}){100}` can still be large to compile, and slow at each byte.

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::Budget;

/// The most states that `pattern` is in at one byte of a text. `budget` pays for compiling it.
pub(super) fn width(pattern: &str, budget: &Budget) -> Option<u64> {
    budget.spend(steps_to_parse(pattern)).then_some(())?;
    // The validator matches a leading look-ahead as a pattern of its own.
    let plain = pattern.replace("(?=", "(?:").replace("(?!", "(?:");
    let translated = jsonschema_regex::to_rust_regex(&plain).ok();
    // A pattern that does not parse is left for the validator to refuse.
    let Some(parsed) = translated.and_then(|plain| regex_syntax::parse(&plain).ok()) else {
        return Some(pattern.len() as u64);
    };
    let is_anchored = parsed.properties().look_set_prefix().contains_anchor_haystack();
    budget.spend(size(&parsed).saturating_mul(20)).then(|| states(&parsed, is_anchored))
}

fn steps_to_parse(pattern: &str) -> u64 {
    let ignores_case = pattern
        .split("(?")
        .skip(1)
        .any(|group| group.chars().take_while(char::is_ascii_alphabetic).any(|flag| flag == 'i'));
    // `\p{L}` is a table of kilobytes, and ignoring case visits every character of a class.
    let tables = pattern.matches("\\p").count() + pattern.matches("\\P").count();
    let folded = if ignores_case { tables + pattern.matches('[').count() } else { 0 };
    2_000 + 50 * pattern.len() as u64 + 2_000 * tables as u64 + 200_000 * folded as u64
}

/// How many ranges of characters `part` has, with its repetitions written out.
fn size(part: &Hir) -> u64 {
    match part.kind() {
        HirKind::Literal(literal) => literal.0.len() as u64,
        HirKind::Class(Class::Unicode(class)) => 1 + class.ranges().len() as u64,
        HirKind::Repetition(repeated) => size(&repeated.sub).saturating_mul(copies(repeated)),
        kind => kind.subs().iter().map(size).fold(1, u64::saturating_add),
    }
}

/// The most states that `part` is in at one byte. If it can begin at only one place in the text,
/// only one of its repetitions is active at a time.
fn states(part: &Hir, begins_once: bool) -> u64 {
    match part.kind() {
        HirKind::Empty | HirKind::Look(_) => 0,
        HirKind::Literal(literal) if !begins_once => literal.0.len() as u64,
        HirKind::Literal(_) | HirKind::Class(_) => 1,
        HirKind::Repetition(repeated) if begins_once && has_one_length(&repeated.sub) => {
            states(&repeated.sub, true)
        }
        HirKind::Repetition(repeated) => states(&repeated.sub, false).max(1) * copies(repeated),
        HirKind::Concat(parts) => {
            let fixed = parts.iter().take_while(|part| has_one_length(part)).count();
            let each = parts.iter().enumerate();
            each.map(|(place, part)| states(part, begins_once && place <= fixed)).sum()
        }
        kind => kind.subs().iter().map(|part| states(part, begins_once).max(1)).sum(),
    }
}

/// Whether `part` surely matches the same number of characters each time.
fn has_one_length(part: &Hir) -> bool {
    match part.kind() {
        HirKind::Repetition(repeated) if repeated.max != Some(repeated.min) => false,
        HirKind::Alternation(_) => false,
        kind => kind.subs().iter().all(has_one_length),
    }
}

fn copies(repeated: &regex_syntax::hir::Repetition) -> u64 {
    repeated.max.unwrap_or(repeated.min).max(1).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repetition_counts_in_full_only_where_it_can_begin_at_many_places() {
        let widths = ["^.{0,2000}$", r"^id-\d{4}-[a-z]{1,64}$", "a[ab]{500}c", "^a*[ab]{500}$"]
            .map(|pattern| width(pattern, &Budget::default()));
        assert_eq!(widths, [Some(1), Some(4), Some(502), Some(501)]);
    }

    #[test]
    fn a_pattern_that_is_too_large_written_out_has_no_width() {
        assert_eq!(width("((((a{999}){999}){999}){999}){999}", &Budget::default()), None);
    }
}
