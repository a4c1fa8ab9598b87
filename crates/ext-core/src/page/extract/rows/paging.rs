//! What an address or a line of text says about a list's pages, in place of a control's words.

use url::Url;

const PAGE_NAMES: [&str; 11] =
    ["page", "p", "pg", "paged", "pn", "pageno", "pagenum", "page_no", "pagina", "seite", "strona"];

/// An address without its page's number, and that number.
fn numbered(url: &Url) -> (Vec<String>, u32) {
    let is_name = |name: &str| PAGE_NAMES.contains(&name.to_ascii_lowercase().as_str());
    let mut parts: Vec<_> = url.path().split('/').filter(|part| !part.is_empty()).map(String::from).collect();
    let mut number = None;
    if let [.., name, last] = &parts[..]
        && name == "page"
        && let Ok(stated) = last.parse()
    {
        number = Some(stated);
        parts.truncate(parts.len() - 2);
    }
    let mut query = Vec::new();
    for (name, value) in url.query_pairs() {
        match value.parse().ok().filter(|_| is_name(&name)) {
            Some(stated) => number = Some(stated),
            None => query.push(format!("{name}={value}")),
        }
    }
    query.sort_unstable();
    ([parts, query].concat(), number.unwrap_or(1))
}

/// Whether two addresses differ only in the number of the page, by one.
pub fn is_next_page(here: &Url, link: &Url) -> bool {
    let ((own, number), (other, next)) = (numbered(here), numbered(link));
    here.origin() == link.origin() && own == other && number.checked_add(1) == Some(next)
}

/// Whether a line says that the list goes on, as "Page 1 of 3" and "1–20 of 345" do.
pub fn counts_more(line: &str) -> bool {
    let line = line.to_lowercase().replace(',', "").replace(['-', '–'], " to ").replace('/', " of ");
    let words: Vec<_> = line.split([' ', '(', ')', '.']).filter(|word| !word.is_empty()).collect();
    words.windows(4).any(|words| match words {
        [
            "page" | "to" | "showing" | "seite" | "página" | "pagina",
            shown,
            "of" | "von" | "de" | "sur" | "van",
            all,
        ] => {
            matches!((shown.parse::<u32>(), all.parse::<u32>()), (Ok(shown), Ok(all)) if shown < all)
        }
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_page_differs_only_in_its_number() {
        let follows = |here: &str, link| {
            let here = Url::parse("https://example.com").unwrap().join(here).unwrap();
            is_next_page(&here, &here.join(link).unwrap())
        };
        assert!(follows("/a?q=x&b=1", "?b=1&Page=2&q=x") && follows("/a/", "/a/page/2/"));
        assert!(follows("/a/page/4", "/a/page/5"));
        assert!(
            !follows("/a?q=x", "?page=2") && !follows("/a?page=3", "?page=2") && !follows("/a", "/b?p=2")
        );
    }

    #[test]
    fn a_count_says_whether_rows_are_left() {
        assert!(["Page 1 of 3", "Showing 1–20 of 1,345 boats", "Seite 2/5"].into_iter().all(counts_more));
        assert!(!["Page 3 of 3", "21-34 of 34", "Rated 4 of 5"].into_iter().any(counts_more));
    }
}
