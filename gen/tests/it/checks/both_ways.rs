//! Each instruction comes back from its bytes and from its text.

use super::added;
use expect_test::expect;

#[test]
fn encodings_that_cannot_be_decoded_apart() {
    added(
        r#"def : AssemblyLanguage;
def HIGH : AssemblyInstruction<(ins GPR:$a), "high $a", [Using<0x50, (derive 0:$b, 0:$c)>]>;
def LOW : AssemblyInstruction<(ins GPR:$a), "low $a", [Using<0x50, (derive 0:$b, 0:$c)>]>;"#,
        expect![[""]],
    );
}

#[test]
fn syntaxes_that_cannot_be_parsed_apart() {
    added(
        r#"def : AssemblyLanguage;
def HALT : Instruction<(outs), (ins), "trap", [Bytes<[0x50, 0, 0, 0]>]>;"#,
        expect![[""]],
    );
}

#[test]
fn without_a_language_of_its_own_that_is_a_warning() {
    added(r#"def HALT : Instruction<(outs), (ins), "trap", [Bytes<[0x50, 0, 0, 0]>]>;"#, expect![[""]]);
}

#[test]
fn transform_with_a_wrong_inverse() {
    added(
        r#"def : AssemblyLanguage;
def squared : Transform<[{ value * value }]> { let Undo = [{ value / 2 }]; }
def WAIT : AssemblyInstruction<(ins UImm<3>:$n), "wait $n", [Using<0x50, (derive 0:$a, 0:$b, (squared $n):$c)>]>;"#,
        expect![[""]],
    );
}

#[test]
fn operand_that_is_wider_than_its_field() {
    added(
        r#"def : AssemblyLanguage;
def WAIT : AssemblyInstruction<(ins UImm<17>:$c), "wait $c", [Using<0x50, (derive 0:$a, 0:$b)>]>;"#,
        expect![[""]],
    );
}

#[test]
fn pattern_that_names_an_instruction_for_assembly_only() {
    added(
        r#"let AssemblyOnly = 1 in def LEAST : Three<"least", 0x50>;
def : Pat<(smin i32:$a, $b), (LEAST $a, $b)>;"#,
        expect![[""]],
    );
}
