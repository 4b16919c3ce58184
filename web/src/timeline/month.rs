//! One month as a grid of weeks.

use std::collections::BTreeSet;
use std::ops::Range;

use chrono::{Months, NaiveDate, TimeDelta};
use manifests::Ref;

use super::{Board, Entry, LaneGroup, Times, Viewport, midnight};

const MOST_ROWS: usize = 7;

pub struct Month<'a> {
    /// The windows that span the whole month. They are listed apart, since they would fill every
    /// week.
    pub throughout: Vec<(&'static LaneGroup, &'a Entry)>,
    pub weeks: Vec<Week<'a>>,
    /// How many windows touch a day of the grid.
    pub windows: usize,
}

pub struct Week<'a> {
    pub monday: NaiveDate,
    pub chips: Vec<Chip<'a>>,
    /// For each day, how many windows found no row.
    pub more: [usize; 7],
}

pub struct Chip<'a> {
    pub group: &'static LaneGroup,
    pub entry: &'a Entry,
    pub row: usize,
    /// The days of the week that the chip covers. Monday is 0.
    pub days: Range<usize>,
}

impl<'a> Month<'a> {
    pub fn of(board: &'a Board, viewport: Viewport) -> Self {
        let first = viewport.month();
        let next = viewport.month() + Months::new(1);
        let mondays = viewport.from.0.date().iter_weeks().take_while(|monday| *monday < next);
        let shown =
            viewport.from.0..viewport.from.0 + TimeDelta::weeks(mondays.clone().count() as i64);
        // When a day is full, manifests with few windows get rows before those that repeat often.
        let mut runs: Vec<_> = board.runs.iter().collect();
        runs.sort_by_key(|run| run.entries.len());
        let routine = runs.iter().filter(|run| run.entries.len() > 2);
        let routine = routine.map(|run| &run.entries[0].listed.reference).collect();
        let all =
            runs.into_iter().flat_map(|run| run.entries.iter().map(|entry| (run.group, entry)));
        let spans_the_month = |times: Times| {
            times.start < midnight(first) && times.end.is_none_or(|end| midnight(next) < end)
        };
        let in_view = all.filter(|(_, entry)| entry.times.overlaps(&shown));
        let (throughout, rest): (Vec<_>, Vec<_>) =
            in_view.partition(|(_, entry)| spans_the_month(entry.times));
        let weeks = mondays.map(|monday| Week::of(&rest, &routine, monday)).collect();
        Self { windows: throughout.len() + rest.len(), throughout, weeks }
    }
}

impl<'a> Week<'a> {
    fn of(
        entries: &[(&'static LaneGroup, &'a Entry)],
        routine: &BTreeSet<&Ref>,
        monday: NaiveDate,
    ) -> Self {
        let range = midnight(monday)..midnight(monday) + TimeDelta::weeks(1);
        let chips = entries.iter().filter(|(_, entry)| entry.times.overlaps(&range)).map(
            |&(group, entry)| {
                let last = entry.times.end.unwrap_or(range.end) - TimeDelta::seconds(1);
                let [first, last] = [entry.times.start, last]
                    .map(|time| (time - range.start).num_days().clamp(0, 6) as usize);
                Chip { group, entry, row: 0, days: first..last.max(first) + 1 }
            },
        );
        let mut chips: Vec<_> = chips.collect();
        // A window that starts or ends this week gets its row before one that only continues.
        let goes_on = |entry: &Entry| {
            entry.times.start < range.start && entry.times.end.is_none_or(|end| range.end < end)
        };
        chips.sort_by_key(|chip| {
            (routine.contains(&chip.entry.listed.reference), goes_on(chip.entry))
        });
        let mut taken = [[false; 7]; MOST_ROWS];
        let mut more = [0; 7];
        chips.retain_mut(|chip| {
            let row = taken.iter().position(|row| !row[chip.days.clone()].contains(&true));
            match row {
                Some(row) => {
                    chip.row = row;
                    taken[row][chip.days.clone()].fill(true);
                }
                None => more[chip.days.clone()].iter_mut().for_each(|count| *count += 1),
            }
            row.is_some()
        });
        Self { monday, chips, more }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timeline::{Zoom, board, window};

    #[test]
    fn a_window_wraps_across_weeks_a_long_one_is_set_apart_and_a_full_day_counts_the_rest() {
        let mut windows = vec![
            window("season/one", "One", "2027-01-01T00:00", 2400),
            window("event/xp", "XP", "2027-02-05T09:00", 72),
        ];
        windows.extend((0..9).map(|n| window(&format!("event/e{n}"), "E", "2027-02-17T09:00", 1)));
        let board = board(&windows);
        let month =
            Month::of(&board, Viewport::around("2027-02-10".parse().unwrap(), Zoom::Calendar));
        assert_eq!((month.throughout.len(), month.weeks.len()), (1, 4));
        assert_eq!([0, 1].map(|week| month.weeks[week].chips[0].days.clone()), [4..7, 0..1]);
        assert_eq!(month.weeks[2].more, [0, 0, 2, 0, 0, 0, 0]);
    }
}
