//! Patterns are well typed, use their operands, and each can win.

use super::{added, edited};
use expect_test::expect;

#[test]
fn type_conflict_between_operands() {
    added(
        "def : Pat<(add i8:$a, i32:$b), (ADD $a, $b)>;",
        expect![[r#"
        error: type conflict: `$a` is i8, but `$b` is i32
         --> target.td:2:27
          |
        2 | def : Pat<(add i8:$a, i32:$b), (ADD $a, $b)>;
          |                           ^^
    "#]],
    );
}

#[test]
fn type_conflict_with_an_instruction() {
    added(
        "def : Pat<(fneg f32:$x), (SUB $x, $x)>;",
        expect![[r#"
        error: type conflict: `$x` is f32, but `$b` of `SUB` is i1, i8, i16 or i32
         --> target.td:2:21
          |
        2 | def : Pat<(fneg f32:$x), (SUB $x, $x)>;
          |                     ^^
    "#]],
    );
}

#[test]
fn type_conflict_in_a_conversion() {
    added(
        "def : Pat<(i8 (zext i32:$a)), (seq $a)>;",
        expect![[r#"
        error: type conflict: `zext` cannot go from i32 to i8
         --> target.td:2:16
          |
        2 | def : Pat<(i8 (zext i32:$a)), (seq $a)>;
          |                ^^^^
    "#]],
    );
}

#[test]
fn type_conflict_in_an_expansion() {
    added(
        "def : Expand<(abs i32:$a), (add $a, (i8 (trunc $a)))>;",
        expect![[r#"
        error: type conflict: a value in this expansion is both i32 and i8
         --> target.td:2:28
          |
        2 | def : Expand<(abs i32:$a), (add $a, (i8 (trunc $a)))>;
          |                            ^^^^^^^^^^^^^^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn value_from_another_class() {
    added(
        "def : Pat<(f32 (bitcast i32:$a)), (seq $a)>;",
        expect![[r#"
        error: a value that is i32 cannot serve as f32 without an instruction
         --> target.td:2:7
          |
        2 | def : Pat<(f32 (bitcast i32:$a)), (seq $a)>;
          |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn unbound_operand() {
    added(
        "def : Pat<(mul i32:$left, $right), (ADD $left, $rihgt)>;",
        expect![[r#"
        error: `$rihgt` is not bound by the pattern
         --> target.td:2:48
          |
        2 | def : Pat<(mul i32:$left, $right), (ADD $left, $rihgt)>;
          |                                                ^^^^^^
          |
          = help: did you mean `$right`?
    "#]],
    );
}

#[test]
fn unused_operand() {
    added(
        "def : Pat<(mul i32:$ab, $a), (ADD $ab, $ab)>;",
        expect![[r#"
        error: `$a` is matched, but never used
         --> target.td:2:25
          |
        2 | def : Pat<(mul i32:$ab, $a), (ADD $ab, $ab)>;
          |                         ^^
          |
          = help: leave its name out, if that is meant
    "#]],
    );
}

#[test]
fn operands_of_an_operation() {
    added(
        "def : Pat<(mul i32:$a), (ADD $a, $a)>;",
        expect![[r#"
        error: `mul` takes 2 operands, not 1
         --> target.td:2:12
          |
        2 | def : Pat<(mul i32:$a), (ADD $a, $a)>;
          |            ^^^
    "#]],
    );
}

#[test]
fn operands_of_an_instruction() {
    added(
        "def : Pat<(mul i32:$a, $b), (ADD $a, $b, $b)>;",
        expect![[r#"
        error: `ADD` takes `$b`, `$c` in a pattern
         --> target.td:2:30
          |
        2 | def : Pat<(mul i32:$a, $b), (ADD $a, $b, $b)>;
          |                              ^^^
    "#]],
    );
}

#[test]
fn register_for_an_immediate() {
    added(
        "def : Pat<(mul i32:$a, $b), (ADDI $a, $b)>;",
        expect![[r#"
        error: `$b` is the wrong kind of operand for `$c` of `ADDI`
         --> target.td:2:39
          |
        2 | def : Pat<(mul i32:$a, $b), (ADDI $a, $b)>;
          |                                       ^^
    "#]],
    );
}

#[test]
fn shadowed() {
    added(
        "def : Pat<(add i32:$a, SImm<8>:$b), (ADD $a, (LI $b))>;",
        expect![[r#"
        error: this pattern never wins
          --> target.td:2:7
           |
         2 | def : Pat<(add i32:$a, SImm<8>:$b), (ADD $a, (LI $b))>;
           |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
           |
        note: this one matches all that it does, and comes first
          --> toy.td:93:7
           |
        93 | def : Pat<(add i32:$a, simm16:$b), (ADDI $a, $b)>;
           |       -------------------------------------------
    "#]],
    );
}

#[test]
fn tie() {
    added(
        "def : Pat<(sub i32:$a, Imm<0, 9>:$b), (ADDI $a, (negated $b))>;
def : Pat<(sub i32:$a, Imm<9, 20>:$b), (ADDI $a, (negated $b))>;",
        expect![[r#"
            error: this pattern ties with another: some trees match both, and they are of one size and cost
             --> target.td:3:7
              |
            3 | def : Pat<(sub i32:$a, Imm<9, 20>:$b), (ADDI $a, (negated $b))>;
              |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
              |
              = help: give one of them a `Priority`
              = note: made of: toy.td:15: `negated`
            note: this is the other
             --> target.td:2:7
              |
            2 | def : Pat<(sub i32:$a, Imm<0, 9>:$b), (ADDI $a, (negated $b))>;
              |       --------------------------------------------------------
        "#]],
    );
}

#[test]
fn tie_within_an_operand() {
    added(
        "def : Pat<(sub i32:$a, (shl $b, 1)), (SUB $a, (ADD $b, $b))>;
def : Pat<(sub i32:$a, (shl $b, 1)), (SUB (SUB $a, $b), $b)>;",
        expect![[r#"
    error: this pattern ties with another: some trees match both, and they are of one size and cost
     --> target.td:3:7
      |
    3 | def : Pat<(sub i32:$a, (shl $b, 1)), (SUB (SUB $a, $b), $b)>;
      |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      |
      = help: give one of them a `Priority`
    note: this is the other
     --> target.td:2:7
      |
    2 | def : Pat<(sub i32:$a, (shl $b, 1)), (SUB $a, (ADD $b, $b))>;
      |       ------------------------------------------------------
"#]],
    );
}

#[test]
fn immediate_wider_than_its_field() {
    added(
        "def : Pat<(or i32:$a, UImm<16>:$b), (ADDI $a, $b)>;",
        expect![[r#"
        error: `$b` may be 32768, which does not fit `$c` of `ADDI`
         --> target.td:2:32
          |
        2 | def : Pat<(or i32:$a, UImm<16>:$b), (ADDI $a, $b)>;
          |                                ^^
    "#]],
    );
}

#[test]
fn immediate_that_a_transform_widens() {
    added(
        "def : Pat<(sub i32:$a, simm16:$b), (ADDI $a, (negated $b))>;",
        expect![[r#"
            error: `$b` may be -32768, and then 32768 does not fit `$c` of `ADDI`
              --> target.td:2:31
               |
             2 | def : Pat<(sub i32:$a, simm16:$b), (ADDI $a, (negated $b))>;
               |                               ^^
               |
            note: it applies this transform
              --> toy.td:15:5
               |
            15 | def negated : Transform<[{ -value }]>;
               |     -------
        "#]],
    );
}

#[test]
fn number_wider_than_its_field() {
    added(
        "def : Pat<(abs i32:$a), (ADDI $a, 40000)>;",
        expect![[r#"
        error: 40000 does not fit `$c` of `ADDI`
         --> target.td:2:35
          |
        2 | def : Pat<(abs i32:$a), (ADDI $a, 40000)>;
          |                                   ^^^^^
    "#]],
    );
}

#[test]
fn flags_read_before_they_are_set() {
    edited(
        "(seq (TEST $c), (BNZ $target))",
        "(seq (JR $c), (BNZ $target))",
        expect![[r#"
        error: `BNZ` reads the flags before this pattern sets them
           --> toy.td:105:48
            |
        105 | def : Pat<(brcond $c, $target), (seq (JR $c), (BNZ $target))>;
            |                                                ^^^
    "#]],
    );
}

#[test]
fn flags_read_by_a_macro() {
    added(
        "def SKIP : Macro<(outs), (ins), [Always<[(BZ $end), (TRAP), (label $end)]>]>;",
        expect![[r#"
        error: `BZ` reads the flags before `SKIP` sets them
         --> target.td:2:43
          |
        2 | def SKIP : Macro<(outs), (ins), [Always<[(BZ $end), (TRAP), (label $end)]>]>;
          |                                           ^^
          |
          = help: list the flags in `Uses`
    "#]],
    );
}

#[test]
fn instruction_of_a_missing_feature() {
    added(
        r#"def HasMul : Feature;
def MUL : Three<"mul", 0x50>, Requires<[HasMul]>;
def : Pat<(mul i32:$a, $b), (MUL $a, $b)>;"#,
        expect![[r#"
    error: `MUL` needs a feature that the target lacks
     --> target.td:4:30
      |
    4 | def : Pat<(mul i32:$a, $b), (MUL $a, $b)>;
      |                              ^^^
"#]],
    );
}
