//! Puts a formula's TeX in place of its drawing. Where the page states none, it is written from the
//! MathML, or from the boxes that MathJax or KaTeX has drawn.

use super::{Edits, Place, generated};
use crate::base::text::one_line;
use crate::page::dom::{Dom, Node, NodeId, Part, flag};

/// The elements that arrange their children. Any other is the row of what it holds.
const LAYOUTS: [&str; 16] = [
    "mfrac",
    "msqrt",
    "mroot",
    "msup",
    "msub",
    "msubsup",
    "mover",
    "munder",
    "munderover",
    "mmultiscripts",
    "mtable",
    "mtr",
    "mlabeledtr",
    "mtd",
    "mfenced",
    "mphantom",
];
const TOKENS: [&str; 12] = [
    "mi",
    "mn",
    "mo",
    "ms",
    "mtext",
    "mrow",
    "mstyle",
    "mspace",
    "mpadded",
    "menclose",
    "texatom",
    "inferredmrow",
];
const ACCENTS: [(&str, &str); 6] = [
    ("¯ˉ‾―_\u{304}\u{305}", "bar"),
    ("^ˆ\u{302}", "hat"),
    ("→\u{20d7}", "vec"),
    ("~˜\u{303}", "tilde"),
    ("˙.\u{307}", "dot"),
    ("¨\u{308}", "ddot"),
];

pub fn spell(dom: &mut Dom, edits: &mut Edits) {
    let mut id = 0;
    while id < dom.nodes.len() {
        let Some(stated) = dom.nodes[id].take_attribute(":formula") else {
            id += 1;
            continue;
        };
        let source = one_line(&if stated.is_empty() { written(dom, id) } else { stated });
        if !source.is_empty() {
            let fence = if dom[id].has(flag::BLOCK) { "$$" } else { "$" };
            // A formula's own box may be empty, with all of it drawn outside.
            edits.add(dom, Place::First, id, format!("{fence}{source}{fence}")).seen = dom[id].seen;
            edits.emptied.push(id);
            dom.nodes[id].part = Part::Formula;
        }
        id = dom[id].end;
    }
}

fn written(dom: &Dom, id: NodeId) -> String {
    let root = dom.subtree(id).find(|inner| dom[*inner].tag() == "math").unwrap_or(id);
    // A library's MathML is for screen readers, and none of it shows.
    Formula { dom, shown_only: dom[root].seen }.row(root)
}

struct Formula<'a> {
    dom: &'a Dom,
    shown_only: bool,
}

/// The MathML element that a node is, or that MathJax has drawn as it.
fn kind(node: &Node) -> Option<&'static str> {
    let name = node.attribute("data-mml-node").unwrap_or(node.tag().trim_start_matches("mjx-"));
    LAYOUTS.into_iter().chain(TOKENS).find(|known| known.eq_ignore_ascii_case(name))
}

