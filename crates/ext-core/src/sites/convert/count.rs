//! Counts as sites print them.

const UNITS: [(&str, u64); 10] = [
    ("k", 1_000),
    ("千", 1_000),
    ("w", 10_000),
    ("万", 10_000),
    ("萬", 10_000),
    ("m", 1_000_000),
    ("亿", 100_000_000),
    ("億", 100_000_000),
    ("b", 1_000_000_000),
    ("mil", 1_000),
];

/// The number that starts `text`: `1,204`, `1.2万`, `3.4K`, `10+` or `48 replies`.
pub fn parse_count(text: &str) -> Option<u64> {
    let text = text.trim();
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.' && c != ',').unwrap_or(text.len());
    let (number, rest) = (&text[..end], text[end..].trim_start().to_lowercase());
    // The `b` of `12 bookmarks` is no unit.
    let follows = |unit: &str| {
        let after = rest.strip_prefix(unit);
        after.is_some_and(|after| !unit.is_ascii() || !after.starts_with(char::is_alphabetic))
    };
    let Some((_, unit)) = UNITS.iter().find(|(unit, _)| follows(unit)) else {
        return number.replace([',', '.'], "").parse().ok();
    };
    let number = if number.contains('.') { number.replace(',', "") } else { number.replace(',', ".") };
    Some((number.parse::<f64>().ok()? * *unit as f64).round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_counts_as_sites_print_them() {
        for (text, count) in [
            ("377", 377),
            ("1,204", 1204),
            ("1.2万", 12_000),
            ("2.3万", 23_000),
            ("1万+", 10_000),
            ("1.1亿次观看", 110_000_000),
            ("10+", 10),
            ("3.4K", 3400),
            ("6,9 k", 6900),
            ("2.1M views", 2_100_000),
            ("12 bookmarks", 12),
            ("11313 Likes. Like", 11_313),
            ("9007199254740993", 9_007_199_254_740_993),
        ] {
            assert_eq!(parse_count(text), Some(count), "{text}");
        }
    }

    #[test]
    fn a_missing_count_is_not_zero() {
        for text in ["", "赞", "--", "万", "."] {
            assert_eq!(parse_count(text), None, "{text}");
        }
    }
}
