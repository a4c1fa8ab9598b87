use std::fs;

use ext_core::wire::protocol::{PORTS_FILE, ToRelay, ToWorker};
use ext_core::wire::tool::Reply;
use serde_json::json;
use tempfile::TempDir;

use super::progress::Progress;
use super::testing::{BUILD, Worker, config};
use super::*;

const PATIENCE: Duration = Duration::from_secs(30);

fn start() -> (Arc<Bridge>, TempDir) {
    let home = tempfile::tempdir().unwrap();
    let config = config(home.path(), &[]);
    let folders = vec![Folder(config.data_dir.join("extension"))];
    (Bridge::start(&config, &BUILD, folders, Arc::default()).unwrap(), home)
}

async fn call(bridge: &Bridge, progress: &Progress) -> Result<Reply> {
    bridge.link(PATIENCE).await.unwrap().call("client", "tool", json!({}), progress).await
}

#[tokio::test]
async fn lets_in_only_an_extension_that_knows_the_secret() {
    let (bridge, _home) = start();
    let secret = bridge.folders[0].secret().unwrap();
    assert!(Worker::knock(&bridge, "https://site.test", &secret, "p").await.is_none());
    assert!(bridge.diagnose().message.contains("never connected"));
    assert!(Worker::knock(&bridge, "chrome-extension://id", "another", "p").await.is_none());
    assert!(bridge.diagnose().message.contains("secret differs"));
    let _worker = Worker::join(&bridge, "p").await;
    assert_eq!(bridge.link(PATIENCE).await.unwrap().identity.profile, "p");
}

#[tokio::test]
async fn replies_in_any_order_reach_their_own_calls() {
    let (bridge, _home) = start();
    let mut worker = Worker::join(&bridge, "p").await;
    let (link, progress) = (bridge.link(PATIENCE).await.unwrap(), Progress::default());
    let answer = async {
        let (first, second) = (worker.call().await, worker.call().await);
        worker.send(ToRelay::Stage { id: first, stage: "Scrolling".into() }).await;
        for (id, name) in [(second, "second"), (first, "first")] {
            worker.send(ToRelay::Done { id, outcome: Ok(Reply::Record(json!(name))) }).await;
        }
    };
    let call = || link.call("client", "tool", json!({}), &progress);
    let (first, second, ()) = tokio::join!(call(), call(), answer);
    assert_eq!([first, second], ["first", "second"].map(|name| Ok(Reply::Record(json!(name)))));
    assert_eq!(progress.latest().stage, "Scrolling");
}

#[tokio::test]
async fn a_dropped_call_is_cancelled_and_a_lost_one_is_not_sent_again() {
    let (bridge, _home) = start();
    let (mut worker, progress) = (Worker::join(&bridge, "p").await, Progress::default());
    let begun = tokio::select! {
        outcome = call(&bridge, &progress) => panic!("{outcome:?}"),
        id = worker.call() => id,
    };
    assert!(matches!(worker.next().await, Some(ToWorker::Cancel { id }) if id == begun));

    let (outcome, _) = tokio::join!(call(&bridge, &progress), async move { worker.call().await });
    assert_eq!(outcome.unwrap_err().kind, Kind::Disconnected);
    let mut worker = Worker::join(&bridge, "p").await;
    bridge.link(PATIENCE).await.unwrap();
    bridge.stop();
    assert!(worker.next().await.is_none());
}

#[tokio::test]
async fn a_profile_that_was_there_all_along_never_takes_the_place_of_the_chosen_one() {
    let (bridge, _home) = start();
    let mine = Worker::join(&bridge, "mine").await;
    bridge.link(PATIENCE).await.unwrap();
    let _other = Worker::join(&bridge, "other").await;
    let mut changes = bridge.state.subscribe();
    changes.wait_for(|state| state.links.len() == 2).await.unwrap();
    drop(mine);
    changes.wait_for(|state| state.links.len() == 1).await.unwrap();
    assert!(bridge.link(Duration::ZERO).await.is_none());
    assert_eq!(bridge.diagnose().message, "the Chrome profile mine is not connected");
}

#[tokio::test]
async fn the_worker_is_told_of_changed_host_lists_and_keeps_them_while_the_file_is_damaged() {
    let (bridge, _home) = start();
    let mut worker = Worker::join(&bridge, "p").await;
    let (file, bank) = (bridge.config.file.clone().unwrap(), "https://bank.test/".parse().unwrap());
    fs::write(&file, "deny_hosts = ['bank.test']").unwrap();
    assert!(matches!(worker.next().await, Some(ToWorker::Policy(policy)) if policy.denies(&bank)));

    fs::write(&file, "deny_hosts = ['ba").unwrap();
    assert!(bridge.follow_settings().unwrap_err().message.contains("line 1"));
    assert!(Worker::join(&bridge, "p").await.settings.policy.denies(&bank));
    fs::write(&file, "allow_hosts = ['localhost']").unwrap();
    assert!(
        matches!(worker.next().await, Some(ToWorker::Policy(policy)) if policy.allowed.contains("localhost"))
    );
}

#[tokio::test]
async fn a_running_relay_lists_itself_again() {
    let (bridge, _home) = start();
    let file = bridge.folders[0].0.join(PORTS_FILE);
    let whole = fs::read(&file).unwrap();
    fs::write(&file, &whole[..9]).unwrap();
    let listed = async {
        while fs::read(&file).unwrap() != whole {
            tokio::time::sleep(UPKEEP / 10).await;
        }
    };
    tokio::time::timeout(PATIENCE, listed).await.unwrap();
}
