//! Answers `scripts/content/train.py`. Each line in names a capture's file, and each answer is a line of JSON.
//! With a tab and a file of weights, the answer is the page's content. Without, it is the page's blocks,
//! and their inputs follow as bytes.

#[cfg(not(target_arch = "wasm32"))]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::io::Write;
    use std::path::Path;

    use ext_core::page::dom::Dom;
    use ext_core::page::extract::{Embeds, Style, training};
    use ext_core::page::reading;
    use ext_core::read::noscript;
    use serde_json::json;

    let mut out = std::io::stdout().lock();
    for line in std::io::stdin().lines() {
        let line = line?;
        let (capture, weights) = line.split_once('\t').unwrap_or((&line, ""));
        let dom = Dom::parse(&std::fs::read_to_string(capture)?)?;
        if weights.is_empty() {
            let (blocks, rows) = training::examples(&dom);
            writeln!(out, "{}", json!({ "blocks": blocks, "bytes": rows.len() }))?;
            out.write_all(&rows)?;
        } else {
            let mut text = training::read(&dom, &std::fs::read(weights)?);
            if reading::read(&dom, Style::Text, &Embeds::new()).signs.text_bytes < noscript::BLANK_BYTES {
                let markup = std::fs::read_to_string(Path::new(capture).with_extension("noscript"))?;
                text = noscript::markdown(&markup, &dom.url).unwrap_or(text);
            }
            writeln!(out, "{}", json!(text))?;
        }
        out.flush()?;
    }
    Ok(())
}

#[cfg(target_arch = "wasm32")]
fn main() {}
