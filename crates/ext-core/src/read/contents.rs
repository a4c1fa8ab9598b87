//! A text with its headings and anchors: its outline, and the section that a name means.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::Serialize;

use super::find::Folded;
use crate::base::text::shorten;
use crate::page::extract::Landmark;
use crate::{Error, Kind, Result};

const OUTLINE_ENTRIES: usize = 30;
const HEADING_CHARS: usize = 60;

pub struct Contents {
    text: String,
    /// Each with the byte at which its line begins.
    landmarks: Vec<(usize, Landmark)>,
    body: usize,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Markdown,
    /// Plain text with a line for each paragraph.
    Lines,
    /// A paragraph takes several lines, as in a PDF or a text file.
    Wrapped,
}

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct OutlineEntry {
    pub heading: String,
    pub offset: usize,
}

impl Contents {
    /// The `landmarks` count lines from the byte `body`, where the header ends.
    pub fn new(text: String, body: usize, landmarks: Vec<Landmark>, form: Form) -> Self {
        let starts: Vec<usize> =
            [0].into_iter().chain(text[body..].match_indices('\n').map(|(at, _)| at + 1)).collect();
        let placed = landmarks.into_iter().filter_map(|mark| Some((body + starts.get(mark.line)?, mark)));
        Self { landmarks: placed.collect(), text, body, form }
    }

