//! Turns the HTML body of a post into Markdown.

use dom_query::{NodeRef, Selection};
use url::Url;

use super::{Markup, web_url};
use crate::base::text::one_line;

/// Deeper markup is taken as plain text, so that no page can overflow the stack.
const DEEPEST: usize = 60;

/// A site's own markup: the Markdown for an element, or `None` for the usual handling.
pub type Special = fn(&Selection) -> Option<String>;

pub fn markdown(body: &Selection, base: &Url, special: Special) -> String {
    let writer = Writer { base, special };
    body.nodes().first().map(|node| writer.children(node, 0).trim().to_owned()).unwrap_or_default()
}

struct Writer<'a> {
    base: &'a Url,
    special: Special,
}

impl Writer<'_> {
    fn children(&self, parent: &NodeRef, depth: usize) -> String {
        let mut out = String::new();
        for child in parent.children_it(false) {
            append(&mut out, &self.node(&child, depth + 1));
        }
        out
    }

    fn node(&self, node: &NodeRef, depth: usize) -> String {
        if node.is_text() || depth > DEEPEST {
            // The marks keep a space at either end.
            let marked = one_line(&format!("[{}]", node.text()));
            return marked[1..marked.len() - 1].into();
        }
        let element = Selection::from(*node);
        let Some(name) = node.node_name() else { return String::new() };
        if let Some(text) = (self.special)(&element) {
            return text;
        }
        let inner = || self.children(node, depth);
        match &*name {
            "script" | "style" | "noscript" | "svg" | "button" => String::new(),
            "br" => "\n".into(),
            "hr" => block("---"),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => {
                block(&format!("{} {}", "#".repeat(name[1..].parse().unwrap_or(2)), inner().trim()))
            }
            "p" | "div" | "figure" | "figcaption" | "section" => block(inner().trim()),
            "blockquote" => block(&format!("> {}", inner().trim().replace('\n', "\n> "))),
            "ul" | "ol" => block(&self.list(node, &*name == "ol", depth)),
            "table" => block(&self.table(&element, depth)),
            "pre" => block(&code_block(&element)),
            "code" => format!("`{}`", node.text()),
            "img" => self.image(&element),
            "a" => self.link(&element, inner()),
            _ => inner(),
        }
    }

    fn list(&self, list: &NodeRef, is_ordered: bool, depth: usize) -> String {
        let entry = |(item, number): (&NodeRef, usize)| {
            let marker = if is_ordered { format!("{number}. ") } else { "- ".into() };
            let indent = format!("\n{}", " ".repeat(marker.len()));
            marker + &self.node(item, depth + 1).trim().replace('\n', &indent)
        };
        list.element_children().iter().zip(1..).map(entry).collect::<Vec<_>>().join("\n")
    }

    fn table(&self, table: &Selection, depth: usize) -> String {
        let mut rows = Vec::new();
        let is_own = |row: &Selection| row.closest("table").is_some_and(|owner| owner.is_selection(table));
        for row in table.select("tr").iter().filter(is_own) {
            let cell = |cell| one_line(&self.children(cell, depth + 1)).replace('|', "\\|");
            let cells: Vec<_> = row.children().nodes().iter().map(cell).collect();
            rows.push(format!("| {} |", cells.join(" | ")));
            if rows.len() == 1 {
                rows.push(format!("|{}", " --- |".repeat(cells.len())));
            }
        }
        rows.join("\n")
    }

    fn image(&self, image: &Selection) -> String {
        // A lazy image has a placeholder in `src`.
        let sources = ["data-original", "data-actualsrc", "src"];
        let source = sources.iter().find_map(|name| web_url(self.base, &image.value(name)?));
        source.map(|url| format!("![{}]({url})", image.value("alt").unwrap_or_default())).unwrap_or_default()
    }

    fn link(&self, link: &Selection, text: String) -> String {
        match link.value("href").and_then(|href| web_url(self.base, &href)) {
            Some(url) if text.trim().is_empty() || text.trim() == url.as_str() => url.into(),
            Some(url) => format!("[{}]({url})", one_line(&text)),
            None => text,
        }
    }
}

fn block(text: &str) -> String {
    format!("\n\n{text}\n\n")
}

fn code_block(pre: &Selection) -> String {
    let code = pre.text();
    let class = pre.value_of("code", "class").unwrap_or_default();
    let language = class.split_whitespace().find_map(|name| name.strip_prefix("language-"));
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{}\n{}\n{fence}", language.unwrap_or_default(), code.trim_end())
}

/// Joins two pieces with one blank line at most, and with no space at the edge of a line.
fn append(out: &mut String, piece: &str) {
    if piece.starts_with("\n\n") {
        out.truncate(out.trim_end().len());
        out.push_str("\n\n");
        out.push_str(piece.trim_start_matches('\n'));
    } else if out.ends_with(['\n', ' ']) {
        out.push_str(piece.trim_start_matches(' '));
    } else {
        out.push_str(piece);
    }
}

#[cfg(test)]
mod tests {
    use dom_query::Document;

    use super::*;
    use crate::sites::convert::url;

    fn converted(html: &str) -> String {
        markdown(&Document::from(html).select("body"), &url("https://example.com/"), |_| None)
    }

    #[test]
    fn keeps_the_structure_of_a_post() {
        let html = "<h2>Title</h2>\n <p> One <b>bold</b>\n <a href='/a'>link</a><br>two</p><p></p>
            <ol><li>a</li><li><p>b</p></li></ol><blockquote>q</blockquote>
            <pre><code class='language-py'>if a:\n    b\n</code></pre>
            <table><tr><th>k</th></tr><tr><td>a|b</td></tr></table><a href='javascript:x'>plain</a>";
        let expected = "## Title\n\nOne bold [link](https://example.com/a)\ntwo\n\n1. a\n2. b\n\n> q\n\n\
            ```py\nif a:\n    b\n```\n\n| k |\n| --- |\n| a\\|b |\n\nplain";
        assert_eq!(converted(html), expected);
    }

    #[test]
    fn survives_deep_markup() {
        assert_eq!(converted(&format!("{}deep", "<span>".repeat(5000))), "deep");
    }
}
