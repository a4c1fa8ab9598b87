//! What layout and paint say of a text: its gaps, its order, its strokes and its figures.

use ext_core::page::extract::Style;
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::frame::show;

/// Markdown, text mode and a snapshot all hold the words, whatever their lines and emphasis.
async fn check(html: &str, expected: &str) {
    let page = show(html).await;
    for text in [page.read(Style::Article).await, page.read(Style::Text).await, page.lines().await] {
        let words: Vec<_> = text.split_whitespace().map(|word| word.replace('*', "")).collect();
        assert_eq!(words.join(" "), expected, "{html}");
    }
}

fn each(text: &str, style: &str) -> String {
    text.chars().map(|letter| format!("<span style='{style}'>{letter}</span>")).collect()
}

#[test]
async fn words_that_styles_set_apart_stay_apart() {
    for (style, first) in [
        ("i { margin-right: 6px }", "i"),
        ("i, b { padding: 0 4px }", "i"),
        ("i::after { content: ' ' }", "i"),
        ("i::after { content: ''; display: block }", "i"),
        ("b::before { content: ''; display: inline-block; width: 4px; margin: 0 5px }", "i"),
        ("b { margin-left: 6px }", "span"),
    ] {
        check(&format!("<style>{style}</style><p><{first}>High</{first}><b>water</b>"), "High water").await;
    }
    check("<p><b style='margin-right:6px'>Anna</b>3 May", "Anna 3 May").await;
    check("<svg><text y=20><tspan x=0>12</tspan><tspan x=0 dy=18>34</tspan></text></svg>", "12 34").await;
    check("<p><i style=margin:4px>#tide</i><i style=margin:4px>(new)</i>", "#tide (new)").await;
    check("<p><i>7</i><i style=margin-left:2px>8</i>", "7 8").await;
    let keys = show("<style>kbd { padding: 4px }</style><kbd>Ctrl</kbd><kbd>C</kbd>").await;
    assert_eq!(keys.read(Style::Text).await, "Ctrl C");
    check("<p>un<mark style='padding:0 4px'>believ</mark>able, <b>bio</b>nic", "unbelievable, bionic").await;
}

#[test]
async fn pieces_that_touch_are_one_word() {
    check(&format!("<div style='display:flex'>{}</div>", each("$1,204.99", "")), "$1,204.99").await;
    check(&format!("<p>{}", each("Ahoy!", "display:inline-block")), "Ahoy!").await;
    check("<p><span style='float:left;font-size:40px'>T</span>he tide", "The tide").await;
    check(&format!("<div style='display:flex'>{}</div>", each("418", "width:22px")), "4 1 8").await;
}

#[test]
async fn items_are_read_in_the_order_in_which_they_are_drawn() {
    check("<div style='display:flex;flex-direction:column-reverse'><p>last<p>first</div>", "first last")
        .await;
    check("<div style='display:flex;flex-direction:row-reverse;gap:9px'><p>$5<p>Fee</div>", "Fee $5").await;
    check("<div style='display:grid'><p style='order:2'>last<p style='order:1'>first</div>", "first last")
        .await;
    check("<div><b style=float:right>$5</b><b style=float:right>2× &nbsp;</b>Fee</div>", "Fee 2× $5").await;
    let area = |(name, text)| format!("<div style='grid-area:{name}'>{text}</div>");
    let cells = [("a", "Net"), ("c", "Tax"), ("d", "$2"), ("b", "$10")].map(area).concat();
    let grid = format!("<div style='display:grid;grid-template-areas:\"a b\" \"c d\"'>{cells}</div>");
    check(&grid, "Net $10 Tax $2").await;
    let table = "<table><tfoot><tr><td>Sum</tfoot><tr><td>Rope</tr><thead><tr><td>Item</thead></table>";
    check(table, "Item Rope Sum").await;
    let placed = |side: &str| {
        let at = |offset: u32, text: &str| {
            format!("<div style='position:absolute;{side}:{offset}px'>{text}</div>")
        };
        format!("<div style='position:relative;height:90px'>{}{}</div>", at(60, "last"), at(0, "first"))
    };
    for html in [
        placed("top"),
        placed("left"),
        "<div style='display:grid'><p style='grid-row:2'>last<p style='grid-row:1'>first".into(),
    ] {
        check(&html, "first last").await;
    }
    check("<p><bdo dir=rtl>tset.yauq@anna</bdo> <span dir=rtl>tide</span>", "anna@quay.test tide").await;
}

