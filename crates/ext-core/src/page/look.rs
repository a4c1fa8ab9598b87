//! Typed calls of the functions in `extension/page/`.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// Files that define a group of page functions. A document gets them on first use.
#[derive(Clone, Copy)]
pub struct Script {
    pub files: &'static [&'static str],
    /// One of their functions, by which a document is seen to have them.
    proof: &'static str,
    needs: Option<&'static Script>,
}

impl Script {
    pub const READING: Self = Self::new(
        "recordReading",
        &[
            "page/keys.js",
            "page/recorder.js",
            "page/order.js",
            "page/paint.js",
            "page/covers.js",
            "page/wording.js",
            "page/icons.js",
            "page/stars.js",
            "page/generated.js",
            "page/secret.js",
            "page/document.js",
            "page/tree.js",
            "page/activity.js",
            "page/scroll.js",
            "page/lists.js",
        ],
    );
    pub const LISTS: Self = Self::new("surveyList", &["page/survey.js"]).after(&Self::READING);
    pub const WASM: Self = Self::new("analyseHere", &["pkg/ext_core.js", "page/wasm.js"]);
    /// The functions of `MAIN_WORLD`. They run among the page's own scripts, which can tamper with their results.
    pub const MAIN_WORLD: Self = Self::new("", &[]);

    pub const fn new(proof: &'static str, files: &'static [&'static str]) -> Self {
        Self { files, proof, needs: None }
    }

    pub const fn after(self, needed: &'static Self) -> Self {
        Self { needs: Some(needed), ..self }
    }

    /// The proof and the files of what it needs and then its own, in the order of loading.
    pub fn with_needs(self) -> Vec<(&'static str, &'static [&'static str])> {
        let mut scripts = self.needs.map_or_else(Vec::new, |needed| needed.with_needs());
        scripts.push((self.proof, self.files));
        scripts
    }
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
