//! Unix times as ISO 8601 text. The Chinese sites keep one time zone, with no summer time.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::{self, Offset};

use crate::driver::Millis;

pub const DAY: Millis = 86_400_000;
const CHINA: Offset = tz::offset(8);

/// `2025-12-08`
pub fn china_day(time: Millis) -> String {
    written(time, CHINA, "%F")
}

/// `2025-12-08T10:04+08:00`
pub fn china_minute(time: Millis) -> String {
    written(time, CHINA, "%FT%R+08:00")
}

/// `2025-12-08T10:04:24+08:00`
pub fn china_second(time: Millis) -> String {
    written(time, CHINA, "%FT%T+08:00")
}

/// `2025-12-08T02:04:24.000Z`
pub fn utc(time: Millis) -> String {
    written(time, Offset::UTC, "%FT%T%.3fZ")
}

/// Empty for a time outside the calendar.
fn written(time: Millis, zone: Offset, form: &str) -> String {
    Timestamp::from_millisecond(time)
        .map(|time| zone.to_datetime(time).strftime(form).to_string())
        .unwrap_or_default()
}

/// When the day `2025-12-08` began in China. `2025/12/8` and `2025年12月8日` are the same day.
pub fn china_midnight(date: &str) -> Option<Millis> {
    let date = date.trim().trim_end_matches('日').replace(['/', '.', '年', '月'], "-");
    let date = Date::strptime("%Y-%m-%d", date).ok().filter(|date| date.year() >= 1970)?;
    Some(CHINA.to_timestamp(date.into()).ok()?.as_millisecond())
}

/// The time that ISO 8601 text with an offset names.
pub fn from_iso(time: &str) -> Option<Millis> {
    time.parse().ok().map(Timestamp::as_millisecond)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_times_in_their_zones() {
        assert_eq!(china_second(1_765_159_464_000), "2025-12-08T10:04:24+08:00");
        assert_eq!(china_minute(1_765_159_464_000), "2025-12-08T10:04+08:00");
        assert_eq!(china_day(1_709_136_000_000), "2024-02-29");
        assert_eq!(utc(1_709_136_000_007), "2024-02-28T16:00:00.007Z");
    }

    #[test]
    fn every_day_reads_back() {
        for days in 0..60_000 {
            let midnight = days * DAY - 8 * 3_600_000;
            assert_eq!(china_midnight(&china_day(midnight)), Some(midnight));
        }
        assert_eq!(china_midnight("2025/12/8"), china_midnight("2025年12月8日"));
        for wrong in ["2025-02-29", "2100-02-29", "12/08/2025", "2025-12", "today"] {
            assert_eq!(china_midnight(wrong), None, "{wrong}");
        }
    }
}
