//! The backend's half of a job.

use super::call::Call;
use super::job::Job;
use super::{features, flags};
use crate::cli::files;
use std::borrow::Cow;
use std::path::Path;
use tablesmith_backend::{Error, FileType, Input, Options, Output, Target};

pub(super) struct Backend<'a> {
    pub call: &'a Call,
    pub target: &'static Target,
    /// Where the IR is handed over.
    pub folder: &'a Path,
}

impl Backend<'_> {
    /// Compiles what the front half of `job` has written.
    pub fn compile(&self, job: &Job, ir: &[u8], file_type: FileType) -> Result<Output, Error> {
        let mut options = Options::default();
        options.file_type = file_type;
        options.verify = self.call.verify;
        // Not all such flags name a register. One that cannot be reserved is among the features in the IR.
        let registers = self.call.endings("-ffixed-").filter(|name| self.target.can_reserve(name));
        options.reserved_registers = registers.map(str::to_owned).collect();
        options.include_dirs = job.include_dirs();
        flags::honour(job, &mut options);
        let mut ir = Cow::Borrowed(ir);
        if job.has("-x ir") {
            ir = features::add_defaults(&String::from_utf8_lossy(&ir), job).into_bytes().into();
        }
        let name = format!("{} (as LLVM IR)", files::name(job.input()));
        Input::new(&name, &ir)?.compile(self.target, &options)
    }
}
