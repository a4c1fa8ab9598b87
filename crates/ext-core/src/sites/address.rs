//! Finds the post that a pasted link, share text or bare id names.

use url::Url;

use super::Site;
use crate::base::link;
use crate::base::text::shorten;
use crate::{Error, Result};

/// What identifies one post of a site.
pub trait Post: Sized {
    const SITE: &'static Site;
    /// A link of the right form, for error messages.
    const EXAMPLE: &'static str;

    /// The post at an address that is known to be the site's.
    fn from_url(url: &Url) -> Option<Self>;

    /// The post with this bare id, if it has the form of one.
    fn from_id(id: &str) -> Option<Self>;

    /// Whether an address of the site must be opened to learn which post it names.
    fn is_short(_url: &Url) -> bool {
        false
    }

    /// Refuses a post that cannot be opened as it was given.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The canonical address, with the tokens that it needs.
    fn url(&self) -> Url;

    fn at(url: &Url) -> Option<Self> {
        Self::from_url(url).filter(|_| Self::SITE.has(url))
    }
}

#[derive(Debug, PartialEq)]
pub enum Link<T> {
    Post(T),
    Short(Url),
}

impl<T: Post> Link<T> {
    pub fn parse(input: &str) -> Result<Self> {
        let wrong = |cause: String| Error::invalid(cause, format!("Pass a link such as {}.", T::EXAMPLE));
        let post = match T::from_id(input.trim()) {
            Some(post) => post,
            None if is_digits(input.trim()) => {
                return Err(wrong(format!("the number {} alone names no post", input.trim())));
            }
            None => {
                let url = link::parse(input)?;
                let name = T::SITE.name;
                if !T::SITE.has(&url) || !url.username().is_empty() {
                    return Err(wrong(format!(
                        "{:?} is not an address of {name}",
                        shorten(input.trim(), 100)
                    )));
                }
                if T::is_short(&url) {
                    return Ok(Self::Short(url));
                }
                let no_post = || wrong(format!("{} names no {name} post that this tool reads", url.path()));
                T::from_url(&url).ok_or_else(no_post)?
            }
        };
        post.check().map(|()| Self::Post(post))
    }
}

/// Whether `host` is one of `domains` or lies under one.
pub fn is_under(host: &str, domains: &[&str]) -> bool {
    domains
        .iter()
        .filter_map(|domain| host.strip_suffix(domain))
        .any(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// The parts of a URL's path that are not empty.
pub fn segments(url: &Url) -> Vec<&str> {
    url.path().split('/').filter(|segment| !segment.is_empty()).collect()
}

/// The value of a query parameter, unless it is empty.
pub fn parameter(url: &Url, name: &str) -> Option<String> {
    // A link copied out of HTML keeps its `&amp;`.
    url.query_pairs()
        .find(|(key, value)| key.trim_start_matches("amp;") == name && !value.is_empty())
        .map(|(_, value)| value.into_owned())
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
