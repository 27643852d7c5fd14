//! Conventions place every type, with rules that all can fire.

use super::{added, changed, edited};
use expect_test::expect;

#[test]
fn type_that_no_rule_places() {
    changed(
        &[("CCIfType<[f32], [CCAssignToReg<FloatArgs>]>, ", ""), (", CCAssignToStack<4, 4>", "")],
        expect![[r#"
            error: no rule of `C` places an argument that is f32
               --> toy.td:114:19
                |
            114 |   let Arguments = [CCPromoteToType<i32>,
                |                   ^^^^^^^^^^^^^^^^^^^^^^
                |
                = note: made of: toy.td:111: `IntArgs`
        "#]],
    );
}

#[test]
fn rule_after_a_total_one() {
    edited(
        "CCAssignToStack<4, 4>]",
        "CCAssignToStack<4, 4>, CCIfType<[i32], [CCAssignToStack<8, 8>]>]",
        expect![[r#"
        error: this `CCIfType` can never fire: no value that it could take gets here
           --> toy.td:115:86
            |
        115 |                    CCIfType<[i32], [CCAssignToReg<IntArgs>]>, CCAssignToStack<4, 4>, CCIfType<[i32], [CCAssignToStack<8, 8>]>];
            |                                                                                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
            |
        note: in `Arguments` of `C`
           --> toy.td:114:19
            |
        114 |   let Arguments = [CCIfType<[f32], [CCAssignToReg<FloatArgs>]>, CCPromoteToType<i32>,
            |                   -------------------------------------------------------------------
    "#]],
    );
}

#[test]
fn rule_for_registers_of_another_type() {
    edited(
        "CCIfType<[f32], [CCAssignToReg<FloatArgs>]>",
        "CCIfType<[f32], [CCAssignPartsToReg<IntArgs>]>",
        expect![[r#"
            error: this `CCAssignPartsToReg` can never fire: no value that it could take gets here
               --> toy.td:114:37
                |
            114 |   let Arguments = [CCIfType<[f32], [CCAssignPartsToReg<IntArgs>]>, CCPromoteToType<i32>,
                |                                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^
                |
                = note: made of: toy.td:111: `IntArgs`
            note: in `Arguments` of `C`
               --> toy.td:114:19
                |
            114 |   let Arguments = [CCIfType<[f32], [CCAssignPartsToReg<IntArgs>]>, CCPromoteToType<i32>,
                |                   ----------------------------------------------------------------------
        "#]],
    );
}

#[test]
fn callee_saved_register_without_moves() {
    edited(
        r#"(sequence "R%u", 8, 12)"#,
        r#"(add CC, (sequence "R%u", 8, 12))"#,
        expect![[r#"
        error: `CC` cannot be saved: no class with `Moves` has it
           --> toy.td:117:42
            |
        117 |   let CalleeSaved = CalleeSavedRegs<(add CC, (sequence "R%u", 8, 12))>;
            |                                          ^^
    "#]],
    );
}

#[test]
fn frame_pointer_that_calls_destroy() {
    edited(
        r#"(sequence "R%u", 8, 12)"#,
        r#"(sequence "R%u", 8, 11)"#,
        expect![[r#"
        error: `R12` is in `FramePointer`, so it must be callee-saved
           --> toy.td:124:22
            |
        124 |   let FramePointer = R12;
            |                      ^^^
            |
        note: these are callee-saved in `C`
           --> toy.td:117:21
            |
        117 |   let CalleeSaved = CalleeSavedRegs<(sequence "R%u", 8, 11)>;
            |                     ----------------------------------------
    "#]],
    );
}

#[test]
fn callee_saved_scratch_register() {
    edited(
        r#"(sequence "R%u", 8, 12)"#,
        r#"(sequence "R%u", 8, 13)"#,
        expect![[r#"
        error: `R13` is in `Scratch`, so it must not be callee-saved
           --> toy.td:123:18
            |
        123 |   let Scratch = [R13];
            |                  ^^^
            |
        note: these are callee-saved in `C`
           --> toy.td:117:21
            |
        117 |   let CalleeSaved = CalleeSavedRegs<(sequence "R%u", 8, 13)>;
            |                     ----------------------------------------
    "#]],
    );
}

#[test]
fn no_convention_for_c() {
    edited(
        r#"<"ccc", 0>"#,
        r#"<"fastcc", 8>"#,
        expect![[r#"
            error: this target has no `CallingConv` of number 0, which C and the library use
               --> toy.td:144:5
                |
            144 | def Toy : Target {
                |     ^^^
                |
                = help: add `defm Standard : UsualConventions<word, arguments, results, saved, alignment>;`
        "#]],
    );
}

#[test]
fn two_conventions_of_one_number() {
    added(
        r#"def Mine : CallingConv<"mine", 0> {
  let Arguments = C.Arguments;  let Results = C.Results;  let CalleeSaved = C.CalleeSaved;
}"#,
        expect![[r#"
    error: `Mine` has the number or the keyword of `C`
     --> target.td:2:5
      |
    2 | def Mine : CallingConv<"mine", 0> {
      |     ^^^^
"#]],
    );
}

#[test]
fn a_front_end_that_differs_in_no_type() {
    edited(
        "let Pointer = i32;",
        r#"let Pointer = i32; let FrontEndDifferences = ["long"];"#,
        expect![[r#"
        error: `long` is none of i16, i32, i64, i128, f16, f32, f64, f128, ptr, struct
           --> toy.td:148:50
            |
        148 |   let Pointer = i32; let FrontEndDifferences = ["long"];
            |                                                  ^^^^
    "#]],
    );
}

#[test]
fn a_macro_without_a_name() {
    edited(
        "let Pointer = i32;",
        r#"let Pointer = i32; let Macros = ["TOY=1", "-DTOY"];"#,
        expect![[r#"
        error: `-DTOY` is neither `NAME` nor `NAME=VALUE`
           --> toy.td:148:46
            |
        148 |   let Pointer = i32; let Macros = ["TOY=1", "-DTOY"];
            |                                              ^^^^^
    "#]],
    );
}
