//! `tablesmith records` reads TableGen as llvm-tblgen does.

mod common;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::SystemTime;

use serde_json::{Map, Value};
use xtask::process::expect_same;
use xtask::sources::{files, llvm_descriptions, llvm_includes, stem};
use xtask::trials::{self, trial};
use xtask::{CommandExt, Result, ensure, root};

fn ours() -> Command {
    let mut command = common::compiler().command();
    command.arg("records");
    command
}

fn theirs() -> Command {
    Command::new("llvm-tblgen-22")
}

fn records_without_locations(json: &str) -> Result<Map<String, Value>> {
    let mut records: Map<_, _> = serde_json::from_str(json)?;
    for record in records.values_mut().filter_map(Value::as_object_mut) {
        record.remove("!locs");
    }
    Ok(records)
}

/// Both programs give the same printed records and the same JSON.
fn same_records(file: &Path, flags: &[String]) -> Result<()> {
    let output = |mut command: Command, backend| command.arg(file).args(flags).arg(backend).stdout_text();
    expect_same(&output(ours(), "--print-records")?, &output(theirs(), "--print-records")?)?;
    let actual = records_without_locations(&output(ours(), "--dump-json")?)?;
    let expected = records_without_locations(&output(theirs(), "--dump-json")?)?;
    for name in actual.keys().chain(expected.keys()) {
        let actual = actual.get(name);
        let expected = expected.get(name);
        ensure!(actual == expected, "`{name}` differs\n    actual: {actual:?}\n  expected: {expected:?}");
    }
    Ok(())
}

fn refused(file: &Path, flags: &[String], place: &str) -> Result<()> {
    let outcome = ours().arg(file).args(flags).arg("--dump-json").outcome()?;
    ensure!(outcome.status.code() == Some(1), "{}\n{}", outcome.status, outcome.stderr);
    ensure!(outcome.stderr.contains(place), "the message does not name {place}\n{}", outcome.stderr);
    Ok(())
}

fn case(file: &Path) -> Result<()> {
    match fs::read_to_string(file)?.lines().next().and_then(|line| line.strip_prefix("// error at line ")) {
        Some(line) => refused(file, &[], &format!("{}.td:{line}:", stem(file))),
        None => same_records(file, &[]),
    }
}

/// Most of LLVM's files are only ever included. Those must be refused when alone, as llvm-tblgen refuses them.
fn llvm_file(file: &Path, flags: &[String]) -> Result<()> {
    let stands_alone = theirs().arg(file).args(flags).arg("--null-backend").outcome()?.status.success();
    if stands_alone { same_records(file, flags) } else { refused(file, flags, ".td:") }
}

/// A folder with `main.td`, which includes `lib/outer.td`, which includes `lib/inner.td`.
fn project() -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    let main = "include \"outer.td\"\n#ifdef WIDE\ndef Wide : Size<64>;\n#else\ndef Narrow : Size<32>;\n#endif\n";
    fs::create_dir(folder.path().join("lib"))?;
    fs::write(folder.path().join("main.td"), main)?;
    fs::write(folder.path().join("lib/outer.td"), "include \"inner.td\"\n")?;
    fs::write(folder.path().join("lib/inner.td"), "class Size<int bits_> { int Bits = bits_; }\n")?;
    Ok(folder)
}

fn macros() -> Result<()> {
    let folder = project()?;
    let main = folder.path().join("main.td");
    let include = format!("-I{}", folder.path().join("lib").display());
    for flags in [&[][..], &["-DWIDE"], &["-D", "OTHER", "-D", "WIDE"]] {
        let flags: Vec<_> = flags.iter().map(|&flag| flag.to_owned()).chain([include.clone()]).collect();
        same_records(&main, &flags)?;
    }
    Ok(())
}

fn dependency_file() -> Result<()> {
    let written = |mut command: Command| -> Result<String> {
        let folder = project()?;
        command.current_dir(&folder).args(["main.td", "-I", "lib", "-o", "out.txt", "-d", "out.d"]).run()?;
        Ok(fs::read_to_string(folder.path().join("out.d"))? + &fs::read_to_string(folder.path().join("out.txt"))?)
    };
    expect_same(&written(ours())?, &written(theirs())?)
}

fn write_if_changed() -> Result<()> {
    let folder = project()?;
    let output = folder.path().join("out.txt");
    let rewrites = |flags: &[&str]| -> Result<bool> {
        File::options().create(true).append(true).open(&output)?.set_modified(SystemTime::UNIX_EPOCH)?;
        ours().current_dir(&folder).args(["main.td", "-I", "lib", "-o", "out.txt"]).args(flags).run()?;
        Ok(output.metadata()?.modified()? != SystemTime::UNIX_EPOCH)
    };
    ensure!(rewrites(&["--write-if-changed"])?, "the first output was not written");
    ensure!(!rewrites(&["--write-if-changed"])?, "the same output was written again");
    ensure!(rewrites(&[])?, "without the flag, the output is always written");
    ensure!(rewrites(&["--write-if-changed", "-DWIDE"])?, "a changed output was not written");
    Ok(())
}

fn main() -> Result<ExitCode> {
    let include = |folder: &Path| format!("-I{}", folder.display());
    let mut all = vec![
        trial("flags::macros", macros),
        trial("flags::dependency_file", dependency_file),
        trial("flags::write_if_changed", write_if_changed),
    ];
    for file in files(&root().join("tests/cases/td"), ".td")? {
        all.push(trial(format!("cases::{}", stem(&file)), move || case(&file)));
    }
    let llvm = llvm_includes()?;
    for file in llvm_descriptions()? {
        let name = format!("llvm::{}", file.strip_prefix(&llvm)?.display());
        let flags = [include(&llvm)];
        all.push(trial(name, move || llvm_file(&file, &flags)));
    }
    for platform in common::platforms()? {
        let folder = root().join("target-defs").join(platform.name);
        let flags = [include(&root().join("gen/prelude")), include(&folder)];
        all.push(trial(format!("{}::description", stem(&folder)), move || {
            same_records(&folder.join("target.td"), &flags)
        }));
    }
    trials::run(all)
}
