//! The part of a page that was asked for: its rows, a section, the passages with a phrase, or all of it.

use url::Url;

use super::contents::{Contents, OutlineEntry};
use super::{Mode, find, rows};
use crate::driver::{PageText, Tab};
use crate::page::extract::Style;
use crate::wire::tool::Cut;
use crate::{Error, Kind, Result};

#[derive(Clone, Copy)]
pub struct Wish<'a> {
    pub mode: Mode,
    pub find: Option<&'a str>,
    pub section: Option<&'a str>,
    pub max_pages: Option<u32>,
}

pub struct Selection {
    pub text: String,
    pub cut: Cut,
    /// Empty unless `text` is the whole page.
    pub outline: Vec<OutlineEntry>,
}

impl Wish<'_> {
    pub fn check(self) -> Result<Self> {
        let (cause, hint) = match self.mode {
            Mode::Rows if self.find.is_some() => {
                ("find does not go with extract=rows", "Leave one of them out.")
            }
            Mode::Raw | Mode::Xhr if self.section.is_some() => {
                ("section needs text with headings", "Leave extract out.")
            }
            mode if mode != Mode::Rows && self.max_pages.is_some_and(|pages| pages > 1) => (
                "max_pages follows the pages of a table or list",
                "Add extract=rows, or leave max_pages out.",
            ),
            _ => return Ok(self),
        };
        Err(Error::invalid(cause, hint))
    }

    /// Selects from `page`, which `tab` shows, and adds to its warnings. `asked` is the address that was opened.
    pub async fn select(self, tab: &Tab, asked: Option<&Url>, page: &mut PageText) -> Result<Selection> {
        if self.mode == Mode::Rows {
            return self.rows(tab, asked.is_some(), page).await;
        }
        let mut contents = super::contents_of(tab, self.mode, page).await?;
        let mut part = self.part(&contents);
        // What was asked for by name may lie outside the main content.
        let is_missing = |part: &Result<Option<Part>>| {
            part.as_ref().map_or_else(
                |error| error.kind == Kind::NoContent,
                |part| matches!(part, Some(Part::Passages(_, 0))),
            )
        };
        if is_missing(&part) && self.mode == Mode::Readability && page.is_html {
            let whole = super::contents_of(tab, Mode::Text, &mut tab.text(Style::Text).await?).await?;
            let found = self.part(&whole);
            if !is_missing(&found) {
                page.warnings
                    .push("It was found outside the main content, so this is from extract=text.".into());
                (contents, part) = (whole, found);
            }
        }
        let mut cut = Cut::default();
        let mut outline = Vec::new();
        let text = match part? {
            Some(Part::Section(text)) => super::header(page) + text.trim_end(),
            Some(Part::Passages(passages, count)) => {
                let seam = contents.offset(contents.text().len());
                cut = Cut { start: seam, seam: Some(seam), ..cut };
                let summary = match count {
                    0 => "No passage matches.".into(),
                    _ => format!(
                        "{count} matching passage(s). browser_read_page reads the page on from an offset."
                    ),
                };
                format!("{}{}{summary}\n{passages}", contents.text(), super::header(page))
            }
            None => {
                if let Some(fragment) = asked.and_then(Url::fragment)
                    && let Some(start) = contents.anchor(fragment)
                {
                    cut.start = contents.offset(start);
                    page.warnings.push(format!(
                        "The reply starts at the anchor #{fragment}. Offset 0 gives what stands before it."
                    ));
                }
                outline = contents.outline();
                contents.into_text()
            }
        };
        Ok(Selection { text, cut, outline })
    }

    fn part(self, contents: &Contents) -> Result<Option<Part>> {
        let section = self.section.map(|name| contents.section(name)).transpose()?;
        Ok(match self.find {
            Some(phrase) => {
                let (passages, count) = find::passages(contents, phrase, section.unwrap_or(contents.body()));
                Some(Part::Passages(passages, count))
            }
            None => section.map(|range| Part::Section(contents.text()[range].into())),
        })
    }

    async fn rows(self, tab: &Tab, is_own_tab: bool, page: &mut PageText) -> Result<Selection> {
        if !page.is_html {
            return Err(Error::new(
                Kind::NoContent,
                "extract=rows needs a web page, and this is a file",
                "Leave extract out.",
            ));
        }
        let rows = rows::collect(tab, self.section, self.max_pages.or(is_own_tab.then_some(1))).await?;
        page.warn_of(rows.warnings);
        if !is_own_tab && self.max_pages.is_some() {
            page.warnings.push("The current tab was scrolled or paged, and shows the last rows.".into());
        }
        let mut text = rows.sheet.json_lines();
        if let Some(warning) = super::cut_to_limit(&mut text) {
            text.truncate(text.rfind('\n').map_or(0, |end| end + 1));
            page.warnings.push(warning);
        }
        Ok(Selection { text, cut: Cut { whole_lines: true, ..Cut::default() }, outline: Vec::new() })
    }
}

enum Part {
    Section(String),
    /// The passages, and how many there are.
    Passages(String, usize),
}
