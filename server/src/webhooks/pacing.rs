//! What a receiver's answer means for its message, and for the next one to that address.

use std::time::{Duration, SystemTime};

use api::Attempt;
use events::webhook::Format;

/// The seconds between attempts, as Standard Webhooks suggests: three days in all.
const WAITS: [u64; 9] = [5, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400];

/// Slack takes one message a second at each address.
const SLACK_GAP: Duration = Duration::from_secs(1);

/// The pause after a 502 or a 504, which usually mean an overloaded receiver.
const OVERLOAD_PAUSE: Duration = Duration::from_secs(5);

/// The pause after a 429 doubles up to this, unless `Retry-After` asks for more.
const LONGEST_THROTTLE: Duration = Duration::from_secs(3600);

/// A message is given up after this many 429s, whose pauses add up to about three days.
const MOST_THROTTLES: usize = 80;

/// A mistaken `Retry-After` must not silence a webhook for years.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(86_400);

pub struct Answer {
    pub status: u16,
    pub retry_after: Option<Duration>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Verdict {
    pub is_delivered: bool,
    /// The wait until this message is tried again, or `None` if it will not be.
    pub retry_in: Option<Duration>,
    /// The usual time between two messages to this address.
    pub gap: Duration,
    /// How long the receiver wants no message at all.
    pub pause: Option<Duration>,
    pub switches_off: bool,
}

/// `chance`, from 0 to 1, lengthens each wait by up to a fifth, so that retries do not come together.
pub fn judge(answer: Option<&Answer>, earlier: &[Attempt], format: Format, chance: f64) -> Verdict {
    let spread = |wait: Duration| wait.mul_f64(1.0 + chance / 5.0);
    let gap = if format == Format::Slack { SLACK_GAP } else { Duration::ZERO };
    let usual = Verdict { gap, ..Verdict::default() };
    let asked = answer.and_then(|answer| answer.retry_after);
    // Answers of 429 are counted apart, so that a busy receiver does not use up a message's
    // attempts in a minute.
    let throttles = earlier.iter().filter(|attempt| attempt.status == Some(429)).count();
    let failures = earlier.len() - throttles;

    match answer.map(|answer| answer.status) {
        Some(200..300) => Verdict { is_delivered: true, ..usual },
        Some(410) => Verdict { switches_off: true, retry_in: Some(Duration::ZERO), ..usual },
        Some(429) => {
            let doubled = Duration::from_secs(2 << throttles.min(16)).min(LONGEST_THROTTLE);
            let pause = Some(spread(doubled.max(asked.unwrap_or_default())));
            Verdict { pause, retry_in: pause.filter(|_| throttles < MOST_THROTTLES), ..usual }
        }
        status => {
            let overload = matches!(status, Some(502 | 504)).then_some(OVERLOAD_PAUSE);
            let wait = WAITS.get(failures).map(|seconds| Duration::from_secs(*seconds));
            let retry_in = wait.map(|wait| spread(wait.max(asked.unwrap_or_default())));
            Verdict { pause: asked.or(overload).map(spread), retry_in, ..usual }
        }
    }
}

/// Reads `Retry-After`, which is a number of seconds or a date.
pub fn retry_after(header: &str, now: SystemTime) -> Option<Duration> {
    let until_date = || httpdate::parse_http_date(header).ok()?.duration_since(now).ok();
    let wait = header.parse().ok().map(Duration::from_secs).or_else(until_date)?;
    Some(wait.min(LONGEST_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds until the next attempt, and those of the pause.
    fn waits(status: u16, asked: Option<u64>, earlier: &[u16], chance: f64) -> [Option<u64>; 2] {
        let attempt =
            |&status| Attempt { time: Default::default(), status: Some(status), error: None };
        let earlier: Vec<_> = earlier.iter().map(attempt).collect();
        let answer = Answer { status, retry_after: asked.map(Duration::from_secs) };
        let verdict = judge(Some(&answer), &earlier, Format::Standard, chance);
        [verdict.retry_in, verdict.pause].map(|wait| wait.map(|wait| wait.as_secs()))
    }

    #[test]
    fn a_failure_waits_longer_each_time_with_jitter_and_is_given_up() {
        assert_eq!(waits(500, None, &[500], 0.0), [Some(300), None]);
        assert_eq!(waits(500, None, &[500], 1.0), [Some(360), None]);
        assert_eq!(waits(500, None, &[500; 9], 0.0), [None, None]);
    }

    #[test]
    fn an_overloaded_receiver_gets_a_pause_and_no_less_than_it_asks_for() {
        assert_eq!(waits(503, Some(90), &[], 0.0), [Some(90), Some(90)]);
        assert_eq!(waits(502, None, &[502], 0.0), [Some(300), Some(5)]);
        assert_eq!(waits(429, Some(30), &[], 0.0), [Some(30), Some(30)]);
        assert_eq!(waits(429, None, &[429; 3], 0.0), [Some(16), Some(16)]);
    }

    #[test]
    fn a_429_uses_up_no_attempt_but_does_not_go_on_for_ever() {
        assert_eq!(waits(500, None, &[429; 20], 0.0), [Some(5), None]);
        assert_eq!(waits(429, Some(0), &[429; 80], 0.0), [None, Some(3600)]);
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_and_a_day_at_most() {
        let read = |header| retry_after(header, SystemTime::UNIX_EPOCH).map(|wait| wait.as_secs());
        let headers = ["7", "Thu, 01 Jan 1970 00:02:00 GMT", "18446744073709551615", "-1", "soon"];
        assert_eq!(headers.map(read), [Some(7), Some(120), Some(86_400), None, None]);
    }
}
