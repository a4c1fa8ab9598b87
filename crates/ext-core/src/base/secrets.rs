//! Masks credentials in captured traffic.

const MASK: &str = "[masked]";

/// Parts of field names that hold a credential, compared without case and punctuation.
const SECRET_PARTS: [&str; 17] = [
    "token",
    "secret",
    "password",
    "passwd",
    "authorization",
    "cookie",
    "apikey",
    "accesskey",
    "privatekey",
    "sessionid",
    "sessionkey",
    "sessid",
    "credential",
    "csrf",
    "xsrf",
    "signature",
    "jwt",
];
const SECRET_NAMES: [&str; 7] = ["auth", "session", "sid", "sig", "pwd", "bearer", "ticket"];

fn is_secret(name: &str) -> bool {
    let name: String =
        name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    SECRET_NAMES.contains(&name.as_str()) || SECRET_PARTS.iter().any(|part| name.contains(part))
}

/// Masks secret fields in JSON, query strings and forms, and any JSON Web Token. It works on the
/// text, so numbers keep every digit and a cut-off body is still masked.
pub fn mask(text: &str) -> String {
    mask_words(&mask_json(text), is_secret)
}

/// Masks only passwords, which a form may have put into an address. Its other tokens may be needed.
pub fn mask_passwords(url: &str) -> String {
    mask_words(url, |name| ["pass", "pwd"].iter().any(|part| name.to_ascii_lowercase().contains(part)))
}

/// Masks every string that a secret field holds, alone or in a list.
fn mask_json(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let (mut rest, mut in_secret) = (text, false);
    while let Some((between, quoted)) = rest.split_once('"') {
        let mut escaped = false;
        let closes = |c: char| {
            !std::mem::replace(&mut escaped, false) && {
                escaped = c == '\\';
                c == '"'
            }
        };
        let (string, after) = quoted.split_at(quoted.find(closes).unwrap_or(quoted.len()));
        let (quote, after) = after.split_at(after.len().min(1));
        in_secret &= !between.contains([']', '}']);
        let is_name = after.trim_start().starts_with(':');
        out.extend([between, "\"", if in_secret && !is_name { MASK } else { string }, quote]);
        if is_name {
            in_secret = is_secret(string);
        }
        rest = after;
    }
    out + rest
}

fn mask_words(text: &str, is_secret: fn(&str) -> bool) -> String {
    const ENDS: [char; 10] = ['&', '?', '#', ';', '"', '\'', ' ', '\n', '<', '\\'];
    let mut out = String::with_capacity(text.len());
    for piece in text.split_inclusive(ENDS) {
        let word = piece.trim_end_matches(ENDS);
        match word.split_once('=') {
            Some((name, value)) if is_secret(name) && !value.is_empty() => out.extend([name, "=", MASK]),
            _ => match word.find("eyJ").filter(|at| word[*at..].matches('.').count() >= 2) {
                Some(at) => out.extend([&word[..at], MASK]),
                None => out.push_str(word),
            },
        }
        out.push_str(&piece[word.len()..]);
    }
    out
}

#[cfg(test)]
mod tests {
    #[test]
    fn masks_credentials_and_nothing_else() {
        for (text, masked) in [
            (r#"{"Access_Token": "a\"b", "name":"x"}"#, r#"{"Access_Token": "[masked]", "name":"x"}"#),
            (r#"[{"set-cookie":["a","b"]},"c"]"#, r#"[{"set-cookie":["[masked]","[masked]"]},"c"]"#),
            (
                r#"{"id":7300000000000000001,"author":"token","tokens":5}"#,
                r#"{"id":7300000000000000001,"author":"token","tokens":5}"#,
            ),
            (r#"{"password":"cut of"#, r#"{"password":"[masked]"#),
            ("https://a.example/?q=1&api_key=k#x", "https://a.example/?q=1&api_key=[masked]#x"),
            (r#"{"v":"Bearer eyJhbGci.eyJzdWIi.c2ln"}"#, r#"{"v":"Bearer [masked]"}"#),
        ] {
            assert_eq!(super::mask(text), masked);
        }
    }
}
