//! State that calls keep between them: locked while held, and stored so that it outlives the worker.

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, join_all};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::turns::{Turn, Turns};
use crate::chrome::storage::Area;
use crate::{Error, Kind, Result};

/// Chrome's limit for `storage.session`, less room for the list of tabs.
const QUOTA_BYTES: usize = 10_000_000;
const OF_CLIENT: &str = "client/";
const OF_INSTALLATION: &str = "installation/";

/// A kind of state. Fields marked `#[serde(skip)]` last as long as the worker does.
pub trait Stored: Default + Serialize + DeserializeOwned + 'static {
    const NAME: &'static str;
    /// It is removed once nobody has held it for this long.
    const IDLE_MS: Option<u32> = None;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// The calling relay alone sees it, and it goes when that exits.
    Client,
    /// All relays share it, until Chrome quits.
    Profile,
    /// All relays share it, and it outlives Chrome.
    Installation,
}

/// Where the texts lie. Calls take effect in the order in which they are made.
pub trait Storage {
    /// The text at `key`, or all texts.
    fn get(&self, area: Area, key: Option<&str>) -> LocalBoxFuture<'static, Result<HashMap<String, String>>>;
    fn set(&self, area: Area, key: &str, text: &str) -> LocalBoxFuture<'static, Result<()>>;
    fn remove(&self, area: Area, key: &str);
}

pub struct ChromeStorage;

impl Storage for ChromeStorage {
    fn get(&self, area: Area, key: Option<&str>) -> LocalBoxFuture<'static, Result<HashMap<String, String>>> {
        area.texts(key).boxed_local()
    }

    fn set(&self, area: Area, key: &str, text: &str) -> LocalBoxFuture<'static, Result<()>> {
        area.set_text(key, text).boxed_local()
    }

    fn remove(&self, area: Area, key: &str) {
        area.remove(key);
    }
}

type Write = LocalBoxFuture<'static, Result<()>>;

pub struct Store {
    storage: Box<dyn Storage>,
    turns: Turns,
    slots: RefCell<HashMap<String, Slot>>,
    /// The writes that no holder waits for, each with its call.
    writes: RefCell<Vec<(u64, Write)>>,
}

#[derive(Default)]
struct Slot {
    /// Absent while it is held, and before it is first read.
    value: Option<Box<dyn Any>>,
    bytes: usize,
    /// The hash of the stored text, so that a value that has not changed is not written again.
    written: Option<u64>,
    idle_ms: Option<u32>,
    /// Set by the first sweep after the value was let go of.
    ends: Option<f64>,
}

/// Locked state. A change is stored on drop, and the call fails if that does.
pub struct Held<T: Stored> {
    value: T,
    is_changed: bool,
    store: Rc<Store>,
    key: String,
    call: u64,
    _turn: Turn,
}

fn area(key: &str) -> Area {
    if key.starts_with(OF_INSTALLATION) { Area::Local } else { Area::Session }
}

fn client_of(key: &str) -> Option<&str> {
    key.strip_prefix(OF_CLIENT)?.split('/').next()
}

impl Store {
    pub fn new(storage: impl Storage + 'static, turns: Turns) -> Rc<Self> {
        let (slots, writes) = Default::default();
        Rc::new(Self { storage: Box::new(storage), turns, slots, writes })
    }

    /// Learns whose state an earlier worker left, and how much.
    pub async fn restore(&self) -> Result<()> {
        let texts = self.storage.get(Area::Session, None).await?;
        let slots = texts.into_iter().map(|(key, text)| (key, Slot { bytes: text.len(), ..Slot::default() }));
        self.slots.borrow_mut().extend(slots);
        Ok(())
    }

    pub async fn hold<T: Stored>(
        self: &Rc<Self>,
        owner: Owner,
        name: &str,
        client: &str,
        call: u64,
    ) -> Result<Held<T>> {
        let key = match owner {
            Owner::Client => format!("{OF_CLIENT}{client}/{}/{name}", T::NAME),
            Owner::Profile => format!("profile/{}/{name}", T::NAME),
            Owner::Installation => format!("{OF_INSTALLATION}{}/{name}", T::NAME),
        };
        let _turn = self.turns.take(key.clone(), 1, call).await;
        let known = self.slot(&key, |slot| {
            (slot.idle_ms, slot.ends) = (None, None);
            slot.value.take()
        });
        let value = match known.and_then(|value| value.downcast().ok()) {
            Some(value) => *value,
            None => {
                let text = self.storage.get(area(&key), Some(&key)).await?.remove(&key);
                text.map(|text| serde_json::from_str(&text)).transpose()?.unwrap_or_default()
            }
        };
        Ok(Held { value, is_changed: false, store: self.clone(), key, call, _turn })
    }

