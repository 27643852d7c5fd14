//! Runs clang's jobs, and does the backend's half of each that makes code.

use super::backend::Backend;
use super::call::Call;
use super::clang::{Clang, Plan, verdict};
use super::job::Job;
use super::places::Places;
use super::{assembler, bitcode, flags, refusal, standalone};
use crate::cli::failure::{Failure, Result};
use crate::cli::files;
use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;
use tablesmith_backend::{FileType, FrameSize, Input, Options};

pub(super) struct Build<'a> {
    pub call: &'a Call,
    pub clang: Clang<'a>,
    pub backend: Backend<'a>,
    /// What a call that stands alone links against.
    pub sysroot: Option<&'a Path>,
}

/// A job, with the next one if that only assembles our text: we write that object ourselves.
struct Step<'j> {
    job: &'j Job,
    assembler: Option<&'j Job>,
}

impl Step<'_> {
    fn last(&self) -> &Job {
        self.assembler.unwrap_or(self.job)
    }

    fn product(&self) -> Option<FileType> {
        if self.assembler.is_some() || self.job.assembles() { Some(FileType::Object) } else { self.job.code() }
    }
}

impl Build<'_> {
    pub fn run(&self) -> Result {
        if self.call.has("-###") || self.call.has("-fdriver-only") {
            return self.clang.run(&[]);
        }
        let plan = self.clang.plan()?;
        if plan.is_sound
            && let Some(path) = plan.jobs.iter().filter(|job| !job.is_clang()).find_map(bitcode::find)
        {
            return Err(Failure::input(format!(
                "`{}` holds LLVM bitcode, which the linker would compile with LLVM\n\
                 help: build it with this command, or without `-flto`",
                path.display()
            )));
        }
        let links = plan.jobs.iter().any(|job| self.sysroot_for(job).is_some());
        if links {
            standalone::check(self.call)?;
        } else if plan.is_sound && plan.jobs.iter().all(|job| job.code().is_none() && !job.assembles()) {
            return self.clang.run(&[]);
        }
        self.pass_on_remarks(&plan)?;
        let steps = self.steps(&plan.jobs);
        for step in &steps {
            if let Some(product) = step.product() {
                refusal::of_flags(&self.clang, flags::refused(step.job, product), "")?;
            }
        }
        // The driver writes entries of a compilation database itself, but not when it only prints its jobs.
        if self.call.endings("-MJ").next().is_some() || self.call.has("-gen-cdb-fragment-path") {
            self.clang.run(&["-fdriver-only"])?;
        }
        self.run_steps(&steps, &plan.jobs)
    }

    /// The sysroot, if this job is a link that we do ourselves.
    fn sysroot_for(&self, job: &Job) -> Option<&Path> {
        self.sysroot.filter(|_| !job.is_clang())
    }

    fn pass_on_remarks(&self, plan: &Plan) -> Result {
        if plan.remarks.iter().any(|line| line.contains("cannot specify -o when generating multiple")) {
            return Err(Failure::Usage("`-o` cannot name the outputs of several sources".to_owned()));
        }
        let is_verbose = self.call.has("-v");
        let is_message = |line: &str| ["error: ", "warning: ", "note: "].iter().any(|kind| line.contains(kind));
        for line in plan.remarks.iter().filter(|line| is_verbose || is_message(line)) {
            files::tell(line);
        }
        match plan.is_sound {
            true => Ok(()),
            false if plan.remarks.iter().any(|line| is_message(line)) => Err(Failure::Status(1)),
            false => Err(Failure::input(format!("clang does not list its jobs\n{}", plan.remarks.join("\n")))),
        }
    }

    fn steps<'j>(&self, jobs: &'j [Job]) -> Vec<Step<'j>> {
        let mut steps = Vec::new();
        let mut jobs = jobs.iter().peekable();
        while let Some(job) = jobs.next() {
            let is_ours = job.code() == Some(FileType::Assembly) && !self.call.has_flags_for_assembler();
            steps.push(Step { job, assembler: jobs.next_if(|next| is_ours && job.path("-o") == Some(next.input())) });
        }
        steps
    }

    /// As in clang, a failure stops only the jobs that need what it should have made.
    fn run_steps(&self, steps: &[Step<'_>], jobs: &[Job]) -> Result {
        let mut missing = Vec::new();
        let mut outcome = Ok(());
        for step in steps {
            if !step.job.words.iter().any(|word| missing.contains(&Path::new(word))) {
                let done = match self.sysroot_for(step.job) {
                    Some(sysroot) => self.link(standalone::link_words(self.call, jobs, step.job, sysroot)),
                    None => self.run_step(step),
                };
                let Err(failure) = done else { continue };
                if let Err(Failure::Input(earlier)) = std::mem::replace(&mut outcome, Err(failure)) {
                    files::tell(earlier);
                }
            }
            missing.extend(step.last().path("-o"));
        }
        outcome
    }

    fn link(&self, words: Vec<OsString>) -> Result {
        if self.call.has("-v") {
            files::tell(Job { program: "link".into(), words: words.clone() }.line());
        }
        standalone::link(self.backend.target, words)
    }

    fn run_job(&self, job: &Job) -> Result {
        if self.call.has("-v") {
            files::tell(job.line());
        }
        let cannot_run = |error| Failure::input(format!("cannot run `{}`: {error}", job.program.display()));
        verdict(job.command(self.backend.folder)?.status().map_err(cannot_run)?)
    }

    fn run_step(&self, step: &Step<'_>) -> Result {
        let job = step.job;
        let Some(product) = step.product() else { return self.run_job(job) };
        let Some(path) = step.last().path("-o") else { return self.run_job(job) };
        if job.assembles() {
            return assembler::assemble(&self.backend, job, path);
        }
        let scratch = self.backend.folder.join("module.ll");
        self.run_job(&job.front_half(&scratch))?;
        let ir = files::read(&scratch)?;
        if job.has("-x ir") {
            let text = String::from_utf8_lossy(&ir);
            refusal::of_flags(&self.clang, flags::unrecorded(job, &text), " for IR that was made without it")?;
        }
        let explain = |error| refusal::of_ir(&self.clang, &self.backend, job, &error);
        let compile = |file_type| self.backend.compile(job, &ir, file_type).map_err(explain);
        let output = match (self.backend.compile(job, &ir, product), step.assembler, job.path("-o")) {
            // `-fno-integrated-as` is the way to instructions that only the system's assembler has.
            (Err(_), Some(other), Some(text)) if !other.is_clang() => {
                let mut output = compile(FileType::Assembly)?;
                files::write(text, &output.bytes)?;
                self.run_job(other)?;
                output.bytes = files::read(path)?.to_vec();
                output
            }
            (output, ..) => output.map_err(explain)?,
        };
        if !self.call.has("-w") {
            files::warn(&output.warnings);
        }
        let keeps_text = step.assembler.is_some() && job.arguments().any(|flag| flag.text().starts_with("-save-temps"));
        if let Some(path) = job.path("-o").filter(|_| keeps_text) {
            files::write(path, compile(FileType::Assembly)?.bytes)?;
        }
        if let Some(path) = job.path("-stack-usage-file") {
            files::write(path, stack_usage(&output.frames, &String::from_utf8_lossy(&ir), job.input()))?;
        }
        // Debug data stays in the object, so this file holds nothing. Build systems expect it all the same.
        if let Some(split) = step.last().path("-split-dwarf-output").filter(|split| *split != path) {
            files::write(split, Input::new("", "")?.compile(self.backend.target, &Options::default())?.bytes)?;
        }
        files::write(path, output.bytes)
    }
}

/// The text of a `.su` file, as clang writes it.
fn stack_usage(frames: &[FrameSize], ir: &str, source: &Path) -> String {
    let places = Places::new(ir).of_functions();
    let mut text = String::new();
    for frame in frames {
        let name = String::from_utf8_lossy(&frame.function);
        let place = places.get(&*name).map_or(files::name(source), |place| format!("{}:{}", place.file, place.line));
        _ = writeln!(text, "{place}:{name}\t{}\t{}", frame.bytes, if frame.grows { "dynamic" } else { "static" });
    }
    text
}
