//! What a font's character codes mean, and how wide they are.

use std::collections::HashMap;

use hayro_cmap::{BfString, CMap};
use hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use pdf_encoding::{ForwardMap, MACROMAN, STANDARD, SYMBOL, WINANSI, ZDINGBAT, glyphname_to_unicode};

/// For a character whose width is unknown, in thousandths of the size.
const USUAL_WIDTH: f32 = 520.0;

pub struct Font {
    to_unicode: Option<CMap>,
    encoding: Encoding,
    /// The first code, the last code and their width, sorted.
    widths: Vec<(u32, u32, f32)>,
    default_width: f32,
    /// From the unit of the widths to the font size.
    scale: f32,
    pub is_fixed_pitch: bool,
}

enum Encoding {
    /// One byte for each character, with the glyph names that differ from a base encoding.
    Simple(&'static ForwardMap, HashMap<u32, String>),
    /// Two bytes for each character, which are UTF-16.
    Unicode,
    /// Two bytes for each character, which only `to_unicode` explains.
    Opaque,
}

impl Font {
    pub fn new(dict: &Dict) -> Self {
        /// Digits are of one width in any font, and Chinese characters too.
        const FEWEST: usize = 4;
        let mut font = Self::read(dict);
        let codes =
            font.widths.iter().filter(|(.., width)| *width > 0.0).flat_map(|(first, last, _)| *first..=*last);
        let codes: Vec<_> = codes.take(256).collect();
        let is_letter = |code: &&u32| font.text(**code).is_some_and(|it| it.starts_with(char::is_alphabetic));
        let pitch = codes.first().map_or(font.default_width * font.scale, |code| font.width(*code));
        font.is_fixed_pitch = (0.45..0.7).contains(&pitch)
            && codes.iter().all(|code| font.width(*code) == pitch)
            && (codes.iter().filter(is_letter).count() >= FEWEST
                || codes.is_empty() && font.code_length() == 2);
        font
    }

    fn read(font: &Dict) -> Self {
        let to_unicode =
            font.get::<Stream>("ToUnicode").and_then(|map| CMap::parse(&map.decoded().ok()?, |_| None));
        let scale = font.get::<Array>("FontMatrix").and_then(|matrix| matrix.iter().next()).unwrap_or(0.001);
        let Some(glyphs) = font.get::<Array>("DescendantFonts").and_then(|fonts| fonts.iter::<Dict>().next())
        else {
            let standard = || {
                (32, super::standard::widths(font.get::<Name>("BaseFont").as_ref().map_or("", Name::as_str)))
            };
            let stated =
                |widths: Array| (font.get::<u16>("FirstChar").unwrap_or(0).into(), widths.iter().collect());
            let (first, widths): (u32, Vec<f32>) = font.get("Widths").map_or_else(standard, stated);
            let widths = (first..).zip(widths).map(|(code, width)| (code, code, width)).collect();
            return Self {
                to_unicode,
                encoding: simple_encoding(font),
                widths,
                default_width: USUAL_WIDTH,
                scale,
                is_fixed_pitch: false,
            };
        };
        let is_unicode = |name: Name| name.as_str().contains("UCS2") || name.as_str().contains("UTF16");
        let (encoding, widths) = if font.get("Encoding").is_some_and(is_unicode) {
            (Encoding::Unicode, Vec::new())
        } else {
            (Encoding::Opaque, glyphs.get("W").map(|widths| glyph_widths(&widths)).unwrap_or_default())
        };
        Self {
            to_unicode,
            encoding,
            widths,
            default_width: glyphs.get("DW").unwrap_or(1000.0),
            scale,
            is_fixed_pitch: false,
        }
    }

    /// The bytes in one code.
    pub fn code_length(&self) -> usize {
        if matches!(self.encoding, Encoding::Simple(..)) { 1 } else { 2 }
    }

    /// As a share of the font size.
    pub fn width(&self, code: u32) -> f32 {
        let range = self.widths[..self.widths.partition_point(|(first, ..)| *first <= code)].last();
        range.filter(|(_, last, _)| code <= *last).map_or(self.default_width, |(.., width)| *width)
            * self.scale
    }

