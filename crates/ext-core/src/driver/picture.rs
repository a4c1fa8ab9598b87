//! Pictures and prints of a tab.

use std::pin::pin;

use base64::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Tab;
use crate::chrome::{Cdp, TabId, clock, host, tabs};
use crate::wire::limits::{PICTURE_BYTES, PICTURE_SIDE};
use crate::wire::tool::Image;
use crate::{Error, Kind, Result};

const CAPTURE_MS: u32 = 5_000;
/// Now and then Chrome skips the frame that a screenshot waits for, and draws the next only seconds later.
const REDRAW_MS: u32 = 200;
/// Chrome never answers for a window that is covered.
const FRONT_CAPTURE_MS: u32 = 3_000;
/// Chrome repeats the top of a page in a picture that is longer than this, in device pixels.
const FULL_PAGE_SIDE: f64 = 16_384.0;
/// A picture's size is within so much of its base64.
const HEADER_CHARS: usize = 4_096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The viewport as a JPEG, within the limits of every client.
    View,
    /// The same as a PNG if that fits, and without the debugger if the tab is in front.
    PngView,
    /// The whole page as a PNG.
    FullPage,
    Pdf,
}

#[derive(Clone)]
pub struct Picture {
    pub image: Image,
    /// Zero for a PDF, as is the height.
    pub width: u32,
    pub height: u32,
    /// The tab, and how many documents it had shown.
    of: (TabId, u32),
}

impl Picture {
    fn new(mime_type: &str, base64: String, of: (TabId, u32)) -> Self {
        let header =
            BASE64_STANDARD.decode(base64.get(..HEADER_CHARS).unwrap_or(&base64)).unwrap_or_default();
        let (width, height) =
            imagesize::blob_size(&header).map_or((0, 0), |size| (size.width as u32, size.height as u32));
        Self { image: Image { mime_type: mime_type.into(), base64 }, width, height, of }
    }

    /// Whether it is of the document that the tab shows now.
    pub fn is_of(&self, tab: &Tab) -> bool {
        self.of == (tab.id(), tab.state(|state| state.commits))
    }

    /// One that is too large for clients becomes a smaller JPEG.
    async fn fitted(mut self) -> Result<Self> {
        loop {
            let by_side = f64::from(PICTURE_SIDE) / f64::from(self.width.max(self.height));
            let by_bytes = (PICTURE_BYTES as f64 / self.image.base64.len() as f64).sqrt();
            if by_side.min(by_bytes) >= 1.0 {
                return Ok(self);
            }
            // As a JPEG, a PNG may fit at its full size.
            let scale =
                by_side.min(if self.image.mime_type == "image/png" { 1.0 } else { by_bytes.min(0.95) });
            self = Self::new("image/jpeg", host::shrink_image(&self.image.base64, scale).await?, self.of);
        }
    }
}

impl Tab {
    pub(super) async fn picture(&self, form: Form) -> Result<Picture> {
        let of = (self.id(), self.state(|state| state.commits));
        let (mime_type, base64) = match form {
            Form::View => (
                "image/jpeg",
                self.view(json!({"format": "jpeg", "quality": 70, "optimizeForSpeed": true})).await?,
            ),
            Form::PngView => match clock::within(FRONT_CAPTURE_MS, tabs::capture_front(self.id())).await {
                Some(Ok(Some(png))) => ("image/png", png),
                _ => ("image/png", self.view(json!({"format": "png"})).await?),
            },
            Form::FullPage => ("image/png", self.full_page().await?),
            Form::Pdf => (
                "application/pdf",
                self.capture(Cdp::PrintPdf, json!({"printBackground": true, "preferCSSPageSize": true}))
                    .await?,
            ),
        };
        self.admit_picture().await?;
        let picture = Picture::new(mime_type, base64, of);
        if matches!(form, Form::View | Form::PngView) { picture.fitted().await } else { Ok(picture) }
    }

    async fn view(&self, options: Value) -> Result<String> {
        self.attach().await?;
        let undrawn = || {
            Error::new(
                Kind::Timeout,
                "Chrome drew no picture",
                "Try again, or ask the user to bring the tab to the front.",
            )
        };
        clock::within(CAPTURE_MS, self.screenshot(options)).await.ok_or_else(undrawn)?
    }

    async fn screenshot(&self, options: Value) -> Result<String> {
        let mut picture = pin!(self.capture(Cdp::Screenshot, options));
        loop {
            match clock::within(REDRAW_MS, &mut picture).await {
                Some(picture) => return picture,
                None => self.redraw(),
            }
        }
    }

    /// A page that is too long for one picture is drawn smaller, and never cut.
    async fn full_page(&self) -> Result<String> {
        self.attach().await?;
        let metrics: Value = self.query(Cdp::LayoutMetrics, json!({})).await?;
        let side = |size: &str, side: &str| metrics[size][side].as_f64().unwrap_or(1.0).max(1.0);
        let scale =
            (FULL_PAGE_SIDE / side("contentSize", "width").max(side("contentSize", "height"))).min(1.0);
        if scale < 0.5 {
            let message = format!(
                "the page is {} pixels long, too long for a picture that can be read",
                side("cssContentSize", "height")
            );
            return Err(Error::new(Kind::TooLarge, message, "Save it as a PDF."));
        }
        let clip = json!({"x": 0, "y": 0, "width": side("cssContentSize", "width"), "height": side("cssContentSize", "height"), "scale": scale});
        self.screenshot(json!({"format": "png", "captureBeyondViewport": true, "clip": clip})).await
    }

    async fn capture(&self, method: Cdp, options: Value) -> Result<String> {
        #[derive(Deserialize)]
        struct Captured {
            data: String,
        }
        self.attach().await?;
        Ok(self.query::<Captured>(method, options).await?.data)
    }
}
