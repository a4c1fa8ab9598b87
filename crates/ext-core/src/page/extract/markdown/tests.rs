use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::page::dom::testing::dom;
use crate::page::extract::{Embeds, Extracted, Measured, Style, cite, extract, markdown_of_html};

#[track_caller]
fn check(html: &str, markdown: &str) {
    let text = super::render(&Measured::new(&dom(html), &Embeds::new()), 0, super::Dialect::Full);
    assert_eq!(crate::page::extract::signs::take_landmarks(&text).0, markdown);
}

#[test]
fn blocks() {
    check("<h2>A<br>b</h2><p>c\n  d<br>e</p><hr><h3></h3><div>f</div>", "## A b\n\nc d\ne\n\n---\n\nf");
    check("a<blockquote><p>b<p>c<blockquote>d</blockquote></blockquote>e", "a\n\n> b\n>\n> c\n>\n> > d\n\ne");
    check("<p># a<p>```<p>#b", "\\# a\n\n\\```\n\n#b");
}

#[test]
fn lists() {
    check(
        "a<ul><li><p>b</p><li>c<ol start=9><li>d<li>e</ol><li></ul>f",
        "a\n\n- b\n- c\n  9. d\n  10. e\n\nf",
    );
    check("<ol><li>a<pre>b\n\n c</pre></ol>", "1. a\n\n   ```\n   b\n\n    c\n   ```");
    check("<ul><li><input type=checkbox :checked> a</ul>", "- [x] a");
}

#[test]
fn inline_marks_hug_their_text() {
    check("a<b> b <i>c</i> </b>d<em> </em><del>e</del> 10<sup>2</sup>", "a **b *c*** d ~~e~~ 10^2");
    check("<b>a<br>b</b> <code>c`d</code>", "**a**\n**b** ``c`d``");
}

#[test]
fn links_are_absolute_and_unchanged() {
    check("<a href='../a%20b%2Fc?d=e&f#g'>[h]</a>", "[\\[h\\]](https://example.com/a%20b%2Fc?d=e&f#g)");
    check(
        "<a href=/a_(b)>c</a> <a href=/d)>e</a>",
        "[c](https://example.com/a_(b)) [e](<https://example.com/d)>)",
    );
    check("<a href='javascript:go()'>a</a> <a href=#b>c</a><h2>d<a href=#d>¶</a></h2>", "a c\n\n## d");
    check("<a href=/a><div>b</div><h3>c</h3><p>d</p></a>", "b\n\n### [c](https://example.com/a)\n\nd");
}

#[test]
fn images() {
    check(
        "<img src=data:, data-srcset='/w_1,a.png 400w,/w_2,a.png 800w'>",
        "![](https://example.com/w_2,a.png)",
    );
    check("<img src=data:, data-src=/a.png alt=b>", "![b](https://example.com/a.png)");
    check("a<img src=/b.png alt=icon box='0 0 16 16'><img src=/c.png alt=🙂 box='0 0 16 16'>", "a🙂");
    check("<figure><img src=/a.png><figcaption>b</figcaption></figure>", "![b](https://example.com/a.png)");
    check("<figure><img src=/a.png box='0 0 90 90'><div>Shoe</div><div>$9</div></figure>", "Shoe\n$9");
}

#[test]
fn code_keeps_its_shape() {
    check("<pre><code class=language-rust>a\n\tb\n\n\n```\n</code></pre>", "````rust\na\n\tb\n\n\n```\n````");
    check(
        "<pre><button>Copy</button><div><i class=ln>1</i>a\n</div><div>  b</div></pre>",
        "```\na\n  b\n```",
    );
    check("<table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table>", "```\na\nb\n```");
}

#[test]
fn formulas_replace_their_drawing() {
    check(r"a <span :formula='x^2'><b>x</b>2</span><div :formula='\pi'>π</div>", "a $x^2$\n\n$$\\pi$$");
}

#[test]
fn tables() {
    check(
        "<table><tr><th>a<th>b<tr><td>c|d<td><p>e<p>f</table>",
        "| a | b |\n| --- | --- |\n| c\\|d | e f |",
    );
    check(
        "<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>c<td>d<td>e<tr><td>f<td>g</table>",
        "| a |  | b |\n| --- | --- | --- |\n| c | d | e |\n| c | f | g |",
    );
    check("<table><tr><td>a<td><table><tr><td>b</table></table>", "a\n\nb");
}

fn post(html: &str) -> String {
    markdown_of_html(
        &dom_query::Document::from(html).select("body"),
        &"https://example.com/".parse().unwrap(),
    )
}

