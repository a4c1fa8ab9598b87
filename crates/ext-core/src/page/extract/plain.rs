//! Lays text out as `innerText` does.

use super::measured::Measured;
use super::writer::{Gap, Writer};
use crate::page::dom::{NodeId, flag};

pub fn render(page: &Measured, root: NodeId) -> String {
    render_without(page, root, &|_| false)
}

/// Leaves out the elements that are `skipped`.
pub fn render_without(page: &Measured, root: NodeId, skipped: &dyn Fn(NodeId) -> bool) -> String {
    let mut writer = Writer::default();
    write(page, root, skipped, false, &mut writer);
    writer.finish()
}

pub fn render_with_landmarks(page: &Measured) -> String {
    let mut writer = Writer::default();
    write(page, 0, &|_| false, true, &mut writer);
    writer.finish()
}

fn write(
    page: &Measured,
    id: NodeId,
    skipped: &dyn Fn(NodeId) -> bool,
    landmarks: bool,
    writer: &mut Writer,
) {
    let node = &page.dom[id];
    let gap = match node.tag() {
        "" if page.dom[node.parent].has(flag::PRESERVES_SPACE) => return writer.verbatim(&node.value),
        "" => return writer.words(&node.value),
        "br" if node.has(flag::PRESERVES_SPACE) => return writer.verbatim("\n"),
        "br" => return writer.line_break(),
        _ if page.embed(id).is_some() => Gap::Line,
        "td" | "th" => Gap::None,
        "p" => Gap::Paragraph,
        _ if node.has(flag::BLOCK) => Gap::Line,
        "button" | "input" | "select" | "textarea" => Gap::Space,
        _ => Gap::None,
    };
    writer.gap(gap);
    if landmarks {
        writer.landmarks += &page.landmarks(id..id + 1);
    }
    writer.verbatim(page.own_text(id).unwrap_or_default());
    let mut previous = None;
    for child in page.children(id).filter(|child| !skipped(*child)) {
        let is_cell = |id: NodeId| matches!(page.dom[id].tag(), "td" | "th");
        match previous {
            Some(previous) if is_cell(previous) && page.dom[child].text().is_some() => continue,
            Some(previous) if is_cell(previous) => writer.put("\t"),
            Some(previous) if stand_apart(page, previous, child) => writer.gap(Gap::Space),
            _ => {}
        }
        write(page, child, skipped, landmarks, writer);
        previous = Some(child);
    }
    writer.gap(gap);
}

/// Whether styles alone put room between two inline neighbours, as between tags or toolbar links.
pub fn stand_apart(page: &Measured, left: NodeId, right: NodeId) -> bool {
    let (first, second) = (&page.dom[left], &page.dom[right]);
    if first.has(flag::TEXT | flag::PRESERVES_SPACE) || second.has(flag::TEXT) {
        return false;
    }
    // Animated headings put each letter in a box of its own.
    let is_boxed_word = |id: NodeId| page.dom[id].has(flag::SPACED) && page.mass[id].text > 3;
    second.rect.x - first.rect.right() >= 3.0 && first.rect.width > 0.0
        || is_boxed_word(left) && is_boxed_word(right)
}

#[cfg(test)]
mod tests {
    use crate::page::dom::testing::dom;
    use crate::page::extract::{Embeds, Style, extract};

    fn text(html: &str) -> String {
        extract(&dom(html), Style::Text, &Embeds::from([(1, "frame".into())])).body
    }

    #[test]
    fn lays_text_out_in_lines() {
        assert_eq!(text("<nav>a <b> b</b></nav><p>c<br>d</p><pre> e\n\n f</pre>"), "a b\n\nc\nd\n\n e\n\n f");
        assert_eq!(text("<table><tr><td>a</td> <td></td><td>b<tr><td>c</table>"), "a\t\tb\nc");
        assert_eq!(text("Size<select :shown=Large></select>"), "Size Large");
    }

    #[test]
    fn an_embed_stands_in_for_a_seen_element() {
        assert_eq!(text("a<div key=1>rows</div>b"), "a\nframe\nb");
        assert_eq!(text("a <iframe key=1 flags=TRANSPARENT></iframe>b"), "a b");
    }
}
