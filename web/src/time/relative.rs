use manifests::time::Instant;
use manifests::{Window, counted};

/// "in 3 days", "2 hours ago". A unit is used until there are two or three of the next, since "36
/// hours" says more than "1 day".
pub fn relative(instant: Instant, now: Instant) -> String {
    let gap = (instant - now).abs();
    let length = match (gap.num_minutes(), gap.num_hours(), gap.num_days()) {
        (0, ..) => return "just now".into(),
        (minutes @ ..120, ..) => counted(minutes, "minute"),
        (_, hours @ ..48, _) => counted(hours, "hour"),
        (.., days @ ..90) => counted(days, "day"),
        (.., days @ ..730) => counted(days / 30, "month"),
        (.., days) => counted(days / 365, "year"),
    };
    if instant > now { format!("in {length}") } else { format!("{length} ago") }
}

/// Where a window stands: "in 15 days", "live now", "ended 2 days ago".
pub fn window_status(window: &Window, now: Instant) -> String {
    match window.extent.end {
        _ if now < window.extent.start => relative(window.extent.start, now),
        Some(end) if end <= now => format!("ended {}", relative(end, now)),
        _ if window.extent.is_local() => "live somewhere".into(),
        _ => "live now".into(),
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;

    #[test]
    fn a_gap_is_told_in_the_largest_unit_that_still_says_enough() {
        let now = Instant::UNIX_EPOCH;
        let described = |gap| relative(now + gap, now);
        assert_eq!(described(TimeDelta::seconds(-59)), "just now");
        assert_eq!(described(TimeDelta::minutes(-1)), "1 minute ago");
        assert_eq!(described(TimeDelta::hours(36)), "in 36 hours");
        assert_eq!(described(TimeDelta::days(15)), "in 15 days");
        assert_eq!(described(TimeDelta::days(-200)), "6 months ago");
        assert_eq!(described(TimeDelta::days(800)), "in 2 years");
    }
}
