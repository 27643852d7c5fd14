//! The jobs of clang's assembler, which ours does instead.

use super::backend::Backend;
use super::job::Job;
use crate::cli::assembly::definition;
use crate::cli::failure::{Failure, Result};
use crate::cli::files;
use std::path::Path;
use tablesmith_backend::assembly::{Options, Processor};
use tablesmith_backend::{Error, Input};

pub(super) fn assemble(backend: &Backend<'_>, job: &Job, output: &Path) -> Result {
    let processor = processor(backend, job)?;
    let mut options = Options::default();
    options.include_dirs = job.include_dirs();
    for text in job.values("--defsym").map(|text| text.to_string_lossy()) {
        options
            .definitions
            .push(definition(&text).map_err(|cause| Failure::Usage(format!("`--defsym {text}`: {cause}")))?);
    }
    let assembled = processor.assemble(&files::name(job.input()), &files::read(job.input())?, &options)?;
    if !backend.call.has("-w") && !job.has("-massembler-no-warn") {
        files::warn(&assembled.warnings);
    }
    if job.has("-massembler-fatal-warnings") && !assembled.warnings.is_empty() {
        return Err(Failure::input("the assembler's warnings count as errors"));
    }
    files::write(output, assembled.bytes)
}

/// The processor that a function would be compiled for with the job's features and ABI, and is refused for.
fn processor(backend: &Backend<'_>, job: &Job) -> Result<Processor<'static>> {
    let features: Vec<_> = job.values("-target-feature").map(|feature| feature.to_string_lossy()).collect();
    let mut attributes = format!("\"target-features\"=\"{}\"", features.join(","));
    if let Some(processor) = job.values("-target-cpu").last() {
        attributes += &format!(" \"target-cpu\"=\"{}\"", processor.display());
    }
    let mut ir = format!("define void @f() {attributes} {{\n  ret void\n}}\n");
    if let Some(abi) = job.values("-target-abi").last() {
        ir += &format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"target-abi\", !\"{}\"}}\n", abi.display());
    }
    let name = files::name(job.input());
    let refuse = |error: Error| {
        Failure::input(format!("`{name}` is to be assembled for another processor or ABI\nnote: {}", error.message()))
    };
    let features = Input::new(&name, &ir).and_then(|input| input.features(backend.target)).map_err(refuse)?;
    Ok(Processor::with_features(backend.target, features))
}
