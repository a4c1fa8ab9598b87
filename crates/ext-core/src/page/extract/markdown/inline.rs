//! Text, links, images, formulas and fields.

use url::Url;

use super::{Dialect, Markdown, code, heading_level};
use crate::page::dom::{Node, NodeId, flag};
use crate::page::extract::signs;
use crate::page::extract::writer::Gap;

impl Markdown<'_> {
    pub(super) fn text(&mut self, text: &str, keeps_lines: bool) {
        if !keeps_lines || self.one_line {
            return self.escaped(text);
        }
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.writer.line_break();
            }
            self.escaped(line);
        }
    }

    /// Escapes only what would change the structure around it, since each backslash costs a token.
    fn escaped(&mut self, text: &str) {
        let start = text.trim_start();
        let is_heading = start.starts_with('#') && start.trim_start_matches('#').starts_with(' ');
        let opens_block = is_heading || ["> ", "```", "~~~"].iter().any(|syntax| start.starts_with(syntax));
        if self.writer.is_marked("[") && text.contains(['[', ']', '\\']) {
            self.writer.words(&escape_brackets(text));
        } else if opens_block
            && self.dialect != Dialect::Cited
            && !self.one_line
            && self.writer.at_line_start()
        {
            self.writer.put("\\");
            self.writer.words(start);
        } else {
            self.writer.words(text);
        }
    }

    pub(super) fn marked(&mut self, id: NodeId, mark: &'static str) {
        // A mark around blocks would break a fence or a table.
        if self.dialect != Dialect::Full
            || self.writer.is_marked(mark)
            || self.page.children(id).any(|child| self.page.dom[child].has(flag::BLOCK))
        {
            return self.children(id);
        }
        self.writer.push_mark(mark, mark.into());
        self.children(id);
        self.writer.pop_mark();
    }

    pub(super) fn link(&mut self, id: NodeId) {
        let (page, href) = (self.page, self.page.dom[id].attribute("href").unwrap_or("#").trim());
        if href.starts_with('#')
            && page.mass[id].text == 1
            && matches!(page.line(id).as_str(), "#" | "¶" | "§" | "🔗")
        {
            return;
        }
        // A jump within the page leads to nothing new, but `#/` and `#!` are an application's routes.
        let is_jump = href.starts_with('#') && !href.starts_with("#/") && !href.starts_with("#!");
        let Some(address) = self.address(href).filter(|_| !is_jump && !self.is_in_link()) else {
            return self.children(id);
        };
        let heading =
            page.find(id, |inner| heading_level(&page.dom[inner]).is_some() && page.mass[inner].text > 0);
        match heading.filter(|heading| *heading != id && !self.one_line) {
            Some(heading) => {
                self.card = Some((heading, address));
                self.children(id);
            }
            None => self.linked(id, &address),
        }
    }

    pub(super) fn linked(&mut self, id: NodeId, address: &str) {
        let url = address.trim_matches(['<', '>']);
        let is_image = |inner| self.page.dom[inner].tag() == "img";
        if self.dialect == Dialect::Post
            && self.page.find(id, is_image).is_none()
            && (self.page.mass[id].text == 0 || self.page.line(id) == url)
        {
            return self.writer.put(url);
        }
        self.open_link(address);
        self.children(id);
        self.writer.pop_mark();
    }

    fn open_link(&mut self, address: &str) {
        let url = address.trim_matches(['<', '>']);
        match self.dialect {
            Dialect::Cited => {
                self.writer.push_mark(signs::LINK, format!("{}{url}{}", signs::ADDRESS, signs::END))
            }
            _ => self.writer.push_mark("[", format!("]({address})")),
        }
    }

    fn is_in_link(&self) -> bool {
        self.writer.is_marked("[") || self.writer.is_marked(signs::LINK)
    }

    /// An absolute address in the form that a link target needs.
    fn address(&self, reference: &str) -> Option<String> {
        let url = resolve(self.base, reference)?;
        let depth = url.as_str().bytes().try_fold(0_usize, |depth, byte| match byte {
            b'(' => Some(depth + 1),
            b')' => depth.checked_sub(1),
            b' ' => None,
            _ => Some(depth),
        });
        Some(if depth == Some(0) { url.into() } else { format!("<{url}>") })
    }

    pub(super) fn image(&mut self, id: NodeId, caption: Option<&str>) {
        const ICON: f32 = 33.0;
        const PICTURE: f32 = 150.0;
        let node = &self.page.dom[id];
        let label = caption.or(node.attribute("alt")).unwrap_or_default().trim();
        let size = node.rect.width.max(node.rect.height);
        if caption.is_none() && size > 0.0 && size < ICON {
            return self.children(id);
        }
        if label.is_empty() && (size < PICTURE || self.is_in_link() && self.dialect != Dialect::Post) {
            return;
        }
        match image_address(node, self.base).and_then(|url| self.address(url.as_str())) {
            Some(_) if self.dialect == Dialect::Cited => {
                self.writer.words(&format!("{}{label}{}", signs::IMAGE, signs::END));
            }
            Some(address) => self.writer.words(&format!("![{}]({address})", escape_brackets(label))),
            None if caption.is_none() => self.children(id),
            None => self.escaped(label),
        }
    }

    /// A picture with a plain caption becomes one image, labelled with the caption.
    pub(super) fn figure(&mut self, id: NodeId) {
        let page = self.page;
        let mut images = page.dom.subtree(id).filter(|id| page.is_shown(*id) && page.dom[*id].tag() == "img");
        let caption = page.find(id, |inner| page.dom[inner].tag() == "figcaption").map(|it| page.mass[it]);
        let is_plain =
            caption.is_some_and(|it| it.text == page.mass[id].text && it.text < 500 && it.link_share() < 0.3);
        match (images.next(), images.next()) {
            (Some(image), None) if is_plain && page.mass[id].text > 0 => {
                self.image(image, Some(&page.line(id)))
            }
            _ => self.children(id),
        }
    }

    pub(super) fn inline_code(&mut self, id: NodeId) {
        if self.page.mass[id].linked > 0 && !self.is_in_link() {
            return self.children(id);
        }
        let text = self.page.line(id);
        if !text.is_empty() {
            let ticks = "`".repeat(code::longest_backtick_run(&text) + 1);
            let pad = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
            self.writer.put(&format!("{ticks}{pad}{text}{pad}{ticks}"));
        }
    }

    /// A link to a video or a sound. One that a script streams has no address.
    pub(super) fn media(&mut self, id: NodeId) {
        /// A smaller object is an icon.
        const SMALLEST_FILE: f32 = 100.0;
        let node = &self.page.dom[id];
        if node.attribute(":backdrop").is_some() || self.is_in_link() {
            return;
        }
        let kind = match node.tag() {
            "video" => "Video",
            "audio" => "Audio",
            _ if node.rect.width.min(node.rect.height) < SMALLEST_FILE => return,
            _ => "Embedded file",
        };
        let source = node.attribute(":source").or(node.attribute("src"));
        self.gap(Gap::Space);
        match source.and_then(|source| self.address(source)) {
            Some(address) => {
                self.open_link(&address);
                self.writer.put(kind);
                self.writer.pop_mark();
            }
            None => self.writer.put(&format!("[{kind}]")),
        }
        self.gap(Gap::Space);
    }
}

