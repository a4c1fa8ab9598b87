//! `browser_save`: a page, its rows, a picture of it, or an address's own bytes, as a file.

mod csv;

use base64::prelude::*;
use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::base::link;
use crate::base::policy::host_of;
use crate::base::secrets::{Masking, fit_to_show};
use crate::base::text::one_line;
use crate::driver::{Browser, Call, Form, Page, PageText, Purpose, Response, Run, Script, Tab};
use crate::operate::Operator;
use crate::page::extract::Style;
use crate::page::look::looks;
use crate::read::{self, Mode, rows};
use crate::wire::download::{Content, NewFile, SaveTo, Written};
use crate::wire::limits::MESSAGE_BYTES;
use crate::wire::protocol::Question;
use crate::wire::tool::{Effect, Record, Tool};
use crate::{Error, Kind, Result};

/// What fits one message to the relay, in base64 and beside its other fields.
const MAX_FILE_BYTES: usize = MESSAGE_BYTES / 4 * 3 - (1 << 20);
const PICTURES_MS: u32 = 8_000;

looks! { in Script::new("loadLazyPictures", &["page/pictures.js"]);
    struct LoadLazyPictures = loadLazyPictures -> ();
}

/// Saves url, or the current tab, to disk. csv: its rows. file: the address's own bytes.
#[derive(Deserialize, JsonSchema)]
pub struct Save {
    #[schemars(length(max = 2083))]
    url: Option<String>,
    #[serde(default)]
    format: Format,
    #[schemars(length(max = 4096))]
    output_dir: Option<String>,
    #[schemars(range(min = 1, max = 50))]
    max_pages: Option<u32>,
    #[serde(default)]
    overwrite: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    #[default]
    Markdown,
    Csv,
    Pdf,
    Png,
    File,
}

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    #[serde(flatten)]
    written: Written,
    warnings: Vec<String>,
}

struct Draft {
    name: String,
    content: Content,
    warnings: Vec<String>,
}

impl Tool for Save {
    const NAME: &str = "browser_save";
    const EFFECT: Effect = Effect::WRITES;
    type Output = Record<Saved>;
}

impl Run for Save {
    async fn run(self, call: &Call) -> Result<Record<Saved>> {
        if self.max_pages.is_some() && self.format != Format::Csv {
            return Err(Error::invalid("`max_pages` is for csv alone", "Leave it out, or save as csv."));
        }
        let Draft { name, content, warnings } = match self.url.as_deref().filter(|url| !url.trim().is_empty())
        {
            Some(address) => self.of_address(call, &link::parse(address)?).await?,
            None => self.of_current_tab(call).await?,
        };
        let bytes = match &content {
            Content::Text(text) => text.len(),
            Content::Base64(encoded) => encoded.len() / 4 * 3,
        };
        if bytes > MAX_FILE_BYTES {
            let message = format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
            return Err(Error::new(Kind::TooLarge, message, "Click a link to it, and Chrome downloads it."));
        }
        let to = SaveTo::Folder { output_dir: self.output_dir, name, overwrite: self.overwrite };
        Ok(Record(Saved { written: call.ask(Question::Save(NewFile { to, content })).await?, warnings }))
    }
}

impl Save {
    async fn of_current_tab(&self, call: &Call) -> Result<Draft> {
        let mut operator = Operator::new(call).await?;
        let tab = operator.tab().await?;
        let is_file = tab.response().is_some_and(|response| !response.is_shown());
        match tab.state(|state| state.url.clone()).filter(|_| is_file || self.format == Format::File) {
            Some(url) => self.of_address(call, &url).await,
            None => {
                let mode = if self.format == Format::Markdown { Mode::Readability } else { Mode::Raw };
                self.of_page(&tab, read::standing(&tab, mode).await?).await
            }
        }
    }

    async fn of_address(&self, call: &Call, url: &Url) -> Result<Draft> {
        if self.format == Format::Csv {
            let (tab, page) = read::open(call, url, Mode::Rows, None).await?;
            return self.of_page(&tab, page).await;
        }
        let tab = call.open(url, Purpose::Read).await?;
        // Printing a PDF would only lose something.
        if let Some(response) = tab.response().filter(|response| response.status < 400 && !is_page(response))
            && (self.format == Format::File || self.format == Format::Pdf && is_pdf(&tab, &response).await?)
        {
            return own_bytes(&tab, &response).await;
        }
        // A wall or an error page is never saved as the thing itself.
        let page = read::content(&tab, url, Style::Article, None, self.format == Format::Markdown).await?;
        self.of_page(&tab, page).await
    }

