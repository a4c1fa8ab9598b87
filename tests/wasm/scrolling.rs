//! What scrolls, and lists that draw only the rows in view.

use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::frame::show;

const PANE: &str = "<div id=pane style='width:100px;height:100px;overflow:auto'><p id=a style='height:900px;margin:0'></div>";

#[test]
async fn an_element_is_scrolled_by_the_nearest_pane_that_can_move() {
    let page =
        show(&format!("{PANE}<div style='height:50px;overflow:hidden'><p id=b style='height:900px'></div>"))
            .await;
    assert_eq!(
        page.eval("[scrollerAround(a).id, scrollerAround(b).localName]").await,
        json!(["pane", "html"])
    );
}

#[test]
async fn the_wheel_turns_over_a_pane_when_the_page_is_fixed() {
    assert_eq!(show(PANE).await.eval("wheelPoint(false)").await, json!({"x": 50, "y": 50}));
}

#[test]
async fn scrolling_to_the_end_says_whether_anything_moved() {
    assert_eq!(
        show(PANE).await.eval("[scrollToEnd(), pane.scrollTop, scrollToEnd()]").await,
        json!([true, 800, false])
    );
}

#[test]
async fn a_virtual_list_is_found_and_stepped_through() {
    let rows = "<div style='height:20px'>Row</div>".repeat(6);
    let list = |height| {
        format!(
            "<div style='height:100px;overflow:auto'><div id=a style='height:{height}px'>{rows}</div></div>"
        )
    };
    assert_eq!(show(&list(120)).await.eval("findVirtualList()").await, json!(null));
    assert_eq!(
        show(&list(260)).await.eval("[findVirtualList(), findVirtualList(true) === key('a')]").await,
        json!([null, true])
    );
    assert_eq!(
        show(&list(5000).replace("auto", "hidden")).await.eval("findVirtualList() === key('a')").await,
        true
    );
    let chart = format!(
        "<div style='height:100px;overflow:auto'><div>{rows}</div><p style='height:140px'>Notes</div>"
    );
    assert_eq!(show(&chart).await.eval("findVirtualList(true)").await, json!(null));
    let page = show(&list(5000)).await;
    assert_eq!(page.eval("findVirtualList() === key('a')").await, true);
    assert_eq!(
        page.eval("stepList(key('a'), 'on')").await,
        json!({"offset": 90, "bottom": 100, "at_end": false})
    );
}

#[test]
async fn a_read_scrolls_a_pane_in_a_shadow_tree() {
    let pane = "<div style='height:50px;overflow:auto'><p style='height:500px'></div>";
    let page = show(&format!("<div><template shadowrootmode=open>{pane}</template></div>")).await;
    assert_eq!(page.eval("[scrollToEnd(), scrollToEnd()]").await, json!([true, false]));
}
