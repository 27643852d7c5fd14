//! The steps of a frame declare effects that cancel, and its slots are apart.

use super::{added, edited};
use expect_test::expect;

#[test]
fn overlapping_slots() {
    added(
        "def : FixedSpillSlot<R8, -4>;
def : FixedSpillSlot<R9, -4>;",
        expect![[r#"
    error: the slot of `R9` overlaps that of `R8`
     --> target.td:3:26
      |
    3 | def : FixedSpillSlot<R9, -4>;
      |                          ^^
      |
    note: this is the other
     --> target.td:2:7
      |
    2 | def : FixedSpillSlot<R8, -4>;
      |       ----------------------
"#]],
    );
}

#[test]
fn misaligned_slot() {
    added(
        "def : FixedSpillSlot<R8, -6>;",
        expect![[r#"
        error: the slot of `R8`, at -6, is misaligned for its 4 bytes
         --> target.td:2:26
          |
        2 | def : FixedSpillSlot<R8, -6>;
          |                          ^^
    "#]],
    );
}

#[test]
fn epilogue_that_frees_too_little() {
    edited(
        "(freed 8)",
        "(freed 4)",
        expect![[r#"
        error: `Enter` and `Leave` do not cancel: the stack pointer ends 4 bytes too low
           --> toy.td:131:15
            |
        131 |   let Leave = [Always<[(frame_left 8), (W_LOAD R14, R15, 4), (restored R14), (W_LOAD R12, R15, 0),
            |               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn epilogue_that_does_not_restore() {
    edited(
        "(restored R14), ",
        "",
        expect![[r#"
        error: `Enter` and `Leave` do not cancel: `R14` is not restored
           --> toy.td:131:15
            |
        131 |   let Leave = [Always<[(frame_left 8), (W_LOAD R14, R15, 4), (W_LOAD R12, R15, 0),
            |               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn prologue_that_ignores_its_size() {
    edited(
        "Case<(when 0:$size),",
        "Case<(when),",
        expect![[r#"
        error: for size 8, `Enter` declares 0 bytes more than for size 0
           --> toy.td:128:15
            |
        128 |   let Enter = [Case<(when),
            |               ^^^^^^^^^^^^^
            |
            = help: a case that allocates nothing more needs `(when 0:$size)`
    "#]],
    );
}

#[test]
fn prologue_without_a_frame_pointer() {
    edited(
        ", (frame_set 0)",
        "",
        expect![[r#"
        error: `Enter` must declare `(frame_set n)`
           --> toy.td:128:15
            |
        128 |   let Enter = [Case<(when 0:$size),
            |               ^^^^^^^^^^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn allocation_that_is_not_declared() {
    edited(
        ", (allocated $size)",
        "",
        expect![[r#"
            error: for size 8, `Allocate` declares that it lowers the stack pointer by 0
               --> toy.td:133:18
                |
            133 |   let Allocate = [Always<[(LI R13, (negated $size)), (ADD R15, R15, R13)]>];
                |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
                |
                = note: made of: toy.td:15: `negated`
        "#]],
    );
}

#[test]
fn push_and_pop_that_do_not_cancel() {
    edited(
        "[(W_LOAD $reg, $base, $offset)]>;",
        "[(W_LOAD $reg, $base, $offset)]> {
  let Push = [(allocated 4), (saved $reg, 0)];
  let Pop = [(freed 4)];
}",
        expect![[r#"
    error: `Push` and `Pop` do not cancel: `R0` is not restored
      --> toy.td:89:13
       |
    89 |   let Pop = [(freed 4)];
       |             ^^^^^^^^^^^
"#]],
    );
}

#[test]
fn unknown_input_of_a_step() {
    edited(
        "(LI R14, $mask)",
        "(LI R14, $size)",
        expect![[r#"
        error: this `Always` has no operand `$size`
           --> toy.td:135:33
            |
        135 |   let Align = [Always<[(LI R14, $size), (AND $reg, $reg, R14)]>];
            |                                 ^^^^^
            |
            = help: there are `$reg`, `$mask`
    "#]],
    );
}

#[test]
fn missing_step() {
    edited(
        "let Return = [Always<[(JR R14)]>];",
        "",
        expect![[r#"
        error: this `Frame` needs a value for `Return`
           --> toy.td:120:7
            |
        120 | def : Frame {
            |       ^^^^^
    "#]],
    );
}

#[test]
fn effect_beyond_any_frame() {
    edited(
        "(frame_set 0)",
        "(frame_set -9223372036854775808)",
        expect![[r#"
        error: `Enter` declares a place beyond any frame
           --> toy.td:128:15
            |
        128 |   let Enter = [Case<(when 0:$size),
            |               ^^^^^^^^^^^^^^^^^^^^^
    "#]],
    );
}
