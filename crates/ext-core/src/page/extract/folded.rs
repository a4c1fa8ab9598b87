//! Says when parts of a page are folded away, since their text is left out as all unseen text is.

use super::measured::Measured;
use crate::base::text::shorten;
use crate::page::dom::{Node, NodeId};

pub fn warning(page: &Measured, root: NodeId) -> Option<String> {
    let dom = page.dom;
    let is_heading_of_fold = |id: &NodeId| {
        let node = &dom[*id];
        let is_closed = node.tag() == "details" && node.attribute("open").is_none()
            || node.attribute("aria-expanded") == Some("false") && !opens_menu(node);
        is_closed && page.mass[*id].text > 0 && !dom.ancestors(*id).any(|above| is_site_frame(&dom[above]))
    };
    let mut folds = dom.subtree(root).filter(is_heading_of_fold);
    let (first, count) = (folds.next()?, folds.count() + 1);
    let parts = if count == 1 { "1 part is".into() } else { format!("{count} parts are") };
    Some(format!(
        "{parts} collapsed and left out, such as {:?}. To read one, open the page with browser_snapshot and click it.",
        shorten(&page.line(first), 60)
    ))
}

fn opens_menu(node: &Node) -> bool {
    node.attribute("aria-haspopup").is_some_and(|kind| kind != "false")
        || node.attribute("role") == Some("combobox")
}

fn is_site_frame(node: &Node) -> bool {
    matches!(node.tag(), "nav" | "header" | "footer")
        || matches!(node.attribute("role"), Some("navigation" | "menubar"))
}
