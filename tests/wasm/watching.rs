//! The signs by which the driver knows that a page is still at work.

use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::frame::show;

#[test]
async fn data_in_a_script_element_is_no_script() {
    let scripted = async |html| show(html).await.eval("measureActivity(0).scripted").await;
    assert_eq!(scripted("<script type=application/ld+json>{}</script>").await, false);
    assert_eq!(scripted("<script type=module></script>").await, true);
}

#[test]
async fn counts_the_pages_timers_and_not_our_own() {
    let page = show("<p>Still").await;
    assert_eq!(page.eval("measureActivity(0), measureActivity(0).timers").await, 0);
    assert_eq!(page.eval("setTimeout(() => {}, 9000), measureActivity(0).timers").await, 1);
}

#[test]
async fn a_change_in_a_shadow_tree_ends_the_wait() {
    let page = show("<div id=a><template shadowrootmode=open></template></div><script></script>").await;
    let before = page.eval("measureActivity(0).changes").await.as_u64().unwrap();
    page.eval(&format!("{{ const next = nextChange({before}); a.shadowRoot.append('New'); next }}")).await;
    assert_eq!(page.eval("measureActivity(0).changes").await, before + 1);
}

#[test]
async fn a_watch_sees_changes_and_new_animations_until_it_ends() {
    let page = show("<p id=a>Still").await;
    let signs = "effectsSoFar().then((seen) => seen && [seen.changes > 0, seen.moving])";
    assert_eq!(page.eval(&format!("beginWatch(), {signs}")).await, json!([false, false]));
    assert_eq!(
        page.eval(&format!("a.append('!'), a.animate({{ opacity: [1, 0] }}, 2000), {signs}")).await,
        json!([true, true])
    );
    assert_eq!(page.eval(&format!("endWatch(), {signs}")).await, json!(null));
}

#[test]
async fn an_alert_is_kept_after_it_has_gone() {
    let page = show("<div id=a role=alert></div>").await;
    page.eval("beginWatch(), a.append('The card was declined')").await;
    page.eval("effectsSoFar()").await;
    let messages = page.eval("a.remove(), effectsSoFar().then((seen) => seen.messages.join())").await;
    assert!(messages.as_str().unwrap().contains("The card was declined"), "{messages}");
}

#[test]
async fn a_form_that_is_sent_counts_as_leaving_unless_the_page_takes_it_up() {
    // An answer to this address replaces no document.
    let form = "<form id=a action='javascript:void 0'></form>";
    for (handler, is_leaving) in [("null", true), ("() => false", false)] {
        let script = format!("a.onsubmit = {handler}, beginWatch(), a.requestSubmit(), effectsSoFar()");
        assert_eq!(show(form).await.eval(&script).await["leaving"], is_leaving, "{handler}");
    }
}

#[test]
async fn a_form_is_seen_to_leave_from_a_shadow_tree_and_not_for_another_window() {
    let form = |button| format!("<form action='javascript:void 0'><button {button}></button></form>");
    let frame = "<iframe name=side></iframe>";
    for (html, root, is_leaving) in [
        (format!("<div id=a><template shadowrootmode=open>{}</template>", form("")), "a.shadowRoot", true),
        (form("formtarget=side") + frame, "document", false),
        (format!("<base target=side>{}{frame}", form("")), "document", false),
    ] {
        let script = format!("beginWatch(), {root}.querySelector('button').click(), effectsSoFar()");
        assert_eq!(show(&html).await.eval(&script).await["leaving"], is_leaving, "{html}");
    }
}
