//! The secrets gate, which every reply passes on its way out of the worker.

use serde_json::Value;

use super::tool::Reply;
use crate::base::secrets::{Masking, fit_to_show};

/// The fields that hold what a page says, or a link in it.
const PAGE_FIELDS: [&str; 4] = ["content", "text", "html", "href"];

impl Reply {
    /// Masks every text. `fields` is [`Masking::Link`] for a tool whose results are links to follow.
    pub fn masked(mut self, fields: Masking) -> Self {
        match &mut self {
            Self::Record(value) => mask_value(value, fields),
            Self::Paged { paged, .. } | Self::Excerpt(paged) => {
                mask_value(&mut paged.about, fields);
                // The title and the address come first.
                let head = paged.text.find("\n\n").or(paged.text.find('\n')).unwrap_or(0);
                let (head, body) = paged.text.split_at(head);
                paged.text = mask_head(head, fields) + &fit_to_show(body, Masking::Link);
            }
            Self::View(view) => {
                view.text = fit_to_show(&view.text, fields);
                view.state.iter_mut().for_each(|state| mask_value(state, fields));
            }
            Self::Comments(delivery) => mask_value(&mut delivery.report, Masking::Link),
            Self::Download(plan) => {
                mask_value(&mut plan.about, Masking::Link);
                let texts = plan.job.name.title.iter_mut().chain(&mut plan.job.warnings);
                texts.for_each(|text| *text = fit_to_show(text, Masking::Link));
            }
        }
        self
    }
}

fn mask_head(head: &str, masking: Masking) -> String {
    let (mark, rest) = head.split_at(if head.starts_with("# ") { 2 } else { 0 });
    mark.to_owned() + &fit_to_show(rest, masking)
}

fn mask_value(value: &mut Value, masking: Masking) {
    match value {
        Value::String(text) => *text = fit_to_show(text, masking),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_value(item, masking)),
        Value::Object(fields) => {
            for (name, field) in fields {
                mask_value(field, if PAGE_FIELDS.contains(&name.as_str()) { Masking::Link } else { masking });
            }
        }
        _ => {}
    }
}
