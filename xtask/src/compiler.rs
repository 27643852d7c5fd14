//! The `tablesmith` command under test.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::platform::Platform;
use crate::process::{CommandExt, limited};
use crate::workspace::{build_folder, cargo};

/// Far more processor time than the largest real program takes to compile, or `conform` to run.
const SECONDS: u32 = 300;

#[derive(Clone, Debug)]
pub struct Compiler {
    path: PathBuf,
}

impl Compiler {
    /// The command that `TABLESMITH` names, or else a fresh release build.
    pub fn release() -> Result<Compiler> {
        if std::env::var_os("TABLESMITH").is_none() {
            cargo().args(["build", "--release", "--package", "tablesmith"]).run_visibly()?;
        }
        Ok(Compiler::at(build_folder().join("release/tablesmith")))
    }

    /// The command that `TABLESMITH` names, or else this one. Tests pass `env!("CARGO_BIN_EXE_tablesmith")`.
    pub fn at(path: impl Into<PathBuf>) -> Compiler {
        let chosen = std::env::var_os("TABLESMITH").and_then(|path| std::path::absolute(path).ok());
        Compiler { path: chosen.unwrap_or_else(|| path.into()) }
    }

    /// This command, whatever `TABLESMITH` says.
    pub fn exactly(path: &Path) -> Compiler {
        Compiler { path: path.to_owned() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The command without arguments, under a time limit that only a hang reaches.
    pub fn command(&self) -> Command {
        limited(&self.path, SECONDS)
    }

    /// The command that compiles IR with `--verify`. The output's extension chooses an object or assembly text.
    pub fn compile_command(&self, platform: &Platform, ir: &Path, output: &Path) -> Command {
        let mut command = self.command();
        command.args(["compile", "--verify", "--target", platform.name]).arg(ir).arg("-o").arg(output);
        command
    }

    /// Compiles IR with `--verify` and further flags.
    pub fn compile(&self, platform: &Platform, ir: &Path, flags: &[&str], output: &Path) -> Result<()> {
        self.compile_command(platform, ir, output).args(flags).run()
    }

    /// Compiles IR to `output` and gives the object: that file, or what clang assembles from it if it ends in `.s`.
    pub fn object(&self, platform: &Platform, ir: &Path, output: &Path) -> Result<PathBuf> {
        self.compile(platform, ir, &[], output)?;
        platform.object_from(output)
    }

    /// Assembles text with `asm`.
    pub fn assemble(&self, platform: &Platform, text: &Path, object: &Path) -> Result<()> {
        self.command().args(["asm", "--target", platform.name]).arg(text).arg("-o").arg(object).run()
    }

    /// The platforms of the targets named, or of all the built-in targets if none is.
    pub fn platforms(&self, names: &[String]) -> Result<Vec<&'static Platform>> {
        let listing = self.command().arg("targets").stdout_text()?;
        let built_in: Vec<_> = listing.lines().filter_map(|line| line.split_whitespace().next()).collect();
        for name in names {
            ensure!(built_in.contains(&name.as_str()), "{} has no target `{name}`", self.path.display());
        }
        let chosen = built_in.into_iter().filter(|name| names.is_empty() || names.iter().any(|chosen| chosen == name));
        chosen.map(Platform::named).collect()
    }
}
