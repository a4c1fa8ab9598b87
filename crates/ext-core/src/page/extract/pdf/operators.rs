//! Follows the operators of a content stream that place text.

use std::collections::HashMap;
use std::rc::Rc;

use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{Dict, Name, Object, Stream};
use hayro_syntax::page::{Page, Resources};

use super::brush::Brush;
use super::font::Font;
use super::ground::{Grounds, Ink};
use super::layers::Layers;
use super::layout::{Glyph, Layout, Matrix};
use super::{fields, table};

/// Forms can draw each other, so both the depth and the bytes of content read are limited.
const MAX_FORM_DEPTH: usize = 12;
const MAX_CONTENT_BYTES: usize = 256 << 20;
/// Opening a form costs about as much as reading this many bytes.
const FORM_COST: usize = 256;
/// A page's glyphs are held until all of it is painted, and no page shows so many.
const MAX_GLYPHS: usize = 500_000;

/// What `q` saves and `Q` restores.
#[derive(Clone, Default)]
struct State {
    transform: Matrix,
    font: Option<Rc<Font>>,
    size: f32,
    character_spacing: f32,
    word_spacing: f32,
    /// Horizontal scaling, less one.
    stretch: f32,
    leading: f32,
    rise: f32,
    brush: Brush,
    mode: u8,
}

#[derive(Default)]
pub struct Reader {
    /// The number of glyphs with no known text.
    pub unmapped: usize,
    /// The number of glyphs that nobody can see.
    pub hidden: usize,
    pub damaged: bool,
    bytes_read: usize,
    /// Keyed by the source text of the font's dictionary.
    fonts: HashMap<Vec<u8>, Rc<Font>>,
    layers: Layers,
    glyphs: Vec<(Glyph, Ink)>,
    grounds: Grounds,
    state: State,
    line_start: Matrix,
    cursor: Matrix,
    /// The open marked spans.
    depth: usize,
    /// The depth of a span with `ActualText`, and that text until its first glyph takes it.
    replacement: Option<(usize, String)>,
    /// The depth of a span on a layer that is off.
    unlit: Option<usize>,
}

impl Reader {
    pub fn new(layers: Layers) -> Self {
        Self { layers, ..Self::default() }
    }

    pub fn page(&mut self, page: &Page) -> String {
        (self.state, self.depth, self.replacement, self.unlit) = Default::default();
        self.grounds = Grounds::of(page);
        match page.page_stream() {
            Some(content) => self.run(content, page.resources(), 0),
            None => self.damaged |= page.raw().contains_key("Contents"),
        }
        let mut shown = Vec::new();
        for (glyph, ink) in self.glyphs.drain(..) {
            match self.grounds.shows(&glyph, &ink) {
                true => shown.push(glyph),
                false => self.hidden += usize::from(glyph.text != " "),
            }
        }
        self.grounds.strike(&mut shown);
        let mut layout = Layout::default();
        shown.iter().for_each(|glyph| layout.glyph(glyph));
        let mut rows = layout.finish();
        fields::add(page, &mut rows);
        table::text(&rows)
    }

    pub fn is_exhausted(&self) -> bool {
        self.bytes_read > MAX_CONTENT_BYTES
    }

    fn run(&mut self, content: &[u8], resources: &Resources, nesting: usize) {
        self.bytes_read += content.len() + FORM_COST;
        let (mut instructions, mut saved) = (UntypedIter::new(content), Vec::new());
        while let Some(instruction) = instructions.next().filter(|_| !self.is_exhausted()) {
            let operands: Vec<&Object> = instruction.operands().collect();
            match (&**instruction.operator, operands.as_slice()) {
                (b"q", _) => saved.push(self.state.clone()),
                (b"Q", _) => self.state = saved.pop().unwrap_or_else(|| self.state.clone()),
                (b"Tf", [Object::Name(name), Object::Number(size)]) => {
                    self.state.font = resources.get_font(name).map(|font| self.font(&font));
                    self.state.size = size.as_f32();
                }
                (b"Do", [Object::Name(name)]) if nesting < MAX_FORM_DEPTH => {
                    if let Some(form) = resources.get_x_object(name) {
                        self.form(&form, resources, nesting);
                    }
                }
                (b"gs", [Object::Name(name)]) => {
                    resources
                        .get_ext_g_state(name)
                        .iter()
                        .for_each(|settings| self.state.brush.adopt(settings));
                }
                (b"BDC", [_, Object::Name(name)]) => {
                    let properties = resources.properties.get::<Dict>(name);
                    self.open_span(None);
                    if properties.is_some_and(|layer| self.layers.hide(&layer)) {
                        self.unlit.get_or_insert(self.depth);
                    }
                }
                (b"BMC" | b"BDC", _) => self.open_span(operands.last().copied()),
                (b"EMC", _) => {
                    self.replacement.take_if(|(depth, _)| *depth == self.depth);
                    self.unlit.take_if(|depth| *depth == self.depth);
                    self.depth = self.depth.saturating_sub(1);
                }
                (operator, _) => self.text_operator(operator, &operands),
            }
        }
    }

