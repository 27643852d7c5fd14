//! `tablesmith conform` passes on each built-in target, and lays faults at their lines. `outside.rs` sees it find a
//! wrong pattern.

mod common;

use std::path::Path;
use std::process::ExitCode;

use xtask::outside::OutsideCrate;
use xtask::suites::conform;
use xtask::trials::{self, trial};
use xtask::{CommandExt, Context, Platform, Result, ensure};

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

/// Faults in what is shared, and in what only assembly has. The loop makes sound instructions, and one that is not.
const SHARED: &str = r#"defvar waiting = 0x10700073;
def : AssemblyInstruction<(ins), "wfi", [Fixed32<waiting>]> { let Preference = 1; }
def : Pseudo<(ins GPR:$rd, GPR:$rs), "not\t$rd, $rs", [(XORI $rs, $rd, -1)]> { let Preference = 1; }
defvar product = (smulh $rs1, $rs2);
def BY_DEFVAR : Twin<MULHSU>, Gives<product>;
def BY_DEFVAR_TOO : Twin<MULHU>, Gives<product>;
def flipped : Transform<[{ value ^ 1 }]>;
def BY_TRANSFORM : Twin<XORI>, Doing<XORI.Does>
  { let Encodings = [With<(derive (flipped $imm):$imm), IType<4, OP_IMM>>]; }
def BY_TRANSFORM_TOO : Twin<ORI>, Doing<ORI.Does>
  { let Encodings = [With<(derive (flipped $imm):$imm), IType<6, OP_IMM>>]; }
def Subtracts : Gives<(sub $rs1, $rs2)>;
def BY_COPY : Twin<ADD>, Doing<Subtracts.Does>;
foreach real = [SUB, AND, OR, XOR, SLL, SRL, SRA, SLT, SLTU, MUL, MULH, DIV, DIVU, REM, REMU] in
  def LOOPED_#real : Twin<real>, Doing<!if(!eq(real, REMU), DIVU.Does, real.Does)>;
"#;

fn finds_faults() -> Result<()> {
    let outside = OutsideCrate::scaffold(&common::compiler(), &Path::new(env!("CARGO_TARGET_TMPDIR")).join("planted"))?;
    let lines = PLANTED.map(|(name, real, effects, _)| format!("def {name} : Twin<{real}>, Doing<[{effects}]>;\n"));
    let description = PREAMBLE.to_owned() + &lines.concat() + SHARED;
    outside.write("target-defs/planted/target.td", &description)?;
    let outcome = conform::run(&outside.build()?, "planted", Platform::named("riscv64")?, &["--only=target.td:"])?;
    let said = &outcome.stderr;
    let place =
        |text: &str| format!("target.td:{}", 1 + description.lines().take_while(|it| !it.contains(text)).count());
    let mut messages: Vec<_> = said.split("error: ").skip(1).collect();
    // Takes the message that starts with a line of the description.
    let mut expect = |line: &str, head: &str, parts: &[&str]| {
        let head = format!("{}: {head}", place(line));
        let found = messages.iter().position(|it| it.starts_with(&head) && parts.iter().all(|part| it.contains(part)));
        found.map(|index| messages.remove(index)).with_context(|| format!("no `{head}` with {parts:?} in\n{said}"))
    };
    for (name, .., shown) in PLANTED {
        let head = format!("meaning of `{name}` is not what the processor does\n");
        expect(&format!("def {name} "), &head, &["  inputs: ", "expected: ", shown])?;
    }
    let bits = "    text: wfi\nexpected: 73 00 50 10\n  actual: 73 00 70 10\n";
    expect("\"wfi\"", "instruction", &[bits, &format!(" made of: {}: defvar `waiting`", place("defvar waiting"))])?;
    expect("Pseudo", "instruction", &["is not what the assembler makes\n    text: not "])?;
    expect("defvar product", "defvar `product` is in 2 instructions that", &["meaning of `BY_DEFVAR`\n"])?;
    expect("def flipped", "`flipped` is in 2 instructions that", &["meaning of `BY_TRANSFORM`\n"])?;
    expect("BY_COPY", "meaning of `BY_COPY`", &[&format!(" made of: {}: `Subtracts`", place("def Subtracts"))])?;
    let looped = expect("LOOPED", "meaning of `LOOPED_REMU`", &[": `REMU`"])?;
    ensure!(!looped.contains("`SUB`") && !looped.contains("`REM`"), "other turns of the loop are blamed\n{looped}");
    ensure!(outcome.status.code() == Some(1) && messages.is_empty(), "{said}");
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
    let check = |platform| move || conform::check(&common::compiler(), platform);
    let built_in = common::platforms()?.into_iter().map(|platform| trial(platform.name, check(platform)));
    let faulty = [trial("faults", finds_faults), trial("unsound_records", refuses_unsound_records)];
    trials::run(built_in.chain(faulty).chain([trial("own_tools", needs_no_outside_tools)]).collect())
}
