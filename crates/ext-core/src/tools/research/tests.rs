use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::lines::{find, wrap};
use super::markers::{Links, strip};
use super::*;
use crate::driver::Place;
use crate::page::dom::testing::dom;
use crate::page::extract::{Embeds, extract};
use crate::read::whole::Whole;
use crate::wire::limits::REPLY_BYTES;

fn file(url: &str, text: String) -> NumberedText {
    let (title, status, html, picture, warnings) = Default::default();
    let (url, is_html, place) = (url.into(), false, Place::Worker);
    NumberedText::of_web("", Whole { url, status, title, text, is_html, place, html, picture, warnings })
}

fn numbered(document: &str) -> String {
    Links::new(Some("a.test")).number(document)
}

#[test]
fn numbers_links_and_images_and_leaves_code_alone() {
    for (html, text) in [
        (
            "<a href=https://a.test/1>a</a> <a href=https://b.test/>b†</a> <a href=https://a.test/1>c</a>",
            "【0†a】 【1†b‡†b.test】 【0†c】",
        ),
        ("<a href='https://a.test/x_(y)'>[1]</a> <a href='https://a.test/)'>z</a>.", "【0†[1]】 【1†z】."),
        ("Hi!<a href=https://a.test/><img alt=Logo src=https://a.test/l></a>", "Hi!【0†[Image 0: Logo]】"),
        ("<ul><li><a href=mailto:a@a.test>mail</a> x[0](y) 【9†L1】</ul>", "  * mail x[0](y) 〖9†L1〗"),
        ("<pre>- [a](https://a.test/)</pre>end", "    - [a](https://a.test/)\n\nend"),
        ("[a](https://a.test/)", "[a](https://a.test/)"),
    ] {
        assert_eq!(numbered(&extract(&dom(html), Style::Cited, &Embeds::new()).body), text);
    }
}

#[test]
fn wraps_at_spaces_and_hyphens_and_cuts_only_what_no_line_holds() {
    let lengths = |text: String| wrap(&text).iter().map(|line| line.text.chars().count()).collect::<Vec<_>>();
    assert_eq!(lengths(format!("{} {}", "a".repeat(70), "b".repeat(20))), [71, 20]);
    assert_eq!(lengths(format!("{}-{}", "a".repeat(70), "b".repeat(20))), [71, 20]);
    assert_eq!(lengths(format!("ab {}", "潮".repeat(100))), [80, 23]);
}

#[test]
fn finds_a_phrase_across_a_break_and_a_marker() {
    let lines = wrap(&format!("intro\n{} see 【12†the NEAP tides†b.test】 now", "x".repeat(66)));
    assert_eq!(lines.len(), 3);
    assert_eq!(find(&strip(&lines), "see the neap tides now"), [1]);
    assert!(find(&strip(&lines), "b.test").is_empty());
}

#[test]
fn a_window_ends_at_the_last_line_that_fits_a_reply() {
    let page = file("", "潮".repeat(80_000));
    let view = page.view(2, Some(1000)).unwrap();
    let last = view.lines().last().unwrap().split_once(':').unwrap().0.trim_start_matches('L');
    assert!(
        (REPLY_BYTES / 2..REPLY_BYTES).contains(&view.len())
            && view.contains(&format!("[2 - {last}] of 1001"))
    );
}

#[test]
fn a_secret_is_masked_before_a_line_break_can_hide_it() {
    let url = format!("https://a.test/{}?password=hunter2hunter2", "p".repeat(55));
    assert!(!file(&url, url.clone()).view(0, None).unwrap().contains("ter2"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
    #[test]
    fn wrapping_loses_nothing(text in "([a潮 -]|a{30}){1,200}") {
        let lines = wrap(&text);
        prop_assert!(lines.iter().all(|line| line.text.chars().count() <= 80));
        prop_assert_eq!(lines.iter().map(|line| line.text.as_str()).collect::<String>(), text);
    }

    #[test]
    fn markers_are_always_whole_and_never_nested(document in "([\u{fdd0}-\u{fdd4}【】†潮\n]|\u{fdd1}https://b\\.test/\u{fdd4}){0,40}") {
        let brackets: String = numbered(&document).chars().filter(|c| matches!(c, '【' | '】')).collect();
        prop_assert_eq!(brackets.replace("【】", ""), "");
    }
}
