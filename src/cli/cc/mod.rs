//! `cc`: clang's command line, with our code generator between its front end and its linker.
//!
//! In go clang's arguments. clang's driver says which jobs it would run for them, and so finds the inputs and names
//! every file. Each job that would make code makes IR instead, which we compile, and our assembler does the jobs of
//! clang's; the others run as they are. No code may come from LLVM's backend, and no flag that is meant for it may be
//! dropped unless `flags` lists it as harmless. With `--standalone` the link is ours too, against a sysroot.

mod assembler;
mod backend;
mod bitcode;
mod build;
mod call;
mod clang;
mod features;
mod flags;
mod job;
mod places;
mod refusal;
mod response;
mod standalone;
mod words;

use super::failure::{Failure, Result};
use super::targets::{Targets, choose_target};
use super::{files, runtime};
use backend::Backend;
use build::Build;
use call::Call;
use clang::Clang;
use std::ffi::OsString;

#[derive(clap::Args)]
pub(super) struct Cc {
    /// As for clang, and `--target NAME`, `--standalone` and `--verify`. `TABLESMITH_CLANG` names the clang to run
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

impl Cc {
    pub fn run(self, targets: Targets<'_>) -> Result {
        let mut call = Call::parse(response::expand(self.arguments)?)?;
        let target = choose_target(targets, call.target.as_deref())?;
        let folder = files::scratch_folder()?;
        // No other tool knows a processor that clang does not.
        call.is_standalone |= target.tables.front_end.is_some();
        let sysroot = match call.sysroot() {
            _ if !call.is_standalone => None,
            Some(given) if !given.join("lib/libruntime.a").is_file() => {
                let help = "help: `runtime -o DIR` makes one";
                return Err(Failure::input(format!(
                    "`{}` is not a sysroot for `--standalone`\n{help}",
                    given.display()
                )));
            }
            Some(given) => Some(given),
            None if call.has("-nostdlib") && !call.names_library() => Some(runtime::headers(target, folder.path())?),
            None => Some(runtime::cached(target, folder.path())?),
        };
        let clang = Clang::new(&call, target, sysroot.as_deref(), folder.path())?;
        let backend = Backend { call: &call, target, folder: folder.path() };
        Build { call: &call, clang, backend, sysroot: sysroot.as_deref() }.run()
    }
}
