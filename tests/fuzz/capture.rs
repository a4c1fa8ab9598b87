//! The recorder's captures, through every job that takes one.
#![no_main]

use ext_core::page::analysis::{Job, analyse};
use ext_core::page::extract::{Embeds, Style};
use ext_core::page::outline::{Scope};
use serde_json::{Value, json};

const TAGS: &str = "body main div p a h1 h3 ul ol li table tr td th caption pre code blockquote b del br img \
    figure figcaption dl dt label input select button iframe nav form :references";
const NAMES: &str = "class id role href src alt title colspan rowspan start aria-level aria-label aria-hidden \
    :kinds :shown :formula :type :value :href :labels :labelledby :owns :scroll :scrolled :row :before";
const WORDS: &str = "0|1|2 3|-1|4294967295|99999999999999999999|| |\n\n|汉字，|İẞ|```|* _x_|]([|<b>|/a b|http://[|\
    Product|comments|heading|menu|password|checkbox|Related posts|Loading…|©|language-js";
const LENGTHS: [f32; 8] = [0.0, 1.0, 20.0, 300.0, 900.0, -5000.0, 1e9, 3e38];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let capture = str::from_utf8(bytes).ok().filter(|text| text.starts_with('{'));
    let capture = capture.map_or_else(|| tree(bytes), String::from);
    let reads = [Style::Article, Style::Text, Style::Document]
        .map(|style| Job::Read { style, embeds: Embeds::new() });
    let outlines = [Scope::Viewport, Scope::Page, Scope::Find("1".into())].map(Job::Outline);
    for job in reads.into_iter().chain(outlines).chain([Job::Rows, Job::Identify]) {
        analyse(&serde_json::to_string(&job).unwrap(), &capture);
    }
});

/// Reads eight bytes as one node, since few changes to JSON leave it well formed.
fn tree(bytes: &[u8]) -> String {
    let pick = |list: &'static str, separator, at: u8| list.split(separator).cycle().nth(at.into()).unwrap();
    let (mut nodes, mut path) = (vec![json!([0, 2, "html", [], [0, 0, 900, 900]])], vec![0]);
    for &[up, tag, flag, name, word, other, size, place] in bytes.as_chunks().0 {
        path.truncate(path.len().saturating_sub(usize::from(up % 4)).clamp(1, 200));
        let (parent, word) = (path[path.len() - 1], pick(WORDS, '|', word));
        if tag >= 170 {
            nodes.push(json!([parent, 1, word.repeat(size.into())]));
            continue;
        }
        let flags = (u32::from(flag & 1) << 1) | (4 << (flag >> 1).min(29));
        let attributes = json!([[pick(NAMES, ' ', name), word], [pick(NAMES, ' ', other), word]]);
        let rect = [place, place >> 3, size, size >> 3].map(|at| LENGTHS[usize::from(at % 8)]);
        path.push(nodes.len());
        nodes.push(json!([parent, flags, pick(TAGS, ' ', tag), attributes, rect, nodes.len()]));
    }
    let url = "https://a.example/";
    let nodes = Value::from(nodes);
    json!({"url": url, "base": url, "title": "1", "viewport": [900, 900], "truncated": false, "nodes": nodes})
        .to_string()
}