#[test]
async fn a_stroke_across_a_price_strikes_it_and_other_lines_do_not() {
    let lined = |line: &str, html: &str| {
        format!(
            "<style>.a {{ position: relative }} .a::after {{ content: ''; position: absolute; {line} }}</style>{html}"
        )
    };
    let (price, middle) =
        ("<p><span class=a>$20</span> $15", "left: 0; right: 0; top: 50%; border-top: 1px solid");
    for line in [middle, "left: -2px; top: 45%; width: 110%; height: 2px; background: red; rotate: -9deg"] {
        check(&lined(line, price), "~~$20~~ $15").await;
    }
    check(
        &format!(
            "<p><span style='position:relative'>$20<i style='position:absolute;{middle}'></i></span> $15"
        ),
        "~~$20~~ $15",
    )
    .await;
    check(&lined("left: 0; right: 0; bottom: 0; border-top: 1px solid", price), "$20 $15").await;
    check(&lined(middle, "<div class=a style='text-align:center'>2024</div>"), "2024").await;
}

#[test]
async fn stars_give_their_rating() {
    let over = "position:absolute;left:0;top:0;width:70%;overflow:hidden;white-space:nowrap;color:gold";
    let under = "position:relative;display:inline-block;color:#ccc";
    let fill =
        "background:linear-gradient(90deg,gold 0%,gold 70%,#ccc 70%);background-clip:text;color:transparent";
    for html in [
        format!("<span style='{under}'>★★★★★<span style='{over}'>★★★★★</span></span>"),
        format!("<style>i::after {{ content: '★★★★★'; {over} }}</style><i style='{under}'>★★★★★</i>"),
        format!(
            "<style>i::before {{ content: '★★★★★' }}</style><i style='{under}'><i style='{over}'></i></i>"
        ),
        format!("<span style='{fill}'>★★★★★</span>"),
    ] {
        check(&format!("<p>Rated {html} by 12"), "Rated 3.5/5 ★ by 12").await;
    }
    for empty in ["color:#ddd", "color:#4b5563", "color:orange;opacity:.3"] {
        check(&format!("<p>{}{}", each("★★★", "color:orange"), each("★★", empty)), "★★★☆☆").await;
    }
    let dark =
        format!("<p style='background:#111'>{}{}", each("★★★", "color:#e5e5e5"), each("★★", "color:#555"));
    check(&dark, "★★★☆☆").await;
    check("<p style='background:white;color:#ddd'>★★★★★", "☆☆☆☆☆").await;
    check("<p>★★★★ hotel", "★★★★ hotel").await;
}

#[test]
async fn a_wheel_of_digits_gives_the_one_in_its_window() {
    let window = "display:inline-block;height:1em;line-height:1;overflow:clip";
    let wheel = |digit: u32| {
        let strip = each("0123456789", "display:block");
        format!(
            "<span style='{window}'><span style='display:block;translate:0 -{digit}em'>{strip}</span></span>"
        )
    };
    check(&format!("<p>Left: {}{}", wheel(4), wheel(2)), "Left: 42").await;
    let column: String = (0..60).map(|number| format!("{number:02}\\A ")).collect();
    let style =
        format!("b::before {{ content: '{column}'; white-space: pre; position: relative; top: -7em }}");
    check(&format!("<style>{style}</style><p>In <b style='{window}'></b> s"), "In 07 s").await;
}

#[test]
async fn a_stacked_fraction_keeps_its_bar() {
    let stack = |upper: &str, lower: &str| {
        format!(
            "<span style='display:inline-flex;flex-direction:column;vertical-align:middle'>\
             <span style='border-bottom:1px solid'>{upper}</span> <span>{lower}</span></span>"
        )
    };
    check(&format!("<p>2{} cups, {}", stack("1", "4"), stack("a + b", "2")), "2 1/4 cups, (a + b)/2").await;
    check(&format!("<p>{}", stack("120", "boats")), "120 boats").await;
}

