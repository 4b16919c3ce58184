//! The dates of Lunar New Year. They are a fixed table, so that no library's update can move a
//! published window.

use chrono::{Days, NaiveDate};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::time::YEARS;

/// Korea reckons the new moon an hour further east, which puts some years a day later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum LunarCalendar {
    Chinese,
    Korean,
}

/// Chinese New Year from 1970 on, as days after 21 January, the earliest that it can be.
#[rustfmt::skip]
const CHINESE: [u8; 130] = [
    16,  6, 25, 13,  2, 21, 10, 28, 17,  7, // 1970
    26, 15,  4, 23, 12, 30, 19,  8, 27, 16, // 1980
     6, 25, 14,  2, 20, 10, 29, 17,  7, 26, // 1990
    15,  3, 22, 11,  1, 19,  8, 28, 17,  5, // 2000
    24, 13,  2, 20, 10, 29, 18,  7, 26, 15, // 2010
     4, 22, 11,  1, 20,  8, 27, 16,  5, 23, // 2020
    13,  2, 21, 10, 29, 18,  7, 25, 14,  3, // 2030
    22, 11,  1, 20,  9, 27, 16,  5, 24, 12, // 2040
     2, 21, 11, 29, 18,  7, 25, 14,  3, 22, // 2050
    12,  0, 19,  8, 27, 15,  5, 24, 13,  2, // 2060
    21, 10, 29, 17,  6, 25, 15,  3, 22, 12, // 2070
     1, 19,  8, 27, 16,  5, 24, 13,  3, 20, // 2080
     9, 28, 17,  6, 25, 15,  4, 22, 11,  0, // 2090
];

const A_DAY_LATER_IN_KOREA: &[i32] = &[1988, 1997, 2027, 2028, 2061, 2089, 2092];

impl LunarCalendar {
    pub fn new_years_day(self, year: i32) -> Option<NaiveDate> {
        let days = *CHINESE.get(usize::try_from(year - YEARS.start).ok()?)?;
        let is_later = self == Self::Korean && A_DAY_LATER_IN_KOREA.contains(&year);
        Some(
            NaiveDate::from_ymd_opt(year, 1, 21)?
                + Days::new(u64::from(days) + u64::from(is_later)),
        )
    }
}

#[cfg(test)]
mod tests {
    use chrono::Datelike;
    use icu_calendar::Date;
    use icu_calendar::cal::{ChineseTraditional, KoreanTraditional};

    use super::*;

    #[test]
    fn the_table_agrees_with_icu_in_every_year() {
        for year in YEARS {
            let iso = |calendar: LunarCalendar| {
                let day = calendar.new_years_day(year).unwrap();
                Date::try_new_iso(year, day.month() as u8, day.day() as u8).unwrap()
            };
            let chinese = iso(LunarCalendar::Chinese).to_calendar(ChineseTraditional::new());
            let korean = iso(LunarCalendar::Korean).to_calendar(KoreanTraditional::new());
            assert_eq!((chinese.day_of_year().0, korean.day_of_year().0), (1, 1), "{year}");
        }
    }
}
