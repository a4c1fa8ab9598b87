//! Time in the worker, whose timers Chrome neither throttles nor stops for a dialog.

use futures_util::future::{Either, FutureExt, select};
use gloo_timers::future::TimeoutFuture;

/// Milliseconds since the Unix epoch.
pub fn now() -> f64 {
    js_sys::Date::now()
}

pub async fn sleep(ms: u32) {
    TimeoutFuture::new(ms).await;
}

/// The work's result, unless it takes longer than `ms`.
pub fn within<T>(ms: u32, work: impl Future<Output = T>) -> impl Future<Output = Option<T>> {
    either(work.map(Some), sleep(ms).map(|()| None))
}

/// The result of whichever finishes first. A tie goes to `first`.
pub fn either<T>(first: impl Future<Output = T>, second: impl Future<Output = T>) -> impl Future<Output = T> {
    // Unboxed, futures double in size with each nested race, until they overflow the wasm stack.
    select(Box::pin(first), Box::pin(second)).map(|winner| match winner {
        Either::Left((value, _)) | Either::Right((value, _)) => value,
    })
}

#[derive(Clone, Copy)]
pub struct Deadline(f64);

impl Deadline {
    pub fn at(moment: f64) -> Self {
        Self(moment)
    }

    pub fn after(ms: u32) -> Self {
        Self::at(now() + f64::from(ms))
    }

    pub fn left_ms(self) -> u32 {
        (self.0 - now()) as u32
    }

    pub fn passed(self) -> bool {
        self.left_ms() == 0
    }
}
