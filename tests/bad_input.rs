//! Faulty input gets a located message and status 1, and a failure leaves files as they were.

use std::fs;
use std::process::{Command, Stdio};

use expect_test::expect_file;
use tempfile::TempDir;
use xtask::{CommandExt, Compiler, Outcome, Result};

/// No small input may take the command more processor time or memory than this, however large its numbers are.
const MAX_SECONDS: u32 = 20;
const MAX_BYTES: u64 = 2 << 30;

const HELLO: &str = include_str!("../examples/hello.ll");

/// Compiles `in.ll` in a folder, within 2 GiB.
fn command(folder: &TempDir, ir: impl AsRef<[u8]>, output: &str) -> Result<Command> {
    fs::write(folder.path().join("in.ll"), ir)?;
    let mut command = xtask::process::limited("prlimit", MAX_SECONDS);
    command.arg(format!("--as={MAX_BYTES}")).arg(Compiler::at(env!("CARGO_BIN_EXE_tablesmith")).path());
    command.current_dir(folder).args(["compile", "--target", "x86_64", "in.ll", "-o", output]);
    Ok(command)
}

fn compile(ir: impl AsRef<[u8]>) -> Result<Outcome> {
    command(&tempfile::tempdir()?, ir, "-")?.outcome()
}

fn refusal(ir: impl AsRef<[u8]>) -> Result<String> {
    let Outcome { status, stdout, stderr, .. } = compile(ir)?;
    assert!(status.code() == Some(1) && stdout.is_empty() && stderr.contains("in.ll:"), "{status}\n{stderr}");
    Ok(stderr)
}

/// `UPDATE_EXPECT=1` writes the messages anew.
#[test]
fn each_fault_has_its_message() -> Result<()> {
    let messages = include_str!("refusals/faults.ll").split("\n\n").skip(1).map(refusal).collect::<Result<Vec<_>>>()?;
    expect_file!["refusals/messages.txt"].assert_eq(&messages.join("\n"));
    Ok(())
}

#[test]
fn faults_in_assembly_are_shown_at_their_statements() -> Result<()> {
    let function = r#"define void @f() {
  call void asm "nop", ""()
  call void asm "nop\0Afrobnicate $0", "i"(i32 7)
  ret void
}"#;
    let module = "module asm \"nop\"\nmodule asm \".frobnicate 1\"\nmodule asm \"nop\"";
    for (ir, place, line) in [(function, "in.ll:3:3", "frobnicate $7"), (module, "in.ll:2:12", ".frobnicate 1")] {
        let Outcome { status, stderr, .. } = command(&tempfile::tempdir()?, ir, "out.o")?.outcome()?;
        assert!(status.code() == Some(1) && stderr.contains(place) && stderr.contains(line), "{status}\n{stderr}");
    }
    Ok(())
}

#[test]
fn x87_floats_are_not_handed_to_the_library_of_another_processor() -> Result<()> {
    let ir = "define void @f(ptr %p) {\n  %a = load x86_fp80, ptr %p\n  %b = frem x86_fp80 %a, %a\n  \
              store x86_fp80 %b, ptr %p\n  ret void\n}";
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("in.ll"), ir)?;
    for target in ["aarch64", "hexagon", "riscv64"] {
        let mut command = Compiler::at(env!("CARGO_BIN_EXE_tablesmith")).command();
        let outcome =
            command.current_dir(&folder).args(["compile", "--target", target, "in.ll", "-o", "-"]).outcome()?;
        assert!(outcome.stderr.contains("in.ll:3") && outcome.stderr.contains("x86_fp80"), "{}", outcome.stderr);
    }
    Ok(())
}

#[test]
fn other_formats_are_named() -> Result<()> {
    assert!(compile(b"BC\xc0\xde\x35\x14")?.stderr.contains("this bitcode is damaged"));
    assert!(refusal(b"\xff\xfed\0e\0")?.contains("UTF-16"));
    Ok(())
}

#[test]
fn a_phi_without_values_is_refused_where_a_branch_leads() -> Result<()> {
    let ir = "define i32 @f() {\n  br label %next\nnext:\n  %a = phi i32\n  ret i32 %a\n}";
    assert!(refusal(ir)?.contains("this phi has no value"));
    Ok(())
}

#[test]
fn deep_nesting_is_refused() -> Result<()> {
    let ty = format!("{}i8{}", "[1 x ".repeat(100_000), "]".repeat(100_000));
    assert!(refusal(format!("@deep = global {ty} zeroinitializer"))?.contains("nest more than 256 deep"));
    // Each of these holds one that is known already.
    let chain =
        (1..2000).map(|level| format!("%{level} = type [1 x %{}]\ndeclare void @f{level}(%{level})\n", level - 1));
    assert!(refusal(format!("%0 = type {{ i8 }}\n{}", chain.collect::<String>()))?.contains("too large"));
    Ok(())
}

#[test]
fn a_huge_variable_of_zeros_costs_nothing() -> Result<()> {
    let folder = tempfile::tempdir()?;
    command(&folder, "@zeros = global [4294967296 x i8] zeroinitializer", "out.o")?.run()?;
    assert!(folder.path().join("out.o").metadata()?.len() < 1024);
    Ok(())
}

#[test]
fn files_as_editors_save_them_give_the_same_code() -> Result<()> {
    let expected = compile(HELLO)?.success()?;
    let saved = [
        HELLO.replace('\n', "\r\n"),
        format!("\u{feff}{HELLO}"),
        HELLO.replace("  ", "\t"),
        HELLO.trim_end().to_owned(),
        HELLO.replace("small:", "small: ; größer \"{ 小"),
    ];
    for text in saved {
        assert_eq!(compile(&text)?.success()?, expected, "for {text:?}");
    }
    Ok(())
}

#[test]
fn a_failure_leaves_an_older_output_and_no_other_file() -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("größe 1.o"), "older")?;
    let refused = command(&folder, HELLO.replace("%sum = add", "%sum = odd"), "größe 1.o")?.outcome()?;
    assert_eq!(refused.status.code(), Some(1));
    assert_eq!(fs::read_to_string(folder.path().join("größe 1.o"))?, "older");
    assert_eq!(folder.path().read_dir()?.count(), 2);
    Ok(())
}

#[test]
fn outputs_that_cannot_be_written_are_named() -> Result<()> {
    for (output, cause) in [("/dev/full", "No space left"), ("absent/out.o", "No such file")] {
        let Outcome { status, stderr, .. } = command(&tempfile::tempdir()?, HELLO, output)?.outcome()?;
        assert!(status.code() == Some(1) && stderr.contains(output) && stderr.contains(cause), "{status}\n{stderr}");
    }
    Ok(())
}

#[test]
fn a_closed_pipe_ends_it_quietly() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (reader, writer) = std::io::pipe()?;
    drop(reader);
    let outcome = command(&folder, HELLO, "-")?.stdout(writer).stderr(Stdio::piped()).outcome()?;
    assert_eq!((outcome.status.code(), &*outcome.stderr), (Some(1), ""));
    Ok(())
}
