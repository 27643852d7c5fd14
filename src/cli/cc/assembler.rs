//! The jobs of clang's assembler, which ours does instead.

use super::backend::Backend;
use super::job::Job;
use crate::cli::assembly::definition;
use crate::cli::failure::{Failure, Result};
use crate::cli::files;
use std::path::Path;
use tablesmith_backend::assembly::{Options, Processor};
use tablesmith_backend::{Error, FileType};

pub(super) fn assemble(backend: &Backend<'_>, job: &Job, output: &Path) -> Result {
    check_processor(backend, job)?;
    let mut options = Options::default();
    options.include_dirs = job.include_dirs();
    for text in job.values("--defsym").map(|text| text.to_string_lossy()) {
        options
            .definitions
            .push(definition(&text).map_err(|cause| Failure::Usage(format!("`--defsym {text}`: {cause}")))?);
    }
    let assembled =
        Processor::of(backend.target).assemble(&files::name(job.input()), &files::read(job.input())?, &options)?;
    if !backend.call.has("-w") && !job.has("-massembler-no-warn") {
        files::warn(&assembled.warnings);
    }
    if job.has("-massembler-fatal-warnings") && !assembled.warnings.is_empty() {
        return Err(Failure::input("the assembler's warnings count as errors"));
    }
    files::write(output, assembled.bytes)
}

/// Refuses a processor or an ABI that the target's objects are not for, as it would be refused for a function.
fn check_processor(backend: &Backend<'_>, job: &Job) -> Result {
    let features: Vec<_> = job.values("-target-feature").map(|feature| feature.to_string_lossy()).collect();
    let mut attributes = format!("\"target-features\"=\"{}\"", features.join(","));
    for name in ["target-cpu", "target-abi"] {
        if let Some(value) = job.values(&format!("-{name}")).last() {
            attributes += &format!(" \"{name}\"=\"{}\"", value.display());
        }
    }
    let ir = format!("define void @f() {attributes} {{\n  ret void\n}}\n");
    let refuse = |error: Error| {
        let name = files::name(job.input());
        Failure::input(format!("`{name}` is to be assembled for another processor or ABI\nnote: {}", error.message()))
    };
    backend.compile(job, ir.as_bytes(), FileType::Object).map(drop).map_err(refuse)
}
