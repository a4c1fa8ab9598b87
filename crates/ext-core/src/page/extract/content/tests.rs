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
    assert_eq!(read("<title>Opinion | It's here - Site</title><h1>It’s  here</h1><p>world").body, "world");
    assert_eq!(read("<title>Say hello | Site</title><h1>Hello</h1><p>world").body, "# Hello\n\nworld");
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

/// `count` items, with each `#` replaced by the item's number.
fn numbered(item: &str, count: usize) -> String {
    (1..=count).map(|number| item.replace('#', &number.to_string())).collect()
}

/// Some content between a site's menu and its footer, neither of which says what it is by its tag.
fn on_a_site(content: &str) -> String {
    let menu = numbered("<li><a href=/m#>JUNK #</a>", 12);
    format!(
        "<div class=site-header><ul class=menu>{menu}</ul></div>{content}\
         <div class=site-footer><ul>{menu}</ul><p>© 2024 JUNK. All rights reserved.</div>"
    )
}

#[test]
fn no_result_is_lost_beside_a_few_long_ones() {
    let top = numbered("<div class=hit><a href=/t#>Top #</a><p>summary…</div>", 2);
    for (open, item, close) in [
        ("<ul>", "<li><a href=/r#>Quay gauge #</a> (report, 20#)", "</ul>"),
        ("<div>", "<div class=row><a href=/r#>Quay gauge #</a></div>", "</div>"),
        ("<div>", "<article><h3><a href=/r#>Quay gauge #</a></h3><div>Report</div></article>", "</div>"),
        ("<table>", "<tr><td><a href=/r#>Quay gauge #</a><td>20#", "</table>"),
        ("", "<p><a href=/r#>Quay gauge #</a></p>", ""),
    ] {
        let results =
            format!("<h1>Search: tide gauge</h1><div>{top}</div>{open}{}{close}", numbered(item, 17));
        for wrapper in ["main", "div"] {
            check(
                &on_a_site(&format!("<{wrapper}>{results}</{wrapper}>")),
                &format!("Top Top{}", numbered(" /r#)", 17)),
            );
        }
    }
}

#[test]
fn a_product_keeps_its_price_and_stock() {
    for offer in [
        "<form><p class=price>€249.00<p class=stock>Only 3 left</p><input><button>Add to cart</button></form>",
        "<form class=cart><span>249.00 kr</span><div>Only 3 left</div><select></select><input></form>",
        "<aside class=buy-box><div>$249.00</div><div>Only 3 left</div><button>Buy now</button></aside>",
        "<div class=product-actions><b>£249.00</b><p>Only 3 left</p><button>Add to basket</button></div>",
    ] {
        let text = "<div class=description><p>one…<p>two…<p>three…</div>";
        for kinds in ["Product", "WebPage"] {
            let page = |content| {
                format!(
                    "<html :kinds={kinds}>{}",
                    on_a_site(&format!("<main><h1>Gauge</h1>{content}</main>"))
                )
            };
            check(&page(format!("{offer}{text}")), "249.00 left one three");
            check(&page(format!("{text}{offer}")), "one three 249.00 left");
        }
    }
}

#[test]
fn a_section_of_the_text_is_not_further_reading() {
    let cited = "<p>The <a href=/1>estuary survey of 1998</a> first tied lag to silt, and the \
        <a href=/2>two-well trial</a> measured it, but needed a diver for every reading.";
    for heading in [
        "Related work",
        "Related studies",
        "Recommended settings",
        "Most popular methods",
        "Comments",
        "相关工作",
    ] {
        for (open, close) in
            [("<section>", "</section>"), ("<section class=related-work>", "</section>"), ("", "")]
        {
            let page = format!(
                "<article>{ARTICLE}</p>{open}<h2>{heading}</h2>{cited}</p>{close}<h2>Method</h2><p>four…</article>\
                 <div><h2>Related posts</h2><ul><li><a href=/a>JUNK for winter</a><li><a href=/b>JUNK roof</a></ul></div>"
            );
            check(&page, &format!("three {heading} estuary Method four"));
        }
    }
}