#[test]
async fn small_cents_and_a_repeating_decimal_keep_their_value() {
    check(
        "<p><b style='font-size:30px'>12</b><b>99</b> €, <b style='font-size:30px'>3.</b><b>50</b>",
        "12^99 €, 3.50",
    )
    .await;
    check("<p>0.<span style='text-decoration:overline'>3</span>", "0.3\u{305}").await;
}

#[test]
async fn a_cell_that_spans_others_moves_no_value() {
    let page = show("<table><tr><td rowspan=2>Hull<td colspan=2>shut<td>1<tr><td>2<td>3<td>4<tr><td><td>5<td>6<td>7<tr><td>a<td>b<td>c<td>d</table>").await;
    assert_eq!(page.read(Style::Text).await, "Hull\tshut\t\t1\n\t2\t3\t4\n\t5\t6\t7\na\tb\tc\td");
    assert_eq!(page.lines().await, "Hull | shut | | 1\n| 2 | 3 | 4\n| 5 | 6 | 7\na | b | c | d");
}

#[test]
async fn a_generated_sign_stays_with_its_number() {
    let style = "<style>i::before { content: '<' } b::before { content: '–' } span + span::before { content: '/' }</style>";
    check(
        &format!("{style}<p><i>5</i> mg, <b>3</b> °C, <span>12</span><span>05</span>"),
        "<5 mg, –3 °C, 12/05",
    )
    .await;
    let glitch = "<style>p::before { content: attr(title); position: absolute }</style><p title=Sale>Sale";
    check(glitch, "Sale").await;
}

#[test]
async fn a_blank_cell_holds_its_column_in_a_table_of_plain_boxes() {
    let rows = [["Day", "Out", "In"], ["3 May", "", "45"], ["4 May", "80", "9"]];
    let table = |[open, row, cell]: [&str; 3]| {
        let cells =
            |texts: [&str; 3]| texts.map(|text| format!("<div {cell}><div>{text}</div></div>")).concat();
        let wrap = |cells: String| if row.is_empty() { cells } else { format!("<div {row}>{cells}</div>") };
        format!("<div {open}>{}</div>", rows.map(cells).map(wrap).concat())
    };
    for parts in [
        ["style='display:grid;grid-template-columns:1fr 1fr 1fr'", "", ""],
        ["", "style='display:flex'", "style='flex:1'"],
        ["style='display:table'", "style='display:table-row'", "style='display:table-cell;padding:4px'"],
        ["role=table", "role=row style='display:flex'", "role=cell style='flex:1'"],
    ] {
        let page = show(&table(parts)).await;
        assert!(
            page.read(Style::Article).await.ends_with("| 3 May |  | 45 |\n| 4 May | 80 | 9 |"),
            "{parts:?}"
        );
        assert_eq!(page.read(Style::Text).await, "Day\tOut\tIn\n3 May\t\t45\n4 May\t80\t9", "{parts:?}");
        assert_eq!(page.lines().await, "Day | Out | In\n3 May | | 45\n4 May | 80 | 9", "{parts:?}");
    }
}

#[test]
async fn a_tick_stands_beside_its_own_label() {
    let (hidden, small) = ("style='position:absolute;opacity:0'", "style='width:12px;height:12px'");
    for (html, expected) in [
        (format!("<label><input type=checkbox # {hidden}>Water</label>"), "[x] Water\n[ ] Water"),
        (format!("<input type=radio # {hidden}><label>Water</label>"), "[x] Water\n[ ] Water"),
        (format!("<div role=checkbox aria-checked=@ {small}></div><div>Water</div>"), "[x] Water\n[ ] Water"),
        (
            format!("<div>Water</div><button role=switch aria-checked=@ {small}></button>"),
            "Water [x]\nWater [ ]",
        ),
    ] {
        let row = |checked, stated| {
            format!("<div style='display:flex'>{}</div>", html.replace('#', checked).replace('@', stated))
        };
        let page = show(&(row("checked", "true") + &row("", "false"))).await;
        for style in [Style::Article, Style::Text] {
            assert_eq!(page.read(style).await, expected, "{html}");
        }
    }
}

