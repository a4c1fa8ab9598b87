//! Converters that all sites share.

mod count;
pub mod date;
pub mod embedded;
mod json;
mod markup;

pub use count::parse_count;
pub use json::Json;
pub use markup::{Markup, strip_tags};
use url::Url;

use crate::base::text::one_line;
use crate::{Error, Result};

/// An address that an adapter has written out, from constants and checked ids.
pub fn url(address: &str) -> Url {
    Url::parse(address).expect("adapters build valid addresses")
}

pub fn url_with(base: &str, query: &[(&str, &str)]) -> Url {
    let mut url = url(base);
    url.query_pairs_mut().extend_pairs(query);
    // Not every page's script reads `+` as a space.
    let query = url.query().map(|query| query.replace('+', "%20"));
    url.set_query(query.as_deref());
    url
}

/// A media address as the page itself would load it: sites write `//host` and `http://host`.
pub fn https(address: String) -> String {
    match address.strip_prefix("http:").unwrap_or(&address).strip_prefix("//") {
        Some(rest) => format!("https://{rest}"),
        None => address,
    }
}

/// `href` as an absolute address, if it is a web address.
pub fn web_url(base: &Url, href: &str) -> Option<Url> {
    base.join(href).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// A search's words, without the white space that pasting adds.
pub fn keyword(input: &str) -> Result<String> {
    Some(one_line(input))
        .filter(|words| !words.is_empty())
        .ok_or_else(|| Error::invalid("`keyword` is blank", "Pass the words to search for."))
}
