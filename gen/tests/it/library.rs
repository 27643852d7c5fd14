//! What the prelude's library makes of different processors, how it gives way, and what it says where it cannot.

use crate::common::Project;
use expect_test::{Expect, expect};
use regex_lite::Regex;

const FLAGGED: &str = include_str!("../inputs/flagged.td");
const TINY: &str = include_str!("../../../src/cli/starter/target.td");
const MOXIE: &str = include_str!("../../../tests/moxie/target.td");

/// The starter's processor with 64 bits.
fn wide() -> String {
    let edits = [
        ("[i1, i8, i16, i32]", "[i1, i8, i16, i32, i64]"),
        ("Parts<i32", "Parts<i64"),
        ("UsualConventions<i32", "UsualConventions<i64"),
        ("UsualFrame<i32", "UsualFrame<i64"),
        (", 31>", ", 63>"),
        ("(shl $imm, 16)", "(sext (i32 (shl $imm, 16)))"),
        ("defm W :", "defm D : Accesses<0x43, i64>;\ndefm W :"),
        ("p:32:32", "p:64:64"),
        ("Pointer = i32", "Pointer = i64;\n  let Absolute64 = Relocation<7>"),
    ];
    edits.iter().fold(TINY.to_owned(), |text, (old, new)| edited(&text, old, new))
}

fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replace(old, new)
}

fn rust(description: &str) -> String {
    let project = Project::new(&[("target.td", description)]);
    let generated = project.generate().unwrap_or_else(|error| panic!("{}", project.relative(error)));
    assert!(generated.warnings.is_empty(), "{}", generated.warnings.join("\n"));
    generated.rust
}

/// The instructions in some generated text, each with its registers, inputs, temporaries and numbers.
fn instructions(text: &str) -> String {
    let operand = Regex::new(r"reg::(\w+)|(Input|Temp)\((\d+)\)|Int\((-?\w+)\)").unwrap();
    let show = |statement: &str| {
        let (name, rest) = statement.split_once(',').unwrap();
        let own = rest.split("])").next().unwrap();
        let operands = operand.captures_iter(own).map(|found| match found.get(2).map(|kind| kind.as_str()) {
            Some(kind) => format!(" {}{}", if kind == "Input" { "$" } else { "t" }, &found[3]),
            None => format!(" {}", found.get(1).or(found.get(4)).unwrap().as_str()),
        });
        name.to_owned() + &operands.collect::<String>()
    };
    text.split("Inst(op::").skip(1).map(show).collect::<Vec<_>>().join("; ")
}

/// Each pattern whose tree has some text.
fn patterns(rust: &str, wanted: &str) -> String {
    let module = rust.split("pub mod pattern {").nth(1).unwrap().split("\n    }\n").next().unwrap();
    let show = |item: &str| {
        let tree = item.split('`').nth(1).filter(|tree| tree.contains(wanted))?;
        Some(format!("{tree}: {}\n", instructions(item)))
    };
    module.split("/// ").filter_map(show).collect()
}

/// Each case in the text from `start` to the next `end`.
fn cases(rust: &str, start: &str, end: &str) -> String {
    let text = rust.split(start).nth(1).unwrap_or_else(|| panic!("there is no `{start}`")).split(end).next().unwrap();
    text.split("Case {").skip(1).map(|case| instructions(case) + "\n").collect()
}

fn step(rust: &str, name: &str) -> String {
    cases(rust, &format!("\n        {name}: &["), "\n        ]")
}

fn expansion(rust: &str, name: &str) -> String {
    cases(rust, &format!("name: \"{name}\""), "Instruction {")
}

fn refused(description: &str, expect: Expect) {
    let project = Project::new(&[("target.td", description)]);
    let said = project.relative(project.generate().expect_err("the description passes"));
    let is_kept = |line: &&str| line.starts_with("error") || line.contains("= help") || line.contains("-->");
    expect
        .assert_eq(&said.lines().filter(is_kept).take(3).map(|line| line.trim().to_owned() + "\n").collect::<String>());
}

