//! The steps of `docs/tutorial.md`: each builds as an outside crate's target, and runs its program as clang's build does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;

use xtask::outside::OutsideCrate;
use xtask::platform::RISCV32;
use xtask::process::{BRIEF_SECONDS, expect_same};
use xtask::programs::Program;
use xtask::random::{Run, collector, inline};
use xtask::suites::{conform, linker};
use xtask::trials::{self, trial};
use xtask::{CommandExt, Compiler, Context, Result, anyhow, ensure, root};

const PROGRAMS: [&str; 5] = ["1-answer", "2-arithmetic", "3-memory", "4-control", "5-threads"];

fn example() -> PathBuf {
    root().join("examples/rv32")
}

/// `target.td` as it stands after a step: without the later files, and incomplete while patterns are missing.
fn after_step(whole: &str, step: usize) -> Result<String> {
    let (start, target) = whole.split_once("def RV32 : Target {").context("target.td defines no `RV32`")?;
    let includes = start.split(&format!("// Step {}", step + 1)).next().unwrap_or(start);
    Ok(format!("{includes}def RV32 : Target {{\n  let Incomplete = {};{target}", u8::from(step < 4)))
}

/// Builds a copy of the example that has each step as a further target, so that one build serves them all.
fn build() -> Result<Compiler> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rv32");
    let description = example().join("target-defs/riscv32");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    let copy = OutsideCrate::at(&folder)?;
    for name in ["Cargo.toml", "build.rs", "src/main.rs"] {
        copy.write(name, &fs::read_to_string(example().join(name))?.replace("../..", &root().to_string_lossy()))?;
    }
    copy.copy_description(&description, "riscv32")?;
    let whole = fs::read_to_string(description.join("target.td"))?;
    for step in 1..=PROGRAMS.len() {
        copy.copy_description(&description, &format!("step{step}"))?;
        copy.write(&format!("target-defs/step{step}/target.td"), &after_step(&whole, step)?)?;
    }
    copy.build()
}

fn compiler() -> Result<&'static Compiler> {
    static BUILT: LazyLock<Result<Compiler>> = LazyLock::new(build);
    BUILT.as_ref().map_err(|error| anyhow!("{error:#}"))
}

fn check_step(step: usize, program: &str) -> Result<()> {
    let source = example().join(format!("programs/{program}.c"));
    let scratch = tempfile::tempdir()?;
    let ir = RISCV32.ir(&source, &["-O2"])?;
    let object = scratch.path().join("program.o");
    let compile = |step: usize| {
        let mut command = compiler()?.command();
        command.args(["compile", "--verify", &format!("--target=step{step}")]).arg(&ir).arg("-o").arg(&object);
        command.outcome()
    };
    if step > 1 {
        let refusal = compile(step - 1)?;
        ensure!(refusal.status.code() == Some(1), "the step before must refuse this program: {}", refusal.stderr);
    }
    compile(step)?.success()?;
    let ours = RISCV32.link_and_run(&[&object], &[], BRIEF_SECONDS)?;
    let theirs = RISCV32.link_and_run(&[RISCV32.reference_object(&source, &["-O2"])?], &[], BRIEF_SECONDS)?;
    ensure!(ours.status == theirs.status && ours.status.code().is_some(), "{}, not {}", ours.status, theirs.status);
    expect_same(&ours.stdout, &theirs.stdout)
}

/// The crate's own assembler and disassembler.
fn check_by_hand() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let object = scratch.path().join("by-hand.o");
    compiler()?.assemble(&RISCV32, &example().join("programs/6-by-hand.s"), &object)?;
    let listing = compiler()?.command().arg("disasm").arg(&object).stdout_text()?;
    ensure!(
        listing.contains("\tbne\ta1, zero, 0x8 <main+0x8>\n") && listing.ends_with("18: 00000073     \tecall\n"),
        "{listing}"
    );
    let status = RISCV32.link_and_run(&[&object], &[], BRIEF_SECONDS)?.status;
    ensure!(status.code() == Some(45), "{status}");
    Ok(())
}

/// Each piece of TableGen that the tutorial shows is in the example.
fn check_quotations() -> Result<()> {
    let files = fs::read_dir(example().join("target-defs/riscv32"))?;
    let description = files.map(|entry| fs::read_to_string(entry?.path())).collect::<Result<String, _>>()?;
    let tutorial = fs::read_to_string(root().join("docs/tutorial.md"))?;
    let blocks = tutorial.split("```tablegen\n").skip(1).filter_map(|rest| rest.split("```").next());
    let quotations: Vec<_> = blocks.flat_map(|block| block.split("\n\n")).collect();
    let stale: Vec<_> = quotations.iter().filter(|&quotation| !description.contains(quotation)).collect();
    ensure!(!quotations.is_empty() && stale.is_empty(), "the example does not have {stale:#?}");
    Ok(())
}

fn main() -> Result<ExitCode> {
    let steps = (1..).zip(PROGRAMS).map(|(step, program)| trial(program, move || check_step(step, program)));
    let finished = [
        trial("quotations", check_quotations),
        trial("6-by-hand", check_by_hand),
        trial("lua", || Program::Lua.check(compiler()?, &RISCV32, &["-O2"], "o")),
        trial("lua_in_assembly", || Program::Lua.check(compiler()?, &RISCV32, &["-O2"], "s")),
        trial("linker", || linker::freestanding(compiler()?, &RISCV32, linker::Maker::Own, "-fno-pic")),
        trial("conform", || conform::check(compiler()?, &RISCV32, &["--code-size=65536"]).map(drop)),
        trial("inline_assembly", || inline::check(&Run::new(compiler()?, &RISCV32), 0..50).success()),
        trial("moving_collector", || collector::check(&Run::new(compiler()?, &RISCV32))),
    ];
    trials::run(steps.chain(finished).collect())
}
