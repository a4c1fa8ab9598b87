//! Masks the secrets in the addresses that a text holds.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::MASK;
use super::name::{Secrecy, secrecy};

/// How much of an address is masked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Masking {
    /// A link that the caller may follow, which loses only credentials.
    Link,
    /// Where a tab is or was. A token there was given to the user alone.
    Page,
    /// A request or a reply, in which a form counts as well as an address.
    Traffic,
}

/// A value that is no longer than this is a word or a number under a doubtful name.
const SHORT_VALUE: usize = 11;
/// How often an address may be encoded within another.
const MAX_NESTING: u32 = 3;

pub fn mask(text: &str, masking: Masking) -> String {
    mask_nested(text, masking, 0)
}

fn mask_nested(text: &str, masking: Masking, nesting: u32) -> String {
    let is_gap = |c: char| c.is_whitespace() || matches!(c, '"' | '<' | '>' | '`' | '\\');
    let (mut out, mut rest) = (String::with_capacity(text.len()), text);
    while !rest.is_empty() {
        let mut end = rest.find(is_gap).unwrap_or(rest.len());
        let (mut word, mut after) = rest.split_at(end);
        // Chrome titles a tab that has none with its address, less the scheme and with spaces decoded.
        if masking == Masking::Page && (out.is_empty() || out.ends_with(['"', '\n'])) && is_bare_address(word)
        {
            end =
                if out.ends_with('"') { closing_quote(rest) } else { rest.find('\n') }.unwrap_or(rest.len());
            (word, after) = rest.split_at(end);
        }
        if masking == Masking::Traffic || word.contains(['=', '@']) {
            let is_link = masking == Masking::Page && (word.contains("](") || out.ends_with("](<"));
            mask_word(word, if is_link { Masking::Link } else { masking }, nesting, &mut out);
        } else {
            out.push_str(word);
        }
        let gap = after.len() - after.trim_start_matches(is_gap).len();
        out.push_str(&after[..gap]);
        rest = &after[gap..];
    }
    out
}

fn closing_quote(text: &str) -> Option<usize> {
    text.match_indices(['"', '\n']).map(|(at, _)| at).find(|at| !text[..*at].ends_with('\\'))
}

fn is_bare_address(word: &str) -> bool {
    let is_host = |host: &str| {
        host.contains(['.', ':'])
            && !host.ends_with(':')
            && host.chars().all(|c| c.is_alphanumeric() || ".-:".contains(c))
    };
    word.contains('=') && word.split_once(['/', '?', '#']).is_some_and(|(host, _)| is_host(host))
}

fn mask_word(word: &str, masking: Masking, nesting: u32, out: &mut String) {
    let in_brackets = word.contains("](") || word.starts_with('(');
    let word = mask_user_info(word, out);
    let signs_in = signs_in(word);
    // Prose and code have `name=value` too, so only what follows a query's start is a parameter.
    let (mut in_query, mut in_path) = (masking == Masking::Traffic, false);
    for piece in word.split_inclusive(['?', '#', '&', ';']) {
        let pair = piece.strip_suffix(['?', '#', '&', ';']).unwrap_or(piece);
        let (name, value) = pair.split_once('=').unwrap_or(("", pair));
        let (value, tail) = value.split_at(value_end(value, in_brackets));
        out.push_str(&pair[..pair.len() - value.len() - tail.len()]);
        if in_query && is_secret(name, value, masking, signs_in) {
            out.push_str(MASK);
        } else if let Some(at) = web_token_at(value).filter(|_| masking == Masking::Traffic) {
            out.extend([&value[..at], MASK]);
        } else {
            out.push_str(&mask_encoded(value, masking, nesting).unwrap_or_else(|| value.into()));
        }
        out.extend([tail, &piece[pair.len()..]]);
        in_path |= piece.contains('/');
        in_query |= piece.ends_with(['?', '#']) || piece.ends_with(';') && in_path;
    }
}

/// Writes the start of an address with `user:password@`, and returns the rest.
fn mask_user_info<'a>(word: &'a str, out: &mut String) -> &'a str {
    let login = ["https://", "http://"].iter().find_map(|scheme| {
        let start = word.find(scheme)? + scheme.len();
        let (login, _) = word[start..].split(['/', '?', '#']).next()?.rsplit_once('@')?;
        Some((start + login.find(':')? + 1, start + login.len()))
    });
    let Some((start, end)) = login else { return word };
    out.extend([&word[..start], MASK]);
    &word[end..]
}

/// A value ends before the bracket or the punctuation of the text around its address.
fn value_end(value: &str, in_brackets: bool) -> usize {
    let mut depth = 0;
    let closes = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth < 0 && in_brackets || matches!(c, '，' | '。' | '】' | '†')
    };
    value[..value.find(closes).unwrap_or(value.len())].trim_end_matches(['.', ',', ':', '\'', ')']).len()
}

fn signs_in(address: &str) -> bool {
    const STEPS: [&str; 8] = ["auth", "callback", "login", "signin", "sso", "reset", "verify", "state="];
    let address = address.to_ascii_lowercase();
    STEPS.iter().any(|step| address.contains(step))
}

fn is_secret(name: &str, value: &str, masking: Masking, signs_in: bool) -> bool {
    let is_placeholder =
        ["{", "${", "%7B", "%3C", "YOUR_", MASK].iter().any(|start| value.starts_with(start));
    if name.is_empty() || value.is_empty() || is_placeholder {
        return false;
    }
    let name = percent_decode_str(name).decode_utf8_lossy();
    let is_grant = signs_in && value.len() > SHORT_VALUE;
    match (secrecy(&name), masking) {
        (Some(Secrecy::Credential), _) => true,
        (_, Masking::Link) => false,
        (Some(Secrecy::Token), _) | (Some(Secrecy::Doubtful), Masking::Traffic) => true,
        (Some(Secrecy::Doubtful), _) => is_grant || name.starts_with("sess") && value.len() > SHORT_VALUE,
        (None, _) => is_grant && matches!(&*name, "code" | "key") || web_token_at(value) == Some(0),
    }
}

/// Where a JSON Web Token starts.
fn web_token_at(value: &str) -> Option<usize> {
    value.find("eyJ").filter(|at| value[*at..].matches('.').count() >= 2)
}

/// A value that is itself an address with a secret, as after `next=`.
fn mask_encoded(value: &str, masking: Masking, nesting: u32) -> Option<String> {
    if nesting == MAX_NESTING || !["%3D", "%3d", "%25"].iter().any(|sign| value.contains(sign)) {
        return None;
    }
    let decoded = percent_decode_str(value).decode_utf8_lossy();
    let masked = mask_nested(&decoded, masking, nesting + 1);
    let encode = |part| utf8_percent_encode(part, NON_ALPHANUMERIC).to_string();
    (masked != decoded).then(|| masked.split(MASK).map(encode).collect::<Vec<_>>().join(MASK))
}