#[test]
async fn a_read_gives_the_chosen_tab_and_what_a_slider_or_a_switch_stands_at() {
    let words = "<span style='flex:none;width:40px'>On</span><span style='flex:none;width:40px'>Off</span>";
    let switch = format!(
        "<span role=switch aria-checked=true style='display:inline-flex;width:40px;overflow:hidden'>{words}</span>"
    );
    for (html, expected) in [
        (
            "<i role=tab aria-selected=false>Month</i> <i role=tab aria-selected=true>Year</i>",
            "Month [x] Year",
        ),
        (
            "<button aria-pressed=false>Month</button><button aria-pressed=true>Year</button>",
            "Month [x] Year",
        ),
        ("Depth <span role=slider aria-valuenow=30 style='padding:4px'></span>", "Depth [30]"),
        (&switch, "[x] On"),
        ("<i role=option aria-selected=true>Red</i> <i role=option>Blue</i>", "[x] Red Blue"),
        (
            "<span style='padding:9px'><input type=checkbox checked style=opacity:0></span><b>Paid</b>",
            "[x] Paid",
        ),
        ("Depth <input type=range value=30>", "Depth [30]"),
        ("<button>S</button><button disabled>M</button><button>L</button>", "S [disabled] M L"),
        ("<label><input type=radio disabled>9:00</label>", "[disabled] 9:00"),
        ("<label><input type=checkbox disabled>Paint</label>", "[ ] Paint"),
        ("<input type=checkbox id=a>All<script>a.indeterminate = true</script>", "[-] All"),
    ] {
        assert_eq!(show(&format!("<p>{html}")).await.read(Style::Text).await, expected);
    }
}

#[test]
async fn a_bar_with_a_role_gives_its_share() {
    check(
        "<p>Used</p><div role=progressbar aria-valuenow=3 aria-valuemax=4 style='height:6px'></div>",
        "Used 75%",
    )
    .await;
    check("<p>Wait</p><div role=progressbar style='height:6px'></div>", "Wait").await;
}

#[test]
async fn a_label_that_floats_in_its_field_comes_before_the_value() {
    let field = |label, value| {
        format!(
            "<div style=position:relative><input value={value}><label style=position:absolute;left:0>{label}</label></div>"
        )
    };
    let page = show(&(field("Boat", "Heron") + &field("Port", "Hull"))).await;
    assert_eq!(page.read(Style::Text).await, "Boat\nHeron\nPort\nHull");
}

#[test]
async fn a_badge_is_no_exponent_and_a_drawn_point_needs_none() {
    let badge = "<span style=position:relative>Inbox<sup style=position:absolute;right:-20px>3</sup></span>";
    check(&format!("<p>{badge}"), "Inbox 3").await;
    check("<p>10<span style='font-variant-position:super'>3</span>", "10^3").await;
    check("<p>$<span>12</span><span>.</span><small>99</small>", "$12.99").await;
}

#[test]
async fn drawn_stars_give_their_rating_by_their_paint() {
    let row = |styles: [&str; 5]| {
        let shape = "<path d='M10 0l3 7h7l-6 5 2 8-6-5-6 5 2-8-6-5h7z'/>";
        let star = |style| format!("<svg width=20 height=20 style='stroke:gray;{style}'>{shape}</svg>");
        format!("<p>Rated <span class=rating>{}</span> by 12", styles.map(star).concat())
    };
    let (full, hollow, pale) = ("fill:orange", "fill:none", "fill:#ddd");
    check(&row([full, full, full, hollow, hollow]), "Rated 3/5 ★ by 12").await;
    check(&row([full, pale, pale, pale, pale]), "Rated 1/5 ★ by 12").await;
    check(&row([full; 5]), "Rated ★★★★★ by 12").await;
    check(&row([full, full, full, full, "fill:url(#part)"]), "Rated by 12").await;
}