impl Formula<'_> {
    fn row(&self, id: NodeId) -> String {
        let is_token =
            matches!(kind(&self.dom[id]), Some("mn" | "mi" | "mtext")) || self.dom[id].tag() == "span";
        self.dom.children(id).map(|child| self.node(child)).fold(String::new(), |row, next| {
            // Two numbers in a row are a product or a list, and not one number.
            let meet =
                row.ends_with(|c: char| c.is_ascii_digit()) && next.starts_with(|c: char| c.is_ascii_digit());
            let ends_in_script = row.chars().nth_back(1).is_some_and(|sign| matches!(sign, '^' | '_'));
            row + if meet && (!is_token || ends_in_script) { " " } else { "" } + &next
        })
    }

    fn node(&self, id: NodeId) -> String {
        let node = &self.dom[id];
        let is_hidden = node.has(flag::UNSEEN | flag::TRANSPARENT | flag::CONCEALED);
        if is_hidden && self.shown_only || node.tag().starts_with("annotation") {
            return String::new();
        }
        let glyph =
            node.attribute("data-c").and_then(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?));
        let generated = || Some(generated::words(node.attribute(":before")?.split_once(' ')?.1));
        if let Some(text) = node.text().map(String::from).or(glyph.map(String::from)).or_else(generated) {
            return text.trim_ascii().chars().filter_map(plain).collect();
        }
        match kind(node) {
            Some(kind) if LAYOUTS.contains(&kind) => self.layout(id, kind),
            Some("mtext" | "ms") => Some(self.row(id))
                .filter(|text| !text.trim().is_empty())
                .map_or(" ".into(), |text| format!("\\text{{{text}}}")),
            Some("mi") => Some(self.row(id))
                .map(|name| if name.chars().count() > 1 { format!(" {name} ") } else { name })
                .unwrap_or_default(),
            _ => self.katex(id).unwrap_or_else(|| self.row(id)),
        }
    }

    /// The outermost nodes below one that pass a test.
    fn outermost(&self, id: NodeId, test: impl Fn(&Node) -> bool) -> Vec<NodeId> {
        let mut end = 0;
        let starts =
            |inner: &NodeId| *inner >= end && test(&self.dom[*inner]) && (end = self.dom[*inner].end, true).1;
        self.dom.subtree(id).skip(1).filter(starts).collect()
    }

    /// An element's arguments, in the order of MathML. MathJax draws them in an order of its own.
    fn arguments(&self, id: NodeId, kind_of_layout: &str) -> Vec<NodeId> {
        let dom = self.dom;
        if dom[id].tag() == kind_of_layout {
            return dom.children(id).filter(|child| !dom[*child].has(flag::TEXT)).collect();
        }
        let mut parts = self.outermost(id, |node| kind(node).is_some());
        let is_surd = |part: &NodeId| dom[dom[*part].parent].tag() == "mjx-surd" || self.node(*part) == "√";
        if matches!(kind_of_layout, "msqrt" | "mroot") {
            parts.retain(|part| !is_surd(part));
        }
        let middle = |part: &NodeId| dom[*part].rect.y + dom[*part].rect.height / 2.0;
        let is_html = dom[id].tag().starts_with("mjx-");
        match (kind_of_layout, &mut parts[..]) {
            ("msubsup", [_, scripts @ ..]) => scripts.sort_by(|a, b| middle(b).total_cmp(&middle(a))),
            ("mroot" | "mover" | "munderover", parts @ [_, _, ..])
                if is_html && middle(&parts[0]) < middle(&parts[1]) =>
            {
                parts.rotate_left(1);
            }
            _ => {}
        }
        parts
    }

    fn layout(&self, id: NodeId, kind: &str) -> String {
        let (node, ids) = (&self.dom[id], self.arguments(id, kind));
        let parts: Vec<String> = ids.iter().map(|part| self.node(*part).trim().to_owned()).collect();
        match (kind, &parts[..]) {
            ("mphantom", _) => String::new(),
            ("menclose", _) if node.attribute("notation").is_some_and(|it| it.contains("strike")) => {
                format!("\\cancel{{{}}}", parts.concat())
            }
            ("mfrac", [top, bottom])
                if node
                    .attribute("linethickness")
                    .is_some_and(|it| it.trim_end_matches(char::is_alphabetic) == "0") =>
            {
                format!("{{{top} \\atop {bottom}}}")
            }
            ("mfrac", [top, bottom]) => format!("\\frac{{{top}}}{{{bottom}}}"),
            ("msqrt", _) => format!("\\sqrt{{{}}}", parts.concat()),
            ("mroot", [base, index]) => format!("\\sqrt[{index}]{{{base}}}"),
            ("mover", [base, high]) => accented(base, high).unwrap_or_else(|| scripted(base, "", high)),
            ("msup", [base, high]) => scripted(base, "", high),
            ("msub" | "munder", [base, low]) => scripted(base, low, ""),
            ("msubsup" | "munderover", [base, low, high]) => scripted(base, low, high),
            // MathJax draws the base and the lower limit as an `munder` of their own.
            ("munderover", [lower, high]) => lower.to_owned() + &scripted("", "", high),
            ("mmultiscripts", [base, ..]) if node.tag() == kind => {
                let split = ids
                    .iter()
                    .position(|part| self.dom[*part].tag() == "mprescripts")
                    .unwrap_or(ids.len())
                    .max(1);
                let pairs = |scripts: &[String]| -> String {
                    scripts.chunks_exact(2).map(|pair| scripted("{}", &pair[0], &pair[1])).collect()
                };
                pairs(parts.get(split + 1..).unwrap_or_default()) + base + &pairs(&parts[1..split])
            }
            ("mtable", _) => format!("\\begin{{matrix}}{}\\end{{matrix}}", parts.join(" \\\\ ")),
            ("mtr" | "mlabeledtr", _) => parts.join(" & "),
            ("mfenced", _) if node.tag() == kind => {
                let [open, close, joint] = [("open", "("), ("close", ")"), ("separators", ",")]
                    .map(|(name, usual)| node.attribute(name).unwrap_or(usual));
                format!("{open}{}{close}", parts.join(crate::base::text::cut(joint, 1)))
            }
            _ => self.row(id),
        }
    }

    /// KaTeX without its MathML stacks the parts of a layout from the bottom up.
    fn katex(&self, id: NodeId) -> Option<String> {
        let dom = self.dom;
        let kind = dom[id].classes().map(|class| class.trim_start_matches("katex-")).find(|class| {
            matches!(*class, "mfrac" | "msupsub" | "sqrt" | "op-limits" | "mtable" | "accent" | "overline")
        })?;
        let is = |name: &'static str| move |node: &Node| node.classes().any(|class| class == name);
        let stack = |list: NodeId| {
            dom.children(list)
                .map(|row| self.node(row).trim().to_owned())
                .filter(|row| !row.is_empty())
                .collect()
        };
        let stacks: Vec<Vec<String>> = self
            .outermost(id, is("vlist"))
            .into_iter()
            .map(stack)
            .filter(|rows: &Vec<_>| !rows.is_empty())
            .collect();
        let is_lowered =
            || self.outermost(id, is("vlist-t")).first().is_some_and(|list| is("vlist-t2")(&dom[*list]));
        let rows: Vec<&str> = stacks.iter().flatten().map(String::as_str).collect();
        Some(match (kind, &rows[..]) {
            ("mfrac", [bottom, top]) => format!("\\frac{{{top}}}{{{bottom}}}"),
            ("sqrt", [base]) => format!("\\sqrt{{{base}}}"),
            ("sqrt", [index, base]) => format!("\\sqrt[{index}]{{{base}}}"),
            ("msupsub", [low, high]) => scripted("", low, high),
            ("msupsub", [low]) if is_lowered() => scripted("", low, ""),
            ("msupsub", [high]) => scripted("", "", high),
            ("accent", [base, sign]) => accented(base, sign)?,
            ("accent", [base]) => format!("\\vec{{{base}}}"),
            ("overline", [base]) => format!("\\bar{{{base}}}"),
            ("op-limits", [low, base, high]) => scripted(base, low, high),
            ("op-limits", [low, base]) if is_lowered() => scripted(base, low, ""),
            ("mtable", [_, ..]) => {
                let row = |at: usize| {
                    stacks
                        .iter()
                        .map(|column| column.get(at).map_or("", String::as_str))
                        .collect::<Vec<_>>()
                        .join(" & ")
                };
                let rows: Vec<_> = (0..stacks.iter().map(Vec::len).max()?).map(row).collect();
                format!("\\begin{{matrix}}{}\\end{{matrix}}", rows.join(" \\\\ "))
            }
            _ => return None,
        })
    }
}

