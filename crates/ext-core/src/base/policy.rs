//! The URL policy: public `http(s)` only, plus the hosts that the user named.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::{Error, Kind, Result};

/// Endings of names that only a local network resolves.
pub const LOCAL_SUFFIXES: [&str; 6] = ["localhost", "local", "localdomain", "internal", "lan", "home.arpa"];

/// Fake-IP proxies answer every name from this range.
const FAKE_IP: &str = "198.18.0.0/15";

/// The ranges that IANA marks as not globally reachable. Other IPv6 outside 2000::/3 is not either.
const NOT_PUBLIC: [&str; 16] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.168.0.0/16",
    FAKE_IP,
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
    "2001::/23",
    "2001:db8::/32",
    "3fff::/20",
];

/// Host names as the user lists them: `localhost`, `127.0.0.1` or `*.corp.example`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostList(Vec<String>);

impl HostList {
    /// Reads a list as people type it, with any usual separator and with quotes. The error is the entry that is no host.
    pub fn parse(list: &str) -> Result<Self, String> {
        let separates = |c: char| c.is_whitespace() || ",;，；、\"'“”‘’".contains(c);
        let entries = list.split(separates).filter(|entry| !entry.is_empty());
        entries.map(|entry| Self::pattern(entry).ok_or(entry.to_owned())).collect::<Result<_, _>>().map(Self)
    }

    fn pattern(entry: &str) -> Option<String> {
        if let Ok(address) = entry.parse::<Ipv6Addr>() {
            return Some(format!("[{address}]"));
        }
        let entry = entry.split_once("://").map_or(entry, |(_, rest)| rest);
        let below = entry.strip_prefix("*.").or(entry.strip_prefix('.'));
        let (wildcard, name) = below.map_or(("", entry), |name| ("*.", name));
        let url = Url::parse(&format!("http://{name}")).ok()?;
        let host = host_of(&url);
        // An address may hold more, but an entry such as `(bank.example)` would match no site.
        let is_label = |label: &str| {
            !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_[]:".contains(c))
        };
        host.split('.').all(is_label).then(|| format!("{wildcard}{host}"))
    }

    pub fn contains(&self, host: &str) -> bool {
        self.0.iter().any(|pattern| match pattern.strip_prefix('*') {
            Some(suffix) => host.ends_with(suffix),
            None => host == pattern,
        })
    }

