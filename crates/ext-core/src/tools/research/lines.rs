//! Wraps text into lines, and finds words across the breaks.

const WIDTH: usize = 80;

#[derive(Debug, Default)]
pub struct Line {
    pub text: String,
    /// Whether this goes on from the line before. Joining such lines restores the text.
    pub continues: bool,
}

/// Breaks at spaces, which stay, and after a hyphen inside a word. A longer word is cut.
pub fn wrap(text: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    for paragraph in text.split('\n') {
        let chars: Vec<char> = paragraph.trim_end_matches('\r').replace('\t', "    ").chars().collect();
        let mut start = 0;
        loop {
            let end = line_end(&chars, start);
            lines.push(Line { text: chars[start..end].iter().collect(), continues: start > 0 });
            start = end;
            if start == chars.len() {
                break;
            }
        }
    }
    lines
}

fn line_end(chars: &[char], start: usize) -> usize {
    let full = start + WIDTH;
    if full >= chars.len() {
        return chars.len();
    }
    let may_break = |at: &usize| match chars[at.saturating_sub(2)..=*at] {
        [before, '-', after] if before.is_alphabetic() && after.is_alphabetic() => true,
        [.., before, after] => (before == ' ') != (after == ' '),
        _ => false,
    };
    let Some(last) = (start + 1..=full).rfind(may_break) else { return full };
    // A word that no line can hold begins on this one.
    let next_fits = last + WIDTH >= chars.len() || (last + 1..=last + WIDTH).any(|at| may_break(&at));
    if next_fits { last } else { full }
}

/// The line on which each match begins. `pattern` is in lower case, with single spaces.
pub fn find(lines: &[Line], pattern: &str) -> Vec<usize> {
    let (mut text, mut starts) = (String::new(), Vec::new());
    for line in lines {
        if !line.continues && !text.ends_with(' ') {
            text.push(' ');
        }
        starts.push(text.len());
        for c in line.text.to_lowercase().chars() {
            match c.is_whitespace() {
                true if text.ends_with(' ') => {}
                true => text.push(' '),
                false => text.push(c),
            }
        }
    }
    text.match_indices(pattern).map(|(at, _)| starts.partition_point(|start| *start <= at) - 1).collect()
}

/// How many lines it takes to pass `budget` tokens. An estimate spares the program a tokenizer's
/// tables: a line's number costs three tokens, and other scripts than Latin about one a character.
pub fn within_tokens(lines: &[Line], budget: f32) -> usize {
    const ASCII_PER_TOKEN: f32 = 4.2;
    let mut spent = 0.0;
    let fits = |line: &&Line| {
        let begins_within = spent <= budget;
        spent += 3.0
            + line.text.chars().map(|c| if c.is_ascii() { 1.0 / ASCII_PER_TOKEN } else { 0.8 }).sum::<f32>();
        begins_within
    };
    lines.iter().take_while(fits).count()
}
