//! How a JavaScript function becomes a typed Rust one.

use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::FutureExt;
use js_sys::Promise;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use crate::{Error, Kind, Result};

/// Declares functions of one JavaScript object, as `fn rust_name = jsName(arguments) -> Answer;`.
macro_rules! bind {
    ($object:tt: $($(#[$doc:meta])* $vis:vis fn $name:ident = $js:ident($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {$(
        $(#[$doc])*
        $vis fn $name($($argument: $type),*) -> $crate::chrome::Sent<$answer> {
            #[wasm_bindgen::prelude::wasm_bindgen]
            extern "C" {
                #[wasm_bindgen(catch, js_namespace = $object, js_name = $js)]
                fn $name($($argument: wasm_bindgen::JsValue),*) -> Result<wasm_bindgen::JsValue, wasm_bindgen::JsValue>;
            }
            $crate::chrome::Sent::new(|| $name($($crate::chrome::binding::to_js(&$argument)?),*))
        }
    )*};
}
pub(super) use bind;

/// A call that has been made already, so calls reach Chrome in the order in which they are written.
/// Await it for the answer, or drop it where its target may be gone.
pub struct Sent<T>(JsFuture, PhantomData<fn() -> T>);

impl<T> Sent<T> {
    pub(super) fn new(call: impl FnOnce() -> Result<JsValue, JsValue>) -> Self {
        let promise = call().map_or_else(|thrown| Promise::reject(&thrown), |value| Promise::resolve(&value));
        Self(promise.into(), PhantomData)
    }
}

impl<T: DeserializeOwned> Future for Sent<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<T>> {
        let read = |value| serde_wasm_bindgen::from_value(value).map_err(Error::internal);
        self.0.poll_unpin(context).map(|answer| answer.map_err(refusal).and_then(read))
    }
}

pub(super) fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&Serializer::json_compatible())?)
}

pub(super) fn refusal(thrown: JsValue) -> Error {
    refused(&message_of(&thrown))
}

pub(super) fn refused(answer: &str) -> Error {
    let hint = "Try once more. If it fails again, call browser_status.";
    Error::new(Kind::Browser, format!("Chrome answered: {answer}"), hint)
}

pub(super) fn message_of(thrown: &JsValue) -> String {
    thrown.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{thrown:?}"), |error| error.message().into())
}
