//! Turns a link as people paste it into a URL.

use url::Url;

use crate::{Error, Kind, Result};

/// What ends a link inside prose, besides white space.
const PROSE_ENDS: &str = "，。；！？、【】《》“”（）<>\"";

/// Finds the one web address in `input`, which may lack a scheme or stand inside share text.
pub fn parse(input: &str) -> Result<Url> {
    let input = input.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}".contains(c));
    let unreadable = |cause: &dyn std::fmt::Display| {
        Error::invalid(
            format!("{input:?} is not a web address: {cause}"),
            "Pass one full link, such as https://example.com/page.",
        )
    };
    if let Some(scheme) = foreign_scheme(input) {
        return Err(Error::new(
            Kind::UrlRefused,
            format!("{scheme}: addresses cannot be opened"),
            "Pass an http or https address.",
        ));
    }
    let mut links = links_in(input);
    links.dedup();
    let address = match links[..] {
        // A clean link is taken whole, whatever punctuation it holds.
        [_, ..]
            if has_web_scheme(input)
                && !input.contains(char::is_whitespace)
                && !input.contains(['，', '。']) =>
        {
            input.into()
        }
        [link] if has_bare_spaces(input, link) => input.into(),
        [link] => link.into(),
        [] if input.contains(char::is_whitespace) => return Err(unreadable(&"it holds no link")),
        [] => with_scheme(input.trim_start_matches("//")),
        _ => return Err(unreadable(&format!("it holds {} links", links.len()))),
    };
    Url::parse(&address).map_err(|cause| unreadable(&cause))
}

/// The text around the link in `input`, which [`parse`] leaves out.
pub fn left_out(input: &str) -> Option<String> {
    let link = *links_in(input).first()?;
    let rest = input.replace(link, " ");
    let is_whole = !input.trim().contains(char::is_whitespace) || has_bare_spaces(input.trim(), link);
    (!is_whole && rest.contains(char::is_alphanumeric)).then(|| super::text::one_line(&rest))
}

/// Whether what follows the first space still belongs to the link: a search's words, more parameters or
/// a file's name.
fn has_bare_spaces(input: &str, link: &str) -> bool {
    const SEARCHES: [&str; 12] = [
        "k",
        "keyword",
        "keywords",
        "name",
        "q",
        "query",
        "s",
        "search",
        "search_query",
        "term",
        "text",
        "wd",
    ];
    const FILES: [&str; 9] = [".csv", ".docx", ".htm", ".html", ".jpg", ".pdf", ".png", ".txt", ".xlsx"];
    let Some(rest) =
        input.strip_prefix(link).filter(|rest| rest.starts_with(' ') && !rest.contains(['\n', '，', '。']))
    else {
        return false;
    };
    match link.split_once('?') {
        Some((_, query)) => {
            let last = query.rsplit('&').next().and_then(|pair| pair.split_once('='));
            last.is_some_and(|(name, _)| SEARCHES.contains(&name))
                || rest.split_once('&').is_some_and(|(_, more)| more.contains('='))
        }
        None => {
            link.matches('/').count() > 2
                && FILES.iter().any(|end| rest.ends_with(end) && !link.ends_with(end))
        }
    }
}

fn has_web_scheme(text: &str) -> bool {
    let starts =
        |prefix: &str| text.get(..prefix.len()).is_some_and(|head| head.eq_ignore_ascii_case(prefix));
    starts("http://") || starts("https://")
}

/// The scheme of `file:///x` or `javascript:x`, but not the host of `example.com:8080`.
fn foreign_scheme(input: &str) -> Option<&str> {
    let (scheme, rest) = input.split_once(':')?;
    let is_name = !scheme.is_empty() && scheme.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
    let is_prose_or_port = rest.starts_with(|c: char| c.is_whitespace() || c.is_ascii_digit());
    (is_name && !is_prose_or_port && !has_web_scheme(input)).then_some(scheme)
}

fn links_in(text: &str) -> Vec<&str> {
    text.split(|c: char| c.is_whitespace() || PROSE_ENDS.contains(c))
        .filter_map(|word| {
            let (start, _) = word.char_indices().find(|(at, _)| has_web_scheme(&word[*at..]))?;
            let link = word[start..].trim_end_matches(['.', ',', ';', '!', '\'', '`']);
            Some(if link.contains('(') { link } else { link.trim_end_matches(')') })
        })
        .collect()
}

/// As in Chrome's address bar, a name gets https, and an address or an odd port gets http.
fn with_scheme(bare: &str) -> String {
    let secure = format!("https://{bare}");
    let is_site = |url: Url| url.port().is_none() && url.domain().is_some_and(|name| name.contains('.'));
    if Url::parse(&secure).is_ok_and(is_site) { secure } else { format!("http://{bare}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_links_as_people_paste_them() {
        for (input, clean) in [
            ("  HTTPS://Example.COM/A \r\n", "https://example.com/A"),
            ("example.com/a?b=c", "https://example.com/a?b=c"),
            ("https://example.com/a?q=red shoes", "https://example.com/a?q=red%20shoes"),
            ("https://example.com/a?city=New York&n=2", "https://example.com/a?city=New%20York&n=2"),
            ("https://example.com/Annual report.pdf", "https://example.com/Annual%20report.pdf"),
            ("https://example.com/a?token=x1 复制打开", "https://example.com/a?token=x1"),
            ("localhost:8080/a", "http://localhost:8080/a"),
            ("<https://example.com/a>", "https://example.com/a"),
            ("Read this: https://example.com/a.", "https://example.com/a"),
            ("[text](https://example.com/a)", "https://example.com/a"),
            ("看看【标题】https://example.com/a，复制打开", "https://example.com/a"),
            ("https://example.com/a，复制打开", "https://example.com/a"),
            ("https://example.com/Rust_(game)", "https://example.com/Rust_(game)"),
            (
                "https://a.example/?next=https://b.example/%2F.",
                "https://a.example/?next=https://b.example/%2F.",
            ),
        ] {
            assert_eq!(parse(input).unwrap().as_str(), clean, "{input}");
        }
    }

    #[test]
    fn says_what_it_left_out() {
        assert_eq!(left_out("https://example.com/a?colour=dark red").as_deref(), Some("red"));
        assert_eq!(
            ["https://example.com/?q=a b", " <https://example.com/> ", "example.com"].map(left_out),
            [None, None, None]
        );
    }

    #[test]
    fn names_what_is_wrong() {
        for (input, kind, cause) in [
            ("https://a.example or https://b.example", Kind::InvalidArgument, "2 links"),
            ("two words", Kind::InvalidArgument, "no link"),
            ("", Kind::InvalidArgument, "empty host"),
            ("file:///etc/passwd", Kind::UrlRefused, "file:"),
            ("view-source:https://example.com", Kind::UrlRefused, "view-source:"),
        ] {
            let error = parse(input).unwrap_err();
            assert_eq!((error.kind, error.message.contains(cause)), (kind, true), "{error}");
        }
    }
}
