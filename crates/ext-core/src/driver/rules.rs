//! The URL policy as Chrome's request rules, which act before a request is sent.
//!
//! All rules are one function of the tabs that we hold. Most name those tabs by id. A service
//! worker's requests have no tab, and a popup's first request leaves before its id is known, so
//! those two are told by who initiated them, and only while a tool is at work in the tab.

use serde_json::{Value, json};

use crate::base::policy::{self, Policy};
use crate::chrome::TabId;
use crate::chrome::response::{BYTES_TYPE, NOT_ATTACHED, shown_type_patterns};

/// The tab id of a request that a service worker makes.
const NO_TAB: TabId = -1;
const DOCUMENTS: [&str; 2] = ["main_frame", "sub_frame"];

/// A tab that is under a policy now.
#[derive(Clone, Default)]
pub struct Guard {
    pub tab: TabId,
    pub policy: Policy,
    /// Whether a file becomes a document of its bytes, and not a download or a viewer.
    pub takes_bytes: bool,
    /// The hosts that the tab shows or is on its way to, while a tool is at work in it.
    pub busy_on: Vec<String>,
    pub may_open_popups: bool,
    /// Whether a new top document is on its way.
    pub is_loading: bool,
}

/// `open` holds every tab with its host, and `extension` is our own id.
pub fn rules(guards: &[Guard], open: &[(TabId, String)], extension: &str) -> Vec<Value> {
    let mut rules = Vec::new();
    for (at, Guard { policy, .. }) in guards.iter().enumerate() {
        if guards[..at].iter().any(|earlier| earlier.policy == *policy) {
            continue;
        }
        let (ours, others): (Vec<&Guard>, Vec<&Guard>) =
            guards.iter().partition(|guard| guard.policy == *policy);
        let tabs: Vec<TabId> = ours.iter().map(|guard| guard.tab).collect();
        // A rule that names no types at all leaves out the top document.
        rules.extend(refusals(policy, json!({"tabIds": tabs, "excludedResourceTypes": ["webbundle"]})));
        rules.extend(redirects(policy, json!({"tabIds": tabs, "resourceTypes": DOCUMENTS})));

        let mut initiators = hosts(ours.iter().copied());
        if !initiators.is_empty() {
            // A site's worker serves all its tabs, so it is left alone while anyone else has one.
            let theirs = || open.iter().filter(|(tab, _)| !tabs.contains(tab));
            initiators.retain(|site| !theirs().any(|(_, host)| policy::is_within(host, site)));
            initiators.push(extension);
            let mut scope = through_worker(&initiators);
            scope["excludedRequestDomains"] = json!(hosts(others.iter().copied()));
            rules.extend(redirects(policy, scope.clone()));
            rules.extend(refusals(policy, scope));
        }

        let openers = hosts(ours.iter().copied().filter(|guard| guard.may_open_popups));
        if !openers.is_empty() {
            let known: Vec<TabId> = open.iter().map(|(tab, _)| *tab).chain([NO_TAB]).collect();
            let scope = json!({"excludedTabIds": known, "initiatorDomains": openers, "resourceTypes": ["main_frame"]});
            rules.extend(redirects(policy, scope.clone()));
            rules.extend(refusals(policy, scope));
        }
    }
    let readers: Vec<TabId> =
        guards.iter().filter(|guard| guard.takes_bytes).map(|guard| guard.tab).collect();
    if !readers.is_empty() {
        rules.extend(as_bytes(json!({"tabIds": readers, "resourceTypes": DOCUMENTS})));
        // Nothing tells our navigations apart on their way through a worker.
        if guards.iter().all(|guard| guard.takes_bytes || !guard.is_loading) {
            rules.extend(as_bytes(through_worker(&[extension])));
        }
    }
    rules
}

fn hosts<'g>(guards: impl Iterator<Item = &'g Guard>) -> Vec<&'g str> {
    let mut hosts: Vec<&str> = guards.flat_map(|guard| &guard.busy_on).map(String::as_str).collect();
    hosts.sort_unstable();
    hosts.dedup();
    hosts
}

/// A navigation that a service worker passes on keeps its initiator, which is this extension for
/// those that we began. The worker looks for relays with HEAD.
fn through_worker(initiators: &[&str]) -> Value {
    json!({"tabIds": [NO_TAB], "initiatorDomains": initiators, "resourceTypes": ["xmlhttprequest"], "excludedRequestMethods": ["head"]})
}

fn rule(priority: u32, action: Value, scope: &Value, mut condition: Value) -> Value {
    for (name, value) in scope.as_object().into_iter().flatten() {
        condition[name] = value.clone();
    }
    json!({"priority": priority, "action": action, "condition": condition})
}

/// Blocks what [`Policy::check`] refuses by the address alone.
fn refusals(policy: &Policy, scope: Value) -> Vec<Value> {
    let make = |priority, action: &str, condition| rule(priority, json!({"type": action}), &scope, condition);
    let denied: Vec<&str> = policy.denied.sites().collect();
    let private = policy::refused_url_patterns().map(|url| make(1, "block", json!({"regexFilter": url})));
    private
        .chain([make(1, "block", json!({"requestDomains": policy::LOCAL_SUFFIXES}))])
        .chain(policy.allowed.url_patterns().map(|url| make(2, "allow", json!({"regexFilter": url}))))
        .chain((!denied.is_empty()).then(|| make(4, "block", json!({"requestDomains": denied}))))
        .collect()
}

