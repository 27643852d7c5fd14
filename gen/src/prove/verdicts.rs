//! The queries that have been proved, each in a file. A proof is of a query's whole text, so it never goes stale.

use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::io;
use std::path::{Path, PathBuf};

pub(super) struct Verdicts {
    folder: Option<PathBuf>,
}

impl Verdicts {
    pub fn open(folder: Option<&Path>) -> io::Result<Self> {
        if let Some(folder) = folder {
            let named = |error: io::Error| io::Error::other(format!("cannot make `{}`: {error}", folder.display()));
            std::fs::create_dir_all(folder).map_err(named)?;
        }
        Ok(Self { folder: folder.map(Path::to_owned) })
    }

    fn file(&self, query: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{:016x}.smt2", FxBuildHasher.hash_one(query))))
    }

    /// The text is compared, so neither a hash that collides nor a file that was cut short passes for a proof.
    pub fn has(&self, query: &str) -> bool {
        self.file(query).is_some_and(|file| std::fs::read(file).is_ok_and(|kept| kept == query.as_bytes()))
    }

    pub fn add(&self, query: &str) -> io::Result<()> {
        self.file(query).map_or(Ok(()), |file| std::fs::write(file, query))
    }
}
