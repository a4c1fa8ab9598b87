//! Unix times as ISO 8601 text. The Chinese sites keep one time zone, with no summer time.

use crate::sites::page::Millis;

pub const DAY: Millis = 86_400_000;
const CHINA: Millis = 8 * 3_600_000;
/// Days from 0000-03-01 to 1970-01-01. Years that start in March end with their leap day.
const EPOCH: i64 = 719_468;
const DAYS_IN_400_YEARS: i64 = 146_097;

/// `2025-12-08`
pub fn china_day(time: Millis) -> String {
    day(time.saturating_add(CHINA))
}

/// `2025-12-08T10:04+08:00`
pub fn china_minute(time: Millis) -> String {
    format!("{}T{}+08:00", china_day(time), &clock(time.saturating_add(CHINA))[..5])
}

/// `2025-12-08T10:04:24+08:00`
pub fn china_second(time: Millis) -> String {
    format!("{}T{}+08:00", china_day(time), clock(time.saturating_add(CHINA)))
}

/// `2025-12-08T02:04:24.000Z`
pub fn utc(time: Millis) -> String {
    format!("{}T{}.{:03}Z", day(time), clock(time), time.rem_euclid(1000))
}

/// When the day `2025-12-08` began in China. `2025/12/8` and `2025年12月8日` are the same day.
pub fn china_midnight(date: &str) -> Option<Millis> {
    let parts = date.trim().trim_end_matches('日').split(['-', '/', '.', '年', '月']);
    let [year @ 1970..=9999, month @ 1..=12, day_of_month @ 1..=31] =
        parts.map(|part| part.parse().ok()).collect::<Option<Vec<i64>>>()?[..]
    else {
        return None;
    };
    let days = days_from_civil(year, month, day_of_month);
    (civil_from_days(days) == (year, month, day_of_month)).then_some(days * DAY - CHINA)
}

/// The time that `2025-12-08T02:04:24.000Z` names, to the second. Any ending counts as UTC.
pub fn from_utc(time: &str) -> Option<Millis> {
    let (date, clock) = time.split_once('T')?;
    let add = |seconds: i64, part: &str| Some(seconds * 60 + part.parse::<i64>().ok()?);
    Some(china_midnight(date)? + CHINA + clock.get(..8)?.split(':').try_fold(0, add)? * 1000)
}

fn day(time: Millis) -> String {
    let (year, month, day) = civil_from_days(time.div_euclid(DAY));
    format!("{year:04}-{month:02}-{day:02}")
}

fn clock(time: Millis) -> String {
    let seconds = time.rem_euclid(DAY) / 1000;
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn days_before_year(year: i64) -> i64 {
    year * 365 + year / 4 - year / 100 + year / 400
}

fn days_from_civil(year: i64, month: i64, day: i64) -> i64 {
    let months_since_march = (month + 9) % 12;
    days_before_year(year - i64::from(month < 3)) + (153 * months_since_march + 2) / 5 + day - 1 - EPOCH
}

fn civil_from_days(days: i64) -> (i64, i64, i64) {
    let days = days + EPOCH;
    let guess = (days + 2) * 400 / DAYS_IN_400_YEARS;
    let year = guess - i64::from(days_before_year(guess) > days);
    let day_of_year = days - days_before_year(year);
    let months_since_march = (5 * day_of_year + 2) / 153;
    let month = (months_since_march + 2) % 12 + 1;
    (year + i64::from(month < 3), month, day_of_year - (153 * months_since_march + 2) / 5 + 1)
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
            let midnight = days * DAY - CHINA;
            assert_eq!(china_midnight(&china_day(midnight)), Some(midnight));
        }
        assert_eq!(china_midnight("2025/12/8"), china_midnight("2025年12月8日"));
        for wrong in ["2025-02-29", "2100-02-29", "12/08/2025", "2025-12", "today"] {
            assert_eq!(china_midnight(wrong), None, "{wrong}");
        }
    }
}
