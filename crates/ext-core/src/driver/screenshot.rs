//! Pictures of a tab's viewport, within the limits of every client.

use base64::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::Tab;
use crate::chrome::{Cdp, clock, host};
use crate::wire::tool::Image;

const CAPTURE_MS: u32 = 5_000;
const MAX_SIDE: f64 = 2_000.0;
/// With the text, a reply stays under 1 MB.
const MAX_BASE64_BYTES: f64 = 700_000.0;

#[derive(Clone)]
pub struct Screenshot {
    pub image: Image,
    pub width: u32,
    pub height: u32,
}

impl Tab {
    /// Gives nothing if Chrome draws nothing in time. The tab must be attached.
    pub async fn screenshot(&self) -> Option<Screenshot> {
        #[derive(Deserialize)]
        struct Captured {
            data: String,
        }
        let capture =
            self.query(Cdp::Screenshot, json!({"format": "jpeg", "quality": 70, "optimizeForSpeed": true}));
        let Captured { mut data } = clock::within(CAPTURE_MS, capture).await?.ok()?;
        loop {
            let (width, height) =
                jpeg_size(&BASE64_STANDARD.decode(data.get(..4096).unwrap_or(&data)).ok()?)?;
            let scale =
                (MAX_SIDE / f64::from(width.max(height))).min((MAX_BASE64_BYTES / data.len() as f64).sqrt());
            if scale >= 1.0 {
                return Some(Screenshot {
                    image: Image { mime_type: "image/jpeg".into(), base64: data },
                    width,
                    height,
                });
            }
            data = host::shrink_image(&data, scale.min(0.95)).await.ok()?;
        }
    }
}

/// Follows the segments up to the frame header.
fn jpeg_size(jpeg: &[u8]) -> Option<(u32, u32)> {
    let number = |at: usize| Some(u16::from_be_bytes([*jpeg.get(at)?, *jpeg.get(at + 1)?]));
    let mut at = 2;
    while !matches!(number(at)?, 0xffc0..=0xffc2) {
        at += 2 + usize::from(number(at + 2)?);
    }
    Some((number(at + 7)?.into(), number(at + 5)?.into()))
}