#[test]
fn a_list_of_links_in_the_text_stays() {
    let list =
        "<ul><li><a href=/1>Silt in the pipe</a><li><a href=/2>Weed</a><li>Ice<li><a href=/3>Wire</a></ul>";
    for part in [
        format!("<p>The causes are:</p>{list}<p>four…"),
        format!("<p>The causes are:</p><div>{list}</div>"),
        format!("<p>There are four causes.</p>{list}<p>four…"),
        format!("<h2>The causes</h2>{list}<h2>Cure</h2><p>four…"),
        format!("<section><h2>The causes</h2>{list}</section><section><h2>Cure</h2><p>four…</section>"),
    ] {
        check(
            &on_a_site(&format!("<article>{ARTICLE}</p>{part}</article>")),
            "three causes Silt Weed Ice Wire",
        );
    }
}

#[test]
fn a_topic_in_a_name_does_not_make_clutter() {
    for part in [
        "<p id=gdpr-retention>Records are erased after 18 months, unless a fee is still unpaid on that day.</p>",
        "<table class=cookie-table><tr><th>Cookie<th>Kept for<tr><td>berth_id<td>18 months</table>",
        "<div class=cookies-used><h2>What we store</h2><p>One cookie is kept for 18 months.</p></div>",
        "<section id=login-help><h2>If you are locked out</h2><p>Accounts close after 18 months.</p></section>",
        "<p class=share-price>The shares have doubled in 18 months.</p>",
        "<ul class=legal-grounds><li>A contract, for 18 months<li>Your consent</ul>",
    ] {
        let banner = "<div class=cookie-banner>JUNK uses cookies. <button>Accept</button></div>";
        check(&format!("<main>{ARTICLE}</p>{part}<p>four…</main>{banner}"), "three 18 months four");
    }
}

#[test]
fn the_way_to_the_next_page_stays() {
    for pager in [
        "<nav class=pagination><span>1</span> <a href=?page=2>2</a> <a href=?page=3>3</a> <a href=?page=2>Next</a></nav>",
        "<ul class=pager><li>1<li><a href=?page=2>2</a></ul>",
        "<div><b>1</b> <a href=?page=2>2</a> <a href=?page=3>3</a></div>",
        "<nav><a href=?page=2 rel=next>›</a></nav>",
        "<div class=nav-links><a href=?page=2>« Older posts</a></div>",
        "<div><a href=?page=2>下一页</a></div>",
    ] {
        for text in [ARTICLE, "<p>one three…"] {
            check(
                &format!("<nav><a href=/>JUNK</a></nav><article>{text}</article>{pager}"),
                "one three ?page=2)",
            );
        }
    }
    check(
        &format!("<article>{ARTICLE}</article><nav><a href=/JUNK>7</a> <a href=/JUNK>8</a></nav>"),
        "one three",
    );
}

#[test]
fn pages_without_paragraphs_keep_their_text() {
    for (open, item, close) in [
        (
            "<div>",
            "<div class=mail><div>Sender</div><div><a href=/#>Invoice of the week #.</a></div><div>9:#</div></div>",
            "</div>",
        ),
        (
            "<form>",
            "<div><label>Length of the boat at berth #.</label><input></div>",
            "<button>Save</button></form>",
        ),
        (
            "<table><tr><th>Job<th>State",
            "<tr><td><a href=/#>Nightly build of the branch #.</a><td>failed",
            "</table>",
        ),
        ("<div>", "<div class=tile><span>Orders in the region #.</span><div>4#</div></div>", "</div>"),
        ("<ul>", "<li><a href=/#>Chapter on the care of boats #.</a>", "</ul>"),
        ("<div>", "<div><a href=/#>港口潮位观测报告第 #.</a><span>2024-05-01</span></div>", "</div>"),
    ] {
        let content = format!("{open}{}{close}", numbered(item, 50));
        for (before, after) in [
            ("<main><h1>Overview</h1>", "</main>"),
            ("<div>", "</div>"),
            ("<main><h1>Overview</h1><p>note…</p>", "</main>"),
        ] {
            check(&on_a_site(&format!("{before}{content}{after}")), numbered("#. ", 50).trim());
        }
    }
}

#[test]
fn a_reply_keeps_its_author_and_date() {
    let reply = "<div class=comment><div><a href=/u#>writer#</a></div><div class=time># days ago</div>\
        <div><p>reply#…</div><div class=actions><a href=/r>Reply</a></div></div>";
    let page = format!(
        "<html :kinds=DiscussionForumPosting><main><h1>Why?</h1><p>question…</p>{}</main>",
        numbered(reply, 4)
    );
    check(&page, &format!("question{}", numbered(" writer# days reply#", 4)));
}

