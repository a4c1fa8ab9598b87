//! Request rules for one tab. They act before a request is sent, on every redirect hop and frame.

use serde_json::{Value, json};

use crate::Result;
use crate::base::policy::{self, Policy};
use crate::chrome::{TabId, Watched, tabs};

const DOCUMENTS: [&str; 2] = ["main_frame", "sub_frame"];

/// The types that Chrome shows in a tab. It would save the others, or hand them to a viewer.
const SHOWN_TYPES: [&str; 8] = [
    "text/html*",
    "application/xhtml+xml*",
    "text/plain*",
    "application/json*",
    "application/*+json*",
    "text/xml*",
    "application/xml*",
    "image/svg+xml*",
];

impl Watched {
    /// Stops the tab from requesting documents that the policy refuses by their address alone.
    pub(crate) async fn guard(&self, policy: &Policy, allow_downloads: bool) -> Result<()> {
        let by_url = |priority: u32, action: &str, pattern: String| json!({"priority": priority, "action": {"type": action}, "condition": {"regexFilter": pattern}});
        let mut rules: Vec<Value> =
            policy::refused_url_patterns().map(|url| by_url(1, "block", url)).collect();
        rules.extend(policy.allowed.url_patterns().map(|url| by_url(2, "allow", url)));
        let by_site = |priority: u32, sites: &[&str]| json!({"priority": priority, "action": {"type": "block"}, "condition": {"requestDomains": sites}});
        rules.push(by_site(1, &policy::LOCAL_SUFFIXES));
        let denied: Vec<&str> = policy.denied.sites().collect();
        if !denied.is_empty() {
            rules.push(by_site(4, &denied));
        }
        if !allow_downloads {
            rules.push(defuse(
                json!({"responseHeaders": [{"header": "content-disposition", "values": ["attachment*"]}]}),
            ));
            rules.push(defuse(json!({"excludedResponseHeaders": [{"header": "content-type", "values": SHOWN_TYPES}], "responseHeaders": [{"header": "content-type"}]})));
        }
        for rule in &mut rules {
            rule["condition"]["tabIds"] = json!([self.id()]);
            rule["condition"]["resourceTypes"] = json!(DOCUMENTS);
        }
        tabs::set_rules(self.id(), &rules).await
    }
}

impl crate::chrome::Response {
    /// Whether the type is one that Chrome shows, and that a guarded tab therefore gets unchanged.
    pub fn is_shown(&self) -> bool {
        let media_type = self.media_type();
        SHOWN_TYPES.iter().any(|pattern| {
            let (start, end) =
                pattern.trim_end_matches('*').split_once('*').unwrap_or((pattern.trim_end_matches('*'), ""));
            media_type.starts_with(start) && media_type.ends_with(end)
        })
    }
}

pub(crate) fn lift(tab: TabId) {
    tabs::set_rules(tab, &[]);
}

/// Makes a response plain text, so that it is neither saved to the user's disk nor run as a page.
fn defuse(condition: Value) -> Value {
    let headers = json!([
        {"header": "content-disposition", "operation": "remove"},
        {"header": "content-type", "operation": "set", "value": "text/plain; charset=utf-8"},
        {"header": "x-content-type-options", "operation": "set", "value": "nosniff"},
    ]);
    json!({"priority": 3, "action": {"type": "modifyHeaders", "responseHeaders": headers}, "condition": condition})
}
