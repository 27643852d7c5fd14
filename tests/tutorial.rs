//! The steps of `docs/tutorial.md` and `docs/extending.md`. Each builds as an outside crate's target, and its commands
//! print what the page shows.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::LazyLock;

use xtask::manual::{self, Reader};
use xtask::outside::OutsideCrate;
use xtask::platform::RISCV32;
use xtask::process::{BRIEF_SECONDS, expect_same};
use xtask::programs::Program;
use xtask::random::{Run, collector, inline};
use xtask::sources::files;
use xtask::suites::{conform, linker, runtime};
use xtask::trials::{self, trial};
use xtask::{CommandExt, Compiler, Context, Result, anyhow, ensure, root};

/// What each step is the first to compile. Here these are linked with musl, and held against clang's builds.
const PROGRAMS: [&str; 5] = [
    "examples/rv32/programs/1-answer.c",
    "examples/rv32/programs/2-arithmetic.c",
    "examples/rv32/programs/3-memory.c",
    "tests/programs/control.c",
    "tests/programs/threads.c",
];

/// A description of RV32IM is to be read at a sitting.
const MAX_LINES: usize = 300;
const MAX_COLUMNS: usize = 100;

const HEADING: &str = "def RV32 : Target {";

fn example() -> PathBuf {
    root().join("examples/rv32")
}

fn crate_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("rv32")
}

/// `target.td` as it stands after a step: without the later files, and incomplete while patterns are missing.
fn after_step(whole: &str, step: usize) -> Result<String> {
    let (start, target) = whole.split_once(HEADING).context("target.td defines no `RV32`")?;
    let includes = start.split(&format!("// Step {}", step + 1)).next().unwrap_or(start);
    Ok(format!("{includes}{HEADING}\n  let Incomplete = {};{target}", u8::from(step < 4)))
}

/// `target.td` with the lines of the tutorial's last step in the place of those that set the same fields.
fn unknown_to_others(whole: &str) -> Result<String> {
    let tutorial = fs::read_to_string(root().join("docs/tutorial.md"))?;
    let mut blocks = tutorial.split("```text\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines = blocks.find(|block| block.contains("let FrontEnd")).context("the tutorial names no front end")?;
    let is_replaced = |line: &str| ["Triple", "ClangFlags", "ElfMachine"].iter().any(|name| line.contains(name));
    let kept: String = whole.split_inclusive('\n').filter(|line| !is_replaced(line)).collect();
    // The runtime's own `.set` must still be the common directive.
    let kept = kept.replace("Preamble = [", "Preamble = [\".set noreorder\", ");
    Ok(kept.replace(HEADING, &format!("{HEADING}\n{lines}")))
}

/// Builds a copy of the example that has each step as a further target, so that one build serves them all.
fn build() -> Result<Compiler> {
    let folder = crate_folder();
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
    copy.copy_description(&description, "wren")?;
    copy.write("target-defs/wren/target.td", &unknown_to_others(&whole)?)?;
    // The least target that can have a front end, and not declare where that differs.
    let first = after_step(&whole, 1)?.replace(HEADING, &format!("{HEADING}\n  let FrontEnd = \"sparcel\";"));
    copy.copy_description(&description, "undeclared")?;
    copy.write("target-defs/undeclared/target.td", &first)?;
    copy.copy_description(&root().join("src/cli/starter"), "tiny")?;
    copy.copy_description(&root().join("examples/distance"), "distance")?;
    copy.copy_description(&root().join("tests/moxie"), "moxie")?;
    copy.build()
}

fn compiler() -> Result<&'static Compiler> {
    static BUILT: LazyLock<Result<Compiler>> = LazyLock::new(build);
    BUILT.as_ref().map_err(|error| anyhow!("{error:#}"))
}

fn check_step(step: usize, program: &str) -> Result<()> {
    let source = root().join(program);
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

/// Runs the commands of some text in a crate whose only target is `target`, under the folder's name `shown`.
fn follow(text: &str, target: &str, shown: &str) -> Result<()> {
    let own = compiler()?.path();
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    // Each step proves only what it has added.
    let verdicts = crate_folder().join("verdicts");
    for made in [folder.join("target-defs"), folder.join("target"), verdicts.clone()] {
        fs::create_dir_all(made)?;
    }
    for (name, real) in [
        ("programs", example().join("programs")),
        ("hello.c", root().join("src/cli/starter/hello.c")),
        ("distance.c", root().join("examples/distance/distance.c")),
        ("target/verdicts", verdicts),
        (&format!("target-defs/{shown}"), crate_folder().join("target-defs").join(target)),
    ] {
        std::os::unix::fs::symlink(real, folder.join(name))?;
    }
    let tablesmith = Path::new(env!("CARGO_BIN_EXE_tablesmith"));
    let reader = Reader { folder, runtimes: &runtime::cache_folder(), tablesmith, own: Some((own, target)) };
    ensure!(reader.follow(text)? > 0, "there is no command for `{target}`");
    Ok(())
}

fn page(name: &str) -> Result<String> {
    Ok(fs::read_to_string(root().join("docs").join(name))?)
}

fn check_commands() -> Result<()> {
    for section in page("tutorial.md")?.split("\n## ").filter(|section| section.contains("```console")) {
        let step = section.strip_prefix("Step ").and_then(|rest| rest[..1].parse::<usize>().ok());
        let target = match step {
            None => "tiny".to_owned(),
            Some(step) if step <= PROGRAMS.len() => format!("step{step}"),
            Some(_) => "riscv32".to_owned(),
        };
        follow(section, &target, "riscv32").with_context(|| format!("for `{target}`"))?;
    }
    Ok(())
}

/// The last step's processor runs C. It is RV32 but for its ELF number, so with that put back qemu can judge it too.
fn check_unknown_to_others() -> Result<()> {
    const E_MACHINE: std::ops::Range<usize> = 18..20;
    const EM_RISCV: u16 = 243;
    let scratch = tempfile::tempdir()?;
    let program = scratch.path().join("program");
    runtime::build_program(compiler()?, "wren", &["-O2"], &program)?;
    runtime::check_run(runtime::simulator(compiler()?, "wren", &[], &program), &[])?;
    let mut bytes = fs::read(&program)?;
    ensure!(bytes[E_MACHINE] == 0x7772_u16.to_le_bytes(), "it has another ELF number");
    bytes[E_MACHINE].copy_from_slice(&EM_RISCV.to_le_bytes());
    fs::write(&program, bytes)?;
    runtime::check_run(RISCV32.command(&program, BRIEF_SECONDS), &[])
}

/// A processor with flags, two-address forms and calls that push, which was described from the manual alone.
fn check_moxie() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let program = scratch.path().join("program");
    runtime::build_program(compiler()?, "moxie", &["-O2"], &program)?;
    runtime::check_run(runtime::simulator(compiler()?, "moxie", &[], &program), &[])?;
    for part in ["convention", "meaning of `B"] {
        let mut command = compiler()?.command();
        command.env("TABLESMITH_RUNTIMES", runtime::cache_folder());
        command.args(["conform", "--target=moxie", "--only", part]).run()?;
    }
    Ok(())
}

