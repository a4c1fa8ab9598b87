//! The folders that Chrome loads the extension from: its code, its secret and the list of relays.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use ext_core::wire::protocol::{PAIRING_FILE, PORTS_FILE, Pairing, RelayAddress};

use crate::config::Config;
use crate::config::build_info::{Build, time_of};

/// Names the build, and is the last file to be replaced.
const BUILD_FILE: &str = "build.js";
const LOCK_FILE: &str = ".lock";

/// Sandboxed Chromes cannot read a hidden folder in the home folder, but each can read its own.
const SANDBOXES: [&str; 3] =
    ["snap/chromium/common", ".var/app/com.google.Chrome", ".var/app/org.chromium.Chromium"];

#[derive(Clone, Debug)]
pub struct Folder(pub PathBuf);

/// The folders to pair with. The first is the one that users are told to load.
pub fn choose(config: &Config, build: &Build) -> Vec<Folder> {
    if let Some(chosen) = &config.extension_dir {
        return vec![Folder(chosen.clone())];
    }
    let default_home = config.home.iter().filter(|home| config.data_dir == home.join(".browser-mcp"));
    let sandboxes =
        default_home.flat_map(|home| SANDBOXES.map(|sandbox| home.join(sandbox))).filter(|dir| dir.is_dir());
    let hand_built =
        build.checkout().map(|root| root.join("extension")).filter(|dir| dir.join("pkg").is_dir());
    let sandboxed = sandboxes.map(|dir| dir.join("browser-mcp-extension"));
    sandboxed.chain([config.data_dir.join("extension")]).chain(hand_built).map(Folder).collect()
}

impl Folder {
    /// Brings the code up to date, lists the relay, and returns the folder's secret.
    pub(crate) fn join(&self, build: &Build, relay: &RelayAddress) -> io::Result<String> {
        create_private_dir(&self.0)?;
        // The lock file marks the folder as ours, even while an install is half done.
        if self.0.join("manifest.json").exists()
            && self.installed_build().is_none()
            && !self.0.join(LOCK_FILE).exists()
        {
            return Err(io::Error::other("it holds another extension"));
        }
        let _lock = self.lock()?;
        if self
            .installed_build()
            .is_none_or(|id| time_of(&id).is_some_and(|time| Some(time) <= time_of(build.id)))
            && !self.is_untouched(build)
        {
            self.install(build)?;
        }
        let secret = self.secret().unwrap_or_else(|| crate::random_id() + &crate::random_id());
        self.pair(&secret)?;
        self.list(relay)?;
        Ok(secret)
    }

    /// Writes again what a running relay needs, if that was damaged or deleted.
    pub(crate) fn mend(&self, relay: &RelayAddress, secret: &str) -> io::Result<()> {
        if self.relays().contains(relay) && self.secret().is_some() {
            return Ok(());
        }
        let _lock = self.lock()?;
        self.pair(secret)?;
        self.list(relay)
    }

    fn list(&self, relay: &RelayAddress) -> io::Result<()> {
        let mut relays = self.relays();
        // A relay that was killed could not take itself off the list.
        relays.retain(|other| {
            other.port != relay.port && TcpListener::bind((Ipv4Addr::LOCALHOST, other.port)).is_err()
        });
        relays.push(relay.clone());
        self.write(PORTS_FILE, &serde_json::to_vec(&relays)?)
    }

    pub(crate) fn leave(&self, relay: &RelayAddress) -> io::Result<()> {
        let _lock = self.lock()?;
        let mut relays = self.relays();
        relays.retain(|other| other != relay);
        self.write(PORTS_FILE, &serde_json::to_vec(&relays)?)
    }

    /// The id of the build in the folder.
    pub fn installed_build(&self) -> Option<String> {
        let text = fs::read_to_string(self.0.join(BUILD_FILE)).ok()?;
        Some(text.split_once("BUILD_ID = \"")?.1.split_once('"')?.0.into())
    }

    /// Writes the files that differ, so it also mends a damaged copy of this build.
    fn install(&self, build: &Build) -> io::Result<()> {
        let (last, first): (Vec<_>, Vec<_>) =
            build.extension.iter().partition(|(name, _)| *name == BUILD_FILE);
        let differs =
            |(name, content): &(&str, &[u8])| !fs::read(self.0.join(name)).is_ok_and(|old| old == *content);
        first
            .into_iter()
            .filter(differs)
            .chain(last)
            .try_for_each(|(name, content)| self.write(name, content))
    }

    /// Whether no file has changed since this build was installed. Comparing their bytes would double
    /// a server's memory and its time to start.
    fn is_untouched(&self, build: &Build) -> bool {
        let facts = |name: &str| {
            let file = fs::metadata(self.0.join(name)).ok()?;
            Some((file.len(), file.modified().ok()?))
        };
        let Some((_, installed)) = facts(BUILD_FILE) else { return false };
        self.installed_build().is_some_and(|id| id == build.id)
            && build.extension.iter().all(|(name, content)| {
                facts(name).is_some_and(|(bytes, changed)| {
                    bytes == content.len() as u64 && (changed < installed || *name == BUILD_FILE)
                })
            })
    }

