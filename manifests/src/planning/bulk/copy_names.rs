//! The ids and the words of an event's copies, and the date that is suggested for them.

use std::collections::HashSet;

use chrono::{Datelike, Month, Months, NaiveDate, NaiveDateTime};

use super::months::{MonthNames, replace_word};
use crate::planning::naming::{Ids, renamed};
use crate::schedule::Schedule;
use crate::time::{Instant, YEARS};
use crate::{Catalogue, Id, Manifest};

/// The start of the next copy of `lead`, which starts at `start`: the same weekday, such as the second
/// Friday, in the first later month in which that is still to come and has no copy yet.
pub fn next_start(
    catalogue: &Catalogue,
    lead: &Manifest,
    start: NaiveDateTime,
    now: Instant,
) -> NaiveDateTime {
    let is_a_copy = |other: &&Manifest| lasting_words(other).eq(lasting_words(lead));
    let start_of = |copy: &Manifest| match &copy.schedule {
        Some(Schedule::Once(once)) => Some(once.start.0),
        _ => None,
    };
    let taken: HashSet<_> =
        catalogue.all(lead.kind()).filter(is_a_copy).filter_map(start_of).collect();
    let months = (1..).map_while(|later| start.checked_add_months(Months::new(later)));
    let starts = months.take_while(|month| YEARS.contains(&month.year())).filter_map(|month| {
        let nth = |week: u32| {
            let week = u8::try_from(week).ok()?;
            NaiveDate::from_weekday_of_month_opt(month.year(), month.month(), start.weekday(), week)
        };
        // Not every month has a fifth Friday.
        Some(nth(start.day0() / 7 + 1).or_else(|| nth(4))?.and_time(start.time()))
    });
    let mut free = starts.filter(|start| now.naive_utc() < *start && !taken.contains(start));
    free.next().unwrap_or(start)
}

/// The words of an id that its copies keep.
fn lasting_words(manifest: &Manifest) -> impl Iterator<Item = &str> {
    stem(manifest).split('-').filter(|word| word.parse::<Month>().is_err())
}

/// An id without the month that copying gave it: `harvest` for `harvest-2027-03` and `harvest-2027-03-2`.
fn stem(manifest: &Manifest) -> &str {
    let id = manifest.reference.id.as_str();
    let is_number = |part: &str, digits: usize| {
        part.len() == digits && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    let is_a_stamp = |rest: &str| match rest.split('-').collect::<Vec<_>>()[..] {
        [year, month] => is_number(year, 4) && is_number(month, 2),
        [year, month, copy] => {
            is_number(year, 4) && is_number(month, 2) && copy.parse::<u16>().is_ok()
        }
        _ => false,
    };
    let stamp = id.match_indices('-').find(|(at, _)| is_a_stamp(&id[at + 1..]));
    stamp.map_or(id, |(at, _)| &id[..at])
}

/// How the copies differ from their sources in name.
pub struct Renaming<'a> {
    pub lead: &'a Manifest,
    /// The name that staff gave the leading copy.
    pub name: Option<&'a str>,
    pub old_start: NaiveDateTime,
    pub new_start: NaiveDateTime,
    pub months: MonthNames,
}

impl Renaming<'_> {
    /// Takes a free id for the copy of `source`. It ends in the month, so that no id comes back after
    /// its manifest was removed: a game that has paid for an id does not pay for it again.
    pub fn id(&self, source: &Manifest, ids: &mut Ids) -> String {
        let [old, new] = [self.old_start, self.new_start]
            .map(|start| start.format("%B").to_string().to_lowercase());
        let words = stem(source).split('-');
        let words = words.map(|word| if word == old { new.as_str() } else { word });
        let stem: String =
            words.collect::<Vec<_>>().join("-").chars().take(Id::LONGEST - 16).collect();
        let stamped = format!("{stem}-{}", self.new_start.format("%Y-%m"));
        let mut id = stamped.clone();
        let mut copies = 1;
        while !ids.take(source.kind(), &id) {
            copies += 1;
            id = format!("{stamped}-{copies}");
        }
        id
    }

    pub fn name_of(&self, source: &Manifest) -> String {
        match self.name.filter(|_| source.reference == self.lead.reference) {
            Some(name) => name.into(),
            None => self.text(&source.name),
        }
    }

    /// `text` with the new month for the old one, and the new name for each mention of the old one.
    pub fn text(&self, text: &str) -> String {
        let moved =
            |text: &str| self.months.moved(text, self.old_start.date(), self.new_start.date());
        let text = moved(text);
        let Some(name) = self.name else { return text };
        let old_name = moved(&self.lead.name);
        match text.contains(&old_name) {
            true => replace_word(&text, &old_name, name, |_, _| true),
            false => renamed(&text, &old_name, name).unwrap_or(text),
        }
    }
}