    pub fn text(&self, code: u32) -> Option<String> {
        match (self.to_unicode.as_ref().and_then(|map| map.lookup_bf_string(code)), &self.encoding) {
            (Some(BfString::Char('\0')), _) | (None, Encoding::Opaque) => None,
            (Some(BfString::Char(character)), _) => Some(character.into()),
            (Some(BfString::String(text)), _) => Some(text),
            (None, Encoding::Unicode) => char::from_u32(code).map(String::from),
            (None, Encoding::Simple(base, names)) => match names.get(&code) {
                Some(name) => glyph_text(name).or_else(|| bitmap_text(name, code)),
                None => base.get(u8::try_from(code).ok()?).map(String::from),
            },
        }
    }
}

fn simple_encoding(font: &Dict) -> Encoding {
    let custom = font.get::<Dict>("Encoding");
    let base = font
        .get::<Name>("Encoding")
        .or_else(|| custom.as_ref()?.get("BaseEncoding"))
        .or_else(|| font.get("BaseFont"));
    let base = match base.as_deref() {
        Some(b"WinAnsiEncoding") => &WINANSI,
        Some(b"MacRomanEncoding") => &MACROMAN,
        Some(b"Symbol") => &SYMBOL,
        Some(b"ZapfDingbats") => &ZDINGBAT,
        _ => &STANDARD,
    };
    let Some(differences) = custom.and_then(|custom| custom.get::<Array>("Differences")) else {
        return Encoding::Simple(base, built_in_names(font).unwrap_or_default());
    };
    let (mut names, mut code) = (HashMap::new(), 0_u32);
    for entry in differences.iter::<Object>() {
        if let Object::Name(name) = entry {
            names.insert(code, name.as_str().to_owned());
            code += 1;
        } else {
            code = entry.into_u8().unwrap_or(0).into();
        }
    }
    Encoding::Simple(base, names)
}

/// TeX's Type 1 fonts list their encoding in their own header, as `dup 12 /fi put`.
fn built_in_names(font: &Dict) -> Option<HashMap<u32, String>> {
    if font.contains_key("Encoding") {
        return None;
    }
    let program = font.get::<Dict>("FontDescriptor")?.get::<Stream>("FontFile")?.decoded().ok()?;
    let entry = |line: &[u8]| {
        let (code, name) =
            str::from_utf8(line).ok()?.strip_prefix("dup ")?.strip_suffix(" put")?.split_once('/')?;
        Some((code.trim().parse().ok()?, name.to_owned()))
    };
    Some(program.split(|byte| matches!(byte, b'\r' | b'\n')).filter_map(entry).collect())
}

/// Names such as `eacute`, `uni4E2D`, `f_i` and `a.sc`.
fn glyph_text(name: &str) -> Option<String> {
    let part_text = |part: &str| {
        let numbered = || char::from_u32(u32::from_str_radix(part.strip_prefix("uni")?, 16).ok()?);
        let named = glyphname_to_unicode(part).or_else(|| tex_symbol(part));
        named.map(String::from).or_else(|| numbered().map(String::from))
    };
    name.split('.').next()?.split('_').map(part_text).collect()
}

/// The names in TeX's fonts for mathematics that Adobe's list lacks.
fn tex_symbol(name: &str) -> Option<&'static str> {
    const SIZES: [&str; 6] = ["big", "Big", "bigg", "Bigg", "display", "text"];
    Some(match SIZES.iter().find_map(|size| name.strip_suffix(size)).unwrap_or(name) {
        "angbracketleft" => "⟨",
        "angbracketright" => "⟩",
        "bardbl" => "‖",
        "epsilon1" => "ε",
        "floorleft" => "⌊",
        "floorright" => "⌋",
        "ceilingleft" => "⌈",
        "ceilingright" => "⌉",
        "greatermuch" => "≫",
        "lessmuch" => "≪",
        "lscript" => "ℓ",
        "negationslash" => "\u{338}",
        "prime" => "′",
        plain => return glyphname_to_unicode(plain),
    })
}

/// TeX's bitmap fonts name each glyph by its code, which is ASCII but for the ligatures.
fn bitmap_text(name: &str, code: u32) -> Option<String> {
    const LIGATURES: [&str; 5] = ["ff", "fi", "fl", "ffi", "ffl"];
    match name.strip_prefix('a')?.parse::<u8>().ok().filter(|number| u32::from(*number) == code)? {
        code @ (11..=15 | 27..=31) => Some(LIGATURES[usize::from(code % 16 - 11)].into()),
        code => code.is_ascii_graphic().then(|| char::from(code).into()),
    }
}

/// Reads entries of the forms `first [width ...]` and `first last width`.
fn glyph_widths(list: &Array) -> Vec<(u32, u32, f32)> {
    let (mut widths, mut entries) = (Vec::new(), list.iter::<Object>());
    while let (Some(first), Some(second)) = (entries.next().and_then(Object::into_u16), entries.next()) {
        if let Object::Array(each) = second {
            widths.extend((first.into()..).zip(each.iter()).map(|(code, width)| (code, code, width)));
        } else if let (Some(last), Some(width)) =
            (second.into_u16(), entries.next().and_then(Object::into_f32))
        {
            widths.push((first.into(), last.into(), width));
        }
    }
    widths.sort_unstable_by_key(|(first, ..)| *first);
    widths
}
