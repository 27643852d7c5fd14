//! What users have stored keeps working: the descriptions, the commands and the features in `tests/released`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use xtask::outside::OutsideCrate;
use xtask::platform::{PLATFORMS, RISCV32};
use xtask::process::{BRIEF_SECONDS, expect_same};
use xtask::shape::Shape;
use xtask::workspace::cargo;
use xtask::{CommandExt, Compiler, Context, Platform, Result, anyhow, ensure, root};

const TABLESMITH: &str = env!("CARGO_BIN_EXE_tablesmith");
const BUILT_IN: [&str; 4] = ["aarch64", "hexagon", "riscv64", "x86_64"];

/// Its status is 0 if `1234 - a` and `a & ~b` come out right.
const ARITHMETIC: &str = "
define i64 @from(i64 %a) {
  %rest = sub i64 1234, %a
  ret i64 %rest
}
define i64 @clear(i64 %a, i64 %b) {
  %not = xor i64 %b, -1
  %rest = and i64 %a, %not
  ret i64 %rest
}
define i32 @main() {
  %a = call i64 @from(i64 979)
  %b = call i64 @clear(i64 %a, i64 15)
  %is_wrong = icmp ne i64 %b, 240
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}";

fn fixtures() -> PathBuf {
    root().join("tests/released")
}

fn description(target: &str) -> PathBuf {
    fixtures().join("target-defs").join(target).join("target.td")
}

/// The command that has every stored description as a target. One build serves all the tests.
fn compiler() -> Result<&'static Compiler> {
    static BUILT: LazyLock<Result<Compiler>> = LazyLock::new(|| OutsideCrate::at(&fixtures())?.build());
    BUILT.as_ref().map_err(|error| anyhow!("{error:#}"))
}

fn compile(target: &str, ir: &Path) -> Result<Command> {
    let mut command = compiler()?.command();
    command.args(["compile", "--verify", "--target", target]).arg(ir).arg("-o");
    Ok(command)
}

fn assembly(target: &str, ir: &Path) -> Result<String> {
    compile(target, ir)?.arg("-").stdout_text()
}

/// Compiles and runs a program, which must succeed, and gives what it prints.
fn run(target: &str, platform: &Platform, ir: &Path) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let object = scratch.path().join("program.o");
    compile(target, ir)?.arg(&object).run()?;
    platform.link_and_run(&[object], &[], BRIEF_SECONDS)?.success()
}

#[test]
fn the_built_in_descriptions_and_the_tutorials_run_c() -> Result<()> {
    let source = root().join("tests/programs/control.c");
    let platforms = PLATFORMS.iter().filter(|platform| BUILT_IN.contains(&platform.name));
    for platform in platforms.chain([&RISCV32]) {
        let target = format!("released_{}", platform.name);
        let ours = run(&target, platform, &platform.ir(&source, &["-O2"])?)?;
        let reference = platform.reference_object(&source, &["-O2"])?;
        expect_same(&ours, &platform.link_and_run(&[reference], &[], BRIEF_SECONDS)?.success()?).context(target)?;
    }
    Ok(())
}

#[test]
fn the_interpreter_runs() -> Result<()> {
    let printed = run("x86_64_vm", Platform::named("x86_64")?, &fixtures().join("machine.ll"))?;
    expect_same(&printed, "55\n50000005000055\n")
}

/// Its processor is made up, so nothing can run its code.
#[test]
fn the_starter_compiles() -> Result<()> {
    let sum = "define i32 @sum(i32 %a, i32 %b) {\n  %sum = add i32 %a, %b\n  ret i32 %sum\n}\n";
    let text = assembly("starter", &xtask::cache::write("sum.ll", sum)?)?;
    ensure!(text.contains("\tadd\tr0, r0, r1\n\tret\n"), "{text}");
    Ok(())
}

/// The description's own patterns must win, and give the right results.
fn check_arithmetic(target: &str, expected: &[&str]) -> Result<()> {
    let ir = xtask::cache::write("arithmetic.ll", ARITHMETIC)?;
    let text = assembly(target, &ir)?;
    ensure!(expected.iter().all(|part| text.contains(part)), "{expected:?} must be in\n{text}");
    run(target, Platform::named("riscv64")?, &ir).map(drop)
}

#[test]
fn a_description_uses_the_records_of_a_built_in_one() -> Result<()> {
    check_arithmetic("including", &["\tandn\t", ", -1235\n"])
}

#[test]
fn a_description_keeps_a_name_that_the_prelude_has_gained() -> Result<()> {
    let mut records = Compiler::at(TABLESMITH).command();
    let prelude = records.arg("records").arg(root().join("gen/prelude/tablesmith.td")).stdout_text()?;
    ensure!(prelude.contains("\nclass Shorter {"), "the prelude has no `Shorter`, so the fixture shadows nothing");
    check_arithmetic("shadowing", &[", -1235\n"])
}

#[test]
fn every_command_and_flag_is_accepted() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let programs = scratch.path().join("bin");
    fs::create_dir(&programs)?;
    std::os::unix::fs::symlink(Compiler::at(TABLESMITH).path(), programs.join("tablesmith"))?;

    let mut shell = Command::new("sh");
    shell.arg(fixtures().join("commands.sh")).current_dir(&scratch);
    shell.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH")?));
    let outcome = shell.env("DESCRIPTION", description("released_riscv32")).env("CHECKOUT", root()).outcome()?;
    ensure!(outcome.status.success(), "the last of these has failed:\n{}", outcome.stderr);
    Ok(())
}

#[test]
fn every_feature_is_there() -> Result<()> {
    let enabled = |flags: &[&str]| -> Result<Vec<String>> {
        let listed = cargo()
            .args(["tree", "--package=tablesmith", "--depth=0", "--edges=normal", "--format={f}"])
            .args(flags)
            .stdout_text()?;
        Ok(listed.trim_end().split(',').map(str::to_owned).collect())
    };
    let default = enabled(&[])?;
    ensure!(["all-targets", "cli"].iter().all(|feature| default.iter().any(|each| each == feature)), "{default:?}");
    for feature in BUILT_IN.into_iter().chain(["all-targets", "cli"]) {
        let alone = enabled(&["--no-default-features", "--features", feature])?;
        ensure!(alone.iter().any(|each| each == feature), "`{feature}` gives {alone:?}");
    }
    Ok(())
}

/// The stored descriptions do not grow, so this measures the emitter alone.
#[test]
fn generated_rust_is_short_enough_to_read() -> Result<()> {
    const MAX_LINES: usize = 100_000;
    const MAX_FUNCTION_LINES: usize = 600;
    const MAX_COLUMNS: usize = 200;

    let mut lines = 0;
    for name in BUILT_IN {
        let file = description(&format!("released_{name}"));
        let shape = Shape::of(&Compiler::at(TABLESMITH).command().arg("gen").arg(file).stdout_text()?)?;
        ensure!(shape.longest_function <= MAX_FUNCTION_LINES && shape.widest_line <= MAX_COLUMNS, "{name}: {shape:?}");
        lines += shape.lines;
    }
    ensure!(lines <= MAX_LINES, "the four descriptions give {lines} lines");
    Ok(())
}