    pub(super) fn secret(&self) -> Option<String> {
        let Pairing { secret } = serde_json::from_slice(&fs::read(self.0.join(PAIRING_FILE)).ok()?).ok()?;
        (secret.len() >= 32).then_some(secret)
    }

    /// A secret that is there already stays.
    fn pair(&self, secret: &str) -> io::Result<()> {
        match self.secret() {
            Some(_) => Ok(()),
            None => self.write(PAIRING_FILE, &serde_json::to_vec(&Pairing { secret: secret.into() })?),
        }
    }

    pub(super) fn relays(&self) -> Vec<RelayAddress> {
        fs::read(self.0.join(PORTS_FILE))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    fn lock(&self) -> io::Result<File> {
        let file = File::create(self.0.join(LOCK_FILE))?;
        file.lock()?;
        Ok(file)
    }

    fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        write_private(&self.0.join(name), content)
    }
}

/// Replaces a file atomically with one that only this user can read.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let dir = path.parent().ok_or_else(|| io::Error::other("the path has no folder"))?;
    create_private_dir(dir)?;
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    file.write_all(content)?;
    file.persist(path)?;
    Ok(())
}

pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)
}

/// The path as Chrome's file dialog takes it. Under WSL, Chrome runs on Windows.
pub fn as_chrome_sees(path: &Path, wsl_distribution: Option<&str>) -> String {
    let path = path.display().to_string();
    let Some(distribution) = wsl_distribution else { return path };
    let on_drive = path
        .strip_prefix("/mnt/")
        .and_then(|rest| rest.split_once('/'))
        .filter(|(drive, _)| drive.len() == 1);
    match on_drive {
        Some((drive, rest)) => format!("{}:/{rest}", drive.to_uppercase()),
        None => format!("//wsl.localhost/{distribution}{path}"),
    }
    .replace('/', "\\")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn join(folder: &Folder, id: &'static str) -> io::Result<String> {
        let code = format!("var BUILD_ID = \"{id}\";").leak().as_bytes();
        let extension = vec![(BUILD_FILE, code), ("manifest.json", id.as_bytes())].leak();
        let build = Build { version: "0", id, commit: None, source_dir: "", extension };
        folder.join(&build, &RelayAddress { port: 1, session: "s".into() })
    }

    #[test]
    fn only_a_build_that_is_not_older_replaces_the_code_and_the_secret_stays() {
        let dir = tempfile::tempdir().unwrap();
        let folder = Folder(dir.path().join("extension"));
        let secret = join(&folder, "20-b").unwrap();
        for (joining, installed) in [("9-a", "20-b"), ("20-c", "20-c"), ("100-d", "100-d")] {
            assert_eq!(join(&folder, joining).unwrap(), secret);
            assert_eq!(fs::read_to_string(folder.0.join("manifest.json")).unwrap(), installed);
        }
    }

    #[test]
    fn damaged_files_are_written_anew() {
        let dir = tempfile::tempdir().unwrap();
        let (folder, relay) = (Folder(dir.path().into()), RelayAddress { port: 1, session: "s".into() });
        let secret = join(&folder, "1-a").unwrap();
        for damage in ["", "1-b"] {
            fs::write(dir.path().join("manifest.json"), damage).unwrap();
            join(&folder, "1-a").unwrap();
            assert_eq!(fs::read_to_string(dir.path().join("manifest.json")).unwrap(), "1-a");
        }

        for name in [PORTS_FILE, PAIRING_FILE] {
            fs::write(dir.path().join(name), "[{\"po").unwrap();
            folder.mend(&relay, &secret).unwrap();
            assert_eq!((folder.relays(), folder.secret()), (vec![relay.clone()], Some(secret.clone())));
        }
    }

    #[test]
    fn code_that_we_did_not_write_is_never_replaced() {
        let dir = tempfile::tempdir().unwrap();
        let folder = Folder(dir.path().into());
        fs::write(dir.path().join("manifest.json"), "theirs").unwrap();
        assert_eq!(join(&folder, "1-a").unwrap_err().to_string(), "it holds another extension");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);

        fs::write(dir.path().join(BUILD_FILE), "var BUILD_ID = \"hand-built\";").unwrap();
        join(&folder, "1-a").unwrap();
        assert_eq!(fs::read_to_string(dir.path().join("manifest.json")).unwrap(), "theirs");
    }

    #[test]
    fn wsl_paths_take_their_windows_form() {
        assert_eq!(as_chrome_sees(Path::new("/mnt/c/Users/a"), Some("Debian")), r"C:\Users\a");
        assert_eq!(as_chrome_sees(Path::new("/home/a"), Some("Debian")), r"\\wsl.localhost\Debian\home\a");
        assert_eq!(as_chrome_sees(Path::new("/mnt/c/a"), None), "/mnt/c/a");
    }
}
