//! Finds a Chrome, and a folder that it can read.

use std::io::Read;
use std::path::{Path, PathBuf};

use ext_core::{Error, Kind, Result};
use relay::config::Config;

/// Chromium comes first, because it loads an extension without being put under automation.
const BRANDS: [Brand; 2] = [
    Brand {
        commands: &["chromium", "chromium-browser", "/snap/bin/chromium"],
        macos: "Chromium",
        windows: "Chromium",
    },
    Brand {
        commands: &["google-chrome", "google-chrome-stable", "chrome"],
        macos: "Google Chrome",
        windows: "Google/Chrome",
    },
];

struct Brand {
    commands: &'static [&'static str],
    /// The name of the application.
    macos: &'static str,
    /// Its folder, for one user or for all. No installer puts it on the `PATH`.
    windows: &'static str,
}

pub fn find(config: &Config) -> Result<PathBuf> {
    let Some(name) = &config.chrome else {
        let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
        let found =
            candidates(std::env::consts::OS, &variable).into_iter().find_map(|name| which::which(name).ok());
        return found.ok_or_else(|| super::chrome::failed("no Chrome or Chromium was found".into()));
    };
    let path = relay::config::absolute(name, config.home.as_deref()).unwrap_or_else(|| name.into());
    which::which(path).map_err(|_| {
        let message =
            format!("the setting chrome or BROWSER_MCP_CHROME is {name:?}, and there is no such program");
        Error::new(
            Kind::Configuration,
            message,
            "Set it to the name or path of a Chrome or Chromium program.",
        )
    })
}

fn candidates(system: &str, variable: &dyn Fn(&str) -> Option<PathBuf>) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for Brand { commands, macos, windows } in BRANDS {
        all.extend(commands.iter().map(PathBuf::from));
        let (roots, below): (Vec<_>, _) = match system {
            "macos" => (
                [Some("/".into()), variable("HOME")].into_iter().flatten().collect(),
                format!("Applications/{macos}.app/Contents/MacOS/{macos}"),
            ),
            "windows" => (
                ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"]
                    .into_iter()
                    .filter_map(variable)
                    .collect(),
                format!("{windows}/Application/chrome.exe"),
            ),
            _ => continue,
        };
        all.extend(roots.iter().map(|root| root.join(&below)));
    }
    all
}

/// The folder for the profile and the extension of a launched Chrome. A snap reads only its own folder
/// and what is not hidden in the home folder, so it gets one in its own for each data folder.
pub fn folder(config: &Config) -> PathBuf {
    let usual = config.data_dir.join("chrome");
    let Some(home) = &config.home else { return usual };
    let is_visible = usual.strip_prefix(home).is_ok_and(|rest| !rest.to_string_lossy().starts_with('.'));
    if is_visible || !find(config).is_ok_and(|program| is_snap(&program)) {
        return usual;
    }
    let below =
        config.data_dir.strip_prefix(home).or(config.data_dir.strip_prefix("/")).unwrap_or(Path::new(""));
    home.join("snap/chromium/common/browser-mcp").join(below)
}

/// Ubuntu's `chromium-browser` is a script that starts the snap.
fn is_snap(program: &Path) -> bool {
    let mut start = Vec::new();
    drop(std::fs::File::open(program).and_then(|file| file.take(8192).read_to_end(&mut start)));
    program.ends_with("snap/bin/chromium")
        || program.canonicalize().is_ok_and(|real| real.ends_with("bin/snap"))
        || start.starts_with(b"#!") && String::from_utf8_lossy(&start).contains("/snap/bin/chromium")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looks_where_each_system_installs_and_prefers_chromium() {
        let on = |system| candidates(system, &|name| Some(Path::new("/").join(name)));
        let at = |system, path: &str| {
            on(system).iter().position(|candidate| candidate == Path::new(path)).expect(path)
        };
        for root in ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"] {
            let chrome = at("windows", &format!("/{root}/Google/Chrome/Application/chrome.exe"));
            assert!(at("windows", "/LOCALAPPDATA/Chromium/Application/chrome.exe") < chrome);
        }
        let chrome = at("macos", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome");
        assert!(at("macos", "/HOME/Applications/Chromium.app/Contents/MacOS/Chromium") < chrome);
        assert!(at("linux", "/snap/bin/chromium") < at("linux", "google-chrome"));
    }
}
