//! Every operand reaches the bits, and the bits tell instructions apart.

use super::{added, edited};
use expect_test::expect;

#[test]
fn unset_bits() {
    added(
        r#"class Half<bits<8> opcode> : Word { bits<16> Inst; let Inst{7...0} = opcode; }
def HALT : Instruction<(outs), (ins), "halt", [Half<0x50>]>;"#,
        expect![[r#"
    error: bit 8 of this `Half` is not set
     --> target.td:2:70
      |
    2 | class Half<bits<8> opcode> : Word { bits<16> Inst; let Inst{7...0} = opcode; }
      |                                                                      ^^^^^^
      |
    note: in this record
     --> target.td:3:48
      |
    3 | def HALT : Instruction<(outs), (ins), "halt", [Half<0x50>]>;
      |                                                ----------
"#]],
    );
}

#[test]
fn word_of_no_whole_bytes() {
    added(
        "def Odd : Word { bits<12> Inst = 0; }",
        expect![[r#"
        error: a word is `bits` of up to eight whole bytes
         --> target.td:2:34
          |
        2 | def Odd : Word { bits<12> Inst = 0; }
          |                                  ^
    "#]],
    );
}

#[test]
fn field_without_an_operand() {
    added(
        r#"def NEG : Instruction<(outs GPR:$a), (ins GPR:$b), "neg $a, $b", [Fields<0x50>]>;"#,
        expect![[r#"
        error: `NEG` has no operand `$c`
         --> target.td:2:66
          |
        2 | def NEG : Instruction<(outs GPR:$a), (ins GPR:$b), "neg $a, $b", [Fields<0x50>]>;
          |                                                                  ^^^^^^^^^^^^^^
          |
          = help: there are `$a`, `$b`
    "#]],
    );
}

#[test]
fn operand_that_reaches_no_bit() {
    added(
        r#"def NEG : Instruction<(outs GPR:$a), (ins GPR:$source), "neg $a, $source",
    [Using<0x50, (derive 0:$b, 0:$c)>]>;"#,
        expect![[r#"
            error: `$source` of `NEG` reaches no bit
             --> target.td:2:47
              |
            2 | def NEG : Instruction<(outs GPR:$a), (ins GPR:$source), "neg $a, $source",
              |                                               ^^^^^^^
              |
              = note: made of: toy.td:29: class `Using`
              = note: made of: toy.td:25: class `Fields`
        "#]],
    );
}

#[test]
fn immediate_that_does_not_fit() {
    edited(
        "(ins GPR:$b, simm16:$c)",
        "(ins GPR:$b, SImm<17>:$c)",
        expect![[r#"
            error: `$c` of `ADDI` does not fit its bits: 0 is encoded as -65536 is
              --> toy.td:57:61
               |
            57 | def ADDI : Instruction<(outs GPR:$a), (ins GPR:$b, SImm<17>:$c), "addi\t$a, $b, $c", [Fields<0x20>]>;
               |                                                             ^^
               |
               = note: made of: toy.td:25: class `Fields`
        "#]],
    );
}

#[test]
fn register_that_does_not_fit() {
    added(
        r#"def Short : Word { bits<3> a; bits<8> Inst = {0b11111, a}; }
def PUSH : Instruction<(outs), (ins GPR:$a), "push $a", [Short]>;"#,
        expect![[r#"
            error: `$a` of `PUSH` does not fit its bits: R8 is encoded as R0 is
             --> target.td:3:41
              |
            3 | def PUSH : Instruction<(outs), (ins GPR:$a), "push $a", [Short]>;
              |                                         ^^
              |
              = note: made of: target.td:2: `Short`
        "#]],
    );
}

#[test]
fn opcode_that_does_not_fit() {
    added(
        r#"def MUL : Three<"mul", 0x100>;"#,
        expect![[r#"
        error: 256 does not fit a `bits<8>`
          --> toy.td:27:19
           |
        27 |   bits<32> Inst = {c, b, a, opcode};
           |                   ^^^^^^^^^^^^^^^^^
           |
        note: in this record
          --> toy.td:36:78
           |
        36 |     : Instruction<(outs GPR:$a), (ins GPR:$b, GPR:$c), name#"\t$a, $b, $c", [Fields<opcode>]>;
           |                                                                              --------------
        note: in `MUL`
          --> target.td:2:5
           |
         2 | def MUL : Three<"mul", 0x100>;
           |     ---
        note: included from target.td:1
    "#]],
    );
}

#[test]
fn symbol_without_a_fixup() {
    edited(
        "Wide<R_ABS32>",
        "Bytes<[0, 0, 0, 0]>",
        expect![[r#"
        error: `LA` cannot hold `$a` = R14, `$symbol` = a symbol: no fixup takes the symbol
          --> toy.td:60:5
           |
        60 | def LA : Instruction<(outs GPR:$a), (ins symbol:$symbol), "la\t$a, $symbol",
           |     ^^
    "#]],
    );
}

#[test]
fn same_bits() {
    added(
        r#"def MUL : Three<"mul", 0x10>;"#,
        expect![[r#"
            error: `MUL` has the same bits as `ADD`
              --> target.td:2:5
               |
             2 | def MUL : Three<"mul", 0x10>;
               |     ^^^
               |
               = help: if that is meant, write `let AliasOf = ADD;`
               = note: made of: toy.td:35: class `Three`
               = note: made of: toy.td:51: defvar `name`
               = note: made of: toy.td:50: defvar `op`
               = note: made of: toy.td:48: defvar `arithmetic`
               = note: made of: toy.td:25: class `Fields`
            note: this is the other
              --> toy.td:52:7
               |
            52 |   def name : Three<!cast<string>(op), !add(0x10, i)>;
               |       ----
            note: made by this `foreach`, for `0`
              --> toy.td:49:9
               |
            49 | foreach i = !range(arithmetic) in {
               |         -
        "#]],
    );
}

#[test]
fn only_the_undeclared_alias() {
    added(
        r#"def PLUS : Three<"plus", 0x10> { let AliasOf = ADD; }
def MINUS : Three<"minus", 0x11>;"#,
        expect![[r#"
            error: `MINUS` has the same bits as `SUB`
              --> target.td:3:5
               |
             3 | def MINUS : Three<"minus", 0x11>;
               |     ^^^^^
               |
               = help: if that is meant, write `let AliasOf = SUB;`
               = note: made of: toy.td:35: class `Three`
               = note: made of: toy.td:51: defvar `name`
               = note: made of: toy.td:50: defvar `op`
               = note: made of: toy.td:48: defvar `arithmetic`
               = note: made of: toy.td:25: class `Fields`
            note: this is the other
              --> toy.td:52:7
               |
            52 |   def name : Three<!cast<string>(op), !add(0x10, i)>;
               |       ----
            note: made by this `foreach`, for `1`
              --> toy.td:49:9
               |
            49 | foreach i = !range(arithmetic) in {
               |         -
        "#]],
    );
}

#[test]
fn text_without_an_operand() {
    edited(
        r#""addi\t$a, $b, $c""#,
        r#""addi\t$a, $b, $imm""#,
        expect![[r#"
        error: `ADDI` has no operand `$imm`
          --> toy.td:57:79
           |
        57 | def ADDI : Instruction<(outs GPR:$a), (ins GPR:$b, simm16:$c), "addi\t$a, $b, $imm", [Fields<0x20>]>;
           |                                                                               ^^^^
           |
           = help: there are `$a`, `$b`, `$c`
    "#]],
    );
}

#[test]
fn unknown_inverse() {
    edited(
        r#"let Inverse = "BNZ";"#,
        r#"let Inverse = "BNE";"#,
        expect![[r#"
        error: there is no instruction `BNE`
          --> toy.td:79:62
           |
        79 | def BZ : Branch<"bz", 0x42> { let Uses = [CC]; let Inverse = "BNE"; }
           |                                                              ^^^^^
           |
           = help: did you mean `BNZ`?
    "#]],
    );
}

#[test]
fn tie_of_two_inputs() {
    added(
        r#"def MUL : Three<"mul", 0x50> { let Constraints = "$b = $c"; }"#,
        expect![[r#"
        error: `$b = $c` does not tie an input register to a result
         --> target.td:2:50
          |
        2 | def MUL : Three<"mul", 0x50> { let Constraints = "$b = $c"; }
          |                                                  ^^^^^^^^^
    "#]],
    );
}

#[test]
fn macro_without_end() {
    added(
        r#"def LOOP : Macro<(outs), (ins), []>, Case<(when), []> { let Body = [(LOOP)]; let Expansion = [LOOP]; }"#,
        expect![[r#"
        error: `LOOP` cannot be encoded: `LOOP` expands without end
         --> target.td:2:5
          |
        2 | def LOOP : Macro<(outs), (ins), []>, Case<(when), []> { let Body = [(LOOP)]; let Expansion = [LOOP]; }
          |     ^^^^
    "#]],
    );
}
