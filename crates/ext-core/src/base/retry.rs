//! Which refusals of a server may pass, and how long it asks us to wait.

use std::time::Duration;

use jiff::fmt::rfc2822::DateTimeParser;

/// How often a read is tried in all.
pub const ATTEMPTS: u32 = 3;
const FIRST_PAUSE_MS: u32 = 500;

/// How long to wait after the failed `attempt`, which counts from 1.
pub fn pause_ms(attempt: u32, retry_after: &str, now: Duration) -> u32 {
    let asked = asked_pause(retry_after, now).unwrap_or_default().as_millis();
    u32::try_from(asked).unwrap_or(u32::MAX).max(FIRST_PAUSE_MS << (attempt - 1))
}

pub fn may_pass(status: u16) -> bool {
    matches!(status, 408 | 429 | 500..)
}

/// Reads `Retry-After`, which is a number of seconds or a date. `now` counts from the Unix epoch.
pub fn asked_pause(header: &str, now: Duration) -> Option<Duration> {
    if let Ok(seconds) = header.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = DateTimeParser::new().parse_timestamp(header.trim()).ok()?;
    Some(Duration::try_from(date.as_duration()).unwrap_or_default().saturating_sub(now))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_seconds_or_a_date() {
        let ms = |header| asked_pause(header, Duration::from_secs(60)).map(|pause| pause.as_millis());
        let dates = ["Thu, 01 Jan 1970 00:01:30 GMT", "Thu, 01 Jan 1970 00:00:10 GMT"];
        assert_eq!([" 2 ", "0.5", dates[0], dates[1]].map(ms), [2000, 500, 30_000, 0].map(Some));
        assert_eq!(["", "-1", "soon", "NaN"].map(ms), [None; 4]);
    }
}
