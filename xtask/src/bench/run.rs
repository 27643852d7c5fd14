//! What the parts of one run share: the options, the compilers and a folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::options::Options;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::programs::{Program, TOO_LARGE};

/// One run of the benchmarks.
pub struct Bench<'a> {
    pub options: &'a Options,
    pub compiler: Compiler,
    pub platforms: Vec<&'static Platform>,
    pub scratch: tempfile::TempDir,
}

/// A compiler from IR text to an object.
#[derive(Clone, Copy, PartialEq)]
pub enum Contender<'a> {
    Tablesmith {
        threads: u8,
    },
    Llc(&'static str),
    /// It starts from C, and is there for the processors that LLVM lacks.
    Gcc,
    Peer(&'a str),
}

pub const TABLESMITH: Contender = Contender::Tablesmith { threads: 1 };
pub const LLC_O0: Contender = Contender::Llc("-O0");
pub const LLC_O2: Contender = Contender::Llc("-O2");

/// Small processors mostly get code that is optimised for size.
pub fn level(platform: &Platform) -> &'static str {
    if platform.is_bare() { "-Os" } else { "-O2" }
}

impl Contender<'_> {
    pub fn name(self) -> String {
        match self {
            Contender::Tablesmith { .. } => "Tablesmith".to_owned(),
            Contender::Llc(level) => format!("`llc {level}`"),
            Contender::Gcc => "GCC".to_owned(),
            Contender::Peer(command) => format!("`{command}`"),
        }
    }
}

impl<'a> Bench<'a> {
    pub fn ir(&self, program: Program, platform: &Platform) -> Result<PathBuf> {
        let flags: Vec<_> =
            [level(platform)].into_iter().chain(self.options.clang_flags.iter().map(String::as_str)).collect();
        program.ir(platform, &flags)
    }

    /// These, then the peers.
    pub fn contenders(&self, first: &[Contender<'a>]) -> Vec<Contender<'a>> {
        first.iter().copied().chain(self.options.peers.iter().map(|command| Contender::Peer(command))).collect()
    }

    /// The platforms on which llc can be run on the real programs. It says which are left out.
    pub fn platforms_with_llc(&self) -> Vec<&'static Platform> {
        let (with, without): (Vec<&Platform>, Vec<&Platform>) =
            self.platforms.iter().partition(|platform| platform.has_llvm() && !platform.is_tiny());
        for platform in without {
            println!(
                "\n{} is left out: {}.",
                platform.name,
                if platform.is_tiny() { TOO_LARGE } else { "LLVM lacks it" }
            );
        }
        with
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Tablesmith without a time limit, whose wrappers would be measured with it.
    pub fn tablesmith(&self, subcommand: &str) -> Command {
        let mut command = Command::new(self.compiler.path());
        command.arg(subcommand);
        command
    }

    pub fn compile_command(&self, contender: Contender, platform: &Platform, ir: &Path, object: &Path) -> Command {
        let mut command = match contender {
            Contender::Tablesmith { .. } => self.tablesmith("compile"),
            Contender::Llc(_) | Contender::Gcc => Command::new("llc-22"),
            Contender::Peer(line) => Command::new(line.split_whitespace().next().unwrap_or_default()),
        };
        match contender {
            Contender::Tablesmith { threads } => command.args(["--target", platform.name, "-j", &threads.to_string()]),
            Contender::Llc(level) => {
                let model = if platform.is_bare() { "-relocation-model=static" } else { "-relocation-model=pic" };
                command.args([level, "-filetype=obj", model]).args(platform.llc_flags)
            }
            Contender::Gcc => unreachable!("GCC reads no IR"),
            Contender::Peer(line) => command.args(line.split_whitespace().skip(1)),
        };
        command.arg(ir).arg("-o").arg(object);
        command
    }
}
