//! `run`.

use super::compile::Settings;
use super::{Result, Targets, files};
use crate::Input;
use std::ffi::{CString, OsString};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Run {
    /// Textual IR of LLVM 22 that defines `main`, or `-`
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
        let (name, bytes) = (files::name(&self.input), files::read(&self.input)?);
        let input = Input::new(&name, &**bytes)?;
        let (target, options) = self.settings.resolve(targets, &input)?;
        let arguments = [self.input.into_os_string()].into_iter().chain(self.arguments);
        let arguments: Vec<_> =
            arguments.filter_map(|argument| CString::new(argument.into_encoded_bytes()).ok()).collect();
        Err(input.load(target, &options, &crate::jit::process_symbol)?.exec(&arguments).into())
    }
}
