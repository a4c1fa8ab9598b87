//! Which nodes a snapshot shows: those that can be seen and reached, and perhaps only those in view.

use super::state::BLOCKED;
use crate::page::dom::{Dom, NodeId, Rect, flag};

/// A text node longer than this is cut to the share of it that is in view.
const LONG_TEXT: usize = 4_000;

pub struct Visibility<'a> {
    dom: &'a Dom,
    seen: Vec<bool>,
    /// For a viewport snapshot, the area in which each node can show.
    windows: Option<Vec<Rect>>,
}

impl<'a> Visibility<'a> {
    pub fn new(dom: &'a Dom, viewport_only: bool) -> Self {
        Self { dom, seen: dom.seen(), windows: viewport_only.then(|| windows(dom)) }
    }

    pub fn shows(&self, id: NodeId) -> bool {
        self.seen[id] && self.reaches(id)
    }

    /// Whether it can be seen, in view or not.
    pub fn is_drawn(&self, id: NodeId) -> bool {
        self.seen[id]
    }

    /// As [`Self::shows`], but true of a transparent field too: pages lay those over their own drawing.
    pub fn shows_field(&self, id: NodeId) -> bool {
        let node = &self.dom[id];
        let has_size = node.rect.width.min(node.rect.height) > 2.0;
        has_size && (self.seen[id] || self.dom.overlay(id).is_some()) && self.reaches(id)
    }

    /// As [`Self::shows`], but true of a transparent edge too: its cursor shows where it is.
    pub fn shows_edge(&self, id: NodeId) -> bool {
        let node = &self.dom[id];
        let is_there = self.seen[node.parent] && !node.has(flag::UNSEEN | flag::CONCEALED);
        is_there && node.rect.width.min(node.rect.height) >= 1.0 && self.reaches(id)
    }

    fn reaches(&self, id: NodeId) -> bool {
        let element = self.boxed(id);
        let in_view = |windows: &Vec<Rect>| {
            let rect = self.dom[element].rect;
            // A line break or an empty wrapper still has a place.
            Rect { width: rect.width.max(1.0), height: rect.height.max(1.0), ..rect }
                .overlap(windows[element])
                .is_some()
        };
        !self.dom[element].has(BLOCKED) && self.windows.as_ref().is_none_or(in_view)
    }

    /// The nearest element that has a box.
    fn boxed(&self, id: NodeId) -> NodeId {
        std::iter::once(id)
            .chain(self.dom.ancestors(id))
            .find(|id| !self.dom[*id].has(flag::TEXT | flag::BOXLESS))
            .unwrap_or(0)
    }

    pub fn part_in_view<'t>(&self, id: NodeId, text: &'t str) -> &'t str {
        let Some(windows) = self.windows.as_ref().filter(|_| text.len() > LONG_TEXT) else { return text };
        let (whole, window) = (self.dom[self.boxed(id)].rect, windows[self.boxed(id)]);
        let offset = |y: f32| {
            let at = (((y - whole.y) / whole.height.max(1.0)).clamp(0.0, 1.0) * text.len() as f32) as usize;
            (at..text.len()).find(|at| text.is_char_boundary(*at)).unwrap_or(text.len())
        };
        &text[offset(window.y)..offset(window.bottom())]
    }
}

pub fn viewport(dom: &Dom) -> Rect {
    Rect { x: 0.0, y: 0.0, width: dom.viewport.0, height: dom.viewport.1 }
}

fn windows(dom: &Dom) -> Vec<Rect> {
    let viewport = viewport(dom);
    let mut windows = vec![viewport; dom.nodes.len()];
    // What each node leaves to its children, and to the absolutely positioned ones among them.
    let mut inner = vec![(viewport, viewport); dom.nodes.len()];
    for (id, node) in dom.nodes.iter().enumerate().skip(1) {
        let (in_flow, absolute) = inner[node.parent];
        windows[id] = match (node.has(flag::OUT_OF_FLOW), node.has(flag::PINNED)) {
            (true, true) => viewport,
            (true, false) => absolute,
            _ => in_flow,
        };
        let clips = node.has(flag::CLIPS) && node.tag() != "body";
        let left = if clips { windows[id].overlap(node.rect).unwrap_or_default() } else { windows[id] };
        inner[id] = (left, if node.has(flag::POSITIONED) { left } else { absolute });
    }
    windows
}
