//! Lays text out as `innerText` does.

use super::measured::Measured;
use super::ticks;
use super::writer::{Gap, Writer};
use crate::page::dom::{NodeId, Part, flag};

pub fn render(page: &Measured, root: NodeId) -> String {
    Plain { page, writer: Writer::default(), purpose: Purpose::Text }.finish(&[root])
}

pub fn render_with_states(page: &Measured, root: NodeId) -> String {
    Plain { page, writer: Writer::default(), purpose: Purpose::Value }.finish(&[root])
}

pub fn render_with_landmarks(page: &Measured) -> String {
    Plain { page, writer: Writer::default(), purpose: Purpose::Page }.finish(&[0])
}

/// The code in some blocks, without their buttons.
pub fn render_code(page: &Measured, blocks: &[NodeId]) -> String {
    Plain { page, writer: Writer::default(), purpose: Purpose::Code }.finish(blocks)
}

#[derive(PartialEq)]
enum Purpose {
    Text,
    Value,
    Page,
    Code,
}

struct Plain<'a> {
    page: &'a Measured<'a>,
    writer: Writer,
    purpose: Purpose,
}

impl Plain<'_> {
    fn finish(mut self, roots: &[NodeId]) -> String {
        roots.iter().for_each(|root| self.write(*root));
        self.writer.finish()
    }

    fn write(&mut self, id: NodeId) {
        let (page, node) = (self.page, &self.page.dom[id]);
        let keeps_space = |id: NodeId| node.is_code || page.dom[id].has(flag::PRESERVES_SPACE);
        let gap = match node.tag() {
            "" if node.part == Part::Marker && !node.is_code => return self.writer.marker(&node.value),
            "" if keeps_space(node.parent) => return self.writer.verbatim(&node.value),
            "" => return self.writer.words(&node.value),
            "br" if keeps_space(id) => return self.writer.verbatim("\n"),
            "br" => return self.writer.line_break(),
            "button" if self.purpose == Purpose::Code => return,
            _ if page.embed(id).is_some() => Gap::Line,
            _ if node.is_table_cell() => Gap::None,
            "p" if node.has(flag::BLOCK) && !node.is_code => Gap::Paragraph,
            _ if node.has(flag::BLOCK) => Gap::Line,
            "button" | "input" | "select" | "textarea" if !node.is_code => Gap::Space,
            _ => Gap::None,
        };
        if self.purpose == Purpose::Value && page.follows_item(id) {
            self.writer.end_item();
        }
        self.writer.gap(gap);
        if self.purpose == Purpose::Page {
            self.writer.landmarks += &page.landmarks(id..id + 1);
        }
        if matches!(self.purpose, Purpose::Page | Purpose::Value) {
            ticks::write(page, id, &mut self.writer);
        }
        self.writer.verbatim(page.own_text(id).unwrap_or_default());
        // A line of code may show nothing but its number.
        if node.is_code
            && gap == Gap::Line
            && !node.has(flag::OUT_OF_FLOW)
            && node.rect.height > 4.0
            && node.rect.width > page.dom[node.parent].rect.width / 2.0
            && page.children(id).next().is_none()
        {
            self.writer.verbatim("\n");
        }
        self.children(id);
        self.writer.gap(gap);
    }

    fn children(&mut self, id: NodeId) {
        let (page, mut previous) = (self.page, None);
        for child in page.children(id) {
            let is_cell = |id: NodeId| page.dom[id].is_table_cell();
            match previous {
                Some(previous)
                    if is_cell(previous)
                        && page.dom[child].text().is_some_and(|text| text.trim().is_empty())
                        && !page.dom[child].is_code =>
                {
                    continue;
                }
                Some(_) if page.dom[child].is_code => {}
                _ if page.dom[child].starts_row() => self.writer.gap(Gap::Line),
                Some(previous) if is_cell(previous) => self.writer.put("\t"),
                _ => {}
            }
            self.writer.put(&"\t".repeat(page.dom[child].skipped_columns()));
            self.write(child);
            previous = Some(child);
        }
    }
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
