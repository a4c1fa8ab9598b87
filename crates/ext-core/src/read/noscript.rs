//! The last resort for a page that stays blank: the version that it carries for browsers without scripts.

use dom_query::Document;

use crate::Result;
use crate::driver::{Page, PageText};
use crate::page::extract::markdown_of_html;
use crate::page::look::{Script, looks};

/// A page that shows fewer bytes of text has not drawn its content.
pub const BLANK_BYTES: usize = 60;
/// Anything shorter only asks for JavaScript.
const LEAST_BYTES: usize = 500;
const MAX_MARKUP_CHARS: usize = 2_000_000;

looks! { in Script::READING;
    struct NoscriptMarkup { max_chars: usize } = noscriptMarkup -> String;
}

pub async fn fill(tab: &impl Page, page: &mut PageText) -> Result<()> {
    let markup = tab.look(NoscriptMarkup { max_chars: MAX_MARKUP_CHARS }).await?;
    if let Some(body) = markdown(&markup, &page.url) {
        page.body = body;
        page.warnings
            .push("The page stayed blank. This is its noscript version, which Chrome does not show.".into());
    }
    Ok(())
}

/// The text in the markup of a page's `noscript` elements, if there is enough of it.
pub fn markdown(markup: &str, url: &str) -> Option<String> {
    let document = Document::from(markup);
    document.select("nav, header, footer").remove();
    let (body, base) = (document.select("body"), url.parse().ok()?);
    let bytes: usize = body.text().split_whitespace().map(str::len).sum();
    (bytes >= LEAST_BYTES).then(|| markdown_of_html(&body, &base))
}
