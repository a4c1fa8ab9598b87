//! Short ways to ask a parsed document.

use dom_query::{Document, NodeRef, Selection};

use crate::base::text::one_line;

pub trait Markup<'a> {
    fn has(&self, selector: &str) -> bool;

    /// Whether an element matches that no attribute hides. Style sheets are not consulted.
    fn shows(&self, selector: &str) -> bool;

    /// This element's text on one line, unless it is empty.
    fn line(&self) -> Option<String>;

    /// The first text among the elements that match.
    fn text_of(&self, selector: &str) -> Option<String>;

    /// An attribute of this element, unless it is empty.
    fn value(&self, attribute: &str) -> Option<String>;

    /// The first such attribute among the elements that match.
    fn value_of(&self, selector: &str, attribute: &str) -> Option<String>;

    /// The nearest ancestor that matches.
    fn closest(&self, selector: &str) -> Option<Selection<'a>>;
}

impl<'a> Markup<'a> for Selection<'a> {
    fn has(&self, selector: &str) -> bool {
        self.select_single(selector).exists()
    }

    fn shows(&self, selector: &str) -> bool {
        const HIDDEN: &str = r#"[hidden], [style*="display:none"], [style*="display: none"]"#;
        self.select(selector).iter().any(|element| !element.is(HIDDEN) && element.closest(HIDDEN).is_none())
    }

    fn line(&self) -> Option<String> {
        let is_code = |node: NodeRef| ["script", "style", "noscript"].iter().any(|name| node.has_name(name));
        let parts = self.nodes().first()?.descendants_it().filter(NodeRef::is_text);
        let prose = parts.filter(|part| !part.parent().is_some_and(is_code));
        let text: String = prose.map(|part| part.text().to_string()).collect();
        Some(one_line(&text)).filter(|line| !line.is_empty())
    }

    fn text_of(&self, selector: &str) -> Option<String> {
        self.select(selector).iter().find_map(|element| element.line())
    }

    fn value(&self, attribute: &str) -> Option<String> {
        self.attr(attribute).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn value_of(&self, selector: &str, attribute: &str) -> Option<String> {
        self.select(selector).iter().find_map(|element| element.value(attribute))
    }

    fn closest(&self, selector: &str) -> Option<Selection<'a>> {
        let matcher = dom_query::Matcher::new(selector).expect("adapters write valid selectors");
        self.nodes().first()?.ancestors_it(None).find(|node| node.is_match(&matcher)).map(Selection::from)
    }
}

/// A title or an excerpt without its highlighting tags, and with its entities decoded.
pub fn strip_tags(html: String) -> String {
    one_line(&Document::fragment(html).text())
}
