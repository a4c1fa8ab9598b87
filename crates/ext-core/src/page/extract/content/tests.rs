use crate::page::dom::testing::dom;
use crate::page::extract::{Embeds, Extracted, Style, extract};

/// Reads a page in which each `…` stands for the rest of a long paragraph.
fn read(html: &str) -> Extracted {
    let rest = " goes on for a good while, as paragraphs do.".repeat(12);
    let embeds = Embeds::from([(1, format!("framed{}", rest.repeat(3))), (2, "JUNK".into())]);
    extract(&dom(&html.replace('…', &rest)), Style::Article, &embeds)
}

/// The words must come out in order, and no `JUNK` with them.
#[track_caller]
fn check(html: &str, words: &str) {
    let body = read(html).body;
    assert!(!body.contains("JUNK"), "{body}");
    words.split(' ').fold(body.as_str(), |rest, word| {
        rest.split_once(word).unwrap_or_else(|| panic!("no {word} in its place in:\n{body}")).1
    });
}

const ARTICLE: &str = "<h1>Headline</h1><p>one…<p>two…<p>three…";

#[test]
fn an_article_loses_what_surrounds_it() {
    for clutter in [
        "<nav>JUNK</nav>",
        "<footer>JUNK…</footer>",
        "<div class=cookieBanner>JUNK…</div>",
        "<div flags=FIXED>JUNK…</div>",
        "<div class=post-share>JUNK</div>",
        "<p class=byline>JUNK</p>",
        "<div><h2>You may also like</h2><p>JUNK</div>",
        "<ul><li><a href=/a>JUNK</a></ul>",
        "<form>JUNK<input></form>",
    ] {
        check(&format!("<div>{ARTICLE}</p>{clutter}</div><div>JUNK</div>"), "one two three");
    }
}

#[test]
fn content_with_a_misleading_name_stays() {
    for content in [
        "<section id=cookies><h2>Cookies</h2><p>kept</section>",
        "<section><h2>Related work</h2><p>kept…</section>",
        "<pre><span class=comment>kept</span></pre>",
        "<p>As <span class=author>kept</span> wrote</p>",
        "<table><tr><th>a<th>b<tr><td>c<td class=date>kept</table>",
        "<div class='has-sidebar x9ad3'>kept</div>",
        "<aside>kept</aside>",
    ] {
        check(&format!("<article>{ARTICLE}</p>{content}</article>"), "three kept");
    }
    check(&format!("<div class=sidebar-layout>{ARTICLE}</div>"), "one three");
}

#[test]
fn comments_go_with_a_warning_unless_the_page_is_a_thread() {
    let page = format!("<article>{ARTICLE}</article><div id=comments><p>reply…</div>");
    let article = read(&page);
    assert!(!article.body.contains("reply") && article.warnings[0].contains("text mode"));
    check(&format!("<html :kinds=DiscussionForumPosting>{page}"), "one reply");
    check(
        "<h1>Why?</h1><p>question<div class=comment>one…</div><div class=comment>two…</div><div class=comment>three…",
        "question one two three",
    );
}

#[test]
fn a_long_first_post_does_not_displace_the_replies() {
    let reply = "A short reply, though it is long enough to be read as a sentence of some kind or other.";
    check(&format!("<div class=post>{ARTICLE}</div><div class=post><p>{reply}</div>"), "one reply");
}

#[test]
fn results_and_prices_outlive_their_introduction() {
    let results = "<li><a href=/r>A result with a title</a>".repeat(60);
    check(
        &format!("<h1>Results</h1><div><p>intro…</div><ol>{results}<li><a href=/z>last</a></ol>"),
        "intro result last",
    );
    let rows = "<tr><td>Widget<td>$12.50".repeat(40);
    check(&format!("<div>{ARTICLE}</div><table>{rows}<tr><td>last<td>$1</table>"), "one $12.50 last");
}

#[test]
fn a_small_page_is_read_whole() {
    check(
        "<nav>menu</nav><div class=share>hello</div><button>Accept</button><footer>end",
        "menu hello Accept end",
    );
}

#[test]
fn a_page_that_looks_like_clutter_throughout_is_read_whole() {
    check(&"<nav><a href=/a>entry…</a></nav>".repeat(3), "entry entry entry");
}

#[test]
fn a_frame_can_be_the_content_but_not_an_advertisement() {
    check(
        "<p>before</p><iframe key=1></iframe><p>after</p><iframe key=2 box='0 0 300 250'></iframe>",
        "before framed after",
    );
    let menu = "<a href=/a>JUNK</a> ".repeat(300);
    check(&format!("<div>{menu}</div><div><iframe key=1></iframe></div>"), "framed");
}

#[test]
fn the_title_is_not_repeated() {
    assert_eq!(read("<title>Hello | Site</title><h1>Hello</h1><p>world").body, "world");
    assert_eq!(read("<title>Site</title><h1>Hello</h1><p>world").body, "# Hello\n\nworld");
    assert_eq!(read("<h1>Hello</h1><p>world").title, "Hello");
}

#[test]
fn further_reading_goes_without_a_box_of_its_own() {
    let more = "<h2>Related posts</h2><p><a href=/a>JUNK and more</a><p><a href=/b>JUNK and more</a>";
    check(&format!("<div>{ARTICLE}{more}<h2>Method</h2><p>four…</div>"), "one two three Method four");
    check(&format!("<div>{ARTICLE}<h2>Related work</h2><p><a href=/a>Cited</a><p>four…</div>"), "Cited four");
}

#[test]
fn only_a_product_loses_its_shelf_of_cards() {
    let shelf = |name: &str| {
        format!("<div><img src=a><a href=/a>{name} of a kind</a> in blue, for $5</div>").repeat(4)
    };
    let page = |kinds: &str, name| {
        format!(
            "<html :kinds={kinds}><div><h1>Mug</h1><p>one…<p>two…<p>three…<div>{}</div></div>",
            shelf(name)
        )
    };
    check(&page("Product", "JUNK"), "one two three");
    check(&page("QAPage", "Answer"), "one two three Answer");
}