#[test]
fn a_post_is_dated_by_its_own_day_and_not_by_its_author_s_joining() {
    let stats = "<dl><dt>Posts<dd>1#</dl>".repeat(6);
    let (name, date, text) = ("<a href=/u#>ab#00</a>", "# March 2024", "<div><p>reply#…</div>");
    for post in [
        format!(
            "<dl class=postprofile><dt>{name}<dd>Joined: JUNK 2009</dl><div><p class=author>{date}</p>{text}</div>"
        ),
        format!(
            "<div class=user><h4>{name}</h4><dl><dd>JUNK 7, 2009</dl>{stats}</div><div><time>{date}</time>{text}</div>"
        ),
        format!(
            "<div class=left><p><a href=/u#>writer ab#00</a><dl><dt>Registered<dd>JUNK 2009</dl></div><div>{date}</div>{text}"
        ),
        format!(
            "<div class=member><div>{name}</div><div>Member since JUNK 2009</div><div>{date}</div></div>{text}"
        ),
        format!(
            "<div class=profile><div>{name}</div><div>注册时间 2009-JUNK</div></div><div>发表于 {date}</div>{text}"
        ),
    ] {
        let posts = numbered(&format!("<div class=message>{post}</div>"), 4);
        let page = format!("<html :kinds=DiscussionForumPosting><main><h1>Why?</h1>{posts}</main>");
        check(&page, numbered("ab#00 March reply# ", 4).trim());
        check(&page.replace("<p>reply2", "<p>I joined in 2019<p>reply2"), "ab200 joined reply2");
    }
}

#[test]
fn an_answer_s_editor_does_not_pass_for_its_author() {
    let signed = |deed: &str, name: &str| {
        format!(
            "<div class=user-info><div class=time>{deed} # May 2020</div><div><a href=/u>{name}#</a></div></div>"
        )
    };
    let text = "<p>reply#…".repeat(12);
    let answer = format!(
        "<div class=answer><div>{text}</div>{}{}</div>",
        signed("edited", "editor"),
        signed("answered", "writer")
    );
    let page =
        format!("<html :kinds=QAPage><main><h1>Why?</h1><p>question…</p>{}</main>", numbered(&answer, 3));
    check(&page, numbered("reply# edited editor# answered writer# ", 3).trim());
}

#[test]
fn the_text_under_the_headline_stays_whatever_is_around_it() {
    let others = numbered("<li><h3><a href=/#>Another story</a></h3><p>teaser…", 8);
    let story = "<div role=dialog class='modal sidebar promo'><h1>Silt at the quay</h1><p>one…</div>";
    check(&format!("<title>Silt at the quay | News</title>{story}<main><ul>{others}</ul></main>"), "one");
}

#[test]
fn a_manual_keeps_all_of_its_sections() {
    let entry = "<section><h2>option#</h2><dl><dt><code>--flag#</code><dd>Turns it on.</dl><pre>run #;</pre>\
        <p>See <a href=/#>the reference</a>.</section>";
    let page = format!("<div class=document><section>{ARTICLE}</section>{}</div>", numbered(entry, 12));
    check(&on_a_site(&page), &format!("three{}", numbered(" option# --flag# Turns #; reference", 12)));
}

#[test]
fn a_large_loss_is_told_with_its_size_and_headings() {
    let teasers = numbered("<div><h3><a href=/#>Another story, number #</a></h3><p>In brief</div>", 30);
    let page = read(&format!("<article>{ARTICLE}</article><aside><h2>More stories</h2>{teasers}</aside>"));
    let warning = "Left out as not the main content: 39% of the visible text (1024 characters), under the headings \
        \"More stories\" (1024). Read the page in text mode (extract: \"text\") to get it.";
    assert_eq!(page.warnings, [warning]);
    assert!(read(&format!("<nav><a href=/>Home</a></nav>{ARTICLE}")).warnings.is_empty());
}

