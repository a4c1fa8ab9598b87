//! Notices when the relay is no longer wanted, although its stdin is still open.

/// Resolves when the owner process is gone or the relay is asked to stop.
/// `None` stands for the parent process, and 0 for no owner.
#[cfg(unix)]
pub async fn dismissed(owner_pid: Option<u32>) {
    use std::os::unix::process::parent_id;

    use rustix::process::{Pid, test_kill_process};
    use tokio::signal::unix::{SignalKind, signal};

    let parent = parent_id();
    let is_alive = || match owner_pid {
        // An orphan gets a new parent at once, even while the old one waits to be reaped.
        None => parent_id() == parent,
        Some(pid) if pid == parent => parent_id() == parent,
        Some(pid) => {
            Pid::from_raw(pid as i32).is_none_or(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
        }
    };
    let orphaned = async {
        while owner_pid == Some(0) || is_alive() {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        }
    };
    let mut terminate = signal(SignalKind::terminate()).expect("the runtime handles signals");
    tokio::select! {
        () = orphaned => {}
        _ = terminate.recv() => {}
        _ = tokio::signal::ctrl_c() => {}
    }
}

/// Elsewhere only the end of stdin shows that the owner is gone.
#[cfg(not(unix))]
pub async fn dismissed(_owner_pid: Option<u32>) {
    drop(tokio::signal::ctrl_c().await);
}
