//! Which of the user's files a page may be given.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use base64::prelude::*;
use ext_core::wire::protocol::FileFacts;
use ext_core::{Error, Kind, Result};

use crate::config::{Config, absolute};

const MAX_FILE_BYTES: u64 = 64 << 20;

/// Folders and files that hold credentials. They are refused even inside an allowed folder.
const PRIVATE_NAMES: [&str; 22] = [
    ".ssh",
    ".aws",
    ".azure",
    ".gnupg",
    ".kube",
    ".docker",
    "gcloud",
    ".password-store",
    "keychains",
    "keyrings",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".git-credentials",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "cookies",
    "cookies.sqlite",
    "login data",
    ext_core::wire::protocol::PAIRING_FILE,
];

pub fn describe(path: &str, config: &Config) -> Result<FileFacts> {
    let (_, bytes) = open(path, config)?;
    let name = Path::new(path.trim()).file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(FileFacts {
        media_type: mime_guess::from_path(&name).first_raw().unwrap_or_default().into(),
        name,
        bytes,
    })
}

/// A part of the file in base64. The file is checked again, since it may have been swapped.
pub fn read_part(path: &str, offset: u64, bytes: u64, config: &Config) -> Result<String> {
    let (mut file, _) = open(path, config)?;
    let mut part = Vec::new();
    file.seek(SeekFrom::Start(offset))
        .and_then(|_| file.take(bytes).read_to_end(&mut part))
        .map_err(|cause| unreadable(path, &cause))?;
    Ok(BASE64_STANDARD.encode(part))
}

fn open(path: &str, config: &Config) -> Result<(File, u64)> {
    let refused = |cause: &str, hint: &str| Error::new(Kind::FileRefused, format!("{path} {cause}"), hint);
    let given = absolute(path.trim(), config.home.as_deref())
        .ok_or_else(|| Error::invalid(format!("{path} is not an absolute path"), "Pass the full path."))?;
    let allowed: Vec<PathBuf> = config.upload_dirs.iter().filter_map(|dir| dir.canonicalize().ok()).collect();
    let outside = || {
        refused(
            "is outside the folders that uploads may come from",
            "The user can allow a folder in BROWSER_MCP_UPLOAD_DIRS.",
        )
    };
    let real = given.canonicalize().map_err(|cause| {
        // Whether a file exists elsewhere is none of the caller's business.
        let is_plainly_inside = !given.iter().any(|part| part == "..")
            && config.upload_dirs.iter().any(|dir| given.starts_with(dir));
        if is_plainly_inside { unreadable(path, &cause) } else { outside() }
    })?;
    if !allowed.iter().any(|dir| real.starts_with(dir)) {
        return Err(outside());
    }
    let data_dir = config.data_dir.canonicalize().unwrap_or_else(|_| config.data_dir.clone());
    let is_ours = real.starts_with(&data_dir) && !real.starts_with(data_dir.join("downloads"));
    if is_ours || real.iter().any(|part| is_private(&part.to_string_lossy().to_lowercase())) {
        return Err(refused(
            "may hold credentials",
            "Such files are never uploaded. The user can do it by hand.",
        ));
    }
    match real.metadata().map_err(|cause| unreadable(path, &cause))? {
        facts if !facts.is_file() => Err(refused("is not a regular file", "Pass the path of a file.")),
        facts if facts.len() > MAX_FILE_BYTES => Err(Error::new(
            Kind::TooLarge,
            format!("{path} exceeds the limit of {} MiB", MAX_FILE_BYTES >> 20),
            "The user can upload it by hand.",
        )),
        facts => Ok((File::open(&real).map_err(|cause| unreadable(path, &cause))?, facts.len())),
    }
}

fn is_private(name: &str) -> bool {
    PRIVATE_NAMES.contains(&name) || name == ".env" || name.starts_with(".env.")
}

fn unreadable(path: &str, cause: &std::io::Error) -> Error {
    Error::invalid(format!("{path} cannot be read: {cause}"), "Check the path.")
}
