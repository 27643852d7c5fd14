//! The sysroot that is built on first use.

use super::jumps::Jumps;
use super::library;
use crate::cli::failure::{Failure, Result};
use crate::cli::files;
use crate::cli::front_end::{self, FrontEnd};
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Path, PathBuf};
use tablesmith_backend::Target;

/// A target's folder in the cache.
struct Entry {
    folder: PathBuf,
    /// Says which build of the command made it. It is written last.
    stamp: String,
}

fn root() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    variable("TABLESMITH_RUNTIMES").or_else(|| Some(shared()?.join("tablesmith")))
}

impl Entry {
    /// The command has the sources, the description and the compiler, so a new one takes its predecessor's folder.
    fn of(target: &Target) -> io::Result<Self> {
        let command = std::env::current_exe()?;
        let maker = BuildHasherDefault::<DefaultHasher>::default().hash_one((&command, front_end::program()));
        let folder = root().ok_or(io::ErrorKind::NotFound)?.join(format!("{}-{maker:016x}", target.name()));
        let metadata = command.metadata()?;
        let stamp = format!("{} {} {:?}\n", command.display(), metadata.len(), metadata.modified()?);
        Ok(Self { folder: std::path::absolute(folder)?, stamp })
    }

    fn is_current(&self) -> bool {
        fs::read_to_string(self.folder.join("stamp")).is_ok_and(|stamp| stamp == self.stamp)
    }

    /// Waits for any other process that is filling it. The lock lasts as long as the file is open.
    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let file = File::create(self.folder.join("lock"))?;
        file.lock().map(|()| file)
    }
}

/// The folder of a target's own sysroot. Where nothing can be cached, it is built within `scratch`.
pub(in crate::cli) fn cached(target: &'static Target, scratch: &Path) -> Result<PathBuf> {
    let explained = |failure| match failure {
        Failure::Input(message) => Failure::Input(format!(
            "{}\nnote: this is in the runtime, which `cc` builds first. `-nostdlib` does without it",
            message.trim_end()
        )),
        other => other,
    };
    let build = |folder: &Path| library::build(target, &FrontEnd::new(target)?).map_err(explained)?.write(folder);
    if let Ok(entry) = Entry::of(target) {
        if entry.is_current() {
            return Ok(entry.folder);
        }
        if let Ok(_lock) = entry.lock() {
            if !entry.is_current() {
                build(&entry.folder)?;
                files::write(&entry.folder.join("stamp"), &entry.stamp)?;
            }
            return Ok(entry.folder);
        }
    }
    let folder = scratch.join("sysroot");
    build(&folder).map(|()| folder)
}

/// A folder within `scratch` that has only the headers. An incomplete target can have those.
pub(in crate::cli) fn headers(target: &Target, scratch: &Path) -> Result<PathBuf> {
    let folder = scratch.join("sysroot");
    library::headers(&Jumps::of(target)?).write(&folder).map(|()| folder)
}
