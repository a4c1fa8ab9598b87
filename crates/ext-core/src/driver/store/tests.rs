use serde::Deserialize;

use super::*;
use crate::driver::fake::MemoryStorage;

#[derive(Default, Serialize, Deserialize)]
struct Note {
    text: String,
    #[serde(skip)]
    glimpse: bool,
}

impl Stored for Note {
    const NAME: &str = "note";
    const IDLE_MS: Option<u32> = Some(100);
}

fn start(storage: &MemoryStorage) -> Rc<Store> {
    let store = Store::new(storage.clone(), Turns::default());
    store.restore().now_or_never().unwrap().unwrap();
    store
}

fn hold(store: &Rc<Store>, client: &str) -> Held<Note> {
    store.hold(Owner::Client, "", client, 1).now_or_never().unwrap().unwrap()
}

fn write(store: &Rc<Store>, client: &str, text: &str) -> Result<()> {
    *hold(store, client) = Note { text: text.into(), glimpse: true };
    store.writes_of(1).now_or_never().unwrap()
}

#[test]
fn state_is_one_clients_own_and_outlives_the_worker() {
    let storage = MemoryStorage::default();
    let store = start(&storage);
    write(&store, "a", "mine").unwrap();
    assert!(hold(&store, "a").glimpse);
    assert_eq!(hold(&store, "b").text, "");
    let note = hold(&start(&storage), "a");
    assert_eq!((&*note.text, note.glimpse), ("mine", false));
    note.remove();
    assert_eq!(hold(&start(&storage), "a").text, "");
}

#[test]
fn state_is_locked_while_held() {
    let store = start(&MemoryStorage::default());
    let mut first = hold(&store, "a");
    let mut second = Box::pin(store.hold::<Note>(Owner::Client, "", "a", 2));
    assert!((&mut second).now_or_never().is_none());
    first.text = "first".into();
    drop(first);
    assert_eq!(second.now_or_never().unwrap().unwrap().text, "first");
}

#[test]
fn a_failed_write_fails_its_call_and_is_made_again() {
    let storage = MemoryStorage::default();
    let store = start(&storage);
    storage.is_full.set(true);
    assert!(write(&store, "a", "kept").unwrap_err().message.contains("quota"));
    storage.is_full.set(false);
    write(&store, "a", "kept").unwrap();
    assert_eq!(hold(&start(&storage), "a").text, "kept");
}

#[test]
fn one_client_cannot_take_the_room_of_the_others() {
    let storage = MemoryStorage::default();
    let megabytes = |count: usize| "x".repeat(count * 1_000_000);
    assert_eq!(write(&start(&storage), "a", &megabytes(6)).unwrap_err().kind, Kind::TooLarge);
    write(&start(&storage), "a", &megabytes(4)).unwrap();
    let store = start(&storage);
    assert_eq!(write(&store, "b", &megabytes(4)).unwrap_err().kind, Kind::TooLarge);
    write(&store, "b", &megabytes(2)).unwrap();
    write(&store, "c", &megabytes(1)).unwrap();
    // Whoever has its room may go on using it.
    write(&store, "a", &"y".repeat(4_000_000)).unwrap();
}

#[test]
fn state_goes_with_its_client_or_when_idle() {
    let storage = MemoryStorage::default();
    let store = start(&storage);
    for client in ["gone", "idle", "used"] {
        write(&store, client, "text").unwrap();
    }
    store.sweep(0.0, &|client| client == "gone");
    drop(hold(&store, "used"));
    store.sweep(101.0, &|_| false);
    let store = start(&storage);
    assert_eq!(["gone", "idle", "used"].map(|client| hold(&store, client).text.len()), [0, 0, 4]);
}
