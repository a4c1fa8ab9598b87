//! Decides which nodes the user can see, at once or by scrolling.

use super::{Dom, Node, NodeId, Rect, flag};

/// Nothing meant to be read is placed this far outside the area that holds it.
const FAR_AWAY: f32 = 3000.0;

/// How many of a hidden element's siblings may be in its place.
const MOST_FACES: usize = 24;

/// What a node passes down to its children.
#[derive(Clone, Copy, Default)]
struct Context {
    /// Hidden, with no way for a descendant to show.
    gone: bool,
    /// Inside a box that has no room and cuts off its overflow.
    squeezed: bool,
    /// The same for an absolutely positioned descendant, which only a positioned box cuts off.
    squeezes_absolute: bool,
    /// Inside something that a script shows when it is scrolled to.
    awaited: bool,
    blurred: bool,
    /// The top left corner of what scrolling can reach.
    origin: (f32, f32),
}

impl Dom {
    /// [`Node::seen`] of each node.
    pub fn seen(&self) -> Vec<bool> {
        self.nodes.iter().map(|node| node.seen).collect()
    }

    /// Where a transparent field lies over its parent, which draws it in the page's own style.
    pub fn overlay(&self, id: NodeId) -> Option<Rect> {
        let (node, parent) = (&self[id], &self[self[id].parent]);
        let is_clear = node.has(flag::TRANSPARENT) && !node.has(flag::UNSEEN | flag::CONCEALED);
        node.rect.overlap(parent.rect).filter(|_| is_clear && parent.seen)
    }

    /// Content that waits for a fade-in or lies further along a scroll pane counts as seen.
    pub(super) fn find_seen(&mut self) {
        let origin = (self[0].rect.x.min(0.0), self[0].rect.y.min(0.0));
        let top = Context { origin, ..Context::default() };
        let mut contexts = vec![top; self.nodes.len()];
        for id in 0..self.nodes.len() {
            let node = &self[id];
            self.nodes[id].seen = if node.has(flag::TEXT) {
                let is_drawn =
                    self[node.parent].shows_text() && !node.has(flag::UNSEEN) && !self.is_squashed(id);
                let is_blurred = contexts[node.parent].blurred;
                self.nodes[id].is_blurred = is_drawn && is_blurred;
                is_drawn && !is_blurred
            } else {
                let context = self.enter(id, contexts[node.parent]);
                contexts[id] = context;
                !context.gone && !context.squeezed && (context.awaited || !node.has(flag::UNSEEN))
            };
        }
        (0..self.nodes.len()).for_each(|id| self.hide_under(id));
    }

    /// Hides the text that an opaque box lies on. A control keeps its own, since that is its name
    /// wherever it is captured.
    fn hide_under(&mut self, id: NodeId) {
        let (cover, (width, height)) = (&self[id], self.viewport);
        let Some(reach) = cover.attribute(":covers").filter(|_| cover.seen) else { return };
        // A page starts behind a curtain that its scripts lift.
        if cover.rect.width > width * 0.9 && cover.rect.height > height * 0.9 {
            return;
        }
        let is_under = |text: &NodeId| {
            let Rect { x, y, width, height } = self[self[*text].parent].rect;
            let holds = |at: f32, size: f32, from: f32, to: f32| from <= at + 1.0 && at + size <= to + 1.0;
            self[*text].has(flag::TEXT)
                && (*text < id || reach == "all" && *text >= cover.end)
                && height > 0.0
                && holds(x, width, cover.rect.x, cover.rect.right())
                && holds(y, height, cover.rect.y, cover.rect.bottom())
                && !self.ancestors(*text).any(|above| self[above].is_operable())
        };
        let covered: Vec<_> = self.subtree(cover.parent).filter(is_under).collect();
        covered.into_iter().for_each(|text| self.nodes[text].seen = false);
    }

