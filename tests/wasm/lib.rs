//! Runs ext-core as wasm in headless Chrome, on a real DOM and with the extension's own recorder.

#![cfg(all(test, target_arch = "wasm32"))]

use ext_core::chrome::{clock, task};
use ext_core::page::analysis::{Job, analyse};
use ext_core::page::extract::{Embeds, Style};
use ext_core::page::outline::{Content, Outline, Scope};
use ext_core::page::reading::Reading;
use ext_core::{Kind, Result};
use js_sys::{Function, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

const SCRIPTS: &[&str] = &[
    include_str!("harness.js"),
    include_str!("../../extension/page/recorder.js"),
    include_str!("../../extension/page/paint.js"),
    include_str!("../../extension/page/wording.js"),
    include_str!("../../extension/page/generated.js"),
    include_str!("../../extension/page/secret.js"),
    include_str!("../../extension/page/document.js"),
    include_str!("../../extension/page/controls.js"),
    include_str!("../../extension/worker/host.js"),
];

/// Calls a global function, loading the scripts if it is not there yet.
fn call(name: &str, argument: &str) -> JsValue {
    let find = |name: &str| Reflect::get(&js_sys::global(), &name.into()).unwrap().dyn_into::<Function>();
    if find(name).is_err() {
        // Unlike `js_sys::eval`, this declares the scripts' functions in the global scope.
        find("eval").unwrap().call1(&JsValue::NULL, &SCRIPTS.join("\n").into()).unwrap();
    }
    find(name).unwrap().call1(&JsValue::NULL, &argument.into()).unwrap()
}

/// Shows `html`, captures it with a recorder function, and runs the job on that.
fn run<T: serde::de::DeserializeOwned>(html: &str, recorder: &str, scope: &str, job: &Job) -> T {
    call("showPage", html);
    let capture = call(recorder, scope).as_string().unwrap();
    call("showPage", "");
    serde_json::from_str::<Result<T>>(&analyse(&serde_json::to_string(job).unwrap(), &capture))
        .unwrap()
        .unwrap()
}

#[wasm_bindgen_test]
fn extracts_markdown_from_what_is_drawn() {
    let html = r#"<h2>Tides</h2><p>High at <b>noon</b>.<span style="opacity:0">Hidden</span></p>
        <div><template shadowrootmode="open"><ul><li>In a shadow</ul></template></div>"#;
    let reading: Reading =
        run(html, "recordReading", "", &Job::Read { style: Style::Article, embeds: Embeds::new() });
    assert_eq!(reading.extracted.body, "## Tides\n\nHigh at **noon**.\n\n- In a shadow");
}

#[wasm_bindgen_test]
fn names_the_controls_in_view() {
    let html = r#"<label>Key <input type="password" value="hunter2"></label><i id="n" hidden>Send</i>
        <button aria-labelledby="n">x</button><button style="display:block;margin-top:9000px">Far</button>"#;
    let controls = |extent: &str, scope: Scope| -> Vec<String> {
        let outline: Outline = run(html, "recordControls", extent, &Job::Outline(scope));
        let describe = |content| match content {
            Content::Control(control) => {
                Some(format!("{} {} {:?}", control.role, control.name, control.value))
            }
            _ => None,
        };
        outline.items.into_iter().filter_map(|item| describe(item.content)).collect()
    };
    assert_eq!(controls("view", Scope::Viewport), ["textbox Key None", "button Send None"]);
    assert_eq!(controls("page", Scope::Page)[2..], ["button Far None"]);
}

#[wasm_bindgen_test]
fn a_broken_capture_is_an_error() {
    let outcome: Result<()> = serde_json::from_str(&analyse(r#""Rows""#, r#"{"nodes": 1}"#)).unwrap();
    assert_eq!(outcome.unwrap_err().kind, Kind::Internal);
}

#[wasm_bindgen_test]
async fn a_trap_fails_one_call_and_the_next_one_runs() {
    call("showPage", "");
    // This is how a panic ends in wasm. A real one would also mark the test as failed.
    let trapping = async {
        clock::sleep(0).await;
        core::arch::wasm32::unreachable()
    };
    assert_eq!(task::contain_panic::<()>(trapping).await.unwrap_err().kind, Kind::Internal);
    assert_eq!(
        task::contain_panic(async { Ok(clock::within(9_000, clock::sleep(0)).await) }).await,
        Ok(Some(()))
    );
}
