use super::{Content, Scope, outline, state};
use crate::page::dom::testing::dom;

/// Each control's role, name and guess, and each dialog. `is="LISTENS"` sets a bit of [`state`].
fn listed(html: &str) -> Vec<String> {
    let mut dom = dom(html);
    for (id, node) in dom.nodes.iter_mut().enumerate() {
        node.key = id as u32 + 1;
        node.flags |= match node.attribute("is") {
            Some("LISTENS") => state::LISTENS,
            Some("POINTER") => state::POINTER,
            Some("RESIZES") => state::RESIZES,
            _ => 0,
        };
    }
    let line = |content| match content {
        Content::Control(control) => {
            let guess = control.detail("guess").map(|guess| format!("~{guess}"));
            Some(format!("{} {}{}", control.role, control.name, guess.unwrap_or_default()).trim().into())
        }
        Content::Text { role, text } if role == "open dialog" => Some(format!("{role} {text}")),
        _ => None,
    };
    outline(&dom, &Scope::Page).items.into_iter().filter_map(|item| line(item.content)).collect()
}

#[test]
fn a_name_comes_from_the_first_source_that_has_one() {
    let html = r#"<button aria-label="Close" title="Tip">x</button><button title="Tip">Save <b>all</b><span aria-hidden="true">!</span></button>
        <a :href="https://a.example/"><img alt="Home"></a><input title="Town" placeholder="Oslo"><div role="textbox" aria-placeholder="Reply"></div>"#;
    assert_eq!(
        listed(html),
        ["button Close", "button Save all", "link Home", "textbox Town", "textbox Reply"]
    );
}

#[test]
fn a_control_stays_one_under_any_role() {
    let html = r#"<input role="input" aria-label="A"><button role="presentation">B</button><div role="fancy switch">C</div>"#;
    assert_eq!(listed(html), ["textbox A", "button B", "switch C"]);
}

