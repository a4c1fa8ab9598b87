//! Running work so that a panic ends that work alone. wasm cannot unwind, so JavaScript catches the trap.

use std::task::Poll;

use wasm_bindgen::prelude::*;

use super::binding::message_of;
use crate::{Error, Result};

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    #[wasm_bindgen(catch, js_name = attempt)]
    fn attempt_js(work: &mut dyn FnMut()) -> Result<(), JsValue>;
}

/// Turns a panic in `work` into an error. No destructor of `work` runs then.
pub fn attempt<T>(work: impl FnOnce() -> T) -> Result<T> {
    let (mut work, mut outcome) = (Some(work), None);
    let trap = attempt_js(&mut || outcome = work.take().map(|work| work())).err();
    outcome.ok_or_else(|| Error::internal(message_of(&trap.unwrap_or_default())))
}

/// As [`attempt`], for each step of a future.
pub async fn contain_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut work = Some(Box::pin(work));
    std::future::poll_fn(|context| {
        let step = attempt(|| work.as_mut().map_or(Poll::Pending, |work| work.as_mut().poll(context)));
        step.unwrap_or_else(|panic| {
            // The future stopped in mid-step, so even its destructors must not run.
            std::mem::forget(work.take());
            Poll::Ready(Err(panic))
        })
    })
    .await
}

/// Runs `work` in the background. Uncontained, its panic would stop every other task too.
pub fn spawn(work: impl Future<Output = ()> + 'static) {
    let work = Box::pin(work);
    wasm_bindgen_futures::spawn_local(async {
        let finish = async {
            work.await;
            Ok(())
        };
        drop(contain_panic(finish).await);
    });
}