    fn text_operator(&mut self, operator: &[u8], operands: &[&Object]) {
        let numbers: Vec<f32> = operands.iter().map_while(|operand| number(operand)).collect();
        if self.unlit.is_none() {
            self.grounds.follow(operator, &numbers, self.state.transform, &mut self.state.brush);
        }
        match (operator, numbers.as_slice()) {
            (b"g" | b"rg" | b"k" | b"cs" | b"sc" | b"scn", colour) => self.state.brush.dip(operator, colour),
            (b"Tr", &[mode]) => self.state.mode = mode as u8,
            (b"Ts", &[rise]) => self.state.rise = rise,
            (b"cm", &[a, b, c, d, e, f]) => {
                self.state.transform = Matrix([a, b, c, d, e, f]).then(self.state.transform)
            }
            (b"BT", _) => self.start_line(Matrix::default()),
            (b"Tm", &[a, b, c, d, e, f]) => self.start_line(Matrix([a, b, c, d, e, f])),
            (b"Td", &[x, y]) => self.move_line(x, y),
            (b"TD", &[x, y]) => {
                self.state.leading = -y;
                self.move_line(x, y);
            }
            (b"T*" | b"'", _) => self.move_line(0.0, -self.state.leading),
            (b"\"", &[word, character]) => {
                (self.state.word_spacing, self.state.character_spacing) = (word, character);
                self.move_line(0.0, -self.state.leading);
            }
            (b"Tc", &[spacing]) => self.state.character_spacing = spacing,
            (b"Tw", &[spacing]) => self.state.word_spacing = spacing,
            (b"Tz", &[percent]) => self.state.stretch = percent / 100.0 - 1.0,
            (b"TL", &[leading]) => self.state.leading = leading,
            _ => {}
        }
        match (operator, operands.last()) {
            (b"Tj" | b"'" | b"\"", Some(string)) => self.show(string),
            (b"TJ", Some(Object::Array(parts))) => parts.iter::<Object>().for_each(|part| self.show(&part)),
            _ => {}
        }
    }

    fn start_line(&mut self, start: Matrix) {
        (self.line_start, self.cursor) = (start, start);
    }

    fn move_line(&mut self, x: f32, y: f32) {
        self.start_line(Matrix::shift(x, y).then(self.line_start));
    }

    fn advance(&mut self, distance: f32) {
        self.cursor = Matrix::shift(distance * (1.0 + self.state.stretch), 0.0).then(self.cursor);
    }

    /// Draws a string, or moves back by a number.
    fn show(&mut self, part: &Object) {
        let State { size, stretch, character_spacing, word_spacing, rise, transform, brush, mode, .. } =
            self.state;
        let Object::String(string) = part else {
            return self.advance(-number(part).unwrap_or(0.0) / 1000.0 * size);
        };
        let Some(font) = self.state.font.clone() else {
            self.damaged = true;
            return;
        };
        for bytes in string.as_bytes().chunks(font.code_length()) {
            let code = bytes.iter().fold(0, |code, byte| code << 8 | u32::from(*byte));
            let text =
                self.replacement.as_mut().map(|(_, text)| std::mem::take(text)).or_else(|| font.text(code));
            self.unmapped += usize::from(text.is_none());
            let place =
                Matrix([size * (1.0 + stretch), 0.0, 0.0, size, 0.0, rise]).then(self.cursor).then(transform);
            // Slight spacing tracks the letters of a word, but some writers space whole words with it.
            let tracking = (character_spacing / size).min(0.1);
            let (text, width) = (text.unwrap_or_default(), font.width(code) + tracking);
            if self.unlit.is_some() {
                self.hidden += usize::from(text != " ");
            } else if self.glyphs.len() < MAX_GLYPHS {
                let ink = Ink { brush, mode, order: self.grounds.order() };
                self.glyphs.push((Glyph { text, place, width, is_fixed_pitch: font.is_fixed_pitch }, ink));
            } else {
                self.bytes_read += MAX_CONTENT_BYTES * usize::from(!self.is_exhausted());
            }
            self.advance(
                font.width(code) * size + character_spacing + if bytes == b" " { word_spacing } else { 0.0 },
            );
        }
    }

    /// Chromium spells out ligatures and glyphs that several characters share in `ActualText`.
    fn open_span(&mut self, properties: Option<&Object>) {
        self.depth += 1;
        if let Some(Object::Dict(properties)) = properties
            && let Some(Object::String(text)) = properties.get("ActualText")
        {
            self.replacement.get_or_insert((self.depth, super::text_string(text.as_bytes())));
        }
    }

    fn font(&mut self, font: &Dict) -> Rc<Font> {
        self.fonts.entry(font.data().to_vec()).or_insert_with(|| Rc::new(Font::new(font))).clone()
    }

    fn form(&mut self, form: &Stream, resources: &Resources, nesting: usize) {
        if form.dict().get::<Name>("Subtype").as_deref() != Some(b"Form") {
            return self.text_operator(b"BI", &[]);
        }
        let Ok(content) = form.decoded() else {
            self.damaged = true;
            return;
        };
        let (outer, unlit) = (self.state.clone(), self.unlit);
        if form.dict().get("OC").is_some_and(|layer| self.layers.hide(&layer)) {
            self.unlit = Some(0);
        }
        self.state.brush.is_loose = true;
        self.state.transform =
            form.dict().get("Matrix").map(Matrix).unwrap_or_default().then(outer.transform);
        match form.dict().get("Resources") {
            Some(own) => self.run(&content, &Resources::new(own), nesting + 1),
            None => self.run(&content, resources, nesting + 1),
        }
        (self.state, self.unlit) = (outer, unlit);
    }
}

fn number(object: &Object) -> Option<f32> {
    if let Object::Number(number) = object { Some(number.as_f32()) } else { None }
}
