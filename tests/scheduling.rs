//! The scheduler serves processors that no built-in target is like: one with two delay slots, and a plain VLIW.

use std::fs;
use std::path::Path;

use xtask::outside::OutsideCrate;
use xtask::{CommandExt, Compiler, Result, root};

/// Copies a description, and edits one of its files.
fn add_edited(mine: &OutsideCrate, from: &str, name: &str, file: &str, edit: impl Fn(String) -> String) -> Result<()> {
    mine.copy_description(&root().join(from), name)?;
    mine.write(&format!("target-defs/{name}/{file}"), &edit(fs::read_to_string(root().join(from).join(file))?))
}

fn build() -> Result<Compiler> {
    let built_in = Compiler::at(env!("CARGO_BIN_EXE_tablesmith"));
    let mine = OutsideCrate::scaffold(&built_in, &Path::new(env!("CARGO_TARGET_TMPDIR")).join("scheduled"))?;
    fs::remove_dir_all(mine.folder.join("target-defs"))?;
    add_edited(&mine, "target-defs/or1k", "slots", "instructions.td", |text| {
        text.replace("DelaySlots = 1", "DelaySlots = 2")
    })?;
    let bundles = fs::read_to_string(root().join("tests/scheduling/three-wide.td"))?;
    add_edited(&mine, "examples/rv32/target-defs/riscv32", "wide", "target.td", |text| text + &bundles)?;
    mine.build()
}

/// Runs the program from an object and from text, and gives the lines of that which are no directives.
fn run(compiler: &Compiler, target: &str) -> Result<Vec<String>> {
    let scratch = tempfile::tempdir()?;
    let source = root().join("tests/scheduling/work.c");
    let ir = scratch.path().join("work.ll");
    let program = scratch.path().join("work");
    let cc = || {
        let mut command = compiler.command();
        command.args(["cc", "--target", target, "--standalone", "-O2"]);
        command
    };
    cc().args(["-S", "-emit-llvm", "-o"]).arg(&ir).arg(source).run()?;
    for output in ["work.o", "work.s"].map(|name| scratch.path().join(name)) {
        compiler.command().args(["compile", "--verify", "--target", target, "-o"]).arg(&output).arg(&ir).run()?;
        cc().arg(&output).arg("-o").arg(&program).run()?;
        compiler.command().args(["sim", "--target", target]).arg(&program).run()?;
    }
    let text = fs::read_to_string(scratch.path().join("work.s"))?;
    Ok(text.lines().map(str::trim).filter(|line| !line.starts_with('.')).map(str::to_owned).collect())
}

/// One test, since one build serves both.
#[test]
fn two_delay_slots_and_three_issue_slots_are_used() -> Result<()> {
    let compiler = build()?;

    let lines = run(&compiler, "slots")?;
    let is_delayed = |line: &str| ["l.j", "l.bf", "l.bnf"].iter().any(|start| line.starts_with(start));
    let filled = |lines: &[String]| lines[1..].iter().filter(|line| *line != "l.nop").count();
    let counts: Vec<_> = lines.windows(3).filter(|lines| is_delayed(&lines[0])).map(filled).collect();
    assert!(counts.contains(&1) && counts.contains(&2), "{counts:?}");
    assert!(counts.iter().sum::<usize>() > counts.len(), "most slots are empty: {counts:?}");

    let lines = run(&compiler, "wide")?;
    let bundles: Vec<_> =
        lines.split(|line| line == "[").skip(1).filter_map(|rest| rest.split(|line| line == "]").next()).collect();
    assert_eq!(bundles.iter().map(|members| members.len()).max(), Some(3));
    let products = |members: &&[String]| members.iter().filter(|line| line.starts_with("mul")).count();
    assert_eq!(bundles.iter().map(products).max(), Some(1));
    let loads = |members: &&[String]| members.iter().any(|line| line.starts_with("lw"));
    assert!(bundles.iter().any(loads) && !bundles.iter().any(|members| loads(members) && products(members) != 0));
    Ok(())
}
