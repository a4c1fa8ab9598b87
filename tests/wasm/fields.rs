//! Looking at fields, and preparing them.

use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::frame::show;

#[test]
async fn a_label_stands_for_its_field() {
    let page = show("<label id=a>Boat <input value=Tern maxlength=9 readonly></label>").await;
    let field = page.eval("describeField(key('a'))").await;
    assert_eq!(json!([field["value"], field["max_length"], field["read_only"]]), json!(["Tern", 9, true]));
}

#[test]
async fn entering_a_field_focuses_it_and_selects_its_text() {
    let page = show("<input id=a value=Tern>").await;
    assert_eq!(page.eval("enterField(key('a'), 'all')").await, true);
    assert_eq!(
        page.eval("[document.activeElement.id, a.selectionStart, a.selectionEnd]").await,
        json!(["a", 0, 4])
    );
}

#[test]
async fn a_rich_text_reads_back_with_one_line_for_each_paragraph() {
    let page = show("<div id=a contenteditable><p>One</p><p><br></p><p>Two&nbsp;more</p></div>").await;
    assert_eq!(page.eval("describeField(key('a')).value").await, "One\n\nTwo more");
}

#[test]
async fn a_field_that_the_page_replaced_is_read_at_the_focus() {
    let page = show("<input id=a><input id=b value=new>").await;
    let field = page.eval("{ const old = key('a'); a.remove(); b.focus(); readField(old, false) }").await;
    assert_eq!(json!([field["value"], field["replaced"]]), json!(["new", true]));
}

#[test]
async fn the_boxes_of_a_code_are_known_from_the_first() {
    let page =
        show("<div><input id=a maxlength=1 value=4><input maxlength=1 value=8><input maxlength=1></div>")
            .await;
    assert_eq!(page.eval("describeField(key('a')).boxes").await, json!(["4", "8", ""]));
}

#[test]
async fn a_picker_keeps_its_value_when_it_refuses_another() {
    let page = show("<input id=a type=date>").await;
    let tries = "[setPicker(key('a'), '2026-03-01'), setPicker(key('a'), 'March'), a.value]";
    assert_eq!(page.eval(tries).await, json!([true, false, "2026-03-01"]));
}

#[test]
async fn choosing_options_tells_the_page_once() {
    let page = show("<select id=a multiple onchange='document.title += 1'><option selected>A<option>B<option hidden>C</select>").await;
    assert_eq!(
        page.eval("describeField(key('a')).options.map((option) => option.hidden)").await,
        json!([false, false, true])
    );
    let after =
        "chooseOptions(key('a'), [1]), [[...a.selectedOptions].map((option) => option.text), document.title]";
    assert_eq!(page.eval(after).await, json!([["B"], "1"]));
}

#[test]
async fn an_upload_is_put_together_from_its_parts() {
    let page = show("<input id=a type=file hidden>").await;
    page.eval(
        "beginUpload(fileInputs()[0][0]), receivePart(0, btoa('High ')), receivePart(0, btoa('water'))",
    )
    .await;
    assert_eq!(page.eval("finishUpload([{ name: 'tide.txt', media_type: 'text/plain' }])").await, 1);
    assert_eq!(page.eval("a.files[0].text()").await, "High water");
}

#[test]
async fn a_passage_is_selected_across_elements() {
    let page = show("<p id=a>High <i hidden>x</i><b>water</b> at noon</p>").await;
    assert_eq!(page.eval("selectSpan(key('a'), 2, 10), String(getSelection())").await, "gh water");
}
