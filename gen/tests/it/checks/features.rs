//! Features that a function may have or lack.

use super::added;
use expect_test::expect;

#[test]
fn hole_with_a_feature() {
    added(
        r#"def HasDoubles : NamedFeature<"doubles">;
def Doubles : RegisterClass<[f64], (add FPR)>, Requires<[HasDoubles]>;
def : Moves<Doubles, [(FMOV $dst, $src)], [(FSTORE $reg, $base, $offset)], [(FLOAD $reg, $base, $offset)]>;"#,
        expect![[]],
    );
}

#[test]
fn step_that_needs_a_feature() {
    added(
        r#"def HasDoubles : NamedFeature<"doubles">;
def HasCopies : NamedFeature<"copies">;
def Doubles : RegisterClass<[f64], (add FPR)>, Requires<[HasDoubles]> { let Size = 8; }
def COPY : Two<"copy", 0x50, (outs Doubles:$a), (ins Doubles:$b)>, Requires<[HasCopies]>;
def : Moves<Doubles, [(COPY $dst, $src)], [(FSTORE $reg, $base, $offset)], [(FLOAD $reg, $base, $offset)]>;"#,
        expect![[]],
    );
}

#[test]
fn unfit_replacements() {
    added(
        r#"def HasMore : NamedFeature<"more">;
def ALWAYS : Three<"always", 0x50> { let Replaces = ADD; }
let Replaces = ADD in {
  def SHORT : Two<"short", 0x51, (outs GPR:$a), (ins GPR:$b)>, Requires<[HasMore]>;
  def TIED : Three<"tied", 0x52>, Requires<[HasMore]> { let Constraints = "$a = $b"; }
  def FLAGGED : Three<"flagged", 0x53>, Requires<[HasMore]> { let Defs = [CC]; }
  def CIRCULAR : Macro<ADD.Outs, ADD.Ins, [Always<[(ADD $a, $b, $c)]>]>, Requires<[HasMore]>;
}"#,
        expect![[]],
    );
}

#[test]
fn replacement_that_does_otherwise() {
    added(
        r#"def HasMore : NamedFeature<"more">;
def LESS : Three<"less", 0x50>, Gives<(smin $b, $c)>;
def LESSER : Three<"lesser", 0x51>, Gives<(umin $b, $c)>, Requires<[HasMore]> { let Replaces = LESS; }"#,
        expect![[]],
    );
}

#[test]
fn pattern_that_needs_more_and_costs_more() {
    added(
        r#"def HasMore : NamedFeature<"more">;
def : Pat<(ctpop i32:$a), (ADD $a, $a)>;
def : Pat<(ctpop i32:$a), (SUB (ADD $a, $a), $a)>, Requires<[HasMore]>;"#,
        expect![[]],
    );
}

#[test]
fn faulty_names() {
    added(
        r#"def HasOne : NamedFeature<"one">;
def HasSame : NamedFeature<"one">;
def HasSigned : NamedFeature<"+two">;"#,
        expect![[]],
    );
}
