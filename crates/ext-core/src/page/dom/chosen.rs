//! Which of some like controls is the chosen one, where only a class says so.

use super::{Dom, Node, NodeId};
use crate::base::text::words_of_name;

const STATES: [&str; 4] = ["aria-selected", "aria-pressed", "aria-checked", "aria-current"];
/// How many neighbours are looked at.
const NEAR: usize = 50;

impl Dom {
    /// Whether an element, or the list item around it, has such a class and one of its like neighbours has not.
    pub fn is_styled_as_chosen(&self, id: NodeId) -> bool {
        let item = Some(self[id].parent).filter(|parent| self[*parent].tag() == "li");
        let stands_out = |id: NodeId| {
            let is_plain_twin =
                |other: NodeId| self[other].tag() == self[id].tag() && !has_class(&self[other]);
            has_class(&self[id]) && self.children(self[id].parent).take(NEAR).any(is_plain_twin)
        };
        let has_plain_cousin = |item: NodeId| {
            let mut others = self.children(self[item].parent).take(NEAR).filter(|other| *other != item);
            others.any(|other| {
                self.children(other).any(|it| self[it].tag() == self[id].tag() && !has_class(&self[it]))
            })
        };
        let is_stated = STATES.iter().any(|name| self[id].attribute(name).is_some());
        let in_list = |item| stands_out(item) || has_class(&self[id]) && has_plain_cousin(item);
        !is_stated && (stands_out(id) || item.is_some_and(in_list))
    }
}

/// Such as `active`, `is-selected` or `tab--current`. A utility such as `hover:active` is no state.
fn has_class(node: &Node) -> bool {
    let is_state = |class: &str| match &words_of_name(class)[..] {
        [.., before, _] if matches!(before.as_str(), "not" | "non" | "no" | "un" | "in") => false,
        [.., last] => matches!(last.as_str(), "active" | "selected" | "current"),
        [] => false,
    };
    node.classes().any(|class| !class.contains(':') && is_state(class))
}

#[cfg(test)]
mod tests {
    use crate::page::dom::testing::dom;

    fn chosen(html: &str) -> String {
        let dom = dom(html);
        let ids = (0..dom.nodes.len()).filter(|id| matches!(dom[*id].tag(), "a" | "button"));
        ids.filter(|id| dom.is_styled_as_chosen(*id)).map(|id| dom[id + 1].value.as_str()).collect()
    }

    #[test]
    fn a_class_marks_one_among_its_like() {
        assert_eq!(chosen("<button>a</button><button class='btn active'>b</button>"), "b");
        assert_eq!(chosen("<ul><li class=tab--current><a>a</a><li><a>b</a></ul>"), "a");
        assert_eq!(chosen("<ul><li><a>a</a><li><a class=isSelected>b</a></ul>"), "b");
        for class in ["inactive", "not-selected", "focus:ring-active", "active-users"] {
            assert_eq!(chosen(&format!("<button>a</button><button class={class}>b</button>")), "");
        }
        assert_eq!(chosen("<button class=active>a</button><button class=active>b</button>"), "");
        assert_eq!(chosen("<button>a</button><button class=active aria-pressed=false>b</button>"), "");
    }
}