#[test]
fn labels_name_their_own_field_on_either_side() {
    let stacked = |rows: [(&str, u32); 5]| {
        let row = |(text, y): (&str, u32)| match text {
            "" => format!(r#"<input box="0 {y} 200 20">"#),
            text => format!(r#"<div box="0 {y} 200 20">{text}</div>"#),
        };
        rows.map(row).concat()
    };
    for html in [
        "<form>First <input> Last <input></form>".into(),
        "<form><input> First<br><input> Last</form>".into(),
        "<h2>Name</h2><input><p>First</p><input><p>Last</p>".into(),
        "<div><input><label>First</label></div><div><input><label>Last</label></div>".into(),
        "<div><p>First</p><input><p>As in your passport</p></div><div><p>Last</p><input></div>".into(),
        stacked([("Your name", 0), ("", 40), ("First", 62), ("", 102), ("Last", 124)]),
        stacked([("First", 0), ("", 22), ("Last", 62), ("", 84), ("All are needed", 124)]),
        r#"<p box="0 0 90 20">First</p><p box="100 0 90 20">Last</p><input box="0 22 90 20"><input box="100 22 90 20">"#.into(),
    ] {
        assert_eq!(listed(&html), ["textbox First", "textbox Last"], "{html}");
    }
}

#[test]
fn no_field_borrows_the_label_of_another() {
    assert_eq!(listed("<input><p>Between</p><input>"), ["textbox", "textbox"]);
    assert_eq!(listed(r#"<label :control>Town</label><input name="zip">"#), ["textbox ~zip"]);
    assert_eq!(listed(r#"<p box="0 0 200 20">Far above</p><input box="0 300 200 20">"#), ["textbox"]);
}

#[test]
fn a_field_in_a_table_is_named_by_its_row_and_column() {
    let row = |tag: &str, cells: [&str; 3]| {
        let cell = |at: usize| format!(r#"<{tag} box="{} 0 100 20">{}</{tag}>"#, at * 100, cells[at]);
        format!(r#"<tr box="0 0 300 20">{}</tr>"#, [0, 1, 2].map(cell).concat())
    };
    let tick = r#"<input :type="checkbox">"#;
    let html =
        format!("<table>{}{}</table>", row("th", ["User", "Read", "Write"]), row("td", ["Ada", tick, tick]));
    assert_eq!(listed(&html), ["checkbox Ada, Read", "checkbox Ada, Write"]);
    assert_eq!(
        listed("<table><tr><th>Town<td><input><tr><th>Street<td><input></table>"),
        ["textbox Town", "textbox Street"]
    );
}

#[test]
fn a_control_with_no_words_gets_a_marked_guess() {
    for (inside, guess) in [
        (r#"<i class="fa-solid fa-trash-can fa-2x"></i>"#, "trash can"),
        (r#"<img :picture="/static/ic_print_24px.png?v=3">"#, "print"),
        (r##"<svg><use :picture="/sprite.svg#icon-pencil"></use></svg>"##, "pencil"),
        (r#"<svg data-testid="DeleteOutlinedIcon"></svg>"#, "delete"),
        (r#"<span class="modal__close"></span>"#, "close"),
        (r#"<span :colour="229 57 53"></span>"#, "red #e53935"),
        (r#"<span :colour="0 0 128"></span>"#, "blue #000080"),
    ] {
        assert_eq!(listed(&format!("<button>{inside}</button>")), [format!("button ~{guess}")]);
    }
}

#[test]
fn the_items_of_a_list_with_one_listener_are_listed_and_the_parts_of_a_card_are_not() {
    let items = ["clickable A", "clickable B", "clickable C"];
    let rows =
        ["A", "B", "C"].map(|text| format!(r#"<div class="row" box="0 0 99 20">{text}</div>"#)).concat();
    assert_eq!(listed(r#"<ul is="LISTENS"><li>A<li>B<li>C</ul>"#), items);
    assert_eq!(
        listed(r#"<table is="LISTENS"><thead><tr><th>Name<tbody><tr><td>A<tr><td>B<tr><td>C</table>"#),
        items
    );
    assert_eq!(listed(&format!(r#"<div is="LISTENS">{rows}</div>"#)), items);
    assert_eq!(listed(&format!(r#"<div is="POINTER">{rows}</div>"#)), ["clickable A B C"]);
}

#[test]
fn cells_handles_and_dialogs_are_listed() {
    let html = r#"<div role="gridcell" tabindex="-1">12</div><div role="gridcell" tabindex="-1"><button>Open</button></div>
        <div is="RESIZES" flags="TRANSPARENT" box="0 0 4 300"></div><div role="dialog"><h2>Sure?</h2></div>"#;
    assert_eq!(listed(html), ["gridcell 12", "button Open", "resizer", "open dialog Sure?"]);
}

#[test]
fn a_hidden_select_is_listed_as_what_is_drawn_for_it() {
    let html = r#"<select aria-label="Country" :value="Peru" box="0 0 1 1"></select><span><span role="combobox">Peru</span></span>"#;
    assert_eq!(listed(html), ["combobox Country"]);
}

#[test]
fn a_frame_with_a_select_s_role_is_named_as_the_field_inside_it() {
    let html = "<p>Order</p><div role=combobox><input role=combobox aria-label=Port></div>";
    assert_eq!(listed(html), ["combobox Port"; 2]);
}

#[test]
fn a_hidden_field_is_listed_where_boxes_pass_their_clicks_to_it() {
    let row = |is| {
        let field = "<input aria-label=Code flags='TRANSPARENT CONCEALED ABSOLUTE'>";
        listed(&format!("<div is={is} box='0 0 200 40'><input aria-hidden=true flags=UNSEEN>{field}</div>"))
    };
    assert_eq!(row("LISTENS"), ["textbox Code"]);
    assert_eq!(row("still"), [""; 0]);
}

#[test]
fn each_cell_of_a_grid_with_one_listener_can_be_clicked() {
    let html =
        "<table is=LISTENS><tbody><tr><td role=gridcell>6<td role=gridcell>7<tr><td role=gridcell>8</table>";
    assert_eq!(listed(html), ["clickable 6", "clickable 7", "clickable 8"]);
}