    async fn of_page(&self, tab: &Tab, mut page: PageText) -> Result<Draft> {
        let (url, title) =
            (fit_to_show(&page.url, Masking::Page), fit_to_show(&one_line(&page.title), Masking::Page));
        let host = Url::parse(&url).map(|url| host_of(&url).to_owned()).unwrap_or_default();
        let title = if title.is_empty() { host } else { title };
        let is_drawn = tab.response().is_none_or(|response| response.is_shown());
        let (ending, content) = match self.format {
            Format::File => {
                let response =
                    tab.response().ok_or_else(|| Error::internal("the page's response was not seen"))?;
                return own_bytes(tab, &response).await;
            }
            Format::Markdown => {
                let body = fit_to_show(&page.body, Masking::Link);
                ("md", Content::Text(format!("# {title}\nURL: {url}\n\n{body}\n")))
            }
            _ if !is_drawn => {
                return Err(Error::invalid(
                    format!("{url} is a file and no page"),
                    "Save it with format file.",
                ));
            }
            Format::Csv => {
                let rows::Rows { sheet, warnings } = rows::collect(tab, None, self.max_pages).await?;
                page.warn_of(warnings);
                let masked =
                    |row: &Vec<String>| row.iter().map(|cell| fit_to_show(cell, Masking::Link)).collect();
                let rows: Vec<_> = [&sheet.columns].into_iter().chain(&sheet.rows).map(masked).collect();
                ("csv", Content::Text(csv::write(&rows)))
            }
            Format::Pdf | Format::Png => {
                tab.attach().await?;
                let have_come = tab.race(PICTURES_MS, tab.look(LoadLazyPictures)).await?.is_some();
                page.warnings.extend((!have_come).then(|| "Some pictures had not loaded.".into()));
                let (ending, form) =
                    if self.format == Format::Pdf { ("pdf", Form::Pdf) } else { ("png", Form::FullPage) };
                (ending, Content::Base64(tab.print(form).await?.image.base64))
            }
        };
        Ok(Draft { name: format!("{title}.{ending}"), content, warnings: page.warnings })
    }
}

fn is_page(response: &Response) -> bool {
    response.is_shown() && response.media_type().contains("html")
}

async fn is_pdf(tab: &Tab, response: &Response) -> Result<bool> {
    let start = if response.is_shown() { None } else { tab.file_start(response).await? };
    Ok(start
        .map_or(response.media_type() == "application/pdf", |start| start.trim_start().starts_with("%PDF-")))
}

async fn own_bytes(tab: &Tab, response: &Response) -> Result<Draft> {
    let bytes = tab.file_bytes(response, true).await?;
    let warnings = Vec::from_iter(bytes.is_empty().then(|| "The server sent an empty file.".into()));
    Ok(Draft {
        name: file_name(response, &bytes),
        content: Content::Base64(BASE64_STANDARD.encode(bytes)),
        warnings,
    })
}

/// The name that the site gives, or else the end of the address, with an ending that fits the content.
fn file_name(response: &Response, bytes: &[u8]) -> String {
    if let Some(name) = response.file_name().filter(|name| !name.trim().is_empty()) {
        return name;
    }
    let last =
        response.url.path().rsplit('/').find(|part| !part.is_empty()).unwrap_or(host_of(&response.url));
    let (name, media_type) = (percent_decode_str(last).decode_utf8_lossy(), response.media_type());
    let ending = match media_type.rsplit(['/', '+']).next().unwrap_or_default() {
        _ if bytes.starts_with(b"%PDF-") => "pdf",
        "html" => "html",
        // Only a script's name says less than the type does.
        _ if name.contains('.')
            && ![".php", ".aspx", ".jsp", ".do"].iter().any(|end| name.ends_with(end)) =>
        {
            ""
        }
        "plain" => "txt",
        "jpeg" => "jpg",
        known @ ("json" | "xml" | "csv" | "zip" | "png" | "gif" | "webp" | "mp4") => known,
        _ => "",
    };
    let has_it = ending.is_empty() || name.to_lowercase().ends_with(&format!(".{ending}"));
    if has_it { name.into() } else { format!("{name}.{ending}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_takes_the_site_s_name_or_its_address_and_type() {
        for (path, media_type, disposition, bytes, name) in [
            ("get?id=1", "text/csv", "attachment; filename*=UTF-8''%E6%8A%A5.csv", "", "报.csv"),
            ("files/a%20b.tar.gz", "text/plain", "", "", "a b.tar.gz"),
            ("pdf/2401.00001", "application/octet-stream", "", "%PDF-1.7", "2401.00001.pdf"),
            ("export.php", "text/csv; charset=gbk", "", "", "export.php.csv"),
            ("api/items/", "application/ld+json", "", "", "items.json"),
            ("", "text/html", "", "", "a.example.html"),
        ] {
            let headers = [("Content-Type", media_type), ("Content-Disposition", disposition)];
            let response = Response::new(format!("https://a.example/{path}").parse().unwrap(), 200, headers);
            assert_eq!(file_name(&response, bytes.as_bytes()), name);
        }
    }
}