/// An absolute address, if it leads anywhere outside the page.
pub fn resolve(base: Option<&Url>, reference: &str) -> Option<Url> {
    let url = Url::options().base_url(base).parse(reference).ok()?;
    (!matches!(url.scheme(), "javascript" | "vbscript" | "data" | "blob" | "about")).then_some(url)
}

/// An image's own address. One that loads lazily has a placeholder in `src`.
pub fn image_address(image: &Node, base: Option<&Url>) -> Option<Url> {
    const SOURCES: &str =
        "data-src data-original data-lazy-src data-actualsrc data-srcset data-lazy-srcset src srcset :srcset";
    SOURCES.split(' ').find_map(|name| {
        let value = image.attribute(name)?.trim();
        let source = if name.ends_with("srcset") { largest(value)? } else { value };
        resolve(base, source).filter(|_| !source.is_empty())
    })
}

/// The largest candidate of a `srcset`. An address may hold commas, but not end in one.
fn largest(srcset: &str) -> Option<&str> {
    let (mut rest, mut best) = (srcset, None);
    while let Some(source) = rest.split_whitespace().next() {
        let after = &rest.trim_start()[source.len()..];
        let (size, next) =
            if source.ends_with(',') { ("", after) } else { after.split_once(',').unwrap_or((after, "")) };
        let size = size.trim().trim_end_matches(['w', 'x']).parse().unwrap_or(1.0_f32);
        if best.is_none_or(|(_, most)| size > most) {
            best = Some((source.trim_end_matches(','), size));
        }
        rest = next;
    }
    best.map(|(source, _)| source)
}

fn escape_brackets(text: &str) -> String {
    text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
}
