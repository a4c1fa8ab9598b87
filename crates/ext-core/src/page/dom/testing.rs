//! Builds a capture for a test from HTML.
//!
//! `flags="CLIPS TRANSPARENT"`, `box="x y width height"` and `key="7"` set what only a browser knows.

use dom_query::Document;

use super::{Dom, Rect, flag, html};

pub fn dom(source: &str) -> Dom {
    let document = Document::from(source);
    let mut nodes = html::rows(&document.html_root());
    for id in 0..nodes.len() {
        let inherited =
            nodes[nodes[id].parent].flags & (flag::PRESERVES_SPACE | flag::UNSEEN | flag::FIXED_PITCH);
        let node = &mut nodes[id];
        let words = |name| node.attribute(name).unwrap_or_default().split_whitespace();
        let flags = words("flags").fold(inherited, |flags, name| flags | flag_named(name));
        if let [x, y, width, height] =
            words("box").map(|number| number.parse().unwrap()).collect::<Vec<_>>()[..]
        {
            node.rect = Rect { x, y, width, height };
        }
        node.key = node.attribute("key").map_or(0, |key| key.parse().unwrap());
        node.flags |= flags & if node.has(flag::TEXT) { flag::FIXED_PITCH } else { !0 };
    }
    let dom = Dom::from_rows(nodes, &"https://example.com/docs/page".parse().unwrap());
    Dom { title: document.select("title").text().to_string(), ..dom }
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
        "SPACED" => flag::SPACED,
        "CODE" => flag::PRESERVES_SPACE | flag::FIXED_PITCH,
        "BLURRED" => flag::BLURRED,
        "CONCEALED" => flag::CONCEALED,
        _ => panic!("no flag is named {name}"),
    }
}
