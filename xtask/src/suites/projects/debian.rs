//! Debian's source packages, from the archive that the system has its programs from.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::cache;
use crate::process::CommandExt;
use crate::sources::files;

const RELEASE: &str = "bookworm";

/// Makes `tree` the sources of a package, with Debian's patches.
pub fn unpack(package: &str, tree: &Path) -> Result<()> {
    let download = |folder: &Path| {
        fs::create_dir(folder)?;
        apt_get(&index()?).current_dir(folder).args(["source", "--download-only", package]).run()
    };
    let folder = cache::file(package, RELEASE, download)?;
    let description = files(&folder, ".dsc")?.pop().with_context(|| format!("`{package}` has no .dsc file"))?;
    Command::new("dpkg-source").args(["--no-copy", "--extract"]).arg(description).arg(tree).run()
}

/// A folder with the list of source packages. It is apart from the system's own, so that those stay as they are.
fn index() -> Result<PathBuf> {
    cache::file("source-index", RELEASE, |folder| {
        let mut archives = Command::new("apt-get");
        archives.args(["indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) main", "Created-By: Packages"]);
        fs::create_dir_all(folder.join("partial"))?;
        fs::create_dir(folder.join("etc"))?;
        fs::write(folder.join("etc/sources.list"), archives.arg(format!("Release: {RELEASE}")).stdout_text()?)?;
        apt_get(folder).arg("update").run()
    })
}

fn apt_get(index: &Path) -> Command {
    let mut command = Command::new("apt-get");
    command.arg(format!("-oDir::Etc::SourceList={}", index.join("etc/sources.list").display()));
    command.arg(format!("-oDir::State::Lists={}", index.display()));
    command.args(["-oDir::Etc::SourceParts=-", "-oDir::Cache::pkgcache=", "-oDir::Cache::srcpkgcache=", "--quiet"]);
    command
}