    /// The sites that the entries name. A site is a domain with all that lies below it, so
    /// `www.bank.example` and `*.bank.example` both stand for `bank.example`.
    pub fn sites(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .map(|pattern| pattern.trim_start_matches("*."))
            .map(|host| host.strip_prefix("www.").filter(|site| site.contains('.')).unwrap_or(host))
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    /// Regular expressions for the URLs on these hosts, for Chrome's request rules.
    pub fn url_patterns(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|pattern| {
            let host = pattern.replace('.', r"\.").replace('[', r"\[").replace(']', r"\]");
            host_pattern(&host.replace('*', "[^/@]+"))
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    pub allowed: HostList,
    /// Sites that no tool may reach. This list wins over the other.
    pub denied: HostList,
}

/// What is left to check once a URL's spelling has passed.
#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Allowed,
    /// Allowed if [`check_addresses`] accepts what this name resolves to.
    Resolve(String),
}

impl Policy {
    pub fn denies(&self, url: &Url) -> bool {
        self.denied.sites().any(|site| is_within(host_of(url), site))
    }

    pub fn check(&self, url: &Url) -> Result<Verdict> {
        if !matches!(url.scheme(), "http" | "https") {
            let message = format!("{}: addresses cannot be opened", url.scheme());
            return Err(Error::new(Kind::UrlRefused, message, "Pass an http or https address."));
        }
        let host = host_of(url);
        if self.denies(url) {
            let hint = "Leave this site alone. The user denied it with `browser-mcp deny`, in BROWSER_MCP_DENY_HOSTS or in the extension's popup.";
            return Err(Error::new(Kind::UrlRefused, format!("the user has put {host} off limits"), hint));
        }
        if !url.username().is_empty() || url.password().is_some() {
            let message = format!("the address on {host} holds a user name or password");
            return Err(Error::new(
                Kind::UrlRefused,
                message,
                "Remove them, and let the user log in with Chrome.",
            ));
        }
        if self.allowed.contains(host) {
            return Ok(Verdict::Allowed);
        }
        match url.host() {
            Some(Host::Ipv4(address)) if is_public(address.into()) => Ok(Verdict::Allowed),
            Some(Host::Ipv6(address)) if is_public(address.into()) => Ok(Verdict::Allowed),
            Some(Host::Domain(_)) if is_local_name(host) => Err(refused(host, "is a local name")),
            Some(Host::Domain(_)) => Ok(Verdict::Resolve(host.into())),
            _ => Err(refused(host, "is not a public address")),
        }
    }
}

/// Refuses a name that leads to any address that is not public. A name with no address passes,
/// because Chrome may reach it through a proxy.
pub fn check_addresses(host: &str, addresses: &[IpAddr]) -> Result<()> {
    match addresses.iter().find(|address| !is_public(**address) && !within(FAKE_IP, **address)) {
        Some(address) => Err(refused(host, &format!("resolves to {address}, which is not a public address"))),
        None => Ok(()),
    }
}

/// Regular expressions for the URLs that Chrome must not even request. With [`LOCAL_SUFFIXES`] they
/// say what [`Policy::check`] says, as far as a spelling can. Each is short, since Chrome caps their size.
pub fn refused_url_patterns() -> impl Iterator<Item = String> {
    let addresses = [
        r"(0|10|127|22[4-9]|2[3-5]\d)\.[\d.]+",
        r"(169\.254|192\.168|192\.0\.[02]|198\.1[89]|198\.51\.100|203\.0\.113)\.[\d.]+",
        r"(172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.[\d.]+",
        r"\[([^23]|2001:db8)[^/]*\]",
        r"[^./:\[]+",
    ];
    addresses.into_iter().map(host_pattern).chain([r"^https?://[^/]*@".into()])
}

fn host_pattern(host: &str) -> String {
    format!(r"^(http|ws)s?://{host}\.?(:\d+)?/")
}

/// Whether a host is that site, or lies below it.
pub fn is_within(host: &str, site: &str) -> bool {
    host.strip_suffix(site).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// The host without the final dot that a fully qualified name may have.
pub fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}

fn refused(host: &str, cause: &str) -> Error {
    Error::new(
        Kind::UrlRefused,
        format!("{host} {cause}"),
        format!(
            "Only public sites are opened. The user can allow this one with `browser-mcp allow {host}`, or with BROWSER_MCP_ALLOW_HOSTS={host}."
        ),
    )
}

fn is_local_name(host: &str) -> bool {
    !host.contains('.') || LOCAL_SUFFIXES.iter().any(|suffix| is_within(host, suffix))
}

fn within(range: &str, address: IpAddr) -> bool {
    range.parse::<IpNet>().is_ok_and(|range| range.contains(&address))
}

fn is_public(address: IpAddr) -> bool {
    if let IpAddr::V6(v6) = address {
        let carried = |shift: u32| is_public(Ipv4Addr::from((u128::from(v6) >> shift) as u32).into());
        if within("::ffff:0:0/96", address) || within("64:ff9b::/96", address) {
            return carried(0);
        } else if within("2002::/16", address) {
            return carried(80);
        } else if !within("2000::/3", address) {
            return false;
        }
    }
    !NOT_PUBLIC.iter().any(|range| within(range, address))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(allowed: &str, url: &str) -> Result<Verdict> {
        Policy { allowed: HostList::parse(allowed).unwrap(), ..Policy::default() }
            .check(&Url::parse(url).unwrap())
    }

    #[test]
    fn refuses_every_spelling_of_a_private_host() {
        for host in [
            "127.0.0.1",
            "2130706433",
            "0x7f.1",
            "0177.0.0.1",
            "127.1",
            "１２７.0.0.1",
            "0",
            "10.0.0.1",
            "169.254.169.254",
            "100.64.0.1",
            "198.18.0.21",
            "[::1]",
            "[::ffff:127.0.0.1]",
            "[fd00::1]",
            "[64:ff9b::a00:1]",
            "[2002:a00:1::]",
            "LOCALHOST.",
            "app.localhost",
            "printer.local",
            "intranet",
        ] {
            let error = verdict("", &format!("http://{host}/")).unwrap_err();
            assert!(
                error.kind == Kind::UrlRefused && error.hint.contains("BROWSER_MCP_ALLOW_HOSTS"),
                "{host}"
            );
        }
    }

    #[test]
    fn passes_public_hosts_without_credentials() {
        assert_eq!(verdict("", "https://8.8.8.8/"), Ok(Verdict::Allowed));
        assert_eq!(verdict("", "https://[2606:4700::1]/"), Ok(Verdict::Allowed));
        assert_eq!(verdict("", "https://Milan.Example./"), Ok(Verdict::Resolve("milan.example".into())));
        assert!(
            !verdict("a.example", "https://me:secret@a.example/").unwrap_err().message.contains("secret")
        );
    }

    #[test]
    fn lets_listed_hosts_through() {
        let list = " LocalHost:3000, http://127.0.0.1/ ,*.corp.example,::1,";
        for host in ["localhost:1", "127.0.0.1", "a.b.corp.example", "[::1]"] {
            assert_eq!(verdict(list, &format!("http://{host}/")), Ok(Verdict::Allowed), "{host}");
        }
        assert_eq!(
            verdict(list, "http://evilcorp.example/"),
            Ok(Verdict::Resolve("evilcorp.example".into()))
        );
        assert_eq!(HostList::parse("a.example,*"), Err("*".into()));
    }

    #[test]
    fn a_name_passes_unless_one_answer_is_private() {
        let passes = |answers: &[&str]| {
            let addresses: Vec<IpAddr> = answers.iter().map(|answer| answer.parse().unwrap()).collect();
            check_addresses("a.example", &addresses).is_ok()
        };
        assert!(passes(&[]) && passes(&["8.8.8.8"]) && passes(&["198.18.0.21"]));
        assert!(!passes(&["8.8.8.8", "192.168.1.1"]) && !passes(&["::1"]));
    }
}
