//! What disagrees with the instructions' meanings, and meanings that are ill-formed, in the tutorial's target.

use crate::common::Project;
use expect_test::{Expect, expect};
use std::path::Path;

/// What is said of the target with one text replaced in one file.
fn said_of(file: &str, old: &str, new: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/rv32/target-defs/riscv32");
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let text = std::fs::read_to_string(entry.path()).unwrap();
        assert!(name != file || text.matches(old).count() == 1, "{old}");
        files.push((name.clone(), if name == file { text.replace(old, new) } else { text }));
    }
    files.sort_by_key(|file| file.0 != "target.td");
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let project = Project::new(&files);
    project.relative(project.generate().expect_err("the description passes").to_string())
}

fn edited(file: &str, old: &str, new: &str, expect: Expect) {
    let said = said_of(file, old, new);
    // One fault in a meaning shows in each pattern that uses it, and the lines round it move with the tutorial.
    let first = said.split("\n\n").next().unwrap();
    let is_kept = |line: &&str| line.starts_with("error") || line.contains("= help") || line.contains("-->");
    let without_line = |line: &str| line.split(".td:").next().unwrap().trim().to_owned() + "\n";
    expect.assert_eq(&first.lines().filter(is_kept).take(3).map(without_line).collect::<String>());
}

fn added(text: &str, expect: Expect) {
    edited("target.td", "def RV32 :", &format!("{text}\ndef RV32 :"), expect);
}

/// An instruction with a result, a register and a byte.
fn doing(effects: &str, expect: Expect) {
    added(
        &format!(
            "def NEW : Immediate<SImm<8>, IType<0b001>>, Doing<[{effects}]> {{ let Decodes = 0; let AliasOf = SLLI; }}"
        ),
        expect,
    );
}

