//! Each instruction comes back from its bytes and from its text.

use super::added;
use expect_test::expect;

#[test]
fn encodings_that_cannot_be_decoded_apart() {
    added(
        r#"def : AssemblyLanguage;
def HIGH : AssemblyInstruction<(ins GPR:$a), "high $a", [Using<0x50, (derive 0:$b, 0:$c)>]>;
def LOW : AssemblyInstruction<(ins GPR:$a), "low $a", [Using<0x50, (derive 0:$b, 0:$c)>]>;"#,
        expect![[r#"
            error: `LOW` and `HIGH` cannot be decoded apart: the bytes of `low r0` are read as `high r0`
             --> target.td:4:5
              |
            4 | def LOW : AssemblyInstruction<(ins GPR:$a), "low $a", [Using<0x50, (derive 0:$b, 0:$c)>]>;
              |     ^^^
              |
              = help: if that is meant, give the one to be read a greater `Preference`
              = note: made of: toy.td:29: class `Using`
              = note: made of: toy.td:25: class `Fields`
            note: this is the other
             --> target.td:3:5
              |
            3 | def HIGH : AssemblyInstruction<(ins GPR:$a), "high $a", [Using<0x50, (derive 0:$b, 0:$c)>]>;
              |     ----
        "#]],
    );
}

#[test]
fn syntaxes_that_cannot_be_parsed_apart() {
    added(
        r#"def : AssemblyLanguage;
def HALT : Instruction<(outs), (ins), "trap", [Bytes<[0x50, 0, 0, 0]>]>;"#,
        expect![[r#"
            error: `HALT` and `TRAP` cannot be parsed apart: `trap` is read as the second
              --> target.td:3:5
               |
             3 | def HALT : Instruction<(outs), (ins), "trap", [Bytes<[0x50, 0, 0, 0]>]>;
               |     ^^^^
               |
               = help: if that is meant, give the one to be read a greater `Preference`
            note: this is the other
              --> toy.td:83:5
               |
            83 | def TRAP : Instruction<(outs), (ins), "trap", [Bytes<[0x46, 0, 0, 0]>]>;
               |     ----
        "#]],
    );
}

#[test]
fn without_a_language_of_its_own_that_is_a_warning() {
    added(
        r#"def HALT : Instruction<(outs), (ins), "trap", [Bytes<[0x50, 0, 0, 0]>]>;"#,
        expect![[r#"
        warning: `HALT` and `TRAP` cannot be parsed apart: `trap` is read as the second
          --> target.td:2:5
           |
         2 | def HALT : Instruction<(outs), (ins), "trap", [Bytes<[0x50, 0, 0, 0]>]>;
           |     ^^^^
           |
           = help: if that is meant, give the one to be read a greater `Preference`
        note: this is the other
          --> toy.td:83:5
           |
        83 | def TRAP : Instruction<(outs), (ins), "trap", [Bytes<[0x46, 0, 0, 0]>]>;
           |     ----
    "#]],
    );
}

#[test]
fn transform_with_a_wrong_inverse() {
    added(
        r#"def : AssemblyLanguage;
def squared : Transform<[{ value * value }]> { let Undo = [{ value / 2 }]; }
def WAIT : AssemblyInstruction<(ins UImm<3>:$n), "wait $n", [Using<0x50, (derive 0:$a, 0:$b, (squared $n):$c)>]>;"#,
        expect![[r#"
            error: `WAIT` cannot be decoded: the bytes of `wait 7` are not read as it
             --> target.td:4:5
              |
            4 | def WAIT : AssemblyInstruction<(ins UImm<3>:$n), "wait $n", [Using<0x50, (derive 0:$a, 0:$b, (squared $n):$c)>]>;
              |     ^^^^
              |
              = help: each operand must be in its bits, and a transform may need an `Undo`; or write `let Decodes = 0;`
              = note: made of: target.td:3: `squared`
              = note: made of: toy.td:29: class `Using`
              = note: made of: toy.td:25: class `Fields`
        "#]],
    );
}

#[test]
fn operand_that_is_wider_than_its_field() {
    added(
        r#"def : AssemblyLanguage;
def WAIT : AssemblyInstruction<(ins UImm<17>:$c), "wait $c", [Using<0x50, (derive 0:$a, 0:$b)>]>;"#,
        expect![[r#"
            error: `WAIT` cannot be decoded: the bytes of `wait 131071` are read as `wait 65535`
             --> target.td:3:5
              |
            3 | def WAIT : AssemblyInstruction<(ins UImm<17>:$c), "wait $c", [Using<0x50, (derive 0:$a, 0:$b)>]>;
              |     ^^^^
              |
              = note: made of: toy.td:29: class `Using`
              = note: made of: toy.td:25: class `Fields`
        "#]],
    );
}

#[test]
fn pattern_that_names_an_instruction_for_assembly_only() {
    added(
        r#"let AssemblyOnly = 1 in def LEAST : Three<"least", 0x50>;
def : Pat<(smin i32:$a, $b), (LEAST $a, $b)>;"#,
        expect![[r#"
            error: `LEAST` is for assembly only
             --> target.td:3:31
              |
            3 | def : Pat<(smin i32:$a, $b), (LEAST $a, $b)>;
              |                               ^^^^^
        "#]],
    );
}
