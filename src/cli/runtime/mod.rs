//! `runtime`: a sysroot, from the C in `runtime/` and from the description.
//!
//! In goes a target. Out comes a folder with `include/` and `lib/`. clang only makes IR. Whatever C cannot say is
//! written from the target's tables, so nothing here or in `runtime/` names a processor.

mod archive;
mod cache;
mod entries;
mod host;
mod jumps;
mod library;
mod newlib;
mod pieces;
mod sources;
mod sysroot;

use super::failure::Result;
use super::front_end::FrontEnd;
use super::targets::{Targets, choose_target};
pub(super) use cache::{cached, headers};
use std::path::PathBuf;
pub(super) use sysroot::link_words;

#[derive(clap::Args)]
pub(super) struct Runtime {
    /// The target's name [default: the host's, or the only one]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// The folder to fill, for `cc --standalone --sysroot DIR`
    #[arg(short, value_name = "DIR")]
    output: PathBuf,
    /// Also build a C library from newlib's source, which is a folder or a tar archive
    #[arg(long, value_name = "SOURCE")]
    newlib: Option<PathBuf>,
}

impl Runtime {
    pub fn run(self, targets: Targets<'_>) -> Result {
        let target = choose_target(targets, self.target.as_deref())?;
        let front_end = FrontEnd::new(target)?;
        let sysroot = match &self.newlib {
            Some(source) => newlib::build(target, &front_end, source)?,
            None => library::build(target, &front_end)?,
        };
        sysroot.write(&self.output)
    }
}
