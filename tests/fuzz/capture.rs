//! The recorder's captures, through every job that takes one.
#![no_main]

use ext_core::analysis::{Job, analyse};
use ext_core::extract::{Embeds, Style};
use ext_core::outline::Scope;

libfuzzer_sys::fuzz_target!(|capture: &str| {
    let reads = [Style::Article, Style::Text].map(|style| Job::Read { style, embeds: Embeds::new() });
    let outlines = [Scope::Viewport, Scope::Page].map(Job::Outline);
    for job in reads.into_iter().chain(outlines).chain([Job::Rows, Job::Identify]) {
        analyse(&serde_json::to_string(&job).unwrap(), capture);
    }
});
