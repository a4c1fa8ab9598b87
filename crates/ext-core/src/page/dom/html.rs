//! Builds a capture from HTML that Chrome does not draw, with the browser's default styles and no
//! layout. Style sheets are not consulted.

use std::collections::HashMap;

use dom_query::NodeRef;
use url::Url;

use super::{Dom, Node, NodeId, Rect, flag};

/// Deeper nodes become siblings, as in the recorder, so that the writers can recurse.
const MAX_DEPTH: usize = 200;
const UNDRAWN: &str = "head script style template noscript title rp datalist option source track";
const BLOCKS: &str = "html body address article aside blockquote caption center dd details dialog div dl dt fieldset \
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary \
    table tbody td tfoot th thead tr ul";
/// Without layout every box is this large, so nothing counts as an icon or as squeezed away.
const BOX: Rect = Rect { x: 0.0, y: 0.0, width: 600.0, height: 400.0 };

impl Dom {
    /// The subtree of `root`, whose links resolve against `base`.
    pub fn from_html(root: &NodeRef, base: &Url) -> Self {
        Self::from_rows(rows(root), base)
    }

    pub(super) fn from_rows(nodes: Vec<Node>, base: &Url) -> Self {
        let (url, base) = (base.to_string(), base.to_string());
        Self { url, base, title: String::new(), viewport: (1000.0, 800.0), truncated: false, nodes }.finish()
    }
}

pub(super) fn rows(root: &NodeRef) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    // For each ordered list, the number of its latest item.
    let mut numbers = HashMap::new();
    let mut stack: Vec<(NodeRef, NodeId, usize)> = vec![(*root, 0, 0)];
    while let Some((node, parent, depth)) = stack.pop() {
        if node.is_text() && depth > 0 {
            nodes.push(Node { parent, flags: flag::TEXT, value: node.text().to_string(), ..Node::default() });
        } else if depth == 0 || node.is_element() && !is_hidden(&node) {
            let id = if depth < MAX_DEPTH { nodes.len() } else { parent };
            let inherited = nodes.get(parent).map_or(0, |parent| parent.flags & flag::PRESERVES_SPACE);
            let mut row = element(&node, parent, inherited);
            if row.tag() == "li" && nodes.get(parent).is_some_and(|list| list.tag() == "ol") {
                let number = numbers.entry(parent).or_insert(None);
                row.attributes.push((":marker".into(), marker(&nodes[parent], &row, number)));
            }
            nodes.push(row);
            stack.extend(node.children_it(true).map(|child| (child, id, depth + 1)));
        }
    }
    nodes
}

fn element(node: &NodeRef, parent: NodeId, inherited: u32) -> Node {
    let tag = node.node_name().map_or_else(|| "div".into(), |tag| tag.to_string());
    let mut attributes: Vec<_> =
        node.attrs().iter().map(|it| (it.name.local.to_string(), it.value.to_string())).collect();
    attributes.extend(node.attr("data-tex").map(|source| (":formula".into(), source.to_string())));
    attributes.extend(matches!(&*tag, "s" | "strike").then(|| (":struck".into(), String::new())));
    attributes
        .extend((tag == "math" && !node.has_attr("data-tex")).then(|| (":formula".into(), String::new())));
    let flags = inherited
        | if is_in(BLOCKS, &tag) { flag::BLOCK } else { 0 }
        | if tag == "pre" { flag::PRESERVES_SPACE } else { 0 };
    Node { parent, flags, value: tag, attributes, rect: BOX, ..Node::default() }
}

/// An item's number, as the recorder gives it.
fn marker(list: &Node, item: &Node, latest: &mut Option<i64>) -> String {
    let stated = |node: &Node, name| node.attribute(name)?.trim().parse::<i32>().ok().map(i64::from);
    let step = if list.attribute("reversed").is_some() && stated(list, "start").is_some() { -1 } else { 1 };
    let number =
        stated(item, "value").or(latest.map(|latest| latest + step)).or(stated(list, "start")).unwrap_or(1);
    *latest = Some(number);
    let style = match list.attribute("type") {
        Some("a") => "lower-alpha",
        Some("A") => "upper-alpha",
        Some("i") => "lower-roman",
        Some("I") => "upper-roman",
        _ => "decimal",
    };
    format!("counter({number},{style}) \". \"")
}

fn is_hidden(node: &NodeRef) -> bool {
    let style = node.attr_or("style", "").to_ascii_lowercase();
    let hides = |(property, value): (&str, &str)| {
        let value = value.trim().trim_end_matches("!important").trim();
        match property.trim() {
            "display" => value == "none",
            "visibility" => matches!(value, "hidden" | "collapse"),
            "opacity" | "font-size" => value.trim_end_matches(char::is_alphabetic).parse() == Ok(0.0),
            _ => false,
        }
    };
    node.has_attr("hidden")
        || node.node_name().is_some_and(|tag| is_in(UNDRAWN, &tag))
        || style.split(';').filter_map(|declaration| declaration.split_once(':')).any(hides)
}

fn is_in(list: &str, tag: &str) -> bool {
    list.split(' ').any(|known| known == tag)
}
