//! Delay slots, on the toy with two after each branch.

use crate::toy::*;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand::{self, Imm};
use tablesmith_isa::template::{Case, Opcode, Statement};
use tablesmith_isa::term::{Condition, Term};
use tablesmith_mc::data::Data;
use tablesmith_mc::layout::Layout;
use tablesmith_mc::stream::Stream;

/// No short branch gets over so many bytes.
const FAR: u64 = 0x100;

fn delayed() -> Machine<'static> {
    let mut instructions = MACHINE.instructions.to_vec();
    for branch in [JUMP, IF_ZERO, UNLESS_ZERO] {
        instructions[usize::from(branch.0)].delay_slots = 2;
    }
    Machine { instructions: instructions.leak(), ..MACHINE }
}

/// The same, where `IF_ZERO` is the jump, and becomes an `ADD` and a `JUMP` if it does not reach.
fn with_short_jump() -> Machine<'static> {
    const BODY: &[Statement<'_>] = &[Statement::Inst(ADD, &[Term::Int(7)]), Statement::Inst(JUMP, &[Term::Input(0)])];
    let mut instructions = delayed().instructions.to_vec();
    instructions[usize::from(IF_ZERO.0)].expansions =
        &[Case { source: "", when: Condition::Always, needs_dead_flags: false, body: BODY }];
    Machine { instructions: instructions.leak(), jump: IF_ZERO, ..MACHINE }
}

/// The code that `write` makes for a label, which then lies after `gap` bytes of data.
fn code(machine: &Machine<'static>, gap: u64, write: impl FnOnce(&mut Stream, Operand)) -> Vec<u8> {
    let mut stream = Stream::default();
    let target = stream.new_label();
    write(&mut stream, Operand::Label(target, 0));
    stream.data(Data { size: gap, ..Data::default() }, 0);
    stream.label(target, 0);
    let bytes = Layout::default().run(machine, &mut stream, 2).unwrap().bytes;
    bytes[..bytes.len() - gap as usize].to_vec()
}

fn with_one_slot_filled(branch: Opcode) -> impl FnOnce(&mut Stream, Operand) {
    move |stream, to| stream.bundle(&[instruction(branch, &[to]), instruction(ADD, &[Imm(9)])])
}

#[test]
fn empty_slots_get_no_ops() {
    assert_eq!(code(&delayed(), 0, |stream, to| emit(stream, IF_ZERO, to)), [4, 6, 0, 0xff, 0, 0xff]);
    assert_eq!(code(&delayed(), 0, with_one_slot_filled(IF_ZERO)), [4, 6, 1, 9, 0, 0xff]);
}

#[test]
fn the_inverse_of_a_far_branch_keeps_its_slots() {
    let inverse = [5, 14, 1, 9, 0, 0xff];
    let jump = [3, 0, 1, 8, 0, 0xff, 0, 0xff];
    assert_eq!(code(&delayed(), FAR, with_one_slot_filled(IF_ZERO)), [&inverse[..], &jump].concat());
}

#[test]
fn the_slots_of_a_jump_come_before_its_expansion() {
    let bytes = code(&with_short_jump(), FAR, with_one_slot_filled(IF_ZERO));
    assert_eq!(bytes[..12], [1, 9, 1, 7, 3, 0, 1, (bytes.len() - 4) as u8, 0, 0xff, 0, 0xff]);
}

#[test]
fn in_assembly_the_slots_of_a_far_branch_serve_its_jump() {
    let write = |stream: &mut Stream, to| {
        stream.has_own_slots = true;
        emit(stream, IF_ZERO, to);
        stream.bytes(&[1, 8, 1, 9], 0);
    };
    assert_eq!(code(&delayed(), 0, write), [4, 6, 1, 8, 1, 9]);
    assert_eq!(code(&delayed(), FAR, write), [5, 10, 0, 0xff, 0, 0xff, 3, 0, 1, 8, 1, 8, 1, 9]);
}

#[test]
fn slots_count_in_an_exact_run() {
    let write = |stream: &mut Stream, to| {
        stream.start_exact(8, 0);
        emit(stream, IF_ZERO, to);
        stream.end_exact(0);
    };
    assert_eq!(code(&delayed(), 0, write), [4, 8, 0, 0xff, 0, 0xff, 0, 0xff]);
}
