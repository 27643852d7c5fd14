//! The records about inline assembly name only what the engines can fill in.

use super::added;
use expect_test::expect;

#[test]
fn unknown_name_in_a_format() {
    added(
        r#"def : InlineModifier<"w"> { let OnImmediate = "$name"; }"#,
        expect![[r#"
        error: this format has no `$name`
         --> target.td:2:47
          |
        2 | def : InlineModifier<"w"> { let OnImmediate = "$name"; }
          |                                               ^^^^^^^
          |
          = help: it may have ["prefix", "value", "negated", "suffix"]
    "#]],
    );
}

#[test]
fn offsets_that_are_not_printed() {
    added(
        r#"def : InlineDialect<"[$base]"> { let Offsets = SImm<8>; }"#,
        expect![[r#"
        error: with `Offsets`, this format needs `$offset`
         --> target.td:2:21
          |
        2 | def : InlineDialect<"[$base]"> { let Offsets = SImm<8>; }
          |                     ^^^^^^^^^
    "#]],
    );
}

#[test]
fn name_in_capitals() {
    added(
        r#"def : InlineNames<["ACC"], R0>;"#,
        expect![[r#"
        error: `ACC` must be in small letters
         --> target.td:2:19
          |
        2 | def : InlineNames<["ACC"], R0>;
          |                   ^^^^^^^
    "#]],
    );
}

#[test]
fn flag_output_by_another_instruction() {
    added(
        r#"def : FlagConstraint<["@ccz"], ADD>;"#,
        expect![[r#"
        error: it must read the flags, and write nothing but its one operand
         --> target.td:2:32
          |
        2 | def : FlagConstraint<["@ccz"], ADD>;
          |                                ^^^
    "#]],
    );
}
