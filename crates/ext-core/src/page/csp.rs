//! Reads a Content Security Policy, to know beforehand whether a page lets wasm compile.
//! A failed try would reach the page as a violation event.

/// Whether all of the policies in these headers and meta tags allow wasm.
pub fn allows_wasm<'a>(headers: impl IntoIterator<Item = &'a String>) -> bool {
    headers.into_iter().flat_map(|header| header.split(',')).all(|policy| {
        let policy = policy.to_ascii_lowercase();
        let sources_of = |name: &str| {
            policy
                .split(';')
                .map(str::split_whitespace)
                .find_map(|mut words| (words.next()? == name).then_some(words))
        };
        sources_of("script-src").or_else(|| sources_of("default-src")).is_none_or(|mut sources| {
            sources.any(|source| matches!(source, "'wasm-unsafe-eval'" | "'unsafe-eval'"))
        })
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_policy_must_allow_it() {
        for (policy, allowed) in [
            ("", true),
            ("img-src 'self'; script-src-elem 'none'", true),
            ("default-src 'none'; SCRIPT-SRC 'self' 'Wasm-Unsafe-Eval'", true),
            ("default-src 'unsafe-eval'", true),
            ("default-src *", false),
            ("default-src 'unsafe-eval'; script-src 'self'", false),
            ("script-src 'self'; script-src 'unsafe-eval'", false),
            ("script-src 'unsafe-eval', script-src 'self'", false),
        ] {
            assert_eq!(super::allows_wasm([&policy.to_owned()]), allowed, "{policy}");
        }
    }
}
