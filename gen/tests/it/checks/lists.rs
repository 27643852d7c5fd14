//! Lists of registers, values in islands, and frames that borrow a register.

use super::{added, changed, edited};
use expect_test::expect;

const PUSH: &str = r#"def Set : RegisterSet<[R8, R9, R14]>;
def PUSH : Instruction<(outs), (ins Set:$c), "push\t{$c}", [Using<0x50, (derive 0:$a, 0:$b)>]>;
"#;

#[test]
fn a_set_with_a_register_twice() {
    added(
        r#"def : Instruction<(outs), (ins RegisterSet<[R1, R1]>:$c), "p\t$c", [Using<0x50, (derive 0:$a, 0:$b)>]>;"#,
        expect![[r#"
            error: a set has from 1 to 62 different registers
             --> target.td:2:44
              |
            2 | def : Instruction<(outs), (ins RegisterSet<[R1, R1]>:$c), "p\t$c", [Using<0x50, (derive 0:$a, 0:$b)>]>;
              |                                            ^^^^^^^^
        "#]],
    );
}

#[test]
fn a_link_that_is_not_last() {
    added(
        &format!("{PUSH}def : ListSave<RegisterSet<[R14, R8]>, [(PUSH $regs)], [(PUSH $regs)]>;"),
        expect![[r#"
        error: `Link` must be the last of the set
         --> target.td:4:16
          |
        4 | def : ListSave<RegisterSet<[R14, R8]>, [(PUSH $regs)], [(PUSH $regs)]>;
          |                ^^^^^^^^^^^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn a_pop_of_other_registers() {
    added(
        &format!("{PUSH}def : ListSave<Set, [(PUSH $regs)], [(PUSH 1)]>;"),
        expect![[r#"
        error: `Pop` ignores `$regs`
         --> target.td:4:37
          |
        4 | def : ListSave<Set, [(PUSH $regs)], [(PUSH 1)]>;
          |                                     ^^^^^^^^^^
    "#]],
    );
}

#[test]
fn a_pool_without_a_label() {
    added(
        r#"def : PooledValue<(outs GPR:$a), (ins simm32:$imm), LI, ".long\t$imm", Long>;"#,
        expect![[r#"
        error: the load of a value in a pool must have one input, which is a label that may lie ahead
         --> target.td:2:53
          |
        2 | def : PooledValue<(outs GPR:$a), (ins simm32:$imm), LI, ".long\t$imm", Long>;
          |                                                     ^^
    "#]],
    );
}

#[test]
fn no_scratch_and_no_borrowing() {
    edited(
        "let Scratch = [R13];",
        "let Scratch = [];",
        expect![[r#"
        error: a frame has at least one `Scratch` register
           --> toy.td:123:17
            |
        123 |   let Scratch = [];
            |                 ^^
            |
            = help: if none can be spared, write `let Borrows = 1;`
    "#]],
    );
}

#[test]
fn an_emergency_slot_that_changes_the_flags() {
    changed(
        &[
            ("let Scratch = [R13];", "let Scratch = [R13];\n  let Borrows = 1;"),
            ("(ADD R15, R15, R13), (freed $size)", "(ADD R15, R15, R13), (freed $size), (TEST R13)"),
        ],
        expect![[r#"
            error: to make or to free an emergency slot changes the flags
               --> toy.td:124:17
                |
            124 |   let Borrows = 1;
                |                 ^
        "#]],
    );
}
