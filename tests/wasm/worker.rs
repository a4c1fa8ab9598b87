//! The module itself, where it fails.

use ext_core::chrome::{clock, task};
use ext_core::page::analysis::analyse;
use ext_core::{Kind, Result};
use wasm_bindgen_test::wasm_bindgen_test as test;

#[test]
fn a_broken_capture_is_an_error() {
    let outcome: Result<()> = serde_json::from_str(&analyse(r#""Rows""#, r#"{"nodes": 1}"#)).unwrap();
    assert_eq!(outcome.unwrap_err().kind, Kind::Internal);
}

#[test]
async fn a_trap_fails_one_call_and_the_next_one_runs() {
    crate::frame::load(include_str!("../../extension/worker/host.js"));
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
