use std::fs;

use super::*;

fn process(variables: &[(&str, &str)], flags: &[(&str, &str)]) -> Config {
    let variable =
        |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, text)| text.to_string());
    Config::of_process(Some(std::env::temp_dir()), &variable, flags).unwrap()
}

fn denies(config: &Config, host: &str) -> bool {
    config.current_policy().unwrap().denies(&format!("https://{host}/").parse().unwrap())
}

fn in_folder(folder: &Path, variables: &[(&str, &str)]) -> Config {
    process(&[variables, &[(DATA_DIR, folder.to_str().unwrap())]].concat(), &[])
}

#[test]
fn a_flag_wins_over_a_variable_and_that_over_the_file() {
    let file = "tools = ['tabs']\nsite_pace = 2\nread_only = true\nallow_hosts = ['a.test']\nmodel = 'm'";
    let variables = [
        ("BROWSER_MCP_TOOLS", "reader"),
        ("BROWSER_MCP_SITE_PACE", "0.5"),
        ("BROWSER_MCP_ALLOW_HOSTS", "b.test"),
        ("BROWSER_MCP_MODEL", " "),
    ];
    let config = process(&variables, &[("tools", "core")]).with_text(file).unwrap();
    assert_eq!(Some(config.toolsets), Selection::parse("core"));
    assert_eq!((config.settings.site_pace, config.services.model.as_deref()), (Some(0.5), Some("m")));
    assert!(config.settings.permissions.read_only);
    assert_eq!(["a.test", "b.test"].map(|host| config.settings.policy.allowed.contains(host)), [false, true]);
}

#[test]
fn deny_lists_add_up_and_follow_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let config = in_folder(folder.path(), &[("BROWSER_MCP_DENY_HOSTS", "a.test")]).with_file().unwrap();
    let denied = |config: &Config| ["a.test", "b.test"].map(|host| denies(config, host));
    assert_eq!(denied(&config), [true, false]);
    fs::write(folder.path().join(file::NAME), "deny_hosts = ['b.test']").unwrap();
    assert_eq!(denied(&config), [true, true]);
    let config = config.with_file().unwrap();
    fs::remove_file(folder.path().join(file::NAME)).unwrap();
    assert_eq!(denied(&config), [true, false]);
}

#[test]
fn reads_the_file_as_people_save_it() {
    for text in [
        "\u{feff}deny_hosts = [\"bank.test\"]\r\n",
        "# 银行\ndeny_hosts = [\n  'https://www.Bank.test/login', # mine\n]",
        "deny-hosts = \"shop.test, bank.test\"",
        "deny_hosts = ['shop.test;bank.test']",
        "deny_hosts = ['shop.test，“bank.test”']",
        "deny_hosts = ['.bank.test']",
        "BROWSER_MCP_DENY_HOSTS=\"bank.test\"",
    ] {
        let policy = process(&[], &[]).with_text(text).unwrap().settings.policy;
        assert!(policy.denies(&"https://bank.test/".parse().unwrap()), "{text}");
    }
}

#[test]
fn damage_is_named_with_its_line_and_never_quotes_a_key() {
    for (text, cause) in [
        ("\ndeny_hosts = ['bank.test'", "line 2: this is not valid TOML"),
        ("\n\ndeny_host = ['bank.test']", "line 3: deny_host is no setting"),
        ("model = 'm'\n[hosts]\ndeny = ['bank.test']", "line 2: hosts is no setting"),
        ("deny_hosts = ['bank.test', 7]", "line 1: deny_hosts cannot be this array"),
        ("deny_hosts = true", "line 1: deny_hosts cannot be this boolean"),
        ("deny_hosts = ['*']", "line 1: deny_hosts is \"*\""),
        ("deny_hosts = ['(bank.test)']", "line 1: deny_hosts is \"(bank.test)\""),
        ("deny_hosts = ['a.test']\nDENY_HOSTS = []", "line 2: deny_hosts is set twice"),
        ("data_dir = '/tmp'", "line 1: data_dir cannot be set in the file"),
        ("search_backend = 'yahoo'", "line 1: search_backend is \"yahoo\""),
        ("model_url = 'localhost:8080'", "line 1: model_url is"),
        ("\0\0\0", "line 1: this is not valid TOML"),
        ("exa_key = \"s3cret", "line 1: this is not valid TOML"),
        ("http_token = 's3cret'", "line 1: http_token is unfit"),
    ] {
        let error = process(&[], &[]).with_text(text).err().expect(text);
        assert!(error.message.contains(cause) && !error.message.contains("s3cret"), "{text}: {error}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_not_an_empty_one() {
    let folder = tempfile::tempdir().unwrap();
    let (config, path) = (in_folder(folder.path(), &[]), folder.path().join(file::NAME));
    fs::write(&path, b"\xff\xfed\0e\0").unwrap();
    assert!(config.current_policy().unwrap_err().message.contains("UTF-8"));
    #[cfg(unix)]
    {
        fs::remove_file(&path).unwrap();
        std::os::unix::fs::symlink("moved", &path).unwrap();
        assert!(config.current_policy().unwrap_err().message.starts_with("cannot read"));
    }
}

#[test]
fn a_change_keeps_comments_spelling_and_the_other_values() {
    let change = |text, key, value| file::with_value(text, table::find(key).unwrap(), value).unwrap();
    let text = "# Mine\ndeny-hosts = ['a.test'] # bank\nsite_pace = 1 # slow\n";
    assert_eq!(change(text, "deny_hosts", Some("a.test,b.test")), text.replace("']", "', \"b.test\"]"));
    assert_eq!(change(text, "site_pace", Some("0.5")), text.replace("= 1", "= 0.5"));
    assert_eq!(change(text, "read_only", Some("yes")), format!("{text}read_only = true\n"));
    assert_eq!(change(text, "deny_hosts", None), "site_pace = 1 # slow\n# Mine\n");
}