#[test]
async fn a_cell_with_a_dot_or_a_hidden_check_box_is_not_empty() {
    let dot = "<span style='display:inline-block;width:10px;height:10px;background:red'></span>";
    let shape = "<svg width=12 height=12><path d='M0 0h9v9z' fill=green /></svg>";
    let tick = "<label style='display:block;height:16px'><input type=checkbox checked hidden></label>";
    let page = show(&format!("<table><tr><td>Pump<td>{dot}<td>{shape}<td>{tick}</table>")).await;
    let text = page.read(Style::Text).await;
    assert_eq!(
        text.split('\t').map(str::trim).collect::<Vec<_>>(),
        ["Pump", "(red icon)", "(green icon)", "[x]"]
    );
}

#[test]
async fn a_turned_arrow_and_a_replaced_text_read_as_they_are_drawn() {
    check("<p><span style='display:inline-block;rotate:180deg'>▲</span> 5%", "▼ 5%").await;
    let style = "<style>b { visibility: hidden } b::before { content: 'New'; visibility: visible }</style>";
    check(&format!("{style}<p><b>Old</b>"), "New").await;
}

#[test]
async fn a_drawing_without_a_name_is_a_tick_or_a_cross_by_its_shape() {
    let icon = |parts: &str| format!("<svg width=20 height=20 viewBox='0 0 20 20'>{parts}</svg>");
    let line = |d: &str, colour: &str| format!("<path d='{d}' fill=none stroke={colour} stroke-width=2 />");
    let (tick, cross, slash) = ("M5 10l4 4 6-8", "M6 6l8 8m0-8l-8 8", "M6 14l8-8");
    let disc = "<circle cx=10 cy=10 r=9 fill=black />";
    let ring = "<circle cx=10 cy=10 r=9 fill=none stroke=black stroke-width=1.5 />";
    for (frame, ink) in [("", "black"), (ring, "black"), (disc, "white")] {
        let [tick, cross, slash] = [tick, cross, slash].map(|d| icon(&format!("{frame}{}", line(d, ink))));
        check(&format!("<p>{tick} Water<p>{cross} Power<p>{slash} Fuel"), "✓ Water ✗ Power Fuel").await;
        check(&format!("<p>{} More", icon(&format!("{frame}{}", line("M6 8l4 4 4-4", ink)))), "More").await;
    }
    let sprite = format!("<svg hidden style=display:none><symbol id=icon-check>{disc}</symbol></svg>");
    check(&format!("{sprite}<p>{} Water", icon("<use href=#icon-check />")), "✓ Water").await;
}

#[test]
async fn a_read_gives_the_state_that_a_label_draws_for_its_input() {
    let knob = "<i style='display:inline-block;width:14px;height:14px;background:teal'></i>";
    let task = |state, name| format!("<p><label><input type=checkbox hidden {state}>{knob}</label> {name}");
    let page = show(&(task("checked", "Ropes") + &task("", "Fenders"))).await;
    assert_eq!(page.read(Style::Text).await.replace("\n\n", "\n"), "[x] Ropes\n[ ] Fenders");
    let radios = "<input type=radio name=t id=a hidden><input type=radio name=t id=b hidden checked>";
    let labels = "<label for=a>Linux</label> <label for=b>Mac</label>";
    for labels in [labels.into(), format!("<div>{labels}</div>")] {
        assert_eq!(show(&format!("{radios}{labels}")).await.read(Style::Text).await, "Linux [x] Mac");
    }
}

