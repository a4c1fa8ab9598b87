//! Builds a capture from HTML, with the browser's default styles and no layout.
//!
//! `flags="CLIPS TRANSPARENT"`, `box="x y width height"` and `key="7"` set what only a browser knows.

use dom_query::{Document, NodeRef};
use serde_json::{Value, json};

use super::{Dom, flag};

const INLINE: &str = "a b br button code del em i iframe img input kbd label s select span strong sub sup";

pub fn dom(html: &str) -> Dom {
    let document = Document::from(html);
    let mut nodes = Vec::new();
    record(&document.html_root(), 0, 0, &mut nodes);
    let (url, title) = ("https://example.com/docs/page", document.select("title").text().to_string());
    let capture = json!({
        "url": url, "base": url, "title": title, "viewport": [1000, 800], "truncated": false, "nodes": nodes,
    });
    Dom::parse(&capture.to_string()).unwrap()
}

fn record(node: &NodeRef, parent: usize, inherited: u32, rows: &mut Vec<Value>) {
    if node.is_text() {
        return rows.push(json!([parent, flag::TEXT, &*node.text()]));
    }
    let Some(tag) = node.node_name().filter(|tag| &**tag != "head") else { return };
    let words = |name| node.attr_or(name, "").split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let mut flags = words("flags").iter().fold(inherited, |flags, name| flags | flag_named(name));
    flags |= if INLINE.split(' ').any(|inline| inline == &*tag) { 0 } else { flag::BLOCK };
    flags |= if &*tag == "pre" { flag::PRESERVES_SPACE } else { 0 };
    let mut rect: Vec<f32> = words("box").iter().map(|number| number.parse().unwrap()).collect();
    if rect.is_empty() {
        rect = vec![0.0, 0.0, 600.0, 400.0];
    }
    let attributes: Vec<_> = node.attrs().iter().map(|it| json!([&*it.name.local, &*it.value])).collect();
    let (id, key) = (rows.len(), node.attr_or("key", "0").parse::<u32>().unwrap());
    rows.push(json!([parent, flags, &*tag, attributes, rect, key]));
    for child in node.children() {
        record(&child, id, flags & (flag::PRESERVES_SPACE | flag::UNSEEN), rows);
    }
}

fn flag_named(name: &str) -> u32 {
    match name {
        "UNSEEN" => flag::UNSEEN,
        "FIXED" => flag::PINNED | flag::OUT_OF_FLOW | flag::POSITIONED,
        "ABSOLUTE" => flag::OUT_OF_FLOW | flag::POSITIONED,
        "RELATIVE" => flag::POSITIONED,
        "TRANSPARENT" => flag::TRANSPARENT,
        "ANIMATED" => flag::ANIMATED,
        "CLIPS" => flag::CLIPS,
        "SCROLLS" => flag::CLIPS | flag::SCROLLS,
        "CONCEALED" => flag::CONCEALED,
        _ => panic!("no flag is named {name}"),
    }
}
