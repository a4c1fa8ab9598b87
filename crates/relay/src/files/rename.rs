//! Gives a finished file its name.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempPath;

/// The pauses between tries, while a virus scanner or an indexer holds a new file on Windows.
const PAUSES_MS: [u64; 8] = [10, 20, 50, 100, 250, 500, 1000, 2000];
/// Windows' codes for denied access, a sharing violation and a lock violation.
const HELD: [i32; 3] = [5, 32, 33];

/// Moves `hidden` to `wanted`. Without `overwrite` a name that is taken gets a number, and the rename
/// itself refuses it, so no race can replace a file.
pub fn rename(hidden: &Path, wanted: &Path, overwrite: bool) -> io::Result<PathBuf> {
    let is_held =
        |cause: &io::Error| cfg!(windows) && cause.raw_os_error().is_some_and(|c| HELD.contains(&c));
    if overwrite {
        return patiently(|| std::fs::rename(hidden, wanted), is_held).map(|()| wanted.into());
    }
    let stem = wanted.file_stem().unwrap_or_default().display();
    let ending = wanted.extension().map(|ending| format!(".{}", ending.display())).unwrap_or_default();
    let (mut path, mut copy) = (wanted.to_owned(), 1);
    loop {
        match patiently(|| rename_if_free(hidden, &path), is_held) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => copy += 1,
            outcome => return outcome.map(|()| path),
        }
        path.set_file_name(format!("{stem}_{copy}{ending}"));
    }
}

fn rename_if_free(from: &Path, to: &Path) -> io::Result<()> {
    let mut file = TempPath::try_from_path(from)?;
    file.disable_cleanup(true);
    file.persist_noclobber(to).map_err(|failure| failure.error)
}

fn patiently(mut work: impl FnMut() -> io::Result<()>, may_pass: fn(&io::Error) -> bool) -> io::Result<()> {
    for ms in PAUSES_MS {
        match work() {
            Err(cause) if may_pass(&cause) => std::thread::sleep(Duration::from_millis(ms)),
            outcome => return outcome,
        }
    }
    work()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_held_is_tried_again_and_another_fault_is_not() {
        let tries = |codes: &[i32]| {
            let mut count = 0;
            let work = || {
                count += 1;
                codes.get(count - 1).map_or(Ok(()), |code| Err(io::Error::from_raw_os_error(*code)))
            };
            let outcome = patiently(work, |cause| HELD.contains(&cause.raw_os_error().unwrap()));
            (outcome.is_ok(), count)
        };
        assert_eq!([tries(&[32, 5]), tries(&[32, 2]), tries(&[])], [(true, 3), (false, 2), (true, 1)]);
    }
}
