use serde_json::{Value, json};

use super::*;
use crate::page::dom::testing::dom;
use crate::page::extract::{Style, extract};

fn main_of(html: &str) -> Collection {
    collections(&dom(html), None).into_iter().max_by_key(|collection| collection.score).unwrap()
}

fn rows(html: &str) -> Value {
    let lines = Sheet::new(&main_of(html).rows).json_lines();
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

const TIDES: &str = "<table><tr><th>Port<th>Height<tr><td>Hull<td>7<tr><td>Leith<td>5</table>";

#[test]
fn a_table_has_named_columns_links_and_empty_cells() {
    let html = "<table><thead><tr><th>Boat ▲<th>Berth<th>Fee<tbody><tr><td><a href=/tern>Tern</a><td><td>12
        <tr><td>Skua<td>B4<tfoot><tr><td colspan=2>Total<td>12</table>";
    assert_eq!(
        rows(html),
        json!([
            {"Boat": "Tern", "Boat_url": "https://example.com/tern", "Berth": "", "Fee": "12"},
            {"Boat": "Skua", "Boat_url": "", "Berth": "B4", "Fee": ""},
        ])
    );
    assert_eq!(main_of(html).footer.unwrap(), "Total 12");
}

#[test]
fn spanning_headers_and_cells_reach_each_column_and_row() {
    let html = "<table><tr><th rowspan=2>Day<th colspan=2>Tide<tr><th>High<th>Low
        <tr><td rowspan=2>Mon<td>7<td>1<tr><td>6<td>2</table>";
    assert_eq!(rows(html)[1], json!({"Day": "Mon", "Tide / High": "6", "Tide / Low": "2"}));
}

#[test]
fn a_header_in_a_table_of_its_own_names_the_next_table() {
    let html = "<table><tr><th>Port<th>Port</table><table><tr><td>Hull<td>Leith</table>";
    assert_eq!(rows(html), json!([{"Port": "Hull", "Port_2": "Leith"}]));
}

#[test]
fn title_rows_become_a_column_and_repeated_headers_go() {
    let html = "<table><tr><th>Port<th>Height<tr><th colspan=2>East<tr><td>Hull<td>7
        <tr><th>Port<th>Height<tr><th colspan=2>West<tr><td>Oban<td>4</table>";
    assert_eq!(
        rows(html),
        json!([{"group": "East", "Port": "Hull", "Height": "7"}, {"group": "West", "Port": "Oban", "Height": "4"}])
    );
}

#[test]
fn cards_in_the_rows_of_a_grid_are_one_list_and_a_missing_field_shifts_nothing() {
    let card = |name: &str, rest: &str| {
        format!("<div class='col card'><h3><a href=/{name}>{name}</a></h3>{rest}<button>Buy</button></div>")
    };
    let (price, stock) = ("<div class=card__price>€4</div>", "<div class='text-sm stock'>3 left</div>");
    let html = format!(
        "<nav><ul><li><a href=/a>Home</a><li><a href=/b>Teas and more</a><li><a href=/c>About us</a></ul></nav>
        <div class=row>{}{}</div><div class=row>{}</div>",
        card("Assam", stock),
        card("Sencha", &format!("{price}{stock}")),
        card("Oolong", price),
    );
    assert_eq!(
        rows(&html),
        json!([
            {"title": "Assam", "url": "https://example.com/Assam", "price": "", "stock": "3 left"},
            {"title": "Sencha", "url": "https://example.com/Sencha", "price": "€4", "stock": "3 left"},
            {"title": "Oolong", "url": "https://example.com/Oolong", "price": "€4", "stock": ""},
        ])
    );
}

#[test]
fn fields_without_classes_line_up_by_their_form() {
    let html = "<ul><li><div>Assam</div><div>$4.50</div><div>12 reviews</div>
        <li><div>Sencha</div><div>7 reviews</div><li><div>Oolong</div><div>$9.00</div></ul>";
    assert_eq!(rows(html)[1], json!({"text": "Sencha", "price": "", "text_2": "7 reviews"}));
    assert_eq!(rows(html)[2], json!({"text": "Oolong", "price": "$9.00", "text_2": ""}));
}

#[test]
fn labels_name_their_values_and_tags_share_a_column() {
    let html = "<article><h2>Tern</h2><dl><dt>Length<dd>9<dt>Beam<dd>3</dl><ul class=tags><li>wood<li>sail</ul></article>
        <article><h2>Skua</h2><dl><dt>Beam<dd>4</dl><ul class=tags><li>steel</ul></article>";
    assert_eq!(
        rows(html),
        json!([
            {"title": "Tern", "Length": "9", "Beam": "3", "tags": "wood, sail"},
            {"title": "Skua", "Length": "", "Beam": "4", "tags": "steel"},
        ])
    );
}

#[test]
fn paragraphs_are_no_list_and_headings_label_a_table() {
    assert!(collections(&dom("<p>One thing.<p>Another thing.<p>A third thing."), None).is_empty());
    let html = format!("<h1>Coast</h1><h2>Winds</h2><h2 id=t>Tides</h2>{TIDES}");
    assert_eq!(main_of(&html).labels, ["Tides", "#t", "Coast"]);
}

#[test]
fn finds_the_lists_own_pager() {
    let pager = |after: &str| main_of(&format!("{TIDES}{after}")).pager;
    let second = Some(Pager::Link("https://example.com/docs/page?p=2".parse().unwrap()));
    assert_eq!(pager("<a href=?p=2>Next ›</a>"), second);
    assert_eq!(
        pager("<ul><li class=active><a href=?p=1>1</a><li><a href=?p=2>2</a><li><a href=?p=3>3</a></ul>"),
        second
    );
    assert_eq!(pager("<nav><a href=?p=2>›</a> <a href=?p=9>»</a></nav>"), second);
    assert_eq!(pager("<button key=4>Load 20 more</button>"), Some(Pager::Control(4)));
    assert_eq!(pager("<button key=4 aria-label='下一页'></button>"), Some(Pager::Control(4)));
    assert_eq!(pager("<button key=4 disabled>Next</button>"), Some(Pager::End));
}

#[test]
fn takes_nothing_else_for_a_pager() {
    for after in [
        "<form><input name=card><button key=4>Next</button></form>",
        "<button key=4>Next: pay now</button>",
        "<button key=4>Delete more</button>",
        "<div class=carousel><button key=4>Next</button></div>",
        "<a href=https://elsewhere.example/>Next</a>",
        "<h2>Comments</h2><button key=4>Load more</button>",
        "<table><tr><th>A<th>B<tr><td>1<td>2</table><button key=4>Next</button>",
    ] {
        assert_eq!(main_of(&format!("{TIDES}{after}")).pager, None, "{after}");
    }
}

#[test]
fn a_grid_of_boxes_under_a_header_is_a_table() {
    let cell = |(at, text): (usize, &str)| {
        let class = if at < 2 { "table-header" } else { ["even", "odd"][at / 2 % 2] };
        format!("<div class={class} box='{} {} 100 20'>{text}</div>", at % 2 * 100, at / 2 * 20)
    };
    let cells = ["Port", "Height", "Hull", "7", "Leith", "5"].into_iter().enumerate().map(cell);
    assert_eq!(rows(&format!("<div>{}</div>", cells.collect::<String>())), rows(TIDES));
}

#[test]
fn a_sentence_is_one_value_however_much_of_it_is_marked_up() {
    let item = |name: &str, others: &str| {
        format!("<article><h3>{name}</h3><p>It conflicts with the {others} locks.</p></article>")
    };
    let html = item("Share", "<code>ROW EXCLUSIVE</code>, <code>ACCESS EXCLUSIVE</code>")
        + &item("Row", "<code>SHARE</code>");
    assert_eq!(
        rows(&html)[0],
        json!({"title": "Share", "text": "It conflicts with the ROW EXCLUSIVE, ACCESS EXCLUSIVE locks."})
    );
}

#[test]
fn a_blank_box_shifts_nothing_where_no_class_names_the_columns() {
    let row = |(line, cells): (usize, [&str; 3])| {
        let cell = |(at, text)| format!("<div box='{} {} 100 20'>{text}</div>", at * 100, line * 20);
        format!("<div>{}</div>", cells.into_iter().enumerate().map(cell).collect::<String>())
    };
    let lines =
        [["Tern", "4", "10"], ["Skua", "", "20"], ["Auk", "6", "30"]].into_iter().enumerate().map(row);
    assert_eq!(
        rows(&format!("<div>{}</div>", lines.collect::<String>()))[1],
        json!({"column_1": "Skua", "column_3": "20", "column_2": ""})
    );
}

#[test]
fn a_term_or_a_linked_heading_is_one_row_with_what_follows_it() {
    let terms = "<dl><dt>Ebb<dd>The falling tide<dt>Flood<dd>The rising tide</dl>";
    assert_eq!(rows(terms)[1], json!({"title": "Flood", "text": "The rising tide"}));
    let hit =
        |name: &str, rest: &str| format!("<h3><a href=/{name}>{name}</a></h3><p>About {name}</p>{rest}");
    let html = [hit("Ebb", "<time>May</time>"), hit("Neap", ""), hit("Flood", "<time>June</time><p>Page 1")]
        .concat();
    let row = |name: &str, date| json!({"title": name, "url": format!("https://example.com/{name}"), "text": format!("About {name}"), "date": date});
    assert_eq!(rows(&html), json!([row("Ebb", "May"), row("Neap", ""), row("Flood", "June")]));
}

#[test]
fn a_second_line_belongs_to_the_row_above() {
    let item = |n| format!("<tr><td>{n}.<td>Story<tr><td colspan=2>{n} points");
    let html = format!("<table><tr><th>Rank<th>Title{}{}</table>", item(1), item(2));
    assert_eq!(rows(&html)[1], json!({"Rank": "2.", "Title": "Story", "details": "2 points"}));
    let unfolded = "The quay at Hull is closed until the dredger has left the basin.";
    let html = TIDES.replace("<tr><td>Leith", &format!("<tr><td colspan=2>{unfolded}<tr><td>Leith"));
    assert_eq!(
        rows(&html),
        json!([{"Port": "Hull", "Height": "7", "details": unfolded}, {"Port": "Leith", "Height": "5", "details": ""}])
    );
}

#[test]
fn a_reply_is_a_row_of_its_own() {
    let post = |name: &str, replies: &str| format!("<li><h4>{name}</h4><p>Says {name}</p><ul>{replies}</ul>");
    let html = format!("<ul>{}{}</ul>", post("Ann", &post("Bo", &post("Cy", ""))), post("Di", ""));
    let row = |name: &str, level| json!({"title": name, "text": format!("Says {name}"), "level": level});
    assert_eq!(rows(&html), json!([row("Ann", "1"), row("Bo", "2"), row("Cy", "3"), row("Di", "1")]));
}

#[test]
fn lists_under_headings_are_not_the_rows_of_one_list_unless_they_are_properties() {
    let day = |name: &str, [first, second]: [&str; 2]| {
        format!(
            "<h2>{name}</h2><ul><li><time>{first}</time> <b>Knots for all</b><li><time>{second}</time> <b>Charts and tides</b></ul>"
        )
    };
    let page = |days: [String; 2], open, close| days.map(|day| format!("{open}{day}{close}")).concat();
    for (open, close) in [("", ""), ("<section>", "</section>")] {
        let html = page([day("Mon", ["9:00", "12:00"]), day("Tue", ["9:00", "12:00"])], open, close);
        let found = collections(&dom(&html), None);
        assert_eq!(found.iter().map(|list| &*list.labels[0]).collect::<Vec<_>>(), ["Mon", "Tue"]);
        assert_eq!(rows(&html)[1], json!({"date": "12:00", "text": "Charts and tides"}));
    }
    let cards = page(["Tern", "Skua"].map(|name| day(name, ["Early", "Late"])), "<article>", "</article>");
    assert_eq!(rows(&cards)[1]["title"], "Skua");
}

#[test]
fn a_pager_is_known_by_its_address_its_picture_or_its_place() {
    let second = Some(Pager::Link("https://example.com/docs/page?page=2".parse().unwrap()));
    let inside = |row: &str| TIDES.replace("</table>", &format!("<tr><td colspan=2>{row}</table>"));
    for html in [
        format!("{TIDES}<a href=?page=2>Volgende</a>"),
        format!("{TIDES}<a href=?page=2><img src=a alt=Next></a>"),
        format!("<html :next=?page=2>{TIDES}"),
        inside("<a href=?page=2>Next</a>"),
        inside("<b>1</b> <a href=?page=2>2</a>"),
    ] {
        assert_eq!((main_of(&html).pager, rows(&html)), (second.clone(), rows(TIDES)), "{html}");
    }
    assert_eq!(rows(&inside("<a href=?page=1>1</a> <b>2</b>")), rows(TIDES));
    for control in ["<input type=button key=4 :shown=Next>", "<ul class=pager><li class=next key=4>Next</ul>"]
    {
        assert_eq!(main_of(&format!("{TIDES}{control}")).pager, Some(Pager::Control(4)), "{control}");
    }
}

#[test]
fn a_list_that_goes_on_without_a_safe_pager_says_so() {
    for (after, sign) in
        [("<p>Page 1 of 3", "Page 1 of 3"), ("<form><button key=4>Next</button></form>", "Next")]
    {
        let list = main_of(&format!("{TIDES}{after}"));
        assert!(
            list.pager.is_none() && list.warning.is_some_and(|warning| warning.contains(sign)),
            "{after}"
        );
    }
    assert_eq!(main_of(&format!("{TIDES}<p>Page 3 of 3")).warning, None);
}

#[test]
fn a_list_between_two_bars_is_found_and_ends_where_next_is_no_link() {
    let bar = "<div class=pager><a href=?from=0>previous 3</a> <span class=next key=1>next 3</span></div>";
    let html = format!("{bar}<ul><li>Tern<li>Skua<li>Auk</ul>{bar}");
    assert_eq!(rows(&html), json!([{"text": "Tern"}, {"text": "Skua"}, {"text": "Auk"}]));
    assert_eq!(main_of(&html).pager, Some(Pager::End));
}

#[test]
fn letters_and_days_group_the_rows_of_one_list() {
    for [first, second] in [["A", "T"], ["3 May 2024", "4 May 2024"]] {
        let html = format!(
            "<div><h3>{first}</h3><ul><li>Auk<li>Avocet</ul></div><div><h3>{second}</h3><ul><li>Tern</ul></div>"
        );
        let row = |text, group| json!({"text": text, "group": group});
        assert_eq!(rows(&html), json!([row("Auk", first), row("Avocet", first), row("Tern", second)]));
        let mut list = main_of(&html);
        list.narrow(|group| group == second);
        assert_eq!((list.rows.len(), list.labels), (1, vec![second.to_owned()]));
    }
}

#[test]
fn the_index_of_a_folder_has_the_columns_that_its_spaces_make() {
    let lines =
        "<a href=/>Up</a>                          -\n<a href=/a>a b.gz</a>  2024-03-01 10:22  1.2M\n";
    let html = format!("<pre><a href=?n>Name</a>    <a href=?m>Last modified</a>     Size<hr>{lines}</pre>");
    let row =
        |name, url, date, size| json!({"Name": name, "Name_url": url, "Last modified": date, "Size": size});
    let file = row("a b.gz", "https://example.com/a", "2024-03-01 10:22", "1.2M");
    assert_eq!(rows(&html), json!([row("Up", "https://example.com/", "", "-"), file]));
    assert_eq!(rows(&format!("<pre>{lines}</pre>"))[1]["column_3"], "1.2M");
}

#[test]
fn the_items_of_a_list_in_a_cell_stay_apart() {
    let html = "<table><tr><th>Port<th>Piers<tr><td>Oban<td><ul><li>North pier<li>Ferry pier</ul></table>";
    assert_eq!(rows(html)[0]["Piers"], "North pier; Ferry pier");
    assert!(extract(&dom(html), Style::Article, &Embeds::new()).body.contains("North pier; Ferry pier"));
}

#[test]
fn a_last_page_may_hold_one_item() {
    let page =
        |items: &str| format!("<ul class=links><li><a href=/>Home</a></ul><ul class=boats>{items}</ul>");
    let item = |name| {
        format!("<li class='post-{} boat'><h3><a href=/{name}>{name}</a></h3><p>For sale", str::len(name))
    };
    let before = main_of(&page(&["Tern", "Auk"].map(item).concat()));
    let next = |items: &str| collections(&dom(&page(items)), Some(&before)).pop();
    let last = next(&item("Skua")).unwrap();
    assert!(last.is_like(&before) && last.rows.len() == 1 && last.rows[0].name() == Some("Skua"));
    assert!(next("<li class=boat>No more boats").is_none());
}

#[test]
fn a_menu_is_known_as_one_and_has_one_column() {
    let links = ["wiki", "files", "news"].map(|it| format!("<li><a class={it} href=/{it}>{it}</a>")).concat();
    let menu = format!("<div id=main-menu><ul>{links}</ul></div>");
    assert!(main_of(&menu).is_menu && !main_of(&format!("<ul>{links}</ul>")).is_menu);
    assert_eq!(rows(&menu)[1], json!({"title": "files", "url": "https://example.com/files"}));
    assert!(!main_of("<ul class=menu><li><b>Soup</b> €4<li><b>Fish</b> €9<li><b>Tea</b> €2</ul>").is_menu);
}

#[test]
fn a_button_without_words_may_be_named_as_the_next_page() {
    let pager =
        |class: &str| main_of(&format!("{TIDES}<div><button class={class} key=1></button></div>")).pager;
    assert_eq!((pager("next-page"), pager("next-step")), (Some(Pager::Control(1)), None));
}
