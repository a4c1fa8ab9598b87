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
                match T::from_url(&url) {
                    Some(post) => post,
                    None if (T::SITE.is_short)(&url) => return Ok(Self::Short(url)),
                    None => {
                        return Err(wrong(format!(
                            "{} names no {name} post that this tool reads",
                            url.path()
                        )));
                    }
                }
            }
        };
        post.check().map(|()| Self::Post(post))
    }
}

/// A kind of [`Post`] as a value, so that a site can declare it.
#[derive(Clone, Copy)]
pub struct Links {
    /// The canonical address that an input names, or its short link.
    pub parse: fn(&str) -> Result<Url>,
    pub canonical: fn(&Url) -> Option<Url>,
}

impl Links {
    pub const fn of<T: Post>() -> Self {
        let parse = |input: &str| match Link::<T>::parse(input)? {
            Link::Post(post) => Ok(post.url()),
            Link::Short(url) => Ok(url),
        };
        Self { parse, canonical: |url| T::at(url).map(|post| post.url()) }
    }
}

/// The post at an address that [`Links`] has given.
pub fn post_at<T: Post>(url: &Url) -> Result<T> {
    T::at(url).ok_or_else(|| Error::internal(format!("{} names no post", url.path())))
}

/// The site that a pasted link is of, among those that pass `test`. A bare id belongs to the first that takes it.
pub fn site_of(
    input: &str,
    test: impl Fn(&Site) -> bool,
    takes_id: impl Fn(&Site) -> bool,
) -> Result<&'static Site> {
    let mut sites = super::SITES.iter().copied().filter(|site| test(site));
    if let Some(site) =
        sites.clone().find(|site| is_word(input.trim()) && site.has_telling_ids && takes_id(site))
    {
        return Ok(site);
    }
    let url = link::parse(input)?;
    let names: Vec<_> = sites.clone().map(|site| site.name).collect();
    sites.find(|site| site.has(&url)).ok_or_else(|| {
        Error::invalid(
            format!("this tool does not read {}", url.host_str().unwrap_or_default()),
            format!("Pass a full link of {}, or use browser_read.", super::one_of(&names)),
        )
    })
}

/// Whether `text` has the form of an id or a user name, so that it can stand in a path.
pub fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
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
