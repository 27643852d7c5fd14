//! Macros, branches, bundles and reserved bytes.

use crate::toy::*;
use tablesmith_isa::operand::Operand::{Imm, Label};
use tablesmith_isa::template::Opcode;
use tablesmith_mc::data::Data;
use tablesmith_mc::layout::Error;
use tablesmith_mc::stream::Stream;
use tablesmith_mc::text::Printer;

fn zeros(size: u64) -> Data {
    Data { size, ..Data::default() }
}

/// The bytes before `gap` bytes of data, over which a branch leads.
fn branch_over(opcode: Opcode, gap: u64) -> Result<Vec<u8>, Error> {
    let mut stream = Stream::default();
    let target = stream.new_label();
    emit(&mut stream, opcode, Label(target, 0));
    stream.data(zeros(gap), 0);
    stream.label(target, 0);
    let mut bytes = lay_out(&mut stream)?.bytes;
    bytes.truncate(bytes.len() - gap as usize);
    Ok(bytes)
}

#[test]
fn a_branch_has_the_shortest_form_that_reaches() {
    assert_eq!(branch_over(JUMP, 124), Ok(vec![2, 126]));
    assert_eq!(branch_over(JUMP, 126), Ok(vec![3, 0, 0, 130]));
    assert_eq!(branch_over(JUMP, 40_000), Err(Error::OutOfReach(7)));
}

#[test]
fn a_far_conditional_branch_goes_round_a_jump() {
    assert_eq!(branch_over(IF_ZERO, 124), Ok(vec![4, 126]));
    assert_eq!(branch_over(IF_ZERO, 0x100), Ok(vec![5, 6, 3, 0, 1, 4]));
}

#[test]
fn one_branch_that_grows_makes_another_grow() {
    let mut stream = Stream::default();
    let near = stream.new_label();
    let far = stream.new_label();
    emit(&mut stream, JUMP, Label(near, 0));
    emit(&mut stream, JUMP, Label(far, 0));
    stream.data(zeros(122), 0);
    stream.label(near, 0);
    stream.data(zeros(100), 0);
    stream.label(far, 0);
    assert_eq!(lay_out(&mut stream).unwrap().bytes[..8], [3, 0, 0, 130, 3, 0, 0, 226]);
}

#[test]
fn instructions_that_are_encoded_at_once_lie_round_a_branch() {
    let mut stream = Stream::default();
    stream.serve(&MACHINE);
    let start = stream.new_label();
    stream.label(start, 0);
    stream.encode(&MACHINE, instruction(ADD, &[Imm(9)]));
    stream.encode(&MACHINE, instruction(ADD_TWICE, &[Imm(3)]));
    stream.encode(&MACHINE, instruction(JUMP, &[Label(start, 0)]));
    stream.encode(&MACHINE, instruction(ADD, &[Imm(5)]));
    assert_eq!(lay_out(&mut stream).unwrap().bytes, [1, 9, 1, 3, 1, 3, 2, -6_i8 as u8, 1, 5]);
}

#[test]
fn a_macro_is_expanded_in_the_bytes_and_in_the_text() {
    let mut stream = Stream::default();
    emit(&mut stream, ADD_TWICE, Imm(9));
    assert_eq!(lay_out(&mut stream).unwrap().bytes, [1, 9, 1, 9]);
    let lines = Printer::new(&MACHINE, &Names).instructions(FUNCTION, &stream);
    assert_eq!(lines, [(7, "add 9".to_owned()), (7, "add 9".to_owned())]);
}

#[test]
fn the_jump_of_a_far_branch_follows_its_bundle() {
    let mut stream = Stream::default();
    let target = stream.new_label();
    stream.bundle(&[instruction(IF_ZERO, &[Label(target, 0)]), instruction(ADD, &[Imm(9)])]);
    stream.data(zeros(0x100), 0);
    stream.label(target, 0);
    assert_eq!(lay_out(&mut stream).unwrap().bytes[..8], [5, 8, 1, 9, 3, 0, 1, 4]);
}

#[test]
fn a_macro_in_a_bundle_is_refused() {
    let mut stream = Stream::default();
    stream.bundle(&[instruction(ADD, &[Imm(1)]), instruction(ADD_TWICE, &[Imm(2)])]);
    assert_eq!(lay_out(&mut stream).err(), Some(Error::ExpandsInBundle(7, "ADD_TWICE")));
}

#[test]
fn the_padding_of_a_shadow_stays_out_of_a_bundle() {
    let mut stream = Stream::default();
    stream.shadow(8, 0);
    let argument = [Imm(2)];
    let call = tablesmith_mc::stream::Instruction { is_call: true, ..instruction(ADD, &argument) };
    stream.bundle(&[instruction(ADD, &[Imm(1)]), call]);
    assert_eq!(lay_out(&mut stream).unwrap().bytes, [0, 0xff, 0, 0xff, 1, 1, 1, 2]);
}

#[test]
fn an_exact_run_is_filled_or_refused() {
    let run_of = |bytes| {
        let mut stream = Stream::default();
        stream.start_exact(bytes, 3);
        emit(&mut stream, ADD_TWICE, Imm(1));
        stream.end_exact(3);
        lay_out(&mut stream).map(|fragment| fragment.bytes)
    };
    assert_eq!(run_of(6), Ok(vec![1, 1, 1, 1, 0, 0xff]));
    assert_eq!(run_of(2), Err(Error::Overfull { origin: 3, bytes: 2, needed: 4 }));
    assert_eq!(run_of(5), Err(Error::Unfillable { origin: 3, bytes: 5 }));
}

#[test]
fn alignment_pads_with_no_ops_and_raises_that_of_the_fragment() {
    let mut stream = Stream::default();
    emit(&mut stream, ADD, Imm(1));
    stream.align(8, 0);
    emit(&mut stream, ADD, Imm(2));
    let fragment = lay_out(&mut stream).unwrap();
    assert_eq!(fragment.bytes, [1, 1, 0, 0xff, 0, 0xff, 0, 0xff, 1, 2]);
    assert_eq!(fragment.align, 8);
}
