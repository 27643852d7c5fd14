//! The steps of `docs/tutorial.md`: each builds as an outside crate's target, and runs its program as clang's build does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;

use xtask::compiler::cargo;
use xtask::platform::RISCV32;
use xtask::process::expect_same;
use xtask::programs::Program;
use xtask::random::{Run, collector};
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
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (copy, description) = (scratch.join("tutorial"), example().join("target-defs/riscv32"));
    let write = |name: &str, text: String| -> Result<()> {
        let path = copy.join(name);
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        Ok(fs::write(path, text)?)
    };
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    for name in ["Cargo.toml", "build.rs", "src/main.rs"] {
        write(name, fs::read_to_string(example().join(name))?.replace("../..", &root().to_string_lossy()))?;
    }
    write("Cargo.lock", fs::read_to_string(root().join("Cargo.lock"))?)?;
    for entry in fs::read_dir(&description)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let text = fs::read_to_string(description.join(&name))?;
        for step in 1..=PROGRAMS.len() {
            let text = if name == "target.td" { after_step(&text, step)? } else { text.clone() };
            write(&format!("target-defs/step{step}/{name}"), text)?;
        }
        write(&format!("target-defs/riscv32/{name}"), text)?;
    }
    // The workspace's own build folder has most of the dependencies already.
    let builds = scratch.parent().context("cargo's temporary folder is in its build folder")?;
    cargo().current_dir(&copy).arg("build").arg("--target-dir").arg(builds).run()?;
    Ok(Compiler::exactly(&builds.join("debug/rv32")))
}

fn compiler() -> Result<&'static Compiler> {
    static BUILT: LazyLock<Result<Compiler>> = LazyLock::new(build);
    BUILT.as_ref().map_err(|error| anyhow!("{error:#}"))
}

fn check_step(step: usize, program: &str) -> Result<()> {
    let (source, scratch) = (example().join(format!("programs/{program}.c")), tempfile::tempdir()?);
    let (ir, object) = (RISCV32.ir(&source, &["-O2"])?, scratch.path().join("program.o"));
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
    let ours = RISCV32.link_and_run(&[&object], &[], 30)?;
    let theirs = RISCV32.link_and_run(&[RISCV32.reference_object(&source, &["-O2"])?], &[], 30)?;
    ensure!(ours.status == theirs.status && ours.status.code().is_some(), "{}, not {}", ours.status, theirs.status);
    expect_same(&ours.stdout, &theirs.stdout)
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
        trial("lua", || Program::Lua.check(compiler()?, &RISCV32, &["-O2"], "o")),
        trial("lua_in_assembly", || Program::Lua.check(compiler()?, &RISCV32, &["-O2"], "s")),
        trial("moving_collector", || collector::check(&Run::new(compiler()?, &RISCV32))),
    ];
    trials::run(steps.chain(finished).collect())
}
