//! `run`: IR compiled into this process, which its `main` then takes over.

use super::compile::Settings;
use super::failure::Result;
use super::files;
use super::targets::Targets;
use std::ffi::{CString, OsString};
use std::path::PathBuf;
use tablesmith_backend::Input;

#[derive(clap::Args)]
pub(super) struct Run {
    /// IR of LLVM 22, as text or bitcode, that defines `main`, or `-`
    #[arg(value_name = "IN.ll")]
    input: PathBuf,
    #[command(flatten)]
    settings: Settings,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

impl Run {
    pub fn run(self, targets: Targets<'_>) -> Result {
        let name = files::name(&self.input);
        let bytes = files::read(&self.input)?;
        let input = Input::new(&name, &**bytes)?;
        let (target, options) = self.settings.resolve(targets, &input)?;
        let arguments = [self.input.into_os_string()].into_iter().chain(self.arguments);
        let arguments: Vec<_> =
            arguments.filter_map(|argument| CString::new(argument.into_encoded_bytes()).ok()).collect();
        let jit = input.load(target, &options, &tablesmith_backend::jit::process_symbol)?;
        files::warn(jit.warnings());
        Err(jit.exec(&arguments).into())
    }
}
