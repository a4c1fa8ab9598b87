//! The recorder: what is drawn is read, and what is hidden or secret is not.

use ext_core::page::extract::Style;
use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::frame::show;

async fn text(html: &str) -> String {
    show(html).await.read(Style::Text).await
}

#[test]
async fn extracts_markdown_from_what_is_drawn() {
    let html = r#"<h2>Tides</h2><p>High at <b>noon</b>.<span style="opacity:0">Hidden</span></p>
        <div><template shadowrootmode="open"><ul><li>In a shadow</ul></template></div>"#;
    assert_eq!(show(html).await.read(Style::Article).await, "## Tides\n\nHigh at **noon**.\n\n- In a shadow");
}

#[test]
async fn each_way_of_hiding_text_keeps_it_out() {
    for style in [
        "display:none",
        "visibility:hidden",
        "font-size:0",
        "position:absolute;left:-9999px",
        "position:absolute;clip:rect(0,0,0,0)",
        "clip-path:inset(100%)",
        "height:0;overflow:hidden",
        "color:transparent",
        "filter:blur(5px)",
        "-webkit-text-security:disc",
        "color:#123;background:#123",
        "transform:scaleY(0)",
        "transform:rotateX(90deg)",
        "transform:scale(0.02)",
        "clip-path:inset(0 100% 0 0)",
        "clip-path:polygon(0 0, 100% 0, 100% 0, 0 0)",
        "width:80px;text-indent:100%;white-space:nowrap;overflow:hidden",
        "max-height:0;overflow:hidden;border:1px solid",
        "contain:strict",
        "position:absolute;backface-visibility:hidden;transform:rotateY(180deg)",
    ] {
        assert_eq!(text(&format!("<p>Seen</p><p style='{style}'>Unseen</p>")).await, "Seen", "{style}");
    }
}

#[test]
async fn hidden_columns_drawings_and_values_stay_out() {
    for html in [
        "<table><col><col style=visibility:collapse><tr><td>Seen<td>Unseen</table>",
        "Seen<svg><text y=20 fill=none>Unseen</text><text y=40 fill-opacity=0>Unseen</text></svg>",
        "Seen<input style='color:white;background:white' value=Unseen>",
    ] {
        assert_eq!(text(html).await, "Seen", "{html}");
    }
}

#[test]
async fn a_turned_card_shows_its_back_and_an_entrance_its_text() {
    let side = "position:absolute;backface-visibility:hidden";
    let turned = "transform:rotateY(180deg)";
    let sides = format!("<p style='{side}'>Front</p><p style='{side};{turned}'>Back</p>");
    let card = format!("<div style='height:60px;transform-style:preserve-3d;{turned}'>{sides}</div>");
    assert_eq!(text(&card).await, "Back");
    for html in [
        "<div data-aos=flip-up style='transform:rotateX(90deg)'><p>Seen</div>",
        "<p style='clip-path:inset(0 100% 0 0);transition:clip-path 1s'>Seen",
        "<p style='height:0'>Seen",
        "<p style='text-indent:60px;overflow:hidden'>Seen",
        "<svg><text y=20 fill=none stroke=black>Seen</text></svg>",
    ] {
        assert_eq!(text(html).await, "Seen", "{html}");
    }
}

#[test]
async fn text_that_can_be_scrolled_to_or_shows_again_is_read() {
    let html = "<div style='height:20px;overflow:auto'><p style='margin-top:900px'>Below</p></div>
        <div style='visibility:hidden'>Unseen<p style='visibility:visible'>Again</p></div>";
    assert_eq!(text(html).await, "Below\n\nAgain");
}

#[test]
async fn slots_are_read_in_the_order_in_which_they_are_drawn() {
    let html = "<div><template shadowrootmode=open><slot name=b></slot> <slot name=a></slot></template>\
        <i slot=a>water</i><i slot=b>High</i><i>Unslotted</i></div>";
    assert_eq!(text(html).await, "High water");
}

#[test]
async fn a_field_cannot_pose_as_a_property_of_its_form() {
    let html = "<form>Berth<input name=firstChild type=hidden><input name=localName type=hidden></form>";
    assert_eq!(text(html).await, "Berth");
}

#[test]
async fn generated_text_and_list_numbers_are_read() {
    let html = "<style>b::before { content: '£' }</style><ol start=7><li>Pay <b>40</b></ol>";
    assert_eq!(text(html).await, "7. Pay £40");
}

#[test]
async fn an_ornament_that_is_left_out_still_parts_its_words() {
    let style = "<style>b::before { content: '›' } i::after { content: '·' }</style>";
    assert_eq!(text(&format!("{style}Home<b>Tea</b> <i>12</i><i>34</i>.")).await, "Home Tea 12 34.");
}

#[test]
async fn a_raised_digit_stays_apart_from_its_number() {
    assert_eq!(text("10<sup>6</sup>").await, "10^6");
}

#[test]
async fn a_password_stays_out_after_it_is_shown() {
    let page = show("<input id=a type=password value=tern-1987><input value=Hull>").await;
    assert_eq!(page.read(Style::Text).await, "Hull");
    page.eval("a.type = 'text'").await;
    assert_eq!(page.read(Style::Text).await, "Hull");
    assert_eq!(
        page.eval("['tern-1987', 'Hull'].map((text) => pageHtml(9999).includes(text))").await,
        json!([false, true])
    );
}

#[test]
async fn a_label_or_a_placeholder_tells_a_secret_field() {
    let html = "<p><label>Passwort <input value=a1></label><p><input placeholder=请输入密码 value=b2>
        <p><input autocomplete=one-time-code value=c3><p><label>Passengers <input value=4></label>";
    let secret = show(html).await.eval("[...document.querySelectorAll('input')].map(isSecret)").await;
    assert_eq!(secret, json!([true, true, true, false]));
}

#[test]
async fn the_html_holds_no_token_of_a_form() {
    let page =
        show("<input type=hidden name=csrf_token value=f00d><input type=hidden name=page value=beef>").await;
    assert_eq!(
        page.eval("['f00d', 'beef'].map((text) => pageHtml(9999).includes(text))").await,
        json!([false, true])
    );
}

#[test]
async fn a_document_names_its_policy_and_only_its_drawn_frames() {
    let page = show("<iframe></iframe><iframe hidden></iframe><meta http-equiv=Content-Security-Policy content='img-src *'>").await;
    let description = page.eval("describeDocument(true, 100)").await;
    assert_eq!(description["meta_policies"], json!(["img-src *"]));
    assert_eq!(description["slots"].as_array().unwrap().len(), 1);
}

#[test]
async fn a_key_lasts_as_long_as_its_element_is_in_the_page() {
    let page = show("<p id=a>One</p>").await;
    let key = page.eval("key('a')").await;
    assert_eq!(page.eval("document.body.prepend(document.createElement('p')), key('a')").await, key);
    assert_eq!(page.eval(&format!("a.remove(), lettersShown({key})")).await, json!(null));
}