    #[cfg(test)]
    pub fn of_markdown(text: String) -> Self {
        let mark = |(line, text): (usize, &str)| {
            let (signs, name) = text.split_once(' ').filter(|(signs, _)| signs.starts_with(['#', '@']))?;
            Some(Landmark { line, level: (signs != "@").then_some(signs.len()), name: name.into() })
        };
        Self::new(text.clone(), 0, text.lines().enumerate().filter_map(mark).collect(), Form::Markdown)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn body(&self) -> Range<usize> {
        self.body..self.text.len()
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// Offsets in replies count characters.
    pub fn offset(&self, byte: usize) -> usize {
        self.text[..byte].chars().count()
    }

    fn headings(&self) -> impl DoubleEndedIterator<Item = (usize, usize, &str)> + Clone {
        self.landmarks.iter().filter_map(|(at, mark)| Some((*at, mark.level?, mark.name.as_str())))
    }

    /// The headings above a place, such as `Fees > Winter`.
    pub fn path_to(&self, byte: usize) -> String {
        let mut level = usize::MAX;
        let above = self.headings().rev().filter(|(at, its_level, _)| {
            let encloses = *at <= byte && *its_level < level;
            level = if encloses { *its_level } else { level };
            encloses
        });
        let mut path: Vec<String> = above.map(|(_, _, name)| shorten(name, HEADING_CHARS * 2)).collect();
        path.reverse();
        path.join(" > ")
    }

    /// As many levels of headings as fit. Of too many top headings it gives every nth.
    pub fn outline(&self) -> Vec<OutlineEntry> {
        let down_to = |deepest: usize| self.headings().filter(move |(_, level, _)| *level <= deepest);
        let fitting =
            (1..=6).take_while(|level| down_to(*level).count() <= OUTLINE_ENTRIES).last().unwrap_or(1);
        let deepest = (fitting..6).find(|level| down_to(*level).count() > 2).unwrap_or(6);
        let step = down_to(deepest).count().div_ceil(OUTLINE_ENTRIES).max(1);
        let entry = |(at, level, name): (usize, usize, &str)| OutlineEntry {
            heading: format!("{} {}", "#".repeat(level), shorten(name, HEADING_CHARS)),
            offset: self.offset(at),
        };
        down_to(deepest).step_by(step).map(entry).collect()
    }

    /// Where the anchor of an address's fragment stands.
    pub fn anchor(&self, fragment: &str) -> Option<usize> {
        let name = percent_decode_str(fragment).decode_utf8_lossy();
        // Sites that show their users' Markdown keep its anchors apart from their own in this way.
        let names = [fragment, &name, &format!("user-content-{name}")].map(str::to_owned);
        let anchors = || self.landmarks.iter().filter(|(_, mark)| mark.level.is_none());
        let exact = anchors().find(|(_, mark)| names.contains(&mark.name));
        exact.or_else(|| anchors().find(|(_, mark)| mark.name.eq_ignore_ascii_case(&name))).map(|(at, _)| *at)
    }

    /// The section of a heading, a path of headings or an anchor, with its subsections.
    pub fn section(&self, name: &str) -> Result<Range<usize>> {
        let name = name.trim();
        let wanted = comparable(name);
        let anchor = self.anchor(name.trim_start_matches('#'));
        let matching = |test: &dyn Fn(usize, &str) -> bool| -> Vec<usize> {
            self.headings().filter(|(at, _, name)| test(*at, &comparable(name))).map(|(at, ..)| at).collect()
        };
        let tries: [&dyn Fn() -> Vec<usize>; 7] = [
            &|| anchor.filter(|_| name.starts_with('#')).into_iter().collect(),
            &|| matching(&|_, heading| heading == wanted),
            &|| anchor.into_iter().collect(),
            &|| matching(&|_, heading| heading.trim_start_matches(|c: char| !c.is_alphabetic()) == wanted),
            &|| {
                matching(&|at, heading| {
                    wanted.contains(" > ")
                        && wanted.ends_with(heading)
                        && comparable(&self.path_to(at)).ends_with(&wanted)
                })
            },
            &|| matching(&|_, heading| has_words(heading, &wanted)),
            &|| matching(&|_, heading| !wanted.is_empty() && heading.contains(&wanted)),
        ];
        match tries.iter().map(|attempt| attempt()).find(|found| !found.is_empty()).unwrap_or_default()[..] {
            [start] => {
                let level =
                    self.headings().find(|(at, ..)| *at == start).map_or(usize::MAX, |(_, level, _)| level);
                let next = self.headings().find(|(at, its_level, _)| *at > start && *its_level <= level);
                Ok(start..next.map_or(self.text.len(), |(at, ..)| at))
            }
            [] => {
                let known: Vec<String> = self.outline().into_iter().map(|entry| entry.heading).collect();
                let hint = if known.is_empty() {
                    "It has no headings. Use find.".into()
                } else {
                    format!("Use find, or one of {known:?}.")
                };
                Err(Error::new(Kind::NoContent, format!("the page has no section {name:?}"), hint))
            }
            ref several => {
                let choices: Vec<String> =
                    several.iter().take(OUTLINE_ENTRIES).map(|at| self.name_at(*at)).collect();
                let message = format!("{} sections match {name:?}", several.len());
                Err(Error::invalid(message, format!("Pass one of these as section: {}.", choices.join(", "))))
            }
        }
    }

    fn name_at(&self, start: usize) -> String {
        let anchor = self.landmarks.iter().find(|(at, mark)| *at == start && mark.level.is_none());
        let anchor = anchor.map(|(_, mark)| format!(" or {:?}", format!("#{}", mark.name)));
        format!("{:?}{}", self.path_to(start), anchor.unwrap_or_default())
    }
}

/// "2.1" is in "2.1 Winter", but not in "2.10" or "2.1.3".
fn has_words(heading: &str, words: &str) -> bool {
    let spaced = |text: &str| {
        text.split(' ').map(|word| format!(" {}", word.trim_end_matches(['.', ':', ',']))).collect::<String>()
            + " "
    };
    !words.is_empty() && spaced(heading).contains(&spaced(words))
}

/// A heading without its case, its Markdown signs and the sign of its own link.
pub fn comparable(heading: &str) -> String {
    Folded::new(heading, false).text.trim_matches(['#', '¶', '§', '🔗', ' ']).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MANUAL: &str =
        "# Quay\n## 1. Fees¶\nAll\n### Winter\nLow\n## Rules\n@ größe\nSmall\n### Winter\nIce";

    fn section(name: &str) -> Result<&'static str> {
        Contents::of_markdown(MANUAL.into()).section(name).map(|range| &MANUAL[range])
    }

    #[test]
    fn a_section_has_its_subsections_and_is_named_as_people_name_it() {
        for name in ["1. Fees", " fees ", "## 1.\u{a0}FEES"] {
            assert_eq!(section(name).unwrap(), "## 1. Fees¶\nAll\n### Winter\nLow\n", "{name}");
        }
        assert_eq!(section("Rules > Winter").unwrap(), "### Winter\nIce");
        assert_eq!(section("#gr%C3%B6%C3%9Fe").unwrap(), "@ größe\nSmall\n");
    }

    #[test]
    fn a_number_names_its_own_section_and_no_longer_one() {
        let manual = Contents::of_markdown("## 2.1. Ice\n### 2.1.3 Floes\n## 2.10 Fog".into());
        assert_eq!(&manual.text()[manual.section("2.1").unwrap()], "## 2.1. Ice\n### 2.1.3 Floes\n");
    }

    #[test]
    fn several_matches_and_none_list_the_choices() {
        assert!(section("Winter").unwrap_err().hint.contains(r#""Quay > Rules > Winter""#));
        assert!(section("Tides").unwrap_err().hint.contains("## Rules"));
    }

    #[test]
    fn an_outline_is_short_and_reaches_the_end() {
        let text: String = (0..100).map(|number| format!("## 第{number}\n### Part\n")).collect();
        let outline = Contents::of_markdown(text.clone()).outline();
        assert_eq!((outline.len(), &*outline[24].heading), (25, "## 第96"));
        assert!(text.chars().skip(outline[24].offset).collect::<String>().starts_with("## 第96"));
    }
}
