//! clang as a front end: which program it is, and what it must be told about a target.

use super::failure::{Failure, Result};
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use tablesmith_backend::Target;

/// For a static program that has no system round it, whatever system the triple names.
#[rustfmt::skip]
pub(super) const STANDALONE: [&str; 9] = [
    "-nostdlibinc", "-fno-pic",
    "-Ulinux", "-U__linux", "-U__linux__", "-U__gnu_linux__", "-Uunix", "-U__unix", "-U__unix__",
];

pub(super) fn program() -> OsString {
    std::env::var_os("TABLESMITH_CLANG").unwrap_or("clang-22".into())
}

pub(super) fn missing(error: io::Error) -> Failure {
    Failure::input(format!("cannot run clang: {error}\nhelp: install clang 22, or name it in `TABLESMITH_CLANG`"))
}

/// What a command writes. If it fails, the error has what it said.
fn output(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().map_err(missing)?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Failure::input(format!("clang ended with {}\n{}", output.status, said.trim_end())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn target_flags(target: &Target) -> Vec<String> {
    let own = target.clang_flags().iter().map(|&flag| flag.to_owned());
    [format!("--target={}", target.triple()), "-Qunused-arguments".to_owned()].into_iter().chain(own).collect()
}

/// The flags that put the description's macros in the place of those that name its front end.
pub(super) fn macro_flags(target: &Target) -> Result<Vec<String>> {
    let mut flags = Vec::new();
    if target.tables.front_end.is_some() {
        let listing = output(Command::new(program()).args(target_flags(target)).args(["-E", "-dD", "-xc", "-"]))?;
        let names = listing.lines().filter_map(|line| line.strip_prefix("#define ")?.split([' ', '(']).next());
        // clang defines what the types imply, the format of objects, the processor's own macros, and the standard's.
        let mut names = names.skip_while(|name| *name != "__ELF__");
        if names.next().is_none() {
            return Err(Failure::input(format!("the front end `{}` is not one for ELF", target.triple())));
        }
        flags.extend(names.take_while(|name| !name.starts_with("__STDC")).map(|name| format!("-U{name}")));
    }
    flags.extend(target.tables.macros.iter().map(|definition| format!("-D{definition}")));
    Ok(flags)
}

/// Makes IR for the parts of a sysroot.
pub(super) struct FrontEnd {
    flags: Vec<String>,
}

impl FrontEnd {
    pub fn new(target: &Target) -> Result<Self> {
        let mut flags = target_flags(target);
        flags.extend(STANDALONE.map(str::to_owned));
        flags.extend(macro_flags(target)?);
        Ok(Self { flags })
    }

    /// The IR of a file of C or of IR.
    pub fn translate(&self, source: &Path, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Result<String> {
        let mut command = Command::new(program());
        command.args(&self.flags).args(["-fomit-frame-pointer", "-fno-asynchronous-unwind-tables"]);
        command.args(flags.into_iter().map(Into::into)).args(["-S", "-emit-llvm", "-o", "-"]).arg(source);
        output(&mut command)
    }
}
