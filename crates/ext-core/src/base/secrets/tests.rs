use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Masking, fit_to_show, mask};

/// `«` and `»` enclose what must be masked.
#[track_caller]
fn check(masker: impl Fn(&str) -> String, cases: &[&str]) {
    for case in cases {
        let parts = case.split(['«', '»']).enumerate();
        let expected: String = parts.map(|(at, part)| if at % 2 == 1 { "[masked]" } else { part }).collect();
        assert_eq!(masker(&case.replace(['«', '»'], "")), expected);
        assert_eq!(masker(&expected), expected);
    }
}

#[test]
fn traffic_loses_all_that_lies_under_a_secret_name() {
    check(
        mask,
        &[
            r#"{"Access_Token": "«a\"b»", "name":"x"}"#,
            r#"[{"set-cookie":["«a»","«b»"]},"c"]"#,
            r#"{"id":7300000000000000001,"author":"token","tokens":5}"#,
            r#"{"token": {"value": "«a»", "more": [{"b": "«c}»"}], "ok": true}, "next": "d"}"#,
            r#"{"state":"{\"password\":\"«a\\\"b»\",\"user\":\"c\"}"}"#,
            r#"{"session":{"title":"Tides","id":"«a1b2c3d4»","pwd":"«x»"},"secretary":"Ada"}"#,
            r#"{"token_type":"Bearer","nextPageToken":"a1b2c3","xsec_token":"AB12"}"#,
            r#"{"password":"«cut of»"#,
            "https://a.example/?q=1&api_key=«k»#x",
            "user=ada&csrfmiddlewaretoken=«a»",
            r#"{"v":"Bearer «eyJhbGci.eyJzdWIi.c2ln»"}"#,
        ],
    );
    assert_eq!(mask(r#"{"otp":123456,"n":1}"#), r#"{"otp":"[masked]","n":1}"#);
}

#[test]
fn a_page_address_loses_its_secrets_and_nothing_else() {
    check(
        |text| fit_to_show(text, Masking::Page),
        &[
            "https://a.example/home?q=tea&password=«hunter2»",
            "https://a.example/callback#access_token=«abc»&token_type=bearer",
            "https://a.example/#/in?user%5Bpassword%5D=«a»&userPass=«b»&pw2=«c»",
            "https://a.example/cb?code=«4%2F0AbCdEfGhIj»&state=xyz",
            "https://a.example/a;jsessionid=«A1»?token=«b»",
            "https://ada:«hunter2»@a.example/",
            "https://a.example/in?next=%2Fhome%3Fpassword%3D«x»&a=b",
            "a.example/home?password=«correct horse»&a=b",
            "a.example/home?password=«a)b\"c»",
            "Page \"a.example/?password=«a b»\" at https://a.example/?password=«a+b». It moved (to /b?pwd=«c»).",
            "https://a.example/fares?passengers=2&bypass=1&boarding_pass=7&passport=no&compass=n",
            "https://a.example/?xsec_token=AB1&pageToken=2&code=GB&sig=a1&author=b&reset_password_count=1",
            "See [the file](https://a.example/f?token=abc), or set password=yours.",
        ],
    );
}

#[test]
fn a_link_stays_usable_unless_it_opens_an_account() {
    check(
        |text| fit_to_show(text, Masking::Link),
        &[
            "[a](https://a.example/s?pwd=ab12&token=c&signature=d&jwt=eyJa.b.c)",
            "[a](https://a.example/?access_token=«b») and ?api_key={key} or ?api_key=YOUR_KEY",
            "<a href=\"/a?b=c&amp;password=«d»\">",
        ],
    );
}

#[test]
fn a_data_document_loses_only_what_looks_like_a_credential() {
    check(
        |text| fit_to_show(text, Masking::Link),
        &[
            "# a\nURL: b\n\n{\"accessToken\": \"«a1b2c3d4»\", \"password\": {\"type\": \"string\"}, \"cookie\": \"^1.0.0-rc1\"}",
            "<script>state = {\"token\":\"«a1b2c3d4»\"}</script>",
            "The reply is {\"token\": \"a1b2c3d4\"}.",
        ],
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn text_that_names_no_secret_is_unchanged(text in r#"([?&=#;:"\\{}\[\]() 潮.\n]|a\.b/|%3D|q){0,40}"#) {
        prop_assert_eq!(mask(&text), text.clone());
        prop_assert_eq!(fit_to_show(&text, Masking::Page), text);
    }

    #[test]
    fn a_secret_is_masked_after_any_text(text in r#"([?&=:"\\{}\[\], 潮]|"token":|\\"token\\":){0,20}"#) {
        let masked = mask(&format!("{text} https://a.example/?password=hunter2"));
        prop_assert!(!masked.contains("hunter2"), "{}", masked);
    }
}
