//! `compile`: from IR to an object or to assembly.

use super::failure::{Failure, Result};
use super::files;
use super::targets::{Targets, choose_target, objection, target_names};
use clap::Args;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;
use tablesmith_backend::{FileType, Input, Options, Pass, RelocationModel, Target};

/// How to compile, for each command that does.
#[derive(Args)]
pub(super) struct Settings {
    /// The target's name, or a triple [default: the module's triple, else the host]
    #[arg(long, visible_alias = "mtriple", value_name = "NAME")]
    target: Option<String>,
    /// One pipeline serves all levels; `s` and `z` prefer small code
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z"], overrides_with = "level")]
    level: Option<String>,
    /// `pic` links into executables and shared libraries
    #[arg(long, value_name = "MODEL", default_value = "pic", value_parser = ["pic", "static"])]
    relocation_model: String,
    /// Threads; the output does not depend on it [default: one a core]
    #[arg(short = 'j', value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Run the verifiers and the allocation checker
    #[arg(long)]
    verify: bool,
    /// The processor of a function that names neither that nor features [default: the baseline; in `run`, the host]
    #[arg(long, visible_alias = "mcpu", value_name = "NAME")]
    cpu: Option<String>,
    /// What such a function gains and loses besides, as `+a,-b`
    #[arg(long, visible_alias = "mattr", value_name = "LIST", allow_hyphen_values = true)]
    features: Vec<String>,
    /// Keep a register from the allocator
    #[arg(long, value_name = "REG")]
    reserve: Vec<String>,
    /// How many of a statepoint's pointers may stay in callee-saved registers
    #[arg(long, value_name = "N", default_value_t = 0)]
    gc_registers: usize,
}

#[derive(Args)]
pub(super) struct Compile {
    /// IR of LLVM 22, as text or bitcode, or `-`
    #[arg(value_name = "IN.ll")]
    input: PathBuf,
    /// The file to write, or `-`
    #[arg(short, value_name = "OUT")]
    output: PathBuf,
    /// [default: `asm` for `.s` and `-`, else `obj`]
    #[arg(long, value_parser = ["obj", "asm"])]
    filetype: Option<String>,
    #[command(flatten)]
    settings: Settings,
    /// Give each function a section of its own, which the linker can drop
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    function_sections: Option<bool>,
    /// Give each variable a section of its own
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    data_sections: Option<bool>,
    /// Show each function after a pass, on standard error
    #[arg(long, value_name = "PASS", value_parser = pass_parser())]
    print_after: Option<Pass>,
    /// Show the time in each pass, on standard error
    #[arg(long)]
    time_passes: bool,
}

fn pass_parser() -> impl TypedValueParser<Value = Pass> {
    let find = |name: String| Pass::ALL.iter().copied().find(|pass| pass.name() == name).ok_or("no such pass");
    PossibleValuesParser::new(Pass::ALL.iter().map(|pass| pass.name())).try_map(find)
}

impl Settings {
    pub fn resolve(&self, targets: Targets<'_>, input: &Input<'_>) -> Result<(&'static Target, Options)> {
        let asked = self.target.as_deref().or(input.triple());
        if let Some(objection) = asked.and_then(|triple| objection(targets, triple)) {
            return Err(input.refuse_triple(&objection).into());
        }
        let target = match (&self.target, input.triple()) {
            (None, Some(triple)) => {
                let unserved = || {
                    input.refuse_triple(&format!("no target serves `{triple}`; there are {}", target_names(targets)))
                };
                let served = targets.iter().find(|target| target.serves(triple));
                served.or_else(|| targets.iter().find(|target| target.takes(triple))).ok_or_else(unserved)?
            }
            (name, _) => choose_target(targets, name.as_deref())?,
        };
        if let Some(name) = self.reserve.iter().find(|name| !target.can_reserve(name)) {
            return Err(Failure::Usage(format!(
                "`{name}` is not a register of `{}` that can be reserved",
                target.name()
            )));
        }
        let mut options = Options::default();
        options.gc_registers = self.gc_registers;
        options.optimize_size = matches!(self.level.as_deref(), Some("s" | "z"));
        options.relocation_model =
            if self.relocation_model == "static" { RelocationModel::Static } else { RelocationModel::Pic };
        options.threads = self.threads.unwrap_or(0).into();
        options.verify = self.verify;
        options.processor = self.cpu.clone().unwrap_or_default();
        options.features = self.features.join(",");
        options.reserved_registers = self.reserve.clone();
        let kept = target.platform_registers(asked.unwrap_or_default());
        options.reserved_registers.extend(kept.into_iter().map(str::to_owned));
        Ok((target, options))
    }
}

impl Compile {
    pub fn run(self, targets: Targets<'_>) -> Result {
        let name = files::name(&self.input);
        let skeleton = files::skeleton(&self.input);
        let bytes;
        let input = match skeleton.as_ref().and_then(|skeleton| Input::of_skeleton(&name, skeleton)) {
            Some(input) => input,
            None => {
                bytes = files::read(&self.input)?;
                Input::new(&name, &**bytes)?
            }
        };
        let (target, mut options) = self.settings.resolve(targets, &input)?;
        let looks_like_text = self.output.as_os_str() == "-"
            || self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("s"));
        options.file_type = if self.filetype.map_or(looks_like_text, |kind| kind == "asm") {
            FileType::Assembly
        } else {
            FileType::Object
        };
        options.function_sections = self.function_sections.unwrap_or(false);
        options.data_sections = self.data_sections.unwrap_or(false);
        options.print_after = self.print_after;
        options.time_passes = self.time_passes;
        let output = input.compile(target, &options)?;
        files::warn(&output.warnings);
        if !output.listing.is_empty() {
            files::tell(output.listing.trim_end());
        }
        let total: f64 = output.times.iter().map(|(_, time)| time.as_secs_f64()).sum();
        for (pass, time) in output.times.iter().map(|(pass, time)| (pass.name(), time.as_secs_f64())) {
            files::tell(format_args!("{pass:<10}{:>10.3} ms{:>7.1}%", 1e3 * time, 1e2 * time / total));
        }
        files::write(&self.output, output.bytes)
    }
}