fn accented(base: &str, sign: &str) -> Option<String> {
    let (_, name) = ACCENTS.iter().find(|(signs, _)| sign.chars().count() == 1 && signs.contains(sign))?;
    Some(format!("\\{name}{{{base}}}"))
}

fn scripted(base: &str, low: &str, high: &str) -> String {
    let is_atom = base.chars().all(char::is_alphanumeric)
        || base.chars().count() == 1
        || base.ends_with([')', ']', '|'])
        || base == "{}";
    let script = |sign: char, text: &str| match text.chars().count() {
        0 => String::new(),
        1 => format!("{sign}{text}"),
        _ => format!("{sign}{{{text}}}"),
    };
    format!(
        "{}{}{}",
        if is_atom { base.into() } else { format!("{{{base}}}") },
        script('_', low),
        script('^', high)
    )
}

/// Italic letters have code points of their own, and some operators are not drawn.
fn plain(character: char) -> Option<char> {
    let from =
        |first: char, plain: char| char::from_u32(u32::from(plain) + u32::from(character) - u32::from(first));
    match character {
        '\u{2061}'..='\u{2064}' | '\u{200b}' => None,
        '𝐴'..='𝑍' => from('𝐴', 'A'),
        '𝑎'..='𝑧' => from('𝑎', 'a'),
        '𝛼'..='𝜔' => from('𝛼', 'α'),
        'ℎ' => Some('h'),
        _ => Some(character),
    }
}
