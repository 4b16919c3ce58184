//! The question about a column that is in doubt, with what it is likely to hold.

use api::{Answer, Question};
use manifests::Kind;

use super::columns::{Columns, Doubt};
use super::fields::Field;
use super::header::{is_date, is_value};
use super::schema::Form;
use super::vocabulary::Holds;
use crate::values::headings::Heading;
use crate::values::{languages, numbers};
use crate::{ids, table};

const MOST_SUGGESTED: usize = 4;

const HINTS_AT_CODES: [&str; 6] = ["code", "coupon", "password", "promo", "secret", "voucher"];

pub fn about(columns: &Columns, column: usize, doubt: &Doubt) -> Question {
    let letter = table::letter(column);
    let mut likely =
        if doubt.likely.is_empty() { likely(columns, column) } else { doubt.likely.clone() };
    // A second column of names, such as "Summary", often holds descriptions.
    if likely == [Holds::Field(Field::Name)] && columns.has(Field::Name) {
        likely.extend(columns.vocabulary.slot("description").filter(|holds| !columns.holds(holds)));
    }
    let take = |holds: &Holds| Answer {
        value: format!("{letter}:{}", columns.vocabulary.name_of(holds)),
        label: format!("Take it for: {}", holds.label()),
    };
    let leave = Answer { value: format!("{letter}:"), label: "Leave it out".into() };
    let first = columns.sample(column).next().map(|found| found.to_string()).unwrap_or_default();
    let called = columns.called(column);
    let why = &doubt.why;
    Question {
        parameter: "columns".into(),
        message: format!("column {called} {why}. It starts with {first}. What does it hold?"),
        answers: likely.iter().map(take).chain([leave]).collect(),
    }
}

/// What a column whose heading is unknown may hold, by its content and by what the table lacks.
fn likely(columns: &Columns, column: usize) -> Vec<Holds> {
    let Columns { vocabulary, header, .. } = columns;
    let title = &header.titles[column];
    let lacking = |is_wanted: &dyn Fn(&Holds) -> bool| -> Vec<Holds> {
        let open =
            vocabulary.offered.iter().filter(|holds| is_wanted(holds) && !columns.holds(holds));
        open.take(MOST_SUGGESTED).cloned().collect()
    };
    let is_among =
        |holds: &Holds, fields: &[Field]| fields.iter().any(|field| *holds == Holds::Field(*field));
    let is_own = |holds: &Holds, form: &Form| {
        holds.slot().is_some_and(|slot| slot.form == *form && slot.path.below("spec").is_some())
    };
    let slots = |paths: &[String]| paths.iter().filter_map(|path| vocabulary.slot(path)).collect();
    let words = Heading::bracketed(title).words;
    // As an id or a parameter, a gift's code would be in the log, and the gift open to all.
    if vocabulary.subject.kind == Kind::Gift
        && HINTS_AT_CODES.iter().any(|hint| words.contains(hint))
    {
        return slots(&["spec.codes".into()]);
    }
    let mut likely = if columns.mostly(column, is_date) && vocabulary.subject.lists_manifests() {
        lacking(&|holds| is_among(holds, &[Field::Start, Field::End, Field::RevealAt]))
    } else if let Some(tag) = languages::tag(title) {
        slots(&["name", "description"].map(|field| format!("translations.{tag}.{field}")))
    } else if words.contains("sku") {
        slots(&["apple", "googlePlay", "steam", "stripe"].map(|store| format!("skus.{store}")))
    } else if columns.mostly(column, |cell| numbers::whole(cell).is_some()) {
        lacking(&|holds| {
            is_among(holds, &[Field::Id, Field::Tier, Field::Xp]) || is_own(holds, &Form::Whole)
        })
    } else if columns.mostly(column, is_value) || words.starts_with("name") {
        Vec::new()
    } else {
        lacking(&|holds| {
            is_among(holds, &[Field::Name, Field::Free, Field::Premium])
                || holds.is_needed()
                || words.contains("code") && is_among(holds, &[Field::Id])
        })
    };
    if !words.is_empty() && !columns.mostly(column, is_date) {
        likely.extend(vocabulary.slot(&format!("params.{}", camel_case(title))));
    }
    likely
}

/// Turns `Drop rate` and `DropRate` into `dropRate`.
fn camel_case(title: &str) -> String {
    let letters: Vec<_> = title.chars().collect();
    let spaced = letters.iter().enumerate().flat_map(|(place, letter)| {
        let starts_a_word = place > 0 && letter.is_uppercase() && letters[place - 1].is_lowercase();
        starts_a_word.then_some(' ').into_iter().chain([*letter])
    });
    let words = ids::from_name(&spaced.collect::<String>());
    let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
    let (first, rest) = words.split_once('-').unwrap_or((&words, ""));
    rest.split_terminator('-').map(capital).fold(first.into(), |name: String, word| name + &word)
}