/// A front end lends its types and nothing else, and only if they are laid out as the description says.
fn check_front_end() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let source = scratch.path().join("main.c");
    let program = scratch.path().join("program");
    let condition = "defined __sparc__ || defined sparc || !defined __wren__ || !defined __ELF__";
    fs::write(&source, format!("#if {condition}\n#error\n#endif\nint main(void) {{ return 0; }}\n"))?;
    let mut cc = compiler()?.command();
    cc.env("TABLESMITH_RUNTIMES", runtime::cache_folder()).args(["cc", "--target=wren"]);
    cc.arg(&source).arg("-o").arg(&program).run()?;
    // The file says which target it is for.
    compiler()?.command().arg("sim").arg(&program).run()?;

    let ir = scratch.path().join("empty.ll");
    let mut clang = Command::new("clang-22");
    clang.args(["--target=sparcel", "-S", "-emit-llvm", "-xc", "/dev/null", "-o"]).arg(&ir).run()?;
    let refusal = compiler()?.command().args(["compile", "--target=undeclared", "-o", "-"]).arg(&ir).outcome()?.stderr;
    ensure!(refusal.contains("the front end `sparcel` aligns `i128` to 16, and the target to 8"), "{refusal}");
    Ok(())
}

fn description(folder: &Path) -> Result<String> {
    Ok(files(folder, ".td")?.iter().map(fs::read_to_string).collect::<Result<_, _>>()?)
}

/// Each piece of TableGen that a page shows is in its example.
fn check_quotations(name: &str, folder: &Path) -> Result<()> {
    let description = description(folder)?;
    let page = page(name)?;
    let quotations: Vec<_> =
        manual::blocks(&page, "tablegen").into_iter().flat_map(|block| block.split("\n\n")).collect();
    let stale: Vec<_> = quotations.iter().filter(|&quotation| !description.contains(quotation)).collect();
    ensure!(!quotations.is_empty() && stale.is_empty(), "the example does not have {stale:#?}");
    Ok(())
}

fn check_length() -> Result<()> {
    let description = description(&example().join("target-defs/riscv32"))?;
    let lines = description.lines().count();
    ensure!(lines <= MAX_LINES, "it has {lines} lines");
    let wide: Vec<_> = description.lines().filter(|line| line.len() > MAX_COLUMNS).collect();
    ensure!(wide.is_empty(), "these are too wide: {wide:#?}");
    Ok(())
}

fn main() -> Result<ExitCode> {
    let steps =
        (1..).zip(PROGRAMS).map(|(step, program)| trial(format!("step_{step}"), move || check_step(step, program)));
    let finished = [
        trial("commands", check_commands),
        trial("quotations", || check_quotations("tutorial.md", &example().join("target-defs/riscv32"))),
        trial("length", check_length),
        trial("extending", || follow(&page("extending.md")?, "distance", "distance")),
        trial("extending_quotations", || check_quotations("extending.md", &root().join("examples/distance"))),
        trial("standalone", || runtime::check_program(compiler()?, &RISCV32, "-O2")),
        trial("board", || runtime::check_board(compiler()?, &RISCV32)),
        trial("unknown_to_others", check_unknown_to_others),
        trial("moxie", check_moxie),
        trial("front_end", check_front_end),
        trial("lua", || Program::Lua.check(compiler()?, &RISCV32, &["-O2"], "o")),
        trial("lua_in_assembly", || Program::Lua.check(compiler()?, &RISCV32, &["-O2"], "s")),
        trial("linker", || linker::freestanding(compiler()?, &RISCV32, linker::Maker::Own, "-fno-pic")),
        trial("conform", || conform::check_with_own_runtime(compiler()?, &RISCV32)),
        trial("inline_assembly", || inline::check(&Run::new(compiler()?, &RISCV32), 0..50).success()),
        trial("moving_collector", || collector::check(&Run::new(compiler()?, &RISCV32))),
    ];
    trials::run(steps.chain(finished).collect())
}
