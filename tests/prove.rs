//! `tablesmith prove`, with z3.

use std::fs;
use std::process::Command;

use expect_test::expect;
use tempfile::TempDir;
use xtask::{CommandExt, Compiler, Result};

/// A folder whose `target.td` is RISC-V's with some more.
fn riscv64_with(text: &str) -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("target.td"), format!("include \"riscv64/target.td\"\n{text}\n"))?;
    Ok(folder)
}

fn tablesmith(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut command = Compiler::at(env!("CARGO_BIN_EXE_tablesmith")).command();
    command.current_dir(folder).args(arguments);
    command
}

/// The exit status, and all that it prints.
fn prove(folder: &TempDir, options: &[&str]) -> Result<(Option<i32>, String)> {
    let output = tablesmith(folder, &["prove", "target.td"]).args(options).output()?;
    Ok((output.status.code(), String::from_utf8([output.stderr, output.stdout].concat())?))
}

#[test]
fn a_fault_for_one_value_passes_check_and_is_refuted() -> Result<()> {
    let folder = riscv64_with(
        "def sly : Transform<[{ if value == 0x1b2d3c4d5e6f7081 { 0 } else { value } }]>;
         def : Pat<(udiv i64:$a, imm:$c), (DIVU $a, (LI (sly $c)))>;",
    )?;
    tablesmith(&folder, &["check", "target.td"]).run()?;
    let (status, said) = prove(&folder, &["--timeout", "300", "--only", "target.td:3"])?;
    assert_eq!(status, Some(1), "{said}");
    assert!(said.contains("--> target.td:3:") && said.contains("`$c` = 0x1b2d3c4d5e6f7081"), "{said}");
    assert!(said.ends_with("0 proved, 1 refuted, 0 not decided\n"), "{said}");
    Ok(())
}

#[test]
fn flags_and_vectors_are_checked() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let text = "include \"aarch64/target.td\"
        def : Pat<(usubo i64:$a, $b), (seq (CMPXrr $a, $b), (CSEThs))>;
        def : Pat<(rotl v4i32:$a, 8), (REV32 $a)>;";
    fs::write(folder.path().join("target.td"), text)?;
    let said = String::from_utf8(tablesmith(&folder, &["check", "target.td"]).output()?.stderr)?;
    let errors: Vec<_> = said.lines().filter(|line| line.starts_with("error")).collect();
    expect![[r#"
        error: the pattern for `(usubo i64, i64)` is wrong: its instructions give another value
        error: the pattern for `(rotl v4i32, 8)` is wrong: its instructions give another value"#]]
    .assert_eq(&errors.join("\n"));
    Ok(())
}

#[test]
fn a_narrow_and_keeps_no_sign() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let text = "include \"aarch64/target.td\"
        def SAME : Macro<ANDWri.Outs, ANDWri.Ins, [Always<[(ANDWri $rd, $rn, $imm)]>]> { let Upper = ANDWri.Upper; }
        def WRONG : Macro<ANDWri.Outs, ANDWri.Ins, [Always<[(ANDWri $rd, $rn, $imm)]>]> { let Upper = Masked; }";
    fs::write(folder.path().join("target.td"), text)?;
    let (_, said) = prove(&folder, &["--timeout", "120", "--only", "target.td:"])?;
    assert!(
        said.contains("`Upper` of `WRONG` is wrong") && said.ends_with("1 proved, 1 refuted, 0 not decided\n"),
        "{said}"
    );
    Ok(())
}

#[test]
fn a_second_run_proves_only_what_has_changed() -> Result<()> {
    let folder = riscv64_with("def : Pat<(mul i64:$a, 3), (ADD (SLLI $a, 1), $a)>;")?;
    let options = ["--timeout", "120", "--only", "target.td:2"];
    assert_eq!(prove(&folder, &options)?.1, "1 proved, 0 refuted, 0 not decided\n");
    assert_eq!(prove(&folder, &options)?.1, "1 of the proofs were known\n1 proved, 0 refuted, 0 not decided\n");
    let file = folder.path().join("target.td");
    fs::write(&file, fs::read_to_string(&file)?.replace("3)", "5)").replace("1)", "2)"))?;
    assert_eq!(prove(&folder, &options)?.1, "1 proved, 0 refuted, 0 not decided\n");
    Ok(())
}

#[test]
fn what_has_no_meaning_is_not_decided() -> Result<()> {
    let folder = riscv64_with(
        "def LEAST : Arithmetic<0b0000101, 0b100, OP>;
         def : Pat<(smin i64:$a, $b), (LEAST $a, $b)>;",
    )?;
    let (status, said) = prove(&folder, &["--only", "target.td:3"])?;
    assert_eq!(status, Some(0));
    expect![[r#"
        not decided: target.td:3: the pattern for `(smin i64, i64)`: `LEAST` has no meaning
        0 proved, 0 refuted, 1 not decided
    "#]]
    .assert_eq(&said);
    Ok(())
}

#[test]
fn a_missing_solver_is_named() -> Result<()> {
    let folder = riscv64_with("")?;
    let (status, said) = prove(&folder, &["--solver", "no-such-solver"])?;
    assert_eq!(status, Some(1));
    expect![[r#"
        error: cannot run the solver `no-such-solver`: No such file or directory (os error 2)
               help: install z3 with `apt-get install z3` or `pip install z3-solver`, or name another with `--solver`
    "#]]
    .assert_eq(&said);
    assert!(prove(&folder, &["--solver", "true"])?.1.contains("does not answer SMT-LIB"));
    Ok(())
}