    fn enter(&self, id: NodeId, mut context: Context) -> Context {
        let node = &self[id];
        let is_page = matches!(node.tag(), "html" | "body");
        // Pages hide themselves until their fonts have loaded or their first frame is drawn.
        let awaited = node.has(flag::TRANSPARENT | flag::UNSEEN)
            && (is_page || self.fills_the_page(id) || awaits_reveal(node) && !self.is_other_face(id));
        context.awaited = (context.awaited || awaited) && node.has(flag::UNSEEN);
        context.gone |= node.has(flag::CONCEALED);
        if is_page {
            return context;
        }
        context.gone |= !awaited && (node.has(flag::TRANSPARENT) || self.is_displaced(id, context.origin));
        context.blurred |=
            node.has(flag::BLURRED) && !awaited && !is_scroll_animated(node) && !self.is_backdrop(id);
        if node.has(flag::OUT_OF_FLOW) {
            context.squeezes_absolute &= !node.has(flag::PINNED);
            context.squeezed = context.squeezes_absolute;
        }
        context.squeezed |= node.has(flag::CLIPS) && node.rect.width.min(node.rect.height) <= 1.0;
        // The cells of a column that is collapsed.
        context.gone |= node.is_table_cell() && node.rect.width == 0.0 && self.has_collapsed_column(id);
        if node.has(flag::POSITIONED) {
            context.squeezes_absolute = context.squeezed;
        }
        if node.has(flag::SCROLLS) {
            context.origin = self.scroll_origin(id);
        }
        context
    }

    /// Whether a neighbour shows in an element's very place, as the two faces of a switch or the slides of a stack do.
    fn is_other_face(&self, id: NodeId) -> bool {
        let own = self[id].rect;
        let takes_place = |other: &Node| {
            let distance = |one: f32, other: f32| (one - other).abs();
            let is_shown = !other.has(flag::TEXT | flag::TRANSPARENT | flag::UNSEEN | flag::OUT_OF_FLOW);
            is_shown
                && distance(own.x, other.rect.x).max(distance(own.y, other.rect.y)) < 1.0
                && own.overlap(other.rect).is_some()
        };
        self.children(self[id].parent).take(MOST_FACES).any(|other| takes_place(&self[other]))
    }

    /// Entrances flip and grow, so text that waits for one may be flat.
    fn is_squashed(&self, text: NodeId) -> bool {
        self[text].has(flag::CONCEALED) && !self.ancestors(text).any(|above| awaits_reveal(&self[above]))
    }

    fn has_collapsed_column(&self, cell: NodeId) -> bool {
        self.ancestors(cell).find(|above| self[*above].tag() == "table").is_some_and(|table| {
            let head = self.nodes[self.subtree(table)].iter().take_while(|node| node.tag() != "tr");
            head.filter(|node| matches!(node.tag(), "col" | "colgroup")).any(|node| node.has(flag::UNSEEN))
        })
    }

    /// Whether the user faces a blank screen for as long as an element is hidden.
    fn fills_the_page(&self, id: NodeId) -> bool {
        let (node, (width, height), size) = (&self[id], self.viewport, self.subtree(id).len());
        let fills_screen =
            node.rect.width > width / 2.0 && node.rect.height > height && !node.has(flag::OUT_OF_FLOW);
        fills_screen && size > 100 && (node.tag() == "main" || size > self.nodes.len() * 2 / 3)
    }

    /// Whether an element holds the page's own heading. Pages blur all of that behind a dialog.
    fn is_backdrop(&self, id: NodeId) -> bool {
        self.nodes[self.subtree(id)].iter().any(|node| matches!(node.tag(), "h1" | "main"))
    }

    /// Where a pane's content starts, wherever the pane is scrolled to.
    fn scroll_origin(&self, pane: NodeId) -> (f32, f32) {
        let content = self.children(pane).map(|child| &self[child]);
        content
            .filter(|child| child.rect != Rect::default() && !child.has(flag::OUT_OF_FLOW))
            .fold((self[pane].rect.x, self[pane].rect.y), |(x, y), child| {
                (x.min(child.rect.x), y.min(child.rect.y))
            })
    }

    /// Whether an element was moved to where no scrolling leads.
    fn is_displaced(&self, id: NodeId, (left, top): (f32, f32)) -> bool {
        let (node, (width, height)) = (&self[id], self.viewport);
        let (rect, parent) = (node.rect, self[node.parent].rect);
        if rect.width == 0.0 || rect.height == 0.0 {
            return false;
        }
        if node.has(flag::OUT_OF_FLOW) && node.has(flag::PINNED) && width > 0.0 && height > 0.0 {
            return rect.right() <= 0.0 || rect.bottom() <= 0.0 || rect.x >= width || rect.y >= height;
        }
        // What stays inside its parent was not moved: right-to-left pages extend to the left.
        let before = rect.right() <= left.min(parent.x) || rect.bottom() <= top.min(parent.y);
        let beyond = node.has(flag::POSITIONED) && rect.x >= parent.right().max(width) + FAR_AWAY;
        (before || beyond) && !self[node.parent].has(flag::BOXLESS)
            || before && rect.right() < left - FAR_AWAY
    }
}

