//! How far a call has come. The work writes it, and whoever reports it reads it when it likes.

use std::sync::Mutex;

use serde::{Deserialize, Serialize};

#[derive(Debug, Default)]
pub struct Progress(Mutex<Update>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Update {
    pub stage: String,
    /// For a download, the bytes so far and the bytes expected.
    pub bytes: Option<(u64, Option<u64>)>,
}

impl Progress {
    pub fn stage(&self, stage: impl Into<String>) {
        crate::lock(&self.0).stage = stage.into();
    }

    pub fn bytes(&self, done: u64, total: Option<u64>) {
        crate::lock(&self.0).bytes = Some((done, total));
    }

    pub fn set(&self, update: Update) {
        *crate::lock(&self.0) = update;
    }

    pub fn latest(&self) -> Update {
        crate::lock(&self.0).clone()
    }
}