/// Stops a redirect to a denied site at its `Location`, before that site's worker could take it up.
fn redirects(policy: &Policy, scope: Value) -> Option<Value> {
    let sites = || policy.denied.sites();
    let to: Vec<String> = sites()
        .flat_map(|site| {
            [format!("https://{site}"), format!("https://{site}/*"), format!("https://*.{site}/*")]
        })
        .collect();
    let only_mentions: Vec<String> = sites().map(|site| format!("https://*/*.{site}/*")).collect();
    let header = json!({"header": "location", "values": to, "excludedValues": only_mentions});
    (!to.is_empty()).then(|| rule(4, json!({"type": "block"}), &scope, json!({"responseHeaders": [header]})))
}

/// Relabels what Chrome would save or hand to a viewer, and keeps it from taking text for a file.
fn as_bytes(scope: Value) -> [Value; 3] {
    let set = |header: &str, value: &str| json!({"header": header, "operation": "set", "value": value});
    let change = |headers: &[Value], condition| {
        rule(3, json!({"type": "modifyHeaders", "responseHeaders": headers}), &scope, condition)
    };
    // `Vary: *` keeps a service worker from storing the relabelled file for the user's next visit.
    let relabel = [set("content-disposition", "inline"), set("content-type", BYTES_TYPE), set("vary", "*")];
    let typed = |values: Value| json!([{"header": "content-type", "values": values}]);
    [
        change(
            &relabel,
            json!({"responseHeaders": [{"header": "content-disposition", "excludedValues": NOT_ATTACHED}]}),
        ),
        change(
            &relabel,
            json!({"responseHeaders": [{"header": "content-type"}], "excludedResponseHeaders": typed(json!(shown_type_patterns()))}),
        ),
        change(
            &[set("x-content-type-options", "nosniff")],
            json!({"responseHeaders": typed(json!(["text/plain*"]))}),
        ),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::policy::HostList;

    fn guard(tab: TabId, denied: &str, busy_on: &[&str]) -> Guard {
        let policy = Policy { denied: HostList::parse(denied).unwrap(), ..Policy::default() };
        Guard { tab, policy, busy_on: busy_on.iter().map(ToString::to_string).collect(), ..Guard::default() }
    }

    /// The conditions under which the denied site is blocked.
    fn blocks(guards: &[Guard], open: &[(TabId, &str)]) -> Vec<Value> {
        let open: Vec<_> = open.iter().map(|(tab, host)| (*tab, host.to_string())).collect();
        let conditions = rules(guards, &open, "us").into_iter().map(|rule| rule["condition"].clone());
        conditions.filter(|condition| condition["requestDomains"] == json!(["bank.example"])).collect()
    }

    #[test]
    fn idle_tabs_share_rules_that_name_them_alone() {
        assert_eq!(rules(&[], &[], "us"), [] as [Value; 0]);
        let guards = [guard(1, "bank.example", &[]), guard(2, "", &[]), guard(3, "bank.example", &[])];
        assert!(
            rules(&guards, &[], "us").iter().all(|rule| rule["condition"]["tabIds"][0].as_i64() > Some(0))
        );
        assert_eq!(
            blocks(&guards, &[]).iter().map(|block| &block["tabIds"]).collect::<Vec<_>>(),
            [&json!([1, 3])]
        );
    }

    #[test]
    fn a_worker_is_left_alone_while_the_user_has_its_site_open() {
        let guards = [guard(1, "bank.example", &["news.example", "shop.example"])];
        let initiators = |open| blocks(&guards, open)[1]["initiatorDomains"].clone();
        assert_eq!(initiators(&[(1, "shop.example")]), json!(["news.example", "shop.example", "us"]));
        assert_eq!(initiators(&[(1, "shop.example"), (7, "my.shop.example")]), json!(["news.example", "us"]));
    }

    #[test]
    fn one_client_s_denial_spares_another_s_visit() {
        let guards = [guard(1, "bank.example", &["shop.example"]), guard(2, "", &["bank.example"])];
        assert_eq!(blocks(&guards, &[])[1]["excludedRequestDomains"], json!(["bank.example"]));
    }

    #[test]
    fn the_rules_for_popups_spare_every_open_tab() {
        let guards = [Guard { may_open_popups: true, ..guard(1, "bank.example", &["shop.example"]) }];
        let popups = &blocks(&guards, &[(1, "shop.example"), (7, "shop.example")])[2];
        assert_eq!(popups["excludedTabIds"], json!([1, 7, -1]));
        assert_eq!(popups["initiatorDomains"], json!(["shop.example"]));
    }

    #[test]
    fn files_through_a_worker_stay_as_they_are_while_a_tab_that_shows_them_is_loading() {
        let reader = Guard { takes_bytes: true, ..guard(1, "", &["a.example"]) };
        let relabels = |other: Guard| {
            let rules = rules(&[reader.clone(), other], &[], "us");
            rules.iter().any(|rule| rule["priority"] == 3 && rule["condition"]["tabIds"] == json!([-1]))
        };
        assert!(
            relabels(guard(2, "", &["b.example"]))
                && !relabels(Guard { is_loading: true, ..guard(2, "", &[]) })
        );
    }
}
