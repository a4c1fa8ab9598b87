use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::generated::words;
use crate::page::dom::testing::dom;
use crate::page::extract::{Embeds, Style, extract};
use crate::page::outline::{Content, Scope, outline};

/// The page as Markdown, as text and as a snapshot.
fn readings(html: &str) -> [String; 3] {
    let dom = dom(html);
    let [markdown, text] =
        [Style::Article, Style::Text].map(|style| extract(&dom, style, &Embeds::new()).body);
    let line = |content| match content {
        Content::Text { text, .. } => text,
        Content::Control(control) => control.name,
        Content::Frame(_) => String::new(),
    };
    let lines: Vec<_> =
        outline(&dom, &Scope::Page).items.into_iter().map(|item| line(item.content)).collect();
    [markdown, text, lines.join("\n")]
}

#[track_caller]
fn check(html: &str, expected: &str) {
    assert_eq!(readings(html), [expected; 3], "{html}");
}

#[track_caller]
fn check_code(html: &str, code: &str) {
    assert_eq!(
        readings(html),
        [format!("```\n{code}\n```"), code.into(), code.replace("\n\n", "\n")],
        "{html}"
    );
}

#[test]
fn what_cannot_be_read_is_told() {
    let read = |html: &str| extract(&dom(html), Style::Text, &Embeds::new());
    let blurred = read("<p>Free<div flags=BLURRED><p>Paid words</div>");
    assert!(blurred.body == "Free" && blurred.warnings[0].starts_with("10 characters are blurred"));
    let backdrop = read("<div flags=BLURRED><h1>Tides</h1></div><dialog open>Accept?</dialog>");
    assert!(backdrop.body.starts_with("Tides") && backdrop.warnings.is_empty());
    assert!(
        read("<p>\u{e4f1}\u{e82a}.\u{e111}万").warnings[0].starts_with("3 characters are drawn by a font")
    );
    assert!(read("<p>\u{f005}\u{f005}\u{f005}\u{f006}<p>\u{f015} Home \u{f054}").warnings.is_empty());
    check("Dampf\u{ad}schiff", "Dampfschiff");
}

#[test]
fn raised_and_lowered_text_stays_apart() {
    check("$12<sup>99</sup>, 10<span :shift=super>−6</span>, 1101<sub>2</sub>", "$12^99, 10^−6, 1101_2");
    check("x<sup>n+1</sup> H<sub>2</sub>O a<sub>i</sub>b 2<sup>3</sup>4", "x^{n+1} H_2O a_{i}b 2^{3}4");
    check(
        "1987<sup><a href=#n>3</a></sup> 1988<a href=#n><sup>4</sup></a> a<sup>[5]</sup>",
        "1987[3] 1988[4] a[5]",
    );
    check("1<sup>st</sup> a<sup>®</sup> 1<sup>1</sup>⁄<sub>2</sub>", "1st a® 1 1⁄2");
    check("1<sup flags=TRANSPARENT>2</sup>", "1");
}

#[test]
fn struck_text_is_marked() {
    check("a<span :struck> €80 <s>b</s> </span>€70 <del>€35</del>", "a ~~€80 b~~ €70 ~~€35~~");
    check("<div :struck><div>a</div><div>b</div></div>", "~~a~~\n~~b~~");
    check("a<del flags=TRANSPARENT>b</del>", "a");
}

#[test]
fn ruby_follows_its_whole_word() {
    check("船は<ruby>東<rt>とう</rt></ruby><ruby>京<rt>きょう</rt></ruby>に", "船は東京(とうきょう)に");
    check("<ruby>北<rt>běi</rt>京<rt>jīng</rt></ruby>", "北京(běi jīng)");
}

