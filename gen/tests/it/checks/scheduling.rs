//! What a description may not tell the scheduler.

use super::added;
use expect_test::expect;

#[test]
fn latency_of_no_cycles() {
    added(
        "def : Scheduling { let Latencies = [Latency<[NOP], 0>]; }",
        expect![[r#"
        error: `Cycles` is 0, and must be from 1 to 255
         --> target.td:2:52
          |
        2 | def : Scheduling { let Latencies = [Latency<[NOP], 0>]; }
          |                                                    ^
    "#]],
    );
}

#[test]
fn transient_register_that_is_allocated() {
    added(
        "def : Scheduling { let Transient = [R0]; }",
        expect![[r#"
        error: a transient register must be among the target's `Reserved`
         --> target.td:2:36
          |
        2 | def : Scheduling { let Transient = [R0]; }
          |                                    ^^^^
    "#]],
    );
}

#[test]
fn acting_as_a_macro() {
    added(
        r#"def TWICE : Macro<(outs), (ins), [Always<[(NOP), (NOP)]>]>;
def IDLE : AssemblyInstruction<(ins), "idle", [Byte<0xee>]>, InBundle { let ActsAs = [Always<[(TWICE)]>]; }"#,
        expect![[r#"
            error: an instruction acts as one or two of the compiler's, which are no macros
             --> target.td:3:86
              |
            3 | def IDLE : AssemblyInstruction<(ins), "idle", [Byte<0xee>]>, InBundle { let ActsAs = [Always<[(TWICE)]>]; }
              |                                                                                      ^^^^^^^^^^^^^^^^^^^
        "#]],
    );
}

#[test]
fn acting_as_two_that_share_nothing() {
    added(
        r#"def IDLE : AssemblyInstruction<(ins), "idle", [Byte<0xee>]>, InBundle {
  let ActsAs = [Always<[(NOP), (NOP)]>];
}"#,
        expect![[r#"
            error: the result of the first of two is a register by its name, which the second reads
             --> target.td:3:16
              |
            3 |   let ActsAs = [Always<[(NOP), (NOP)]>];
              |                ^^^^^^^^^^^^^^^^^^^^^^^^
        "#]],
    );
}

#[test]
fn branch_that_counts_from_its_own_word() {
    added(
        r#"def : Bundling {
  let MostWords = 2; let PlaceBits = 0; let Last = 0; let Inner = 0; let Issues = [];
}
def : Scheduling;"#,
        expect![[r#"
            error: `BNZ` may be in a bundle, and `FromStart` lacks `R_BRANCH`
             --> target.td:5:7
              |
            5 | def : Scheduling;
              |       ^^^^^^^^^^
        "#]],
    );
}

#[test]
fn standing_for_a_register_of_another_class() {
    added(
        r#"def BUMP : AssemblyInstruction<(ins FPR:$f), "bump\t$f", [Byte<0xee>]>, InBundle {
  let StandsFor = [Always<[(ADDI $f, R0, 1)]>];
}"#,
        expect![[r#"
            error: no register can be `$f` and `$a` of `ADDI`
             --> target.td:3:19
              |
            3 |   let StandsFor = [Always<[(ADDI $f, R0, 1)]>];
              |                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        "#]],
    );
}
