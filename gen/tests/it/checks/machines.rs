//! What claims know of slots, stacks, linkers and loops, with faults planted in built-in descriptions.

use crate::common::Project;
use expect_test::{Expect, expect};
use std::path::Path;
use tablesmith_isa::evaluate::{Int, evaluate};
use tablesmith_isa::meaning::{Formula, NodeId};
use tablesmith_isa::op::Op::{IcmpEq, IcmpNe, IcmpSle, IcmpSlt, Sdiv, Sext, Srem, Ssubo, Sub, Udiv, Urem, Xor, Zext};

/// The errors of a built-in description in which some texts are replaced, as `[file, old, new]`.
fn planted(target: &str, faults: &[[&str; 3]], expect: Expect) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target-defs").join(target);
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let mut text = std::fs::read_to_string(entry.path()).unwrap();
        for [_, old, new] in faults.iter().filter(|fault| fault[0] == name) {
            assert_eq!(text.matches(old).count(), 1, "{old}");
            text = text.replace(old, new);
        }
        files.push((name, text));
    }
    files.sort_by_key(|file| file.0 != "target.td");
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let said = Project::new(&files).generate().expect_err("the description passes").to_string();
    let errors = said.lines().filter(|line| line.starts_with("error"));
    expect.assert_eq(&errors.map(|line| format!("{line}\n")).collect::<String>());
}

#[test]
fn slots_stacks_symbols_and_calls() {
    planted(
        "x86_64",
        &[
            ["formats.td", "(parts RIP, ?, 1, $symbol)", "(parts RBX, ?, 1, $symbol)"],
            ["patterns.td", "(LEA_TPOFF (MOV_FS 0)", "(LEA_TPOFF (MOV_FS 8)"],
            ["patterns.td", "[(CDQ), (IDIV32r", "[(CLEAR RDX), (IDIV32r"],
            ["patterns.td", "(call i64:$a), (CALLr", "(call i64:$a), (JMPr"],
            ["atomics.td", "(Memory $buffer, ?, 1, 24)", "(Memory $buffer, ?, 1, 16)"],
            ["floats.td", "opcode, FPR, op.Commutative>", "opcode, FPR, !ne(name, \"div\")>"],
            ["x87.td", "(FLD80 slotA), (FSTP80 $base", "(FLD80 slotA), (FSTP80 slotA), (FLD80 slotA), (FSTP80 $base"],
            ["x87.td", "(FLD80 slotA), (FLD80 slotB), (inst)", "(FLD80 slotB), (FLD80 slotA), (inst)"],
            ["x87.td", "(JNE $done), (FPOP),", "(JNE $done),"],
            ["x87.td", "$control), (FLDCW spareSlot)", "$control)"],
            ["x87.td", "[(FSTP80 slot)]", "[(FSTP64 slot)]"],
        ],
        expect![[r#"
            error: the form `symbol` of `Memory` is wrong: its parts make another address
            error: the pattern for `symbol` is wrong: it reads 8 bytes at an address where it may not
            error: the pattern for `(sdiv i32, i32)` is wrong: its instructions give another value
            error: the pattern for `(srem i32, i32)` is wrong: its instructions give another value
            error: the pattern for `(call i64)` is wrong: it pushes another return address
            error: the pattern for `(cmpxchg_pair i64, i64)` is wrong: it leaves another value in memory
            error: the pattern for `(store f80, Memory)` is wrong: it writes 10 bytes at an address where it may not
            error: the pattern for `(fsub f80, f80)` is wrong: its instructions give another value
            error: the pattern for `(fdiv f80, f80)` is wrong: its instructions give another value
            error: the pattern for `(select i1, f80, f80)` is wrong: it leaves another value in `X87Depth`
            error: the pattern for `(i64 (fptosi f80))` is wrong: it leaves another value in `X87Control`
            error: `Commutable` of `SUBSSrr` is wrong: it does something else with its inputs swapped
            error: `Commutable` of `SUBSDrr` is wrong: it does something else with its inputs swapped
            error: the reload and spill of `X87` is wrong: it changes the value
        "#]],
    );
}

#[test]
fn a_loop_that_runs_once_for_one_thread() {
    planted(
        "riscv64",
        &[["atomics.td", "(BNE $rd, $expected, $done)", "(BEQ $rd, $expected, $done)"]],
        expect![[r#"
            error: the pattern for `(cmpxchg i32, i32, i64)` is wrong: it leaves another value in memory
            error: the pattern for `(cmpxchg i64, i64, i64)` is wrong: it leaves another value in memory
        "#]],
    );
}

#[test]
fn only_what_cannot_hold_is_never_so() {
    let mut formula = Formula::default();
    let [path, other] = [0, 1].map(|index| formula.input(index, 1));
    let old = formula.input(2, 8);
    let zero = formula.constant(8, 0);
    let status = formula.select(path, zero, old);
    let fails = formula.binary(IcmpNe, status, zero);
    let guards = [path, other].map(|each| formula.and(each, fails));
    assert_eq!(guards.map(|guard| formula.is_never(guard)), [true, false]);
}

/// Holds a node over two inputs of four bits to what it should be, wherever that has a value.
fn on_all_nibbles(build: impl Fn(&mut Formula, [NodeId; 2]) -> NodeId, expected: impl Fn([Int; 2]) -> Option<u128>) {
    let mut formula = Formula::default();
    let inputs = [0, 1].map(|index| formula.input(index, 4));
    let node = build(&mut formula, inputs);
    let mut values = Vec::new();
    for inputs in (0..256).map(|both| [both / 16, both % 16]) {
        formula.evaluate(&formula.needed_by(&[node]), &inputs, &mut values);
        let actual = values[node.0 as usize].unsigned();
        assert!(expected(inputs.map(|each| Int::new(4, each))).is_none_or(|value| value == actual), "{inputs:?}");
    }
}

#[test]
fn narrowed_divisions_keep_their_values() {
    for (op, extend) in [Udiv, Urem, Sdiv, Srem].into_iter().flat_map(|op| [(op, Zext), (op, Sext)]) {
        on_all_nibbles(
            |formula, inputs| {
                let [a, b] = inputs.map(|each| formula.int(extend, 8, &[each]));
                formula.binary(op, a, b)
            },
            |inputs| evaluate(op, 8, &inputs.map(|each| evaluate(extend, 8, &[each]).unwrap())).ok().map(Int::unsigned),
        );
    }
}

#[test]
fn flags_become_the_comparisons_that_they_are() {
    on_all_nibbles(
        |formula, [a, b]| {
            let difference = formula.binary(Sub, a, b);
            let [is_negative, is_zero] = [IcmpSlt, IcmpEq].map(|op| formula.with_number(op, difference, 0));
            let overflows = formula.binary(Ssubo, a, b);
            let is_less = formula.binary(Xor, is_negative, overflows);
            let is_at_most = formula.or(is_less, is_zero);
            assert_eq!(is_at_most, formula.binary(IcmpSle, a, b));
            is_at_most
        },
        |[a, b]| Some((a.signed() <= b.signed()).into()),
    );
}
