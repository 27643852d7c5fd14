//! The records about inline assembly name only what the engines can fill in.

use super::added;
use expect_test::expect;

#[test]
fn unknown_name_in_a_format() {
    added(r#"def : InlineModifier<"w"> { let OnImmediate = "$name"; }"#, expect![[""]]);
}

#[test]
fn offsets_that_are_not_printed() {
    added(r#"def : InlineDialect<"[$base]"> { let Offsets = SImm<8>; }"#, expect![[""]]);
}

#[test]
fn name_in_capitals() {
    added(r#"def : InlineNames<["ACC"], R0>;"#, expect![[""]]);
}

#[test]
fn flag_output_by_another_instruction() {
    added(r#"def : FlagConstraint<["@ccz"], ADD>;"#, expect![[""]]);
}
