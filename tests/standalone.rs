//! The runtime, and `cc --standalone`.

use std::fs;
use std::process::{Command, ExitCode, Stdio};

use tablesmith::Target;
use xtask::process::BRIEF_SECONDS;
use xtask::suites::runtime::{self, cc};
use xtask::trials::{self, trial};
use xtask::{CommandExt, Compiler, Context, Platform, Result, ensure};

/// A sample of what `cargo xtask runtime` tries.
const CASES: u32 = 3000;

fn compiler() -> Compiler {
    Compiler::at(env!("CARGO_BIN_EXE_tablesmith"))
}

fn defined_symbols(file: &std::path::Path) -> Result<Vec<String>> {
    let listing = Command::new("llvm-nm-22").args(["--defined-only", "-j"]).arg(file).stdout_text()?;
    Ok(listing.lines().map(str::to_owned).collect())
}

/// It has each helper that the target may call, and a program gets none that it does not use.
fn check_contents(target: &Target) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let source = scratch.path().join("main.c");
    let program = scratch.path().join("a.out");
    fs::write(&source, "int main(void) { return 0; }")?;
    let said = cc(&compiler(), target.name())?.current_dir(&scratch).arg("-v").arg(&source).outcome()?.stderr;
    let folder = said.split(" -L ").last().and_then(|rest| rest.split(' ').next()).context("`-v` shows no link")?;
    let defined = defined_symbols(format!("{folder}/libruntime.a").as_ref())?;
    let tables = &target.tables;
    // Objects carry their routines, and the linker rewrites the calls that find a thread-local variable. A profiler
    // brings its own hooks.
    let routines: Vec<_> = tables.frame.routines.iter().map(|each| tables.library[usize::from(each.library)]).collect();
    let has_f80 = defined.iter().any(|name| name == "__extenddfxf2");
    ensure!(has_f80 == (target.name() == "x86_64"), "only x86-64 has `f80`");
    let is_helper = |name: &&&str| {
        name.starts_with("__")
            && !routines.contains(name)
            && !["__tls_get_addr", "__fentry__"].contains(name)
            && (has_f80 || !name.contains("xf"))
    };
    let helpers = tables.library.iter().filter(is_helper);
    let missing: Vec<_> = helpers.filter(|name| !defined.iter().any(|each| each == *name)).collect();
    ensure!(missing.is_empty(), "the runtime lacks {missing:?}");
    let linked = defined_symbols(&program)?;
    let unused: Vec<_> = linked.iter().filter(|name| name.contains("div") || name.contains("jmp")).collect();
    ensure!(linked.iter().any(|name| name == "_start") && unused.is_empty(), "it has {unused:?}");
    Ok(())
}

/// Calls that find the cache empty at the same time all succeed, with objects, libraries and replacements.
fn check_first_use() -> Result<()> {
    let host = Platform::host()?;
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let command = || -> Result<Command> {
        let mut command = cc(&compiler(), host.name)?;
        command.current_dir(folder).env("TABLESMITH_RUNTIMES", folder.join("cache"));
        Ok(command)
    };
    let sources = [
        ("main", "#include <string.h>\nint part(void), piece(void);\nint main(void) { return part() + piece(); }"),
        ("part", "#ifdef __linux__\n#error\n#endif\nint part(void) { return 30; }"),
        ("piece", "int piece(void) { return 10; }"),
    ];
    let mut children = Vec::new();
    for (name, text) in sources {
        fs::write(folder.join(format!("{name}.c")), text)?;
        children.push(command()?.args(["-c", &format!("{name}.c")]).stdin(Stdio::null()).spawn()?);
    }
    for mut child in children {
        ensure!(child.wait()?.success(), "one of the calls failed");
    }
    Command::new("llvm-ar-22").current_dir(folder).args(["rc", "libpiece.a", "piece.o"]).run()?;
    fs::write(folder.join("exit.c"), "#include <unistd.h>\nvoid exit(int status) { _exit(status + 2); }")?;
    command()?.args(["main.o", "part.c", "exit.c", "-L.", "-lpiece", "-lm", "-static", "-Wl,-Map,map"]).run()?;
    let status = host.run(&folder.join("a.out"), BRIEF_SECONDS)?.status;
    ensure!(status.code() == Some(42) && folder.join("map").exists(), "{status}");

    for (flags, message) in [
        (&["main.o"][..], "part"),
        (&["-shared", "part.o"], "`-shared` is not supported with `--standalone`"),
        (&["--sysroot=nowhere", "main.o"], "`nowhere` is not a sysroot"),
        (&["-nostdlib", "exit.c"], "`_exit`"),
    ] {
        let outcome = command()?.args(flags).args(["-o", "refused"]).outcome()?;
        ensure!(outcome.status.code() == Some(1) && outcome.stderr.contains(message), "{flags:?}: {}", outcome.stderr);
    }
    ensure!(!folder.join("refused").exists(), "a failure left a file");
    Ok(())
}

fn check_not_newlib() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let outcome = compiler().command().current_dir(&scratch).args(["runtime", "--newlib=.", "-o", "out"]).outcome()?;
    ensure!(outcome.status.code() == Some(1) && outcome.stderr.contains("cannot find newlib"), "{}", outcome.stderr);
    ensure!(!scratch.path().join("out").exists(), "a failure left a folder");
    Ok(())
}

/// `conform` needs no tools, and says what it then cannot tell.
fn check_conform() -> Result<()> {
    let mut command = compiler().command();
    command.env("TABLESMITH_RUNTIMES", runtime::cache_folder());
    let report = command.args(["conform", "--target", "riscv64", "--only", "sdiv"]).stdout_text()?;
    ensure!(report.contains("only against itself") && report.contains(" 0 failed, and 0 were not run"), "{report}");
    Ok(())
}

/// Objects of clang find the helpers that only the ABI names.
fn check_helpers_of_arm() -> Result<()> {
    let platform = Platform::named("thumbv6m")?;
    let scratch = tempfile::tempdir()?;
    for level in ["-O0", "-Oz"] {
        let mut clang = Command::new("clang-22");
        clang.current_dir(&scratch).args(["--target=thumbv6m-none-eabi", level, "-c"]);
        clang.arg(runtime::source("aeabi.c")).run()?;
        cc(&compiler(), platform.name)?.current_dir(&scratch).arg("aeabi.o").run()?;
        let status = platform.run(&scratch.path().join("a.out"), BRIEF_SECONDS)?.status;
        ensure!(status.success(), "{level}: {status}");
    }
    Ok(())
}

fn main() -> Result<ExitCode> {
    let mut all = vec![
        trial("helpers", || runtime::check_helpers(&compiler(), CASES)),
        trial("first_use", check_first_use),
        trial("not_newlib", check_not_newlib),
        trial("riscv64::conform", check_conform),
        trial("thumbv6m::helpers_of_arm", check_helpers_of_arm),
    ];
    for &target in tablesmith::TARGETS {
        let name = target.name();
        let platform = Platform::named(name)?;
        let program = move || runtime::check_program(&compiler(), platform, "-O2");
        all.push(trial(format!("{name}::program"), program));
        all.push(trial(format!("{name}::board"), move || runtime::check_board(&compiler(), platform)));
        all.push(trial(format!("{name}::contents"), move || check_contents(target)));
    }
    trials::run(all)
}
