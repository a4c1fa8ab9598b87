//! The hit test.

use serde_json::{Value, json};
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::frame::show;

const BUTTON: &str = "<button id=a style='width:100px;height:40px;display:block'>Pay</button>";
const LAYER: &str = "<div id=layer style='position:fixed;inset:0'>Offer</div>";
const AIM: &str = "aim(key('a'), 'click', null)";

async fn aim(html: &str) -> Value {
    show(html).await.eval(AIM).await
}

/// The id of what a click at the aimed point would reach.
async fn hit(html: &str) -> Value {
    show(html).await.eval(&format!("{AIM}.then(({{ at }}) => hitAt(at.x, at.y).id)")).await
}

#[test]
async fn aims_at_the_middle_of_a_free_element() {
    assert_eq!(aim(BUTTON).await, json!({"at": {"x": 50, "y": 20}}));
}

#[test]
async fn names_the_layer_that_covers_an_element() {
    assert_eq!(aim(&format!("{BUTTON}{LAYER}")).await, json!({"covered": "<div#layer> \"Offer\""}));
}

#[test]
async fn finds_the_part_that_is_not_covered() {
    assert_eq!(
        hit(&format!("{BUTTON}<div style='position:fixed;left:0;top:0;width:70px;height:40px'></div>")).await,
        "a"
    );
}

#[test]
async fn scrolls_an_element_out_from_a_pane_and_a_fixed_header() {
    let html = format!(
        "<div style='position:fixed;top:0;width:100%;height:60px'></div><div style='height:2000px'></div>
        <div style='height:200px;overflow:auto'><div style='height:900px'></div>{BUTTON}</div>"
    );
    assert_eq!(hit(&html).await, "a");
}

#[test]
async fn tells_hidden_disabled_and_gone_apart() {
    assert_eq!(aim("<button id=a hidden>Pay</button>").await, "hidden");
    assert_eq!(aim(&format!("<fieldset disabled>{BUTTON}</fieldset>")).await, "disabled");
    assert_eq!(
        show(BUTTON).await.eval("{ const old = key('a'); a.remove(); aim(old, 'click', null) }").await,
        "gone"
    );
}

#[test]
async fn avoids_a_link_inside_a_label() {
    assert_eq!(hit("<label id=a><input type=checkbox hidden>I accept <a id=terms href=/terms>the terms of the harbour</a></label>").await, "a");
}

#[test]
async fn a_layer_that_comes_up_under_the_pointer_stops_the_press() {
    let page = show(BUTTON).await;
    page.eval(AIM).await;
    page.eval(&format!("document.body.insertAdjacentHTML('beforeend', {})", json!(LAYER))).await;
    assert_eq!(page.eval("confirmAim(true)").await, json!({"covered": "<div#layer> \"Offer\""}));
}

#[test]
async fn an_element_that_has_moved_since_is_not_pressed() {
    let page = show(BUTTON).await;
    page.eval(AIM).await;
    assert_eq!(page.eval("a.style.marginTop = '10px', confirmAim(true)").await, "moving");
}

#[test]
async fn an_element_that_slides_in_is_moving() {
    let page = show(BUTTON).await;
    assert_eq!(
        page.eval(&format!("a.animate({{ translate: ['0px', '90px'] }}, 2000), {AIM}")).await,
        "moving"
    );
}

#[test]
async fn locates_the_nth_drawn_match_by_its_text() {
    let page = show("<b hidden>Like</b><b>Like</b><b>Liked</b><b id=a> Li ke</b>").await;
    assert_eq!(
        page.eval("[locate('b', 'Like', 1) === key('a'), locate('b', 'Like', 2)]").await,
        json!([true, null])
    );
}

#[test]
async fn a_point_in_a_frame_is_taken_through_its_border_and_padding() {
    let page =
        show("<iframe id=a style='display:block;margin:20px;border:3px solid;padding:7px'></iframe>").await;
    assert_eq!(page.eval("project(key('a'), { x: 5, y: 6 })").await, json!({"at": {"x": 35, "y": 36}}));
}
