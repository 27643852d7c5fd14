//! Whatever the IR may hold ends in instructions.

use super::{added, changed, edited};
use expect_test::expect;

#[test]
fn one_operation() {
    edited(
        "def : Pat<(icmp_slt i32:$a, $b), (SLT $a, $b)>;",
        "",
        expect![[r#"
        error: no pattern, expansion or library call covers `icmp_slt` of i32
           --> toy.td:144:5
            |
        144 | def Toy : Target {
            |     ^^^
            |
            = help: fill in these, or set `Incomplete` for now
                    def : Pat<(i1 (icmp_slt i32:$a, i32:$b)), (...)>;  // `icmp_slt` of i32
    "#]],
    );
}

#[test]
fn several_operations() {
    edited(
        "defm H : Accesses<i16, 0x32>;",
        "",
        expect![[r#"
        error: no pattern, expansion or library call covers `load` of i16, and 1 more
           --> toy.td:144:5
            |
        144 | def Toy : Target {
            |     ^^^
            |
            = help: fill in these, or set `Incomplete` for now
                    def : Pat<(i16 (load i32:$a)), (...)>;  // `load` of i16
                    def : Pat<(store i16:$a, i32:$b), (...)>;  // `store` of i16
    "#]],
    );
}

#[test]
fn only_a_conditional_pattern() {
    edited(
        "(icmp_ult i32:$a, $b), (SLTU $a, $b)",
        "(icmp_ult i32:$a, simm16:$b), (SLTU $a, (LI $b))",
        expect![[r#"
        error: no pattern, expansion or library call covers `icmp_ult` of i32
           --> toy.td:144:5
            |
        144 | def Toy : Target {
            |     ^^^
            |
            = help: fill in these, or set `Incomplete` for now
                    def : Pat<(i1 (icmp_ult i32:$a, i32:$b)), (...)>;  // `icmp_ult` of i32
    "#]],
    );
}

#[test]
fn holes_of_an_incomplete_target_are_a_warning() {
    changed(
        &[("defm H : Accesses<i16, 0x32>;", ""), ("let Pointer = i32;", "let Pointer = i32;  let Incomplete = 1;")],
        expect![[r#"
            warning: this target is incomplete: 2 patterns are missing
               --> toy.td:148:40
                |
            148 |   let Pointer = i32;  let Incomplete = 1;
                |                                        ^
                |
                = help: next, describe an instruction for `load` of i16, with `Gives<(zext (i16 (load $address)))>`. Or fill in these
                        def : Pat<(i16 (load i32:$a)), (...)>;
                        def : Pat<(store i16:$a, i32:$b), (...)>;
        "#]],
    );
}

#[test]
fn cycle_of_expansions() {
    added(
        "def : Expand<(sdiv i32:$a, $b), (sdiv (sub $a, (srem $a, $b)), $b)>;",
        expect![[r#"
        error: this expansion is in a cycle: `sdiv` of i32, then `sdiv` of i32
         --> target.td:2:7
          |
        2 | def : Expand<(sdiv i32:$a, $b), (sdiv (sub $a, (srem $a, $b)), $b)>;
          |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = help: one of these needs a pattern
    "#]],
    );
}

#[test]
fn cycle_through_two_expansions() {
    edited(
        "def : Pat<(icmp_slt i32:$a, $b), (SLT $a, $b)>;",
        "def : Expand<(icmp_slt i32:$a, $b), (icmp_sgt $b, $a)>;",
        expect![[r#"
        error: this expansion is in a cycle: `icmp_slt` of i32, then `icmp_sgt` of i32, then `icmp_slt` of i32
          --> toy.td:94:7
           |
        94 | def : Expand<(icmp_slt i32:$a, $b), (icmp_sgt $b, $a)>;
           |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
           |
           = help: one of these needs a pattern

        error: no pattern, expansion or library call covers `icmp_slt` of i32
           --> toy.td:144:5
            |
        144 | def Toy : Target {
            |     ^^^
            |
            = help: fill in these, or set `Incomplete` for now
                    def : Pat<(i1 (icmp_slt i32:$a, i32:$b)), (...)>;  // `icmp_slt` of i32
    "#]],
    );
}

#[test]
fn constant_that_nothing_makes() {
    edited(
        "(word simm32:$c)",
        "(word simm16:$c)",
        expect![[r#"
        error: no pattern, expansion or library call covers the i32 constant -32769
           --> toy.td:144:5
            |
        144 | def Toy : Target {
            |     ^^^
            |
            = help: fill in these, or set `Incomplete` for now
                    def : Pat<(i32 imm:$c), (...)>;  // the i32 constant -32769
    "#]],
    );
}

#[test]
fn symbol_that_nothing_makes() {
    edited(
        "(iptr symbol:$s)",
        "(iptr local:$s)",
        expect![[r#"
        error: no pattern, expansion or library call covers the address of a preemptible symbol, and 1 more
           --> toy.td:144:5
            |
        144 | def Toy : Target {
            |     ^^^
            |
            = help: fill in these, or set `Incomplete` for now
                    def : Pat<(iptr preemptible:$s), (...)>;  // the address of a preemptible symbol
                    def : Pat<(iptr weak:$s), (...)>;  // the address of a weak symbol
    "#]],
    );
}

#[test]
fn offset_that_no_case_holds() {
    edited(
        "Always<[(LI $dst, $offset), (ADD $dst, $dst, $base)]>",
        "",
        expect![[r#"
            error: `Address` cannot hold 32768: no case applies
               --> toy.td:136:17
                |
            136 |   let Address = [Case<(when simm16:$offset), [(ADDI $dst, $base, $offset)]>,
                |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
                |
                = note: made of: toy.td:13: `simm16`
        "#]],
    );
}

#[test]
fn size_that_no_instruction_holds() {
    edited(
        "(LI R13, $size), (ADD R15, R15, R13)",
        "(ADDI R15, R15, $size)",
        expect![[r#"
        error: `Free` cannot hold 32768: 32768 does not fit `$c` of `ADDI`
           --> toy.td:134:14
            |
        134 |   let Free = [Always<[(ADDI R15, R15, $size), (freed $size)]>];
            |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn distance_that_no_encoding_holds() {
    added(
        r#"def HOP : Instruction<(outs), (ins near:$target), "hop $target",
    [If<(when SImm<8, 2>:$target), Concat<[Bytes<[0x50, 0, 0, 0]>, Distance]>>]>;"#,
        expect![[r#"
        error: `HOP` cannot hold `$target` = a label 131068 bytes away: no encoding applies
         --> target.td:2:5
          |
        2 | def HOP : Instruction<(outs), (ins near:$target), "hop $target",
          |     ^^^
    "#]],
    );
}

#[test]
fn distance_that_the_relocation_cuts() {
    edited(
        "Label<SImm<16, 2>>",
        "Label<SImm<20, 2>>",
        expect![[r#"
            error: `$target` of `BNZ` does not fit its bits: a label 0 bytes away is encoded as a label -2097152 bytes away is
              --> toy.td:45:37
               |
            45 |     : Instruction<(outs), (ins near:$target), name#"\t$target",
               |                                     ^^^^^^^
               |
               = note: made of: toy.td:44: class `Branch`
               = note: made of: toy.td:33: `near`
               = note: made of: toy.td:31: `Distance`
               = note: made of: toy.td:23: `R_BRANCH`
            note: in `BNZ`
              --> toy.td:78:5
               |
            78 | def BNZ : Branch<"bnz", 0x41> { let Uses = [CC]; let Inverse = "BZ"; }
               |     ---

            error: `$target` of `BZ` does not fit its bits: a label 0 bytes away is encoded as a label -2097152 bytes away is
              --> toy.td:45:37
               |
            45 |     : Instruction<(outs), (ins near:$target), name#"\t$target",
               |                                     ^^^^^^^
               |
               = note: made of: toy.td:44: class `Branch`
               = note: made of: toy.td:33: `near`
               = note: made of: toy.td:31: `Distance`
               = note: made of: toy.td:23: `R_BRANCH`
            note: in `BZ`
              --> toy.td:79:5
               |
            79 | def BZ : Branch<"bz", 0x42> { let Uses = [CC]; let Inverse = "BNZ"; }
               |     --

            error: `$target` of `JUMP` does not fit its bits: a label 0 bytes away is encoded as a label -2097152 bytes away is
              --> toy.td:45:37
               |
            45 |     : Instruction<(outs), (ins near:$target), name#"\t$target",
               |                                     ^^^^^^^
               |
               = note: made of: toy.td:44: class `Branch`
               = note: made of: toy.td:33: `near`
               = note: made of: toy.td:31: `Distance`
               = note: made of: toy.td:23: `R_BRANCH`
            note: in `JUMP`
              --> toy.td:80:5
               |
            80 | def JUMP : Branch<"jump", 0x43>;
               |     ----
        "#]],
    );
}

#[test]
fn branch_that_cannot_go_far() {
    edited(
        r#"let Inverse = "BZ"; "#,
        "",
        expect![[r#"
        error: `BNZ` has no way to branch beyond its range
           --> toy.td:105:50
            |
        105 | def : Pat<(brcond $c, $target), (seq (TEST $c), (BNZ $target))>;
            |                                                  ^^^
            |
            = help: give it an `Inverse` or an `Expansion`
    "#]],
    );
}
