use super::{WEEKDAYS, month_name, ordinal, time};
use crate::listed;
use crate::schedule::Crontab;

pub(super) fn in_words(cron: &Crontab) -> String {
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
