//! Notices a normal page whose results are for another query, or for its first word alone.

use percent_encoding::percent_decode_str;

use super::Hit;

/// Words that any page has.
const COMMON: &str = "a an and are at be by can do does for from how i in is it my not of on or that the this to \
    vs was what when where which who why with";
/// Fewer results than this tell nothing.
const FEWEST_RESULTS: usize = 3;
/// Longer words are compared by this many letters, so that plurals and most slips match.
const STEM: usize = 4;

/// Good pages can lack several words of a long query, so any word after the first will do. One
/// result in ten can have one by chance.
pub fn is_off_topic(query: &str, hits: &[Hit]) -> bool {
    let terms = later_terms(query);
    let is_related = |hit: &&Hit| {
        let address = percent_decode_str(hit.url.as_str()).decode_utf8_lossy();
        let text = format!("{} {} {address}", hit.title, hit.snippet).to_lowercase();
        terms.iter().any(|term| holds(&text, term))
    };
    !terms.is_empty()
        && hits.len() >= FEWEST_RESULTS
        && hits.iter().filter(is_related).count() * 10 <= hits.len()
}

fn later_terms(query: &str) -> Vec<String> {
    let query = query.to_lowercase();
    let is_operator =
        |word: &&str| word.starts_with('-') || word.split_once(':').is_some_and(|(_, of)| !of.is_empty());
    let plain = query.split_whitespace().filter(|word| !is_operator(word));
    let mut words: Vec<Vec<char>> = Vec::new();
    for word in plain.flat_map(|word| word.split(|c: char| !c.is_alphanumeric())) {
        let letters: Vec<char> = word.chars().collect();
        words.extend(letters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)).map(<[char]>::to_vec));
    }
    words.retain(|word| !COMMON.split(' ').any(|common| common.chars().eq(word.iter().copied())));
    match &mut words[..] {
        [] => {}
        // Nothing shows where the first word of such a text ends, so its later half stands for the rest.
        [only] if is_unspaced(only[0]) && only.len() > 4 => drop(only.drain(..only.len() / 2)),
        [_] => {}
        _ => drop(words.remove(0)),
    }
    let terms = |word: &Vec<char>| match is_unspaced(word[0]) && word.len() > 1 {
        true => word.windows(2).map(String::from_iter).collect(),
        false => vec![word.iter().take(STEM).collect::<String>()],
    };
    words.iter().flat_map(terms).collect()
}

/// A short word must start a word: "tea" is no part of "instead".
fn holds(text: &str, term: &str) -> bool {
    let starts_word = |(at, _): (usize, &str)| !text[..at].ends_with(|c: char| c.is_ascii_alphabetic());
    text.match_indices(term).any(|found| !term.is_ascii() || term.len() >= STEM || starts_word(found))
}

/// Thai, Japanese, Chinese and Korean, whose words or endings no space sets apart.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sites::convert::url;

    #[test]
    fn compares_the_words_after_the_first() {
        for (query, title, is_off) in [
            ("rust borrow checkers", "The borrow checker explained", false),
            ("rust borrow checkers", "Rust: how to remove it", true),
            ("python tutorail", "A Python tutorial", false),
            ("what is sencha", "Sencha", false),
            ("green tea", "Green instead of red", true),
            ("sencha site:example.com -matcha", "Sencha", false),
            ("site:example.com", "Anything", false),
            ("人工智能发展趋势", "人工智能是什么", true),
            ("人工智能发展趋势", "2026年AI十大趋势", false),
            ("周杰伦", "周杰伦的歌", false),
            ("rust异步编程", "Rust 程序设计语言", true),
        ] {
            let hits = [(); 5].map(|()| Hit::new(title.into(), url("https://a.example/"), None, None));
            assert_eq!(is_off_topic(query, &hits), is_off, "{query}: {title}");
        }
    }
}
