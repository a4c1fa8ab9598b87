use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::page::dom::testing::dom;
use crate::page::extract::Embeds;
use crate::page::extract::page::Page;

#[track_caller]
fn check(html: &str, markdown: &str) {
    assert_eq!(super::render(&Page::new(&dom(html), &Embeds::new()), 0), markdown);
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

const TAGS: &str = "<p>,<div>,</div>,<ul>,<ol>,<li>,</ul>,<table>,<tr>,<td>,<th rowspan=3>,<td colspan=900>,</table>,\
    <caption>,<pre>,</pre>,<code>,<b>,</b>,<a href=/a>,</a>,<h2>,</h2>,<blockquote>,<br>,<figure>,<figcaption>,<img>";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_nesting_of_tags_loses_a_word(
        tags in prop::collection::vec(prop::sample::select(TAGS.split(',').collect::<Vec<_>>()), 0..30),
    ) {
        let html: String = tags.iter().enumerate().map(|(index, tag)| format!("{tag}w{index}w ")).collect();
        let markdown = super::render(&Page::new(&dom(&html), &Embeds::new()), 0);
        let lost = (0..tags.len()).find(|index| !markdown.contains(&format!("w{index}w")));
        prop_assert_eq!(lost, None, "{}\n{}", html, markdown);
    }
}
