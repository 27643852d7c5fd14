//! The files of a sysroot.

use crate::cli::failure::Result;
use crate::cli::files;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// All are in memory until the last is made, so that a failure leaves none.
#[derive(Default)]
pub(super) struct Sysroot(BTreeMap<PathBuf, Vec<u8>>);

impl Sysroot {
    /// Replaces any file of that name.
    pub fn add(&mut self, name: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) {
        self.0.insert(name.into(), contents.into());
    }

    pub fn take(&mut self, name: &str) -> Option<Vec<u8>> {
        self.0.remove(Path::new(name))
    }

    pub fn write(&self, folder: &Path) -> Result {
        for (name, contents) in &self.0 {
            let path = folder.join(name);
            files::make_folder(path.parent().unwrap_or(folder))?;
            files::write(&path, contents)?;
        }
        Ok(())
    }
}

/// What a link needs after a program's own files. The first library that has a symbol gives it.
pub(in crate::cli) fn link_words(sysroot: &Path, with_libraries: bool) -> Vec<OsString> {
    let libraries = ["-lc", "-lm", "-lruntime"].into_iter().filter(|_| with_libraries).map(OsString::from);
    ["-L".into(), sysroot.join("lib").into()].into_iter().chain(libraries).collect()
}
