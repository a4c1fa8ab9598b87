//! Code blocks.

use super::Dialect;
use crate::page::dom::{Node, NodeId, flag};
use crate::page::extract::measured::Measured;
use crate::page::extract::plain;

pub fn is_block(page: &Measured, id: NodeId) -> bool {
    let node = &page.dom[id];
    node.tag() == "pre" || node.has(flag::BLOCK) && node.has(flag::PRESERVES_SPACE)
}

/// The code in a fence that is longer than any run of backticks in it.
pub fn block(page: &Measured, id: NodeId, dialect: Dialect) -> String {
    let code = plain::render_without(page, id, &|inner| is_decoration(&page.dom[inner]));
    if code.is_empty() || is_gutter(page, id, &code) {
        return String::new();
    }
    if dialect == Dialect::Cited {
        return format!("    {}", code.replace('\n', "\n    "));
    }
    let fence = "`".repeat(longest_backtick_run(&code).max(2) + 1);
    format!("{fence}{}\n{}\n{fence}", language(page, id).unwrap_or_default(), code.replace('\u{a0}', " "))
}

pub fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// Copy buttons and line numbers.
fn is_decoration(node: &Node) -> bool {
    const NUMBERS: [&str; 9] = [
        "lineno",
        "linenos",
        "line-number",
        "linenumber",
        "line-numbers-rows",
        "ln",
        "gutter",
        "hljs-ln-numbers",
        "pre-numbering",
    ];
    node.tag() == "button" || classes(node).any(|class| NUMBERS.contains(&class))
}

/// Line numbers in a table cell of their own, beside the code.
fn is_gutter(page: &Measured, id: NodeId, code: &str) -> bool {
    page.dom.ancestors(id).take(3).any(|above| page.dom[above].tag() == "td")
        && code.split_whitespace().zip(1..).all(|(word, line)| word.parse() == Ok(line))
}

/// Highlighters name the language on the `code`, on the `pre` or on a wrapper.
fn language<'a>(page: &Measured<'a>, id: NodeId) -> Option<&'a str> {
    const PREFIXES: [&str; 4] = ["language-", "lang-", "highlight-source-", "highlight-"];
    let dom = page.dom;
    let inner = page.children(id).filter(|child| dom[*child].tag() == "code");
    let named = |node: &'a Node| {
        let in_class =
            || classes(node).find_map(|class| PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix)));
        node.attribute("data-lang").or(node.attribute("data-language")).or_else(in_class)
    };
    let name = inner.chain([id]).chain(dom.ancestors(id).take(2)).find_map(|id| named(&dom[id]))?;
    let is_word =
        name.chars().all(|character| character.is_ascii_alphanumeric() || "+#-_.".contains(character));
    (is_word && !matches!(name, "none" | "default")).then_some(name)
}

fn classes(node: &Node) -> impl Iterator<Item = &str> {
    node.attribute("class").unwrap_or_default().split_ascii_whitespace()
}