#[test]
fn a_post_keeps_its_structure() {
    let html = "<h2 id=a>Title</h2>\n <p> One <b>bold</b>\n <a href='/a'>link</a><br>two</p><p></p>
        <ol><li>a</li><li><p>b</p></li></ol><blockquote>q</blockquote>
        <pre><code class='language-py'>if a:\n    b\n</code></pre><button>More</button>
        <a href='javascript:x'>plain</a> <a href=/b>https://example.com/b</a> <img data-tex=x^2>";
    let expected = "## Title\n\nOne bold [link](https://example.com/a)\ntwo\n\n1. a\n2. b\n\n> q\n\n\
        ```py\nif a:\n    b\n```\n\nplain https://example.com/b $x^2$";
    assert_eq!(post(html), expected);
    assert_eq!(post(&format!("{}deep", "<span>".repeat(5000))), "deep");
}

#[test]
fn a_post_loses_only_what_its_markup_hides() {
    let html = "<h1><a style='text-decoration:none;overflow:hidden;opacity:0.5'>a</a></h1><p hidden>b</p>
        <p style='color:red; DISPLAY : none !important'>c</p><p style=font-size:0px>d</p><style>e{}</style>";
    assert_eq!(post(html), "# a");
}

#[test]
fn cited_text_hands_over_its_links_and_leaves_code_alone() {
    let html = "<ul><li><a href=/a_(b)>[1]</a> x[0](y)\u{fdd0}</ul>Hi!<a href=/><img src=/l alt=Logo></a> <img src=/p>
        <pre>- [a](https://a.test/)</pre><table><tr><th>a<th>b<tr><td>c<td><a href=/d>d</a></table>";
    let body = extract(&dom(html), Style::Cited, &Embeds::new()).body;
    let expected = "  * <[1] /a_(b)> x[0](y)\n\nHi!<[Image 0: Logo] /> [Image 1]\n\n    - [a](https://a.test/)\n\n\
        | a | b |\n| c | <d /d> |";
    assert_eq!(cite(&body, |text, url| format!("<{text} {}>", url.path())), expected);
}

#[test]
fn landmarks_name_their_lines_through_frames_and_tables() {
    let html = "<p>a<section id=s><h2>B <i>c</i></h2></section><iframe key=1></iframe>
        <table><tr><th>d<th>e<tr id=r><td><td>f</table><a name=n></a><ul><li>g<li id=l>h</ul>";
    for style in [Style::Article, Style::Text] {
        let frame = extract(&dom("x<h3 id=in>y</h3>"), style, &Embeds::new()).into_embed();
        let Extracted { body, landmarks, .. } = extract(&dom(html), style, &[(1, frame)].into());
        let letters = |line| body.split('\n').nth(line).unwrap().replace(|c: char| !c.is_alphabetic(), "");
        let found: Vec<_> = landmarks
            .iter()
            .map(|it| format!("{}:{}={}", it.level.unwrap_or(0), it.name, letters(it.line)))
            .collect();
        assert_eq!(found, ["0:s=Bc", "2:B c=Bc", "0:in=y", "3:y=y", "0:r=f", "0:n=g", "0:l=h"]);
    }
}

const TAGS: &str = "<p>,<div>,</div>,<ul>,<ol>,<li>,</ul>,<table>,<tr>,<td>,<th rowspan=3>,<td colspan=900>,</table>,\
    <caption>,<pre>,</pre>,<code>,<b>,</b>,<a href=/a>,</a>,<h2>,</h2>,<blockquote>,<br>,<figure>,<figcaption>,<img>";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_nesting_of_tags_loses_a_word(
        tags in prop::collection::vec(prop::sample::select(TAGS.split(',').collect::<Vec<_>>()), 0..30),
    ) {
        let html: String = tags.iter().enumerate().map(|(index, tag)| format!("{tag}w{index}w ")).collect();
        let markdown = super::render(&Measured::new(&dom(&html), &Embeds::new()), 0, super::Dialect::Full);
        let lost = (0..tags.len()).find(|index| !markdown.contains(&format!("w{index}w")));
        prop_assert_eq!(lost, None, "{}\n{}", html, markdown);
    }
}

#[test]
fn a_heading_over_a_column_leaves_the_table_a_table() {
    let html = "<table><tr><th><h2>Plan</h2><th><h2>Pro</h2><tr><td>Berths<td>5</table>";
    check(html, "| Plan | Pro |\n| --- | --- |\n| Berths | 5 |");
}
