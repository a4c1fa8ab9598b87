//! Hashing, and the digests that a server declares for a file.

use std::io::{self, Read};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use md5::Md5;
use reqwest::header::HeaderMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256, Sha512};

/// Digests of the whole file, in hex.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declared {
    md5: Option<String>,
    sha256: Option<String>,
    sha512: Option<String>,
}

impl Declared {
    /// `whole` says that the response holds the entire file, so that digests of its body count too.
    pub fn read(headers: &HeaderMap, whole: bool) -> Self {
        let values = |name| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        let lists =
            ["repr-digest", "digest", "x-goog-hash"].into_iter().chain(whole.then_some("content-digest"));
        let listed =
            lists.flat_map(values).flat_map(|list| list.split(',')).filter_map(|e| e.split_once('='));
        let entries: Vec<_> =
            listed.chain(values("content-md5").filter(|_| whole).map(|v| ("md5", v))).collect();
        let find = |algorithm: &str, bytes: usize| {
            let named = entries.iter().filter(|(name, _)| name.trim().eq_ignore_ascii_case(algorithm));
            named.filter_map(|(_, value)| decode(value.trim().trim_matches(':'), bytes)).next()
        };
        Self { md5: find("md5", 16), sha256: find("sha-256", 32), sha512: find("sha-512", 64) }
    }
}

/// The standards ask for base64, and some media hosts send hex.
fn decode(text: &str, bytes: usize) -> Option<String> {
    let readings = [BASE64_STANDARD.decode(text).ok(), hex::decode(text).ok()];
    readings.into_iter().flatten().find(|digest| digest.len() == bytes).map(hex::encode)
}

/// Computes SHA-256, and whatever else was declared.
#[derive(Clone)]
pub struct Hasher {
    declared: Declared,
    md5: Option<Md5>,
    sha256: Sha256,
    sha512: Option<Sha512>,
}

impl Hasher {
    pub fn new(declared: &Declared) -> Self {
        Self {
            declared: declared.clone(),
            md5: declared.md5.is_some().then(Md5::new),
            sha256: Sha256::new(),
            sha512: declared.sha512.is_some().then(Sha512::new),
        }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.sha256.update(bytes);
        self.md5.iter_mut().for_each(|md5| md5.update(bytes));
        self.sha512.iter_mut().for_each(|sha512| sha512.update(bytes));
    }

    /// Takes in all that `source` holds.
    pub fn read(&mut self, mut source: impl Read) -> io::Result<()> {
        let mut buffer = vec![0; 256 << 10];
        loop {
            match source.read(&mut buffer)? {
                0 => return Ok(()),
                count => self.update(&buffer[..count]),
            }
        }
    }

    pub fn sha256(&self) -> String {
        hex::encode(self.sha256.clone().finalize())
    }

    /// The name of a declared digest that the bytes do not have.
    pub fn mismatch(&self) -> Option<&'static str> {
        let Self { declared, md5, sha512, .. } = self.clone();
        let digests = [
            ("SHA-256", declared.sha256, Some(self.sha256())),
            ("SHA-512", declared.sha512, sha512.map(|sha512| hex::encode(sha512.finalize()))),
            ("MD5", declared.md5, md5.map(|md5| hex::encode(md5.finalize()))),
        ];
        digests
            .into_iter()
            .find(|(_, declared, actual)| declared.is_some() && declared != actual)
            .map(|d| d.0)
    }
}
