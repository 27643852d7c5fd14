//! Faulty text gets a located message and status 1, and soon.

use std::fs;

use expect_test::expect_file;
use xtask::{CommandExt, Outcome, Result, ensure};

use crate::common::compiler;

/// No small text may take more processor time or memory than this, however large its numbers are.
const MAX_SECONDS: u32 = 20;
const MAX_BYTES: u64 = 2 << 30;

/// The message for a text. Its first line may name a target after `/*`.
fn refusal(text: &str) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("in.s"), text)?;
    let target = text.strip_prefix("/* ").and_then(|rest| rest.split(' ').next()).unwrap_or("riscv64");
    let mut command = xtask::process::limited("prlimit", MAX_SECONDS);
    command.arg(format!("--as={MAX_BYTES}")).arg(compiler().path()).current_dir(&scratch);
    let Outcome { status, stdout, stderr, .. } =
        command.args(["asm", "in.s", "-o", "-", "--target", target]).outcome()?;
    ensure!(
        status.code() == Some(1) && stdout.is_empty() && stderr.contains(" --> "),
        "{status} for\n{text:.200}\n{stderr}"
    );
    Ok(stderr)
}

/// `UPDATE_EXPECT=1` writes the messages anew.
pub fn each_has_its_message() -> Result<()> {
    let messages = include_str!("faults.s").split("\n\n").skip(1).map(refusal).collect::<Result<Vec<_>>>()?;
    expect_file!["messages.txt"].assert_eq(&messages.join("\n"));
    Ok(())
}

pub fn limits() -> Result<()> {
    let doubling: String = (0..40).map(|n| format!(".set x{}, x{n} - x{n} + x{n}\n", n + 1)).collect();
    let cases = [
        (".macro again\nagain\n.endm\nagain", "nest more than 256 deep"),
        (".include \"in.s\"", "nest more than 256 deep"),
        (".rept 1 << 60\nnop\n.endr", "more than 67108864 bytes"),
        (".rept 100000\n.rept 100000\n.endr\n.endr", "more than 67108864 bytes"),
        (".macro grow text\ngrow \\text\\text\\text\\text\n.endm\ngrow a", "more than 67108864 bytes"),
        (".zero 1 << 40", "at most 268435456 bytes"),
        (".fill 1 << 62, 8, 1", "at most 268435456 bytes"),
        (".bss\n.zero 1 << 60", "at most 281474976710656 bytes"),
        (".p2align 31", "from 0 to 30"),
        ("1: j 1b\n.p2align 30", "at most 268435456 bytes"),
        (".file 4000000000 \"a.c\"", "from 0 to 65536"),
        (&format!(".byte {}1", "(".repeat(100_000)), "expected an expression"),
        (&format!(".long a{}", "+1".repeat(100_000)), "nests more than 256 deep"),
        (&format!("{doubling}.long x40"), "more than 4096 steps"),
        (".set a, b\n.set b, a", "defined by itself"),
        ("1: .skip 2f - 1b + 1\n2:", "has not settled after 16 passes"),
    ];
    for (text, wanted) in cases {
        let message = refusal(text)?;
        ensure!(message.contains(wanted), "`{text:.80}` is refused with\n{message}");
    }
    Ok(())
}

pub fn a_failure_leaves_the_old_object() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("in.s"), "nop\n.long 1f")?;
    fs::write(scratch.path().join("out.o"), "old")?;
    let outcome = compiler()
        .command()
        .current_dir(&scratch)
        .args(["asm", "in.s", "-o", "out.o", "--target=riscv64"])
        .outcome()?;
    ensure!(outcome.status.code() == Some(1) && fs::read(scratch.path().join("out.o"))? == b"old");
    Ok(())
}

pub fn other_files_are_no_listings() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let object = tablesmith::assembly::assemble(tablesmith::TARGETS[0], "in.s", "nop", &Default::default())?.bytes;
    let mut foreign = object.clone();
    foreign[18] = 250;
    let cases = [
        (b"nop".to_vec(), "`--raw` reads plain bytes"),
        (object[..100].to_vec(), "cannot list `file`"),
        (foreign, "ELF's machine 250"),
    ];
    for (bytes, wanted) in cases {
        fs::write(scratch.path().join("file"), bytes)?;
        let outcome = compiler().command().current_dir(&scratch).args(["disasm", "file"]).outcome()?;
        ensure!(outcome.status.code() == Some(1) && outcome.stderr.contains(wanted), "{}", outcome.stderr);
    }
    Ok(())
}
