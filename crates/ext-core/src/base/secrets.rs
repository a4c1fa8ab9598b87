//! What is a secret in an address or in data, and its masking. `extension/page/secret.js` decides
//! the same for form fields, whose values must not leave the page at all.

mod address;
mod data;
mod name;
#[cfg(test)]
mod tests;

pub use self::address::Masking;
use super::text;
use crate::Error;

const MASK: &str = "[masked]";

/// Masks captured traffic and log lines: all that lies under a secret's name in JSON, a query or a
/// form, and any JSON Web Token. It works on the text, so numbers keep every digit and a body that
/// was cut off is still masked.
pub fn mask(text: &str) -> String {
    address::mask(&data::mask(text, |_| true), Masking::Traffic)
}

/// A text as it may reach the caller: with its addresses masked, and without invisible writing.
pub fn fit_to_show(text: &str, masking: Masking) -> String {
    let text = text::visible(text);
    // A document follows its title and address. Its names may be mere words, as in a schema.
    let is_source = |text: &str| text.trim_start().starts_with(['{', '<']) || is_json_list(text);
    if is_source(&text) || text.split_once("\n\n").is_some_and(|(_, body)| is_source(body)) {
        return address::mask(&data::mask(&text, data::is_opaque), masking);
    }
    address::mask(&text, masking)
}

fn is_json_list(text: &str) -> bool {
    text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[']))
}

impl Error {
    pub fn masked(self) -> Self {
        let [message, hint] = [&self.message, &self.hint].map(|text| fit_to_show(text, Masking::Page));
        Self { message, hint, ..self }
    }
}
