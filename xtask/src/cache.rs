//! Files that are costly to make and depend on their inputs alone, such as all that clang and qemu produce.
//!
//! They lie in `target/xtask/cache`, or where `TABLESMITH_CACHE` points. What Tablesmith compiles is never cached.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::workspace::root;

fn folder() -> PathBuf {
    std::env::var_os("TABLESMITH_CACHE").map_or_else(|| root().join("target/xtask/cache"), PathBuf::from)
}

fn hash(key: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}

/// The file or folder called `name` for this key. `make` creates it at the path given, unless it exists.
pub fn file(name: &str, key: impl Hash, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let entry = folder().join(format!("{:016x}", hash((name, key))));
    let path = entry.join(name);
    if !path.exists() {
        fs::create_dir_all(&entry)?;
        let guard = File::open(&entry)?;
        guard.lock()?;
        if !path.exists() {
            let scratch = tempfile::tempdir_in(&entry)?;
            let draft = scratch.path().join(name);
            make(&draft)?;
            fs::rename(draft, &path)?;
        }
    }
    Ok(path)
}

/// The text for this key, which `make` gives the first time.
pub fn text(name: &str, key: impl Hash, make: impl FnOnce() -> Result<String>) -> Result<String> {
    Ok(fs::read_to_string(file(name, key, |path| Ok(fs::write(path, make()?)?))?)?)
}

/// A file with these contents.
pub fn write(name: &str, contents: &str) -> Result<PathBuf> {
    file(name, contents, |path| Ok(fs::write(path, contents)?))
}

/// A key for the contents of a file, and of the files beside it that it includes in quotes.
pub fn digest(path: &Path) -> Result<u64> {
    // A cached file never changes, and a package's sources have their version in their path.
    if path.starts_with(folder()) || path.components().any(|part| part.as_os_str() == "registry") {
        return Ok(hash(path));
    }
    let mut pending = vec![path.to_owned()];
    let mut seen = BTreeSet::new();
    let mut key = 0;
    while let Some(path) = pending.pop() {
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        key = hash((key, &bytes));
        let text = String::from_utf8_lossy(&bytes);
        let names = text.lines().filter_map(|line| line.strip_prefix("#include \"")?.split('"').next());
        let included = names.filter_map(|name| path.with_file_name(name).canonicalize().ok());
        pending.extend(included.filter(|path| seen.insert(path.clone())));
    }
    Ok(key)
}

/// [`digest`] of each file.
pub fn digests(paths: &[impl AsRef<Path>]) -> Result<Vec<u64>> {
    paths.iter().map(|path| digest(path.as_ref())).collect()
}

/// The name of a file, with another extension.
pub fn renamed(path: &Path, extension: &str) -> String {
    path.with_extension(extension).file_name().unwrap_or_default().to_string_lossy().into_owned()
}
