//! Other projects' files, where their packages put them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::cache;
use crate::process::CommandExt;
use crate::workspace::{cargo, root};

/// The folder of a crate that `xtask/Cargo.toml` lists. cargo fetches it if need be.
pub fn crate_folder(name: &str) -> Result<PathBuf> {
    let key = (cache::digest(&root().join("Cargo.lock"))?, std::env::var_os("CARGO_HOME"), std::env::home_dir());
    let metadata = || cargo().args(["metadata", "--format-version=1"]).stdout_text();
    let remembered = package_folder(&cache::text("metadata.json", key, metadata)?, name, None)?;
    if remembered.exists() { Ok(remembered) } else { package_folder(&metadata()?, name, None) }
}

/// The folder of a package that `cargo metadata` has listed, in one version or in any.
pub fn package_folder(metadata: &str, name: &str, version: Option<&str>) -> Result<PathBuf> {
    let metadata: Value = serde_json::from_str(metadata)?;
    let is_it =
        |package: &&Value| package["name"] == name && version.is_none_or(|version| package["version"] == version);
    let package = metadata["packages"].as_array().into_iter().flatten().find(is_it);
    let path = package.and_then(|package| package["manifest_path"].as_str());
    Ok(Path::new(path.with_context(|| format!("cargo lists no package `{name}`"))?).with_file_name(""))
}

/// The folder of LLVM's headers and `.td` files.
pub fn llvm_includes() -> Result<PathBuf> {
    Ok(Command::new("llvm-config-22").arg("--includedir").stdout_text()?.trim_end().into())
}

/// The `.td` files of the package that the set-up installs. Other packages, such as MLIR's, put theirs beside them.
pub fn llvm_descriptions() -> Result<Vec<PathBuf>> {
    files_below(&llvm_includes()?.join("llvm"), ".td")
}

/// The files in a folder whose names end in `suffix`, sorted.
pub fn files(folder: &Path, suffix: &str) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.to_string_lossy().ends_with(suffix));
    paths.sort();
    Ok(paths)
}

/// The same, at any depth.
pub fn files_below(folder: &Path, suffix: &str) -> Result<Vec<PathBuf>> {
    let mut paths = files(folder, suffix)?;
    for inner in files(folder, "")?.iter().filter(|path| path.is_dir()) {
        paths.extend(files_below(inner, suffix)?);
    }
    Ok(paths)
}

/// A file's name without its last extension.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
