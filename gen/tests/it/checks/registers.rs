//! Registers can be told apart, and every class can be moved.

use super::{added, changed, edited};
use expect_test::expect;

#[test]
fn duplicate_encoding() {
    edited(
        r##"Register<"f"#i, i,"##,
        r##"Register<"f"#i, !and(i, 2),"##,
        expect![[r##"
        error: `F1` has the encoding of `F0`, and both are in `FPR`
         --> toy.td:6:48
          |
        6 | foreach i = 0...3 in def F#i : Register<"f"#i, !and(i, 2), dwarf = !add(16, i)>;
          |                                                ^^^^^^^^^^
          |
        note: made by this `foreach`, for `1`
         --> toy.td:6:9
          |
        6 | foreach i = 0...3 in def F#i : Register<"f"#i, !and(i, 2), dwarf = !add(16, i)>;
          |         -
    "##]],
    );
}

#[test]
fn duplicate_dwarf_number() {
    added(
        r#"def PC : Register<"pc", dwarf = 15>;"#,
        expect![[r##"
            error: `PC` has the DWARF number of `R15`
             --> target.td:2:33
              |
            2 | def PC : Register<"pc", dwarf = 15>;
              |                                 ^^
              |
            note: this is the other
             --> toy.td:5:27
              |
            5 | foreach i = 0...15 in def R#i : Register<"r"#i, i, dwarf = i>;
              |                           ---
            note: made by this `foreach`, for `15`
             --> toy.td:5:9
              |
            5 | foreach i = 0...15 in def R#i : Register<"r"#i, i, dwarf = i>;
              |         -
        "##]],
    );
}

#[test]
fn class_without_moves() {
    added(
        r#"def D0 : Register<"d0", parts = [F0, F1]>;
def DPR : RegisterClass<[f64], (add D0)>;"#,
        expect![[r#"
            error: `DPR` has no way to copy, spill or reload
             --> target.td:3:5
              |
            3 | def DPR : RegisterClass<[f64], (add D0)>;
              |     ^^^
              |
              = help: add `def : UsualMoves<DPR>;`, or write `Moves` out

            error: no pattern, expansion or library call covers every f64 constant, and 2 more
               --> toy.td:144:5
                |
            144 | def Toy : Target {
                |     ^^^
                |
                = help: fill in these, or set `Incomplete` for now
                        def : Pat<(f64 pooled:$c), (...)>;  // every f64 constant
                        def : Pat<(f64 (load i32:$a)), (...)>;  // `load` of f64
                        def : Pat<(store f64:$a, i32:$b), (...)>;  // `store` of f64
            note: included from target.td:1
        "#]],
    );
}

#[test]
fn class_that_cannot_copy() {
    edited(
        "[(FMOV $dst, $src)]",
        "[]",
        expect![[r#"
        error: `Copy` of `FPR` is empty
          --> toy.td:88:18
           |
        88 | def : Moves<FPR, [], [(FSTORE $reg, $base, $offset)], [(FLOAD $reg, $base, $offset)]>;
           |                  ^^
    "#]],
    );
}

#[test]
fn class_that_cannot_spill() {
    edited(
        "[(FSTORE $reg, $base, $offset)]",
        "[]",
        expect![[r#"
        error: `Spill` of `FPR` is empty
          --> toy.td:88:39
           |
        88 | def : Moves<FPR, [(FMOV $dst, $src)], [], [(FLOAD $reg, $base, $offset)]>;
           |                                       ^^
    "#]],
    );
}

#[test]
fn class_that_cannot_reload() {
    edited(
        "[(FLOAD $reg, $base, $offset)]",
        "[]",
        expect![[r#"
        error: `Reload` of `FPR` is empty
          --> toy.td:88:72
           |
        88 | def : Moves<FPR, [(FMOV $dst, $src)], [(FSTORE $reg, $base, $offset)], []>;
           |                                                                        ^^
    "#]],
    );
}

#[test]
fn copy_that_changes_the_flags() {
    edited(
        "[(ADDI $dst, $src, 0)]",
        "[(ADDI $dst, $src, 0), (TEST $dst)]",
        expect![[r#"
        error: `Copy` of `GPR` changes the flags
          --> toy.td:86:18
           |
        86 | def : Moves<GPR, [(ADDI $dst, $src, 0), (TEST $dst)], [(W_STORE $reg, $base, $offset)],
           |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn reserved_register_for_an_argument() {
    edited(
        "let Pointer = i32;",
        "let Pointer = i32;  let Reserved = [R2];",
        expect![[r#"
            error: `R2` is reserved, but `C` allocates it to an argument
               --> toy.td:114:19
                |
            114 |   let Arguments = [CCIfType<[f32], [CCAssignToReg<FloatArgs>]>, CCPromoteToType<i32>,
                |                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
                |
                = note: made of: toy.td:112: `FloatArgs`
                = note: made of: toy.td:111: `IntArgs`
        "#]],
    );
}

#[test]
fn class_of_reserved_registers() {
    changed(
        &[("let Pointer = i32;", "let Pointer = i32;  let Reserved = [F0, F1, F2, F3];")],
        expect![[r#"
            error: every register of `FPR` is reserved
              --> toy.td:11:5
               |
            11 | def FPR : RegisterClass<[f32], (sequence "F%u", 0, 3)>;
               |     ^^^

            error: `F0` is reserved, but `C` allocates it to an argument
               --> toy.td:114:19
                |
            114 |   let Arguments = [CCIfType<[f32], [CCAssignToReg<FloatArgs>]>, CCPromoteToType<i32>,
                |                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
                |
                = note: made of: toy.td:112: `FloatArgs`
                = note: made of: toy.td:111: `IntArgs`
        "#]],
    );
}

#[test]
fn type_with_two_classes() {
    added(
        "def Low : RegisterClass<[i32], (add R0, R1)>;",
        expect![[r#"
        error: i32 has two classes, `GPR` and `Low`
         --> target.td:2:5
          |
        2 | def Low : RegisterClass<[i32], (add R0, R1)>;
          |     ^^^
          |
          = help: a class that only narrows an operand lists no types
    "#]],
    );
}

#[test]
fn unknown_register_in_a_sequence() {
    edited(
        r#"(sequence "R%u", 0, 15)"#,
        r#"(sequence "R%u", 0, 16)"#,
        expect![[r#"
        error: there is no register `R16`
          --> toy.td:10:56
           |
        10 | def GPR : RegisterClass<[i1, i8, i16, i32], (sequence "R%u", 0, 16)>;
           |                                                        ^^^
    "#]],
    );
}
