//! Schedules in plain words, such as "Fridays at 10:00 Los Angeles, for 3 days".

use chrono::{Month, NaiveTime, Timelike};

use super::{Crontab, Once, Schedule, Zone};
use crate::time::{Civil, Duration};
use crate::{counted, listed};

impl Schedule {
    pub fn in_words(&self) -> String {
        let zone = zone(self.zone());
        let mut clauses = vec![match self {
            Self::Once(once) => once_in_words(once, &zone),
            Self::Cron(cron) => {
                format!("{} {zone}, for {}", cron_in_words(&cron.cron), cron.duration.in_words())
            }
            Self::Yearly(yearly) if yearly.first == yearly.last => {
                format!("Every year on {}, {zone}", yearly.first.in_words())
            }
            Self::Yearly(yearly) => {
                let last = yearly.last.in_words().replace("29 February", "the end of February");
                format!("Every year from {} to {last}, {zone}", yearly.first.in_words())
            }
        }];
        if let Some(series) = self.series() {
            clauses.extend(series.from.map(|from| format!("from {}", date_and_time(from))));
            clauses.extend(series.until.map(|until| format!("until {}", date_and_time(until))));
            clauses.extend(windows(series.except.len(), "skipped"));
            clauses.extend(windows(series.moved.len(), "moved"));
        }
        let extras = self.extras();
        clauses.extend(windows(extras.also.len(), "added"));
        let phase = |length: Option<Duration>, before: &str, after: &str| {
            let length = length.filter(|length| !length.is_zero())?;
            Some(format!("{before} {}{after}", length.in_words()))
        };
        clauses.extend(phase(extras.preview, "previewed", " before"));
        clauses.extend(phase(extras.ending_soon, "ending soon for the last", ""));
        clauses.extend(phase(extras.review, "reviewed for", " after"));
        clauses.join(", ")
    }
}

fn zone(zone: &Zone) -> String {
    zone.name().map_or_else(|| "local time".into(), |name| name.city())
}

fn windows(count: usize, what: &str) -> Option<String> {
    (count > 0).then(|| format!("{} {what}", counted(count, "window")))
}

fn time(time: NaiveTime) -> String {
    time.format(if time.second() == 0 { "%H:%M" } else { "%H:%M:%S" }).to_string()
}

fn date_and_time(Civil(civil): Civil) -> String {
    format!("{} at {}", civil.format("%-d %B %Y"), time(civil.time()))
}

fn once_in_words(once: &Once, zone: &str) -> String {
    let start = date_and_time(once.start);
    match (once.end, once.duration) {
        (Some(end), _) if end.0.date() == once.start.0.date() => {
            format!("{start} {zone}, until {}", time(end.0.time()))
        }
        (Some(end), _) => format!("{start} {zone}, until {}", date_and_time(end)),
        (None, Some(duration)) => format!("{start} {zone}, for {}", duration.in_words()),
        (None, None) => format!("From {start} {zone}, with no end"),
    }
}

const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

fn cron_in_words(cron: &Crontab) -> String {
    let months = cron.months.iter().filter_map(|month| month_name(*month));
    let months = (cron.months.len() < 12).then(|| listed(months, "and"));
    let days = if cron.days.len() < 31 {
        let days = listed(cron.days.iter().map(|day| ordinal(*day)), "and");
        format!("On the {days} of {}", months.as_deref().unwrap_or("every month"))
    } else {
        let days = match cron.weekdays.as_slice() {
            [1, 2, 3, 4, 5] => "Weekdays".into(),
            all if all.len() == 7 => "Every day".into(),
            some => {
                let monday_first = (1..=7).map(|day| day % 7).filter(|day| some.contains(day));
                listed(monday_first.map(|day| format!("{}s", WEEKDAYS[day as usize])), "and")
            }
        };
        days + &months.map(|months| format!(" in {months}")).unwrap_or_default()
    };
    let times = cron_times(cron);
    match times.strip_prefix("every") {
        Some(rest) if days == "Every day" => format!("Every{rest}"),
        _ => format!("{days} {times}"),
    }
}

fn cron_times(cron: &Crontab) -> String {
    const LISTED: usize = 6;
    if cron.hours.len() * cron.minutes.len() <= LISTED {
        return format!("at {}", listed(cron.times_of_day().map(time), "and"));
    }
    let step = 60 / cron.minutes.len();
    let minutes = if cron.minutes.iter().copied().eq((0..60).step_by(step)) {
        match step {
            1 => "every minute".into(),
            60 => "every hour".into(),
            step => format!("every {step} minutes"),
        }
    } else {
        let minutes = cron.minutes.iter().map(|minute| format!(":{minute:02}"));
        format!("every hour at {}", listed(minutes, "and"))
    };
    match cron.hours.as_slice() {
        _ if cron.is_hourly() => format!("{minutes},"),
        hours @ ([first, .., last] | [first @ last])
            if (last - first) as usize + 1 == hours.len() =>
        {
            format!("{minutes} from {first:02}:00 to {last:02}:59")
        }
        hours => format!("{minutes} in the hours {},", listed(hours, "and")),
    }
}

fn month_name(month: u32) -> Option<&'static str> {
    Some(Month::try_from(u8::try_from(month).ok()?).ok()?.name())
}

fn ordinal(number: u32) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}