#[test]
async fn text_that_is_faded_masked_or_covered_is_not_seen() {
    let cover =
        |style: &str| format!("<div style='position:absolute;inset:0;background:white;{style}'></div>");
    let card = |inner: String| format!("<div style=position:relative>{inner}</div>");
    let patched = |style: &str, inner: &str| {
        let patch = format!("content:'';position:absolute;inset:0;background:white;{style}");
        format!("<style>div::after{{{patch}}}</style><div style=position:relative>{inner}</div>")
    };
    let behind = |style: &str, text: &str| {
        format!(
            "<div style=background:white;{style}><div style=position:relative;z-index:-1>{text}</div></div>"
        )
    };
    for hidden in [
        "<div style=opacity:.2><p style=opacity:.2>secret</p></div>".into(),
        "<p style='opacity:.1;color:#ddd;background:white'>secret</p>".into(),
        "<div style='mask:linear-gradient(transparent,transparent)'><p>secret</div>".into(),
        "<div style='mask:linear-gradient(red,red) 0 0/0 0 no-repeat'><p>secret</div>".into(),
        card(format!("<div>secret</div>{}", cover(""))),
        card(format!("{}<div style=position:relative>secret</div>", cover("z-index:1"))),
        patched("", "<b>secret</b>"),
        behind("", "secret"),
        "<svg width=90 height=30><text x=200 y=20>secret</text></svg>".into(),
    ] {
        check(&format!("<p>Open</p>{hidden}"), "Open").await;
    }
    for shown in [
        "<div style=opacity:.5><p style=opacity:.5>Open</p></div>".into(),
        "<p style='mask:linear-gradient(black,transparent)'>Open".into(),
        card(format!("{}<div style=position:relative>Open</div>", cover(""))),
        card(format!("<div style='position:relative;z-index:1'>Open</div>{}", cover(""))),
        card(format!("<div>Open</div>{}", cover("z-index:-1"))),
        card(format!("<div>Open</div>{}", cover("opacity:.5"))),
        card(format!("<div>Open</div>{}", cover("left:50%"))),
        patched("", "<b style=position:relative;z-index:1>Open</b>"),
        patched("z-index:-1", "Open"),
        behind("isolation:isolate", "Open"),
        "<svg width=90 height=30><g transform=scale(2)><text x=200 y=20>Open</text></g></svg>".into(),
    ] {
        check(&shown, "Open").await;
    }
}

#[test]
async fn a_flag_is_no_formula() {
    check("<svg><text y=20 data-math=N>North</text></svg><p data-latex=true>sea", "North sea").await;
}

#[test]
async fn code_in_paragraphs_keeps_its_indentation_beside_a_note() {
    let line = |(number, code, note)| {
        format!(
            "<p style='white-space:pre;font-family:monospace;position:relative'><span style=float:left>{number}</span>\
             <span>{code}</span><i style='position:absolute;right:0;font-family:serif'>{note}</i>"
        )
    };
    let page =
        show(&[(1, "if tide:", ""), (2, "    sail()", " never ran"), (3, "rest()", "")].map(line).concat())
            .await;
    assert_eq!(page.read(Style::Article).await, "```\nif tide:\n    sail() never ran\nrest()\n```");
}

#[test]
async fn digits_that_a_style_raises_after_a_word_are_its_power() {
    let raised = "position:relative;top:-.5em;font-size:70%";
    check(&format!("<p>5 m<span style={raised}>2</span> s<span style={raised}>-1</span>"), "5 m^2 s^-1")
        .await;
    check("<p>H<span style=font-variant-position:sub>2</span>O in B<small>4</small>", "H_2O in B4").await;
}

#[test]
async fn a_red_line_and_the_green_one_that_rewrites_it_are_a_diff() {
    let line = |colour, value| format!("<span style=display:block;background:{colour}>limit: {value}</span>");
    let page = show(&format!("<pre>{}{}end</pre>", line("#ffebe9", 10), line("#dafbe1", 25))).await;
    assert_eq!(page.read(Style::Text).await, "-limit: 10\n+limit: 25\n end");
}

#[test]
async fn a_check_box_or_a_slider_for_screen_readers_gives_its_state() {
    let hidden = |input: &str| {
        format!(
            "<span style='position:absolute;width:1px;height:1px;clip-path:inset(50%)'><input {input}></span>"
        )
    };
    let (tick, slider) = (hidden("type=checkbox checked"), hidden("type=range value=40"));
    let page = show(&format!("<label>{tick}Water</label><div>Depth {slider}</div>")).await;
    assert_eq!(
        page.read(Style::Text).await.split_whitespace().collect::<Vec<_>>(),
        ["[x]", "Water", "Depth", "[40]"]
    );
}

#[test]
async fn an_icon_that_is_scaled_to_nothing_is_passed_over() {
    check("<p><svg width=20 height=20><circle r=9 cx=9 cy=9 style=scale:0 /></svg>North", "North").await;
}