#[test]
fn lists_keep_their_labels() {
    check("<ol type=a><li>x<li><p>y</ol>", "a. x\nb. y");
    check("<ol type=I start=4><li>x<li value=9>y<li>z</ol>", "IV. x\nIX. y\nX. z");
    check(r#"<ol><li :marker='""' :before='0 "(" counter(28,lower-alpha) ")"'>x</ol>"#, "(ab) x");
}

#[test]
fn generated_text_is_read_if_it_shows_and_says_something() {
    check(r#"<span :before='0 "£"' :after='0 " (sold out)"'>40</span>"#, "£40 (sold out)");
    check(r#"<span :before='0 "» "' :after='128 "a tip"'>a</span>"#, "a");
    assert_eq!(words(r#"url("a\"b) c") "d\"\a e" counter(12,cjk-ideographic)"#), "d\" e十二");
    assert_eq!(words(r#""★" / "New""#), "New");
}

#[test]
fn mathml_becomes_tex() {
    for (mathml, tex) in [
        ("<mfrac><mn>1</mn><mrow><mi>a</mi><mo>+</mo><mn>2</mn></mrow></mfrac>", r"\frac{1}{a+2}"),
        ("<msqrt><mn>49</mn></msqrt><mroot><mi>x</mi><mn>3</mn></mroot>", r"\sqrt{49}\sqrt[3]{x}"),
        ("<msup><mn>2</mn><mn>5</mn></msup><mn>3</mn>", "2^5 3"),
        (
            "<munderover><mo>∑</mo><mn>10</mn><mi>n</mi></munderover><mover><mi>v</mi><mo>→</mo></mover>",
            r"∑_{10}^n\vec{v}",
        ),
        (
            "<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable>",
            r"\begin{matrix}1 & 2\end{matrix}",
        ),
        ("<mfenced><mi>a</mi><mi>b</mi></mfenced><mtext flags=TRANSPARENT>unseen</mtext>", "(a,b)"),
    ] {
        check(&format!("<math>{mathml}</math>"), &format!("${tex}$"));
    }
}

#[test]
fn icons_say_their_labels() {
    const ICON: &str = "box='0 0 16 16'";
    const CAPTION: &str = "flags='CONCEALED ABSOLUTE' box='0 0 1 1'";
    check(&format!("Rated <span role=img :paints aria-label='4 of 5' {ICON}></span>."), "Rated 4 of 5.");
    check(&format!("Wi-Fi <svg {ICON}><path/></svg><span {CAPTION}>No</span>"), "Wi-Fi No");
    assert_eq!(
        readings(&format!("<img alt=Wi-Fi {ICON}> Free Wi-Fi <img alt='user icon' {ICON}>"))[..2],
        ["Free Wi-Fi"; 2]
    );
    check(&format!("a <span aria-label=unseen {ICON}></span><span {CAPTION}>unseen</span>"), "a");
    check(&format!("a <svg {ICON}><path/></svg><span {CAPTION}>{}</span>", "unseen ".repeat(5)), "a");
    let [markdown, ..] = readings(&format!(
        "<table><tr><th>a<th>b<tr><td>c<td><i :paints class='fa fa-check' {ICON}></table>"
    ));
    assert!(markdown.ends_with("| c | ✓ |"), "{markdown}");
}

#[test]
fn a_listing_keeps_its_indentation_and_loses_its_numbers() {
    let code = "if a:\n    7\n\nb";
    let each = |line: fn(usize, &str) -> String| {
        code.split('\n').zip(9..).map(|(text, at)| line(at, text)).collect::<String>()
    };
    check_code(&each(|_, text| format!("<div flags=CODE>{text}</div> ")), code);
    check_code(
        &format!("<table>{}", each(|at, text| format!("<tr><td>{at}</td> <td flags=CODE>{text}"))),
        code,
    );
    check_code(
        &format!("<pre>{}", each(|at, text| format!("<span :before='0 \"{at}\"'>{text}</span>\n"))),
        code,
    );
    check_code(&format!("<pre>{}", each(|at, text| format!("<i class=line-number>{at}</i>{text}\n"))), code);
}

#[test]
fn an_editor_gives_its_code_without_its_gutter() {
    let gutter = "<div box='0 0 30 40'><div>1</div><div>2</div><div>⌄</div></div>";
    let lines = "<div box='30 0 500 40'><div flags=CODE>if a:</div><div flags=CODE>  b</div></div>";
    check_code(&format!("<div>{gutter}{lines}</div>"), "if a:\n  b");
}

#[test]
fn a_diff_keeps_its_signs() {
    let side =
        |number, sign, code| format!("<td>{number}<td><i :before='0 \"{sign}\"'></i><td flags=CODE>{code}");
    let (same, old, new) = (side(1, " ", "a:"), side(2, "-", " b"), side(2, "+", " c"));
    check_code(&format!("<table><tr>{same}<tr>{old}<tr>{new}<tr>{}", side(3, " ", "d")), " a:\n- b\n+ c\n d");
    let changed = |at, sign, value| {
        format!("<tr><td>{at}<td flags=CODE><i>{sign}</i>a: <b flags=SPACED box='0 0 9 9'>{value}</b>")
    };
    check_code(&format!("<table>{}{}", changed(1, "-", 3), changed(2, "+", 4)), "-a: 3\n+a: 4");
    check_code(&format!("<table><tr>{same}{same}<tr>{old}{new}"), " a:\n- b\n+ c");
}

#[test]
fn a_diff_without_signs_gets_them_from_names_colours_or_sides() {
    let code = |old: &str, new: &str| {
        format!("<pre>a:\n<{old}> limit: 10</span></del>\n<{new}> limit: 25</span></ins>\nd")
    };
    let (red, green) = ("span :wash='255 235 233'", "span :wash='230 255 236'");
    for (old, new) in [("span class='diff remove'", "span class=line-added"), ("del", "ins"), (red, green)] {
        check_code(&code(old, new), " a:\n- limit: 10\n+ limit: 25\n d");
    }
    check_code(&format!("<pre><{red}>fail()</span>\n<{green}>done()</span>"), "fail()\ndone()");
    check_code("<pre><span class=deletion>-a</span>\n<span class=addition>+b</span>\nc", "-a\n+b\nc");
    check_code("<pre><span class=add>a</span> b\nc", "a b\nc");
    let row = |at, old, new| format!("<tr><td>{at}<td flags=CODE>{old}<td>{at}<td flags=CODE>{new}");
    let rows = [row(1, "a", "a"), row(2, "b", "c"), row(3, "", "d"), row(4, "e", "")].concat();
    check_code(&format!("<table>{rows}"), " a\n-b\n+c\n+d\n-e");
    check_code(&format!("<table>{}{}", row(1, "a", "x"), row(2, "b", "y")), "a\nx\nb\ny");
}

#[test]
fn a_diff_of_words_strikes_the_old_ones() {
    check("<p>Pay <span class=diff_in>25</span> <span class=diff_out>10</span> euros", "Pay 25 ~~10~~ euros");
    check_code("<pre>pay(<del>10</del><ins>25</ins>)\nend", "pay(~~10~~25)\nend");
    check("<p><span class=badge-added>New</span> <span class=badge-deleted>Gone</span>", "New Gone");
}

#[test]
fn a_table_of_numbers_and_code_stays_a_table() {
    let [markdown, ..] = readings("<table><tr><td>404<td flags=CODE> /a<tr><td>17<td flags=CODE>/b</table>");
    assert_eq!(markdown, "| 404 | /a |\n| --- | --- |\n| 17 | /b |");
}

#[test]
fn folded_parts_are_named() {
    let html =
        "<nav><button aria-expanded=false>Menu</button></nav><details><summary>Fees?</summary></details>
        <details open><summary>b</summary></details><h3><button aria-expanded=false>Dogs?</button></h3>";
    let warnings = extract(&dom(html), Style::Text, &Embeds::new()).warnings;
    assert!(warnings[0].starts_with("2 parts are collapsed and left out, such as \"Fees?\""), "{warnings:?}");
}

#[test]
fn other_tabs_charts_and_undrawn_columns_are_named() {
    let warnings = |html: &str| extract(&dom(html), Style::Text, &Embeds::new()).warnings.join(" ");
    let tabs = "<b role=tab aria-selected=true>Month</b><b role=tab aria-selected=false>Year</b>";
    assert!(warnings(tabs).starts_with("1 part is collapsed and left out, such as \"Year\""));
    assert!(warnings("Sales<canvas box='0 0 600 300'></canvas>").starts_with("1 part is drawn"));
    let grid = |count| format!("<table aria-colcount={count}><tr><td>a<td>b</table>");
    assert!(warnings(&grid(30)).starts_with("A table has 30 columns, and the page draws 2"));
    assert_eq!(warnings(&grid(2)), "");
    assert_eq!(warnings("Welcome<canvas flags=ABSOLUTE box='0 0 600 300'></canvas>"), "");
}

#[test]
fn a_tick_or_a_cross_goes_with_the_words_that_it_leads() {
    let item =
        |class| format!("<div><i class='{class}' :paints flags=SPACED box='0 0 16 16'></i><p>Pets</div>");
    for (class, expected) in [
        ("fa fa-check", "✓ Pets"),
        ("lucide lucide-circle-x", "✗ Pets"),
        ("icon-close", "✗ Pets"),
        ("fa fa-calendar-check", "Pets"),
        ("icon-calendar-check", "Pets"),
        ("translate-x-1", "Pets"),
    ] {
        check(&item(class), expected);
    }
    check("<p>Saved<i class=icon-close :paints box='0 0 16 16'></i>", "Saved");
}

#[test]
fn an_arrow_before_a_number_gives_its_direction() {
    let line = |icon| format!("<p>Level <i {icon} :paints box='0 0 16 16'></i>3.2%");
    check(&line("class=icon-Caret-down"), "Level ▼ 3.2%");
    check(&line("class='bi bi-arrow-up-short' :turned"), "Level ▼ 3.2%");
    check(&line("class=lucide-trending-up"), "Level ▲ 3.2%");
    check(&line("class=thumbs-down"), "Level 3.2%");
}

#[test]
fn a_slash_between_a_raised_and_a_lowered_number_is_a_fraction() {
    check("1<sup>1</sup>/<sub>2</sub> cups, 4 m<sup>2</sup>/s", "1 1/2 cups, 4 m^2/s");
}

#[test]
fn a_header_in_a_table_of_its_own_heads_the_next_one() {
    let html = "<div><table><tr><th>Item<th>Count</table></div><div><table><tr><td>Rope<td>3</table></div>";
    assert_eq!(readings(html)[0], "| Item | Count |\n| --- | --- |\n| Rope | 3 |");
}

#[test]
fn a_grid_is_one_table_through_its_wrappers_and_its_pinned_parts() {
    let expected = "| Mon | Tue |\n| --- | --- |\n| 6 | 7 |";
    let wrapped = |row| {
        format!(
            "<tr role=presentation><td role=presentation><table role=presentation><tr role=row>{row}</table>"
        )
    };
    let calendar = format!("<table role=grid>{}{}</table>", wrapped("<th>Mon<th>Tue"), wrapped("<td>6<td>7"));
    assert_eq!(readings(&calendar)[0], expected);
    let piece = |(row, column, text)| {
        format!(
            "<div role=row aria-rowindex={row}><div role=gridcell aria-colindex={column}>{text}</div></div>"
        )
    };
    let pieces = [(2, 1, "6"), (2, 2, "7"), (1, 2, "Tue"), (1, 1, "Mon"), (2, 1, "6")].map(piece).concat();
    assert_eq!(readings(&format!("<div role=grid>{pieces}</div>"))[0], expected);
}

#[test]
fn an_embedded_file_is_linked_and_a_hidden_flag_in_a_cell_is_no_tick() {
    let file = "<embed src=/tides.pdf box='0 0 600 400'>";
    assert_eq!(readings(file)[0], "[Embedded file](https://example.com/tides.pdf)");
    assert_eq!(readings("<table><tr><td>Heron<input type=checkbox flags=CONCEALED></table>")[1], "Heron");
}

#[test]
fn a_list_item_that_is_the_chosen_tab_says_so() {
    assert_eq!(
        readings("<ul><li role=tab aria-selected=true>Month<li role=tab>Year</ul>")[0],
        "- [x] Month\n- Year"
    );
}

const TAGS: &str = "<p>,<div flags=CODE> ,</div>,<ol>,<li>,</ol>,<table>,<tr>,<td>,</table>,<pre>,</pre>,<sup>,</sup>,<sub>,\
    <del>,</del>,<a href=/a>,</a>,<b :before='2 \"+\"'>,<img alt=x box='0 0 9 9'>,<ruby>,<math>,<mfrac>,<msubsup>,</math>";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_reading_loses_a_word(
        tags in prop::collection::vec((prop::sample::select(TAGS.split(',').collect::<Vec<_>>()), any::<bool>()), 0..20),
    ) {
        let piece = |(index, (tag, has_word)): (usize, &(&str, bool))| {
            if *has_word && !tag.starts_with("<m") { format!("{tag}<mi>w{index}w</mi>") } else { (*tag).into() }
        };
        let html: String = tags.iter().enumerate().map(piece).collect();
        for reading in readings(&html) {
            let lost = (0..tags.len()).map(|index| format!("w{index}w")).find(|word| html.contains(word) && !reading.contains(word));
            prop_assert_eq!(lost, None, "{}\n{}", html, reading);
        }
    }
}
