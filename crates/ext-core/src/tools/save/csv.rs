//! Rows as a file that a spreadsheet opens right, and in which no page text runs.

/// What starts a formula. Excel in East Asia takes the wide forms too.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Without the byte order mark, Excel reads the file in the system's old code page.
pub fn write<'a>(rows: impl IntoIterator<Item = &'a Vec<String>>) -> String {
    let line = |row: &Vec<String>| row.iter().map(|text| cell(text)).collect::<Vec<_>>().join(",") + "\r\n";
    std::iter::once("\u{feff}".into()).chain(rows.into_iter().map(line)).collect()
}

fn cell(text: &str) -> String {
    let mut safe = String::from(if is_formula(text.trim_start()) { "'" } else { "" });
    // Where the comma is the decimal sign, Excel starts a cell at each semicolon and line, quoted or not.
    for (at, piece) in text.split_inclusive([';', '\t', '\n', '\r']).enumerate() {
        safe.extend([if at > 0 && is_formula(piece.trim_start_matches('"')) { "'" } else { "" }, piece]);
    }
    if safe.contains([',', ';', '"', '\t', '\n', '\r']) {
        format!("\"{}\"", safe.replace('"', "\"\""))
    } else {
        safe
    }
}

/// A signed amount stays a number, and a lone sign is text to a spreadsheet.
fn is_formula(text: &str) -> bool {
    let Some(rest) = text.strip_prefix(FORMULA_SIGNS) else { return false };
    let digits = rest.trim_start_matches(['$', '€', '£', '¥']).trim_end_matches('%');
    let is_amount = digits.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ','));
    !(text.starts_with(['+', '-']) && is_amount)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_becomes_a_formula_and_amounts_stay_numbers() {
        for (text, written) in [
            ("=1+1", "'=1+1"),
            (" \t@SUM(A1)", "\"' \t'@SUM(A1)\""),
            ("-2+3+cmd|' /C calc'!A0", "'-2+3+cmd|' /C calc'!A0"),
            ("+1-555-0100", "'+1-555-0100"),
            ("＝1", "'＝1"),
            ("=5", "'=5"),
            ("a;=B1", "\"a;'=B1\""),
            ("a\n=B1", "\"a\n'=B1\""),
            ("-12.5", "-12.5"),
            ("+3%", "+3%"),
            ("-$1,200", "\"-$1,200\""),
            ("-", "-"),
            ("a = b; c", "\"a = b; c\""),
            ("5\" 茶", "\"5\"\" 茶\""),
        ] {
            assert_eq!(cell(text), written);
        }
    }

    #[test]
    fn a_file_has_its_mark_and_windows_line_ends() {
        let rows = [["名", "b"], ["", "2"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(write(&rows), "\u{feff}名,b\r\n,2\r\n");
    }
}