    fn slot<T>(&self, key: &str, edit: impl FnOnce(&mut Slot) -> T) -> T {
        edit(self.slots.borrow_mut().entry(key.into()).or_default())
    }

    /// Starts to store `value`, unless it is stored already.
    fn write(self: &Rc<Self>, key: &str, value: &impl Serialize) -> Result<Option<Write>> {
        let text = serde_json::to_string(value)?;
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let hash = Some(hasher.finish());
        if self.slot(key, |slot| slot.written == hash) {
            return Ok(None);
        }
        self.check_share(key, text.len())?;
        self.slot(key, |slot| (slot.written, slot.bytes) = (hash, text.len()));
        let (sent, store, key) = (self.storage.set(area(key), key, &text), self.clone(), key.to_owned());
        let failed = move |cause: Error| {
            store.slot(&key, |slot| slot.written = None);
            unstored(cause.kind, &cause.message)
        };
        Ok(Some(sent.map(|outcome| outcome.map_err(failed)).boxed_local()))
    }

    /// A client may grow to half of what the others leave free, so there is always room for the next.
    fn check_share(&self, key: &str, bytes: usize) -> Result<()> {
        let Some(client) = client_of(key) else { return Ok(()) };
        let (mut own, mut others) = (bytes, 0);
        for (other, slot) in self.slots.borrow().iter() {
            match client_of(other) == Some(client) {
                true if other == key && slot.bytes >= bytes => return Ok(()),
                true if other == key => {}
                true => own += slot.bytes,
                false => others += slot.bytes,
            }
        }
        let share = QUOTA_BYTES.saturating_sub(others) / 2;
        match own <= share {
            true => Ok(()),
            false => {
                Err(unstored(Kind::TooLarge, &format!("It takes {own} bytes, and this client has {share}")))
            }
        }
    }

    /// Waits until all that the call changed is stored.
    pub async fn writes_of(&self, call: u64) -> Result<()> {
        let own: Vec<_> = self.writes.borrow_mut().extract_if(.., |(other, _)| *other == call).collect();
        join_all(own.into_iter().map(|(_, write)| write)).await.into_iter().collect()
    }

    /// Removes the state that has been idle for too long, or whose client is gone.
    pub fn sweep(&self, now: f64, is_gone: &dyn Fn(&str) -> bool) {
        self.slots.borrow_mut().retain(|key, slot| {
            let is_idle = slot.idle_ms.is_some_and(|ms| *slot.ends.get_or_insert(now + f64::from(ms)) < now);
            let is_over = is_idle || client_of(key).is_some_and(is_gone);
            if is_over {
                self.storage.remove(area(key), key);
            }
            !is_over
        });
    }
}

fn unstored(kind: Kind, cause: &str) -> Error {
    Error::new(
        kind,
        format!("the call ran, but what it must remember could not be stored. {cause}"),
        "Close tabs that you no longer need. Look at the page before you repeat an action.",
    )
}

impl<T: Stored> Held<T> {
    /// Stores the value now, for a step that must not be taken unless it is remembered.
    pub async fn save(&mut self) -> Result<()> {
        self.is_changed = false;
        match self.store.write(&self.key, &self.value)? {
            Some(write) => write.await,
            None => Ok(()),
        }
    }

    /// Deletes the state. Its next holder gets the default.
    pub fn remove(mut self) {
        (self.value, self.is_changed) = (T::default(), false);
        self.store.slot(&self.key, |slot| *slot = Slot::default());
        self.store.storage.remove(area(&self.key), &self.key);
    }
}

impl<T: Stored> Deref for Held<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Stored> DerefMut for Held<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.is_changed = true;
        &mut self.value
    }
}

impl<T: Stored> Drop for Held<T> {
    fn drop(&mut self) {
        if self.is_changed {
            let write = self.store.write(&self.key, &self.value);
            let write = write.unwrap_or_else(|error| Some(async { Err(error) }.boxed_local()));
            self.store.writes.borrow_mut().extend(write.map(|write| (self.call, write)));
        }
        let value: Box<dyn Any> = Box::new(std::mem::take(&mut self.value));
        self.store.slot(&self.key, |slot| (slot.value, slot.idle_ms) = (Some(value), T::IDLE_MS));
    }
}

#[cfg(test)]
mod tests;
