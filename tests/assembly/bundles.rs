//! Hexagon's packets, beside llvm-mc's.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use xtask::process::expect_same;
use xtask::{CommandExt, Platform, Result, ensure, root};

use crate::common::compiler;

/// The packets of an object as llvm-objdump reads them, each on a line, without the addresses that padding moves.
fn packets(platform: &Platform, object: &Path) -> Result<String> {
    let listing = platform.llvm_objdump().args(["-d", "--no-show-raw-insn"]).arg(object).stdout_text()?;
    ensure!(listing.contains('{') && !listing.contains("<unknown>"), "a packet is invalid:\n{listing}");
    let mut all = String::new();
    for line in listing.lines().filter(|line| line.starts_with(' ')) {
        let text = line.split_once('\t').map_or("", |(_, text)| text);
        let is_kept = |word: &&str| !word.starts_with('<') && !word.starts_with("0x") && !word.contains("(0x");
        all.extend(text.split_whitespace().filter(is_kept).filter(|word| *word != "nop").flat_map(|word| [word, " "]));
        if text.contains('}') {
            all.push('\n');
        }
    }
    Ok(all.lines().filter(|line| *line != "} ").map(|line| format!("{line}\n")).collect())
}

fn expect_alike(platform: &Platform, text: &Path) -> Result<String> {
    let ours = text.with_extension("ours.o");
    let theirs = text.with_extension("theirs.o");
    compiler().assemble(platform, text, &ours)?;
    platform.llvm_mc().arg("-filetype=obj").arg(text).arg("-o").arg(&theirs).run()?;
    let found = packets(platform, &ours)?;
    expect_same(&found, &packets(platform, &theirs)?)?;
    Ok(found)
}

/// The suites' references have one instruction a packet, for qemu's sake.
pub fn of_a_compiler() -> Result<()> {
    let platform = Platform::named("hexagon")?;
    let scratch = tempfile::tempdir()?;
    let text = scratch.path().join("packed.s");
    let mut clang = Command::new("clang-22");
    clang.arg(format!("--target={}", platform.triple)).args(["-mv67", "-G0"]);
    clang.args(["-O2", "-S", "-fno-pic", "-o"]).arg(&text).arg(root().join("tests/assembly/packed.c")).run()?;
    let found = expect_alike(platform, &text)?;
    let wanted = [":endloop0", ".new }", "; if (", "immext", "dealloc_return"];
    ensure!(wanted.iter().all(|text| found.contains(text)), "the packets lack one of {wanted:?}:\n{found}");
    Ok(())
}

/// A branch that does not reach is extended, and the program still runs.
pub fn far_branches() -> Result<()> {
    let platform = Platform::named("hexagon")?;
    let scratch = tempfile::tempdir()?;
    let mut text = String::from(".globl main\nmain: r0 = #0\n");
    for gap in [4, 244, 248, 1016, 1020, 65_528, 65_532, 1 << 23] {
        let landing = format!(".fill {gap}\n1: r0 = add(r0,#1)");
        writeln!(text, "{{ r9 = #0; p0 = cmp.eq(r0,r0); if (p0.new) jump:t 1f }}\n{landing}")?;
        writeln!(text, "{{ r1 = #1; r2 = #2; if (p0) jump 1f }}\n{landing}")?;
    }
    text.push_str("loop0(1f,#3)\njump 1f\n.fill 400\n1: { r0 = add(r0,#1) }:endloop0\njumpr r31\n");
    fs::write(scratch.path().join("far.s"), text)?;
    compiler().assemble(platform, &scratch.path().join("far.s"), &scratch.path().join("far.o"))?;
    let outcome = platform.link_and_run(&[scratch.path().join("far.o")], &[], 10)?;
    ensure!(outcome.status.code() == Some(19), "{}", outcome.status);
    Ok(())
}

/// One of each list makes a packet. Order matters among them, and many two make a duplex.
pub fn mixed() -> Result<()> {
    const MEMBERS: [&[&str]; 3] = [
        &["r0 = memw(r1+#4)", "memb(r1+#1) = r2", "memw(r29+#8) = r3", "r0 = ##100000", "r1:0 = combine(#1,#2)"],
        &["r4 = memh(r5+#2)", "memw(r5+#0) = #1", "memh(r9+#2) = r2", "r4 = asl(r5,#2)", "r4 = add(r4,#-7)"],
        &["r6 = r7", "r6 = usr", "jumpr r31", "if (p1) jump start", "p0 = cmp.eq(r6,#1)", "r16 = sxth(r17)"],
    ];
    let platform = Platform::named("hexagon")?;
    let scratch = tempfile::tempdir()?;
    let mut text = String::from("start:\n");
    for first in MEMBERS[0] {
        for second in MEMBERS[1] {
            for third in MEMBERS[2] {
                writeln!(text, "{{ {first}; {second}; {third} }}\n{{ {third}; {second}; {first} }}")?;
            }
        }
    }
    fs::write(scratch.path().join("all.s"), text)?;
    expect_alike(platform, &scratch.path().join("all.s")).map(drop)
}
