//! Masks what lies under a secret's name in JSON. The JSON may be cut off, stand inside other text,
//! or be a string of other JSON.

use super::MASK;
use super::name::{Secrecy, secrecy};

const LONGEST_NAME: usize = 80;

/// Masks the values under secret names that pass `counts`.
pub fn mask(text: &str, counts: fn(&str) -> bool) -> String {
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for (colon, _) in text.match_indices(':') {
        let Some((name, quote)) = text.get(done..colon).and_then(name_before) else { continue };
        let Some(secrecy) = secrecy(name) else { continue };
        out.push_str(&text[done..=colon]);
        let value =
            Value { quote, counts, secrecy, is_amount: name.to_ascii_lowercase().ends_with("tokens") };
        done = text.len() - value.mask(&text[colon + 1..], &mut out).len();
    }
    out + &text[done..]
}

/// Whether a value looks made for a machine, unlike a word, a sentence, a version or an address.
pub fn is_opaque(value: &str) -> bool {
    let value = value.strip_prefix("Bearer ").unwrap_or(value);
    let is_version = value
        .trim_start_matches(['^', '~'])
        .split_once('.')
        .is_some_and(|(major, _)| major.parse::<u16>().is_ok());
    let is_mixed =
        value.contains(|c: char| c.is_ascii_digit()) && value.contains(|c: char| c.is_ascii_alphabetic());
    (is_mixed && value.len() >= 6 || value.len() >= 20)
        && value.is_ascii()
        && !is_version
        && !value.contains(' ')
        && !value.contains("://")
        && !value.starts_with(['/', '#', '$'])
}

/// The quoted name that ends a text, and its quote with the backslashes that escape it.
fn name_before(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_end();
    let inside = text.strip_suffix('"')?.trim_end_matches('\\');
    let start = inside.bytes().rev().take(LONGEST_NAME).position(|byte| byte == b'"')?;
    let name = &inside[inside.len() - start..];
    (!name.contains('/')).then_some((name, &text[inside.len()..]))
}

/// The value of one secret name.
struct Value<'a> {
    quote: &'a str,
    counts: fn(&str) -> bool,
    secrecy: Secrecy,
    /// A number of tokens is no token.
    is_amount: bool,
}

impl Value<'_> {
    /// Writes the value that starts `rest`, and returns what follows it.
    fn mask<'t>(&self, mut rest: &'t str, out: &mut String) -> &'t str {
        // Below a doubtful name, plain words are masked only if their own name is a secret's.
        let (mut depth, mut is_sure) = (0, true);
        while let Some(next) = rest.chars().next() {
            let is_scalar = rest.starts_with(self.quote) || next.is_ascii_alphanumeric() || next == '-';
            if let Some(inside) = rest.strip_prefix(self.quote) {
                let (string, after) = inside.split_at(self.string_end(inside));
                let (close, after) = after.split_at(after.len().min(self.quote.len()));
                let is_name = depth > 0 && after.trim_start().starts_with(':');
                if is_name {
                    is_sure = self.secrecy > Secrecy::Doubtful || secrecy(string).is_some();
                }
                out.extend([
                    self.quote,
                    if !is_name && self.hides(string, is_sure) { MASK } else { string },
                    close,
                ]);
                rest = after;
            } else if is_scalar {
                let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c));
                let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
                let is_secret = word.parse::<f64>().is_ok() && !self.is_amount && self.hides(word, is_sure);
                out.extend(if is_secret { [self.quote, MASK, self.quote] } else { ["", word, ""] });
                rest = after;
            } else {
                depth += i32::from(matches!(next, '{' | '[')) - i32::from(matches!(next, '}' | ']'));
                out.push(next);
                rest = &rest[next.len_utf8()..];
            }
            if depth <= 0 && !next.is_whitespace() {
                break;
            }
        }
        rest
    }

    fn hides(&self, value: &str, is_sure: bool) -> bool {
        !value.is_empty() && (self.counts)(value) && (is_sure || is_opaque(value))
    }

    /// Where the closing quote starts. Each level of quoting doubles the backslashes.
    fn string_end(&self, inside: &str) -> usize {
        let own = self.quote.len() - 1;
        let closes = |at: &usize| (at - inside[..*at].trim_end_matches('\\').len()) % (2 * own + 2) == own;
        inside.match_indices('"').map(|(at, _)| at).find(closes).map_or(inside.len(), |at| at - own)
    }
}
