//! Chooses the element that holds the content.

use crate::dom::NodeId;
use crate::extract::page::{Mass, Page};

/// Steps down from the top for as long as one child holds nearly all that is worth reading.
pub fn choose(page: &Page) -> NodeId {
    let mut root = 0;
    while let Some(child) = page.children(root).max_by_key(|child| worth(page.mass[*child])) {
        let is_container =
            matches!(page.dom[child].tag(), "body" | "main" | "article" | "section" | "div" | "form");
        if !is_container || worth(page.mass[child]) * 100 < worth(page.mass[root]) * 80 {
            break;
        }
        root = child;
    }
    root
}

fn worth(mass: Mass) -> u64 {
    u64::from(mass.prose) * 7 + u64::from(mass.text - mass.linked) * 2 + u64::from(mass.text)
}

pub fn is_article(page: &Page, root: NodeId) -> bool {
    page.mass[root].prose_share() > 0.6
}