impl Node {
    /// Whether legible text right inside it is seen.
    pub(super) fn shows_text(&self) -> bool {
        self.seen && !is_shrunk(self)
    }
}

/// Scaled down to a point, or never laid out.
fn is_shrunk(element: &Node) -> bool {
    let Rect { width, height, .. } = element.rect;
    width <= 1.0 && height <= 1.0 && !element.has(flag::BOXLESS) && !awaits_reveal(element)
}

/// Whether a hidden element fades in on scrolling. Menus and tooltips fade too, but they float.
fn awaits_reveal(element: &Node) -> bool {
    const CUES: [&str; 7] =
        ["fade-", "fadein", "reveal", "animate", "wow", "scroll-trigger", "elementor-invisible"];
    if element.has(flag::OUT_OF_FLOW) || element.attribute("aria-hidden") == Some("true") {
        return false;
    }
    let class = element.attribute("class").unwrap_or_default().to_ascii_lowercase();
    element.has(flag::ANIMATED) && !element.has(flag::UNSEEN)
        || CUES.iter().any(|cue| class.contains(cue))
        || is_scroll_animated(element)
}

/// Libraries that animate an element when it is scrolled to mark it so.
fn is_scroll_animated(element: &Node) -> bool {
    ["data-aos", "data-sal", "data-w-id"].iter().any(|name| element.attribute(name).is_some())
}

#[cfg(test)]
mod tests {
    use crate::page::dom::testing::dom;

    /// The seen text of a page.
    fn seen(html: &str) -> String {
        let dom = dom(html);
        dom.nodes
            .iter()
            .zip(dom.seen())
            .filter(|(_, seen)| *seen)
            .filter_map(|(node, _)| node.text())
            .collect()
    }

    #[test]
    fn hidden_text_is_not_seen() {
        for hiding in [
            r#"flags="UNSEEN""#,
            r#"flags="UNSEEN ANIMATED""#,
            r#"flags="TRANSPARENT""#,
            r#"flags="TRANSPARENT ANIMATED ABSOLUTE""#,
            r#"flags="CONCEALED""#,
            r#"flags="CLIPS" box="0 0 600 0""#,
            r#"flags="CLIPS ABSOLUTE" box="0 0 1 1""#,
            r#"flags="ABSOLUTE" box="-9999 0 100 20""#,
            r#"flags="ABSOLUTE" box="9999 0 100 20""#,
            r#"box="0 -500 100 20""#,
            r#"flags="FIXED" box="1000 0 300 800""#,
        ] {
            assert_eq!(seen(&format!("a<div {hiding}>b<p>c</p></div>d")), "ad", "{hiding}");
        }
    }

    #[test]
    fn what_waits_for_scrolling_is_seen() {
        assert_eq!(
            seen(r#"<div flags="TRANSPARENT ANIMATED">a</div><p flags="TRANSPARENT" data-aos>b"#),
            "ab"
        );
        assert_eq!(seen(r#"<div flags="UNSEEN" class="wow"><p>a</p></div><p flags="UNSEEN">b"#), "a");
        assert_eq!(
            seen(r#"<div flags="SCROLLS"><p box="0 -5000 600 20">a<p box="0 5000 600 20">b</div>"#),
            "ab"
        );
        assert_eq!(
            seen(r#"<html box="0 -3000 1000 9000"><body box="0 -3000 1000 9000"><p box="0 -2900 9 9">a"#),
            "a"
        );
    }

    #[test]
    fn of_two_faces_in_one_place_only_the_opaque_one_is_seen() {
        let faces = |y| format!("<p flags='TRANSPARENT ANIMATED' box='0 0 30 20'>on<p box='0 {y} 30 20'>off");
        assert_eq!(seen(&faces(0)), "off");
        assert_eq!(seen(&faces(20)), "onoff");
    }

    #[test]
    fn a_positioned_box_escapes_only_a_static_clip() {
        let inside = r#"<p flags="ABSOLUTE">a<p flags="FIXED">b<p>c"#;
        assert_eq!(seen(&format!(r#"<div flags="CLIPS" box="0 0 0 0">{inside}"#)), "ab");
        assert_eq!(seen(&format!(r#"<div flags="CLIPS RELATIVE" box="0 0 0 0">{inside}"#)), "b");
    }
}