#[test]
fn operands_the_wrong_way_round() {
    added(
        "def : Pat<(sub (shl i32:$a, 27), i32:$b), (SUB $b, (SLLI $a, 27))>;",
        expect![[r#"
        error: the pattern for `(sub (shl i32, 27), i32)` is wrong: its instructions give another value
        --> target
        = help: with `$a` = 0x12, `$b` = 0x11: expected 0x8fffffef, and got 0x70000011
    "#]],
    );
}

#[test]
fn dirty_bits_above_a_narrow_value() {
    added(
        "def : Pat<(lshr i8:$a, 1), (SRLI $a, 1)>;",
        expect![[r#"
        error: the pattern for `(lshr i8, 1)` is wrong: its instructions give another value
        --> target
        = help: with `$a` = 0x2, the bits above `$a` = 0x1: expected 0x1, and got 0x81
    "#]],
    );
}

#[test]
fn truth_that_is_not_zero_or_one() {
    added(
        "def : Pat<(i1 (trunc i8:$a)), (ANDI $a, 3)>;",
        expect![[r#"
            error: the pattern for `(i1 (trunc i8))` is wrong: it leaves other bits above its i1 than the class holds
            --> target
            = help: with `$a` = 0x2: expected 0x0, and got 0x2
        "#]],
    );
}

#[test]
fn transform_that_does_not_round() {
    edited(
        "core.td",
        "defm LI : ConstantsFromParts<i32, LUI, ADDI>;",
        "def high : Transform<[{ value >> 12 & 0xfffff }]>;
         def LI : Macro<(outs GPR:$rd), (ins SImm<32>:$imm),
                        [Always<[(LUI $rd, (high $imm)), (ADDI $rd, $rd, (SomeBits<0, 12, 1> $imm))]>]>;
         def : Pat<(TypeSet<[i1, i8, i16, i32]> SImm<32>:$c), (LI $c)>;",
        expect![[r#"
            error: the pattern for `(i16 SImm)` is wrong: its instructions give another value
            --> core
            = help: with `$c` = 0xfff1: expected 0xfff1, and got 0xeff1
        "#]],
    );
}

#[test]
fn relocation_that_does_not_round() {
    edited(
        "memory.td",
        "UpperPart<26, \"%hi($x)\", 12>",
        "UpperPart<26, \"%hi($x)\", 12, isRounded = 0>",
        expect![[r#"
        error: the pattern for `symbol` is wrong: its instructions give another value
        --> memory
        = help: with `$s` = 0xab009d26: expected 0xab009d26, and got 0xab008d26
    "#]],
    );
}

#[test]
fn access_that_is_too_wide() {
    added(
        "def : Pat<(store i16:$a, Memory:$m), (SW $a, $m)>;",
        expect![[r#"
            error: the pattern for `(store i16, Memory)` is wrong: it writes 4 bytes at an address where it may not
            --> target
        "#]],
    );
}

#[test]
fn branch_on_another_test() {
    added(
        "def : Pat<(brcond (icmp_ult i32:$a, $b), $target), (BLT $a, $b, $target)>;",
        expect![[r#"
            error: the pattern for `(brcond (icmp_ult i32, i32), block)` is wrong: it decides otherwise whether to jump
            --> target
            = help: with `$a` = 0x7fffffff, `$b` = 0x80000000: expected 0x1, and got 0x0
        "#]],
    );
}

#[test]
fn macro_that_branches_the_wrong_way() {
    added(
        "def SELECT : Macro<(outs GPR:$rd), (ins GPR:$test, GPR:$yes, GPR:$no),
                            [Always<[(BNE $test, ZERO, $done), (ADDI $rd, $yes, 0), (label $done)]>]> {
           let Constraints = \"$rd = $no\";
         }
         def : Pat<(select $c, i1:$yes, $no), (SELECT $c, $yes, $no)>;",
        expect![[r#"
            error: the pattern for `(select i1, i1, i1)` is wrong: its instructions give another value
            --> target
            = help: with `$c` = 0x0, `$yes` = 0x1, `$no` = 0x0: expected 0x0, and got 0x1
        "#]],
    );
}

#[test]
fn form_that_makes_another_address() {
    added(
        "def Backward : BaseAndOffset<GPR, simm12, \"$offset($base)\"> {
           let Forms = [Form<(sub $b, simm12:$o), (parts $b, $o)>];
         }",
        expect![[r#"
            error: the form `(sub i32, (i32 simm12))` of `Backward` is wrong: its parts make another address
            --> target
            = help: with `$b` = 0x12, `$o` = 0x400: expected 0xfffffc12, and got 0x412
        "#]],
    );
}

#[test]
fn false_upper_bits() {
    edited(
        "memory.td",
        "(sext (i16 (load $at)))>;",
        "(sext (i16 (load $at)))> { let Upper = SignAbove<15>; }",
        expect![[r#"
            error: `Upper` of `LH` is wrong: its result is another
            --> memory
            = help: with the memory = 0x8000: expected 0x0, and got 0xffff8000
        "#]],
    );
}

#[test]
fn false_inverse() {
    added(
        r#"def BA : Branch<0b010, icmp_ugt> { let Inverse = "BB"; } def BB : Branch<0b011, icmp_ult>;"#,
        expect![[r#"
            error: `Inverse` of `BA` is wrong: both branches are taken, or neither is
            --> target
            = help: with `$rs1` = 0x12, `$rs2` = 0x12
        "#]],
    );
}

#[test]
fn false_commutation() {
    added(
        "def LESS : Arithmetic<0b0000010, 0b000>, Gives<(sub $rs1, $rs2)> { let Constraints = \"$rd = $rs1\"; let Commutable = 1; }",
        expect![[r#"
            error: `Commutable` of `LESS` is wrong: it does something else with its inputs swapped
            --> target
            = help: with `$rs1` = 0x12, `$rs2` = 0x11: expected 0x1, and got 0xffffffff
        "#]],
    );
}

#[test]
fn reload_that_loses_bits() {
    edited(
        "abi.td",
        "UsualMoves<GPR>;",
        "UsualMoves<GPR> { let Reload = [(set $reg, (sext (i16 (load (add $base, $offset)))))]; }",
        expect![[r#"
            error: the spill and reload of `GPR` is wrong: it changes the value
            --> abi
            = help: with the value = 0x31b7b0de: expected 0x31b7b0de, and got 0xffffb0de
        "#]],
    );
}

#[test]
fn expansion_that_gives_another_value() {
    added(
        "def : Expand<(abs i32:$a), (umax $a, (sub 0, $a))>;",
        expect![[r#"
        error: the expansion of `abs` to i32 is wrong: it gives another value
        --> target
        = help: with operand 1 = 0x12: expected 0x12, and got 0xffffffee
    "#]],
    );
}

#[test]
fn shift_that_says_nothing_of_large_counts() {
    added(
        "def NEW : Arithmetic<0b0100000, 0b001>, Gives<(shl $rs1, $rs2)>; def : Pat<(shl i8:$a, $b), (NEW $a, $b)>;",
        expect![[r#"
            error: the pattern for `(shl i8, i8)` is wrong: its instructions give another value
            --> target
            = help: with `$a` = 0x2, `$b` = 0x1, the bits above `$a` = 0xffffff, the bits above `$b` = 0xa, some bits that are left open: expected 0x4, and got 0x2d
        "#]],
    );
}

#[test]
fn value_that_does_not_fill_its_place() {
    doing(
        "(set $rd, (i16 (add $rs1, $imm)))",
        expect![[r#"
        error: this value has 16 bits, and its place has 32
        --> target
        = help: say what becomes of the others, with `zext`, `sext`, `trunc` or `join`
    "#]],
    );
}

#[test]
fn conflicting_types() {
    doing(
        "(set $rd, (zext (add (i8 $rs1), (i16 $imm))))",
        expect![[r#"
        error: type conflict: this is i16, where i8 must stand
        --> target
    "#]],
    );
}

#[test]
fn unknown_operand() {
    doing(
        "(set $rd, $rs2)",
        expect![[r#"
        error: `NEW` has no operand `$rs2`
        --> target
        = help: there are `$rd`, `$rs1`, `$imm`
    "#]],
    );
}

#[test]
fn input_that_is_written() {
    doing(
        "(set $rd, 0), (set $rs1, 0)",
        expect![[r#"
        error: only a result, a register, a `State` or `PC` can be set
        --> target
    "#]],
    );
}

#[test]
fn result_that_is_not_written() {
    doing(
        "(trap)",
        expect![[r#"
        error: `Does` never sets the result `$rd`
        --> target
    "#]],
    );
}

#[test]
fn operation_without_a_meaning() {
    doing(
        "(set $rd, (sin $rs1))",
        expect![[r#"
        error: `sin` has no meaning from i32 to i32
        --> target
    "#]],
    );
}

#[test]
fn slice_beyond_its_operand() {
    doing(
        "(set $rd, (slice $rs1, 1, 32))",
        expect![[r#"
        error: `slice` cannot take these operands
        --> target
    "#]],
    );
}

#[test]
fn trap_at_an_aligned_address() {
    added(
        "def NEW : Instruction<(outs GPR:$rd), (ins GPR:$rs1, SImm<8>:$imm), \"new $rd, $rs1, $imm\", [IType<0b001>]>,
           Doing<[(set $rd, (load $rs1)), (when (icmp_ne (and $rs1, $imm), 0), (trap))]> {
           let Decodes = 0;
           let AliasOf = SLLI;
         }
         def : Pat<(add (i32 (load i32:$a)), 3), (ADDI (NEW $a, 3), 3)>;
         def : Pat<(add (i32 (load i32:$a)), 7), (ADDI (NEW $a, 7), 7)>;",
        expect![[r#"
            error: the pattern for `(add (i32 (load i32)), 7)` is wrong: it traps
            --> target
            = help: with `$a` = 0xbefa2094
        "#]],
    );
}

#[test]
fn members_with_more_bits_than_a_spill() {
    added(
        "def Odd : RegisterClass<[], (add X5)> { let Size = 4; let MemberBits = 33; }",
        expect![[r#"
        error: `MemberBits` is 33, and must be from 1 to 32
        --> target
    "#]],
    );
}

#[test]
fn write_that_clears_the_register_around_it() {
    added(
        "def Wide : Register<\"wide\", parts = [X3]> { let ExceedsParts = 1; let ClearedByPart = 1; }
         def Wides : RegisterClass<[], (add Wide)> { let Size = 8; }
         def NEW : Immediate<SImm<8>, IType<0b001>>, Gives<(slice Wide, 32, 32)> {
           let Decodes = 0;
           let AliasOf = SLLI;
         }
         def ABOVE : Macro<(outs GPR:$rd), (ins GPR:$rs1), [Always<[(ADDI X3, $rs1, 0), (NEW $rd, $rs1, 0)]>]>;
         def : Pat<(or i32:$a, -1), (ABOVE $a)>;",
        expect![[r#"
            error: the pattern for `(or i32, -1)` is wrong: its instructions give another value
            --> target
            = help: expected 0xffffffff, and got 0x0
        "#]],
    );
}

#[test]
fn clearing_without_a_part() {
    added(
        "def Wide : Register<\"wide\"> { let ClearedByPart = 1; }",
        expect![[r#"
        error: this needs a register of up to 128 bits with one narrower part
        --> target
    "#]],
    );
}

#[test]
fn address_of_another_width() {
    added(
        "def Table : State<16> { let AddressOf = \"table\"; }",
        expect![[r#"
        error: an address has 32 bits
        --> target
    "#]],
    );
}

#[test]
fn a_wrong_pattern_is_named_beside_other_faults() {
    let patterns = "def : Pat<(or i32:$a, -1), (ADDI $a, 0)>;
                    def : Pat<(and i32:$a, 0), (ANDI $a, 0)>;
                    def : Pat<(and i32:$a, 0), (ADDI $a, 1)>;
                    def RV32 :";
    let said = said_of("target.td", "def RV32 :", patterns);
    let errors: Vec<_> = said.lines().filter(|line| line.starts_with("error")).collect();
    expect![[r#"
        error: this pattern ties with another: some trees match both, and they are of one size and cost
        error: the pattern for `(or i32, -1)` is wrong: its instructions give another value"#]]
    .assert_eq(&errors.join("\n"));
}

#[test]
fn fault_in_a_defvar_of_a_meaning() {
    let wrong = "defvar other = (add $rs2, 1);
        def SLTU : Arithmetic<0b0000000, 0b011>, Gives<(icmp_ult $rs1, other)>;
        def : Pat<(icmp_ugt i32:$a, $b), (SLTU $b, $a)>;";
    let said =
        said_of("arithmetic.td", "def SLTU  : Arithmetic<0b0000000, 0b011>, Gives<(icmp_ult $rs1, $rs2)>;", wrong);
    let has_note = |start, end| said.lines().any(|line| line.trim().starts_with(start) && line.ends_with(end));
    assert!(has_note("= note: it runs the instructions at arithmetic.td:", ""), "{said}");
    assert!(has_note("= note: made of: arithmetic.td:", "defvar `other`"), "{said}");
}

#[test]
fn image_that_starts_within_a_page() {
    let said = said_of("target.td", "def RV32 :", "def : Linking { let ImageBase = 0x10400; }\ndef RV32 :");
    assert!(said.starts_with("error: `ImageBase` must be a multiple of `PageSize`"), "{said}");
}
