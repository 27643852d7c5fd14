//! What a description may not tell the scheduler.

use super::added;
use expect_test::expect;

#[test]
fn latency_of_no_cycles() {
    added("def : Scheduling { let Latencies = [Latency<[NOP], 0>]; }", expect![[""]]);
}

#[test]
fn transient_register_that_is_allocated() {
    added("def : Scheduling { let Transient = [R0]; }", expect![[""]]);
}

#[test]
fn acting_as_a_macro() {
    added(
        r#"def TWICE : Macro<(outs), (ins), [Always<[(NOP), (NOP)]>]>;
def IDLE : AssemblyInstruction<(ins), "idle", [Byte<0xee>]>, InBundle { let ActsAs = [Always<[(TWICE)]>]; }"#,
        expect![[""]],
    );
}

#[test]
fn acting_as_two_that_share_nothing() {
    added(
        r#"def IDLE : AssemblyInstruction<(ins), "idle", [Byte<0xee>]>, InBundle {
  let ActsAs = [Always<[(NOP), (NOP)]>];
}"#,
        expect![[""]],
    );
}

#[test]
fn branch_that_counts_from_its_own_word() {
    added(
        r#"def : Bundling {
  let MostWords = 2; let PlaceBits = 0; let Last = 0; let Inner = 0; let Issues = [];
}
def : Scheduling;"#,
        expect![[""]],
    );
}
