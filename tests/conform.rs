//! `tablesmith conform` passes on each built-in target, and finds wrong meanings. `outside.rs` sees it find a wrong
//! pattern.

mod common;

use std::path::Path;
use std::process::ExitCode;

use xtask::outside::OutsideCrate;
use xtask::suites::conform;
use xtask::trials::{self, trial};
use xtask::{CommandExt, Platform, Result, ensure};

const PREAMBLE: &str = "include \"riscv64/target.td\"
class Twin<Instruction real> : Instruction<real.Outs, real.Ins, real.Asm, real.Encodings> {
  let AssemblyOnly = 1;
  let Decodes = 0;
  let Parses = 0;
}
";

/// The name, the twin and the wrong effects of instructions that no pattern uses, with what the report must show.
const PLANTED: [(&str, &str, &str, &str); 6] = [
    ("VALUE", "MULHSU", "(set $rd, (smulh $rs1, $rs2))", "    text: mulhsu "),
    (
        "WRONG_FLAG",
        "FLT_D",
        "(set $rd, (fcmp_olt (f64 $rs1), $rs2)), (when (or (signals (f64 $rs1)), (signals (f64 $rs2))), \
         (set FFLAGS, (or FFLAGS, 16)))",
        "  actual: FFLAGS = 0x1",
    ),
    ("FORGOTTEN_FLAG", "FEQ_D", "(set $rd, (fcmp_oeq (f64 $rs1), $rs2))", "  actual: FFLAGS = 0x1"),
    ("FORGOTTEN_REGISTER", "JALR", "(set PC, (and $rs1, -2))", "  actual: ra = 0x"),
    ("STORE", "SW", "(store (i16 $rs2), $address)", "  actual: 8 bytes at 0x"),
    ("BRANCH", "BLT", "(when (icmp_sle $rs1, $rs2), (set PC, $target))", "  actual: it goes on at .+4"),
];

/// An instruction that only assembly has, with a wrong bit.
const MISSPELT: &str = "defvar waiting = 0x10700073;
def : AssemblyInstruction<(ins), \"wfi\", [Fixed32<waiting>]> { let Preference = 1; }
";

fn finds_wrong_meanings() -> Result<()> {
    let outside = OutsideCrate::scaffold(&common::compiler(), &Path::new(env!("CARGO_TARGET_TMPDIR")).join("planted"))?;
    let lines = PLANTED.map(|(name, real, effects, _)| format!("def {name} : Twin<{real}>, Doing<[{effects}]>;\n"));
    outside.write("target-defs/planted/target.td", &(PREAMBLE.to_owned() + &lines.concat() + MISSPELT))?;
    let outcome = conform::run(&outside.build()?, "planted", Platform::named("riscv64")?, &["--only=target.td:"])?;
    let mut messages: Vec<_> = outcome.stderr.split("error: ").skip(1).collect();
    ensure!(outcome.status.code() == Some(1) && messages.len() == PLANTED.len() + 1, "{}", outcome.stderr);
    let of_bits = messages.remove(0);
    ensure!(of_bits.contains("    text: wfi\nexpected: 73 00 50 10\n  actual: 73 00 70 10\n"), "{of_bits}");
    let line = PREAMBLE.lines().count() + PLANTED.len() + 1;
    ensure!(of_bits.contains(&format!(" made of: target.td:{line}: defvar `waiting`")), "{of_bits}");
    for (index, (message, (name, .., shown))) in messages.into_iter().zip(PLANTED).enumerate() {
        let line = PREAMBLE.lines().count() + index + 1;
        let head = format!("target.td:{line}: meaning of `{name}` is not what the processor does\n");
        let parts = ["  inputs: ", "expected: ", shown];
        ensure!(message.starts_with(&head) && parts.iter().all(|part| message.contains(part)), "{message}");
    }
    Ok(())
}

fn refuses_unsound_records() -> Result<()> {
    let faults = [
        ("def : StateWord<[StateAt<FRM, 0>], [], []>;", "`FRM` already has its place in a word"),
        ("def : StateWord<[StateAt<RESERVATION, 1>], [], []>;", "`RESERVATION` lies outside a word of 64 bits"),
        (
            "def : StateWord<[StateAt<RESERVATION, 0>, StateAt<IS_RESERVED, 63>], [], []>;",
            "`IS_RESERVED` shares a bit with another state",
        ),
        ("def : Unprobed<[INSN_R], \"why\">;", "`INSN_R` has no `Does`"),
    ];
    let file = xtask::cache::write("target.td", &(PREAMBLE.to_owned() + &faults.map(|fault| fault.0).join("\n")))?;
    let said = common::compiler().command().arg("check").arg(file).outcome()?.stderr;
    ensure!(faults.iter().all(|fault| said.contains(fault.1)), "{said}");
    Ok(())
}

/// Without options it uses its own linker and simulator, and says what that leaves out.
fn needs_no_outside_tools() -> Result<()> {
    for (target, shown) in [("riscv64", "meanings agree"), ("x86_64", "`sim` cannot run a `StateWord`")] {
        let mut conform = common::compiler().command();
        let said = conform.args(["conform", "--target", target, "--only", "`ADD"]).stdout_text()?;
        ensure!(said.contains(shown) && said.contains("only against itself"), "{said}");
    }
    Ok(())
}

fn main() -> Result<ExitCode> {
    // `cargo xtask conform` tries the longest branches too.
    let check = |platform| move || conform::check(&common::compiler(), platform, &["--code-size=65536"]).map(drop);
    let built_in = common::platforms()?.into_iter().map(|platform| trial(platform.name, check(platform)));
    let faulty = [trial("wrong_meanings", finds_wrong_meanings), trial("unsound_records", refuses_unsound_records)];
    trials::run(built_in.chain(faulty).chain([trial("own_tools", needs_no_outside_tools)]).collect())
}
