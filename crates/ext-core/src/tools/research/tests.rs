use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::lines::{find, wrap};
use super::markers::{Links, strip};
use super::*;
use crate::Kind;

fn converted(markdown: &str) -> String {
    Links::new(Some("a.test")).convert(markdown).trim_end().into()
}

#[test]
fn numbers_links_and_images_and_leaves_code_alone() {
    for (markdown, text) in [
        (
            "[a](https://a.test/1) [b†](https://b.test/) [c](https://a.test/1)",
            "【0†a】 【1†b‡†b.test】 【0†c】",
        ),
        (r"[\[1\]](https://a.test/x_(y)) [z](<https://a.test/)>).", "【0†[1]】 【1†z】."),
        (
            "Hi![\u{fffc}[Logo](https://a.test/l)](https://a.test/) \u{fffc}[](https://a.test/p)",
            "Hi!【0†[Image 0: Logo]】 [Image 1]",
        ),
        ("- [mail](mailto:a@a.test) x[0](y) 【9†L1】", "  * mail x[0](y) 〖9†L1〗"),
        ("```md\n- [a](https://a.test/)\n```\nend", "    - [a](https://a.test/)\nend"),
    ] {
        assert_eq!(converted(markdown), text);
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
fn the_oldest_pages_go_and_their_cursors_are_not_used_again() {
    let page =
        || Arc::new(Page::of_web("", Loaded { text: "\n".repeat(600_000) + "x", ..Loaded::default() }));
    let (mut history, scrolled) = (History::default(), page());
    for page in [page(), page(), scrolled.clone(), scrolled.clone(), scrolled] {
        history.show(page, 0, Some(1)).unwrap();
    }
    assert_eq!(history.at(0).err().map(|error| error.kind), Some(Kind::UnknownSnapshot));
    assert!(history.at(1).is_ok() && history.at(-5).is_err() && history.at(i64::MIN).is_err());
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
    fn markers_are_always_whole_and_never_nested(markdown in r"([\[\]!\\()<>【】†潮`\n]|\]\(https://b\.test/\)){0,40}") {
        let brackets: String = converted(&markdown).chars().filter(|c| matches!(c, '【' | '】')).collect();
        prop_assert_eq!(brackets.replace("【】", ""), "");
    }
}