#[test]
fn a_chapter_may_have_a_stock_phrase_for_its_title() {
    let chapter = |title: &str, body: &str| format!("<div class=section><h2>{title}</h2>{body}</div>");
    let linked = "<div class=section><h3>Reverse</h3><p>last…<p><a href=/g>The guide</a></div>".repeat(4);
    for title in ["Related objects", "In popular culture", "Recommended dosage", "Responses", "Comments"] {
        for opening in ["<p>Take two.</p>", "<ul><li>Take two</ul>", "<table><tr><td>Take<td>two</table>"] {
            let chapters =
                chapter("Use", "<p>four…<p>five…") + &chapter(title, &format!("{opening}{linked}"));
            check(
                &on_a_site(&format!("<div>{ARTICLE}</p>{chapters}</div>")),
                &format!("{title} two last last last last"),
            );
        }
    }
    let teasers = chapter("Related posts", &"<p><a href=/a>JUNK and more</a>".repeat(3));
    check(&on_a_site(&format!("<div>{ARTICLE}</p>{}{teasers}</div>", chapter("Use", "<p>four…"))), "four");
}

#[test]
fn a_manual_has_no_holes() {
    for (part, words) in [
        ("<h4>Return value</h4><div><div><p>Type: <a href=/b>Level</a></div></div>", "Return Type Level"),
        (
            "<div class=signature>class Gauge<div>extends <a href=/o>Instrument</a></div></div>",
            "Gauge Instrument",
        ),
        ("<ul class=member-list><li><h3>read</h3><dl><dt>Since:<dd>1.4</dl></ul>", "read Since 1.4"),
        (
            "<figure><pre>tide()</pre><figcaption><a href=#l>Listing 4</a>: Tides</figcaption></figure>",
            "tide Listing",
        ),
        ("<aside><aside><a href=#n>1</a><p>The sign is the opposite.</aside></aside>", "opposite"),
    ] {
        let manual = format!("{ARTICLE}</p><pre>open()</pre><p>Call <code>open</code> first…</p>{part}");
        let bar = "<div class=toolbar><div>JUNK</div></div><div><div><button>JUNK</button></div></div>";
        check(&on_a_site(&format!("<main><div>{manual}</div>{bar}</main>")), &format!("first {words}"));
    }
}

#[test]
fn a_dashboard_keeps_the_figure_of_each_label() {
    let tiles =
        numbered("<div class=user-stats><span>Boats in basin #</span><div class=badge>4#7</div></div>", 6);
    let log = numbered("<div>Lock # opened for a tanker</div>", 40);
    check(
        &on_a_site(&format!("<main><h1>Harbour</h1><div>{tiles}</div>{log}</main>")),
        "basin 417 basin 467 Lock",
    );
}

#[test]
fn a_mail_keeps_its_sender_and_its_date() {
    let head = "<div><h5>Berth fees</h5><div>From: office</div><div class=time>3 May 2024</div><label>Urgent</label></div>";
    check(
        &on_a_site(&format!("<main>{head}<div><p>one…<p>two…<p>three…</div></main>")),
        "fees office May Urgent one",
    );
}

#[test]
fn a_table_without_a_header_loses_no_row() {
    let files = numbered("<tr><td><a href=/#>file#</a><td><a href=/p#>patch</a>", 6);
    let table =
        format!("<table><tr><td><a href=/n>new</a><td>is a new file with the mode 0644{files}</table>");
    check(&on_a_site(&format!("<div>{table}</div><pre>one…</pre><pre>two…</pre>")), "0644 file1 file6 one");
}

#[test]
fn a_ticket_keeps_its_fields_and_its_changes() {
    let fields =
        numbered("<div class=attribute><div>Field #:</div><div><a href=/v#>value#</a></div></div>", 4);
    let entries = numbered(
        "<div class=entry><h4>Updated by Anna</h4><ul><li>Status changed from Open to State#</ul></div>",
        3,
    );
    let notes = numbered("<div class=entry><h4>Updated by Anna</h4><p>note#…</div>", 2);
    let ticket =
        format!("<h1>Headline</h1><div>{fields}</div><div><p>one…<p>two…</div><div>{notes}{entries}</div>");
    let page = format!("<html :kinds=QAPage>{}", on_a_site(&format!("<div>{ticket}</div>")));
    check(&page, "value1 value4 one note2 State1 State3");
}

#[test]
fn a_label_keeps_the_link_beside_it() {
    let line =
        "<p box='0 900 80 20'>Filed under</p><div class=tags box='90 900 50 20'><a href=/t>Tides</a></div>";
    check(&on_a_site(&format!("<article>{ARTICLE}</p>{line}<p>four…</article>")), "Filed Tides four");
}
