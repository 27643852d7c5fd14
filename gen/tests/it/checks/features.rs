//! Features that a function may have or lack.

use super::added;
use expect_test::expect;

#[test]
fn hole_with_a_feature() {
    added(
        r#"def HasDoubles : NamedFeature<"doubles">;
def Doubles : RegisterClass<[f64], (add FPR)>, Requires<[HasDoubles]>;
def : Moves<Doubles, [(FMOV $dst, $src)], [(FSTORE $reg, $base, $offset)], [(FLOAD $reg, $base, $offset)]>;"#,
        expect![[r#"
            error: no pattern, expansion or library call covers every f64 constant in a function with only `HasDoubles`, and 2 more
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
fn step_that_needs_a_feature() {
    added(
        r#"def HasDoubles : NamedFeature<"doubles">;
def HasCopies : NamedFeature<"copies">;
def Doubles : RegisterClass<[f64], (add FPR)>, Requires<[HasDoubles]> { let Size = 8; }
def COPY : Two<"copy", 0x50, (outs Doubles:$a), (ins Doubles:$b)>, Requires<[HasCopies]>;
def : Moves<Doubles, [(COPY $dst, $src)], [(FSTORE $reg, $base, $offset)], [(FLOAD $reg, $base, $offset)]>;"#,
        expect![[r#"
            error: `COPY` needs `HasCopies`, which a function may lack here
             --> target.td:6:24
              |
            6 | def : Moves<Doubles, [(COPY $dst, $src)], [(FSTORE $reg, $base, $offset)], [(FLOAD $reg, $base, $offset)]>;
              |                        ^^^^
              |
              = help: use one that needs less, and let this one `Replaces` it

            error: no pattern, expansion or library call covers every f64 constant in a function with only `HasDoubles`, and 2 more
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
        expect![[r#"
            error: `ALWAYS` cannot replace `ADD`: it needs no feature beyond those of `ADD` and the baseline
             --> target.td:3:53
              |
            3 | def ALWAYS : Three<"always", 0x50> { let Replaces = ADD; }
              |                                                     ^^^

            error: `SHORT` cannot replace `ADD`: it has 2 operands, and `ADD` has 3
             --> target.td:4:16
              |
            4 | let Replaces = ADD in {
              |                ^^^
              |
            note: in `SHORT`
             --> target.td:5:7
              |
            5 |   def SHORT : Two<"short", 0x51, (outs GPR:$a), (ins GPR:$b)>, Requires<[HasMore]>;
              |       -----

            error: `TIED` cannot replace `ADD`: its `$b` does not take all that `$b` of `ADD` does
             --> target.td:4:16
              |
            4 | let Replaces = ADD in {
              |                ^^^
              |
            note: in `TIED`
             --> target.td:6:7
              |
            6 |   def TIED : Three<"tied", 0x52>, Requires<[HasMore]> { let Constraints = "$a = $b"; }
              |       ----

            error: `FLAGGED` cannot replace `ADD`: it changes a register, or uses the flags, where `ADD` does not
             --> target.td:4:16
              |
            4 | let Replaces = ADD in {
              |                ^^^
              |
            note: in `FLAGGED`
             --> target.td:7:7
              |
            7 |   def FLAGGED : Three<"flagged", 0x53>, Requires<[HasMore]> { let Defs = [CC]; }
              |       -------

            error: `CIRCULAR` cannot replace `ADD`: it expands to `ADD`
             --> target.td:4:16
              |
            4 | let Replaces = ADD in {
              |                ^^^
              |
            note: in `CIRCULAR`
             --> target.td:8:7
              |
            8 |   def CIRCULAR : Macro<ADD.Outs, ADD.Ins, [Always<[(ADD $a, $b, $c)]>]>, Requires<[HasMore]>;
              |       --------
        "#]],
    );
}

#[test]
fn replacement_that_does_otherwise() {
    added(
        r#"def HasMore : NamedFeature<"more">;
def LESS : Three<"less", 0x50>, Gives<(smin $b, $c)>;
def LESSER : Three<"lesser", 0x51>, Gives<(umin $b, $c)>, Requires<[HasMore]> { let Replaces = LESS; }"#,
        expect![[r#"
            error: `Replaces` of `LESSER` is wrong: it does something else than the instruction that it replaces
             --> target.td:4:96
              |
            4 | def LESSER : Three<"lesser", 0x51>, Gives<(umin $b, $c)>, Requires<[HasMore]> { let Replaces = LESS; }
              |                                                                                                ^^^^
              |
              = help: with `$b` = 0xffffffff, `$c` = 0x0: expected 0xffffffff, and got 0x0
              = note: it runs the instructions at target.td:3
              = note: made of: toy.td:35: class `Three`
        "#]],
    );
}

#[test]
fn pattern_that_needs_more_and_costs_more() {
    added(
        r#"def HasMore : NamedFeature<"more">;
def : Pat<(ctpop i32:$a), (ADD $a, $a)>;
def : Pat<(ctpop i32:$a), (SUB (ADD $a, $a), $a)>, Requires<[HasMore]>;"#,
        expect![[r#"
            error: this pattern never wins
             --> target.td:4:7
              |
            4 | def : Pat<(ctpop i32:$a), (SUB (ADD $a, $a), $a)>, Requires<[HasMore]>;
              |       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
              |
            note: this one matches all that it does, and comes first
             --> target.td:3:7
              |
            3 | def : Pat<(ctpop i32:$a), (ADD $a, $a)>;
              |       ---------------------------------
        "#]],
    );
}

#[test]
fn faulty_names() {
    added(
        r#"def HasOne : NamedFeature<"one">;
def HasSame : NamedFeature<"one">;
def HasSigned : NamedFeature<"+two">;"#,
        expect![[r#"
            error: two features are called `one`
             --> target.td:3:28
              |
            3 | def HasSame : NamedFeature<"one">;
              |                            ^^^^^
              |
            note: this is the other
             --> target.td:2:5
              |
            2 | def HasOne : NamedFeature<"one">;
              |     ------

            error: the name of a feature has no sign, and no comma, space, quote or backslash
             --> target.td:4:30
              |
            4 | def HasSigned : NamedFeature<"+two">;
              |                              ^^^^^^
        "#]],
    );
}
