//! The fixed bits that the encodings of each instruction start with.

use crate::bytes::ByteOrder;
use crate::encoding::{Choice, Need, Piece};
use crate::machine::Machine;
use crate::template::Opcode;
use std::cmp::Reverse;

/// An encoding's choices are told apart until there are so many ways through them. That is enough to get past
/// optional prefixes to the opcode.
const MAX_WAYS: usize = 8;

/// Bits that one way through an encoding fixes among its first eight bytes, read as a little-endian number.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    pub mask: u64,
    pub value: u64,
    pub opcode: Opcode,
    pub encoding: &'a [Piece<'a>],
}

/// A head that is being worked out.
#[derive(Clone, Copy, Default)]
struct Start {
    mask: u64,
    value: u64,
    /// In bytes.
    size: u32,
}

/// The bits of the next word that a piece before it leaves open.
pub(super) fn opened_by(piece: &Piece<'_>) -> u64 {
    match piece {
        Piece::Ignore(bits) => *bits,
        Piece::Relocate(relocation, _) => {
            relocation.patch.map_or(0, |patch| patch.bits.iter().fold(patch.fixed, |open, bits| open | bits.place(-1)))
        }
        Piece::Word(_, _, fields) => fields.iter().fold(0, |open, field| open | field.1.place(-1)),
        Piece::OneOf(_) => 0,
    }
}

/// The heads of all that may be decoded, in the order in which to try them.
pub(super) fn heads<'a>(machine: &Machine<'a>) -> Vec<Head<'a>> {
    let mut heads = Vec::new();
    let mut starts = Vec::new();
    for opcode in machine.opcodes() {
        let instruction = machine.instruction(opcode);
        if instruction.is_macro() || !instruction.reading.decodes {
            continue;
        }
        for &encoding in [instruction.encoding].iter().chain(instruction.reading.other_encodings) {
            follow(&[encoding], Start::default(), MAX_WAYS, machine.instruction_order, &mut starts);
            heads.extend(starts.drain(..).map(|start| Head { mask: start.mask, value: start.value, opcode, encoding }));
        }
    }
    // A special case comes before the instruction that it is a case of.
    let rank = |head: &Head<'_>| Reverse((machine.instruction(head.opcode).reading.preference, head.mask.count_ones()));
    heads.sort_by_cached_key(rank);
    heads
}

fn decodable<'c, 'a>(choices: &'c [Choice<'a>]) -> impl Iterator<Item = &'c Choice<'a>> {
    choices.iter().filter(|choice| choice.0 != Need::Borrowed)
}

/// Adds the ways through some runs of pieces, the last run first.
fn follow(runs: &[&[Piece<'_>]], mut start: Start, ways: usize, order: ByteOrder, found: &mut Vec<Start>) {
    let Some((pieces, outer)) = runs.split_last() else { return found.push(start) };
    let mut open = 0;
    for (index, piece) in pieces.iter().enumerate() {
        open |= opened_by(piece);
        match *piece {
            Piece::Word(size, fixed, _) => {
                start.append(size, fixed, open, order);
                open = 0;
            }
            Piece::OneOf(choices) => {
                let count = decodable(choices).count();
                let before = found.len();
                for Choice(_, _, inner) in decodable(choices) {
                    let runs = [outer, &[&pieces[index + 1..], inner]].concat();
                    follow(
                        if count <= ways { &runs } else { &runs[runs.len() - 1..] },
                        start,
                        ways / count,
                        order,
                        found,
                    );
                }
                // With no ways to spare, what all of the choices fix alike is the end of the head.
                if count > ways
                    && let Some(common) = found.drain(before..).reduce(Start::common)
                {
                    found.push(common);
                }
                return;
            }
            _ => {}
        }
    }
    follow(outer, start, ways, order, found);
}

impl Start {
    fn append(&mut self, size: u8, fixed: u64, open: u64, order: ByteOrder) {
        let in_memory = |word: u64| {
            let mut bytes = [0; 8];
            order.merge(&mut bytes[..size.into()], word);
            u64::from_le_bytes(bytes).unbounded_shl(8 * self.size)
        };
        self.mask |= in_memory(!open);
        self.value |= in_memory(fixed & !open);
        self.size += u32::from(size);
    }

    fn common(self, other: Self) -> Self {
        let mask = self.mask & other.mask & !(self.value ^ other.value);
        Self { mask, value: self.value & mask, size: 0 }
    }
}
