//! Typed calls of the functions in `extension/page/`.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// The files that define a group of page functions. They are injected on first use.
#[derive(Clone, Copy)]
pub struct Script(pub &'static [&'static str]);

impl Script {
    pub const READING: Self = Self(&[
        "page/recorder.js",
        "page/order.js",
        "page/paint.js",
        "page/wording.js",
        "page/generated.js",
        "page/secret.js",
        "page/document.js",
        "page/activity.js",
        "page/scroll.js",
        "page/lists.js",
    ]);
    pub const LISTS: Self =
        Self(&["page/recorder.js", "page/document.js", "page/tree.js", "page/scroll.js", "page/survey.js"]);
    pub const WASM: Self = Self(&["pkg/ext_core.js", "page/wasm.js"]);
    /// The functions of `MAIN_WORLD`. They run among the page's own scripts, which can tamper with their results.
    pub const MAIN_WORLD: Self = Self(&[]);
}

/// One call of a page function. Declare it with [`looks`].
pub trait Look: Clone {
    const SCRIPT: Script;
    const FUNCTION: &'static str;
    type Output: DeserializeOwned;

    /// A JSON array.
    fn arguments(&self) -> Value;
}

/// Declares the functions of a script, as `struct Name { arguments, in order } = jsName -> Output;`.
macro_rules! looks {
    (in $script:expr; $(
        $(#[$doc:meta])*
        $vis:vis struct $name:ident $(<$life:lifetime>)? $({ $($field:ident: $type:ty),* $(,)? })? = $function:ident -> $output:ty;
    )*) => {$(
        $crate::page::look::looks!(@type $(#[$doc])* $vis $name $(<$life>)? $({ $($field: $type),* })?);

        impl $(<$life>)? $crate::page::look::Look for $name $(<$life>)? {
            const SCRIPT: $crate::page::look::Script = $script;
            const FUNCTION: &'static str = stringify!($function);
            type Output = $output;

            fn arguments(&self) -> serde_json::Value {
                serde_json::json!([$($(self.$field),*)?])
            }
        }
    )*};
    (@type $(#[$doc:meta])* $vis:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone)]
        $vis struct $name;
    };
    (@type $(#[$doc:meta])* $vis:vis $name:ident $(<$life:lifetime>)? { $($field:ident: $type:ty),* }) => {
        $(#[$doc])*
        #[derive(Clone)]
        $vis struct $name $(<$life>)? { $(pub $field: $type),* }
    };
}
pub(crate) use looks;

looks! { in Script::READING;
    /// The capture of the document, or of the element with that key.
    pub struct RecordReading { root: Option<super::dom::Key> } = recordReading -> String;
    /// The rendered HTML, without secrets.
    pub struct PageHtml { max_chars: usize } = pageHtml -> String;
    /// Says whether anything moved.
    pub struct ScrollToEnd = scrollToEnd -> bool;
}
