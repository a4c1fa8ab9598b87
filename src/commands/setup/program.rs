//! The program that an entry names. It must still be there after `npx` or `uvx` has cleared its cache.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use ext_core::{Error, Kind, Result};
use relay::bridge::folder::create_private_dir;
use relay::config::Config;

/// This program, or a copy in the data folder if it lies in a package.
pub fn lasting(config: &Config) -> Result<PathBuf> {
    let program = std::env::current_exe().map_err(Error::internal)?;
    if !is_packaged(&program) {
        return Ok(program);
    }
    let copy = config.data_dir.join("bin").join(format!("browser-mcp{}", std::env::consts::EXE_SUFFIX));
    replace(&program, &copy).map_err(|cause| {
        let message = format!("cannot copy the program to {}: {cause}", copy.display());
        Error::new(
            Kind::Configuration,
            message,
            "Check that you can write there, close the clients, and try again.",
        )
    })?;
    eprintln!(
        "A package's folder may be cleared, so {} is a copy. Run init again after an upgrade.",
        copy.display()
    );
    Ok(copy)
}

/// npm unpacks into `node_modules`, a wheel into a Python environment, and a bundle beside its manifest.
fn is_packaged(program: &Path) -> bool {
    let marks = |root: &Path| ["pyvenv.cfg", "manifest.json"].iter().any(|mark| root.join(mark).is_file());
    program.iter().any(|part| part == "node_modules") || program.ancestors().nth(2).is_some_and(marks)
}

fn replace(program: &Path, copy: &Path) -> io::Result<()> {
    let folder = copy.parent().unwrap_or(copy);
    create_private_dir(folder)?;
    let mut fresh = tempfile::NamedTempFile::new_in(folder)?;
    io::copy(&mut File::open(program)?, &mut fresh)?;
    fresh.as_file().set_permissions(program.metadata()?.permissions())?;
    fresh.as_file().sync_all()?;
    // Windows replaces no program that runs, but lets it be moved.
    if cfg!(windows) {
        drop(fs::rename(copy, copy.with_extension("old")));
    }
    fresh.into_temp_path().persist(copy)?;
    Ok(())
}
