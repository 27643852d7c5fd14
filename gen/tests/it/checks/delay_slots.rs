//! What delay slots and byte order cannot be combined with.

use super::{added, changed, edited};
use expect_test::expect;

#[test]
fn slots_of_a_macro() {
    added(
        r#"def TWICE : Macro<(outs), (ins), [Always<[(NOP), (NOP)]>]> { let DelaySlots = 1; }"#,
        expect![[r#"
        error: a macro has no delay slots: those of its instructions are within it
         --> target.td:2:79
          |
        2 | def TWICE : Macro<(outs), (ins), [Always<[(NOP), (NOP)]>]> { let DelaySlots = 1; }
          |                                                                               ^
    "#]],
    );
}

#[test]
fn inverse_with_other_slots() {
    edited(
        r#"let Inverse = "BZ"; }"#,
        r#"let Inverse = "BZ"; let DelaySlots = 1; }"#,
        expect![[r#"
        error: `BZ` has other delay slots than `BNZ`
          --> toy.td:78:64
           |
        78 | def BNZ : Branch<"bnz", 0x41> { let Uses = [CC]; let Inverse = "BZ"; let DelaySlots = 1; }
           |                                                                ^^^^

        error: `BNZ` has other delay slots than `BZ`
          --> toy.td:79:62
           |
        79 | def BZ : Branch<"bz", 0x42> { let Uses = [CC]; let Inverse = "BNZ"; }
           |                                                              ^^^^^
    "#]],
    );
}

#[test]
fn big_endian_vectors() {
    changed(
        &[("\"e-p:32", "\"E-p:32"), ("RegisterClass<[f32],", "RegisterClass<[f32, v4i32],")],
        expect![[r#"
        error: no class of a big-endian target can hold vectors
          --> toy.td:11:25
           |
        11 | def FPR : RegisterClass<[f32, v4i32], (sequence "F%u", 0, 3)>;
           |                         ^^^^^^^^^^^^
           |
           = help: leave them out, and the compiler keeps each lane in a register of its own

        error: no pattern, expansion or library call covers every v4i32 constant
           --> toy.td:144:5
            |
        144 | def Toy : Target {
            |     ^^^
            |
            = help: fill in these, or set `Incomplete` for now
                    def : Pat<(v4i32 pooled:$c), (...)>;  // every v4i32 constant
    "#]],
    );
}
