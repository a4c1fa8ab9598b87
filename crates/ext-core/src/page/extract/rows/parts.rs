//! Takes an item apart into its values.

use super::{Part, Source};
use crate::page::dom::{NodeId, flag};
use crate::page::extract::markdown::heading_level;
use crate::page::extract::markdown::inline::image_address;
use crate::page::extract::{plain, ticks};

/// `replies` is sorted, and holds the items inside this one that are rows of their own.
pub fn part(source: &Source, id: NodeId, replies: &[NodeId]) -> Part {
    let (page, node) = (&source.page, &source.page.dom[id]);
    let mut part = Part {
        kind: if heading_level(node).is_some() { "h".into() } else { node.tag().into() },
        classes: node.classes().map(String::from).collect(),
        name: node.attribute("itemprop").map(String::from),
        ..Part::default()
    };
    if node.tag() == "img" {
        part.text = image_address(node, source.base.as_ref()).map(String::from).unwrap_or_default();
    } else if is_one_value(source, id) {
        (part.text, part.links) = (page.value(id), source.links(id));
    } else {
        part.links.extend(source.link(id).map(String::from));
        let own = page.children(id).filter(|child| replies.binary_search(child).is_err());
        part.parts = own.map(|child| self::part(source, child, replies)).collect();
        let says_something = |part: &Part| match part.kind.as_str() {
            "" => part.text.chars().any(char::is_alphanumeric),
            _ => !(part.text.is_empty() && part.links.is_empty() && part.parts.is_empty()),
        };
        part.parts.retain(says_something);
        if is_list_of_values(&part) {
            let values = std::mem::take(&mut part.parts);
            part.text = values.iter().map(|value| &*value.text).collect::<Vec<_>>().join(", ");
            part.links.extend(values.into_iter().flat_map(|value| value.links));
        }
    }
    part
}

/// A sentence with a link in it is one value, and so is a price in three spans. A byline is several.
fn is_one_value(source: &Source, id: NodeId) -> bool {
    let (page, dom) = (&source.page, source.page.dom);
    let weight = page.mass[id].text;
    let is_tick = weight == 0 && ticks::state(page, id).is_some();
    if is_tick || dom[id].text().is_some() || page.own_text(id).is_some() || heading_level(&dom[id]).is_some()
    {
        return true;
    }
    let stands_alone = |inner: NodeId| {
        inner != id && (dom[inner].has(flag::BLOCK) || matches!(dom[inner].tag(), "img" | "br"))
    };
    if weight == 0 || page.find(id, stands_alone).is_some() {
        return false;
    }
    let is_field = |child: &NodeId| match dom[*child].tag() {
        "" | "sup" | "sub" | "mark" | "em" | "i" => false,
        _ => page.mass[*child].text > 0,
    };
    let fields: Vec<NodeId> = page.children(id).filter(is_field).collect();
    let in_fields: u32 = fields.iter().map(|field| page.mass[*field].text).sum();
    let text = plain::render(page, id);
    let is_label = |field: NodeId| page.line(field).ends_with([':', '：']);
    let own_words = page.children(id).filter_map(|child| dom[child].text()).flat_map(str::split_whitespace);
    let has_words = own_words.filter(|word| word.contains(char::is_alphabetic)).nth(2).is_some();
    let is_sentence = has_words && text.trim_end().ends_with(['.', '!', '?']);
    // Chinese has words without spaces, and weighs more than its length.
    let is_row_of_links = !has_words
        && weight as usize <= text.chars().count()
        && fields.iter().all(|it| source.link(*it).is_some());
    match fields[..] {
        _ if is_sentence && dom[id].tag() != "li" && !fields.first().is_some_and(|it| is_label(*it)) => true,
        [] => true,
        [only] if in_fields == weight => dom[only].attribute("class").is_none() && is_one_value(source, only),
        [only] => !is_label(only) && dom[id].tag() != "li",
        _ => {
            in_fields * 2 < weight && !is_row_of_links
                || !text.contains(char::is_whitespace)
                    && text.contains(|c: char| c.is_ascii_digit())
                    && text.len() < 16
        }
    }
}

/// Tags and authors vary in number, so they share one column.
fn is_list_of_values(whole: &Part) -> bool {
    let Some(first) = whole.parts.first() else { return false };
    let is_tag = |class: &String| ["tag", "chip", "badge", "pill"].iter().any(|word| class.contains(word));
    (first.kind == "li" && first.classes.is_empty() || first.classes.iter().chain(&whole.classes).any(is_tag))
        && whole.parts.iter().all(|part| {
            part.parts.is_empty() && part.kind == first.kind && part.classes.first() == first.classes.first()
        })
}
