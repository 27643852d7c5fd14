//! Crates outside the workspace that depend on it, as a user's do.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::compiler::Compiler;
use crate::process::{CommandExt, Outcome};
use crate::sources::{files, stem};
use crate::workspace::{build_folder, cargo, root};

pub struct OutsideCrate {
    pub folder: PathBuf,
    name: String,
}

impl OutsideCrate {
    /// A crate whose binary is named after its folder. It gets the versions that the workspace has locked.
    pub fn at(folder: &Path) -> Result<Self> {
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        let name = folder.file_name().context("a crate's folder has a name")?.to_string_lossy().into_owned();
        Ok(Self { folder: folder.to_owned(), name })
    }

    /// What `tablesmith new` makes, in place of anything that was in the folder.
    pub fn scaffold(compiler: &Compiler, folder: &Path) -> Result<Self> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        compiler.command().arg("new").arg(folder).run()?;
        Self::at(folder)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        Ok(fs::write(path, text)?)
    }

    /// Copies the files of a description to `target-defs/NAME`.
    pub fn copy_description(&self, from: &Path, name: &str) -> Result<()> {
        for file in files(from, ".td")? {
            self.write(&format!("target-defs/{name}/{}.td", stem(&file)), &fs::read_to_string(&file)?)?;
        }
        Ok(())
    }

    /// Runs `cargo build`. Dependencies get the profile of the workspace's tests, so that all such crates share them.
    pub fn try_build(&self) -> Result<Outcome> {
        let own_level = format!("profile.dev.package.{}.opt-level=0", self.name);
        let settings = ["profile.dev.opt-level=1", "profile.dev.debug=false", &own_level];
        let mut build = cargo();
        build.current_dir(&self.folder).arg("build").arg("--target-dir").arg(build_folder());
        build.args(settings.map(|setting| format!("--config={setting}"))).outcome()
    }

    /// Builds it, and gives its command.
    pub fn build(&self) -> Result<Compiler> {
        self.try_build()?.success()?;
        Ok(Compiler::exactly(&build_folder().join("debug").join(&self.name)))
    }
}
