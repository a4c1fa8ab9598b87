//! Code blocks.

use super::Dialect;
use crate::page::dom::{Node, NodeId, Part};
use crate::page::extract::measured::Measured;
use crate::page::extract::plain;

pub fn has_listing(page: &Measured, id: NodeId) -> bool {
    page.children(id).any(|child| page.dom[child].part == Part::CodeLine)
}

/// The code of a `pre` or of a listing's lines, in a fence that is longer than any run of backticks in it.
pub fn block(page: &Measured, blocks: &[NodeId], dialect: Dialect) -> String {
    let code = plain::render_code(page, blocks);
    let (Some(&id), false) = (blocks.first(), code.is_empty()) else { return String::new() };
    if dialect == Dialect::Cited {
        return format!("    {}", code.replace('\n', "\n    "));
    }
    let fence = "`".repeat(longest_backtick_run(&code).max(2) + 1);
    format!("{fence}{}\n{}\n{fence}", language(page, id).unwrap_or_default(), code.replace('\u{a0}', " "))
}

pub fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// Highlighters name the language on the `code`, on the `pre` or on a wrapper.
fn language<'a>(page: &Measured<'a>, id: NodeId) -> Option<&'a str> {
    const PREFIXES: [&str; 4] = ["language-", "lang-", "highlight-source-", "highlight-"];
    let dom = page.dom;
    let inner = page.children(id).filter(|child| dom[*child].tag() == "code");
    let named = |node: &'a Node| {
        let in_class =
            || node.classes().find_map(|class| PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix)));
        node.attribute("data-lang").or(node.attribute("data-language")).or_else(in_class)
    };
    let name = inner.chain([id]).chain(dom.ancestors(id).take(2)).find_map(|id| named(&dom[id]))?;
    let is_word =
        name.chars().all(|character| character.is_ascii_alphanumeric() || "+#-_.".contains(character));
    (is_word && !matches!(name, "none" | "default")).then_some(name)
}
