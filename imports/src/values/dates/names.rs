//! The words in dates: English, German, French, Spanish, Portuguese, Italian and Dutch, without
//! their accents.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const MONTHS: [&str; 12] = [
    "january januar janvier enero janeiro gennaio januari",
    "february februar fevrier febrero fevereiro febbraio februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
];

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday \
    montag dienstag mittwoch donnerstag freitag samstag sonntag \
    lundi mardi mercredi jeudi vendredi samedi dimanche \
    lunes martes miercoles jueves viernes sabado domingo";

/// The number of the month that `word` names, in full or by three or more letters that fit only one
/// month.
pub fn month(word: &str) -> Option<u32> {
    let fits = |names: &str| word.len() >= 3 && names.split(' ').any(|name| name.starts_with(word));
    let mut fitting = (1..).zip(MONTHS).filter(|(_, names)| fits(names));
    fitting.next().filter(|_| fitting.next().is_none()).map(|(month, _)| month)
}

pub fn is_weekday(word: &str) -> bool {
    word.len() >= 2
        && month(word).is_none()
        && WEEKDAYS.split(' ').any(|name| name.starts_with(word))
}

pub fn is_filler(word: &str) -> bool {
    ["st", "nd", "rd", "th", "er", "of", "the", "de", "at", "um", "a"].contains(&word)
}

/// Seconds east of UTC, for abbreviations that mean one thing.
pub fn offset(word: &str) -> Option<i32> {
    let hours = match word {
        "z" | "utc" | "gmt" => 0,
        "cet" | "mez" => 1,
        "cest" | "mesz" => 2,
        "jst" | "kst" => 9,
        "et" | "edt" => -4,
        "est" | "ct" | "cdt" => -5,
        "mt" | "mdt" => -6,
        "mst" | "pt" | "pdt" => -7,
        "pst" => -8,
        _ => return None,
    };
    Some(hours * 3600)
}

/// Transliterates a date, so that `2027年3月2日(火)` becomes `2027 march 2`.
pub fn in_ascii(text: &str) -> String {
    static COUNTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([0-9]{1,2}) ?[月월]|[(（][^\x00-\x7f][)）]|[年년日일]").expect("a pattern")
    });
    if text.is_ascii() {
        return text.into();
    }
    let spelled = COUNTED.replace_all(text, |found: &Captures| {
        let number = found
            .get(1)
            .map(|digits| digits.as_str().parse::<usize>().unwrap_or(0).wrapping_sub(1));
        let name = number.map_or("", |index| {
            MONTHS.get(index).and_then(|names| names.split(' ').next()).unwrap_or("?")
        });
        format!(" {name} ")
    });
    deunicode::deunicode(&spelled).trim().to_ascii_lowercase()
}
