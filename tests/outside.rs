//! A crate from `tablesmith new` gets targets by folders, and follows each edit of their files.

use std::fs;
use std::path::Path;

use xtask::outside::OutsideCrate;
use xtask::suites::conform;
use xtask::{CommandExt, Compiler, Outcome, Platform, Result, root};

const FUNCTIONS: &str = "define i32 @sum(i32 %a, i32 %b) {\n  %sum = add i32 %a, %b\n  ret i32 %sum\n}\n";
const AND_NOT: &str =
    "define i64 @clear(i64 %a, i64 %b) {\n  %not = xor i64 %b, -1\n  %rest = and i64 %a, %not\n  ret i64 %rest\n}\n";

const INSTRUCTION: &str = "def ANDN : Arithmetic<0b0100000, 0b111, OP>;\n";
const PATTERN: &str = "def : Pat<(and i64:$a, (xor $b, -1)), (ANDN $a, $b)>;\n";

fn assembly(compiler: &Compiler, target: &str, ir: &str) -> Result<Outcome> {
    let file = xtask::cache::write("subject.ll", ir)?;
    compiler.command().args(["compile", "--verify", "-o", "-", "--target", target]).arg(file).outcome()
}

fn target_names(compiler: &Compiler) -> Result<Vec<String>> {
    let listing = compiler.command().arg("targets").stdout_text()?;
    Ok(listing.lines().filter_map(|line| Some(line.split_whitespace().next()?.to_owned())).collect())
}

/// One test, since each step builds on the one before.
#[test]
fn targets_are_added_edited_and_broken() -> Result<()> {
    let built_in = Compiler::at(env!("CARGO_BIN_EXE_tablesmith"));
    let mine = OutsideCrate::scaffold(&built_in, &Path::new(env!("CARGO_TARGET_TMPDIR")).join("mine"))?;
    starts_small(&mine)?;
    says_what_is_missing(&mine)?;
    gains_targets(&mine, &built_in)?;
    follows_edits(&mine)?;
    locates_errors(&mine)
}

fn starts_small(mine: &OutsideCrate) -> Result<()> {
    let lines = |name| fs::read_to_string(mine.folder.join(name)).map(|text| text.lines().count());
    assert_eq!((lines("build.rs")?, lines("src/main.rs")?), (3, 1));
    let warnings = mine.try_build()?.stderr;
    assert!(!warnings.contains("warning"), "{warnings}");

    let compiler = mine.build()?;
    assert_eq!(target_names(&compiler)?, ["mine"]);
    assert!(compiler.command().arg("--help").stdout_text()?.contains("mine compile --target mine hello.ll"));
    assert!(assembly(&compiler, "mine", FUNCTIONS)?.success()?.contains("\tadd\tr0, r0, r1\n"));
    let mut cc = compiler.command();
    cc.current_dir(&mine.folder).env("TABLESMITH_RUNTIMES", mine.folder.join("runtimes"));
    cc.args(["cc", "-O2", "hello.c", "-o", "hello"]).run()?;
    let printed = compiler.command().arg("sim").arg(mine.folder.join("hello")).stdout_text()?;
    assert_eq!(printed, "20! = 2432902008176640000\n");
    Ok(())
}

fn says_what_is_missing(mine: &OutsideCrate) -> Result<()> {
    let whole = fs::read_to_string(mine.folder.join("target-defs/mine/target.td"))?;
    let lacking = whole.replace("defm XOR :", "// ").replace("  let Pointer", "  let Incomplete = 1;\n  let Pointer");
    mine.write("target-defs/mine/target.td", &lacking)?;
    let warnings = mine.try_build()?.stderr;
    assert!(
        warnings.contains("next, describe an instruction for `xor` of i32, with `Gives<(xor $a, $b)>`"),
        "{warnings}"
    );
    let refusal = assembly(&mine.build()?, "mine", &FUNCTIONS.replace("add", "xor"))?.stderr;
    assert!(refusal.contains("`xor` on `i32` is a hole") && refusal.contains("subject.ll:2:3"), "{refusal}");
    Ok(())
}

/// A copy of a built-in folder, and a description that includes a built-in one.
fn gains_targets(mine: &OutsideCrate, built_in: &Compiler) -> Result<()> {
    mine.copy_description(&root().join("target-defs/riscv64"), "copied")?;
    mine.write("target-defs/extended/target.td", "include \"riscv64/target.td\"\ninclude \"extra.td\"\n")?;
    mine.write("target-defs/extended/extra.td", INSTRUCTION)?;
    let compiler = mine.build()?;
    assert_eq!(target_names(&compiler)?, ["copied", "extended", "mine"]);
    let expected = assembly(built_in, "riscv64", AND_NOT)?.success()?;
    for target in ["copied", "extended"] {
        assert_eq!(assembly(&compiler, target, AND_NOT)?.success()?, expected);
    }
    Ok(())
}

/// One edit is an improvement, and the other a fault that only running can show.
fn follows_edits(mine: &OutsideCrate) -> Result<()> {
    mine.write("target-defs/extended/extra.td", &[INSTRUCTION, PATTERN].concat())?;
    // With a meaning for `ORI`, the build would find the fault.
    let instructions = fs::read_to_string(mine.folder.join("target-defs/copied/instructions.td"))?;
    mine.write("target-defs/copied/instructions.td", &instructions.replace(", OnImmediate<or>;", ";"))?;
    let patterns = fs::read_to_string(mine.folder.join("target-defs/copied/patterns.td"))?;
    let wrong = "def : Pat<(sub 1234, i64:$a), (ORI $a, -1234)>;
        def minus : Transform<[{ -value }]>;
        def : Pat<(sub Imm<5, 9>:$b, i64:$a), (ORI $a, (minus $b))>;
        // This one is right, and so clears `ORI` itself.
        def : Pat<(sub (or i64:$a, simm12:$b), $c), (SUB (ORI $a, $b), $c)>;\n";
    mine.write("target-defs/copied/patterns.td", &[wrong, &patterns].concat())?;
    let compiler = mine.build()?;
    assert!(assembly(&compiler, "extended", AND_NOT)?.success()?.contains("\tandn\ta0, a0, a1\n"));

    let outcome = conform::run(&compiler, "copied", Platform::named("riscv64")?, &["--only=pattern (sub"])?;
    let parts = ["error: patterns.td:1: pattern (sub 1234, i64) fails", "  inputs: i64 0x", "expected: ", "  actual: "];
    assert!(parts.iter().all(|part| outcome.stderr.contains(part)), "{}", outcome.stderr);
    assert!(outcome.stderr.contains("\n made of: patterns.td:2: `minus`"), "{}", outcome.stderr);
    assert_eq!(outcome.status.code(), Some(1));
    Ok(())
}

fn locates_errors(mine: &OutsideCrate) -> Result<()> {
    let broken = PATTERN.replace("ANDN", "ANDM");
    mine.write("target-defs/extended/extra.td", &[INSTRUCTION, &broken].concat())?;
    let outcome = mine.try_build()?;
    let is_located = outcome.stderr.contains("extended/extra.td:2:40") && outcome.stderr.contains(broken.trim_end());
    assert!(!outcome.status.success() && is_located, "{}", outcome.stderr);
    Ok(())
}