#[test]
fn comparisons_are_paired_with_the_branches_that_read_their_flags() {
    expect![[r#"
        (brcond (icmp_eq i16:$a, i16:$b), block:$target): CMP $0 $1; BEQ $2
        (brcond (icmp_eq i16:$a, simm8:$b), block:$target): CMPI $0 $1; BEQ $2
        (brcond (icmp_ne i16:$a, i16:$b), block:$target): CMP $0 $1; BNEQ $2
        (brcond (icmp_ne i16:$a, simm8:$b), block:$target): CMPI $0 $1; BNEQ $2
        (brcond (icmp_slt i16:$a, i16:$b), block:$target): CMP $0 $1; BLT $2
        (brcond (icmp_slt i16:$a, simm8:$b), block:$target): CMPI $0 $1; BLT $2
        (brcond (icmp_sle i16:$a, i16:$b), block:$target): CMP $1 $0; BNLT $2
        (brcond (icmp_sgt i16:$a, i16:$b), block:$target): CMP $1 $0; BLT $2
        (brcond (icmp_sge i16:$a, i16:$b), block:$target): CMP $0 $1; BNLT $2
        (brcond (icmp_sge i16:$a, simm8:$b), block:$target): CMPI $0 $1; BNLT $2
        (brcond (icmp_ult i16:$a, i16:$b), block:$target): CMP $0 $1; BCS $2
        (brcond (icmp_ult i16:$a, simm8:$b), block:$target): CMPI $0 $1; BCS $2
        (brcond (icmp_ule i16:$a, i16:$b), block:$target): CMP $1 $0; BNCS $2
        (brcond (icmp_ugt i16:$a, i16:$b), block:$target): CMP $1 $0; BCS $2
        (brcond (icmp_uge i16:$a, i16:$b), block:$target): CMP $0 $1; BNCS $2
        (brcond (icmp_uge i16:$a, simm8:$b), block:$target): CMPI $0 $1; BNCS $2
        (brcond i1:$c, block:$target): CMPI $0 0; BNEQ $1
    "#]]
    .assert_eq(&patterns(&rust(FLAGGED), "(brcond"));
}

#[test]
fn two_address_forms_get_ties_and_copies() {
    let rust = rust(FLAGGED);
    let shown = [
        patterns(&rust, "ext i8"),
        expansion(&rust, "SIGN_EXTEND_8_TO_16_IN_PLACE"),
        expansion(&rust, "CHOOSE_SLT"),
        expansion(&rust, "LI"),
        step(&rust, "address"),
        step(&rust, "align"),
        step(&rust, "probe_down_to"),
    ];
    expect![[r#"
        (zext i8:$a): ZERO_EXTEND_8_TO_16_IN_PLACE t0 $0
        (sext i8:$a): SIGN_EXTEND_8_TO_16_IN_PLACE t0 $0

        SHLI $0 $0 8; SARI $0 $0 8

        CMP $1 $2; BNLT; MOV $0 $3

        MOVI $0 $1
        MOVHI $0 $1
        MOVHI $0 $1; ADDI $0 $0 $1

        MOV $0 $1; ADDI $0 $0 $2
        MOV R7 $1; ADDI R7 R7 $2; MOV R15 R7
        LI R7 $2; ADD R7 R7 $1; MOV R15 R7
        LI $0 $2; ADD $0 $0 $1

        ANDI $0 $0 $1
        MOV R7 $0; SHRI R7 R7 $1; MOV $0 R7; SHLI $0 $0 $1
        MOV R7 $0; SHRI R7 R7 $1; SHLI R7 R7 $1; MOV $0 R7

        J; STW $0 R15 0; ADDI R15 R15 $1; CMP $0 R15; BCS; MOV R15 $0; LDW R7 R15 0
        J; STW $0 R15 0; ADDI R15 R15 $1; CMP $0 R15; BCS; MOV R15 $0; LDW R7 R15 0
    "#]]
    .assert_eq(&shown.join("\n"));
}

#[test]
fn constants_of_64_bits_are_shifted_in() {
    let rust = rust(&wide());
    expect![[r#"
        MOVI $0 $1
        MOVHI $0 $1
        MOVHI $0 $1; ADDI $0 $0 $1
        MOVHI $0 $1; ADDI $0 $0 $1; SHLI $0 $0 2; ADDI $0 $0 $1; SHLI $0 $0 15; ADDI $0 $0 $1; SHLI $0 $0 15; ADDI $0 $0 $1

        (zext i32:$a): ZERO_EXTEND_32_TO_64 t0 $0
        (sext i32:$a): SIGN_EXTEND_32_TO_64 t0 $0
    "#]].assert_eq(&[expansion(&rust, "LI"), patterns(&rust, "ext i32")].join("\n"));
}

#[test]
fn a_truncation_extends_where_the_class_holds_the_type_so() {
    let held = "def : SignFilled<i8>;
                let Priority = 1 in def : Pat<(i8 (load Memory:$m)), (SARI (SHLI (LDB $m), 8), 8)>;";
    let rust = rust(&(FLAGGED.to_owned() + held));
    expect![[r#"
        (trunc i8|i16:$a): ANDI t0 $0 1
        (trunc i16:$a): SIGN_EXTEND_8_TO_16_IN_PLACE t0 $0
    "#]]
    .assert_eq(&patterns(&rust, "(trunc"));
}

#[test]
fn what_a_description_says_comes_first() {
    let own = "def : Pat<(i16 (sext i8:$a)), (SARI (SHLI $a, 8), 8)>;";
    let convention = "def Mine : UsualConvention<\"fastcc\", 8, i16, RegisterList<(add R4)>, Arguments,
                                                 Standard.CalleeSaved, 2>;";
    let frame = edited(
        FLAGGED,
        "alignment = 2>;\n\ndef Flagged",
        "alignment = 2> { let Return = [Always<[(JR R14)]>]; }\n\ndef Flagged",
    );
    let rust = rust(&[&frame, own, convention].join("\n"));
    assert!(!rust.contains("SIGN_EXTEND") && !rust.contains("STANDARD_FAST") && rust.contains("convention::MINE"));
    assert!(rust.contains("op::JR, &[Term::Reg(reg::R14)]") && !rust.contains("Inst(op::RET"));
    expect![[r#"
        (sext i8:$a): SHLI t0 $0 8; SARI t1 t0 8
    "#]]
    .assert_eq(&patterns(&rust, "sext i8"));
}

#[test]
fn a_makeshift_of_the_descriptions_own_is_made_and_checked() {
    let makeshift = |result| format!("{TINY}def : Makeshift<(abs i32:$a), (select (icmp_slt $a, 0), {result})>;");
    expect![[r#"
        (abs i32:$a): LI t0 0; LI t1 0; SUB t2 t1 $0; CHOOSE_SLT t3 $0 t0 t2 $0
    "#]]
    .assert_eq(&patterns(&rust(&makeshift("(sub 0, $a), $a")), "(abs"));
    refused(
        &makeshift("$a, (sub 0, $a)"),
        expect![[r#"
        error: the pattern for `(abs i32)` is wrong: its instructions give another value
        --> target.td:152:7
        = help: with `$a` = 0x12: expected 0x12, and got 0xffffffee
    "#]],
    );
    refused(
        &makeshift("(sdiv 0, $a), $a"),
        expect![[r#"
        error: no instructions do what this pattern asks for
        --> target.td:152:31
    "#]],
    );
}

#[test]
fn an_offset_beats_an_index() {
    let indexed = "def LDX : Named<(outs GPR:$rd), (ins GPR:$ra, GPR:$rb), \"\\t$rd, $ra, $rb\", ThreeRegisters<0x70>>,
                             Gives<(load (add $ra, $rb))>;
                   def : Pat<(i32 (load (add $a, $b))), (LDX $a, $b)>;";
    expect![[r#"
        (load (add i32:$a, i32:$b)): LDX t0 $0 $1
        (load (add i32:$at_b, simm16:$at_o)): LDW t0 $0 $1
    "#]]
    .assert_eq(&patterns(&rust(&(TINY.to_owned() + indexed)), "(load (add"));
}

#[test]
fn the_names_of_functions_follow_the_c_library() {
    let has = |description: &str, name: &str| rust(description).contains(&format!("\"{name}\""));
    assert!(has(TINY, "sinl") && !has(TINY, "sinf128") && has(TINY, "roundeven"));
    assert!(has(&edited(TINY, "longDouble = f128", "longDouble = f64"), "sinf128"));
    assert!(!has(&edited(TINY, "Newlib<", "Musl<"), "roundeven"));
}

#[test]
fn what_cannot_be_made_is_named() {
    refused(
        &edited(FLAGGED, "defm W : Accesses<0x41, i16>;", ""),
        expect![[r#"
        error: `Spill` of `GPR` needs an instruction that does `(store $reg, (add $base, $offset))`
        --> target.td:89:7
        = help: describe one, with its `Does`, or write the templates out in `Moves`
    "#]],
    );
    refused(
        &edited(TINY, "def BLTU :", "// ").replace("def BGEU :", "// "),
        expect![[r#"
            error: `ProbeDownTo` needs an instruction that does `(brcond (icmp_ult $limit, SP), $touch)`
            --> target.td:128:7
            = help: describe one, with its `Does`, or write the step out with `let ProbeDownTo = ...;`
        "#]],
    );
    refused(
        &edited(TINY, "(set LR, NEXT)", "(set LR, PC)"),
        expect![[r#"
        error: `CALLR` leaves another address in the link register than `NEXT`
        --> target.td:128:7
        = help: say how to return, with `let Return = [Always<[...]>];`
    "#]],
    );
    refused(
        &edited(TINY, "\"%hi($x)\", 16>", "\"%hi($x)\", 16, isRounded = 0>"),
        expect![[r#"
        error: the pattern for `symbol` is wrong: its instructions give another value
        --> target.td:120:11
        = help: with `$s` = 0xab009d26: expected 0xab009d26, and got 0xaaff9d26
    "#]],
    );
}

#[test]
fn each_mode_that_does_more_gets_the_accesses() {
    expect![[r#"
        (store i32:$b, Offset:$at): STO_L $0 $1 $2
        (store i32:$b, Absolute:$at): STA_L $0 $1
    "#]]
    .assert_eq(&patterns(&rust(MOXIE), "(store i32"));
}

fn warned(description: &str, expect: Expect) {
    let project = Project::new(&[("target.td", description)]);
    let warnings = project.generate().unwrap_or_else(|error| panic!("{}", project.relative(error))).warnings.join("\n");
    let is_kept = |line: &&str| line.starts_with("warning") || line.contains("= help");
    expect.assert_eq(&warnings.lines().filter(is_kept).map(|line| line.trim().to_owned() + "\n").collect::<String>());
}

#[test]
fn saved_registers_adjoin_the_stack_arguments() {
    warned(
        &edited(MOXIE, "let UnnamedOnStack = 1 in", ""),
        expect![[r#"
        warning: a variadic function cannot save registers below its arguments, where a call pushes its address
        = help: pass unnamed arguments on the stack: for `UsualConventions`, with `let UnnamedOnStack = 1 in`
    "#]],
    );
    let reserving = |bytes| edited(MOXIE, "UnnamedOnStack = 1", &format!("ReservedStack = {bytes}"));
    assert!(rust(&reserving(24)).contains("SaveArea::Reserved"));
    refused(
        &reserving(16),
        expect![[r#"
        error: a variadic function saves 24 bytes of registers here, which must fill it
        --> target.td:192:21
        --> tablesmith/usual.td:334:7
    "#]],
    );
}

#[test]
fn what_would_be_linked_or_run_wrongly_is_said() {
    refused(
        &format!("{MOXIE}def AGAIN : WithSymbol<LDI_L, R_MOXIE_TPOFF32>;"),
        expect![[r#"
        error: assertion failed: it has several words: say it again, with `NextHas` before the one that has the symbol
        --> target.td:243:5
    "#]],
    );
    warned(
        &edited(TINY, "let Pointer = i32;", "let Pointer = i32; let ImplicitAddends = 1;"),
        expect![[r#"
        warning: the bits of `R_TINY_HIGH` get a whole addend, which other linkers misread
        = help: leave `ImplicitAddends` at 0, for objects with `RELA`
    "#]],
    );
    let calls = edited(MOXIE, "genericCalls32>", "genericCalls32 # [HostCall<\"set_thread_pointer\", 999>]>");
    refused(
        &edited(&calls, "let ThreadRegister = R11;", ""),
        expect![[r#"
        error: this host has the call `set_thread_pointer`, but no thread pointer
        --> target.td:221:56
        = help: set its `ThreadRegister` or its `ThreadState`, or leave the call out
    "#]],
    );
}
