//! Turns slots into columns, and names each from what the page says of it.

use super::Part;
use super::columns::{Slot, is_label};

/// Words in class names that are about looks. A class that begins with one names no field.
const LOOKS: &str = "bg block bold border btn center col css cursor d dark flex float font fs fw gap grid has hidden \
    inline is items justify large leading left light line max mb md min ml mr mt muted mx my overflow pb pl pr pt px \
    py relative right rounded row sc shadow sm small space text tracking truncate underline uppercase whitespace";
/// Words that name a box, and not what it holds.
const BOXES: &str = "body box card container content inner item link main value wrap wrapper";

type Column = (String, Vec<String>);

pub fn columns(root: &Slot, rows: usize) -> Vec<Column> {
    let mut namer = Namer { rows, columns: Vec::new(), label: None };
    namer.visit(root, None, true);
    namer.columns
}

struct Namer {
    rows: usize,
    columns: Vec<Column>,
    /// The words, such as `Price:`, that stand before the next value in every row.
    label: Option<String>,
}

impl Namer {
    fn visit(&mut self, slot: &Slot, inherited: Option<String>, is_root: bool) {
        let model = slot.model();
        let own = if is_root { None } else { name_of(slot) };
        let name = own.or(inherited);
        let texts = self.values(slot, |part| part.text.clone());
        let links = self.values(slot, |part| part.links.join(" "));
        let is_constant = slot.parts.iter().all(|(_, part)| part.text == model.text);
        let has_text = texts.iter().any(|text| !text.is_empty());
        let mut owner = None;
        if has_text && is_constant && is_label(model) && model.name.is_none() {
            self.label = Some(model.text.trim_end_matches([':', '：', ' ']).into());
        } else if has_text && is_constant && model.kind == "button" && self.rows > 1 {
            // "Add to cart" says nothing about its row.
        } else if has_text
            || model.name.as_ref().is_some_and(|name| *name != model.kind && model.parts.is_empty())
        {
            let guess = self.guess(&texts, &links);
            let name = self.label.take().or(name.clone()).unwrap_or(guess.into());
            owner = Some(self.push(name, texts));
        }
        let is_known = self.columns.iter().any(|(_, values)| *values == links);
        if links.iter().any(|link| !link.is_empty()) && (model.name.is_some() || !is_known) {
            let owner = owner.filter(|owner| owner != "title" || self.has("url"));
            self.push(owner.map_or("url".into(), |owner| format!("{owner}_url")), links);
        }
        let values = slot.slots.iter().filter(|inner| !is_label(inner.model())).count();
        for inner in &slot.slots {
            self.visit(inner, name.clone().filter(|_| values == 1), false);
        }
    }

    fn values(&self, slot: &Slot, value: impl Fn(&Part) -> String) -> Vec<String> {
        let mut values = vec![String::new(); self.rows];
        slot.parts.iter().for_each(|(row, part)| values[*row] = value(part));
        values
    }

    fn has(&self, name: &str) -> bool {
        self.columns.iter().any(|(known, _)| known == name)
    }

    fn push(&mut self, name: String, values: Vec<String>) -> String {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let free =
            [name.clone()].into_iter().chain(numbered).find(|name| !self.has(name)).unwrap_or_default();
        self.columns.push((free.clone(), values));
        free
    }

    fn guess(&self, texts: &[String], links: &[String]) -> &'static str {
        let is_price = |text: &String| text.len() < 24 && text.contains(['$', '€', '£', '¥', '￥', '₹', '₩']);
        if texts.iter().filter(|text| !text.is_empty()).all(is_price) {
            "price"
        } else if !self.has("title") && links.iter().any(|link| !link.is_empty()) {
            "title"
        } else {
            "text"
        }
    }
}

fn name_of(slot: &Slot) -> Option<String> {
    let part = slot.model();
    let is_common = |class: &&String| {
        slot.parts.iter().filter(|(_, other)| other.classes.contains(class)).count() * 2 > slot.parts.len()
    };
    let by_kind = match part.kind.as_str() {
        "h" => Some("title"),
        "time" => Some("date"),
        "img" => Some("image"),
        _ => None,
    };
    part.name
        .clone()
        .or(by_kind.map(String::from))
        .or_else(|| part.classes.iter().filter(is_common).find_map(|class| word_of(class)))
}

/// `price` from `product-card__price`, and nothing from `text-sm` or a generated name.
fn word_of(class: &str) -> Option<String> {
    let class = class.split("--").next()?;
    let is_in = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
    let words: Vec<&str> = class.rsplit("__").next()?.split(['-', '_']).collect();
    let is_word = |word: &&str| {
        word.len() > 1
            && word.bytes().all(|c| c.is_ascii_lowercase())
            && word.contains(['a', 'e', 'i', 'o', 'u', 'y'])
    };
    if !words.iter().all(is_word) || words.len() > 1 && is_in(LOOKS, words[0]) {
        return None;
    }
    let words: Vec<&str> =
        words.into_iter().filter(|word| !is_in(BOXES, word) && !is_in(LOOKS, word)).collect();
    (!words.is_empty()).then(|| words.join("_"))
}
